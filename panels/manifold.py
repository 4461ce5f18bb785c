"""The Manifold panel."""

from bpy.types import Context

from ..scene.manifold.preferences import ADDON, chosen_python
from ..scene.manifold.selection import background, codebook_stats_of, manifold_members
from ..scene.properties.transfer import phase_of
from ..scene.selection import active_character
from .base import CharacterPanel, paragraph

# For each `Activity`.
VERBS = ("stands", "walks", "runs", "does something else", "sits", "lies", "beats on the spot")


class RESTRIDE_PT_manifold(CharacterPanel):
    bl_label = "Manifold"
    bl_parent_id = "RESTRIDE_PT_transfer"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.prop(phase_of(active_character(context)), "show", text="", icon="OVERLAY")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        stored = phase_of(obj)
        if background:
            layout.progress(factor=background[0].share, text=background[0].label)
            layout.label(text="Cancel", icon="EVENT_ESC")
        elif chosen_python():
            row = layout.row(align=True)
            row.prop(stored, "preset", text="")
            row.prop(stored, "seed")
            layout.operator("restride.learn_manifold", icon="FORCE_MAGNETIC")
        else:
            paragraph(context, layout, "Learning a manifold is optional, and needs a Python with torch.")
            layout.operator("preferences.addon_show", text="Set Up...", icon="PREFERENCES").module = ADDON
        layout.operator("restride.read_phase", icon="FCURVE")
        if (stats := codebook_stats_of(obj)) is None:
            return
        row, names = layout.row(), ", ".join(each.name for each in manifold_members(context, obj))
        paragraph(context, row, f"{names}: {stored.summary}")
        row.operator("restride.forget_manifold", text="", icon="X")
        layout.prop(stored, "follow")
        row = layout.row(align=True)
        row.prop(stored, "code")
        row.prop(stored, "phase")
        if stored.code < len(stats.usage) and stats.usage[stored.code]:
            verb = VERBS[int(stats.gait[stored.code])]
            layout.label(text=f"It mostly {verb}, at {stats.frequency[stored.code]:.2f} Hz")
        else:
            layout.label(text="It has no motion with this code", icon="INFO")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.prop(stored, "frequency", text="Hz")
        row.prop(stored, "cycles")
        column.operator("restride.retrieve", icon="VIEWZOOM")
