"""Leaps: flights that are well above those of the body's own run."""

import numpy as np

from ...arrays import Flags, Floats
from ...maths.signals import runs
from ...motion.body import Body
from ...motion.clip import Clip
from .postures import UprightPose, lowest_foot, top_of

LEAP = "leap"
LEAP_LABELS = (LEAP, "jump", "hop")
OFF_THE_FLOOR = 0.1  # body sizes
LOWEST_LEAP = 0.25  # body sizes
ABOVE_RUNNING = 1.4  # times the height of the usual flight of a run
ROLLING = 0.75  # of its standing top: in a roll the feet go up too, but the body comes down this far
MOST_PLANTED = 0.3  # of a flight: with a foot planted for longer, the body stands on something
LONGEST_FLIGHT = 1.5  # seconds; a body that stays up for longer has climbed, or has wings


def _flights(heights: Floats, fps: float) -> list[slice]:
    """The rows of each flight that the clip shows from take-off to landing."""
    return [
        slice(start, stop)
        for start, stop in runs(heights > OFF_THE_FLOOR).tolist()
        if start > 0 and stop < len(heights) and stop - start < LONGEST_FLIGHT * fps
    ]


def lowest_leap(body: Body, upright: UprightPose, running: dict[Clip, Flags]) -> float:
    """In body sizes, from the (rows,) on which each clip runs."""
    tops = []
    for clip, rows in running.items():
        heights = lowest_foot(body, clip) - upright.foot_height
        tops += [heights[each].max() for each in _flights(heights, clip.fps) if rows[each].all()]
    return max(LOWEST_LEAP, ABOVE_RUNNING * float(np.median(tops or [0])))


def read_leaps(body: Body, clip: Clip, upright: UprightPose, lowest: Floats) -> Floats:
    """(rows,): how far the lowest foot is up, in each flight that passes the (rows,) `lowest`; else 0."""
    heights = lowest_foot(body, clip) - upright.foot_height
    air = np.zeros(len(heights))
    for flight in _flights(heights, clip.fps):
        rolls = top_of(body.points(clip)[flight]).min() / body.size < ROLLING * upright.top
        perches = clip.contacts[flight].any(axis=1).mean() > MOST_PLANTED
        if not (rolls or perches) and (heights[flight] > lowest[flight]).any():
            air[flight] = heights[flight]
    return air
