"""A mesh object or a collection as ground to walk on."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils.bvhtree import BVHTree

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.terrain import Terrain
from .keys import checksum
from .selection import ground_of
from .settings import record_of, settings_of

MOST_TRIANGLES = 20_000_000

_last: dict[int, Terrain] = {}  # its search trees take far longer to build than its mesh does to read


def set_ground(obj: Object, ground: Object | Collection | None) -> None:
    settings = settings_of(obj)
    if ground != ground_of(obj):
        if ground is not None:
            settings.use_ground_collection = isinstance(ground, Collection)
        setattr(settings, "ground_collection" if settings.use_ground_collection else "ground", ground)


def _is_scenery(obj: Object) -> bool:
    """A collection often holds the characters too."""
    rigged = obj.find_armature() or (obj.parent and obj.parent.type == "ARMATURE")
    return not (
        rigged or (obj.is_property_set("restride") and settings_of(obj).clips) or record_of(obj).format
    )


def _triangles(mesh: Any, matrix: Any) -> Floats:
    if len(mesh.loop_triangles) > MOST_TRIANGLES:
        raise RestrideError(
            f"The ground has more than {MOST_TRIANGLES:,} triangles. Use a simpler copy of it."
        )
    points, corners = (
        np.empty(3 * len(mesh.vertices), np.float32),
        np.empty(3 * len(mesh.loop_triangles), np.int32),
    )
    mesh.attributes["position"].data.foreach_get("vector", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    world = np.array(matrix, float)
    triangles = (points.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])[corners.reshape(-1, 3)]
    return triangles[:, ::-1] if matrix.is_negative else triangles


def ground_tree(ground: Any) -> BVHTree:
    """For casting rays from the viewport."""
    triangles = read_terrain(ground).triangles
    return BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(3 * len(triangles)).reshape(-1, 3).tolist()
    )


def read_terrain(ground: Any) -> Terrain:
    """As evaluated on the current frame, with modifiers and instances."""
    if not isinstance(ground, Object | Collection):
        raise RestrideError(f"The ground is a mesh object or a collection, and {ground!r} is neither.")
    members = (
        {ground} if isinstance(ground, Object) else {obj for obj in ground.all_objects if _is_scenery(obj)}
    )
    parts, unseen = [np.zeros((0, 3, 3))], set(members)
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (instance.parent if instance.is_instance else instance.object).original
        if owner in members:
            unseen.discard(owner)
            if instance.object.type == "MESH" and instance.object.data.polygons:
                parts.append(_triangles(instance.object.data, instance.matrix_world))
    # A hidden stand-in for a heavy landscape is still ground.
    graph = bpy.context.evaluated_depsgraph_get()
    for obj in sorted(unseen, key=lambda each: each.name):
        if obj.type == "MESH" and obj.data.polygons:
            parts.append(_triangles(obj.evaluated_get(graph).data, obj.matrix_world))
    triangles = np.concatenate(parts)
    if not len(triangles) or not np.isfinite(triangles).all():
        raise RestrideError(
            f"Ground '{ground.name}' has no faces to walk on. Choose a mesh, or clear Ground."
        )
    key = checksum(triangles)
    if key not in _last:
        _last.clear()
        _last[key] = Terrain(triangles)
    return _last[key]
