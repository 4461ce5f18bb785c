"""The Loop and Join panel."""

from bpy.types import Context

from ..scene.properties.character import settings_of
from ..scene.selection import active_character
from .base import CharacterPanel


class RESTRIDE_PT_loops(CharacterPanel):
    bl_label = "Loop and Join"
    bl_parent_id = "RESTRIDE_PT_export"

    def draw(self, context: Context) -> None:
        settings = settings_of(active_character(context))
        row = self.layout.row(align=True)
        row.operator("restride.make_loop", icon="FILE_REFRESH")
        row.operator("restride.make_loop", text="In Place").in_place = True
        row = self.layout.row(align=True)
        row.operator("restride.join_clips", text="Join Into", icon="NLA")
        row.prop_search(settings, "join_into", settings, "clips", text="", icon="ACTION")
