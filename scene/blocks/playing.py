"""Changing the action that an armature or a mesh's shape keys play, with nothing lost or left over."""

import json
from collections.abc import Callable
from typing import Any

from bpy.types import Action, AnimData, FCurve, NlaStrip, NlaTrack

from .. import session
from ..properties.layers import is_tweak_layer, tweak_action
from ..properties.result import is_result, record_of
from ..properties.rows import store
from . import compat
from .compat import Animated
from .keys import NEUTRAL, channel_value, key_points, set_channel_value
from .strips import fit_strip

ChannelValue = Any  # a number, a flag or a tuple of them, as the data path has it
BASE_TRACK = "Restride"


def _base_track(owner: Animated) -> NlaTrack | None:
    animation = owner.animation_data
    if not animation:
        return None
    is_layer_deleted = animation.action is None and tweak_action(owner) is None
    if not (is_layer_deleted or is_tweak_layer(animation.action)):
        return None
    return next(filter(_is_base, reversed(animation.nla_tracks)), None)


def _is_base(track: NlaTrack) -> bool:
    """Known by its name or its strip's, because a result that the user has put in the NLA is theirs."""
    if len(track.strips) != 1:
        return False
    strip = track.strips[0]
    is_named = any(each.name.partition(".")[0] == BASE_TRACK for each in (track, strip))
    return bool(is_named and strip.action and is_result(strip.action))


def base_strip(owner: Animated) -> NlaStrip | None:
    """While a tweak layer takes the user's keys: the strip that plays the result beneath it."""
    track = _base_track(owner)
    return track.strips[0] if track else None


def active_action(owner: Animated) -> Action | None:
    """Blender's active action or, if that is a tweak layer, the result beneath it."""
    player = base_strip(owner) or owner.animation_data
    return player.action if player else None


def active_slot(owner: Animated) -> int | None:
    """That of the `active_action`."""
    player = base_strip(owner) or owner.animation_data
    return compat.slot_of(player) if player else None


def replaces_nla(animation: AnimData) -> bool:
    """Whether the active action plays at full strength, and so hides the strips on the channels it keys."""
    return animation.action_blend_type == "REPLACE" and animation.action_influence == 1


def lay_over(owner: Animated, layer: Action) -> None:
    """Move the result that plays onto an NLA track, and let the tweak `layer` combine with it."""
    animation = owner.animation_data
    store(animation, use_tweak_mode=False, use_nla=True)
    compat.push_down(animation).name = animation.nla_tracks[-1].name = BASE_TRACK
    fit_strip(animation.nla_tracks[-1].strips[0])
    compat.assign(owner, layer)
    store(animation, action_influence=1, action_blend_type="COMBINE", action_extrapolation="HOLD")
    session.invalidate([owner.session_uid])


def lift_layer(owner: Animated) -> None:
    """Undo `lay_over`, if that was done. What only the layer keyed goes back to what it held before."""
    if (track := _base_track(owner)) is None:
        return
    animation, strip = owner.animation_data, track.strips[0]
    tweaked = {curve.data_path for curve in compat.fcurves(animation.action)} if animation.action else set()
    result, slot, blend_type = strip.action, compat.slot_of(strip), strip.blend_type
    animation.nla_tracks.remove(track)
    compat.assign(owner, result, slot)
    store(animation, action_influence=1, action_blend_type=blend_type)
    before = stored_standing(result)
    for path in tweaked - {curve.data_path for curve in compat.fcurves(result)}:
        if (value := before.get(path, NEUTRAL.get(path.rpartition(".")[2]))) is not None:
            set_channel_value(owner, path, value)
    session.invalidate([owner.session_uid])


def play_action(owner: Animated, action: Action, slot: int | None = None) -> None:
    """Let `action` play at full strength above the NLA, and keep the one before it in the file.

    From one result to the next, the blend mode and the solo track that the user has chosen stay. A tweak
    layer is lifted.
    """
    animation = owner.animation_data_create()
    if active_action(owner) == action and slot in (None, active_slot(owner)):
        return
    store(animation, use_tweak_mode=False)
    lift_layer(owner)
    last = animation.action
    if last and last.users == 1 and not last.library:
        last.use_fake_user = True
    if not (last and is_result(last) and is_result(action)):
        # The user's own layer keeps its place and its blend mode. A tweak layer is put back later.
        if last and not replaces_nla(animation) and last != tweak_action(owner):
            compat.push_down(animation)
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
    """The NLA strips that are not muted, from the bottom up, other than the `base_strip`."""
    animation = owner.animation_data
    if not (animation and animation.use_nla):
        return []
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    base = base_strip(owner)
    return [strip for strip in strips if strip.action and not strip.mute and strip != base]


def unanimated_values(owner: Animated, wanted: Callable[[str], bool] = bool) -> dict[str, ChannelValue]:
    """For each `wanted` data path that the owner's actions key, a value that is the same on every frame.

    That is what it held before a result played, or else its first key.
    """
    values: dict[str, ChannelValue] = {}
    players: list[NlaStrip | AnimData] = [*live_strips(owner)]
    if active_action(owner):
        players.append(base_strip(owner) or owner.animation_data)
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
