"""Frames that are already chosen, at the speed that their course allows. Only their strides change.

*Anchors* are frames that must fall on given places. Between two of them, the body goes as fast as its clips
or the course let it, times whatever *stretch* gets it to the second. The last strides take most of that.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ..arrays import Floats
from ..maths.polyline import Path
from ..maths.signals import running_sum, smooth
from ..motion.course import Course
from ..motion.plan import Plan
from .editing import late_weights
from .limits import STEADYING, Ability, braked, climbing_stride, read_limits, within_rate
from .stairs import find_flights, land_on_treads, stairs_stride

MOST_STRETCH = 50.0  # beyond this, either way, the frames are merely spread out


class Anchors(NamedTuple):
    own: Floats  # rising distances along the plan's own path
    new: Floats  # where they belong on the course's

    def spread(self, distance: Floats) -> Floats:
        """From the own path to the new one, evenly between the anchors and unchanged beyond them."""
        beyond = distance - np.clip(distance, self.own[0], self.own[-1])
        return np.interp(distance, self.own, self.new) + beyond


class Governed(NamedTuple):
    plan: Plan
    needed: Floats  # (frames,): how far clips must travel to get this far with no stretch


def govern(
    plan: Plan,
    anchors: Anchors,
    ability: Ability,
    guide: Path,
    travel: Floats,
    course: Course,
    asked: Floats | float = 1.0,
) -> Governed:
    """The plan with its frames moved along its path, from where they were evenly spread.

    `guide` has the turns that are taken on the move. `travel` is the share of each frame's that is wanted.
    `asked` is the stride for the user's speed at each point of the guide, against the clips'.
    """
    assert plan.bending
    bending, size, slow = plan.bending, course.size, course.weight.slow_for_turns
    # The steps from frame to frame that the clips take, less what pivots and the body's weight hold back.
    steps = np.maximum(np.diff(bending.old_distance), 0)
    wanted = steps * (travel[1:] + travel[:-1]) / 2
    rises, falls = (each[1:-1] / plan.fps**2 for each in (ability.push, ability.stopping))
    eased = wanted + slow * (within_rate(wanted, rises, falls) - wanted)

    # What the path allows at each of its points.
    limits = read_limits(plan, ability, guide, bending.distance, size)
    flights = find_flights(bending.path, course)
    strides = asked * limits.stride**slow * climbing_stride(plan, bending.path, course)
    on_stairs, firmness = stairs_stride(plan, flights, guide.along, size)
    strides += firmness * (on_stairs - strides)
    longest = braked(limits.top_speed, limits.push, guide) / plan.fps
    allowed = _Allowed(strides.tolist(), longest.tolist(), guide.spacing, slow, size)

    # Fit the steps between anchors. The own distance stands still in a stop, so any frame of it does.
    frames = np.interp(anchors.own, np.maximum.accumulate(bending.old_distance), np.arange(len(plan)))
    taken, stretch = steps.copy(), np.ones(len(steps))
    bounds = np.rint(frames).astype(int)
    for (first, last), (start, end) in zip(pairwise(bounds), pairwise(anchors.new), strict=True):
        if last > first and eased[first:last].any():
            taken[first:last], stretch[first:last] = allowed.covering(eased[first:last], start, end)
    shares = np.where(steps > 0, taken / np.maximum(steps, 1e-30), 1)
    shares = smooth(shares, STEADYING / 2 * plan.fps)
    lengths = np.diff(bending.old_distance) * shares * smooth(stretch, STEADYING / 2 * plan.fps)
    # Smoothing has moved the anchors a little, so they are put back.
    slowed = bending.old_distance[0] + running_sum(lengths)
    own = np.interp(frames, np.arange(len(plan)), slowed - bending.old_distance) + anchors.own
    distance = Anchors(np.maximum.accumulate(own), anchors.new).spread(slowed)
    plan = replace(plan, bending=replace(bending, distance=distance, stride=np.append(shares[0], shares)))
    # What is lost in starting, stopping and pivoting is the same however long the way is.
    return Governed(land_on_treads(plan, flights), running_sum(stretch * eased + steps - eased))


class _Allowed(NamedTuple):
    """What each point of a path allows. Each step depends on the last, and lists are quick to index."""

    strides: list[float]  # against the clips'
    longest: list[float]  # the step from one frame to the next
    spacing: float
    firmness: float  # from 0 to 1: how far a longer step is shortened, as an exponent
    size: float

    def taken(self, steps: list[float], start: float, stretches: Floats) -> list[float]:
        """What is left of each step, for a body that goes from `start` by `stretches` times that."""
        strides, longest, spacing, firmness, _ = self
        taken, point, last = [], start / spacing, len(strides) - 1
        for wanted, stretch in zip(steps, stretches.tolist(), strict=True):
            index = min(int(point + 0.5), last)
            step = wanted * strides[index]
            if step > longest[index]:
                step *= (longest[index] / step) ** firmness
            taken.append(step)
            point += stretch * step / spacing
        return taken

    def covering(self, steps: Floats, start: float, end: float) -> tuple[list[float], Floats]:
        """What is left of each step, and the stretches with which those go from `start` to `end`."""
        listed = steps.tolist()
        travelled = np.cumsum(self.taken(listed, start, np.ones(len(steps))))
        weights = late_weights(travelled, travelled[-1], end - start - travelled[-1], self.size)

        def overshoot(power: float) -> float:
            stretches = MOST_STRETCH ** (power * weights)
            return float(stretches @ self.taken(listed, start, stretches)) - (end - start)

        power = brentq(overshoot, -1, 1, xtol=1e-6) if overshoot(-1) < 0 < overshoot(1) else 0.0
        stretches = MOST_STRETCH ** (power * weights)
        taken = self.taken(listed, start, stretches)
        return taken, stretches * (end - start) / max(float(stretches @ taken), 1e-30)
