"""Which way feet carry a body: they push back low and level, and come forward lifted."""

import numpy as np

from ..arrays import Floats

LEVEL_WEIGHT = 0.5  # of rising and falling, against height, as a sign of a swing
SOFTNESS = 0.01  # body sizes: a point this much higher than another bears about a third as much
SLIGHT = 0.003  # body sizes: a smaller spread of heights says nothing
LEVEL = 0.1  # of the feet's mean rise and fall: a smaller spread of those says nothing


def swing_signs(heights: Floats, rises: Floats, size: float) -> Floats:
    """(samples, feet), around zero for each foot: how much more each sample looks like swing than stance.

    Height alone would mislead, since a keyed foot may swing through its own floor.
    """

    def standardised(values: Floats, slight: float) -> Floats:
        return (values - values.mean(axis=0)) / (values.std(axis=0) + slight + 1e-30)

    climbing = np.abs(rises)
    steady = LEVEL * climbing.mean() if climbing.size else 0.0
    lifted = heights.std(axis=0) / (heights.std(axis=0) + SLIGHT * size)
    return standardised(heights, SLIGHT * size) + LEVEL_WEIGHT * lifted * standardised(climbing, steady)


def lowest_point_steps(soles: Floats) -> Floats:
    """(rows - 1, feet, 2): how the lowest part of each of (rows, feet, points, 3), in body sizes, moves."""
    heights = soles[1:, ..., 2] + soles[:-1, ..., 2]
    weights = np.exp((heights.min(axis=2, keepdims=True) - heights) / (2 * SOFTNESS))
    return np.einsum(
        "nfp,nfpi->nfi", weights / weights.sum(axis=2, keepdims=True), np.diff(soles[..., :2], axis=0)
    )
