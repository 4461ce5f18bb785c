"""A plan's own rise and fall: drift that is taken out, and jumps that are kept."""

from dataclasses import replace

import numpy as np

from ..maths.rotations import norm
from ..maths.signals import running_sum, runs, smooth
from ..motion.course import Course
from ..motion.plan import Plan

STEEPEST_DRIFT = 0.08  # rise over run: a floor less steep than this is a capture's error, and not a climb
GRADE_WINDOW = 0.3  # seconds
SHORTEST_JUMP, LONGEST_JUMP = 0.3, 2.0  # seconds with no foot down
TAKE_OFF = 0.15  # seconds of pushing off or landing, which belong to the jump
ARC_EASING = 0.04  # seconds


def level(plan: Plan, *, keep_climbs: bool = True) -> Plan:
    """The plan without its slight rises and falls or, unless `keep_climbs`, without any.

    A floor that is out by a degree would add up, stride after stride, to a hill.
    """
    steps = np.diff(plan.track.position, axis=0)
    drift = steps[:, 2]
    if keep_climbs and len(steps):
        rise, run = (smooth(each, GRADE_WINDOW * plan.fps) for each in (steps[:, 2], norm(steps[:, :2])))
        drift = drift * (np.abs(rise) <= STEEPEST_DRIFT * run)
    return plan.raised(-running_sum(drift))


def level_unbent(plan: Plan, _course: Course) -> Plan:
    """The plan levelled, unless it is to be bent: bending replaces its height with the path's."""
    return plan if plan.bending else level(plan)


def keep_jump_arcs(plan: Plan, _course: Course) -> Plan:
    """The plan with the path's rise and fall made even under each jump, which has an arc of its own."""
    if plan.bending is None or not (plan.lift.any() or plan.slope.any()):
        return plan
    lift, slope, margin = plan.lift.copy(), plan.slope.copy(), round(TAKE_OFF * plan.fps)
    for start, stop in runs(plan.contacts().sum(axis=1) == 0):
        lands = start > 0 and stop < len(plan)
        if lands and SHORTEST_JUMP <= (stop - start) / plan.fps < LONGEST_JUMP:
            first, last = max(start - margin, 0), min(stop + margin, len(plan) - 1)
            for values in (lift, slope):
                values[first : last + 1] = np.linspace(values[first], values[last], last - first + 1)
    return replace(plan, slope=slope).raised(smooth(lift - plan.lift, ARC_EASING * plan.fps))
