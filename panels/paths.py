"""The Path panel."""

from bpy.types import Context

from ..operators.live import unmet_cues
from ..scene.crowds import member_shown_by
from ..scene.properties.character import settings_of
from ..scene.selection import active_character, shown_by
from .base import CharacterPanel
from .crowd import draw_obstacles


class RESTRIDE_PT_path(CharacterPanel):
    bl_label = "Path"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = settings_of(obj)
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
        draw_obstacles(column, obj)
        if any(cue.kind == "OBSTACLE" for cue in unmet_cues(obj)) and not member_shown_by(shown_by(obj)):
            row = layout.row()
            row.alert = True
            row.operator("restride.route_round", icon="ERROR")
