"""The quality figures that tests and benchmarks quote. NumPy only, and independent of the product's code.

Points are world-space arrays (frames, points, 3) with Z up; `hips` is (frames, 3). `size` is the standing
hip height, in the same units. A step is the interval between two frames, so there are frames - 1 of them.
"""

from itertools import groupby, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

NEAR_FLOOR = 0.04  # hip heights
SHORTEST_PLANT = 0.1  # seconds
SHORTEST_STRIDE, LONGEST_STRIDE = 0.3, 1.8  # seconds


def ground_speed(points, fps):
    """(steps, points): the horizontal speed in each step, in units a second."""
    move = points[1:] - points[:-1]
    return fps * np.hypot(move[..., 0], move[..., 1])


def runs(flags):
    """(start, stop) of each stretch of True."""
    found, start = [], 0
    for flag, stretch in groupby(flags):
        stop = start + len(list(stretch))
        if flag:
            found.append((start, stop))
        start = stop
    return found


def plants(toes, hips, fps, size):
    """(steps, toes) of bool: the toe stays slow, and near its lowest within half a second either way."""
    half = round(fps / 2)
    heights = toes[:, :, 2]
    padded = np.pad(heights, ((half, half), (0, 0)), mode="edge")
    down = heights - sliding_window_view(padded, 2 * half + 1, axis=0).min(axis=-1) < NEAR_FLOOR * size
    slow = ground_speed(toes, fps) < max(0.3 * size, 0.15 * np.mean(ground_speed(hips, fps)))
    planted = np.zeros_like(slow)
    for toe, candidate in enumerate((slow & down[:-1] & down[1:]).T):
        for start, stop in runs(candidate):
            planted[start:stop, toe] = stop - start >= round(SHORTEST_PLANT * fps)
    return planted


def slide(toes, planted, fps):
    """The mean horizontal speed of planted toes, in units a second. NaN if none is planted.

    Use the source's plants where the frames correspond. With the result's own, check `planted.mean()` as
    well, since a foot that skates fast enough never counts as planted.
    """
    return float(np.mean(ground_speed(toes, fps), where=planted))


def support_speed(feet, fps):
    """The mean speed of whichever toe or ankle is slowest, in units a second.

    It is for gaits that always have a foot down.
    """
    return float(np.mean(np.min(ground_speed(feet, fps), axis=-1)))


def sole_speed(vertices, fps, size):
    """A mesh's `support_speed`, in units a second.

    It is the mean over steps of the 10th percentile of the low vertices' speeds.
    """
    slowest = []
    for (before, after), speeds in zip(pairwise(vertices[:, :, 2]), ground_speed(vertices, fps), strict=True):
        top = np.maximum(before, after)
        slowest.append(np.quantile(speeds[top < top.min() + NEAR_FLOOR * size], 0.1))
    return float(np.mean(slowest))


def pop(joints, hips, fps):
    """The peak acceleration of a joint about the hips, in units a second squared.

    It means something only beside the source's.
    """
    local = joints - hips[:, np.newaxis]
    bend = local[2:] - 2 * local[1:-1] + local[:-2]
    return float(fps * fps * np.sqrt(np.max(np.sum(bend * bend, axis=-1))))


def curve_gap(hips, curve, fps):
    """The mean horizontal distance of the hips from a dense curve (samples, 3), in the points' units.

    The offsets are first averaged over a second, so that the sway of the steps cancels.
    """
    line = curve[:, :2]
    offsets = np.array([at - line[np.argmin(np.sum((line - at) ** 2, axis=1))] for at in hips[:, :2]])
    second = round(fps)
    # Motion shorter than a second is averaged as if it lay on the curve for the rest of that second.
    sums = sliding_window_view(offsets, min(second, len(offsets)), axis=0).sum(axis=-1)
    return float(np.mean(np.linalg.norm(sums / second, axis=1)))


def edge_error(middle, a, b, faces):
    """(mean, 95th percentile) of how far the edges of a half-way blend are from their ideal length.

    That is their mean length in `a` and `b`, and the errors are shares of it.
    """
    corners = np.asarray(faces)
    following = np.concatenate([corners[:, 1:], corners[:, :1]], axis=1)
    errors = _off_the_mean(*(np.linalg.norm(v[following] - v[corners], axis=2) for v in (middle, a, b)))
    return float(np.mean(errors)), float(np.quantile(errors, 0.95))


def volume_error(middle, a, b, faces):
    """How far a half-way blend's volume is from the mean of `a`'s and `b`'s, as a share of that mean."""
    return float(_off_the_mean(*(_volume(vertices, faces) for vertices in (middle, a, b))))


def stride_phase(planted, fps):
    """(steps,): one toe's progress, 0 to 1, between touch-downs. NaN outside a plausible stride."""
    touch_downs = 1 + np.flatnonzero(np.logical_and(planted[1:], np.logical_not(planted[:-1])))
    phase = np.full(len(planted), np.nan)
    for this, following in pairwise(touch_downs):
        steps = following - this
        if SHORTEST_STRIDE <= steps / fps <= LONGEST_STRIDE:
            phase[this:following] = np.linspace(0, 1, steps, endpoint=False)
    return phase


def stride_lock(source_phase, result_phase):
    """1 if the result's strides keep a constant lag behind the source's, near 0 if they drift or are absent.

    Concatenate several clips' phases first.
    """
    striding = np.isfinite(source_phase)
    lag = 2 * np.pi * (source_phase[striding] - result_phase[striding])
    return float(np.hypot(np.nansum(np.cos(lag)), np.nansum(np.sin(lag))) / striding.sum())


def _off_the_mean(middle, a, b):
    mean = (a + b) / 2
    return np.abs((middle - mean) / mean)


def _volume(vertices, faces):
    first, second, third = np.moveaxis((vertices - np.mean(vertices, axis=0))[faces], 1, 0)
    return np.sum(first * np.cross(second, third)) / 6
