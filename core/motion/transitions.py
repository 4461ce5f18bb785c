"""The best way from one clip into another, after Boukhayma and Boyer.

Dynamic time warping picks the two segment lengths and the two warps together. The cost is the
pose distance summed over the blend's duration, plus a term for how quickly that distance is
crossed. The sum alone would always pick the shortest blend, however far apart the poses are.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter

from ..arrays import Floats, Ints
from ..maths.rotations import turned
from ..maths.signals import rate_of, smooth
from .body import Body
from .clip import Clip
from .route import Transition

SEARCH_RATE = 30.0  # samples per second, at most
SHORTEST, LONGEST = 0.2, 0.7  # seconds, for each segment
STEPS = ((1, 1), (1, 2), (2, 1))  # which keep the warp's slope between 1/2 and 2
HASTE = 1.5  # square seconds per body size: a distance d is cheapest to blend over sqrt(HASTE * d) seconds
LOOK_AHEAD = 0.08  # seconds: turns a difference of travel speed into a distance
CONTACT_GAP = 0.08  # the distance that all feet disagreeing adds
TRAVEL_EASING, CONTACT_EASING = 0.05, 0.03  # seconds


def motion_features(body: Body, clip: Clip) -> Floats:
    """(rows, values): the body's pose features, with its travel and its contacts."""

    def describe() -> Floats:
        steady = smooth(clip.track.position[:, :2], TRAVEL_EASING * clip.fps)
        travel = turned(rate_of(steady, clip.fps), -clip.track.yaw) * LOOK_AHEAD / body.size
        feet = max(clip.contacts.shape[1], 1)
        contacts = smooth(clip.contacts.astype(float), CONTACT_EASING * clip.fps) / feet**0.5 * CONTACT_GAP
        return np.column_stack([body.features(clip), travel, contacts]).astype(np.float32)

    return clip.remembered("motion features", describe)


def distances(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)) between feature vectors, as one matrix product."""
    middle = a.mean(axis=0, dtype=float)
    a, b = a - middle, b - middle
    return np.sqrt(np.maximum((a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T, 0))


def blend_cost(summed: Floats, seconds: Floats | float) -> Floats:
    """The cost of a blend that lasts `seconds`, from its pose distance `summed` over that time."""
    return summed * (1 + summed * (HASTE / seconds**3))


def best_seconds(distance: Floats | float) -> Floats:
    """The cheapest duration of a blend between poses that are this far apart throughout."""
    return np.clip(np.sqrt(HASTE * distance), SHORTEST, LONGEST)


def unwarped_cost(distance: Floats, seconds: Floats | float | None = None) -> Floats:
    """The cost of a blend between poses that stay `distance` apart, by default at its best duration."""
    seconds = best_seconds(distance) if seconds is None else seconds
    return blend_cost(distance * seconds, seconds)


def warp_costs(sums: Floats, rate: float, shortest: int) -> Floats:
    """A blend's cost for each two segment lengths from `shortest` on, from (p, q, starts) `warp_sums`."""
    lengths = np.arange(shortest, len(sums), dtype=sums.dtype)
    seconds = (lengths[:, None, None] + lengths[:, None]) / (2 * rate)
    return blend_cost(sums[shortest:, shortest:] / rate, seconds)


def warp_sums(cells: Floats) -> Floats:
    """The least distance summed along a warp from cell (0, 0) to each cell of (p, q, ...) `cells`.

    A step lasts the mean of its two advances, in samples. Cells that no warp reaches are infinite.
    """
    sums = np.full(cells.shape, np.inf, cells.dtype)
    sums[0, 0] = 0
    for p in range(1, len(cells)):
        first, end = (p + 1) // 2, min(2 * p + 1, cells.shape[1])  # the cells that `STEPS` can reach
        for down, across in STEPS:
            if down > p:
                continue
            start = max(first, across)
            now, before = (p, slice(start, end)), (p - down, slice(start - across, max(end - across, 0)))
            # The mean distance at the step's two ends, times the step's duration.
            added = cells[before] + cells[now]
            added *= (down + across) / 4
            added += sums[before]
            np.minimum(sums[now], added, out=sums[now])
    return sums


def trace_warp(cells: Floats, sums: Floats, end: tuple[int, int]) -> Ints:
    """(steps + 1, 2): the cells of the best warp to `end`, given one start's `cells` and `warp_sums`."""

    def sum_through(before: tuple[int, int], cell: tuple[int, int]) -> float:
        return float(sums[before] + (cells[before] + cells[cell]) * (sum(cell) - sum(before)) / 4)

    warp = [end]
    while warp[-1] != (0, 0):
        p, q = warp[-1]
        earlier = [(p - down, q - across) for down, across in STEPS if p >= down and q >= across]
        warp.append(min(earlier, key=lambda before: sum_through(before, warp[-1])))
    return np.array(warp[::-1])


@dataclass(frozen=True)
class Pairing:
    """Parts of two clips, sampled at one rate, and the distance between every two samples."""

    source: Clip
    target: Clip
    rate: float
    source_rows: Floats
    target_rows: Floats
    distance: Floats  # (source samples, target samples)

    @property
    def lengths(self) -> tuple[int, int]:
        """The shortest and the longest segment, in samples."""
        room = min(self.distance.shape) - 1
        return max(1, min(round(SHORTEST * self.rate), room // 2)), max(2, round(LONGEST * self.rate))

    def rough(self) -> Floats:
        """The mean distance over the shortest unwarped blend from each cell; infinite where none fits."""
        length, (down, across) = self.lengths[0], self.distance.shape
        mean = np.full(self.distance.shape, np.inf)
        shifted = (self.distance[k : down - length + k, k : across - length + k] for k in range(length + 1))
        mean[: down - length, : across - length] = sum(shifted) / (length + 1)
        return mean

    def solve(self, starts: Ints, room: Ints | None = None) -> list[Transition]:
        """The best transition from each (source sample, target sample) of `starts`, where one fits.

        `room` limits the length of each start's target segment, in samples.
        """
        shortest, longest = self.lengths
        reach = np.arange(longest + 1)
        padded = np.pad(self.distance, (0, longest), constant_values=np.inf)
        cells = padded[reach[:, None, None] + starts[:, 0], reach[None, :, None] + starts[:, 1]]
        sums = warp_sums(cells)
        costs = np.full(sums.shape, np.inf)
        costs[shortest:, shortest:] = warp_costs(sums, self.rate, shortest)
        if room is not None:
            costs[:, reach[:, None] > room] = np.inf
        found = []
        for index, start in enumerate(starts):
            p, q = divmod(int(costs[..., index].argmin()), longest + 1)
            if np.isfinite(costs[p, q, index]):
                warp = start + trace_warp(cells[..., index], sums[..., index], (p, q))
                rows = np.column_stack([self.source_rows[warp[:, 0]], self.target_rows[warp[:, 1]]])
                found.append(Transition(self.source, self.target, rows, float(costs[p, q, index])))
        return found


def pair_up(
    body: Body, source: Clip, target: Clip, source_span: tuple[float, float], target_span: tuple[float, float]
) -> Pairing:
    """Compare the rows in `source_span` with those in `target_span`."""
    rate = min(SEARCH_RATE, max(source.fps, target.fps))
    sides = ((source, source_span), (target, target_span))
    rows = [np.arange(first, last + 1e-6, clip.fps / rate) for clip, (first, last) in sides]
    a, b = (clip.sample(motion_features(body, clip), at) for (clip, _), at in zip(sides, rows, strict=True))
    return Pairing(source, target, rate, rows[0], rows[1], distances(a, b))


def lowest_cells(scores: Floats, count: int, apart: int = 0) -> Ints:
    """(at most `count`, 2): the finite cells with the lowest scores, each lowest within `apart` cells."""
    if apart:
        scores = np.where(scores <= minimum_filter(scores, 2 * apart + 1), scores, np.inf)
    finite = np.flatnonzero(np.isfinite(scores))
    best = finite[np.argsort(scores.ravel()[finite], kind="stable")[:count]]
    return np.column_stack(np.unravel_index(best, scores.shape))


def best_transition(
    pairing: Pairing, penalty: Callable[[Floats, Floats], Floats] | None = None, tries: int = 300
) -> Transition | None:
    """The cheapest transition among the `tries` most promising starts.

    `penalty(source rows, target rows)` adds to the cost of starting there; infinity forbids it.
    """
    penalty = penalty or (lambda a, b: 0 * (a + b))
    scores = unwarped_cost(pairing.rough()) + penalty(pairing.source_rows[:, None], pairing.target_rows)
    found = pairing.solve(lowest_cells(scores, tries))
    return min(found, key=lambda each: each.cost + float(penalty(*each.warp[0])), default=None)
