"""Writing shape keys, and the actions that play them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.arrays import Floats
from ...core.clip import Track
from ...core.steps import Progress, Steps
from ...core.surface.shapes import BOTH_WAYS, Shapes
from .. import compat
from ..keys import Channel, write_channels
from .meshes import set_positions


def add_key(obj: Object, name: str, points: Floats) -> Any:
    key: Any = obj.shape_key_add(name=name, from_mix=False)
    key.points.foreach_set("co", np.ascontiguousarray(points, np.float32).ravel())
    key.value = 0  # Blender 5 starts it at 1
    return key


def key_frames(obj: Object, frame: Callable[[int], Floats], count: int, label: str) -> Steps[list[Channel]]:
    """One absolute key for each frame: exact, and as cheap to play however many there are."""
    times = []
    for index in range(count):
        yield Progress(label, index / count)
        key = add_key(obj, f"Frame {index + 1}", frame(index))
        obj.data.shape_keys.use_relative = False  # only then does Blender give the next key a time
        times.append(key.frame)
    set_positions(obj.data, frame(0))
    return [Channel("eval_time", 0, "", np.array(times))]


def key_shapes(obj: Object, parts: Sequence[tuple[str, Shapes]]) -> Steps[list[Channel]]:
    """Relative keys for the sum of some `Shapes`, each with a name for its keys."""
    base = np.sum([shapes.base for _, shapes in parts], axis=0)
    set_positions(obj.data, base)
    add_key(obj, "Basis", base)
    channels = []
    for name, shapes in parts:
        for number, (offsets, weights) in enumerate(shapes.one_sided(), 1):
            yield Progress("Writing shape keys", min(1, number / (len(shapes.keys) + BOTH_WAYS)))
            key = add_key(obj, f"{name} {number}", base + offsets)
            channels.append(Channel(key.path_from_id("value"), 0, name, weights))
    return channels


def travel_channels(track: Track) -> list[Channel]:
    group = "Object Transforms"
    zero = np.zeros(len(track))
    nod = zero if track.pitch is None else -track.pitch
    return [
        Channel(path, axis, group, values)
        for path, columns in (("location", track.position.T), ("rotation_euler", (zero, nod, track.yaw)))
        for axis, values in enumerate(columns)
    ]


def animate(obj: Object, shape: list[Channel], travel: list[Channel], first_frame: int) -> None:
    """Key the shape keys and the object so that exporters see the two as one animation.

    That takes one action with two slots or, before there were slots, two NLA tracks of one name.
    """
    action = None
    for owner, channels, suffix in ((obj, travel, ""), (obj.data.shape_keys, shape, " Shape")):
        if not channels:
            continue
        if action is None or not compat.SLOTTED:
            action = bpy.data.actions.new(obj.name + suffix * bool(travel))
        write_channels(action, owner, channels, first_frame)
        compat.assign(owner, action, compat.slots(action)[-1])
        if travel and not compat.SLOTTED:
            track = owner.animation_data.nla_tracks.new()
            track.name, track.mute = obj.name, True
            track.strips.new(action.name, first_frame, action)


def actions_of(obj: Object) -> list[Action]:
    """Those that the object and its shape keys play."""
    animations = (owner.animation_data for owner in (obj, obj.data.shape_keys) if owner)
    return list(dict.fromkeys(each.action for each in animations if each and each.action))


def key_points_of(mesh: Any) -> Iterator[Floats]:
    """Each shape key's (3 * vertices,) in turn, in one buffer."""
    points = np.empty(3 * len(mesh.vertices), np.float32)
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        key.points.foreach_get("co", points)
        yield points
