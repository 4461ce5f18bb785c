"""The Transfer panel."""

from bpy.types import Context

from ..scene.manifold.selection import targets_of
from ..scene.properties.result import job_of, record_of
from ..scene.properties.transfer import manifold_of, phase_of
from ..scene.selection import active_character, playing_result
from .base import CharacterPanel, paragraph


class RESTRIDE_PT_transfer(CharacterPanel):
    bl_label = "Transfer"
    bl_parent_id = "RESTRIDE_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        stored, targets = phase_of(obj), targets_of(context, obj)
        layout.prop(stored, "target")
        row = layout.row()
        row.prop(stored, "travel", text="")
        row.prop(stored, "swap_sides")
        row = layout.row()
        row.scale_y, row.enabled = 1.4, bool(targets)
        row.operator("restride.transfer", icon="PLAY")
        if not targets:
            hint = f"Choose who performs the selected clip of '{obj.name}', or select them too."
            paragraph(context, layout, hint)
        for target in targets:
            kind = "learned" if manifold_of(obj) and manifold_of(obj) == manifold_of(target) else "untrained"
            layout.label(text=f"{target.name}: {kind} phase", translate=False)
            result = playing_result(target)
            if result and job_of(record_of(result)) == "transfer":
                for warning in record_of(result).warnings:
                    paragraph(context, layout, warning.name, "ERROR")
