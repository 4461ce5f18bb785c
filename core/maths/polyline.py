"""A path: a densely sampled curve that can be looked up by distance over the floor."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import Floats
from ..errors import RestrideError
from .rotations import norm
from .signals import interpolate, running_sum, smooth, smoothstep

SPACING = 0.03  # body sizes between samples
ROUNDING = 0.2  # body sizes over which corners are rounded
SHARP = 0.4  # radians a body size: a corner is sharp if it exceeds the curvature around it by this
SHARP_ROUNDING = 0.65  # body sizes over which a sharp corner is rounded
MOST_CUT = 0.38  # body sizes by which that may move the path
LONGEST = 100_000  # body sizes
CLOSED_GAP = 1e-4  # body sizes between the ends of a closed path, at most


@dataclass(frozen=True)
class Path:
    points: Floats  # (samples, 3), evenly spaced over the floor
    length: float
    parameters: Floats  # the spline parameters, 0 to 1, of the points that the path was made from
    distances: Floats  # how far along each of those lies

    @property
    def spacing(self) -> float:
        return self.length / (len(self.points) - 1)

    @cached_property
    def along(self) -> Floats:
        """How far along each point lies."""
        return np.linspace(0, self.length, len(self.points))

    @cached_property
    def _tangents(self) -> Floats:
        return np.gradient(self.points, self.spacing, axis=0)

    @cached_property
    def _headings(self) -> Floats:
        return np.unwrap(np.arctan2(self._tangents[:, 1], self._tangents[:, 0]))

    def at(self, distance: Floats) -> Floats:
        """(distances, 3). Beyond its ends the path goes straight on, level."""
        within = np.clip(distance, 0, self.length)
        points = interpolate(within, self.along, self.points)
        points[:, :2] += (distance - within)[:, None] * self.direction(within)
        return points

    def heading(self, distance: Floats) -> Floats:
        """The unwrapped angle of travel, from +X."""
        return np.interp(distance, self.along, self._headings)

    def direction(self, distance: Floats) -> Floats:
        heading = self.heading(distance)
        return np.column_stack([np.cos(heading), np.sin(heading)])

    def grade(self, distance: Floats) -> Floats:
        """Rise per unit of distance."""
        return np.interp(distance, self.along, self._tangents[:, 2], left=0, right=0)

    def scaled(self, factor: float) -> "Path":
        """About the origin."""
        return Path(factor * self.points, factor * self.length, self.parameters, factor * self.distances)

    def is_closed(self, size: float) -> bool:
        return bool(norm(self.points[-1] - self.points[0]) <= CLOSED_GAP * size)

    def laps(self, length: float, size: float) -> "Path":
        """A closed path, gone round often enough to cover `length`. An open one stays as it is."""
        if length <= self.length or not self.is_closed(size):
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
    return _resampled(rounded, np.linspace(0, 1, len(points)), drawn / drawn[-1])


def _resampled(points: Floats, parameters: Floats, shares: Floats) -> Path:
    """The path through (samples, 3) points. Each of `parameters` lies its share of the way through them."""
    along = floor_distances(points)
    return Path(
        points=interpolate(np.linspace(0, along[-1], len(points)), along, points),
        length=float(along[-1]),
        parameters=parameters,
        distances=np.interp(shares, np.linspace(0, 1, len(points)), along),
    )


def path_through(points: Floats) -> Path:
    """Exactly through closely spaced (samples, 3) points."""
    return _resampled(points, np.array([0.0, 1.0]), np.array([0.0, 1.0]))


def round_corners(path: Path, size: float, kept: Iterable[float] = ()) -> Path:
    """The path with each sharp corner cut by up to `MOST_CUT`, except those at the `kept` distances.

    A path with no corner to cut comes back itself.
    """
    sigma = min(SHARP_ROUNDING * size / path.spacing, len(path.points) / 6)
    window = 2 * round(3 * sigma) + 1  # the samples that smoothing reaches
    curvature = np.abs(np.gradient(path.heading(path.along), path.spacing))
    # Only peaks of curvature count, so an even arc stays as it was drawn.
    peaks = smoothstep((curvature - gaussian_filter1d(curvature, 2 * sigma)) * size / SHARP - 1)
    for distance in kept:
        peaks[np.abs(path.along - distance) < 2 * SHARP_ROUNDING * size] = 0
    if not peaks.any():
        return path
    weights = gaussian_filter1d(maximum_filter1d(peaks, window), sigma / 2)
    cuts = (smooth(path.points, sigma) - path.points) * weights[:, None] * [1, 1, 0]
    deepest = gaussian_filter1d(maximum_filter1d(norm(cuts), window), sigma)
    cuts *= np.minimum(MOST_CUT * size / np.maximum(deepest, 1e-30), 1)[:, None]
    return _resampled(path.points + cuts, path.parameters, path.distances / path.length)
