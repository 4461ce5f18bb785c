"""What the network reads: the velocities of a body's points in its track's space, filtered and scaled."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ..arrays import Floats, Ints
from ..maths.signals import rate_of
from ..motion.body import Body
from ..transfer.phase import SPEED, PhaseTrack
from ..transfer.sampling import spread_rows

CUT_OFF = 3.25  # cycles per window


@dataclass(frozen=True)
class Signal:
    """A clip at the network's rate, with half a window more at each end: window `i` starts at sample `i`."""

    rows: Floats  # (windows,): the clip's row in the middle of each
    velocities: Floats  # (samples, 3 * points) in body sizes per window
    points: Floats  # (samples, 3 * points) in body sizes
    speed: Floats  # (windows,): the square root of the body's own, in the same unit


def read_signal(body: Body, markers: Ints, rhythm: PhaseTrack, seconds: float, samples: int) -> Signal:
    """For windows of `seconds`, with that many `samples` from end to end."""
    clip, half = rhythm.clip, samples // 2
    rows, own = spread_rows(clip, (samples - 1) / seconds, 2 * seconds + clip.seconds)
    points = clip.sample(body.trace(clip, markers), rows).reshape(len(rows), -1) / body.size
    per_window = seconds * clip.fps / (rows[1] - rows[0])
    low_pass = butter(2, CUT_OFF, fs=samples - 1, output="sos")
    velocities = sosfiltfilt(low_pass, rate_of(points, per_window), axis=0, padlen=min(half, len(rows) - 1))
    padded = np.clip(np.arange(own.start - half, own.stop + half), 0, len(rows) - 1)
    speed = np.interp(rows[own], rhythm.rows, rhythm.traits[:, SPEED]) * seconds
    return Signal(
        rows[own], velocities[padded].astype(np.float32), points[padded].astype(np.float32), np.sqrt(speed)
    )


def fit_scaling(values: Floats, odds: Floats, channels: int | None) -> tuple[Floats, Floats]:
    """The mean and (values, channels) matrix that standardise (samples, values) drawn with these `odds`."""
    odds = odds / odds.sum()
    mean = odds @ values
    centred = (values - mean) * np.sqrt(odds)[:, None]
    covariance = centred.T @ centred
    spread = np.sqrt(np.diag(covariance))
    # A point on the track's axis never moves, and scaling its noise up would drown the rest.
    scale = 1 / np.maximum(spread, 0.2 * spread.mean() + 1e-6)
    if channels is None:
        return mean, np.diag(scale)
    variances, axes = np.linalg.eigh(covariance * np.outer(scale, scale))
    variances, axes = variances[::-1][:channels], axes[:, ::-1][:, :channels]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])
    return mean, scale[:, None] * axes / np.sqrt(max(variances.mean(), 1e-6))
