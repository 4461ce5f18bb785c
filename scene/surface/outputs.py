"""Result objects: making them, noticing edits, and removing them whole."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.steps import Steps
from ...core.surface.body import SurfacePerformance
from .. import compat
from ..keys import checksum, fingerprint
from ..settings import settings_of
from .meshes import positions
from .shapekeys import actions_of, animate, key_points_of, key_shapes, travel_channels


def new_object(name: str, mesh: Mesh) -> Object:
    """Not in any scene until it is complete, so that Blender does not evaluate it after every key."""
    mesh.name = name
    return bpy.data.objects.new(name, mesh)


def write_performance(
    obj: Object, performance: SurfacePerformance, kept: slice, first_frame: int
) -> Steps[None]:
    shape = yield from key_shapes(
        obj, [("Pose", performance.shapes[kept]), ("Hold", performance.holds[kept])]
    )
    track = performance.plan.track[kept]
    animate(obj, shape, travel_channels(track), first_frame)
    obj.location, obj.rotation_euler.z = track.position[0], track.yaw[0]


def name_parts(obj: Any, name: str) -> None:
    """Name a result's mesh, actions and tracks, once an earlier result has given up those names."""
    obj.data.name = name
    for action, suffix in zip(actions_of(obj), ("", " Shape"), strict=False):
        action.name = name + suffix
    for owner in (obj, obj.data.shape_keys):
        for track in owner.animation_data.nla_tracks if owner.animation_data else ():
            track.name = name


def result_checksum(obj: Any) -> int:
    """Changes with the keys and shapes, and with whatever else a user would be sorry to lose."""
    mesh, actions = obj.data, actions_of(obj)
    dressing = (
        [each.type for each in (*obj.modifiers, *obj.constraints)],
        [slot.material and slot.material.name for slot in obj.material_slots],
        obj.vertex_groups.keys(),
        [
            name
            for owner in (obj, mesh)
            for name, _ in owner.items()
            if not name.startswith(("restride", "cycles"))
        ],
        [each.name for each in mesh.attributes if not each.is_internal],
        obj.parent is None,
        obj.scale[:],
        None if actions else (obj.location[:], obj.rotation_euler[:]),
    )
    total = checksum(dressing, positions(mesh), [fingerprint(compat.fcurves(each)) for each in actions])
    for layer in mesh.uv_layers:
        coordinates = np.empty(2 * len(layer.uv), np.float32)
        layer.uv.foreach_get("vector", coordinates)
        total = checksum(coordinates, start=total)
    for points in key_points_of(mesh):
        total = checksum(points, start=total)
    return total


def has_other_users(obj: Object, character: Object) -> bool:
    users = bpy.data.user_map(subset=[obj, obj.data, *actions_of(obj)])
    own = {obj, obj.data.shape_keys, character}
    as_clip = any(entry.object == obj for entry in settings_of(character).clips)
    strangers = (user for each in users.values() for user in each if user not in own)
    placed = bpy.types.Scene | bpy.types.Collection
    return as_clip or bool(settings_of(obj).clips) or not all(isinstance(each, placed) for each in strangers)


def remove_whole(obj: Object) -> None:
    bpy.data.batch_remove([obj, obj.data, *actions_of(obj)])
