"""Solved bone matrices as a rig's own keys."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.bodies.skeleton.body import BONE_AS_POINTS
from ...core.bodies.skeleton.rig import subtrees
from ...core.maths import rotations
from ...core.maths.sampling import chunks
from ...core.steps import Progress, Steps
from ..blocks.keys import NEUTRAL, Channel
from .channels import Standing, rotation_channel
from .structure import inherits_all, parents_of, rest_extent, rest_matrices

STILL = 2e-5  # a channel that moves less is constant: radians, scale, or rig extents
SHEAR = 1e-3  # the most that an entry of a basis may lose when it is keyed as a rotation and a scale
SHEAR_STRIDE = 8  # frames between those that are checked for it


def inverse(matrices: Floats) -> Floats:
    """Of affine matrices. Below a bone that is scaled to nothing any key will do, so that gives zeros."""
    return _undone(matrices, np.broadcast_to(np.eye(4), matrices.shape))


def _undone(matrices: Floats, others: Floats) -> Floats:
    """`inverse(matrices) @ others`, with each entry as one long row, which is quicker."""
    left, right = (np.moveaxis(each[..., :3, :], (-2, -1), (0, 1)).copy() for each in (matrices, others))
    (a, b, c), (d, e, f), (g, h, i) = left[:, :3]
    minors = np.array(
        [
            [e * i - f * h, c * h - b * i, b * f - c * e],
            [f * g - d * i, a * i - c * g, c * d - a * f],
            [d * h - e * g, b * g - a * h, a * e - b * d],
        ]
    )
    volume = a * minors[0, 0] + b * minors[1, 0] + c * minors[2, 0]
    minors /= np.where(np.abs(volume) > 1e-30, volume, np.inf)
    right[:, 3] -= left[:, 3]
    result = np.empty_like(matrices)
    result[..., :3, :] = np.moveaxis(np.einsum("ij...,jk...->ik...", minors, right), (0, 1), (-2, -1))
    result[..., 3, :] = 0, 0, 0, 1
    return result


def bases_under(obj: Object, bones: Ints, own: Floats, above: Floats) -> Floats:
    """The `matrix_basis` that puts each of `bones` at `own` while its parent is at `above`.

    Both are (frames, bones, 4, 4) in armature space. `above` is ignored for a bone with no parent.
    """
    rest, parents = rest_matrices(obj), parents_of(obj)[bones]
    offsets = np.linalg.inv(rest[parents]) @ rest[bones]
    # One large product for each bone is several times quicker than a small one for each frame too.
    by_bone = above.swapaxes(0, 1).reshape(len(bones), 4 * len(own), 4) @ offsets
    unposed = by_bone.reshape(len(bones), len(own), 4, 4).swapaxes(0, 1)
    unposed[:, parents < 0] = rest[bones[parents < 0]]
    bases = _undone(unposed, own)
    for column, index in enumerate(bones.tolist()):
        bone = obj.pose.bones[index].bone
        if inherits_all(bone):
            continue
        # Blender alone knows all the ways of inheriting less.
        for row in range(len(own)):
            parent = {}
            if bone.parent:
                parent["parent_matrix"] = Matrix(above[row, column].tolist())
                parent["parent_matrix_local"] = bone.parent.matrix_local
            pose = Matrix(own[row, column].tolist())
            bases[row, column] = bone.convert_local_to_pose(pose, bone.matrix_local, invert=True, **parent)
    return bases


def solve_bases(obj: Object, bones: Ints, count: int, matrices: Callable[[slice], Floats]) -> Steps[Floats]:
    """(count, bones, 4, 4) from `matrices(part)`, which gives every bone of the rig in armature space."""
    parents, bases = parents_of(obj), np.empty((count, len(bones), 4, 4), np.float32)
    for part in chunks(count, BONE_AS_POINTS * len(parents)):
        yield Progress("Writing keys", part.start / count)
        posed = matrices(part)
        bases[part] = bases_under(obj, bones, posed[:, bones], posed[:, parents[bones]])
        some = bases[part, :, :3, :3][::SHEAR_STRIDE]
        if len(bones) == len(parents) and np.abs(unsheared(some) - some).max() > SHEAR:
            bases[part] = _bases_without_shear(obj, posed, parents)
    return bases


def unsheared(linear: Floats) -> Floats:
    """What rotation and scale keys can hold of (..., 3, 3) matrices."""
    turns = rotations.from_axes(linear[..., 0], linear[..., 1])
    return turns * np.einsum("...ij,...ij->...j", turns, linear)[..., None, :]


def _bases_without_shear(obj: Object, posed: Floats, parents: Ints) -> Floats:
    """Under an uneven scale a bone cannot turn quite as it should, so its children make up for that."""
    shown, bases, depths = posed.copy(), np.empty_like(posed), subtrees(parents).sum(axis=0)
    for level in (np.flatnonzero(depths == depth) for depth in np.unique(depths)):
        exact = bases[:, level] = bases_under(obj, level, posed[:, level], shown[:, parents[level]])
        bases[:, level, :3, :3] = unsheared(exact[..., :3, :3])
        shown[:, level] = posed[:, level] @ inverse(exact) @ bases[:, level]
    return bases


def transform_channels(
    owners: Sequence[Any], bases: Floats, extent: float, standing: Standing | None = None
) -> list[Channel]:
    """Keys that give pose bones or objects these (frames, owners, 4, 4) bases, each in its own rotation mode.

    A constant channel gets one key, or none if it is left as it stands.
    """
    turns = rotations.from_axes(bases[..., :3, 0], bases[..., :3, 1])
    scales = np.einsum("...ij,...ij->...j", turns, bases[..., :3, :3])
    modes = np.array([owner.rotation_mode for owner in owners])
    angles: dict[int, Floats] = {}
    between: dict[int, Floats] = {}
    for index in np.flatnonzero(modes == "AXIS_ANGLE").tolist():
        rows, values = rotations.axis_angle_keys(turns[:, index])
        is_on_frame = rows % 1 == 0
        angles[index] = values[is_on_frame]
        between[index] = np.column_stack([rows, values])[~is_on_frame]  # columns: row, angle, x, y, z
    for mode in set(modes.tolist()) - {"AXIS_ANGLE"}:
        own = np.flatnonzero(modes == mode)
        angles.update(zip(own.tolist(), _rotation_values(turns[:, own], mode).swapaxes(0, 1), strict=True))

    def channels(index: int, owner: Any) -> Iterator[Channel]:
        is_bone = not isinstance(owner, Object)
        parts = [
            (rotation_channel(owner.rotation_mode), angles[index], STILL),
            ("scale", scales[:, index], STILL),
        ]
        if not (is_bone and owner.bone.use_connect):
            parts.insert(0, ("location", bases[:, index, :3, 3], STILL * extent))
        for name, values, still in parts:
            path, axes = owner.path_from_id(name), np.ascontiguousarray(values.T)
            constant = np.abs(axes - axes[:, :1]).max() < still
            usual = standing.values[path] if standing and is_bone else NEUTRAL[name]
            free = is_bone and not (standing and path in standing.animated)
            if not (constant and free and np.abs(values[0] - usual).max() < still):
                group = owner.name if is_bone else "Object Transforms"
                for axis, own in enumerate(axes):
                    more = between[index][:, [0, axis + 1]] if name == "rotation_axis_angle" else None
                    yield Channel(path, axis, group, own[:1] if constant else own, between=more)

    return [channel for index, owner in enumerate(owners) for channel in channels(index, owner)]


def bone_channels(obj: Object, bones: Ints, bases: Floats, standing: Standing | None = None) -> list[Channel]:
    extent = rest_extent(obj) or 1.0
    return transform_channels([obj.pose.bones[index] for index in bones.tolist()], bases, extent, standing)


def with_length(obj: Object, channels: list[Channel], frames: Floats) -> list[Channel]:
    """The channels on these frames. One has a key on every frame, since a held pose still has a length."""
    if not any(len(channel.values) == len(frames) for channel in channels):
        bone = obj.pose.bones[0]
        held = channels[0] if channels else Channel(bone.path_from_id("scale"), 0, bone.name, np.ones(1))
        channels = [*channels[1:], held._replace(values=np.repeat(held.values, len(frames)))]
    return [each._replace(frames=frames[: len(each.values)]) for each in channels]


def _rotation_values(turns: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return rotations.continuous(rotations.to_quaternion(turns))
    return rotations.to_eulers(turns, mode)
