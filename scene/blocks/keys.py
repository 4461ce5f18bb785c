"""F-curves in bulk, and telling the keys that Restride wrote from the user's own."""

import ctypes
import json
import re
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve

from ...core.arrays import Floats
from .. import session
from ..properties.result import record_of
from ..properties.rows import store
from ..storage import FORMAT
from . import compat

LINEAR, BEZIER, ALIGNED = 1, 2, 3  # Keyframe.interpolation and handle type, as foreach_set takes them
# The start of Blender's `BezTriple`: the left handle, the key and the right handle, and how it interpolates.
KEYFRAME = np.dtype(
    {
        "names": ["points", "interpolation", "easing", "easing_settings"],
        "formats": [("f4", (3, 3)), "u1", "u1", ("f4", 3)],
        "offsets": [0, 48, 55, 56],
    }
)
_MEMORY = ctypes.c_char * (2**31 - 1)  # one type for any curve: making a type takes longer than reading one
CUSTOM_PROPERTY = re.compile(r'(.*?)\["((?:[^"\\]|\\.)*)"\]')
NEUTRAL = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}

Address = tuple[str, int]  # an F-curve's data path and array index


class Channel(NamedTuple):
    path: str
    axis: int
    group: str
    values: Floats  # one key each
    frames: Floats | None = None  # where the keys go, if not on consecutive frames from the first
    slopes: Floats | None = None  # per frame, for Bezier keys; without them the keys are linear
    between: Floats | None = None  # (keys, 2): more linear keys, as a fractional index and a value

    @property
    def address(self) -> Address:
        return self.path, self.axis


def by_address(curves: Iterable[FCurve]) -> dict[Address, FCurve]:
    return {(curve.data_path, curve.array_index): curve for curve in curves}


def is_muted(curve: FCurve) -> bool:
    """Whether the curve or its group is muted."""
    return curve.mute or (curve.group is not None and curve.group.mute)


def write_channels(
    action: Action, owner: ID, channels: Iterable[Channel], first_frame: float, *, draft: bool = False
) -> None:
    """Give `action` these curves, refilling those that it has already.

    A `draft` leaves the handles of linear keys as they are, since those play no part.
    """
    bag = compat.channels_for(action, owner)
    existing = by_address(bag.fcurves)
    for channel in channels:
        curve = existing.get(channel.address)
        if curve is None:
            curve = bag.fcurves.new(channel.path, index=channel.axis)
            if channel.group:
                curve.group = bag.groups.get(channel.group) or bag.groups.new(channel.group)
        points = _points_of(channel, first_frame)
        count, keys = len(points), curve.keyframe_points
        if len(keys) != count:
            if len(keys) > count:
                keys.clear()
            keys.add(count - len(keys))
            keys.foreach_set("interpolation", np.full(count, LINEAR, np.int32))
        keys.foreach_set("co", points.ravel())
        if channel.slopes is not None:
            _set_handles(keys, points, channel.slopes)
        if channel.slopes is not None or not draft:
            curve.update()
    action.update_tag()
    session.invalidate([action.session_uid])


def refill(action: Action, owner: ID, channels: list[Channel]) -> set[str]:
    """Give `action` these curves and no others. Gives the data paths that it no longer keys."""
    curves, wanted = compat.channels_for(action, owner).fcurves, {channel.address for channel in channels}
    surplus = {address: curve for address, curve in by_address(curves).items() if address not in wanted}
    for curve in surplus.values():
        curves.remove(curve)
    write_channels(action, owner, channels, 0)
    return {path for path, _ in surplus}


def _points_of(channel: Channel, first_frame: float) -> Floats:
    """(keys, 2) float32: frames and values."""
    count = len(channel.values)
    points = np.empty((count, 2), np.float32)
    points[:, 0] = first_frame + np.arange(count) if channel.frames is None else channel.frames
    points[:, 1] = channel.values
    if channel.between is None:
        return points
    rows, values = channel.between.T
    frames = np.interp(rows, np.arange(count), points[:, 0])
    return np.insert(points, np.ceil(rows).astype(int), np.column_stack([frames, values]), axis=0)


def _set_handles(keys: Any, points: Floats, slopes: Floats) -> None:
    """A third of the way to each neighbour, which makes the segments cubic in time."""
    thirds = np.diff(points[:, 0]) / 3
    keys.foreach_set("interpolation", np.full(len(points), BEZIER, np.int32))
    for side, reach in (("left", -np.append(thirds[0], thirds)), ("right", np.append(thirds, thirds[-1]))):
        keys.foreach_set(f"handle_{side}_type", np.full(len(points), ALIGNED, np.int32))
        handles = points + np.column_stack([reach, reach * slopes])
        keys.foreach_set(f"handle_{side}", handles.astype(np.float32).ravel())


def _written(action: Action) -> dict[Address, int]:
    """The curves of a result's action that Restride wrote, each with the checksum that its keys had.

    Blender changes a curve's data path when its bone is renamed. The keys then tell which curve it was.
    """
    written = {(path, axis): keys for path, axis, keys in json.loads(record_of(action).channels or "[]")}
    curves = by_address(compat.fcurves(action))
    lost = [address for address in written if address not in curves]
    if not lost:
        return written
    for address in curves.keys() - written.keys():
        alike = (each for each in lost if each[1] == address[1] and each in written)
        if old := next((each for each in alike if written[each] == keys_checksum(curves[address])), None):
            written[address] = written.pop(old)
    return written


def written_addresses(action: Action) -> set[Address]:
    """The curves of a result's action that Restride wrote. Any other is the user's."""
    return set(_written(action))


def write_result_channels(
    action: Action, parts: dict[ID, list[Channel]], first_frame: int, *, draft: bool = False
) -> None:
    """Replace what Restride wrote in a result's action with these channels, for each owner."""
    wanted = {channel.address for channels in parts.values() for channel in channels}
    surplus = written_addresses(action) - wanted
    for owner, channels in parts.items():
        write_channels(action, owner, channels, first_frame, draft=draft)
        curves = compat.channels_for(action, owner).fcurves
        for address in surplus:
            if curve := curves.find(address[0], index=address[1]):
                curves.remove(curve)
    claim_channels(action, wanted)


def claim_channels(action: Action, addresses: set[Address]) -> None:
    """Note these curves, as they are now, as Restride's own."""
    curves = by_address(compat.fcurves(action))
    channels = [(*address, keys_checksum(curves[address])) for address in sorted(addresses)]
    store(record_of(action), format=FORMAT, channels=json.dumps(channels))


def edit_of(action: Action) -> str:
    """What the user has done to the curves that Restride wrote, in words; "" if nothing."""
    session.watches(action.session_uid)
    written, curves = _written(action), by_address(compat.fcurves(action))
    same = (address in curves and keys_checksum(curves[address]) == keys for address, keys in written.items())
    if not record_of(action).channels or not all(same):
        return "you have edited its keys"
    if any(curve.lock or (curve.group and curve.group.lock) for curve in map(curves.get, written)):
        return "you have locked some of its curves"
    return ""


def would_overwrite(action: Action, channels: Iterable[Channel]) -> bool:
    """Whether writing these would replace a curve that the user added, or remove one that they modified."""
    wanted, written = {channel.address for channel in channels}, written_addresses(action)
    for address, curve in by_address(compat.fcurves(action)).items():
        replaces_added = address in wanted and address not in written
        removes_modified = address in written and address not in wanted and curve.modifiers
        if replaces_added or removes_modified:
            return True
    return False


def keyframes(curve: FCurve) -> Any:
    """A view of the curve's keys in Blender's memory, with the fields of `KEYFRAME`. Use it at once.

    Every job compares all the keys of its clips. Through `foreach_get` that takes Blender 5.2 more than a
    second for half an hour of capture, and ten times less this way.
    """
    keys = curve.keyframe_points
    if not (count := len(keys)):
        return np.zeros(0, KEYFRAME)
    first = keys[0].as_pointer()
    stride = keys[1].as_pointer() - first if count > 1 else 0
    size = stride * (count - 1) + KEYFRAME.itemsize
    memory = memoryview(_MEMORY.from_address(first))[:size]
    return np.ndarray(count, KEYFRAME, memory, strides=(stride,))


def key_points(curve: FCurve) -> Floats:
    """(keys, 2): frames and values."""
    return keyframes(curve)["points"][:, 1, :2].copy()


def keys_checksum(curve: FCurve, start: int = 0) -> int:
    """Of all that the keys hold which affects the curve's values."""
    keys = keyframes(curve)
    interpolation = keys["interpolation"].tobytes()
    all_linear = interpolation.count(LINEAR) == len(interpolation)
    parts = [keys["points"][:, 1, :2]]
    if not all_linear:  # then the handles and the easing count too
        parts = [keys["points"][..., :2], keys["easing"], keys["easing_settings"]]
    total = zlib.crc32(interpolation, start)
    for part in parts:
        total = zlib.crc32(np.ascontiguousarray(part), total)
    return total


def channel_value(owner: Any, path: str, axis: int | None = None) -> Any:
    """What an F-curve with this data path and index animates, or None. With no index, an array's tuple."""
    try:
        value = owner.path_resolve(path)
    except ValueError:  # a bone or property that is gone, which Blender passes over too
        return None
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return value
    return tuple(value) if axis is None else value[min(axis, len(value) - 1)]


def set_channel_value(owner: Any, path: str, value: Any) -> None:
    if channel_value(owner, path) in (None, value):
        return
    if custom := CUSTOM_PROPERTY.fullmatch(path):
        holder = owner.path_resolve(custom[1]) if custom[1] else owner
        holder[bpy.utils.unescape_identifier(custom[2])] = value
    else:
        inner, _, name = path.rpartition(".")
        setattr(owner.path_resolve(inner) if inner else owner, name, value)
