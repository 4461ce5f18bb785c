"""F-curves in bulk."""

import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Action, FCurve

from ..core.arrays import Floats
from . import compat

LINEAR, BEZIER, ALIGNED = 1, 2, 3  # Keyframe.interpolation and handle type, as foreach_set takes them


class Channel(NamedTuple):
    path: str
    axis: int
    group: str
    values: Floats  # one key each
    frames: Floats | None = None  # where the keys go, if not on consecutive frames from the first
    slopes: Floats | None = None  # per frame, for Bezier keys; without them the keys are linear


def write_channels(
    action: Action, owner: ID, channels: Iterable[Channel], first_frame: float, *, keep_others: bool = False
) -> int:
    """Make `action` hold these curves and no others, refilling those it has. Gives their `fingerprint`."""
    bag, total = compat.channels_for(action, owner), 0
    unused = {(curve.data_path, curve.array_index): curve for curve in bag.fcurves}
    for channel in channels:
        curve = unused.pop((channel.path, channel.axis), None)
        if curve is None:
            curve = bag.fcurves.new(channel.path, index=channel.axis)
            if channel.group:
                curve.group = bag.groups.get(channel.group) or bag.groups.new(channel.group)
        count, keys = len(channel.values), curve.keyframe_points
        if len(keys) != count:
            if len(keys) > count:
                keys.clear()
            keys.add(count - len(keys))
            keys.foreach_set("interpolation", np.full(count, LINEAR, np.int32))
        points = np.empty((count, 2), np.float32)
        points[:, 0] = first_frame + np.arange(count) if channel.frames is None else channel.frames
        points[:, 1] = channel.values
        keys.foreach_set("co", points.ravel())
        if channel.slopes is not None:
            _set_handles(keys, points, channel.slopes)
        curve.update()
        total += _curve_checksum(curve, points)
    for curve in () if keep_others else unused.values():
        bag.fcurves.remove(curve)
    action.update_tag()
    return total


def _set_handles(keys: Any, points: Floats, slopes: Floats) -> None:
    """A third of the way to each neighbour, which makes the segments cubic in time."""
    thirds = np.diff(points[:, 0]) / 3
    keys.foreach_set("interpolation", np.full(len(points), BEZIER, np.int32))
    for side, reach in (("left", -np.append(thirds[0], thirds)), ("right", np.append(thirds, thirds[-1]))):
        keys.foreach_set(f"handle_{side}_type", np.full(len(points), ALIGNED, np.int32))
        keys.foreach_set(
            f"handle_{side}", (points + np.column_stack([reach, reach * slopes])).astype(np.float32).ravel()
        )


def channel_value(owner: Any, path: str, axis: int) -> Any:
    """What an F-curve with this data path and index animates, or None."""
    try:
        value = owner.path_resolve(path)
    except ValueError:  # a bone or property that is gone, which Blender passes over too
        return None
    return (
        value[min(axis, len(value) - 1)]
        if hasattr(value, "__len__") and not isinstance(value, str)
        else value
    )


def key_points(curve: FCurve, part: str = "co") -> Floats:
    """(keys, 2): frames and values."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get(part, points)
    return points.reshape(-1, 2)


def plain_values(struct: Any) -> list[Any]:
    """A Blender struct's settings, with any data-block as its name."""
    values = []
    for each in struct.bl_rna.properties:
        if each.is_readonly or each.identifier in ("active", "show_expanded", "select"):
            continue
        value = getattr(struct, each.identifier)
        if each.type == "POINTER":
            value = getattr(value, "name", None)
        elif getattr(each, "is_array", False):
            value = np.array(value).tolist()
        values.append(sorted(value) if isinstance(value, set) else value)
    return values


def checksum(*parts: Any, start: int = 0) -> int:
    """Of arrays by their bytes, and of anything else by its `repr`."""
    for part in parts:
        start = zlib.crc32(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode(), start)
    return start


def fingerprint(curves: Iterable[FCurve]) -> int:
    """Changes whenever what the curves evaluate to may have. Their order does not matter."""
    return sum(_curve_checksum(curve, key_points(curve)) for curve in curves)


def _curve_checksum(curve: FCurve, points: Floats) -> int:
    keys = curve.keyframe_points
    shape: list[Any] = [keys[0].interpolation] if len(points) else []
    # With a key on every frame, how each is joined to the next hardly matters, and is slow to read.
    if 1 < len(points) < 0.9 * (points[-1, 0] - points[0, 0]):
        kinds = [(key.interpolation, key.easing) for key in keys]
        shape = [kinds, key_points(curve, "handle_left"), key_points(curve, "handle_right")]
    muted = curve.mute or (curve.group is not None and curve.group.mute)
    settings = (curve.data_path, curve.array_index, muted, curve.extrapolation)
    return checksum(settings, points, *shape, *map(plain_values, curve.modifiers))
