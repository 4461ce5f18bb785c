"""The keys of locked frames, which go back into every new solution exactly as they were."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Action

from ...core.arrays import Floats
from ...core.maths.signals import fade
from . import compat
from .keys import Channel, by_address, written_addresses

SETTLING = 3.0  # frames; a difference at the last locked key has all but gone after four times this
STILL = 2e-5  # a channel that strays less from a constant locked value keeps that one key


class LockedKeys(NamedTuple):
    setting: int  # the checksum of what gives the keys their meaning
    channels: list[tuple[Any, ...]]  # the data path, the index and the group of each
    values: Floats  # (channels, frames)


def read_keys(action: Action, frames: range, setting: int) -> LockedKeys:
    """Those of the curves that Restride wrote, with any edits that the user has made to them."""
    written = written_addresses(action)
    curves = {
        address: curve for address, curve in by_address(compat.fcurves(action)).items() if address in written
    }
    channels = [(*address, curve.group.name if curve.group else "") for address, curve in curves.items()]
    values = [[curve.evaluate(frame) for frame in frames] for curve in curves.values()]
    return LockedKeys(setting, channels, np.reshape(values, (len(curves), len(frames))))


def with_locked(
    channels: list[Channel], locked: LockedKeys, count: int, standing: Mapping[str, Any]
) -> list[Channel]:
    """Channels of `count` frames, which begin with the locked keys and lead on from them smoothly.

    `standing` has the values, by data path, of a channel that only one of the two keys.
    """
    frames, new = min(locked.values.shape[1], count), {each.address: each for each in channels}
    old = {
        (path, axis): own[:frames]
        for (path, axis, _), own in zip(locked.channels, locked.values, strict=True)
    }

    def usual(address: tuple[str, int], otherwise: float) -> Floats:
        """(1,): the channel's standing value."""
        value = np.atleast_1d(standing.get(address[0], otherwise))
        return value[min(address[1], len(value) - 1), None].astype(float)

    for path, axis, group in locked.channels:
        new.setdefault((path, axis), Channel(path, axis, group, usual((path, axis), old[path, axis][-1])))
    if not new:
        return channels
    before = [old[at] if at in old else usual(at, each.values[0]) for at, each in new.items()]
    kept = np.column_stack([np.broadcast_to(each, frames) for each in before])
    values = np.column_stack([np.broadcast_to(each.values, count) for each in new.values()]).astype(float)
    # One rotation has several sets of values. Take the set that leads on from the last locked key.
    paths = np.array([path for path, _ in new])
    for path in set(paths.tolist()):
        own = paths == path
        if path.endswith("rotation_quaternion") and values[frames - 1, own] @ kept[-1, own] < 0:
            values[:, own] *= -1
        elif path.endswith("rotation_euler"):
            values[:, own] += 2 * np.pi * np.round((kept[-1, own] - values[frames - 1, own]) / (2 * np.pi))
    gaps = np.zeros_like(values)
    gaps[:frames] = kept - values[:frames]
    values += fade(gaps, np.arange(count) < frames, SETTLING)
    values[:frames] = kept
    is_still = (np.ptp(kept, axis=0) == 0) & (np.ptp(values, axis=0) < STILL)
    return [
        each._replace(values=own[:1] if still else own)
        for each, own, still in zip(new.values(), values.T, is_still, strict=True)
    ]
