"""Filters and interpolation along the first axis of an array, which is time."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from ..arrays import Flags, Floats, Ints, Numbers

WHOLE_RATES = (10, 12, 15, 24, 25, 30, 48, 50, 60, 90, 100, 120, 240)
STANDARD_RATES = (*WHOLE_RATES, *(1000 * rate / 1001 for rate in (24, 30, 60)))


def standard_rate(fps: float, tolerance: float = 4e-4) -> float:
    """The standard frame rate within the relative `tolerance` of `fps`, whole ones first; else `fps`."""
    return next((float(rate) for rate in STANDARD_RATES if abs(rate - fps) <= tolerance * rate), fps)


def column(values: Floats, like: Numbers) -> Floats:
    """`values` with trailing axes added, to broadcast against `like`."""
    return values.reshape(values.shape + (1,) * (like.ndim - values.ndim))


def smoothstep(share: Floats) -> Floats:
    """From 0 at a `share` of 0 or less to 1 at 1 or more, level at both ends."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def smooth(values: Floats, sigma: float) -> Floats:
    """Gaussian filter, `sigma` in samples. The two end values and any straight line stay as they are."""
    if len(values) < 3 or sigma < 0.2:
        return values
    margin = int(4 * sigma + 1)
    padded, added = values, 0  # each end is mirrored through its own point, again if the signal is short
    while added < margin:
        more = min(margin - added, len(padded) - 1)
        before, after = 2 * padded[0] - padded[more:0:-1], 2 * padded[-1] - padded[::-1][1 : more + 1]
        padded, added = np.concatenate([before, padded, after]), added + more
    return gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]


def odd_width(samples: float) -> int:
    """The width of a centred filter of about so many samples: rounded, and one more if that is even."""
    return round(samples) // 2 * 2 + 1


def rate_of(values: Floats, fps: float) -> Floats:
    """Change per second at each sample."""
    return np.gradient(values, axis=0) * fps if len(values) > 1 else np.zeros_like(values)


def running_sum(steps: Floats) -> Floats:
    """Cumulative sum that starts at zero: one sample longer than `steps`."""
    return np.concatenate([np.zeros((1, *steps.shape[1:]), steps.dtype), np.cumsum(steps, axis=0)])


def runs(flags: Flags) -> Ints:
    """(runs, 2): start and one past the end of each run of True."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def interpolate(at: Numbers, known: Numbers, values: Floats) -> Floats:
    """`numpy.interp` for (samples, axes) values."""
    return np.stack([np.interp(at, known, axis) for axis in values.T], axis=-1)


def cubic_taps(rows: Floats, count: int, cyclic: bool = False) -> tuple[Ints, Floats]:
    """Catmull-Rom indices and weights, both (rows, 4), into `count` samples.

    In a cyclic signal the last sample repeats the first. Otherwise `rows` are clamped to the ends.
    """
    last = count - 1
    rows = rows % last if cyclic else np.clip(rows, 0, last)
    whole = np.clip(np.floor(rows), 0, max(last - 1, 0)).astype(int)
    t = (rows - whole)[:, None]
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = t ** np.arange(4) @ basis
    index = whole[:, None] + np.arange(-1, 3)
    if cyclic:
        return index % last, weights
    # A neighbour beyond an end continues the last step in a straight line.
    before, after = index[:, 0] < 0, index[:, 3] > last
    weights[before] += weights[before, :1] * [-1, 2, -1, 0]
    weights[after] += weights[after, 3:] * [0, -1, 2, -1]
    return np.clip(index, 0, last), weights


def resample(values: Floats, rows: Floats, cyclic: bool = False) -> Floats:
    """`values` at fractional `rows`, by `cubic_taps`. Whole rows come back exactly."""
    index, weights = cubic_taps(rows, len(values), cyclic)
    if np.abs(rows - np.rint(rows)).max(initial=0) < 1e-6:
        return values[index[np.arange(len(rows)), weights.argmax(axis=1)]]
    weights = weights.astype(values.dtype)
    result = column(weights[:, 0], values) * values[index[:, 0]]
    for tap in range(1, 4):
        result += column(weights[:, tap], values) * values[index[:, tap]]
    return result


def fade(values: Floats, fixed: Flags, reach: float) -> Floats:
    """Keep the `fixed` rows of (samples, axes) `values`; carry them smoothly into the others.

    The free rows minimise bending plus a pull to zero, so they leave a fixed stretch with its velocity
    and die away without ringing, over a few times `reach` samples.
    """
    count = len(values)
    known = np.where(fixed[:, None], values, 0.0)
    if fixed.all() or not fixed.any() or count < 3:
        return known
    bending, tension = reach**4, 2 * reach**2
    inner = np.ones(count - 2)
    diagonal = 1 + bending * np.convolve(inner, [1, 4, 1]) + tension * np.convolve(np.ones(count - 1), [1, 1])
    first = -bending * np.convolve(inner, [2, 2]) - tension
    second = bending * inner
    load = np.zeros_like(known)
    bands = np.zeros((3, count))  # of the symmetric matrix, with each fixed row's column moved into `load`
    bands[0] = np.where(fixed, 1, diagonal)
    for offset, band in ((1, first), (2, second)):
        load[:-offset] -= band[:, None] * known[offset:]
        load[offset:] -= band[:, None] * known[:-offset]
        bands[offset, :-offset] = np.where(fixed[:-offset] | fixed[offset:], 0, band)
    return solveh_banded(bands, np.where(fixed[:, None], known, load), lower=True)
