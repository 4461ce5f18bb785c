"""A skeleton's performance as an action on its own rig."""

from collections.abc import Callable
from typing import Any, Protocol

import bpy
import numpy as np
from bpy.types import Action, Key, Object

from ...core.arrays import Floats
from ...core.bodies.skeleton.body import Skeleton
from ...core.maths.rotations import norm
from ...core.steps import Progress, Steps
from ..blocks.keys import (
    Channel,
    edit_of,
    set_channel_value,
    would_overwrite,
    write_result_channels,
    written_addresses,
)
from ..blocks.playing import active_action, play_action, store_standing, unanimated_values
from ..blocks.strips import set_frames
from ..character import Destination, check_may_make, writing
from ..clips import Companion, companions_in, set_companions
from ..properties.result import record_of
from ..staging import made
from . import reading
from .channels import Standing
from .controls import Controls, corrected, is_same, is_settled, worst_miss
from .writing import bone_channels, inverse, solve_bases

TRIED_FRAMES = 12
MOST_ROUNDS = 5


class Staged(Protocol):
    """Every bone of a rig on every frame."""

    @property
    def place(self) -> Floats:
        """(frames, 4, 4): the object in the world."""

    @property
    def channels(self) -> list[Channel]:
        """The object's own keys."""

    def __len__(self) -> int: ...

    def world(self, part: slice) -> Floats: ...

    def posed(self, part: slice) -> Floats:
        """In armature space."""


def rig_channels(
    obj: Object,
    body: Skeleton,
    staging: Staged,
    controls: Controls,
    others: list[Channel],
    standing: Standing,
    *,
    first_frame: int,
    draft: bool = False,
) -> Steps[tuple[list[Channel], str | None]]:
    """All the keys of the result, and what they miss by if the rig's constraints will not follow them."""
    bases = yield from solve_bases(obj, controls.solved, len(staging), staging.posed)

    def channels_for(bases: Floats) -> list[Channel]:
        return [*bone_channels(obj, controls.solved, bases, standing), *staging.channels, *others]

    # A trial needs a scratch scene, which is too slow for a drag.
    if draft or not body.rig.driven.any():
        return channels_for(bases), None
    with reading.trial(obj, standing) as show:
        # Most rigs agree at once, which a few frames are enough to show.
        rows, channels = np.arange(len(staging)), channels_for(bases)
        few = slice(None, None, len(staging) // TRIED_FRAMES + 1)
        wanted, shown = staging.world(few), (yield from show(channels, first_frame, rows[few]))
        if not is_settled(controls, wanted, shown, body.size):
            into = inverse(staging.place)[:, None]
            wanted, shown = staging.world(slice(None)), (yield from show(channels, first_frame, rows))
            for _ in range(MOST_ROUNDS):
                better = corrected(obj, body, controls, bases, into @ wanted, into @ shown)
                if is_same(bases, better, body.size / norm(staging.place[0, :3, 0])):
                    break  # the rig's own IK has the last word
                bases, channels = better, channels_for(better)
                shown = yield from show(channels, first_frame, rows)
                if is_settled(controls, wanted, shown, body.size):
                    break
    return channels, worst_miss(body, controls, wanted, shown)


def write_action(
    obj: Object,
    channels: list[Channel],
    faces: dict[Key, list[Channel]],
    frames: range,
    standing: Standing,
    destination: Destination,
) -> Steps[tuple[Action, Callable[[], None]]]:
    """The result, and its `commit`. `faces` are the channels of the skins' shape keys."""
    action: Any = destination.earlier
    if not isinstance(action, Action) or _would_overwrite(action, channels, faces):
        check_may_make(destination, "it would replace curves that you have added or modified")
        action = made(bpy.data.actions.new(destination.name))
        action.use_fake_user = True

    def write() -> Steps[None]:
        yield Progress("Writing keys", 1)
        record = record_of(action)
        companions = {each.keys: each.action for each in companions_in(record)}
        for keys in {**companions, **faces}:
            if is_new := keys not in companions:
                companions[keys] = made(bpy.data.actions.new(f"{action.name} Shape Keys"))
            rewrite(companions[keys], keys, faces.get(keys, []), frames.start, face_standing(keys))
            if is_new and active_action(obj) == action:
                play_action(keys, companions[keys])
        set_companions(record, (Companion(keys, each, 0) for keys, each in companions.items()))
        rewrite(action, obj, channels, frames.start, standing.values, draft=destination.draft)
        store_standing(action, standing.posed)
        set_frames(action, frames)

    return action, (yield from writing(action, write(), destination))


def face_standing(keys: Key) -> dict[str, Any]:
    """The shape keys' values while no action keys them, by data path."""
    present = {key.path_from_id("value"): key.value for key in keys.key_blocks}
    return present | unanimated_values(keys)


def rewrite(
    action: Action,
    owner: Any,
    channels: list[Channel],
    first_frame: int,
    standing: dict[str, Any],
    *,
    draft: bool = False,
) -> None:
    """Replace Restride's keys. A channel that is no longer keyed goes back to its `standing` value."""
    keyed = {channel.path for channel in channels}
    dropped = {path for path, _ in written_addresses(action)} - keyed
    write_result_channels(action, {owner: channels}, first_frame, draft=draft)
    if isinstance(owner, Key):
        store_standing(action, {path: value for path, value in standing.items() if path in keyed})
    if active_action(owner) == action:
        for path in dropped & standing.keys():
            set_channel_value(owner, path, standing[path])


def _would_overwrite(action: Action, channels: list[Channel], faces: dict[Key, list[Channel]]) -> bool:
    companions = companions_in(record_of(action))
    return would_overwrite(action, channels) or any(
        would_overwrite(each.action, faces.get(each.keys, [])) for each in companions
    )


def edit_of_action(action: Action, record: Any) -> str:
    """What the user has done to the action, in words; "" if nothing.

    `record` is that of the result which the action is, or belongs to.
    """
    if (
        action.frame_range[:] != (record.frame_start, record.frame_end)
        and record.frame_start < record.frame_end
    ):
        return "you have changed its frame range"
    if action.pose_markers:
        return "you have put markers on it"
    for keys, face, _ in companions_in(record):
        if face.users > 1 + face.use_fake_user + (active_action(keys) == face):
            return "its shape key action is used elsewhere"
        if edit := edit_of(face):
            return edit
    return edit_of(action)
