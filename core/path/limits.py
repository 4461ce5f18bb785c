"""What a path allows a body at each of its points: how fast it may go, and how long its strides may be."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import Floats
from ..maths.polyline import Path
from ..maths.rotations import dot, norm, turned
from ..maths.signals import odd_width, rate_of, running_sum, smooth
from ..motion.course import Course
from ..motion.footprint import footprint_of
from ..motion.gravity import GAIT_WINDOW, gravity_of, running
from ..motion.plan import Plan

# Accelerations are shares of gravity.
WALKING_GRIP, RUNNING_GRIP = 0.16, 0.48  # sideways
WALKING_PUSH, RUNNING_PUSH = 0.13, 0.36  # along the way
STOPPING = 0.24  # at most, into a stop or a slower gait, which is gentler than into a corner
QUICKEST_TURN = 0.7  # times sqrt(gravity / size), in radians a second
LONG_TURN = 3.0  # times a body's length, which is added to its size there
OUTER_STRIDE = 1.05  # the most that a bend lengthens the outer feet's strides
OWN_MARGIN = 1.15  # times what the clip itself does at a place, which is always allowed
OWN_WINDOW = 0.6  # seconds around that place
STEADYING = 0.15  # seconds, which takes the steps out of the travel
CURVE_EASING, GRADE_EASING = 0.1, 0.5  # body sizes
CLIMB = 0.6  # of a stride, lost for each unit of grade
LEVEL = 0.03  # a grade that changes nothing
STALLED = 0.05  # body sizes a second: a body this slow is not slowed further
STRAIGHT = 1e-4  # radians a body size


class Ability(NamedTuple):
    """What a plan's body can do on each frame: what any body can, or what its clips do if that is more."""

    running: Floats  # from 0 for a walker to 1 for a runner
    grip: Floats  # sideways acceleration
    push: Floats  # acceleration along the way
    stopping: Floats  # likewise, into a stop or a slower gait
    quickest_turn: float  # radians a second, of any body of its build


class Limits(NamedTuple):
    """At each point of a path."""

    speed: Floats  # the plan's
    top_speed: Floats  # for the curvature there, before any braking for what lies ahead
    stride: Floats  # against the plan's: on a bend the outer feet have further to go
    push: Floats  # as in `Ability`
    running: Floats  # likewise


def usual_ability(runs: Floats, gravity: float) -> tuple[Floats, Floats]:
    """The grip and the push that walkers and runners choose to use."""
    grip = np.interp(runs, (0, 1), (WALKING_GRIP, RUNNING_GRIP))
    return gravity * grip, gravity * np.interp(runs, (0, 1), (WALKING_PUSH, RUNNING_PUSH))


def ability_of(plan: Plan, size: float) -> Ability:
    assert plan.bending
    fps, bending, gravity = plan.fps, plan.bending, gravity_of(plan, size)

    def most_within(seconds: float, values: Floats) -> Floats:
        return maximum_filter1d(values, odd_width(seconds * fps))

    velocity = rate_of(smooth(plan.track.position[:, :2], STEADYING * fps), fps)
    change, speed = rate_of(velocity, fps), np.maximum(norm(velocity), STALLED * size)
    recorded = most_within(OWN_WINDOW, plan.weight) == 0  # a blend is not the clips' doing
    own_push, own_grip = (
        OWN_MARGIN * most_within(OWN_WINDOW, np.abs(dot(change, way)) / speed * recorded)
        for way in (velocity, turned(velocity, np.pi / 2))
    )
    runs = running(most_within(GAIT_WINDOW, speed * bending.stride), gravity, size)
    grip, push = usual_ability(runs, gravity)
    feet = footprint_of(plan, size)
    stopping = np.maximum(np.minimum(push, STOPPING * gravity), own_push)
    quickest = QUICKEST_TURN * (gravity / (size + LONG_TURN * (feet.fore - feet.hind))) ** 0.5
    return Ability(runs, np.maximum(grip, own_grip), np.maximum(push, own_push), stopping, quickest)


def curvature_of(path: Path, size: float, easing: float = CURVE_EASING) -> Floats:
    """(points,): the path's unsigned curvature, never quite zero. `easing` is in body sizes."""
    turning = np.abs(np.gradient(path.heading(path.along), path.spacing))
    eased = gaussian_filter1d(turning, easing * size / path.spacing) if easing else turning
    return eased + STRAIGHT / size


def headings_of(path: Path) -> Floats:
    """(points,): the path's heading. A hairpin's turn is spread over the same points as its curvature."""
    headings = path.heading(path.along)
    turning = np.gradient(headings)
    return headings[0] + running_sum((turning[1:] + turning[:-1]) / 2)


def read_limits(plan: Plan, ability: Ability, path: Path, reached: Floats, size: float) -> Limits:
    """What each point of `path` allows the plan, whose frames have `reached` these distances along it."""
    assert plan.bending
    reached = np.maximum.accumulate(reached)

    def here(values: Floats) -> Floats:
        return np.interp(path.along, reached, values)

    speed = np.sqrt(here(rate_of(smooth(plan.bending.distance, STEADYING * plan.fps), plan.fps) ** 2))
    old_path, old_distance = plan.bending.old_path, here(plan.bending.old_distance)

    def new_and_own(easing: float) -> tuple[Floats, Floats]:
        own = np.interp(old_distance, old_path.along, curvature_of(old_path, size, easing))
        return curvature_of(path, size, easing), own

    curvature, own = new_and_own(CURVE_EASING)
    sharpness, own_sharpness = new_and_own(0)
    # A bend that the clips make themselves keeps their speed, however sharp it is.
    gripping = np.maximum(np.sqrt(here(ability.grip) / curvature), speed * np.minimum(own / curvature, 1))
    pivoting = np.maximum(ability.quickest_turn, OWN_MARGIN * speed * own_sharpness) / sharpness
    top_speed = np.minimum(gripping, pivoting)
    added = np.maximum(curvature - own, 0)
    stride = np.minimum(OUTER_STRIDE / (1 + added * footprint_of(plan, size).half_width), 1)
    return Limits(speed, top_speed, stride, here(ability.push), here(ability.running))


def within_rate(values: Floats, rises: Floats, falls: Floats) -> Floats:
    """The highest signal that is nowhere above `values`, and has at most these changes between samples."""
    up, down = running_sum(rises), running_sum(falls)
    rising = np.minimum.accumulate(values - up) + up
    return np.minimum.accumulate((rising + down)[::-1])[::-1] - down


def braked(speeds: Floats, push: Floats, path: Path) -> Floats:
    """Speeds at a path's points, with braking before each slow place and gathering speed after it.

    Over a distance s, the square of the speed changes by no more than 2 push s.
    """
    most = 2 * push[1:] * path.spacing
    return np.sqrt(np.maximum(within_rate(speeds**2, most, most), 0))


def climbing_stride(plan: Plan, path: Path, course: Course) -> Floats:
    """(points,): the stride, against the plan's. It is shorter where the path is steeper than the clips'."""
    assert plan.bending
    along, heights = path.along, path.points[:, 2]
    if course.terrain:
        found = course.terrain.heights(path.points, course.size)
        known = np.isfinite(found)
        heights = np.interp(along, along[known], found[known]) if known.any() else heights
    own = np.interp(along, plan.bending.distance, plan.bending.old_path.grade(plan.bending.old_distance))
    grade = np.gradient(smooth(heights, GRADE_EASING * course.size / path.spacing), path.spacing)
    return 1 - course.weight.slow_for_turns * CLIMB * np.clip(np.abs(grade) - np.abs(own) - LEVEL, 0, 1)
