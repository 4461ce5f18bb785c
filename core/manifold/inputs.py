"""WalkTheDog's input: the velocities of a body's points in its track's space, filtered and scaled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ..arrays import Floats, Ints
from ..maths.signals import rate_of
from ..motion.body import Body
from ..transfer.phase import PhaseTrack
from ..transfer.sampling import even_rows

CUT_OFF = 3.25  # cycles per window
LEAST_SPREAD = 0.2  # of the mean one. Scaling up the noise of a point that never moves would drown the rest


@dataclass(frozen=True)
class Signal:
    """A clip at the network's rate, with half a window more at each end: window `i` starts at sample `i`."""

    rows: Floats  # (windows,): the clip's row in the middle of each
    velocities: Floats  # (samples, 3 * points) in body sizes per window
    points: Floats  # (samples, 3 * points) in body sizes
    speed: Floats  # (windows,): the square root of the body's speed in body sizes per window


class Scaling(NamedTuple):
    """`(values - mean) @ matrix` has a mean of 0 and a mean variance of about 1."""

    mean: Floats  # (values,)
    matrix: Floats  # (values, channels)


def read_signal(body: Body, markers: Ints, phase_track: PhaseTrack, seconds: float, samples: int) -> Signal:
    """For windows of `seconds`, with that many `samples` from end to end."""
    clip, half = phase_track.clip, samples // 2
    rows, inside, sample_rate = even_rows(clip, (samples - 1) / seconds, 2 * seconds + clip.seconds)
    points = clip.sample(body.trace(clip, markers), rows).reshape(len(rows), -1) / body.size
    velocities = rate_of(points, seconds * sample_rate)
    low_pass = butter(2, CUT_OFF, fs=samples - 1, output="sos")
    smoothed = sosfiltfilt(low_pass, velocities, axis=0, padlen=min(half, len(rows) - 1))
    padded = np.clip(np.arange(inside.start - half, inside.stop + half), 0, len(rows) - 1)
    speed = np.sqrt(np.interp(rows[inside], phase_track.rows, phase_track.traits.speed) * seconds)
    return Signal(rows[inside], smoothed[padded].astype(np.float32), points[padded].astype(np.float32), speed)


def fit_scaling(values: Floats, chance: Floats, channels: int | None) -> Scaling:
    """For (samples, values) that are drawn by `chance`. `channels` keeps so many principal components."""
    chance = chance / chance.sum()
    mean = chance @ values
    centred = (values - mean) * np.sqrt(chance)[:, None]
    covariance = centred.T @ centred
    spread = np.sqrt(np.diag(covariance))
    scale = 1 / np.maximum(spread, LEAST_SPREAD * spread.mean() + 1e-6)
    if channels is None:
        return Scaling(mean, np.diag(scale))
    variances, axes = np.linalg.eigh(covariance * np.outer(scale, scale))
    variances, axes = variances[::-1][:channels], axes[:, ::-1][:, :channels]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])  # signs are arbitrary
    return Scaling(mean, scale[:, None] * axes / np.sqrt(max(variances.mean(), 1e-6)))
