"""The speed that a course allows at each place, and strides to match.

A chooser knows nothing of this. It is given a path that is longer wherever the body must take shorter
strides, and its plan is then carried back to the real one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import Floats
from ..maths.polyline import Path, path_through, round_corners
from ..maths.rotations import dot, norm, turned
from ..maths.signals import rate_of, running_sum, smooth
from ..motion.course import Course
from ..motion.footprint import footprint_of
from ..motion.gravity import gravity_of, running
from ..motion.plan import Plan
from ..steps import Steps
from .stairs import Flight, find_flights, land_on_treads, stairs_stride

# Accelerations are shares of gravity.
WALKING_GRIP, RUNNING_GRIP = 0.16, 0.48  # sideways
WALKING_PUSH, RUNNING_PUSH = 0.13, 0.36  # along the way
QUICKEST_TURN = 0.7  # times sqrt(gravity / size), in radians a second
LONG_TURN = 2.0  # times a body's length, which is added to its size there
OUTER_STRIDE = 1.05  # the most that a bend lengthens the outer feet's strides
OWN_MARGIN = 1.15  # times what the clip itself does at a place, which is always allowed
STEADYING = 0.15  # seconds, which takes the steps out of the travel
CURVE_EASING = 0.1  # body sizes
CADENCE_SHARE, SLOWEST_CADENCE = (
    0.2,
    0.75,
)  # of a walker's change of speed, as an exponent; and of the clip's cadence
STAIRS_CADENCE = 0.85
CLIMB = 0.6  # of a stride, lost for each unit of grade
LEVEL = 0.03  # a grade that changes nothing
STALLED = 0.05  # body sizes a second: a body this slow is not slowed further
NO_CHANGE = 0.97  # of the stride


@dataclass(frozen=True, eq=False)
class Pacing:
    path: Path  # the course's, with its corners rounded
    longer: Path  # for the chooser
    distances: Floats  # along `path`, at even steps along `longer`
    cadences: Floats  # there, against the clip's
    flights: list[Flight]

    def share(self, share: float, drawn: Path) -> float:
        """From one of the length of the `drawn` path, to one of `longer`."""
        distance = self.path.distance_at(drawn.parameter_at(np.array(share * drawn.length)))
        return float(np.interp(distance, self.distances, np.linspace(0, 1, len(self.distances))))

    def carried_back(self, plan: Plan, *, retime: bool) -> Plan:
        """The plan for `longer`, on `path`."""
        assert plan.bending
        steps = np.linspace(0, self.longer.length, len(self.distances))
        along = np.clip(plan.bending.distance, 0, steps[-1])
        distance = np.interp(along, steps, self.distances) + plan.bending.distance - along
        stride = np.interp(along, steps, np.gradient(self.distances, steps))
        plan = replace(
            plan,
            bending=replace(
                plan.bending, path=self.path, distance=distance, stride=stride * plan.bending.stride
            ),
        )
        if retime and self.cadences.min() < 1:
            cadence = np.where(plan.bending.moving, np.interp(along, steps, self.cadences), 1)  # type: ignore[union-attr]
            clock = running_sum(1 / smooth(cadence, STEADYING * plan.fps)[1:])
            plan = plan.retimed(
                np.interp(np.linspace(0, clock[-1], round(clock[-1]) + 1), clock, np.arange(len(plan)))
            )
        return land_on_treads(plan, self.flights)


def paced(
    course: Course, choose: Callable[[Course, Pacing | None], Steps[Plan]], *, retime: bool
) -> Steps[Plan]:
    """The chooser's plan, chosen again if it is too quick anywhere. Unless `retime`, only strides change."""
    plan = yield from choose(course, None)
    pacing = find_pacing(plan, course, retime=retime)
    if pacing is None:
        return plan
    plan = yield from choose(replace(course, path=pacing.longer), pacing)
    return pacing.carried_back(plan, retime=retime) if plan.bending else plan


def find_pacing(plan: Plan, course: Course, *, retime: bool) -> Pacing | None:
    """None if the plan may stay as it is."""
    if plan.bending is None or len(plan) < 3:
        return None
    path, size, slow = plan.bending.path, course.size, course.weight.slow_for_turns
    flights = find_flights(path, course.terrain, size) if course.terrain else []
    speeds, shares, runs = _speed_shares(plan, path, size)
    if slow and shares.min() < NO_CHANGE and (rounded := round_corners(path, slow * size)) is not path:
        path = rounded
        speeds, shares, runs = _speed_shares(plan, path, size)
        flights = find_flights(path, course.terrain, size) if course.terrain else []
    along, shares = np.linspace(0, path.length, len(path.points)), shares**slow
    cadences = np.maximum(
        shares ** (retime * CADENCE_SHARE * (1 - runs)), SLOWEST_CADENCE
    )  # a flight cannot be slowed
    strides = shares / cadences * (1 - slow * CLIMB * np.minimum(_added_grade(plan, path, course), 1))
    on_stairs, weight = stairs_stride(plan, flights, along, size)
    strides = strides + weight * (on_stairs - strides)
    cadences = np.minimum(cadences, 1 - retime * weight * (1 - STAIRS_CADENCE))
    if strides.min() > NO_CHANGE and not flights:
        return None

    # A pivot has no length, so the steps are spaced evenly along the longer path, and eased there.
    lengths = 1 / np.maximum(strides, 1e-3)
    stretched = running_sum(along[1] * (lengths[1:] + lengths[:-1]) / 2)
    steps = np.linspace(0, stretched[-1], round(stretched[-1] / along[1]) + 1)
    sigma = STEADYING * np.median(speeds) / steps[1]
    distances = smooth(np.interp(steps, stretched, along), sigma / 2)
    headings = smooth(np.interp(steps, stretched, path.heading(along)), sigma / 2)
    flat = (
        running_sum(turned(np.array([steps[1], 0]), (headings[1:] + headings[:-1]) / 2)) + path.points[0, :2]
    )
    longer = path_through(np.column_stack([flat, path.at(distances)[:, 2]]))
    return Pacing(path, longer, distances, np.interp(distances, along, cadences), flights)


def _speed_shares(plan: Plan, path: Path, size: float) -> tuple[Floats, Floats, Floats]:
    """At each point of the path: the plan's speed, the share of it allowed, and whether it runs, 0 to 1."""
    assert plan.bending
    fps, gravity, along = plan.fps, gravity_of(plan, size), np.linspace(0, path.length, len(path.points))
    reached = np.maximum.accumulate(path.distance_at(plan.bending.path.parameter_at(plan.bending.distance)))

    def here(values: Floats) -> Floats:
        return np.interp(along, reached, values)

    speed = np.abs(rate_of(smooth(plan.bending.distance, STEADYING * fps), fps))
    # What the clips do themselves. A blend is not their doing.
    velocity = rate_of(smooth(plan.track.position[:, :2], STEADYING * fps), fps)
    change, own_speed = rate_of(velocity, fps), np.maximum(norm(velocity), STALLED * size)
    blending = maximum_filter1d(plan.weight > 0, 2 * round(2 * STEADYING * fps) + 1)
    own_push, own_grip = (
        here(
            OWN_MARGIN
            * maximum_filter1d(
                np.abs(dot(change, way)) / own_speed * ~blending, 2 * round(2 * STEADYING * fps) + 1
            )
        )
        for way in (velocity, turned(velocity, np.pi / 2))
    )
    own_turn = here(
        OWN_MARGIN
        * maximum_filter1d(
            np.abs(rate_of(plan.bending.old_path.heading(plan.bending.old_distance), fps)), round(fps) | 1
        )
    )
    runs = here(running(maximum_filter1d(speed, round(2 * fps) | 1), gravity, size))
    grip = np.maximum(gravity * np.interp(runs, (0, 1), (WALKING_GRIP, RUNNING_GRIP)), own_grip)
    push = np.maximum(gravity * np.interp(runs, (0, 1), (WALKING_PUSH, RUNNING_PUSH)), own_push)
    feet = footprint_of(plan, size)
    turning = np.abs(np.gradient(path.heading(along), along))
    curvature = gaussian_filter1d(turning, CURVE_EASING * size / along[1]) + 1e-9 / size
    quickest = np.maximum(
        QUICKEST_TURN * (gravity / (size + LONG_TURN * (feet.fore - feet.hind))) ** 0.5, own_turn
    ) / (turning + 1e-9 / size)
    speeds = np.sqrt(here(speed**2))
    added = np.maximum(curvature - own_turn / (speeds + STALLED * size), 0)
    inside = speeds * np.minimum(OUTER_STRIDE / (1 + added * feet.half_width), 1)
    squares = np.minimum.reduce([inside**2, grip / curvature, quickest**2])
    # Braking before each place, and gathering speed after it: v^2 changes by no more than 2 a s.
    work = running_sum(2 * push[1:] * np.diff(along))
    squares = np.minimum.accumulate(squares - work) + work
    squares = np.minimum.accumulate((squares + work)[::-1])[::-1] - work
    return (
        speeds,
        np.where(speeds > STALLED * size, np.sqrt(np.maximum(squares, 0)) / np.maximum(speeds, 1e-30), 1),
        runs,
    )


def _added_grade(plan: Plan, path: Path, course: Course) -> Floats:
    """At each of the path's points: how much steeper it is than the clips' own way, up or down."""
    assert plan.bending
    along, heights = np.linspace(0, path.length, len(path.points)), path.points[:, 2]
    if course.terrain:
        found = course.terrain.heights(path.points, course.size)
        known = np.isfinite(found)
        heights = np.interp(along, along[known], found[known]) if known.any() else heights
    own = np.interp(along, plan.bending.distance, plan.bending.old_path.grade(plan.bending.old_distance))
    grade = np.gradient(smooth(heights, 0.5 * course.size / along[1]), along)
    return np.maximum(np.abs(grade) - np.abs(own) - LEVEL, 0)
