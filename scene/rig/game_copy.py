"""A plain copy of a rig that holds loops for a game, with their travel on a root bone."""

from typing import Any

import numpy as np
from bpy.types import Key, Object
from mathutils import Matrix

from ...core.bodies.skeleton.body import Skeleton, SkeletonPerformance
from ...core.motion.clip import Clip
from ...core.path.game_loops import GameLoop
from ...core.steps import finish
from ..blocks.strips import add_take
from ..clips import ClipSource
from ..staging import made
from .baking import copy_of_skin, kept_bones
from .building import new_armature
from .channels import Standing, bone_paths, neutral_transforms, standing_of
from .extras import shape_key_channels
from .placing import standing_place
from .root_motion import RigMotion, roots_of, stage_result
from .structure import moved_meshes
from .writing import bone_channels, inverse, solve_bases

ROOT_LENGTH = 0.2  # of the rig's extent


def game_copy(
    obj: Object, body: Skeleton, loops: list[GameLoop], sources: dict[Clip, ClipSource]
) -> dict[Object, Object]:
    """Copies of the rig and its visible meshes, by their originals. Each loop is an NLA track of theirs."""
    standing = standing_of(obj)
    stagings = [_in_place(obj, body, loop, standing) for loop in loops]
    copy, bones = _plain_rig(obj, body)
    copy.matrix_world = Matrix(stagings[0].place[0].tolist())
    copies: dict[Any, Any] = {obj: copy}
    faces: dict[Key, Key] = {}
    for mesh in (each for each in moved_meshes(obj) if each.visible_get()):
        twin = copies[mesh] = copy_of_skin(obj, mesh, copy)
        twin.animation_data_clear()
        if mesh.data.shape_keys:
            twin.data = _without_actions(mesh.data)
            faces[mesh.data.shape_keys] = twin.data.shape_keys
    for loop, staging in zip(loops, stagings, strict=True):
        _add_loop(copy, bones, loop, staging)
        plan = loop.performance.plan
        for keys, channels in shape_key_channels(obj, plan, sources).items():
            if keys in faces:
                add_take(faces[keys], loop.name, channels, loop.first_frame, len(plan))
    return copies


def _in_place(obj: Object, body: Skeleton, loop: GameLoop, standing: Standing) -> RigMotion:
    """The loop as if the object carried the travel, so that its bones run on the spot."""
    assert isinstance(loop.performance, SkeletonPerformance)
    place = np.broadcast_to(standing_place(obj, standing), (len(loop.glide), 4, 4))
    return stage_result(obj, body, loop.performance, lambda: loop.glide, place, "OBJECT", standing)


def _plain_rig(obj: Object, body: Skeleton) -> tuple[Object, list[int]]:
    """A new armature, and for each of its pose bones the rig's; -1 for a root that the rig lacks.

    A rig with constraints keeps only the bones that deform.
    """
    rig = body.rig
    parents = kept_bones(body) if rig.driven.any() else dict(enumerate(rig.parents.tolist()))
    root = next(iter(roots_of(body)), -1)
    bones = [root, *(bone for bone in parents if bone != root)]
    above = [-1, *(bones.index(parents[bone]) if parents[bone] >= 0 else 0 for bone in bones[1:])]
    # The new root goes last, where -1 finds it.
    names = [*rig.names, "root" if "root" not in rig.names else "root_motion"]
    rest = np.concatenate([rig.rest, np.eye(4)[None]])
    lengths = np.append(rig.lengths, ROOT_LENGTH * np.ptp(rest[:, :3, 3]))
    copy = new_armature(obj.name, [names[bone] for bone in bones], above, rest[bones], lengths[bones])
    by_name = {names[bone]: bone for bone in bones}
    for bone in copy.data.bones:
        bone.use_deform = by_name[bone.name] >= 0 and obj.data.bones[bone.name].use_deform
    return copy, [by_name[bone.name] for bone in copy.pose.bones]


def _add_loop(copy: Object, bones: list[int], loop: GameLoop, staging: RigMotion) -> None:
    count, every = len(staging), np.arange(len(bones))
    posed = np.concatenate([staging.posed(slice(None)), np.tile(np.eye(4), (count, 1, 1, 1))], axis=1)
    if not loop.in_place:
        posed = (inverse(staging.place[:1]) @ staging.place)[:, None] @ posed
    bases = finish(solve_bases(copy, every, count, lambda part: posed[part][:, bones]))
    # Every channel is keyed, so that nothing is left over from the loop before.
    neutral = neutral_transforms(bone_paths(copy))
    channels = bone_channels(copy, every, bases, Standing(neutral, {}, frozenset(neutral)))
    add_take(copy, loop.name, channels, loop.first_frame, count)


def _without_actions(mesh: Any) -> Any:
    """A copy of a mesh with shape keys. Blender may copy their action with it."""
    copy = made(mesh.copy())
    own, theirs = (each.shape_keys.animation_data for each in (copy, mesh))
    if own and own.action and own.action != theirs.action:
        made(own.action)
    copy.shape_keys.animation_data_clear()
    return copy
