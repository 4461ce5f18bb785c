"""What a body with weight does on a bend or a slope: it leans, looks ahead, and bends its back.

Only what the path adds is answered, so a recorded turn does not lean twice.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..maths.rotations import dot, norm, turned
from ..maths.signals import rate_of, resample, smooth, smoothstep
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.footprint import footprint_of
from ..motion.gravity import gravity_of, running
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
NOTHING = 1e-3  # radians


def balance(plan: Plan, course: Course) -> Plan:
    """Tilts the track about the hips, and sets the posture."""
    if plan.bending is None or len(plan) < 3:
        return plan
    fps, size, weight, bending = plan.fps, course.size, course.weight, plan.bending
    if not plan.clips[0].feet.size:  # a body that lies on the floor would dig into it
        weight = weight._replace(lean=0.0)
    gravity, (hind, fore, half_width, is_long) = gravity_of(plan, size), footprint_of(plan, size)
    most = min(MOST_LEAN, MOST_DIP * size / (half_width + 1e-30))

    def steady_rate(values: Floats) -> Floats:
        return rate_of(smooth(values, STEADYING * fps), fps)

    new, old = (
        steady_rate(path.at(distance)[:, :2])
        for path, distance in ((bending.path, bending.distance), (bending.old_path, bending.old_distance))
    )
    added = turned(rate_of(new, fps) - turned(rate_of(old, fps), plan.turn), -plan.track.yaw) / gravity
    runs = running(maximum_filter1d(norm(new), round(2 * fps) | 1), gravity, size)
    share = (1 - is_long) * np.interp(runs, (0, 1), (WALKING_LEAN, RUNNING_LEAN)) + is_long * LONG_LEAN
    free = (
        weight.lean
        * (1 - np.minimum(smooth(maximum_filter1d(1.0 * plan.pinned, round(fps) | 1), STEADYING * fps), 1))
        * ~plan.pinned
    )
    left, ahead = (
        free * _limited(share * np.arctan(added[:, 1]), most),
        free * (1 - is_long) * _limited(FORWARD_LEAN * np.arctan(added[:, 0]), most),
    )

    turn, frames = smooth(plan.turn, STEADYING * fps / 2), np.arange(len(plan), dtype=float)
    slope = np.arctan(smooth(dot(plan.slope, turned(np.array([1.0, 0.0]), plan.track.yaw)), STEADYING * fps))
    curvature = steady_rate(plan.turn) / np.maximum(norm(new), SLOWEST * size)
    unpinned = free / weight.lean if weight.lean else 1 - plan.pinned
    posture = Posture(
        gaze=unpinned
        * weight.look_ahead
        * smoothstep(frames / (LOOK_AHEAD * fps))
        * _limited(resample(turn, frames + LOOK_AHEAD * fps) - turn, MOST_GAZE),
        level=unpinned * weight.look_ahead,
        bend=unpinned
        * weight.spine_and_tail
        * is_long
        * _limited(SPINE_BEND * curvature * (fore - hind), MOST_BEND),
        tail=unpinned
        * weight.spine_and_tail
        * _limited(resample(turn, frames - TAIL_LAG * fps) - turn, MOST_GAZE),
        tip=free * (1 - is_long) * CLIMBING_TILT * np.maximum(slope, 0),
        roll=-UPRIGHT_TRUNK * (1 - is_long) * left,
    )
    track = (
        _tilted(plan.track, ahead, left, size)
        if max(np.abs(ahead).max(), np.abs(left).max()) > NOTHING
        else plan.track
    )
    changes = (
        max(np.abs(each).max() for each in (posture.gaze, posture.bend, posture.tail, posture.tip)) > NOTHING
    )
    return replace(plan, track=track, posture=posture if changes or track.pitch is not None else None)


def _limited(angles: Floats, most: float) -> Floats:
    return most * np.tanh(angles / most)


def _tilted(track: Track, ahead: Floats, left: Floats, size: float) -> Track:
    """Leaning by these angles, with the hips over the same spot. So the feet go the other way."""
    pitch = (0 if track.pitch is None else track.pitch) - ahead
    tilted = Track(track.position, track.yaw, pitch, -left)
    shift = size * (track.axes - tilted.axes)[:, :, 2] * [1, 1, 0]
    return replace(tilted, position=track.position + shift)
