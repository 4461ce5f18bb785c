"""Where the source does something that the target has no motion for."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np
from scipy.spatial import KDTree

from ..analysis.acts.postures import PostureKind
from ..analysis.gaits import Gait
from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm, wrapped
from ..maths.signals import runs
from ..motion.clip import Track
from ..motion.course import Course
from .database import MotionDatabase
from .phase import SAMPLES_PER_STRIDE, Traits

SHORTEST = 0.6  # strides; anything briefer is a change of gait
MOST_SPANS = 3  # in one warning
OTHER_DIRECTION = 0.9  # between two `Traits.direction`s: about 60 degrees
SAME_DIRECTION = 0.5  # likewise: about 30 degrees
ON_THE_SPOT = 0.3  # body sizes per stride
OTHER_FACING = 1.0  # radians
OFF_PATH = 0.5  # body sizes
MOSTLY = 0.75  # of the frames of a gait
GAIT_VERBS = {Gait.WALK: "walks", Gait.RUN: "runs"}

Shortfalls = Mapping[str, Flags]  # what is amiss, and on which frames


def missing_gaits(wanted: Traits, database: MotionDatabase) -> Shortfalls:
    return {
        f"the source {verb}, and the target has no clip in which it {verb}": wanted.gait == gait
        for gait, verb in GAIT_VERBS.items()
        if gait not in database.traits.gait
    }


def other_gaits(wanted: Traits, database: MotionDatabase, places: Ints) -> Shortfalls:
    """Where the target has the source's gait, and plays the other one for most of it."""
    found, played = {}, database.traits.gait[places]
    for theirs, ours in permutations(GAIT_VERBS):
        asked = wanted.gait == theirs
        frames = asked & (played == ours)
        if theirs in database.traits.gait and frames.sum() > MOSTLY * asked.sum():
            text = (
                f"the source {GAIT_VERBS[theirs]} and the target {GAIT_VERBS[ours]}, which keeps time better"
            )
            found[text] = frames
    return found


def missing_motion(
    wanted: Traits, wanted_track: Track, database: MotionDatabase, places: Ints, track: Track, size: float
) -> Shortfalls:
    """Where the target, which plays these `places` on `track`, is far from what was wanted."""
    own = database.traits[places]
    frozen, stands = database.owner[places] == database.frozen, own.gait == Gait.IDLE
    goes_askew = wanted.going & own.going & (norm(own.direction - wanted.direction) > OTHER_DIRECTION)
    faces_away = stands & (np.abs(wrapped(wanted_track.yaw - track.yaw)) > OTHER_FACING)
    gap = norm((wanted_track.position - track.position)[:, :2])
    off_path = (gap > OFF_PATH * size) & (own.posture == PostureKind.STAND)  # each body lies down its own way
    # A warning blames the clips only if they are to blame.
    every = database.traits
    ways = every.direction[every.going & database.own_lap & ~every.reserved]
    like = KDTree(ways).query_ball_point(wanted.direction[goes_askew], SAME_DIRECTION, return_length=True)
    lacks_steps = np.zeros_like(goes_askew)
    lacks_steps[goes_askew] = like < SAMPLES_PER_STRIDE
    can_pivot = (every.going & (every.speed * database.stride < ON_THE_SPOT)).sum() >= SAMPLES_PER_STRIDE
    why_away = "none of its turns on the spot fitted" if can_pivot else "it cannot turn on the spot"
    stands_briefly = ((every.gait == Gait.IDLE) & (database.owner != database.frozen)).any()
    stands_how = "stands for long" if stands_briefly else "stands"
    unused_steps = goes_askew & ~lacks_steps
    return {
        f"the target holds one pose: it has no clip in which it {stands_how}": frozen,
        "the source goes backwards or sideways, and the target has no such steps": lacks_steps,
        "the target steps another way than the source: its steps that way did not fit": unused_steps,
        f"the target faces another way than the source: {why_away}": faces_away,
        f"the target is off the path by up to {gap.max():.3g} units: none of its steps fitted": off_path,
    }


def uneven_cycles(ratio: Floats, frames: Flags, cycle: str) -> Shortfalls:
    """`ratio` is the target's cycles to one of the source's. `cycle` names what they are on these frames."""
    found = {}
    for value in np.unique(ratio[frames & (ratio != 1)]):
        count = f"{value:g} {cycle}s to each" if value > 1 else f"one {cycle} to every {1 / value:g}"
        found[f"the target takes {count} of the source's"] = frames & (ratio == value)
    return found


def warnings_of(shortfalls: Shortfalls, course: Course, stride: float) -> list[str]:
    """A warning for each one that lasts long enough to show, beside a `stride` of so many seconds."""
    warnings, first = [], course.first_frame
    for text, frames in shortfalls.items():
        shortest = min(SHORTEST * stride * course.fps, len(frames))
        spans = [f"{first + a} to {first + b - 1}" for a, b in runs(frames) if b - a >= shortest]
        if spans:
            more = " and more" if len(spans) > MOST_SPANS else ""
            warnings.append(f"On frames {', '.join(spans[:MOST_SPANS])}{more} {text}.")
    return warnings
