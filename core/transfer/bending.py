"""Tie the target's own travel to the source's path."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..adjust.heights import level
from ..arrays import Flags, Floats
from ..maths.rotations import turned
from ..maths.signals import rate_of, running_sum, smooth
from ..motion.clip import Track
from ..motion.plan import Plan
from ..path.editing import Fitting, Split, along, split

MATCHED_STRETCH = 1.5  # times a stride's recorded length: keeping another's time takes more than a path does
SLACK = 0.3  # strides by which the target may start and stop before or after the source


def tie_to_source_path(plan: Plan, stepping: Flags, wanted: Track, size: float, stride: float) -> Plan:
    """`stepping` and `wanted` have a frame for each of the plan's. `stride` is the source's, in seconds."""
    start = wanted.position[0]
    plan = level(replace(plan, track=plan.track.started_at(start, wanted.yaw[0])), keep_climbs=False)
    fitting, sigma = Fitting(0.7 * stride), SLACK * stride * plan.fps
    own, led = split(plan, size, fitting), split(replace(plan, track=wanted), size, fitting)
    facing = wanted.yaw - plan.track.yaw
    if own is None or led is None:
        turn = _while_stepping(facing, stepping, sigma)
        track = Track(plan.track.position, plan.track.yaw + turn)
        return replace(plan, track=track, turn=plan.turn + turn)
    # Each of the source's steps is shared among the target's nearby ones in proportion to their length.
    # So the target covers the whole path, but never moves while all its feet are planted.
    steps = np.diff(own.distance) * (own.moving[1:] | own.moving[:-1]) + 1e-4 * size / plan.fps
    stretch = gaussian_filter1d(np.diff(led.distance) / gaussian_filter1d(steps, sigma), sigma)
    distance = running_sum(steps * stretch)
    turn = _while_stepping(facing + _askew(own, led, sigma), stepping | own.moving, sigma)
    return along(own, led.path, distance, turn, MATCHED_STRETCH)


def _askew(own: Split, led: Split, sigma: float) -> Floats:
    """(frames,): how far the target must face away from the source for its own steps to go the source's way.

    It is half a turn where the source walks backwards and the target can only walk forwards.
    """
    ways = []
    for each in (led, own):
        steps = turned(rate_of(each.path.at(each.distance)[:, :2], 1), -each.plan.track.yaw)
        ways.append(steps @ [1, 1j] * each.moving)
    agreement = gaussian_filter1d(ways[0] * ways[1].conj(), sigma)
    # Around a stop or a reversal the way of travel is ill defined.
    clear = np.flatnonzero(
        np.abs(agreement) > 0.25 * maximum_filter1d(np.abs(agreement), round(10 * sigma) + 1)
    )
    clear = clear[(own.moving & led.moving)[clear]]
    if not len(clear):
        return np.zeros(len(agreement))
    return np.interp(np.arange(len(agreement)), clear, np.unwrap(np.angle(agreement[clear])))


def _while_stepping(turn: Floats, stepping: Flags, sigma: float) -> Floats:
    """`turn`, smoothed, and changing only on frames when the feet are free to follow it."""
    if not stepping.any():
        return np.full(len(turn), np.median(turn))
    clock = np.cumsum(stepping) - 1
    return np.interp(clock, np.arange(stepping.sum()), smooth(turn[stepping], sigma))
