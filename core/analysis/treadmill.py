"""The travel of a clip that stays on the spot: that which brings its stance feet to rest.

Keyed feet ease in and out of their stance, disagree on the speed, and swing through their own floor. So
the way is read from all the swings together, and the pace from all the stances. A *stroke* is a foot's
way from front to back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import Flags, Floats
from ..maths.rotations import dot, norm, turned, unit
from ..maths.signals import column, runs, smooth
from .strokes import lowest_point_steps, swing_signs

# Lengths are in body sizes.
ON_THE_SPOT = 0.6  # the furthest that the body may stray
FEET_LEVEL = 0.15  # a part that never comes this near the lowest one is no foot
SHORTEST_STROKE, SHORTEST_HOP = 0.12, 0.25
LIMP = 0.25  # of the longest stroke: what most feet must manage
STANCE_PERCENTILE = 25  # of a foot's heights as it goes back: its floor
STANCE_DEPTH = 0.03  # above that
ROLL = 0.02  # a sole whose highest point has risen by this tells the pace a third as well
ROLLING = 0.01  # of a flat sole's weight: the least that one on the floor has
AGREEING, PLATEAU = (0.25, 0.1, 0.02), 0.55  # of the pace, in three rounds, and of the pushes
CLOSED = 0.5  # of a stroke: feet that end this near to where they began have made a cycle
LONGEST_CYCLE, FEWEST_STRIDES = 2.5, 0.9  # strides
WAY_WINDOW = 3.0  # seconds over which the way is read, in a clip that is no cycle
FACING_VOTE = 0.25  # against the correlation of a foot's lift with its going forward
CUSTOM_VOTE = 0.03  # likewise for -Y, where the facing is not known
LIFTED = 0.2  # the least such correlation, unless the feet take turns
TAKING_TURNS, TOGETHER = 0.6, 0.85  # the speed of the feet's middle, over that of each foot
AGREED = 0.7  # the length of the sum of the feet's swings, over the sum of their lengths
DRIVE = 0.25  # of a stroke, for which a foot must be on the floor
RESTING, MOST_REST = 0.25, 0.2  # of the pace, and the share of a cycle for which the feet may be that slow


def belt_steps(soles: Floats, centre: Floats, yaw: Floats | None, fps: float, size: float) -> Floats | None:
    """(rows - 1, 2): how the floor moves from each row to the next. None unless the clip walks in place.

    `soles` is (rows, feet, points, 3) and `centre` (rows, 3), in the world. `yaw` is the (rows,) facing.
    """
    if np.ptp(centre[:, :2], axis=0).max() > ON_THE_SPOT * size:
        return None
    lowest = np.percentile(soles[..., 2].min(axis=2), STANCE_PERCENTILE, axis=0)
    feet = _Feet(soles[:, lowest < lowest.min() + FEET_LEVEL * size] / size, centre[:, 2] / size, yaw, fps)
    return size * turned(feet.belt, feet.yaw[:, 0]) if feet.walk_in_place() else None


@dataclass(frozen=True, eq=False)
class _Feet:
    """In body sizes. Steps are seen from the body, and arrays start with (steps, feet)."""

    soles: Floats
    body_height: Floats
    facing: Floats | None
    fps: float

    @cached_property
    def middles(self) -> Floats:
        return self.soles.mean(axis=2)

    @cached_property
    def strokes(self) -> Floats:
        """(feet,): the length of each one's."""
        return norm(np.ptp(self.middles[..., :2], axis=0)) + 1e-9

    @cached_property
    def strides(self) -> float:
        gone = norm(np.diff(self.middles[..., :2], axis=0)).sum(axis=0)
        return float(np.median(gone / (2 * self.strokes)))

    @cached_property
    def is_cycle(self) -> bool:
        """A cycle has one way and one pace. Anything else is read as it goes along."""
        gap = norm(self.middles[-1] - self.middles[0]).mean()
        return bool(gap < CLOSED * self.strokes.mean() and self.strides < LONGEST_CYCLE)

    def mean(self, values: Floats | Flags, rows: float) -> Floats:
        """Around each step, or over the whole of a cycle."""
        width = 2 * len(values) + 1 if self.is_cycle else max(1, round(rows))
        weights = uniform_filter1d(np.ones(len(values)), width, mode="constant")
        means = uniform_filter1d(values.astype(float), width, axis=0, mode="constant")
        return means / column(weights, values)

    @cached_property
    def yaw(self) -> Floats:
        facing = np.full(len(self.soles), -np.pi / 2) if self.facing is None else self.facing
        return self.mean(facing[1:], self.fps)[:, None]

    @cached_property
    def steps(self) -> Floats:
        return turned(np.diff(self.middles[..., :2], axis=0), -self.yaw)

    @cached_property
    def heights(self) -> Floats:
        """(steps, feet, points)."""
        return (self.soles[1:, ..., 2] + self.soles[:-1, ..., 2]) / 2

    @cached_property
    def swings(self) -> Floats:
        """The steps, weighted so that they add up to the way forward."""
        heights = (self.heights.mean(axis=2) + self.heights.min(axis=2)) / 2
        return swing_signs(heights, np.diff(self.middles[..., 2], axis=0), 1.0)[..., None] * self.steps

    @cached_property
    def way(self) -> Floats:
        """(steps, 2), of length one. Left and right feet stray to opposite sides of a cycle's strokes."""
        axis = np.linalg.svd(self.steps.reshape(-1, 2), full_matrices=False)[2][0]
        vote = CUSTOM_VOTE if self.facing is None else FACING_VOTE
        front = vote * axis * axis[0] * norm(self.steps).mean(axis=1, keepdims=True)
        way = self.mean(self.swings.mean(axis=1) + front, WAY_WINDOW * self.fps)
        return unit((way @ axis)[:, None] * axis if self.is_cycle else way)

    @cached_property
    def ahead(self) -> Floats:
        return dot(self.steps, self.way[:, None])

    def above_stance(self, heights: Floats) -> Floats:
        going_back = self.ahead <= np.maximum(self.ahead.min(axis=0), 0)
        return heights - np.nanpercentile(np.where(going_back, heights, np.nan), STANCE_PERCENTILE, axis=0)

    @cached_property
    def down(self) -> Flags:
        return self.above_stance(self.heights.min(axis=2)) < STANCE_DEPTH

    @cached_property
    def belt(self) -> Floats:
        """(steps, 2): the mean push of the feet. A sole that lies flat moves with the belt alone."""
        lifted = np.abs(self.above_stance(self.heights.max(axis=2))) / ROLL
        sunk = np.abs(self.above_stance(self.heights.min(axis=2))) / STANCE_DEPTH
        stance = self.ahead < (0 if self.is_cycle else RESTING * np.abs(self.ahead).mean())
        weights = stance * (np.exp(-(np.maximum(lifted, sunk) ** 2)) + ROLLING * self.down) + 1e-9
        pushes, rows = turned(lowest_point_steps(self.soles), -self.yaw), self.stroke_rows()

        def mean_push(weights: Floats) -> Floats:
            total = self.mean((pushes * weights[..., None]).sum(axis=1), rows)
            return total / self.mean(weights.sum(axis=1), rows)[:, None]

        belt = mean_push(weights)
        belt = dot(belt, self.way)[:, None] * self.way if self.is_cycle else belt
        # Where most of the pushes agree, the others are those of a foot that eases in or out.
        for tolerance in AGREEING:
            agreeing = norm(pushes - belt[:, None]) <= tolerance * norm(belt)[:, None]
            if (weights * agreeing).sum() < PLATEAU * weights.sum():
                break
            weights = weights * (agreeing + 1e-3)
            belt = mean_push(weights)
        return belt if self.is_cycle else smooth(belt, rows / 4)

    def stroke_rows(self) -> float:
        """How long a stroke usually takes."""
        rows = [
            stop - start
            for ahead, stroke in zip(self.ahead.T, self.strokes, strict=True)
            for start, stop in runs(ahead < 0)
            if -ahead[start:stop].sum() > LIMP * stroke
        ]
        return max(3.0, float(np.median(rows or [0])))

    def walk_in_place(self) -> bool:
        """Whether the feet walk on the spot, rather than stand, kick, lunge, turn or somersault."""
        usual_stroke = np.sort(self.strokes)[(len(self.strokes) - 1) // 2]
        if usual_stroke < max(SHORTEST_STROKE, LIMP * self.strokes.max()) or self.strides < FEWEST_STRIDES:
            return False
        speeds, swings = norm(self.steps), self.mean(self.swings, WAY_WINDOW * self.fps)
        lift = dot(swings, self.way[:, None]).sum()
        is_lifted = lift > max(LIFTED * speeds.sum(), AGREED * norm(swings).sum())
        togetherness = np.abs(self.ahead.mean(axis=1)).sum() / np.abs(self.ahead).mean(axis=1).sum()
        if togetherness > TOGETHER:
            steps = is_lifted and usual_stroke > SHORTEST_HOP and np.ptp(self.body_height) > 2 * STANCE_DEPTH
        else:
            steps = is_lifted or (self.is_cycle and togetherness < TAKING_TURNS)
        drives = np.median(np.maximum(-self.ahead * self.down, 0).sum(axis=0) / self.strokes) > DRIVE
        drives &= norm(self.belt).mean() > RESTING * speeds.mean()
        # A foot that stands still for long is bracing a kick or a swing, unless many strides follow.
        moving = self.down & (speeds > RESTING * norm(self.belt).mean())
        rests = (self.down.any(axis=1) & ~moving.any(axis=1)).mean() > MOST_REST
        upright = (self.soles[..., 2].min(axis=2).mean(axis=1) < self.body_height).all()
        return bool(steps and drives and upright and (not rests or self.strides > LONGEST_CYCLE))
