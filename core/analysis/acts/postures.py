"""Standing, sitting and lying, by what they are for each body.

A person who crouches and a dog that lies have their backs at the same share of their height. But the person
is still tall for their length, as a sitting dog is, and the dog is flat, as a lying person is.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import norm
from ...maths.signals import runs, smooth
from ...motion.body import Body
from ...motion.clip import Clip
from ..gaits import Gait
from ..nodes import Nodes

SIT, LIE = "sit", "lie"
TOP_PERCENTILE = 80  # of the points' heights, which a raised head or tail does not change
DOWN_PERCENTILE = 25  # of the lowest foot's heights: even a run has a foot down for so long
HIP_POINTS = 3  # on a mesh, the single nearest may be on a thigh or a hand
LOW_HIPS = 0.68  # of their standing height
LOW_TOP = 0.6  # of its standing height
SITTING_TOP = 0.75  # of the top in another pose on all its feet: a lower rest is not how the body stands
ON_THE_FLOOR = 0.3  # likewise: even a round body lies when it is this low
FLAT = 0.4  # the spread of the points' heights, over their spread along the body
LOWEST_STANDING_TOP = 0.85  # body sizes, for a body whose clips never show it standing
AFLOAT = 0.3  # of its standing top: a body whose lowest point is further from the floor flies or swims
SHORTEST_HOLD = 0.5  # seconds; a briefer posture is part of the way from one to another
EASING = 0.05  # seconds


class PostureKind(IntEnum):
    STAND = 0  # on its feet at its usual height, at rest or not
    SIT = 1  # or crouch, or kneel
    LIE = 2


# The labels that overrule what is detected.
POSTURE_LABELS = {
    **dict.fromkeys((SIT, "sitting", "crouch", "crouching", "kneel", "squat"), PostureKind.SIT),
    **dict.fromkeys((LIE, "lying", "lie down", "lay", "sleep"), PostureKind.LIE),
}


class UprightPose(NamedTuple):
    hips: Ints  # the `HIP_POINTS` nearest of the body's points
    hip_heights: Floats  # in body sizes
    top: float  # likewise
    foot_height: float  # likewise: the `lowest_foot`, which may be a joint well above the sole


def upright_pose(body: Body, nodes: Nodes, gait: Ints) -> UprightPose:
    """How the body stands: read from its walks, or else its runs, its idles or its tallest poses."""
    points = nodes.each(lambda clip, rows: body.points(clip)[np.rint(rows).astype(int)]) / body.size
    feet = nodes.each(lambda clip, rows: clip.feet[np.rint(rows).astype(int)]) / body.size
    tops = top_of(points)
    gaits = (gait == each for each in (Gait.WALK, Gait.RUN, Gait.IDLE))
    upright = next((own for own in gaits if own.any()), tops >= np.percentile(tops, TOP_PERCENTILE))
    # With no trips, the commonest rest may be a sit, which the body gets up from.
    planted = nodes.each(lambda clip, rows: clip.contacts[np.rint(rows).astype(int)].all(axis=1)) > 0
    risen = planted & (SITTING_TOP * tops > np.median(tops[upright]))
    if risen.sum() >= SHORTEST_HOLD * nodes.rate and not np.isin(gait, (Gait.WALK, Gait.RUN)).any():
        upright = risen & (tops >= np.median(tops[risen]))
    pose = np.median(points[upright], axis=0)
    rear = feet[upright, :, 0].mean(axis=0).min() if feet.shape[1] else 0.0
    hips = norm(pose - [rear, 0, 1]).argsort()[:HIP_POINTS]
    lowest = nodes.each(lambda clip, rows: clip.sample(lowest_foot(body, clip), rows))
    top = max(float(top_of(pose)), LOWEST_STANDING_TOP)
    return UprightPose(hips, pose[hips, 2], top, float(np.percentile(lowest[upright], DOWN_PERCENTILE)))


def lowest_foot(body: Body, clip: Clip) -> Floats:
    """(rows,): its height in body sizes or, with no feet, that of the lowest point."""
    points = clip.feet if clip.feet.shape[1] else body.points(clip)
    return points[..., 2].min(axis=1) / body.size


def read_postures(body: Body, clip: Clip, upright: UprightPose) -> Ints:
    """(rows,): a `PostureKind`, which changes half way through sitting down or getting up."""
    points = smooth(body.points(clip) / body.size, EASING * clip.fps)
    top, spread = top_of(points) / upright.top, points.std(axis=1)
    is_flat = spread[:, 2] < FLAT * norm(spread[:, :2])
    lies = (top < ON_THE_FLOOR) | (is_flat & (top < LOW_TOP))
    sinking = points[:, upright.hips, 2] - LOW_HIPS * upright.hip_heights
    sits = (np.median(sinking, axis=1) < 0) | (top < LOW_TOP)
    postures = np.select([lies, sits], [PostureKind.LIE, PostureKind.SIT], PostureKind.STAND)
    is_afloat = np.abs(points[..., 2].min(axis=1) - upright.foot_height) > AFLOAT * upright.top
    postures[is_afloat] = PostureKind.STAND
    return _held(postures, SHORTEST_HOLD * clip.fps)


def _held(postures: Ints, shortest: float) -> Ints:
    """With each run of under `shortest` rows shared between its neighbours. The first and last runs stay."""
    lasting = np.zeros(len(postures), bool)
    for posture in PostureKind:
        for start, stop in runs(postures == posture):
            lasting[start:stop] = stop - start >= shortest or start == 0 or stop == len(postures)
    rows = np.flatnonzero(lasting)
    nearest = np.rint(np.interp(np.arange(len(postures)), rows, np.arange(len(rows)))).astype(int)
    return postures[rows[nearest]]


def top_of(points: Floats) -> Floats:
    """The height of the upper body, for each pose of (..., points, 3)."""
    return np.percentile(points[..., 2], TOP_PERCENTILE, axis=-1)
