"""A capture's motion straight from its keys, which is several times quicker than stepping through a scene."""

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.bodies.skeleton.rig import BoneRecording, Rig, top_down
from ...blocks import compat
from ...blocks.evaluation import is_carried
from ...blocks.keys import key_points
from ...clips import ClipSource
from ..channels import Standing, rotation_channel
from ..placing import basis_matrices, standing_place
from ..reading import clip_frames, slot_of
from ..structure import inherits_all

SAME_FRAME = 1e-3  # frames


def keyed_take(obj: Object, rig: Rig, source: ClipSource, standing: Standing) -> BoneRecording | None:
    """Like `read_take`. None unless the bones' keys are on every frame and nothing else has a say."""
    bones, animation = obj.pose.bones, obj.animation_data
    has_helpers = rig.driven.any() or is_carried(obj) or (animation and animation.drivers)
    if has_helpers or not all(inherits_all(bone.bone) for bone in bones):
        return None
    frames = clip_frames(obj, source)
    if (values := _values(obj, source, frames, standing)) is None:
        return None
    assert rig.rest is not None
    matrices, place = np.empty((len(frames), len(bones), 4, 4)), standing_place(obj, standing)
    for index in top_down(rig.parents):
        basis, parent = basis_matrices(bones[index], values), rig.parents[index]
        basis[:, :3, 3] *= not bones[index].bone.use_connect
        above = matrices[:, parent] @ np.linalg.inv(rig.rest[parent]) if parent >= 0 else place
        matrices[:, index] = above @ (rig.rest[index] @ basis)
    step = float(frames[1] - frames[0]) if len(frames) > 1 else 1.0
    return BoneRecording(source.name, source.fps / step, matrices.astype(np.float32), float(frames[0]), step)


def _values(obj: Object, source: ClipSource, frames: Floats, standing: Standing) -> dict[str, Floats] | None:
    """By data path, (frames, axes): the bones' transforms."""
    paths = (
        bone.path_from_id(name)
        for bone in obj.pose.bones
        for name in ("location", rotation_channel(bone.rotation_mode), "scale")
    )
    values = {
        path: np.full((len(frames), len(standing.values[path])), standing.values[path]) for path in paths
    }
    for curve in compat.fcurves(source.action, slot_of(obj, source)):
        keys, own = key_points(curve), values.get(curve.data_path)
        is_altered = curve.modifiers or curve.mute or (curve.group and curve.group.mute)
        if own is None or is_altered or curve.array_index >= own.shape[1]:
            return None
        is_dense = len(keys) == len(frames) and np.abs(keys[:, 0] - frames).max() < SAME_FRAME
        if not is_dense and (len(keys) != 1 or curve.extrapolation != "CONSTANT"):
            return None
        own[:, curve.array_index] = keys[:, 1]
    return values
