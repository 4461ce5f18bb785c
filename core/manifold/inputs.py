"""WalkTheDog's input: the velocities of a body's points in its track's space, filtered and scaled.

Velocities cannot tell one still pose from another, so each window also has *measures* that mean the same
on any body: how fast it goes, how far it is down and upright or down and flat, and how lively it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, sosfiltfilt

from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import rate_of, smooth
from ..motion.body import Body
from ..motion.clip import Clip
from ..transfer.phase import POSE_RATE
from ..transfer.sampling import even_rows

CUT_OFF = 3.25  # cycles per window
MEASURE_SMOOTHING = 1 / 6  # windows
UP, DOWN = 0.85, 0.5  # of their standing height: hips between these are on their way down
FLAT, UPRIGHT = 0.25, 0.6  # the spread of the points' heights over that along the floor, likewise
DOWN_MEASURE = 1.5  # of a body that is all the way down: as far from standing as a brisk walk is
CALM, LIVELY = 0.3, 0.7  # body radii that the points go in a window
TALL_PERCENTILE = 75  # of the mean heights of a body's poses: in those above it, the body stands
LEAST_SPREAD = 0.2  # of the mean one. Scaling up the noise of a point that never moves would drown the rest


@dataclass(frozen=True)
class Signal:
    """A clip at the network's rate, with half a window more at each end: window `i` starts at sample `i`."""

    rows: Floats  # (windows,): the clip's row in the middle of each
    velocities: Floats  # (samples, 3 * points) in body sizes per window
    measures: Floats  # (windows, MEASURES). The first is the square root of the body sizes gone in a window


class Scaling(NamedTuple):
    """`(values - mean) @ matrix` has a mean of 0 and a mean variance of about 1."""

    mean: Floats  # (values,)
    matrix: Floats  # (values, channels)


class HipMarker(NamedTuple):
    marker: int  # an index into the markers
    height: float  # in body sizes, while the body stands


def find_hips(body: Body, clips: Sequence[Clip]) -> HipMarker:
    """The marker that is nearest to the hips, which are one body size above the track."""
    poses = np.concatenate([body.points(clip)[:: round(clip.fps / POSE_RATE) + 1] for clip in clips])
    poses = poses[:, : len(body.markers)] / body.size
    heights = poses[..., 2].mean(axis=1)
    standing = np.median(poses[heights >= np.percentile(heights, TALL_PERCENTILE)], axis=0)
    marker = int(norm(standing - [0, 0, 1]).argmin())
    # A body that flies is higher than it stands.
    return HipMarker(marker, float(np.float32(np.clip(standing[marker, 2], DOWN, 1))))


def read_signal(
    body: Body, markers: Ints, hips: HipMarker, clip: Clip, seconds: float, samples: int
) -> Signal:
    """For windows of `seconds`, with that many `samples` from end to end."""
    half = samples // 2
    rows, inside, sample_rate = even_rows(clip, (samples - 1) / seconds, 2 * seconds + clip.seconds)
    points = clip.sample(body.trace(clip, markers), rows) / body.size
    velocities = rate_of(points.reshape(len(rows), -1), seconds * sample_rate)
    low_pass = butter(2, CUT_OFF, fs=samples - 1, output="sos")
    smoothed = sosfiltfilt(low_pass, velocities, axis=0, padlen=min(half, len(rows) - 1))
    padded = np.clip(np.arange(inside.start - half, inside.stop + half), 0, len(rows) - 1)
    sigma = MEASURE_SMOOTHING * seconds * sample_rate
    places = smooth(clip.track_at(rows).position[:, :2], sigma) / body.size
    speed = np.sqrt(norm(rate_of(places, seconds * sample_rate)))
    # In the radii of the body's points, so that long wings do not make a stand lively.
    stir = np.sqrt((smoothed**2).sum(axis=1) / points.shape[1] / (points.var(axis=1).sum(axis=1) + 1e-12))
    lively = np.interp(smooth(stir, 2 * sigma), [CALM, LIVELY], [0, 1])
    measures = np.column_stack([speed, _lowness(smooth(points, sigma), hips), lively])
    return Signal(rows[inside], smoothed[padded].astype(np.float32), measures[inside])


def _lowness(points: Floats, hips: HipMarker) -> Floats:
    """(samples, 2): how far the (samples, markers, 3) body is down and upright, and down and flat."""
    down = DOWN_MEASURE * np.interp(points[:, hips.marker, 2] / hips.height, [DOWN, UP], [1, 0])
    spread = points.std(axis=1)
    upright = np.interp(spread[:, 2] / (norm(spread[:, :2]) + 1e-9), [FLAT, UPRIGHT], [0, 1])
    return np.column_stack([down * upright, down * (1 - upright)])


def fit_scaling(values: Floats, chance: Floats, channels: int) -> Scaling:
    """For (samples, values) that are drawn by `chance`. `channels` keeps so many principal components."""
    chance = chance / chance.sum()
    mean = chance @ values
    centred = (values - mean) * np.sqrt(chance)[:, None]
    covariance = centred.T @ centred
    spread = np.sqrt(np.diag(covariance))
    scale = 1 / np.maximum(spread, LEAST_SPREAD * spread.mean() + 1e-6)
    variances, axes = np.linalg.eigh(covariance * np.outer(scale, scale))
    variances, axes = variances[::-1][:channels], axes[:, ::-1][:, :channels]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])  # signs are arbitrary
    return Scaling(mean, scale[:, None] * axes / np.sqrt(max(variances.mean(), 1e-6)))
