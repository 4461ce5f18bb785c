"""What a body with weight does on a bend or a slope: it leans, looks ahead, and bends its back.

Only what the path adds is answered, so a recorded turn does not lean twice.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..maths.rotations import dot, norm, turned
from ..maths.signals import odd_width, rate_of, resample, smooth, smoothstep
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.footprint import Footprint, footprint_of
from ..motion.gravity import GAIT_WINDOW, gravity_of, running
from ..motion.plan import Plan, Posture

STEADYING = 0.17  # seconds, which takes the steps out of the travel
WALKING_LEAN, RUNNING_LEAN, LONG_LEAN = 0.55, 0.95, 0.8  # of the lean that would balance the turn
FORWARD_LEAN = 0.5  # likewise, into an acceleration
MOST_LEAN = 0.9  # radians
MOST_DIP = 0.1  # body sizes by which a wide body's inner side may sink
UPRIGHT_TRUNK = 0.25  # of the lean, which a biped's back takes off again
CLIMBING_TILT = 0.35  # of the slope's angle: how far a biped tips forward uphill
LOOK_AHEAD, MOST_GAZE = 0.38, 1.1  # seconds, and radians
SPINE_BEND, MOST_BEND = 0.55, 0.7  # of the path's turn over the back's length, and radians
TAIL_LAG = 0.25  # seconds
SLOWEST = 0.5  # body sizes a second: a body that pivots bends as if it went at this speed
PIN_MARGIN = 1.0  # seconds around a pinned pose, in which nothing is added
NOTHING = 1e-3  # radians


def balance(plan: Plan, course: Course) -> Plan:
    """Tilts the track about the hips, and sets the posture. Pinned poses are left as they are."""
    if plan.bending is None or len(plan) < 3:
        return plan
    feet = footprint_of(plan, course.size)
    near_pin = maximum_filter1d(plan.pinned.astype(float), odd_width(PIN_MARGIN * plan.fps))
    free = (1 - smooth(near_pin, STEADYING * plan.fps)) * ~plan.pinned
    velocity = _steady_rate(plan.bending.path.at(plan.bending.distance)[:, :2], plan.fps)
    lean = course.weight.lean if plan.clips[0].feet.size else 0.0  # with no feet, it would dig into the floor
    ahead, left = free * lean * _leans(plan, velocity, feet, course.size)
    posture = _posture(plan, course, feet, norm(velocity), left, free)
    if max(np.abs(ahead).max(), np.abs(left).max()) > NOTHING:
        plan = replace(plan, track=_tilted(plan.track, ahead, left, course.size))
    turns = np.abs([posture.gaze, posture.bend, posture.tail, posture.tip]).max() > NOTHING
    return replace(plan, posture=posture if turns or plan.track.pitch is not None else None)


def _steady_rate(values: Floats, fps: float) -> Floats:
    return rate_of(smooth(values, STEADYING * fps), fps)


def _leans(plan: Plan, velocity: Floats, feet: Footprint, size: float) -> Floats:
    """(2, frames): forwards and to the left, for the acceleration that the new path adds to the old one's."""
    assert plan.bending
    fps, gravity = plan.fps, gravity_of(plan, size)
    recorded = _steady_rate(plan.bending.old_path.at(plan.bending.old_distance)[:, :2], fps)
    added = rate_of(velocity, fps) - turned(rate_of(recorded, fps), plan.turn)
    ahead, left = np.arctan(turned(added, -plan.track.yaw) / gravity).T
    runs = running(maximum_filter1d(norm(velocity), odd_width(GAIT_WINDOW * fps)), gravity, size)
    upright_share = np.interp(runs, (0, 1), (WALKING_LEAN, RUNNING_LEAN))
    share = (1 - feet.is_long) * upright_share + feet.is_long * LONG_LEAN
    most = min(MOST_LEAN, MOST_DIP * size / (feet.half_width + 1e-30))
    return np.array([(1 - feet.is_long) * _limited(FORWARD_LEAN * ahead, most), _limited(share * left, most)])


def _posture(
    plan: Plan, course: Course, feet: Footprint, speed: Floats, left: Floats, free: Floats
) -> Posture:
    """The turns of the head, back and tail.

    `left` is the body's lean, and `free` is 0 on pinned frames and 1 well away from any.
    """
    fps, frames, upright = plan.fps, np.arange(len(plan), dtype=float), 1 - feet.is_long
    turn = smooth(plan.turn, STEADYING * fps / 2)
    # The first frame keeps the clip's own gaze.
    coming = smoothstep(frames / (LOOK_AHEAD * fps)) * (resample(turn, frames + LOOK_AHEAD * fps) - turn)
    past = resample(turn, frames - TAIL_LAG * fps) - turn
    curvature = _steady_rate(plan.turn, fps) / np.maximum(speed, SLOWEST * course.size)
    bend = feet.is_long * _limited(SPINE_BEND * curvature * (feet.fore - feet.hind), MOST_BEND)
    grade = smooth(dot(plan.slope, turned(np.array([1.0, 0.0]), plan.track.yaw)), STEADYING * fps)
    _, lean, look, spine = (free * amount for amount in course.weight)
    return Posture(
        gaze=look * _limited(coming, MOST_GAZE),
        level=look,
        bend=spine * bend,
        tail=spine * _limited(past, MOST_GAZE),
        tip=lean * upright * CLIMBING_TILT * np.arctan(np.maximum(grade, 0)),
        roll=-UPRIGHT_TRUNK * upright * left,
    )


def _limited(angles: Floats, most: float) -> Floats:
    return most * np.tanh(angles / most)


def _tilted(track: Track, ahead: Floats, left: Floats, size: float) -> Track:
    """Leaning by these angles, with the hips over the same spot. So the feet go the other way."""
    pitch = (0 if track.pitch is None else track.pitch) - ahead
    tilted = Track(track.position, track.yaw, pitch, -left)
    shift = size * (track.axes - tilted.axes)[:, :, 2] * [1, 1, 0]
    return replace(tilted, position=track.position + shift)
