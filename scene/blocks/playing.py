"""Changing the action that an armature or a mesh's shape keys play, with nothing lost or left over."""

import json
from collections.abc import Callable
from typing import Any

from bpy.types import Action, AnimData, FCurve, NlaStrip

from .. import session
from ..properties.result import is_result, record_of
from ..properties.rows import store
from . import compat
from .compat import Animated
from .keys import channel_value, key_points

ChannelValue = Any  # a number, a flag or a tuple of them, as the data path has it


def active_action(owner: Animated) -> Action | None:
    animation = owner.animation_data
    return animation.action if animation else None


def play_action(owner: Animated, action: Action, slot: int | None = None) -> None:
    """Let `action` play at full strength above the NLA, and keep the one before it in the file.

    From one result to the next, the blend mode and the solo track that the user has chosen stay.
    """
    animation = owner.animation_data_create()
    if animation.action == action and slot in (None, compat.slot_of(animation)):
        return
    store(animation, use_tweak_mode=False)
    last = animation.action
    if last and last.users == 1 and not last.library:
        last.use_fake_user = True
    if not (last and is_result(last) and is_result(action)):
        if last and (animation.action_blend_type != "REPLACE" or animation.action_influence < 1):
            compat.push_down(animation)  # the user's own layer keeps its place and its blend mode
        store(animation, action_influence=1, action_blend_type="REPLACE", action_extrapolation="HOLD")
        for track in animation.nla_tracks:
            store(track, is_solo=False)
    compat.assign(owner, action, slot)
    session.invalidate([owner.session_uid])


def stored_standing(action: Action) -> dict[str, ChannelValue]:
    """What the channels of a result held before it first played, by data path."""
    stored = json.loads(record_of(action).standing or "{}") if is_result(action) else {}
    return {path: tuple(value) if isinstance(value, list) else value for path, value in stored.items()}


def store_standing(action: Action, values: dict[str, ChannelValue]) -> None:
    store(record_of(action), standing=json.dumps(values, sort_keys=True))


def live_strips(owner: Animated) -> list[NlaStrip]:
    """The NLA strips that are not muted, from the bottom up."""
    animation = owner.animation_data
    if not (animation and animation.use_nla):
        return []
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    return [strip for strip in strips if strip.action and not strip.mute]


def unanimated_values(owner: Animated, wanted: Callable[[str], bool] = bool) -> dict[str, ChannelValue]:
    """For each `wanted` data path that the owner's actions key, a value that is the same on every frame.

    That is what it held before a result played, or else its first key.
    """
    values: dict[str, ChannelValue] = {}
    players: list[NlaStrip | AnimData] = [*live_strips(owner)]
    if active_action(owner):
        players.append(owner.animation_data)
    for player in players:
        stored = stored_standing(player.action)
        for curve in compat.fcurves(player.action, compat.slot_of(player)):
            path = curve.data_path
            if wanted(path) and curve.keyframe_points:
                value = stored.get(path, values.get(path, channel_value(owner, path)))
                values[path] = value if path in stored else _with_first_key(value, curve)
    return {path: value for path, value in values.items() if isinstance(value, tuple | float | int)}


def _with_first_key(value: ChannelValue, curve: FCurve) -> ChannelValue:
    """The value, with the element that `curve` keys set to its first key."""
    first = float(key_points(curve)[0, 1])
    if isinstance(value, tuple):
        return tuple(type(own)(first) if axis == curve.array_index else own for axis, own in enumerate(value))
    return type(value)(first) if isinstance(value, float | int) else value
