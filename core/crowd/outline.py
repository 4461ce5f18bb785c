"""The room that a body takes up on the floor. In this folder a place on the floor is a complex number."""

from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Places
from ..motion.footprint import Footprint

# In body sizes.
SHOULDERS = 0.32  # from the middle to the outside of an arm
BEYOND_FEET = 0.15  # how much wider a sprawling body is than its feet
NECK = 0.3  # how far a four-legged body's head is ahead of its front feet


class Outline(NamedTuple):
    """A row of discs along the way that the body faces. An upright body is one disc, around its hips."""

    radius: float
    hind: float = 0.0  # where the discs' centres begin and end, ahead of the hips
    fore: float = 0.0

    @classmethod
    def of(cls, feet: Footprint, size: float) -> Self:
        radius = max(SHOULDERS * size, feet.half_width + BEYOND_FEET * size)
        return cls(radius, feet.is_long * feet.hind, feet.is_long * (feet.fore + NECK * size))

    def covering(self, ahead: Floats) -> "Outline":
        """Made long enough for points that are so far `ahead` of the hips, such as a head and a tail."""
        hind, fore = float(ahead.min()) + self.radius, float(ahead.max()) - self.radius
        return Outline(self.radius, min(self.hind, hind), max(self.fore, fore))

    def scaled(self, factor: float) -> "Outline":
        return Outline(*(factor * length for length in self))

    def reversed(self) -> "Outline":
        """That of the same body, going backwards."""
        return Outline(self.radius, -self.fore, -self.hind)

    @property
    def centres(self) -> Floats:
        """(discs,): how far each is ahead of the hips."""
        gaps = int(np.ceil((self.fore - self.hind) / (2 * self.radius) - 0.1))
        return np.linspace(self.hind, self.fore, gaps + 1)

    def discs(self, hips: Places, yaw: Floats) -> Places:
        """(frames, discs): their centres."""
        if self.hind == self.fore == 0:
            return hips[:, None]
        return hips[:, None] + np.exp(1j * yaw)[:, None] * self.centres


def as_places(points: Floats) -> Places:
    """(..., 2 or 3) points, seen from above."""
    return points[..., 0] + 1j * points[..., 1]


def as_points(places: Places) -> Floats:
    """(..., 2)"""
    return np.stack([places.real, places.imag], axis=-1)
