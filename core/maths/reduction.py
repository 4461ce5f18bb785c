"""Fewer keys: Bezier segments through some of the samples, with the samples' own slopes."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from ..arrays import Flags, Floats, Ints
from .rotations import norm
from .signals import smoothstep

WIDEST_GAP = 24  # samples between thinned keys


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


def thinned_keys(values: Floats, tolerances: Floats) -> tuple[Flags, Floats, Floats]:
    """For (samples, curves) `values`: which to keep, the slopes, and the values that those keys then give.

    Each curve has its own keys and its own tolerance. It halves the gaps that miss, in all curves at once,
    which keeps more keys than `needed_keys` and is far quicker for many curves.
    """
    rows, slopes = np.arange(len(values))[:, None], np.gradient(values, axis=0)
    is_kept = np.zeros(values.shape, bool)
    is_kept[::WIDEST_GAP] = is_kept[-1] = True
    while True:
        before = np.maximum.accumulate(np.where(is_kept, rows, 0))
        after = np.minimum.accumulate(np.where(is_kept, rows, len(values))[::-1])[::-1]
        start, end = (np.take_along_axis(values, at, axis=0) for at in (before, after))
        leaving, arriving = (np.take_along_axis(slopes, at, axis=0) for at in (before, after))
        gap = np.maximum(after - before, 1)
        share = (rows - before) / gap
        bulge = gap * share * (1 - share) * ((1 - share) * leaving - share * arriving)
        shown = start + smoothstep(share) * (end - start) + bulge
        misses = np.abs(shown - values) > tolerances
        if not misses.any():
            return is_kept, slopes, shown
        is_kept[((before + after) // 2)[misses], np.nonzero(misses)[1]] = True
