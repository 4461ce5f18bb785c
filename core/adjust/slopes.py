"""A plan on uneven ground: laid over a terrain, with a long body pitched to the slope."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from ..maths.rotations import dot, turned
from ..maths.signals import interpolate, runs, smooth
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.footprint import footprint_of
from ..motion.plan import Plan

STEEPEST = 1.2  # rise over run; anything steeper is a wall or a drop
OVERHANG = 0.4  # body sizes beyond the feet, over which the ground's line is fitted
PROBES = 9  # along that line
HIGHEST_STEP = 0.25  # body sizes by which a probe may depart from the steepest slope
EASING = 0.1  # seconds


def _facing(plan: Plan) -> Floats:
    return turned(np.array([1.0, 0.0]), plan.track.yaw)


def drape(plan: Plan, course: Course) -> Plan:
    """The plan on the terrain's surface that is nearest to its track.

    The body rides a line fitted to the ground beneath it, so that stairs are a ramp to all but the feet.
    """
    if course.terrain is None:
        return plan
    (hind, fore, *_), size, facing = footprint_of(plan, course.size), course.size, _facing(plan)
    ahead = np.linspace(hind - OVERHANG * size, fore + OVERHANG * size, PROBES)
    forward = np.column_stack([facing, dot(plan.slope, facing)])
    heights = course.terrain.heights(plan.track.position[:, None] + ahead[:, None] * forward[:, None], size)
    has_ground = np.isfinite(heights).sum(axis=1) > PROBES // 2
    if not has_ground.any():
        raise RestrideError(
            "The ground is nowhere above or below the path. Move one of them, or clear Ground."
        )
    lines = _fitted_lines(ahead, heights[has_ground], size)
    lines = interpolate(np.arange(len(plan)), np.flatnonzero(has_ground), lines)
    height, grade = smooth(lines, EASING * plan.fps).T
    plan = replace(plan, slope=grade[:, None] * facing, terrain=course.terrain)
    if not has_ground.all():
        start, stop = course.first_frame + runs(~has_ground)[0]
        plan = plan.warned(f"There is no ground under frames {start} to {stop - 1}, so the height is held.")
    return plan.raised(height - plan.track.position[:, 2])


def _fitted_lines(ahead: Floats, heights: Floats, size: float) -> Floats:
    """(frames, 2): the height under the hips and the grade, by least squares through (frames, probes).

    Probes past an edge, or on a wall beside the path, are left out.
    """
    off_middle = np.abs(np.nan_to_num(heights - np.nanmedian(heights, axis=1, keepdims=True), nan=np.inf))
    usable = off_middle <= STEEPEST * np.abs(ahead - ahead.mean()) + HIGHEST_STEP * size
    heights, weights = np.where(usable, heights, 0), usable + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    centre, mean_height = weights @ ahead, dot(weights, heights)
    offsets = ahead - centre[:, None]
    variance = dot(weights, offsets**2) + 1e-6 * size**2
    grade = dot(weights * offsets, heights - mean_height[:, None]) / variance
    return np.column_stack([mean_height - grade * centre, grade])


def pitch_to_slope(plan: Plan, course: Course) -> Plan:
    """Pitch a body with feet at both ends to the slope, about its hips. A biped stays upright."""
    if np.abs(plan.slope).max() < 1e-4:
        return plan
    facing = _facing(plan)
    grade = smooth(dot(plan.slope, facing), EASING * plan.fps) * footprint_of(plan, course.size).is_long
    if not grade.any():
        return plan
    pitch = np.arctan(np.clip(grade, -STEEPEST, STEEPEST))
    ahead = course.size * np.sin(pitch)
    shift = np.column_stack([ahead[:, None] * facing, ahead * grade])
    track = Track(plan.track.position + shift, plan.track.yaw, pitch)
    return replace(plan, track=track, lift=plan.lift + shift[:, 2])
