"""The little that a redraw works out from a stored atlas. It needs no SciPy."""

import colorsys

import numpy as np

from ..arrays import Floats

SHARED = 0.002  # of a character's motion, with its gaits weighted alike: less in a code is an accident


def harmonics(phase: Floats) -> Floats:
    """(phases, 5): the waves that an average pose is a sum of."""
    angle = 2 * np.pi * phase
    return np.column_stack(
        [0 * angle + 1, np.cos(angle), np.sin(angle), np.cos(2 * angle), np.sin(2 * angle)]
    )


def average_pose(atlas: dict[str, Floats], code: int, phase: float) -> Floats:
    """(points, 3) in body sizes, facing +X."""
    return np.tensordot(harmonics(np.array([phase]))[0], atlas["poses"][code], 1)


def ellipse_points(atlas: dict[str, Floats], code: int, phase: Floats) -> Floats:
    """(phases, 2), each from -1 to 1."""
    return harmonics(phase)[:, 1:3] @ atlas["ellipse"][code].T


def code_colour(code: int) -> tuple[float, float, float]:
    """Steps of the golden angle keep any number of hues apart."""
    return colorsys.hsv_to_rgb((0.58 + 0.618 * code) % 1, 0.75 - 0.2 * (code % 2), 1.0)
