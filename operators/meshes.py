"""Buttons that only meshes have."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..core.steps import Steps
from ..scene.kinds import has_vertices
from ..scene.selection import active_character, has_motion, playing_result
from .base import BrowsingOperator, JobOperator, api

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import Result


def selected_meshes(context: Context) -> list[Object]:
    """The selected mesh objects, with the active one first."""
    objects = context.view_layer.objects
    return sorted(filter(has_vertices, objects.selected), key=lambda obj: obj != objects.active)


def mesh_to_cache(context: Context) -> Object | None:
    """The active result; else the character's last result, or the character itself."""
    active, obj = context.view_layer.objects.active, active_character(context)
    if not has_vertices(obj):
        return None
    results = (playing_result(each) for each in (active, obj) if has_vertices(each))
    return next((each for each in results if isinstance(each, Object)), obj)


class RESTRIDE_OT_blend_poses(JobOperator):
    """Make a shape key between the shapes of the two selected meshes, keeping limbs and volume whole"""

    bl_idname = "restride.blend_poses"
    bl_label = "Blend Poses"

    weight: FloatProperty(
        name="Weight",
        description="0 is the active mesh's shape, and 1 the other's",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if len(selected_meshes(context)) == 2 else "Select two meshes that have the same faces"

    def work(self, context: Context) -> Steps[object]:
        return api().blend_poses.steps(*selected_meshes(context), self.weight)

    def done(self, context: Context, result: "Result") -> None:
        self.report({"INFO"}, f"Made '{result.object.name}'")


class RESTRIDE_OT_write_cache(BrowsingOperator):
    """Write the result to a PC2 file, and add an object that plays it with a Mesh Cache modifier"""

    bl_idname = "restride.write_cache"
    bl_label = "Write PC2 Cache"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.pc2", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = mesh_to_cache(context)
        return None if obj and has_motion(obj) else "Select a mesh that moves"

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath:
            return super().invoke(context, event)
        self.filepath = f"{bpy.path.clean_name(mesh_to_cache(context).name)}.pc2"
        return self.browse(context)

    def work(self, context: Context) -> Steps[object]:
        return api().write_cache.steps(mesh_to_cache(context), bpy.path.ensure_ext(self.filepath, ".pc2"))

    def done(self, context: Context, result: Object) -> None:
        self.report({"INFO"}, f"'{result.name}' plays the cache")
