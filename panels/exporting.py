"""The Export panel."""

from bpy.types import Context

from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.selection import active_character
from .base import CharacterPanel


class RESTRIDE_PT_export(CharacterPanel):
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.operator("restride.export_result", text="Export...", icon="EXPORT")
        column.operator("restride.export_loops", text="Export Game Loops...", icon="FILE_REFRESH")
        row = column.row(align=True)
        row.operator("restride.keep_as_strip", text="To NLA", icon="NLA_PUSHDOWN")
        row.operator("restride.reduce_keys", icon="IPO_BEZIER")


class RESTRIDE_PT_keys(CharacterPanel):
    bl_label = "Keys"
    bl_parent_id = "RESTRIDE_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and has_bones(active_character(context))

    def draw(self, context: Context) -> None:
        settings = settings_of(active_character(context))
        self.layout.prop(settings, "travel")
        if settings.travel == "ROOT":
            self.layout.operator("restride.add_root_bone", icon="BONE_DATA")
        self.layout.prop(settings, "bake_copy")
