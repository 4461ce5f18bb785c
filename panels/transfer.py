"""The Transfer panel."""

from bpy.types import Context, Object, UILayout

from ..scene.manifold.selection import targets_of
from ..scene.properties.character import selected_clip
from ..scene.properties.following import following_of
from ..scene.properties.result import job_of, record_of
from ..scene.properties.rows import Group, indexed_rows
from ..scene.properties.transfer import manifold_of, phase_of
from ..scene.selection import active_character, playing_result
from ..scene.showing import Shot, playing_of
from .base import CharacterPanel, paragraph


class RESTRIDE_PT_transfer(CharacterPanel):
    bl_label = "Transfer"
    bl_parent_id = "RESTRIDE_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        stored, targets = phase_of(obj), targets_of(context, obj)
        layout.prop(stored, "target")
        paragraph(context, layout, what_is_performed(obj), "ACTION")
        layout.prop(stored, "use_selected_clip")
        row = layout.row()
        row.prop(stored, "travel", text="")
        row.prop(stored, "swap_sides")
        row = layout.row()
        row.scale_y, row.enabled = 1.4, bool(targets)
        row.operator("restride.transfer", icon="PLAY")
        if not targets:
            paragraph(context, layout, f"Choose who follows '{obj.name}', or select them too.")
        for target in targets:
            _draw_target(context, layout.box(), obj, target)


def what_is_performed(source: Object) -> str:
    motion = selected_clip(source) if phase_of(source).use_selected_clip else playing_of(source)
    if isinstance(motion, Shot):
        return f"Performs the shot '{motion.name}', frames {motion.frames[0]} to {motion.frames[1]}"
    return f"Performs the clip '{motion.name}'" if motion else f"Performs the animation of '{source.name}'"


def _draw_target(context: Context, layout: UILayout, source: Object, target: Object) -> None:
    is_learned = manifold_of(source) and manifold_of(source) == manifold_of(target)
    layout.label(text=target.name + (": shares the manifold" if is_learned else ""), translate=False)
    following = following_of(target)
    if phase_of(source).travel == "BESIDE":
        column = layout.column(align=True)
        column.row(align=True).prop(following, "side", expand=True)
        column.prop(following, "distance", text="Distance" if following.distance else "Distance (Auto)")
        column.prop(following, "delay")
    for index, pair in indexed_rows(following.pairs):
        row = layout.row(align=True)
        row.prop(pair, "source", text="", placeholder=source.name)
        row.label(icon="FORWARD")
        row.prop(pair, "target", text="", placeholder=target.name)
        button: Group = row.operator("restride.remove_pair", text="", icon="X")
        button.target, button.index = target.name, index
    button = layout.operator("restride.add_pair", icon="ADD")
    button.target = target.name
    result = playing_result(target)
    if result and job_of(record_of(result)) == "transfer":
        for warning in record_of(result).warnings:
            paragraph(context, layout, warning.name, "ERROR")
