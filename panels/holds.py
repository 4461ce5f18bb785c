"""The Holds panel."""

from bpy.types import Context

from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.rows import indexed_rows
from ..scene.selection import active_character
from .base import CharacterPanel


class RESTRIDE_PT_holds(CharacterPanel):
    bl_label = "Holds"
    bl_order = 1
    bl_parent_id = "RESTRIDE_PT_shot"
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
