"""The Layers panel."""

from bpy.types import Context, Object, UILayout

from ..scene.blocks.playing import base_strip
from ..scene.kinds import has_bones
from ..scene.properties.layers import has_layers, layers_of, tweak_action
from ..scene.properties.rows import Group, indexed_rows
from ..scene.selection import active_character, shown_by
from .base import CharacterPanel, paragraph


class RESTRIDE_PT_layers(CharacterPanel):
    bl_label = "Layers"
    bl_order = 1
    bl_parent_id = "RESTRIDE_PT_shot"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and has_bones(active_character(context))

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        row = layout.row(align=True)
        row.operator("restride.add_look", icon="HIDE_OFF")
        row.operator("restride.add_upper_body", icon="VIEW_PAN")
        if has_layers(obj):
            for index, look in indexed_rows(layers_of(obj).looks):
                row = _draw_layer(layout, look, "looks", index)
                row.prop(look, "target", text="", icon="HIDE_OFF", placeholder="Look at an object")
            for index, layer in indexed_rows(layers_of(obj).upper_bodies):
                row = _draw_layer(layout, layer, "upper_bodies", index)
                row.prop(layer, "clip", text="", icon="VIEW_PAN")
                row.prop(layer, "in_step", text="", icon="MOD_DYNAMICPAINT")
        _draw_tweaks(context, layout, shown_by(obj))


def _draw_layer(layout: UILayout, layer: Group, rows: str, index: int) -> UILayout:
    """Gives the place for what the layer plays."""
    column = layout.column(align=True)
    top = column.row(align=True)
    own = top.row(align=True)
    button: Group = top.operator("restride.remove_layer", text="", icon="X")
    button.rows, button.index = rows, index
    row = column.row(align=True)
    row.prop(layer, "start")
    row.prop(layer, "end")
    column.prop(layer, "fade")
    return own


def _draw_tweaks(context: Context, layout: UILayout, shown: Object) -> None:
    if (action := tweak_action(shown)) is None:
        layout.operator("restride.add_tweak_layer", icon="KEY_HLT")
        return
    row = layout.row(align=True)
    row.prop(action, "name", text="", icon="KEY_HLT")
    row.operator("restride.remove_tweak_layer", text="", icon="X")
    if base_strip(shown):
        paragraph(context, layout, "Pose a bone and key it. The keys move with their footsteps.", "INFO")
    else:
        layout.operator("restride.add_tweak_layer", text="Play the Tweak Layer", icon="PLAY")
