"""A baked copy: a plain armature that shows a performance which the character's own rig cannot."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.bodies.skeleton.body import Skeleton
from ...core.steps import Progress, Steps
from ..blocks import compat
from ..blocks.evaluation import point_at_copies
from ..blocks.keys import NEUTRAL, Channel, would_overwrite, written_addresses
from ..blocks.locked_keys import with_locked
from ..blocks.playing import active_action
from ..blocks.strips import set_frames
from ..character import Destination, check_may_make, writing
from ..properties.result import record_of
from ..staging import link, made
from .building import new_armature
from .channels import Standing, bone_paths, neutral_transforms
from .results import edit_of_action, rewrite
from .root_motion import RigMotion
from .structure import moved_meshes, rest_matrices, rest_offset
from .writing import bone_channels, solve_bases

SAME_REST = 0.003  # of the rig's extent: above the rounding that Edit Mode brings


def baked_copy(
    obj: Object, body: Skeleton, staging: RigMotion, destination: Destination
) -> Steps[tuple[Object, list[Channel], Standing, Callable[[], None]]]:
    """The copy, its keys, what its other channels hold, and its `commit`."""
    copy: Any = destination.earlier
    if isinstance(copy, Object) and _has_same_bones(copy, body):
        channels, standing = yield from _channels(copy, body, staging)
        is_blocked = would_overwrite(active_action(copy), channels)
        reason = "it would replace curves that you have added" if is_blocked else ""
    else:
        reason = "the rig's bones no longer match those of the result"
    if reason:
        check_may_make(destination, reason)
        copy = _new_copy(obj, body, staging, destination.name)
        channels, standing = yield from _channels(copy, body, staging)
    if destination.locked:
        channels = with_locked(channels, destination.locked, len(staging), standing.values)
    frames = range(destination.first_frame, destination.first_frame + len(staging))

    def write() -> Steps[None]:
        yield Progress("Writing keys", 1)
        action = active_action(copy) or made(bpy.data.actions.new(copy.name))
        rewrite(action, copy, channels, frames.start, standing.values)
        set_frames(action, frames)
        if active_action(copy) != action:
            compat.assign(copy, action)

    return copy, channels, standing, (yield from writing(copy, write(), destination))


def edit_of_copy(copy: Object) -> str:
    action = active_action(copy)
    if action is None:
        return "it no longer plays its own action"
    if action.users > 1 + action.use_fake_user:
        return "its action is used elsewhere"
    return edit_of_action(action, record_of(copy))


def kept_bones(body: Skeleton) -> dict[int, int]:
    """The bones of the body and those that deform, each with its parent among them, or -1."""
    kept = np.flatnonzero(body.anatomy.body | body.rig.deforms).tolist()
    return {
        bone: parent if parent in kept else -1
        for bone, parent in zip(kept, body.anatomy.parents[kept].tolist(), strict=True)
    }


def _has_same_bones(copy: Object, body: Skeleton) -> bool:
    names, rest, own = body.rig.names, body.rig.rest, rest_matrices(copy)
    scale = np.array([1, 1, 1, max(np.ptp(own[:, :3, 3]), 1e-9)])
    for bone, parent in kept_bones(body).items():
        index = copy.pose.bones.find(names[bone])
        if index < 0 or (np.abs(own[index] - rest[bone]) > SAME_REST * scale).any():
            return False
        if getattr(copy.pose.bones[index].parent, "name", None) != (names[parent] if parent >= 0 else None):
            return False
    return True


def _channels(copy: Object, body: Skeleton, staging: RigMotion) -> Steps[tuple[list[Channel], Standing]]:
    """The copy's keys, and what its other channels hold. Bones that the user has added get no keys."""
    names, action = copy.pose.bones.keys(), active_action(copy)
    kept = {body.rig.names[bone]: bone for bone in kept_bones(body)}
    bones = np.array([index for index, name in enumerate(names) if name in kept])
    order = [kept.get(name, 0) for name in names]
    into = np.linalg.inv(np.reshape(copy["restride_place"], (4, 4)))
    bases = yield from solve_bases(
        copy, bones, len(staging), lambda part: into @ staging.world(part)[:, order]
    )
    written = frozenset(path for path, _ in written_addresses(action)) if action else frozenset()
    place = {name: tuple(getattr(copy, name)) for name in NEUTRAL}
    standing = Standing(neutral_transforms(bone_paths(copy)) | place, place, written)
    return bone_channels(copy, bones, bases, standing), standing


def _new_copy(obj: Object, body: Skeleton, staging: RigMotion, name: str) -> Object:
    """An armature with no constraints, and copies of the meshes that the rig moves."""
    rig, parents = body.rig, kept_bones(body)
    kept = list(parents)
    above = [kept.index(parent) if parent >= 0 else -1 for parent in parents.values()]
    copy = new_armature(
        name, [rig.names[bone] for bone in kept], above, staging.rest[kept], rig.lengths[kept]
    )
    copy.matrix_world = staging.place[0].T.tolist()
    # Its keys stay relative to this, so that moving the copy carries the motion along.
    copy["restride_place"] = np.array(copy.matrix_basis).ravel()
    for bone in copy.data.bones:
        bone.inherit_scale = "NONE"  # a stretched limb would shear all that hangs from it
    for mesh in moved_meshes(obj):
        copy_of_skin(obj, mesh, copy)
    return copy


def copy_of_skin(obj: Object, mesh: Object, copy: Object) -> Object:
    """A copy of one of the rig's meshes, which the rig's `copy` moves. They share their data."""
    twin: Object = made(mesh.copy())
    point_at_copies(twin, {obj: copy})
    if mesh.parent != obj:
        hang_from(twin, copy, rest_offset(obj, mesh))
    link(twin)
    return twin


def hang_from(skin: Object, rig: Object, offset: Floats) -> None:
    """Make the rig its parent. `offset` is (4, 4), from the skin's space to the rig's."""
    skin.parent, skin.parent_type = rig, "OBJECT"
    skin.matrix_parent_inverse = Matrix(offset.tolist()) @ skin.matrix_basis.inverted_safe()
