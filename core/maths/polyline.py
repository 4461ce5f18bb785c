"""A path: a densely sampled curve that can be looked up by distance over the floor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from .rotations import norm
from .signals import interpolate, running_sum, smooth

SPACING = 0.03  # body sizes between samples
ROUNDING = 0.2  # body sizes over which corners are rounded
LONGEST = 100_000  # body sizes


@dataclass(frozen=True)
class Path:
    points: Floats  # (samples, 3), evenly spaced over the floor
    length: float
    parameters: Floats  # the spline parameters, 0 to 1, of the points that the path was made from
    distances: Floats  # how far along each of those lies

    @cached_property
    def _along(self) -> Floats:
        return np.linspace(0, self.length, len(self.points))

    @cached_property
    def _tangents(self) -> Floats:
        return np.gradient(self.points, self._along[1], axis=0)

    @cached_property
    def _headings(self) -> Floats:
        return np.unwrap(np.arctan2(self._tangents[:, 1], self._tangents[:, 0]))

    def at(self, distance: Floats) -> Floats:
        """(distances, 3). Beyond its ends the path goes straight on, level."""
        within = np.clip(distance, 0, self.length)
        points = interpolate(within, self._along, self.points)
        points[:, :2] += (distance - within)[:, None] * self.direction(within)
        return points

    def heading(self, distance: Floats) -> Floats:
        """The unwrapped angle of travel, from +X."""
        return np.interp(distance, self._along, self._headings)

    def direction(self, distance: Floats) -> Floats:
        heading = self.heading(distance)
        return np.column_stack([np.cos(heading), np.sin(heading)])

    def grade(self, distance: Floats) -> Floats:
        """Rise per unit of distance."""
        return np.interp(distance, self._along, self._tangents[:, 2], left=0, right=0)

    def laps(self, length: float, size: float) -> "Path":
        """A closed path, gone round often enough to cover `length`. An open one stays as it is."""
        if length <= self.length or norm(self.points[-1] - self.points[0]) > 1e-4 * size:
            return self
        return make_path(np.tile(self.points[:-1], (int(length / self.length) + 2, 1)), size)

    def distance_at(self, parameter: Floats) -> Floats:
        return np.interp(parameter, self.parameters, self.distances)

    def parameter_at(self, distance: Floats) -> Floats:
        return np.interp(distance, self.distances, self.parameters)


def floor_distances(points: Floats) -> Floats:
    """How far along (samples, 3) `points` each one lies, seen from above."""
    return running_sum(norm(np.diff(points[:, :2], axis=0)))


def make_path(points: Floats, size: float) -> Path:
    """From (samples, 3) points at even steps of a spline's parameter, for a body of this `size`.

    No body turns in an instant, so corners are rounded. Smoothing what the first pass took away, and
    adding it back, keeps gentle bends where they were drawn.
    """
    drawn = floor_distances(points)
    if not SPACING * size < drawn[-1] < LONGEST * size:
        raise RestrideError(
            f"From above the path is {drawn[-1]:.3g} units long, and the character's hips are {size:.3g} "
            f"high. A path needs {SPACING:g} to {LONGEST:,} times that: redraw it, or check the units."
        )
    count = max(3, round(drawn[-1] / (SPACING * size)) + 1)
    even = np.linspace(0, drawn[-1], count)
    samples = interpolate(even, drawn, points)
    sigma = min(ROUNDING * size / even[1], count / 4)
    rounded = smooth(samples, sigma)
    rounded += smooth(samples - rounded, sigma)
    along = floor_distances(rounded)
    return Path(
        points=interpolate(np.linspace(0, along[-1], count), along, rounded),
        length=float(along[-1]),
        parameters=np.linspace(0, 1, len(points)),
        distances=np.interp(drawn, even, along),
    )
