"""The Path panel."""

from bpy.types import Context

from ..scene.properties.character import settings_of
from ..scene.selection import active_character
from .base import CharacterPanel


class RESTRIDE_PT_path(CharacterPanel):
    bl_label = "Path"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(active_character(context))
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("restride.draw_path", text="Draw", icon="GREASEPENCIL")
        row.operator("restride.drag_path", text="Drag", icon="VIEW_PAN")
        is_editing = bool(settings.curve and settings.curve.mode == "EDIT")
        row.operator("restride.edit_path", text="Points", icon="EDITMODE_HLT", depress=is_editing)
        column.prop(settings, "curve", text="", placeholder="Curve")
        row = column.row(align=True)
        ground = "ground_collection" if settings.use_ground_collection else "ground"
        row.prop(settings, ground, text="", placeholder="Ground")
        row.prop(settings, "use_ground_collection", text="", icon="OUTLINER_COLLECTION")
