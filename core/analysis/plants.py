"""What the feet tell about a recording: its plants, its floor and, if it runs in place, its travel.

`soles` is always (rows, feet, points, 3) in the world: a few points under each foot. A *step* is the
move from one row to the next.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_propagation, minimum_filter1d

from ..arrays import Flags, Floats
from ..maths.rotations import dot, norm, unit
from ..maths.signals import rate_of, running_sum, runs, smooth
from .floor import floor_heights
from .strokes import lowest_point_steps
from .travel import STALL_SPEED, STEP_SWAY
from .treadmill import belt_steps

# Lengths are in body sizes.
NEARBY = 0.5  # seconds before and after, in which a foot's lowest height is looked for
LOW = 0.045  # above a point's own lowest height nearby
FLAT = 0.04  # likewise, for a sole's highest point
HOVERING = 0.1  # above its plants: with a foot this low the body is not in flight
EXACT = 0.05  # of the pace: where plants slip less, the cycle was keyed with care, and a low flight is meant
NEAR_FLOOR = 0.3  # above the lowest foot
SLOW = 0.34  # a second: what any planted foot may slip, unless the body itself is hardly quicker
LEAST_SLIP, MOST_SLIP = 0.17, 0.9  # of the body's speed: a captured foot's, and a sloppily keyed one's
SLIP_MARGIN = 2.0  # times a foot's usual slip
USUAL_PERCENTILE, QUICK_PERCENTILE = 75, 90  # of a foot's slips, and of the body's speeds
CRAWLING = STALL_SPEED / 5  # a second: a body that keeps up this speed throughout travels
MOST_PUSH = 2.5  # of the body's speed: how quickly a planted foot may slip backwards
GOING = 0.3  # the least travel, and the least speed a second, of a body that is not just swaying
MOST_CREEP = 0.15  # that a foot may wander in one plant while the body stays put
SHORTEST_PLANT = 0.06  # seconds
SHORTEST_SWING, SURE_SWING = 0.04, 0.11  # seconds: between these, a gap is judged by the foot's longest
FLICKER = 0.35  # of that
JITTER = 0.01  # seconds of smoothing, without which jitter would pass for speed at high frame rates
HIGH_RATE = 40  # frames a second
KEPT_UP = 0.9  # of the pace, over all the plants
LEAST_PACE = 0.5  # of it, to which the plants may slow the belt
SHUFFLING = 0.25  # of the slip that is allowed, in a plant that creeps
SPARE_REACH = 0.04  # beyond the furthest that a foot gets from under its hip
LEAST_DRIFT = 0.03  # of a stand
LYING = 0.05  # a foot this far above the trunk's underside does not show the floor


@dataclass(frozen=True)
class Footfalls:
    travel: Floats  # (rows, 3): what to add to every point, to make a treadmill's or a drift's feet stay put
    floor: Floats  # (rows,): the height of the soles' lowest points when planted
    contacts: Flags  # (rows, feet)
    on_treadmill: bool = False


class _Plants(NamedTuple):
    """Both are (steps, feet)."""

    planted: Flags
    flat: Flags  # with the whole sole down. A toe alone may dig in


def read_footfalls(
    soles: Floats,
    centre: Floats,
    fps: float,
    size: float,
    usual_floor: float,
    yaw: Floats | None = None,
    underside: Floats | None = None,
) -> Footfalls:
    """A recording's plants, floor and added travel. One with no plants stands on `usual_floor`.

    `centre` is (rows, 3). `yaw` and `underside` are (rows,): the facing, and the trunk's lowest height.
    """
    count, feet = soles.shape[:2]
    travel, floor = np.zeros((count, 3)), np.full(count, usual_floor)
    if count < 2 or not feet:
        return Footfalls(travel, floor, np.zeros((count, feet), bool))

    belt = belt_steps(soles, centre, yaw, fps, size)
    travel[:, :2] = _undrift(soles, fps, size) if belt is None else running_sum(-belt)
    planted, flat = _find_plants(
        (soles + travel[:, None, None]) / size, (centre + travel) / size, fps, is_keyed=belt is not None
    )
    if belt is not None and planted.any():
        steps = size * lowest_point_steps(soles / size)
        # The plants may outlast the stances that gave the pace, and then the legs could not keep it up.
        pushed = dot(steps, unit(belt)[:, None])[planted].sum() / (norm(belt) @ planted).sum()
        if pushed < KEPT_UP:
            travel *= max(pushed, LEAST_PACE)
        slips = steps + np.diff(travel[:, None, :2], axis=0)
        _trim_to_reach(planted, slips / size, soles / size, centre / size)
    lowest = soles[1:, ..., 2].min(axis=2)
    if underside is not None:
        flat &= lowest < underside[1:, None] + LYING * size
    distance: Floats = np.zeros(count - 1)  # a treadmill's floor is in one place
    if belt is None:
        steady = smooth(centre[:, :2] + travel[:, :2], STEP_SWAY * fps)
        distance = np.cumsum(norm(np.diff(steady, axis=0))) / size
    if (heights := floor_heights(lowest, planted & flat, distance)) is not None:
        floor = np.append(heights[0], heights)
    contacts = np.column_stack([_rows_of(own, fps) for own in planted.T])
    return Footfalls(travel, floor, contacts, on_treadmill=belt is not None)


def _trim_to_reach(planted: Flags, slips: Floats, soles: Floats, centre: Floats) -> None:
    """Shorten each of a treadmill's plants until holding it asks no more of the leg than the clip does.

    `slips` is (steps, feet, 2): how each foot moves over the belt. All is in body sizes.
    """
    offsets = soles.mean(axis=2) - centre[:, None]
    offsets[..., :2] -= offsets[..., :2].mean(axis=0)
    lowest = soles[..., 2].min(axis=2)
    for foot, own in enumerate(planted.T):
        reach = norm(offsets[:, foot]).max() + SPARE_REACH
        for plant in runs(own).tolist():
            start, stop = plant
            while stop - start > 2:
                slid, rows = running_sum(slips[start:stop, foot]), slice(start, stop + 1)
                held = offsets[rows, foot] - np.column_stack(
                    [slid - slid.mean(axis=0), lowest[rows, foot] - np.median(lowest[rows, foot])]
                )
                # An end that the clip cuts off goes on in the next lap.
                first, last = (norm(held[[0, -1]]) - reach) * [start > 0, stop < len(own)]
                if max(first, last) <= 0:
                    break
                if first > last:
                    own[start] = False
                    start += 1
                else:
                    stop -= 1
                    own[stop] = False


def _undrift(soles: Floats, fps: float, size: float) -> Floats:
    """(rows, 2): what keeps a stand on its spot, if all its feet glide slowly over the floor together."""
    places = soles.mean(axis=2) / size
    drift = smooth(places[..., :2].mean(axis=1), fps)
    stays_down = np.ptp(places[..., 2], axis=0).max() < 2 * LOW
    together = norm(np.ptp(places[..., :2] - drift[:, None], axis=0)).max() < MOST_CREEP
    is_slow = norm(rate_of(drift, fps)).mean() < STALL_SPEED
    drifts = stays_down and together and is_slow and norm(np.ptp(drift, axis=0)) > LEAST_DRIFT
    return size * (drift[0] - drift) if drifts else np.zeros_like(drift)


def _find_plants(soles: Floats, centre: Floats, fps: float, *, is_keyed: bool) -> _Plants:
    """A foot is planted while any of its points is low and slow. All is in body sizes."""
    velocity = np.diff(smooth(centre[:, :2], STEP_SWAY * fps), axis=0) * fps
    steps = np.diff(smooth(soles[..., :2], JITTER * fps if fps > HIGH_RATE else 0), axis=0) * fps
    pace = norm(velocity)
    travels = norm(np.ptp(centre[:, :2], axis=0)) > 2 * GOING or pace.min() > pace.max() / 2 > CRAWLING
    # A giant is slow for its size.
    scale = min(1.0, float(np.percentile(pace, QUICK_PERCENTILE)) / (2 * SLOW)) if travels else 1.0
    slow, going = scale * SLOW, pace > scale * GOING
    speeds, onwards = norm(steps), dot(steps, velocity[:, None, None]) >= 0
    swinging = np.all(onwards & (speeds > np.maximum(pace, slow)[:, None, None]), axis=2)
    low, flat = _low_points(soles[..., 2], swinging, fps)
    slips = np.where(low, speeds, np.inf).min(axis=2)
    # Keyed cycles ease their stance in and out, and move one pair of feet faster than the other. So each
    # foot is allowed as much slip as it usually has, and more against the travel, where no swing goes.
    planted, pushing = np.zeros(slips.shape, bool), np.any(low & ~onwards, axis=2)
    for foot, slip in enumerate(slips.T):
        stance = flat[:, foot] & (slip < MOST_SLIP * pace) & going
        usual = np.percentile(slip[stance] / pace[stance], USUAL_PERCENTILE) if stance.any() else 0.0
        limit = np.maximum(slow, pace * np.clip(SLIP_MARGIN * usual, LEAST_SLIP, MOST_SLIP))
        own = slip < np.maximum(limit, pushing[:, foot] * pace * MOST_PUSH)
        for start, stop in runs(own):
            creep = norm(np.ptp(soles[start : stop + 1, foot, :, :2], axis=0)).min()
            if creep > MOST_CREEP and pace[start:stop].mean() < scale * GOING:  # a shuffle
                own[start:stop] = slip[start:stop] < SHUFFLING * limit[start:stop]
        planted[:, foot] = own
    if is_keyed and planted.any():
        is_exact = np.percentile((slips - EXACT * pace[:, None])[planted], USUAL_PERCENTILE) < 0
        _bear_the_body(
            planted,
            soles[..., 2].min(axis=2),
            speeds.min(axis=2) < MOST_SLIP * pace[:, None],
            np.any(low, axis=2),
            LOW if is_exact else HOVERING,
        )
    return _Plants(planted, flat)


def _bear_the_body(planted: Flags, lowest: Floats, could_stand: Flags, low: Flags, flight: float) -> None:
    """Where no foot is `planted`, lengthen the plants of feet that touch the floor, or hardly leave it.

    The body flies where all its feet rise by more than `flight`.
    """
    heights = (lowest[1:] + lowest[:-1]) / 2
    heights -= [
        np.median(own[flags]) if flags.any() else -np.inf
        for own, flags in zip(heights.T, planted.T, strict=True)
    ]
    grown = planted.copy()
    for start, stop in runs(~np.any(planted, axis=1)):
        gap = slice(start, stop)
        flies = heights[gap].min(axis=1).max() > flight
        grown[gap] = could_stand[gap] & (low[gap] if flies else heights[gap] < 2 * HOVERING)
    planted[:] = binary_propagation(planted, np.ones((3, 1)), grown)


def _low_points(heights: Floats, swinging: Flags, fps: float) -> tuple[Flags, Flags]:
    """From (rows, feet, points): the steps on which each point is on the floor, and each sole is flat on it.

    A swing says nothing about the floor: a keyed one may pass through it.
    """
    heights = np.maximum(heights[1:], heights[:-1])
    lowest, top = heights.min(axis=2), heights.max(axis=2)

    def least_nearby(values: Floats, left_out: Flags) -> Floats:
        return minimum_filter1d(np.where(left_out, np.inf, values), 2 * round(NEARBY * fps) + 1, axis=0)

    tilt = np.where(swinging, np.inf, top - np.minimum(least_nearby(top, swinging), top))
    flat = tilt <= np.minimum(FLAT, np.median(tilt, axis=0)) + 1e-3
    # A toe that digs in deeper than the sole stands is on the floor for all of that time.
    sunk = heights < np.nan_to_num(least_nearby(lowest, ~flat), posinf=-np.inf)[..., None] + LOW / 2
    low = (heights < least_nearby(heights, swinging[..., None]) + LOW) | sunk
    near_floor = lowest < least_nearby(lowest, swinging).min(axis=1, keepdims=True) + NEAR_FLOOR
    return low & near_floor[..., None], flat


def bridged(planted: Flags, fps: float) -> Flags:
    """One foot's flags, with flickers between two plants filled in."""
    planted, gaps = planted.copy(), runs(~planted)
    # No foot lifts, swings and lands this quickly, unless all its swings are as quick.
    flicker = np.clip(FLICKER * np.diff(gaps).max(initial=0), SHORTEST_SWING * fps, SURE_SWING * fps)
    for start, stop in gaps:
        planted[start:stop] = start > 0 and stop < len(planted) and stop - start <= flicker
    return planted


def _rows_of(planted: Flags, fps: float) -> Flags:
    """From planted steps to planted rows, without flickers either way."""
    planted, rows = bridged(planted, fps), np.zeros(len(planted) + 1, bool)
    for start, stop in runs(planted):
        is_cut_off = start == 0 or stop == len(planted)
        rows[start : stop + 1] |= is_cut_off or stop - start + 1 >= SHORTEST_PLANT * fps
    return rows
