"""Changing the action that an armature or a mesh's shape keys play, with nothing lost or left over."""

import json
from collections.abc import Callable
from typing import Any

from bpy.types import Action

from .. import session
from ..properties.result import is_result, record_of
from ..properties.rows import store
from . import compat
from .keys import channel_value, key_points


def active_action(owner: Any) -> Action | None:
    animation = owner.animation_data
    return animation.action if animation else None


def play_action(owner: Any, action: Action, slot: int | None = None) -> None:
    """Let `action` have the last word over the NLA, and keep the one before it in the file.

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


def stored_standing(action: Action) -> dict[str, Any]:
    """What the channels of a result held before it first played, by data path."""
    stored = json.loads(record_of(action).standing or "{}") if is_result(action) else {}
    return {path: tuple(value) if isinstance(value, list) else value for path, value in stored.items()}


def store_standing(action: Action, values: dict[str, Any]) -> None:
    store(record_of(action), standing=json.dumps(values, sort_keys=True))


def unanimated_values(owner: Any, wanted: Callable[[str], bool] = bool) -> dict[str, Any]:
    """For each `wanted` data path that the active action keys, a value that is the same on every frame.

    That is what it held before a result played, or else its first key.
    """
    action = active_action(owner)
    if action is None:
        return {}
    stored, values = stored_standing(action), dict[str, Any]()
    for curve in compat.fcurves(action, compat.slot_of(owner.animation_data)):
        path = curve.data_path
        if not wanted(path) or not curve.keyframe_points:
            continue
        value = values.get(path, channel_value(owner, path))
        first = float(key_points(curve)[0, 1])
        if path in stored:
            values[path] = stored[path]
        elif isinstance(value, tuple):
            values[path] = tuple(
                type(own)(first) if axis == curve.array_index else own for axis, own in enumerate(value)
            )
        elif isinstance(value, float | int):
            values[path] = type(value)(first)
    return values
