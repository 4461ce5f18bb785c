"""New armatures, and new actions from BVH files and from other armatures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object
from bpy_extras.io_utils import axis_conversion
from mathutils import Matrix

from ...core.arrays import Floats, Ints
from ...core.bodies.skeleton.anatomy.up_axis import AXES, find_up_axis
from ...core.bodies.skeleton.retarget.origins import SAME_BUILD, size_ratio
from ...core.bodies.skeleton.rig import BoneRecording
from ...core.errors import RestrideError
from ...core.formats.bvh import Bvh
from ...core.maths.rotations import between, norm, unit
from ...core.maths.sampling import scattered
from ...core.steps import Steps
from ..blocks.evaluation import world_matrix
from ..blocks.keys import write_channels
from ..properties.character import settings_of
from ..staging import editing, link, made
from .structure import parents_of, rest_matrices
from .writing import bone_channels, solve_bases, with_length

COMPARED_FRAMES = 200
SAME_DIRECTION = 0.05  # radians
MOST_BONES = 0.9  # the share of two rigs' bones that must agree, for their axes to be the same


def upright(up: str) -> Floats:
    """(3, 3) from a file's axes to Blender's. For Y up it is the turn that Blender's importers make."""
    forward = {"Y": "-Z", "-Y": "Z"}.get(up, "Y")
    return np.array(axis_conversion(from_forward=forward, from_up=up))


def up_axis_of(bvh: Bvh, usual: str = "Y") -> str:
    some = replace(bvh, rows=bvh.rows[scattered(len(bvh.rows), COMPARED_FRAMES)])
    return find_up_axis(bvh.parents, bvh.rest()[0], some.matrices(slice(None))[..., :3, 3], usual)


def new_armature(name: str, names: Sequence[str], parents: Any, rest: Floats, lengths: Floats) -> Object:
    """`rest` is (bones, 4, 4). No bone is connected, so that clips with other bone lengths land exactly."""
    obj = made(bpy.data.objects.new(name, made(bpy.data.armatures.new(name))))
    link(obj)
    with editing(obj):
        bones = [obj.data.edit_bones.new(each) for each in names]
        for bone, parent, matrix, length in zip(bones, parents, rest, lengths, strict=True):
            bone.tail = (0, length, 0)
            bone.matrix = Matrix(matrix.tolist())
            bone.parent = bones[parent] if parent >= 0 else None
    return obj


def add_root_bone(obj: Object) -> str:
    """A bone at the origin above all the others. Keys are relative to the rest pose, so no action changes."""
    if (
        getattr(obj, "type", "") != "ARMATURE"
        or not obj.visible_get()
        or not obj.data.bones
        or obj.data.library
    ):
        raise RestrideError("A root bone needs a visible armature whose bones belong to this file.")
    with editing(obj):
        tops = [bone for bone in obj.data.edit_bones if bone.parent is None]
        extent = max(bone.tail.length for bone in obj.data.edit_bones)
        root = obj.data.edit_bones.new("root")
        root.tail, root.use_deform = (0, extent / 5, 0), False
        for bone in tops:
            bone.parent = root
        name: str = root.name
    return name


def new_action(
    obj: Object,
    name: str,
    count: int,
    matrices: Callable[[slice], Floats],
    first_frame: float = 1,
    step: float = 1,
) -> Steps[Action]:
    """`action_on_frames`, for evenly spaced ones."""
    return (yield from action_on_frames(obj, name, first_frame + step * np.arange(count), matrices))


def action_on_frames(
    obj: Object, name: str, frames: Floats, matrices: Callable[[slice], Floats]
) -> Steps[Action]:
    """A new action with keys on `frames`. `matrices(part)` gives (frames, bones, 4, 4) in armature space."""
    every, count = np.arange(len(obj.pose.bones)), len(frames)
    channels = bone_channels(obj, every, (yield from solve_bases(obj, every, count, matrices)))
    action = made(bpy.data.actions.new(name))
    action.use_fake_user = True
    write_channels(action, obj, with_length(obj, channels, frames), frames[0])
    return action


def bvh_armature(bvh: Bvh, scale: float, up: str) -> Object:
    heads, tails = bvh.rest()
    rest = np.tile(np.eye(4), (len(heads), 1, 1))
    # With no roll in the file's own axes, as Blender's importer builds them.
    axes = np.array(
        [
            bpy.types.Bone.MatrixFromAxisRoll(along.tolist(), 0)
            for along in (tails - heads) / norm(tails - heads)[:, None]
        ]
    )
    rest[:, :3, :3], rest[:, :3, 3] = upright(up) @ axes, scale * heads @ upright(up).T
    return new_armature(bvh.name, bvh.joints, bvh.parents, rest, scale * norm(tails - heads))


class SkeletonMatch(NamedTuple):
    """Another skeleton that is the armature's own, but for its size."""

    bones: list[int]  # the armature's, for each of the other's
    ratio: float  # from the other's lengths to the armature's


def match_of(
    obj: Object, names: Sequence[str], parents: Ints, heads: Floats, usual: float = 1.0
) -> SkeletonMatch | None:
    """None for a skeleton with other bones, or of another build. Its motion has to be retargeted."""
    # Each download of one character may bear another namespace: "mixamorig1:Hips".
    bare = {bone.name.rpartition(":")[2]: index for index, bone in enumerate(obj.pose.bones)}
    bones = [
        obj.pose.bones.find(name) if name in obj.pose.bones else bare.get(name.rpartition(":")[2], -1)
        for name in names
    ]
    if -1 in bones:
        return None
    ratio = size_ratio(parents, rest_matrices(obj)[bones, :3, 3], heads, usual)
    return SkeletonMatch(bones, ratio) if ratio else None


def _unit_ratio(ratio: float) -> float:
    """The ratio of two sizes, or exactly 1 if they are all but the same."""
    return 1.0 if abs(ratio - 1) < SAME_BUILD else ratio


def completed(obj: Object, bones: list[int], matrices: Floats) -> Floats:
    """Matrices for every bone, from those of `bones`. The others rest on their parents."""
    rest = rest_matrices(obj)
    every = np.tile(rest, (len(matrices), 1, 1, 1))
    every[:, bones] = matrices
    for bone, parent in enumerate(parents_of(obj)):
        if parent >= 0 and bone not in bones:
            every[:, bone] = every[:, parent] @ np.linalg.inv(rest[parent]) @ rest[bone]
    return every


def bvh_action(obj: Object, bvh: Bvh, match: SkeletonMatch) -> Steps[Action]:
    """A new action in which every joint goes where the file says."""
    bones, settings = match.bones, settings_of(obj)
    rest, (heads, tails) = rest_matrices(obj)[bones], bvh.rest()
    # The file's rest pose is laid on the armature's, which keeps each bone's roll the same in every clip.
    fits = {axis: np.vdot(rest[:, :3, 1], unit(tails - heads) @ upright(axis).T) for axis in AXES}
    built = settings.import_up or max(AXES, key=lambda axis: round(fits[axis] / len(bones), 2))
    laid, turn = upright(built), upright(settings.import_up or up_axis_of(bvh, built))
    # The armature may have been scaled since it was made, or the file may be in other units.
    scale = settings.import_scale * _unit_ratio(match.ratio / settings.import_scale)
    bind = np.tile(np.eye(4), (len(bones), 1, 1))
    bind[:, :3, :3] = laid.T @ between(rest[:, :3, 1], (tails - heads) @ laid.T) @ rest[:, :3, :3]

    def matrices(part: slice) -> Floats:
        posed = bvh.matrices(part) @ bind
        posed[..., :3, :] = turn @ posed[..., :3, :]
        posed[..., :3, 3] *= scale
        return completed(obj, bones, posed)

    return (yield from new_action(obj, bvh.name, len(bvh.rows), matrices))


def copied_action(obj: Object, other: Object, take: BoneRecording, match: SkeletonMatch) -> Steps[Action]:
    """Another armature's motion, where it happens in the world.

    The two may differ in rolls and transforms.
    """
    bones = match.bones
    own, theirs = rest_matrices(obj)[bones], rest_matrices(other)
    inner = np.flatnonzero(parents_of(other) >= 0)
    offsets = [(np.linalg.inv(each[parents_of(other)]) @ each)[inner, :3, 3] for each in (own, theirs)]
    places = [np.array(world_matrix(each), float) for each in (obj, other)]
    own_scale, their_scale = (abs(np.linalg.det(each[:3, :3])) ** (1 / 3) for each in places)
    ratio = _unit_ratio(match.ratio * own_scale / their_scale)
    into = np.linalg.inv(places[0]) @ np.diag([ratio, ratio, ratio, 1])
    # The rest poses are compared after the turn that best lays one armature on the other.
    u, _, vt = np.linalg.svd(own[:, :3, 1].T @ theirs[:, :3, 1])
    laid = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt @ theirs[:, :3, :3]
    turns = laid.swapaxes(1, 2) @ between(own[:, :3, 1], laid[:, :, 1]) @ own[:, :3, :3]
    # A file with no skin has one of its frames for a rest pose. Its joints' own axes are still the same.
    agree = norm(unit(offsets[0]) - unit(offsets[1])) < SAME_DIRECTION
    same_axes = len(inner) > 0 and agree.mean() > MOST_BONES
    if same_axes and norm(own[:, :3, 1] - laid[:, :, 1]).max() > SAME_DIRECTION:
        turns[:] = np.eye(3)
    bind = np.tile(np.eye(4), (len(bones), 1, 1))
    bind[:, :3, :3] = turns * own_scale / (their_scale * ratio)

    def matrices(part: slice) -> Floats:
        return completed(obj, bones, into @ take.matrices[part] @ bind)

    return (
        yield from new_action(obj, take.name, len(take.matrices), matrices, take.first_frame, take.frame_step)
    )
