"""The tweak layer: the user's own action, combined with a result that plays beneath it as an NLA strip.

Its keys are always placed from the take that they were set on, so that going back to that timing puts them
back exactly. Its record holds that take's footsteps, and those of the take that played last.
"""

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ..core.arrays import Floats
from ..core.layers.footsteps import Footsteps, carried_over, matching_frames
from . import session
from .blocks import compat
from .blocks.evaluation import get_floats, set_floats
from .blocks.keys import key_points
from .blocks.playing import active_action, base_strip, lay_over, lift_layer
from .blocks.strips import fit_strip
from .properties.layers import layers_of, tweak_action, tweak_record
from .properties.result import record_of
from .staging import made
from .storage import read_arrays, write_arrays

FOOTSTEPS = ("plants", "trail")  # the arrays of a result's record


def add_layer(obj: Object, result: ID, size: float, fps: float) -> Action:
    """Give `obj`, which shows `result`, a tweak layer if it has none, and let that take its keys."""
    if tweak_action(obj) is None:
        action = made(bpy.data.actions.new(f"{obj.name} Tweaks"))
        compat.channels_for(action, obj)
        tweak_record(action).is_layer, layers_of(obj).tweaks = True, action
    follow_result(obj, result, size, fps)
    return layers_of(obj).tweaks


def drop_layer(obj: Object) -> Action:
    """Take the layer away. Its action stays in the file."""
    action: Action = layers_of(obj).tweaks
    lift_layer(obj)
    own_users = 2 if action.use_fake_user else 1
    if action.users <= own_users:  # otherwise a duplicate of the character still has it as its layer
        tweak_record(action).is_layer = False
    action.use_fake_user = True
    layers_of(obj).tweaks = None
    return action


def follow_result(obj: Object, result: ID, size: float, fps: float) -> None:
    """Play the layer, if there is one, over the result that `obj` shows, with its keys on their footsteps."""
    if (action := tweak_action(obj)) is None:
        lift_layer(obj)  # the user may have deleted its action
        return
    if active_action(obj) is None:
        return
    own_users = 1 + action.use_fake_user + (obj.animation_data.action == action)
    if action.library or action.users > own_users:  # moving its keys would change something else too
        lift_layer(obj)
        action = layers_of(obj).tweaks = made(action.copy())
    if base_strip(obj) is None:
        lay_over(obj, action)
    fit_strip(base_strip(obj))
    if take := read_arrays(record_of(result)):
        _follow_footsteps(action, {name: take[name] for name in FOOTSTEPS}, size, fps)


def _follow_footsteps(action: Action, take: dict[str, Floats], size: float, fps: float) -> None:
    """Move the layer's keys onto the footsteps of `take`: the FOOTSTEPS of the result that plays now.

    The layer's record has the FOOTSTEPS and the key "frames" from when the keys were set, and each of those
    with "last_" before its name from when they were last moved.
    """
    stored = read_arrays(tweak_record(action))
    frames = np.unique(np.concatenate([[], *(key_points(curve)[:, 0] for curve in compat.fcurves(action))]))
    if not (stored and np.array_equal(frames, stored["last_frames"])):  # the user has added or moved keys
        stored = {name: stored.get(f"last_{name}", take[name]) for name in FOOTSTEPS} | {"frames": frames}
    moved = frames
    if len(frames):
        old, new = (Footsteps(each["plants"], each["trail"], size, fps) for each in (stored, take))
        moved = _on_whole_frames(matching_frames(stored["frames"].astype(float), old, new), stored["frames"])
        if not np.array_equal(moved, frames):
            _move_keys(action, frames, moved)
    last = {f"last_{name}": values for name, values in (take | {"frames": moved}).items()}
    write_arrays(tweak_record(action), stored | last)


def _on_whole_frames(moved: Floats, before: Floats) -> Floats:
    """Keys that were on whole frames stay so, unless two would meet. In single precision, as keys are."""
    rounded = np.where(before % 1 == 0, np.rint(moved), moved)
    meets = np.diff(rounded) <= 0
    crowded = np.append(meets, False) | np.append(False, meets)
    mixed = np.where(crowded, moved, rounded)
    return (mixed if (np.diff(mixed) > 0).all() else moved).astype(np.float32)


def _move_keys(action: Action, old: Floats, new: Floats) -> None:
    for curve in compat.fcurves(action):
        keys = curve.keyframe_points
        for name in ("co", "handle_left", "handle_right"):
            points = get_floats(keys, name, 2)
            points[:, 0] = carried_over(points[:, 0].astype(float), old, new.astype(float))
            set_floats(keys, name, points)
        curve.update()
    action.update_tag()
    session.invalidate([action.session_uid])
