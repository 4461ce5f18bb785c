"""Where planted feet belong: one place per plant, with the corrections faded into the free frames."""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats
from .plan import Plan
from .rotations import dot, norm, turned
from .signals import fade, running_sum, runs

FADE = 0.07  # seconds; a correction has all but gone after four times this


@dataclass(frozen=True)
class Footing:
    """One foot's correction on each frame: turn it about the vertical through `pivot`, then shift it."""

    pivot: Floats  # (frames, 3)
    turn: Floats  # (frames,)
    shift: Floats  # (frames, 3)

    def moved(self, points: Floats) -> Floats:
        """(frames, points, 3) in the world, corrected."""
        return turned(points - self.pivot[:, None], self.turn[:, None]) + (self.pivot + self.shift)[:, None]


def bearing_steps(sole: Floats, bearing: Floats) -> Floats:
    """(frames - 1, 2): how the weight-bearing part of a sole moves over the floor. Rolling is not moving."""
    return np.einsum("fp,fpi->fi", (bearing[1:] + bearing[:-1]) / 2, np.diff(sole[..., :2], axis=0))


def slip(sole: Floats, bearing: Floats, planted: Flags) -> Floats:
    """(frames - 1,): the length of `bearing_steps` while planted."""
    return norm(bearing_steps(sole, bearing)) * (planted[1:] & planted[:-1])


def hold_still(plan: Plan, sole: Floats, bearing: Floats, planted: Flags) -> Footing:
    """Hold one foot during its plants, and keep its roll from heel to toe.

    `sole` is (frames, points, 3) in the world. `bearing` is (frames, points) and sums to one on each
    frame: which points carry the weight, and so must not move.
    """
    pivot = np.einsum("fp,fpi->fi", bearing, sole)
    plants = runs(planted)
    fixed = planted | plan.pinned
    reach = FADE * plan.fps

    def levelled(values: Floats, base: Floats | float = 0.0) -> Floats:
        """What to add to (frames, axes) `values`, beyond `base`, to make them constant over each plant."""
        wanted, change = values + base, np.zeros_like(values)
        for start, stop in plants:
            pins = start + np.flatnonzero(plan.pinned[start:stop])
            change[start:stop] = -wanted[start:stop]
            for axis in range(values.shape[1]) if len(pins) else ():
                change[start:stop, axis] += np.interp(np.arange(start, stop), pins, wanted[pins, axis])
            if not len(pins):
                change[start:stop] += wanted[start:stop].mean(axis=0)
        return base + fade(change, fixed, reach)

    turn = levelled(plan.turn[:, None])[:, 0]
    straightened = Footing(pivot, turn, np.zeros_like(pivot)).moved(sole)
    drift = running_sum(bearing_steps(straightened, bearing))
    rise = dot(plan.slope, (pivot - plan.track.position)[:, :2])
    shift = np.column_stack([levelled(drift), levelled(plan.lift[:, None], rise[:, None])])
    return Footing(pivot, turn, shift)
