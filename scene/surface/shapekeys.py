"""Writing shape keys, and the actions that play them."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object, ShapeKey

from ...core.arrays import Floats
from ...core.bodies.surface.shapes import Shapes
from ...core.motion.clip import Track
from ...core.steps import Progress, Steps
from ..blocks import compat
from ..blocks.evaluation import get_floats, set_floats
from ..blocks.keys import Channel, write_result_channels
from ..blocks.playing import active_action
from ..staging import made
from .meshes import set_positions


class KeyToWrite(NamedTuple):
    name: str
    offsets: Callable[[], Floats]  # (vertices, 3) from the Basis; made when needed, since there are many
    weights: Floats  # (frames,) from 0 to 1


def value_path(name: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'


def shape_points(key: ShapeKey) -> Floats:
    """(vertices, 3)"""
    return get_floats(key.points, "co", 3)


def add_key(obj: Object, name: str, points: Floats) -> ShapeKey:
    key = obj.shape_key_add(name=name, from_mix=False)
    set_floats(key.points, "co", points)
    key.value = 0  # Blender 5 starts it at 1
    return key


def key_frames(obj: Object, frame: Callable[[int], Floats], count: int, label: str) -> Steps[list[Channel]]:
    """Add an absolute key for each frame, and give their channel. Any number of them is cheap to play."""
    times = []
    for index in range(count):
        yield Progress(label, index / count)
        key = add_key(obj, f"Frame {index + 1}", frame(index))
        obj.data.shape_keys.use_relative = False  # only then does Blender give the next key a time
        times.append(key.frame)
    set_positions(obj.data, frame(0))
    return [Channel("eval_time", 0, "", np.array(times))]


def named_keys(name: str, shapes: Shapes) -> list[KeyToWrite]:
    """Relative keys that play `shapes`, numbered from 1 after the `name`."""
    return [KeyToWrite(f"{name} {number}", *key) for number, key in enumerate(shapes.one_sided(), 1)]


def write_keys(obj: Object, keys: list[KeyToWrite]) -> Steps[list[Channel]]:
    """Add these to an object that has a Basis, or refill those that it has. Gives their channels."""
    shapes = obj.data.shape_keys
    basis = shape_points(shapes.reference_key)
    for index, key in enumerate(keys):
        yield Progress("Writing shape keys", index / len(keys))
        if key.name in shapes.key_blocks:
            set_floats(shapes.key_blocks[key.name].points, "co", basis + key.offsets())
        else:
            add_key(obj, key.name, basis + key.offsets())
    shapes.update_tag()
    obj.data.update_tag()
    return [Channel(value_path(key.name), 0, key.name.partition(" ")[0], key.weights) for key in keys]


def travel_channels(track: Track) -> list[Channel]:
    group = "Object Transforms"
    zero = np.zeros(len(track))
    pitch = zero if track.pitch is None else -track.pitch
    roll = zero if track.roll is None else track.roll
    return [
        Channel(path, axis, group, values)
        for path, columns in (("location", track.position.T), ("rotation_euler", (roll, pitch, track.yaw)))
        for axis, values in enumerate(columns)
    ]


def animate(
    obj: Object, shape: list[Channel], travel: list[Channel], first_frame: int, *, draft: bool = False
) -> None:
    """Key the shape keys and the object so that exporters see the two as one animation.

    That takes one action with two slots or, before there were slots, two NLA tracks of one name.
    """
    both = {obj: travel, obj.data.shape_keys: shape}
    parts = {owner: channels for owner, channels in both.items() if channels or active_action(owner)}
    sharing_an_action = [list(parts)] if compat.SLOTTED else [[owner] for owner in parts]
    for owners in sharing_an_action:
        name = f"{obj.name} Shape" if travel and obj not in owners else obj.name
        action = next(filter(None, map(active_action, owners)), None) or made(bpy.data.actions.new(name))
        write_result_channels(action, {owner: parts[owner] for owner in owners}, first_frame, draft=draft)
        for owner in owners:
            is_new = active_action(owner) != action
            if is_new:
                compat.assign(owner, action)
            if travel and not compat.SLOTTED:
                _fit_track(owner, obj.name if is_new else None)


def _fit_track(owner: compat.Animated, new_name: str | None) -> None:
    """Give the muted strip of the active action that action's frames. With a name, make the track first."""
    animation = owner.animation_data
    first, last = animation.action.frame_range[:]
    if new_name:
        track = animation.nla_tracks.new()
        track.name, track.mute = new_name, True
        track.strips.new(animation.action.name, int(first), animation.action)
    for track in animation.nla_tracks:
        is_ours = track.mute and [strip.action for strip in track.strips] == [animation.action]
        if is_ours and (track.strips[0].frame_start, track.strips[0].frame_end) != (first, last):
            track.strips.remove(track.strips[0])
            track.strips.new(animation.action.name, int(first), animation.action)


def actions_of(obj: Object) -> list[Action]:
    """The actions that the object and its shape keys play, each once."""
    actions = (active_action(owner) for owner in (obj, obj.data.shape_keys) if owner)
    return list(dict.fromkeys(filter(None, actions)))
