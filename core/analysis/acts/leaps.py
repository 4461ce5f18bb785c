"""Leaps: flights that are high, and that are not those of a gait, which come with every stride."""

import numpy as np

from ...arrays import Flags, Floats
from ...maths.signals import runs
from ...motion.body import Body
from ...motion.clip import Clip
from ..kinematics import CLEARANCE
from .postures import UprightPose, lowest_foot, top_of

LEAP = "leap"
LEAP_LABELS = (LEAP, "jump", "hop")
OFF_THE_FLOOR = 0.1  # body sizes
ABOVE_STEP = 0.05  # body sizes, by which a leap is higher than both its take-off and its landing
LONGEST_FLIGHT = 1.5  # seconds; a body that stays up for longer has climbed, or has wings
LONGEST_HANG = 0.2  # seconds of a flight: with a foot still for longer, the body stands on something
ROLLING = 0.75  # of its standing top: in a roll the feet go up too, but the body comes down this far
# A gait has so many flights within so many seconds of one, each at least this share of its height.
GAIT_FLIGHTS, GAIT_WINDOW, ALIKE = 3, 2.0, 0.7


def read_leaps(body: Body, clip: Clip, upright: UprightPose, striding: Flags, is_cycle: bool) -> Floats:
    """(rows,): how far the lowest foot is up, in body sizes, during each leap; else 0.

    `striding` are the rows that walk or run. A leap counts only if the clip shows take-off and landing.
    """
    heights = lowest_foot(body, clip) - upright.foot_height
    in_world = heights + clip.track.position[:, 2] / body.size
    air, flights = np.zeros(len(heights)), runs(heights > OFF_THE_FLOOR)
    tops = np.array([heights[start:stop].max() for start, stop in flights])
    repeats = is_cycle and clip.seconds < GAIT_WINDOW
    for (start, stop), top in zip(flights, tops, strict=True):
        if top < CLEARANCE or start == 0 or stop == len(air) or stop - start > LONGEST_FLIGHT * clip.fps:
            continue
        alike = (np.abs(flights[:, 0] - start) < GAIT_WINDOW * clip.fps) & (tops > ALIKE * top)
        # On stairs the floor is a ramp, which the feet are well above as they step up or down.
        steps = in_world[start:stop].max() < in_world[[start - 1, stop]].max() + ABOVE_STEP
        is_gait = striding[start:stop].all() and (repeats or steps or alike.sum() >= GAIT_FLIGHTS)
        rolls = top_of(body.points(clip)[start:stop]).min() / body.size < ROLLING * upright.top
        perches = np.count_nonzero(clip.contacts[start:stop].sum(axis=1)) > LONGEST_HANG * clip.fps
        if not (is_gait or rolls or perches):
            air[start:stop] = heights[start:stop]
    return air
