"""The Mesh panel."""

from bpy.types import Context

from ..scene.kinds import has_vertices
from ..scene.properties.surface import surface_settings
from ..scene.selection import active_character
from .base import CharacterPanel


class RESTRIDE_PT_surface(CharacterPanel):
    bl_label = "Mesh"
    bl_parent_id = "RESTRIDE_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj, active = active_character(context), context.view_layer.objects.active
        return obj is not None and (has_vertices(obj) or has_vertices(active))

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        if has_vertices(obj):
            layout.prop(surface_settings(obj), "tolerance")
            layout.prop_search(surface_settings(obj), "ignored", obj, "vertex_groups")
        column = layout.column(align=True)
        column.operator("restride.blend_poses", icon="SHAPEKEY_DATA")
        column.operator("restride.write_cache", text="Write PC2 Cache...", icon="FILE_CACHE")
