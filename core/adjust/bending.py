"""Putting a plan's detail on its new path."""

from dataclasses import replace

import numpy as np

from ..maths.rotations import turned
from ..maths.signals import runs, smooth
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.plan import Plan

STRETCH_WINDOW = 0.5  # seconds over which steps are compared with their recorded length
SHORTEST_STRETCH = 1.5  # seconds; the first and the last step of a walk are short anyway


def bend(plan: Plan, _course: Course) -> Plan:
    """Stand each frame on the new path with its detail: P(t) R(t) R0(t)^-1 P0(t)^-1 in Gleicher."""
    if (bending := plan.bending) is None:
        return plan
    path, distance, turn = bending.path, bending.distance, bending.turn
    old, new = bending.old_path.at(bending.old_distance), path.at(distance)
    grade = path.grade(distance) - bending.old_path.grade(bending.old_distance)
    return replace(
        plan,
        track=Track(new + turned(plan.track.position - old, turn), plan.track.yaw + turn),
        turn=plan.turn + turn,
        lift=plan.lift + new[:, 2] - old[:, 2],
        slope=turned(plan.slope, turn) + grade[:, None] * path.direction(distance),
    )


def warn_of_stretch(plan: Plan, course: Course) -> Plan:
    """Says where the strides differ most from their recorded length, if that shows."""
    if (bending := plan.bending) is None or len(plan) < 2:
        return plan
    steps = np.abs(np.gradient([bending.old_distance, bending.distance], axis=1).T) * bending.moving[:, None]
    old, new = smooth(steps, STRETCH_WINDOW * plan.fps).T
    stretch = np.divide(new, old, out=np.ones(len(plan)), where=bending.moving & (old > 0))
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
