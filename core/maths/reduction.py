"""Fewer keys: Bezier segments through some of the samples, with the samples' own slopes."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..arrays import Floats, Ints
from .rotations import norm

WIDEST_GAP = 24  # samples between linear keys


def needed_keys(values: Floats, tolerance: Floats) -> tuple[Ints, Floats]:
    """The rows of (samples, axes) `values` to keep, and the slopes there. `tolerance` is (samples,).

    The axes share their keys, so that an animator can move a pose as one.
    """
    rows, slopes = np.arange(len(values)), np.gradient(values, axis=0)
    kept = rows[[0, -1]]
    while True:
        excess = norm(CubicHermiteSpline(kept, values[kept], slopes[kept])(rows) - values) / tolerance
        excess[kept] = 0
        segment = np.searchsorted(kept[1:-1], rows, side="right")
        worst = (excess > 1) & (excess == np.maximum.reduceat(excess, kept[:-1])[segment])
        if not worst.any():
            return kept, slopes[kept]
        _, one_per_segment = np.unique(segment[worst], return_index=True)
        kept = np.union1d(kept, rows[worst][one_per_segment])


def linear_keys(values: Floats, tolerance: float) -> Ints:
    """The rows of (samples,) `values` to keep, so that straight lines between them are within `tolerance`."""
    rows, is_kept = np.arange(len(values)), np.zeros(len(values), bool)
    is_kept[::WIDEST_GAP] = is_kept[-1] = True
    while True:
        kept = rows[is_kept]
        errors = np.abs(np.interp(rows, kept, values[kept]) - values)
        failing = np.flatnonzero(np.maximum.reduceat(errors, kept[:-1]) > tolerance)
        if not len(failing):
            return kept
        is_kept[(kept[failing] + kept[failing + 1]) // 2] = True
