"""Finding a place on a curve again after the curve has been edited or drawn anew."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .polyline import floor_distances
from .rotations import dot, norm
from .signals import interpolate, smoothstep

# All are shares of the curve's length.
UNMOVED = 1e-5  # nearer than this to its point, an anchor keeps its share exactly
RIDING = 0.02  # once an edit has taken the curve this far from its point, it goes with its piece of the curve
ELSEWHERE = 0.2  # another curve that passes further than this from its point has nothing to do with it
SAME_PASS = 0.05  # what going along the curve counts for, against leaving it: it decides at a crossing


class Anchor(NamedTuple):
    """Where a cue was put."""

    share: float  # of the curve's length
    point: Floats  # (3,)
    parameter: float  # the spline's, from 0 to 1
    controls: int  # how many control points the spline had; with another number the parameter means nothing


@dataclass(frozen=True, eq=False)
class DrawnLine:
    """A curve as the user drew it, looked up by shares of its length over the floor."""

    points: Floats  # (samples, 3), at even steps of the spline's parameter
    controls: int

    @cached_property
    def _distances(self) -> Floats:
        return floor_distances(self.points)

    @property
    def length(self) -> float:
        return float(self._distances[-1])

    @cached_property
    def _shares(self) -> Floats:
        return self._distances / (self.length or 1)

    @cached_property
    def _parameters(self) -> Floats:
        return np.linspace(0, 1, len(self.points))

    def at(self, shares: Floats | list[float]) -> Floats:
        """(shares, 3)."""
        return interpolate(np.asarray(shares, float), self._shares, self.points)

    def anchor(self, share: float) -> Anchor:
        parameter = float(np.interp(share, self._shares, self._parameters))
        return Anchor(share, self.at([share])[0], parameter, self.controls)

    def find(self, anchor: Anchor) -> float:
        """The anchor's share now. It stays at its point for as long as the curve passes there.

        One at an end stays at that end. The answer changes smoothly as the curve is dragged away.
        """
        moved = norm(self.at([anchor.share])[0, :2] - anchor.point[:2])
        if anchor.share in (0, 1) or moved <= UNMOVED * self.length or not self.length:
            return anchor.share
        guess, reach = anchor.share, ELSEWHERE
        if anchor.controls == self.controls:
            guess, reach = float(np.interp(anchor.parameter, self._parameters, self._shares)), RIDING
        nearest, gap = self.nearest(anchor.point, guess)
        left_behind = float(smoothstep(np.array(2 * gap / reach - 1)))
        return nearest + left_behind * (guess - nearest)

    def nearest(self, point: Floats, guess: float) -> tuple[float, float]:
        """The share that is nearest to the point from above, and how near as a share of the length."""
        starts, sides = self.points[:-1, :2] - point[:2], np.diff(self.points[:, :2], axis=0)
        along = np.clip(-dot(starts, sides) / np.maximum(dot(sides, sides), 1e-300), 0, 1)
        gaps = norm(starts + along[:, None] * sides) / (self.length or 1)
        shares = self._shares[:-1] + along * np.diff(self._shares)
        around = np.pad(gaps, 1, constant_values=np.inf)
        passes = np.flatnonzero((gaps <= around[:-2]) & (gaps <= around[2:]))  # where it comes nearest
        best = passes[np.argmin(gaps[passes] + SAME_PASS * np.abs(shares[passes] - guess))]
        return float(shares[best]), float(gaps[best])
