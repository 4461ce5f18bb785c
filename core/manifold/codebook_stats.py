"""What one character does in each code. Every redraw reads this, so it needs no SciPy."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..arrays import Floats, Ints

LEAST_USAGE = 0.002  # of a character's motion: less in a code is an accident


class Activity(IntEnum):
    """What a body is doing. The numbers are stored, and the first four are those of `Gait`."""

    IDLE = 0
    WALK = 1
    RUN = 2
    OTHER = 3
    SIT = 4
    LIE = 5
    BEAT = 6


@dataclass(frozen=True, eq=False)
class CodebookStats:
    """The fields' names are those of the stored arrays."""

    usage: Floats  # (codes,): shares of the character's motion, with its activities weighted alike
    gait: Ints  # (codes,): the commonest `Activity`
    frequency: Floats  # (codes,): the median, in cycles per second
    ellipse: Floats  # (codes, 2, 2): seen in the plane, within -1 to 1
    poses: Floats  # (codes, 5, points, 3): the average pose, as weights of the `harmonics`
    sticks: Ints  # (points - 1, 2): the points to join in a drawing

    def average_pose(self, code: int, phase: float) -> Floats:
        """(points, 3) in body sizes, facing +X."""
        return np.tensordot(harmonics(np.array([phase]))[0], self.poses[code], 1)

    def ellipse_points(self, code: int, phase: Floats) -> Floats:
        """(phases, 2), each from -1 to 1."""
        return harmonics(phase)[:, 1:3] @ self.ellipse[code].T


def harmonics(phase: Floats) -> Floats:
    """(phases, 5): one, and the cosines and sines of the phase and of twice the phase."""
    angle = 2 * np.pi * phase
    waves = (wave(multiple * angle) for multiple in (1, 2) for wave in (np.cos, np.sin))
    return np.column_stack([np.ones(len(phase)), *waves])
