"""Rotations and easing curves. Angles are in degrees, as an animator would give them."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..maths.rotations import about_axis

X, Y, Z = np.eye(3)


def about(axis: Floats, angle: ArrayLike) -> Floats:
    """Rotations (..., 3, 3) by `angle` (...) about one unit axis (3,)."""
    return about_axis(axis, np.radians(angle))


def turn(pitch: ArrayLike = 0.0, roll: ArrayLike = 0.0, yaw: ArrayLike = 0.0) -> Floats:
    """Rotations (..., 3, 3) that tip a character to its left, then forwards, then turn it to its left."""
    return about(Z, yaw) @ about(X, pitch) @ about(Y, roll)


def ease(x: Floats, start: float, stop: float) -> Floats:
    """0 up to `start` and 1 from `stop`, with no jump in speed or acceleration."""
    s = np.clip((x - start) / (stop - start), 0.0, 1.0)
    return s**3 * (10 - 15 * s + 6 * s**2)


def hump(s: Floats, peak: Floats) -> Floats:
    """Rises from 0 to 1 at `peak` and falls back, level at both ends of 0 <= s <= 1."""
    skewed = s * (1 - peak) / (s * (1 - peak) + (1 - s) * peak)
    return np.sin(np.pi * skewed) ** 2


def hermite(s: Floats, start: Floats, start_rate: Floats, stop: Floats, stop_rate: Floats) -> Floats:
    """The cubic over 0 <= s <= 1 with these values and rates at its ends."""
    return start + (stop - start) * s**2 * (3 - 2 * s) + s * (1 - s) * (start_rate * (1 - s) - stop_rate * s)


def envelope(values: Floats, reach: int) -> Floats:
    """A smooth curve (frames,) that is nowhere below `values`, looking `reach` frames each way."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, 2 * reach, "edge"), 2 * reach + 1)
    kernel = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(windows.max(axis=1), kernel / kernel.sum(), "valid")
