"""What the feet tell about a recording: its plants, its floor and, if it runs in place, its travel.

`soles` is always (rows, feet, points, 3) in the world: a few points under each foot.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter, minimum_filter1d

from ..arrays import Flags, Floats
from ..maths.rotations import dot, norm
from ..maths.signals import interpolate, rate_of, running_sum, runs, smooth

LOW = 0.045  # body sizes above a point's own lowest height nearby
SLOW = 0.34  # body sizes per second
SLOW_SHARE = 0.17  # of the body's own speed
SHORTEST_PLANT = 0.06  # seconds
MOST_CREEP = 0.15  # body sizes that a foot may wander in one plant while the body stays put


@dataclass(frozen=True)
class Footfalls:
    travel: Floats  # (rows, 3): what to add to every point; zero unless the recording runs in place
    floor: Floats  # (rows,): the height of the soles' lowest points when planted
    contacts: Flags  # (rows, feet)

    @property
    def on_treadmill(self) -> bool:
        return bool(self.travel.any())


def read_footfalls(soles: Floats, centre: Floats, fps: float, size: float, usual_floor: float) -> Footfalls:
    """`centre` is (rows, 3). A recording with no plants stands on `usual_floor`."""
    count, feet = soles.shape[:2]
    if count < 2 or not feet:
        return Footfalls(np.zeros((count, 3)), np.full(count, usual_floor), np.zeros((count, feet), bool))
    travel = _treadmill(soles, centre, fps, size)
    velocity = rate_of(smooth((centre + travel)[:, :2], 0.25 * fps), fps)
    contacts = _plants(soles + travel[:, None, None], velocity, fps, size)
    distance = running_sum(norm(velocity[1:]) / fps) / size
    flat = contacts[1:] & _standing(soles, fps, size)
    floor = _floor(soles[1:, ..., 2].min(axis=2), flat, distance[1:])
    return Footfalls(
        travel, np.full(count, usual_floor) if floor is None else np.append(floor[0], floor), contacts
    )


def _above_lowest(heights: Floats, fps: float) -> Floats:
    return heights - minimum_filter1d(heights, 2 * round(fps / 2) + 1, axis=0, mode="nearest")


def _standing(soles: Floats, fps: float, size: float) -> Flags:
    """(rows - 1, feet): the steps with the whole sole at its lowest. A toe alone may dig in as it swings."""
    top = soles[..., 2].max(axis=2)
    clearance = _above_lowest(np.maximum(top[1:], top[:-1]), fps)
    return clearance <= np.minimum(0.04 * size, np.median(clearance, axis=0)) + 1e-3 * size


def _agreed_step(steps: Floats) -> Floats | None:
    """The step that a quarter of these (steps, 2) share.

    A sole that lies truly flat moves with the belt alone.
    """
    steps, width = steps[np.argsort(norm(steps))], max(len(steps) // 4, 6)
    if len(steps) <= width:
        return None
    lengths = norm(steps)
    first = int((lengths[width:] - lengths[:-width]).argmin())
    shared = lengths[first + width] - lengths[first] <= 2e-3 * lengths[first]
    return np.median(steps[first : first + width + 1], axis=0) if shared else None


def _treadmill(soles: Floats, centre: Floats, fps: float, size: float) -> Floats:
    """The travel that would bring the stance feet to rest, if the body itself goes nowhere."""
    travel = np.zeros((len(centre), 3))
    if np.ptp(centre[:, :2], axis=0).max() > 0.6 * size:
        return travel
    steps = np.diff(soles[..., :2].mean(axis=2), axis=0)
    lowest, standing = soles[..., 2].min(axis=(0, 2)), _standing(soles, fps, size)
    belts = []
    for foot in np.flatnonzero(lowest < lowest.min() + 0.15 * size):
        down = np.flatnonzero(standing[:, foot])
        # In a slow cycle a foot also dips in mid-swing, too long after its stance to be compared with it.
        heights = soles[down, foot, :, 2].min(axis=1)
        down = down[heights <= heights.min() + 0.1 * size]
        stance = steps[down, foot]
        if len(steps) < 3 * fps:
            # A keyed foot eases into and out of its stance, and those slow ends are not the pace.
            along = stance @ stance.mean(axis=0)
            driving = along >= min(0.4 * np.percentile(along, 90), np.percentile(along, 40))
            exact = _agreed_step(np.diff(soles[:, foot, :, :2], axis=0)[down[driving]].reshape(-1, 2))
            pace = np.median(stance[driving], axis=0) if exact is None else exact
            belts.append(np.tile(pace, (len(steps), 1)))
        else:
            steady = median_filter(stance, (2 * round(0.3 * fps) + 1, 1), mode="reflect")
            belts.append(interpolate(np.arange(len(steps)), down, steady))
    belt = smooth(np.mean(belts, axis=0), 0.15 * fps)
    shift = running_sum(-belt)
    gone = np.ptp(shift, axis=0).max()
    # A treadmill carries every foot the same way; a lunge or a shuffle moves them apart.
    shares = dot(np.array(belts), belt).sum(axis=1) / max(dot(belt, belt).sum(), 1e-30)
    agreed = shares.min() > 0.2 and norm(belt).sum() > 0.7 * norm(np.array(belts)).mean(axis=0).sum()
    # On a treadmill no foot rests. One that stands still for long is bracing a kick or a swing.
    resting = standing & (norm(steps) < 0.2 * norm(belt)[:, None])
    agreed &= len(steps) >= 3 * fps or resting.mean(axis=0).max() < 0.3
    drifted = norm(centre[-1, :2] - centre[0, :2])
    if agreed and gone > max(0.2 * size, 2 * drifted) and norm(belt).max() * fps > 0.15 * size:
        travel[:, :2] = shift
    return travel


def _plants(soles: Floats, velocity: Floats, fps: float, size: float) -> Flags:
    """A foot is planted while any of its points is low and slow."""
    heights = soles[..., 2]
    lowest = heights.min(axis=2)
    near_floor = lowest - minimum_filter1d(lowest.min(axis=1), 2 * round(fps / 2) + 1)[:, None] < 0.3 * size
    standing = _standing(soles, fps, size)
    # A toe that digs in deeper than the sole stands is on the floor for all of that time.
    level = minimum_filter1d(np.where(standing, lowest[1:], np.inf), 2 * round(fps / 2) + 1, axis=0)
    sunk = heights < np.nan_to_num(np.vstack([level[:1], level]), posinf=-1e30)[..., None] + LOW * size / 2
    low = ((_above_lowest(heights, fps) < LOW * size) | sunk) & near_floor[..., None]
    # Jitter would pass for speed at high frame rates.
    steps = np.diff(smooth(soles[..., :2], fps / 100 if fps > 40 else 0), axis=0) * fps
    velocity = (velocity[1:] + velocity[:-1]) / 2
    pace = norm(velocity)
    contacts = np.zeros(lowest.shape, bool)
    for foot in range(soles.shape[1]):
        speeds, down = norm(steps[:, foot]), low[1:, foot] & low[:-1, foot]
        own = np.where(down, speeds, np.inf).min(axis=1)
        # Keyed cycles ease their stance in and out, and move one pair of feet faster than the other. So each
        # foot is allowed as much slip as it usually has, and more against the travel, where no swing goes.
        stance = standing[:, foot] & (own < 0.8 * pace) & (pace > 0.3 * size)
        usual = np.percentile(own[stance] / pace[stance], 75) if stance.any() else 0.0
        limit = np.maximum(SLOW * size, pace * np.clip(2 * usual, SLOW_SHARE, 0.7))
        pushing = (down & (dot(steps[:, foot], velocity[:, None]) < 0)).any(axis=1)
        planted = own < np.maximum(limit, pushing * pace * 2.5)
        for start, stop in runs(planted):
            creep = norm(np.ptp(soles[start : stop + 1, foot, :, :2], axis=0)).min()
            if creep > MOST_CREEP * size and pace[start:stop].mean() < 0.3 * size:
                planted[start:stop] = own[start:stop] < limit[start:stop] / 4
        contacts[:, foot] = _tidied(planted, fps)
    return contacts


def bridged(planted: Flags, fps: float) -> Flags:
    """One foot's flags, with flickers between two plants filled in."""
    planted = planted.copy()
    # No foot lifts, swings and lands this quickly, unless all its swings are as quick.
    flicker = np.clip(0.35 * np.diff(runs(~planted)).max(initial=0), 0.04 * fps, 0.11 * fps)
    for start, stop in runs(~planted):
        planted[start:stop] = start > 0 and stop < len(planted) and stop - start <= flicker
    return planted


def _tidied(planted: Flags, fps: float) -> Flags:
    """From planted steps to planted rows, without flickers either way."""
    planted, rows = bridged(planted, fps), np.zeros(len(planted) + 1, bool)
    for start, stop in runs(planted):
        rows[start : stop + 1] |= (
            stop - start + 1 >= SHORTEST_PLANT * fps or start == 0 or stop == len(planted)
        )
    return rows


def _floor(lowest: Floats, contacts: Flags, distance: Floats) -> Floats | None:
    """The floor as a smooth function of `distance` travelled, in body sizes, through the plants' heights."""
    cell = 0.1
    grid = np.arange(int(distance[-1] / cell) + 2)
    profiles = []
    for heights, planted in zip(lowest.T, contacts.T, strict=True):
        plants = runs(planted)
        if len(plants):
            cells = np.rint(distance[(plants.sum(axis=1) - 1) // 2] / cell).astype(int)
            levels = np.full(len(grid), np.inf)
            np.minimum.at(levels, cells, [np.median(heights[start:stop]) for start, stop in plants])
            profiles.append(np.interp(grid, np.unique(cells), levels[np.unique(cells)]))
    if not profiles:
        return None
    # Feet that always plant higher than the others show the floor's shape, not its height.
    shape = np.mean(profiles, axis=0)
    level = shape + np.median(profiles - shape, axis=1).min()
    return np.interp(distance / cell, grid, smooth(level, 0.7 / cell))
