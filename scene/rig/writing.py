"""Solved bone matrices as a rig's own keys."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core import rotations
from ...core.arrays import Floats
from ...core.skeleton.body import chunks
from ...core.steps import Progress, Steps
from ..keys import Channel
from .channels import NEUTRAL, rotation_channel
from .structure import parents_of, rest_matrices

STILL = 2e-5  # a channel that moves less is constant: radians, scale, or rig extents


def bone_channels(
    obj: Object,
    frames: range,
    matrices: Callable[[slice], Floats],
    standing: dict[str, tuple[float, ...]] | None = None,
    animated: frozenset[str] = frozenset(),
) -> Steps[list[Channel]]:
    """Keys that put the bones at `matrices(part)`, (frames, bones, 4, 4) in armature space.

    A constant channel gets one key, or none if it holds its `standing` value and no other action keys it.
    """
    bones, rest, parents = obj.pose.bones, rest_matrices(obj), parents_of(obj)
    location, turn, scale = (
        np.empty((len(frames), len(bones), *shape), np.float32) for shape in ((3,), (3, 3), (3,))
    )
    for part in chunks(frames, len(bones)):
        at = slice(part.start - frames.start, part.stop - frames.start)
        yield Progress("Writing keys", at.start / len(frames))
        basis = _bases(bones, matrices(part), rest, parents)
        location[at], turn[at] = basis[..., :3, 3], rotations.from_axes(basis[..., :3, 0], basis[..., :3, 1])
        scale[at] = np.einsum("...ij,...ij->...j", turn[at], basis[..., :3, :3])
    modes = np.array([bone.rotation_mode for bone in bones])
    turns: dict[int, Floats] = {}
    for mode in set(modes.tolist()):
        own = np.flatnonzero(modes == mode)
        turns.update(zip(own.tolist(), _rotation_values(turn[:, own], mode).swapaxes(0, 1), strict=True))
    extent = float(np.ptp(rest[:, :3, 3], axis=0).max()) or 1.0

    def channels(index: int, bone: Any) -> Iterator[Channel]:
        placed = [] if bone.bone.use_connect else [("location", location[:, index], STILL * extent)]
        for name, values, still in (
            *placed,
            (rotation_channel(bone.rotation_mode), turns[index], STILL),
            ("scale", scale[:, index], STILL),
        ):
            path = bone.path_from_id(name)
            usual = standing[path] if standing else NEUTRAL[name]
            constant = np.ptp(values, axis=0).max() < still
            if not constant or path in animated or np.abs(values[0] - usual).max() >= still:
                yield from (
                    Channel(path, axis, bone.name, own[:1] if constant else own)
                    for axis, own in enumerate(values.T)
                )

    return [channel for index, bone in enumerate(bones) for channel in channels(index, bone)]


def _bases(bones: Any, matrices: Floats, rest: Floats, parents: Any) -> Floats:
    """Each bone's `matrix_basis`."""
    above = np.where((parents < 0)[:, None, None], np.eye(4), matrices[:, parents])
    unposed = above @ (np.where((parents < 0)[:, None, None], np.eye(4), np.linalg.inv(rest)[parents]) @ rest)
    bases = _inverse(unposed) @ matrices
    for index, bone in enumerate(bones):
        data = bone.bone
        if data.use_local_location and (
            not bone.parent or (data.use_inherit_rotation and data.inherit_scale == "FULL")
        ):
            continue
        # Blender alone knows all the ways of inheriting less.
        for row in range(len(matrices)):
            parent = bone.parent and {
                "parent_matrix": Matrix(above[row, index].tolist()),
                "parent_matrix_local": bone.parent.bone.matrix_local,
            }
            own = Matrix(matrices[row, index].tolist())
            bases[row, index] = data.convert_local_to_pose(
                own, data.matrix_local, invert=True, **(parent or {})
            )
    return bases


def _inverse(matrices: Floats) -> Floats:
    """Of affine matrices. Below a bone that is scaled to nothing any key will do, so that gives zeros."""
    x, y, z = (matrices[..., :3, axis] for axis in range(3))
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-2)
    volume = rotations.dot(x, rows[..., 0, :])
    inverse = np.zeros_like(matrices)
    inverse[..., :3, :3] = rows / np.where(np.abs(volume) > 1e-30, volume, np.inf)[..., None, None]
    inverse[..., :3, 3], inverse[..., 3, 3] = -rotations.apply(inverse[..., :3, :3], matrices[..., :3, 3]), 1
    return inverse


def _rotation_values(turns: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return rotations.continuous(rotations.to_quaternion(turns))
    return rotations.to_axis_angles(turns) if mode == "AXIS_ANGLE" else rotations.to_eulers(turns, mode)
