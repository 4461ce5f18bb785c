"""Forward kinematics for a rig that only its keys move. That is several times quicker than playing it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from bpy.types import FCurve, Object

from ...core.arrays import Floats
from ...core.bodies.skeleton.rig import top_down
from ...core.maths.rotations import norm
from ...core.steps import Progress, Steps
from ..blocks.evaluation import hangs_simply, is_carried
from ..blocks.keys import LINEAR, is_muted, keyframes
from .channels import ROTATION_MODES, Standing, bone_paths, rotation_channel
from .placing import basis_matrices, parent_space
from .structure import driver_owners, inherits_all, parents_of, rest_matrices

NO_TURN = 1e-6  # a quaternion that is shorter than this is no rotation, and Blender puts another in its place
VALUES_PER_STEP = 50_000  # frames times curves or bones, between two reports of progress


def follows_its_keys(obj: Object, bones: Iterable[int]) -> bool:
    """Whether nothing but keys moves the object and these bones."""
    drivers = driver_owners(obj)
    pose_bones = list(obj.pose.bones)
    for index in bones:
        bone = pose_bones[index]
        if bone.constraints or not inherits_all(bone.bone) or (drivers and bone.path_from_id() in drivers):
            return False
    return not is_carried(obj)


def posed_bones(obj: Object, bones: set[int], values: Mapping[str, Any]) -> Iterator[tuple[int, Floats]]:
    """Each of `bones`, which include their parents, with its (frames or 1, 4, 4) world matrices.

    `values` are those of the channels, by data path. The precision is single, as Blender's is.
    """
    rest, parents, posed = rest_matrices(obj), parents_of(obj), dict[int, Floats]()
    offsets = np.where(parents[:, None, None] < 0, rest, np.linalg.inv(rest[parents]) @ rest)
    place = (parent_space(obj) @ basis_matrices(obj, values)).astype(np.float32)
    for bone in (each for each in top_down(parents) if each in bones):
        basis, parent = basis_matrices(obj.pose.bones[bone], values), parents[bone]
        if obj.pose.bones[bone].bone.use_connect:
            basis[:, :3, 3] = 0
        local = (offsets[bone] @ basis).astype(np.float32)
        posed[bone] = local if parent < 0 else posed[parent] @ local
        yield bone, place @ posed[bone]


def from_keys(
    obj: Object, curves: list[FCurve], frames: Floats, standing: Standing, name: str
) -> Steps[Floats | None]:
    """(frames, bones, 4, 4) in the world, while it plays these curves. None if only Blender can tell."""
    count = len(obj.pose.bones)
    if not _is_plain(obj, {curve.data_path for curve in curves}):
        return None
    if any(is_muted(curve) or curve.is_empty for curve in curves):
        return None
    per_step = 1 + VALUES_PER_STEP // len(frames)
    keyed = dict[str, Floats]()
    for index, curve in enumerate(curves):
        if index % per_step == 0:
            yield Progress(f"Reading {name}", index / len(curves) / 2)
        path, axis = curve.data_path, curve.array_index
        unkeyed = standing.values.get(path)
        if isinstance(unkeyed, tuple) and axis < len(unkeyed):
            if path not in keyed:
                keyed[path] = np.tile(np.array(unkeyed, np.float32), (len(frames), 1))
            keyed[path][:, axis] = _sampled(curve, frames)
    if any(norm(each).min() < NO_TURN for path, each in keyed.items() if path.endswith("quaternion")):
        return None
    matrices = np.empty((len(frames), count, 4, 4), np.float32)
    posed = posed_bones(obj, set(range(count)), standing.values | keyed)
    for done in range(count):
        # A job's slices run in different contexts, so NumPy's error state must not be held across a yield.
        with np.errstate(all="ignore"):  # Blender is then asked which bone has no valid pose
            bone, own = next(posed)
        matrices[:, bone] = own
        if done % per_step == 0:
            yield Progress(f"Reading {name}", (1 + done / count) / 2)
    return matrices if np.isfinite(matrices).all() else None


def _is_plain(obj: Object, paths: set[str]) -> bool:
    """Whether these keyed data paths and the rig's settings mean just what `posed_bones` takes them to."""
    has_drivers = obj.animation_data and obj.animation_data.drivers
    if has_drivers or obj.rigid_body or obj.data.animation_data:
        return False
    if not hangs_simply(obj) or obj.data.is_editmode:
        return False
    if any(path.startswith("delta_") or path.endswith(("rotation_mode", "axis_angle")) for path in paths):
        return False
    for owner, bone in bone_paths(obj).items():
        is_turned = any(f"{owner}.{channel}" in paths for channel in ROTATION_MODES)
        if is_turned and f"{owner}.{rotation_channel(bone.rotation_mode)}" not in paths:
            return False
    return follows_its_keys(obj, range(len(obj.pose.bones)))


def _sampled(curve: FCurve, frames: Floats) -> Floats:
    keys = keyframes(curve)
    is_linear = len(keys) and (keys["interpolation"] == LINEAR).all() and curve.extrapolation == "CONSTANT"
    if is_linear and not curve.modifiers:
        values: Floats = np.interp(frames, *keys["points"][:, 1, :2].T)
        return values
    return np.array(list(map(curve.evaluate, frames.tolist())))
