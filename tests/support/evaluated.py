"""What the scene really shows: world-space points, read after `frame_set`.

Frames may be fractional, and the current frame is put back. See also `curves` and `snapshot`.
"""

import math
from contextlib import contextmanager

import bpy
import numpy as np


def heads(armature, frames, bones=None):
    """(frames, bones, 3), for the bones of these names or else all, in the order of `pose.bones`."""
    return _bone_ends(armature, frames, bones, "head")


def tails(armature, frames, bones=None):
    """Like `heads`."""
    return _bone_ends(armature, frames, bones, "tail")


def vertices(obj, frames):
    """(frames, vertices, 3) of a mesh or curve object, after shape keys and modifiers."""
    return _sample(obj, frames, _local_vertices)


def frames_of(result):
    """Every frame of a job's result, or of a scene."""
    return range(result.frame_start, result.frame_end + 1)


@contextmanager
def mesh_of(obj):
    """The object's evaluated mesh on the current frame."""
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    try:
        yield shown.to_mesh()
    finally:
        shown.to_mesh_clear()


def read(collection, attribute, width, dtype=np.float32):
    """One attribute of every item: (items, width)."""
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, width)


def _local_vertices(shown):
    with mesh_of(shown.original) as mesh:
        return read(mesh.vertices, "co", 3)


def _bone_ends(armature, frames, bones, end):
    names = [bone.name for bone in armature.pose.bones]
    chosen = slice(None) if bones is None else [names.index(name) for name in bones]
    return _sample(armature, frames, lambda shown: read(shown.pose.bones, end, 3)[chosen])


def _sample(obj, frames, local_points):
    if obj.hide_viewport:
        raise ValueError(f"{obj.name} is disabled in viewports, so Blender would give stale poses.")
    scene = bpy.context.scene
    current, subframe = scene.frame_current, scene.frame_subframe
    samples = []
    try:
        for frame in frames:
            scene.frame_set(math.floor(frame), subframe=float(frame % 1))
            shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
            world = np.array(shown.matrix_world, dtype=float)
            samples.append(local_points(shown) @ world[:3, :3].T + world[:3, 3])
    finally:
        scene.frame_set(current, subframe=subframe)
    return np.array(samples)
