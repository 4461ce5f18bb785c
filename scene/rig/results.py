"""A skeleton's performance as an action on its rig or, where the rig cannot show it, on a plain copy."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.skeleton.body import Skeleton
from ...core.steps import Steps
from .. import compat
from ..keys import LINEAR, Channel, write_channels
from ..settings import record_of
from ..staging import link
from . import reading
from .building import new_action, new_armature
from .channels import Standing
from .controls import Controls, corrected, is_settled, worst_miss
from .structure import moved_meshes
from .travel import Staging
from .writing import bone_channels, inverse, solve_bases

TRIED_FRAMES = 12
MOST_ROUNDS = 5


def rig_channels(
    obj: Object,
    body: Skeleton,
    staging: Staging,
    controls: Controls,
    others: list[Channel],
    first_frame: int,
    standing: Standing,
) -> Steps[tuple[list[Channel], str | None]]:
    """All the keys of the result, and what they miss by if the rig's constraints will not follow them."""
    bases = yield from solve_bases(obj, controls.solved, len(staging), staging.posed)

    def channels_for(bases: Floats) -> list[Channel]:
        return [*bone_channels(obj, controls.solved, bases, standing), *staging.channels, *others]

    if not body.rig.driven.any():
        return channels_for(bases), None
    trial = bpy.data.actions.new("Restride trial")
    try:
        with reading.player(obj) as (scene, copy):

            def show(channels: list[Channel], part: slice) -> Steps[Floats]:
                write_channels(trial, obj, channels, first_frame)
                reading.cue(obj, copy, trial, compat.slots(trial)[0], standing)
                frames = first_frame + np.arange(len(staging), dtype=float)[part]
                return (yield from reading.evaluate(scene, copy, frames, "the rig"))

            # Most rigs agree at once, which a few frames are enough to show.
            part, channels = slice(None, None, len(staging) // TRIED_FRAMES + 1), channels_for(bases)
            wanted, shown = staging.world(part), (yield from show(channels, part))
            if not is_settled(controls, wanted, shown, body.size):
                part, into = slice(None), inverse(staging.place)[:, None]
                wanted, shown = staging.world(part), (yield from show(channels, part))
                for _ in range(MOST_ROUNDS):
                    bases = corrected(obj, body, controls, bases, into @ wanted, into @ shown)
                    channels = channels_for(bases)
                    shown = yield from show(channels, part)
                    if is_settled(controls, wanted, shown, body.size):
                        break
    finally:
        bpy.data.actions.remove(trial)
    return channels, worst_miss(body, wanted, shown)


def finish_action(action: Action, first_frame: int, count: int) -> None:
    action.use_fake_user = action.use_frame_range = True
    action.frame_start, action.frame_end = first_frame, first_frame + count - 1


def alterations(action: Action) -> int:
    """How much the user has done to a result's action, beyond the keys' places. It is made with none."""
    record, count = record_of(action), len(action.pose_markers) + action.use_cyclic
    count += sum(not name.startswith("restride") for name in action.keys())  # noqa: SIM118
    count += bool(record.format) and (action.frame_start, action.frame_end) != (
        record.frame_start,
        record.frame_end,
    )
    for curve in compat.fcurves(action):
        kinds = np.empty(len(curve.keyframe_points), np.int32)
        curve.keyframe_points.foreach_get("interpolation", kinds)
        count += int((kinds != LINEAR).sum())
    return count


def baked_copy(obj: Object, body: Skeleton, staging: Staging, name: str, first_frame: int) -> Steps[Object]:
    """A new armature of the body's bones alone, with no constraints, and copies of the meshes that they
    move.
    """
    rig, parents = body.rig, body.anatomy.parents
    kept = np.flatnonzero(body.anatomy.body | rig.deforms)
    above = [int(np.flatnonzero(kept == parent)[0]) if parent in kept else -1 for parent in parents[kept]]
    copy = new_armature(
        name, [rig.names[bone] for bone in kept], above, staging.rest[kept], rig.lengths[kept]
    )
    copy.matrix_world = staging.place[0].T.tolist()
    order = [rig.names.index(bone.name) for bone in copy.pose.bones]
    for bone in copy.data.bones:
        bone.inherit_scale = "NONE"  # a stretched limb would shear all that hangs from it
    into = np.linalg.inv(staging.place[0])
    action = yield from new_action(
        copy, name, len(staging), lambda part: into @ staging.world(part)[:, order], first_frame
    )
    finish_action(action, first_frame, len(staging))
    action.use_fake_user = False
    compat.assign(copy, action)
    for mesh in moved_meshes(obj):
        twin: Any = mesh.copy()
        if mesh.parent != obj or mesh.parent_type != "BONE":
            twin.parent_type, twin.matrix_parent_inverse = (
                "OBJECT",
                obj.matrix_world.inverted_safe() @ mesh.matrix_world @ mesh.matrix_basis.inverted_safe(),
            )
        twin.parent = copy
        if mesh.parent_type == "BONE":
            twin.parent_type, twin.parent_bone = "BONE", mesh.parent_bone
        for modifier in twin.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == obj:
                modifier.object = copy
        link(twin)
    return copy


def parts_of_copy(copy: Object) -> list[Any]:
    """What `baked_copy` made."""
    action = copy.animation_data.action if copy.animation_data else None
    return [copy, copy.data, *copy.children, *([action] if action and action.users == 1 else [])]
