"""Putting a plan's detail on its new path."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats
from ..maths.rotations import turned
from ..maths.signals import runs
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.plan import Plan

STRIDE_WINDOW = 0.05  # seconds
WAY_EASING = 0.3  # seconds
SLIGHT = 0.01  # of the greatest speed
STRETCH_WINDOW = 0.5  # seconds over which steps are compared with their recorded length
SHORTEST_STRETCH = 1.5  # seconds; the first and the last step of a walk are short anyway


def bend(plan: Plan, course: Course) -> Plan:
    """Stand each frame on the new path with its detail: P(t) R(t) R0(t)^-1 P0(t)^-1 in Gleicher."""
    if (bending := plan.bending) is None:
        return plan
    path, distance, turn = bending.path, bending.distance, bending.turn
    old, new = bending.old_path.at(bending.old_distance), path.at(distance)
    is_asked = np.ptp(bending.stride) > 0  # by cues, for which even a weightless body shortens its steps
    grade = path.grade(distance) - bending.old_path.grade(bending.old_distance)
    return replace(
        plan,
        track=Track(new + turned(plan.track.position - old, turn), plan.track.yaw + turn),
        turn=plan.turn + turn,
        stride=_stretch(plan, STRIDE_WINDOW) if course.weight.slow_for_turns or is_asked else plan.stride,
        stepping=_stepping(plan),
        lift=plan.lift + new[:, 2] - old[:, 2],
        slope=turned(plan.slope, turn) + grade[:, None] * path.direction(distance),
    )


def _stepping(plan: Plan) -> Floats:
    """(frames,): the way that the clips step, from the facing. So it turns with a body that pivots."""
    assert plan.bending
    if len(plan) < 2:
        return np.zeros(len(plan))
    distance = plan.bending.old_distance
    own = np.exp(1j * (plan.bending.old_path.heading(distance) - plan.track.yaw))
    return np.angle(gaussian_filter1d(own * np.abs(np.gradient(distance)), WAY_EASING * plan.fps))


def _stretch(plan: Plan, seconds: float, asked: Floats | float = 1.0) -> Floats:
    """(frames,): the length of the strides on the new path, against `asked` times that on the old one."""
    assert plan.bending
    if len(plan) < 2:
        return np.ones(len(plan))
    steps = np.abs(np.gradient([plan.bending.old_distance, plan.bending.distance], axis=1).T)
    steps[:, 0] *= asked
    old, new = gaussian_filter1d(steps * plan.bending.moving[:, None], seconds * plan.fps, axis=0).T
    # Where the body hardly moves, it is left as it is.
    slight = SLIGHT * old.max() + 1e-30
    return (new + slight) / (old + slight)


def warn_of_stretch(plan: Plan, course: Course) -> Plan:
    """Says where the strides differ most from their recorded length, if that shows."""
    if (bending := plan.bending) is None or len(plan) < 2:
        return plan
    stretch = np.where(bending.moving, _stretch(plan, STRETCH_WINDOW, bending.stride), 1)
    shortest = min(SHORTEST_STRETCH * plan.fps, bending.moving.sum() / 2)
    spans = [
        (float(np.median(stretch[start:stop])), start, stop)
        for beyond in (stretch > bending.usual_stretch, stretch < 1 / bending.usual_stretch)
        for start, stop in runs(beyond).tolist()
        if stop - start >= shortest
    ]
    if not spans:
        return plan
    share, start, stop = max(spans, key=lambda span: abs(span[0] - 1))
    frames = f"{course.first_frame + start} to {course.first_frame + stop - 1}"
    return plan.warned(
        f"Strides are {share:.0%} of their recorded length on frames {frames}, to fit the path."
    )
