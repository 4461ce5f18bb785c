"""The Path panel."""

from bpy.types import Context

from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.rows import indexed_rows
from ..scene.selection import active_character
from .base import CharacterPanel, paragraph


class RESTRIDE_PT_path(CharacterPanel):
    bl_label = "Path"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(active_character(context))
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("restride.draw_path", icon="GREASEPENCIL")
        row.operator("restride.fit_path", icon="CURVE_PATH")
        column.prop(settings, "curve", text="")
        row = column.row(align=True)
        row.operator("restride.drag_path", icon="VIEW_PAN")
        is_editing = bool(settings.curve and settings.curve.mode == "EDIT")
        row.operator("restride.edit_path", icon="EDITMODE_HLT", depress=is_editing)
        row = layout.row(align=True)
        row.prop(settings, "ground_collection" if settings.use_ground_collection else "ground")
        row.prop(settings, "use_ground_collection", text="", icon="OUTLINER_COLLECTION")
        layout.prop(settings, "timing")
        if settings.timing == "FILL":
            layout.prop(settings, "speed", text="Speed" if settings.speed else "Speed (the clip's own)")
        layout.prop(settings, "start_frame")
        row = layout.row()
        row.prop(settings, "lock_feet")
        row.prop(settings, "live")
        row = layout.row()
        row.scale_y = 1.4
        row.operator("restride.follow_path", icon="PLAY")


class RESTRIDE_PT_weight(CharacterPanel):
    bl_label = "Weight"
    bl_parent_id = "RESTRIDE_PT_path"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for name in ("slow_for_turns", "lean", "look_ahead", "spine_and_tail"):
            column.prop(settings_of(active_character(context)), name)


class RESTRIDE_PT_holds(CharacterPanel):
    bl_label = "Holds"
    bl_order = 1
    bl_parent_id = "RESTRIDE_PT_path"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        obj = active_character(context)
        for index, hold in indexed_rows(settings_of(obj).holds):
            column = self.layout.column(align=True)
            row = column.row(align=True)
            if has_bones(obj):
                row.prop_search(hold, "bone", obj.data, "bones", text="")
            else:
                row.prop(hold, "foot")
            row.prop(hold, "target", text="")
            row = column.row(align=True)
            row.prop(hold, "start")
            row.prop(hold, "end")
            row.operator("restride.edit_holds", text="", icon="X").remove = index
        self.layout.operator("restride.edit_holds", text="Hold a Hand or Foot", icon="ADD")


class RESTRIDE_PT_fitting(CharacterPanel):
    bl_label = "Path and Detail"
    bl_order = 2
    bl_parent_id = "RESTRIDE_PT_path"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        settings = settings_of(active_character(context))
        self.layout.prop(settings.fitting, "smoothness")
        self.layout.prop(settings.fitting, "tie", text="")
        if settings.curve and settings_of(settings.curve.data).fitted:
            note = "A fitted curve keeps the settings that it was fitted with."
            paragraph(context, self.layout, note, "INFO")
