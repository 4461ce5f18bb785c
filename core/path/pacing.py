"""One clip at the speed that its course allows, with strides to match.

The chooser of the frames knows nothing of this. It is given a path that is longer wherever the body must
take shorter strides, and its plan is then carried back to the real one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..maths.polyline import Path, path_through, round_corners
from ..maths.rotations import turned
from ..maths.signals import running_sum, smooth, smoothstep
from ..motion.course import Course
from ..motion.plan import Plan
from ..steps import Steps
from .limits import STALLED, STEADYING, Limits, ability_of, braked, climbing_stride, headings_of, read_limits
from .stairs import Flight, find_flights, land_on_treads, stairs_stride

CADENCE_SHARE = 0.2  # of a walker's change of speed, as an exponent; the stride has the rest
SLOWEST_CADENCE, STAIRS_CADENCE = 0.75, 0.85  # of the clip's
NO_CHANGE = 0.97  # of the stride


@dataclass(frozen=True, eq=False)
class Pacing:
    path: Path  # the course's, with its corners rounded
    longer: Path  # for the chooser
    distances: Floats  # along `path`, at even steps along `longer`
    cadences: Floats  # there, against the clip's
    flights: list[Flight]

    def carried_back(self, plan: Plan) -> Plan:
        """The plan for `longer`, on `path`."""
        assert plan.bending
        steps = np.linspace(0, self.longer.length, len(self.distances))
        along = np.clip(plan.bending.distance, 0, steps[-1])
        distance = np.interp(along, steps, self.distances) + plan.bending.distance - along
        stride = plan.bending.stride * np.interp(along, steps, np.gradient(self.distances, steps))
        cadence = np.where(plan.bending.moving, np.interp(along, steps, self.cadences), 1)
        plan = replace(plan, bending=replace(plan.bending, path=self.path, distance=distance, stride=stride))
        if cadence.min() < 1:
            clock = running_sum(1 / smooth(cadence, STEADYING * plan.fps)[1:])
            ticks = np.arange(round(clock[-1]) + 1.0)
            # The last frames take up the rounding, so that the earlier ones do not depend on the path's end.
            last_second = smoothstep(1 + (ticks - ticks[-1]) / min(plan.fps, len(ticks) - 1))
            ticks += (clock[-1] - ticks[-1]) * last_second
            plan = plan.retimed(np.interp(ticks, clock, np.arange(len(plan))))
        return land_on_treads(plan, self.flights)


def paced(course: Course, choose: Callable[[Course, bool], Steps[Plan]], *, retime: bool) -> Steps[Plan]:
    """The chooser's plan, chosen again if it is too quick anywhere. Unless `retime`, only strides change.

    The chooser is also told whether its path is the one that was drawn.
    """
    plan = yield from choose(course, True)
    pacing = find_pacing(plan, course, retime=retime)
    if pacing is None:
        return plan
    return pacing.carried_back((yield from choose(replace(course, path=pacing.longer), False)))


def find_pacing(plan: Plan, course: Course, *, retime: bool) -> Pacing | None:
    """The shorter strides and slower cadence that the course asks of the plan. None if it asks nothing."""
    bending, size, slow = plan.bending, course.size, course.weight.slow_for_turns
    if bending is None or len(plan) < 3 or not slow:
        return None
    path, ability = bending.path, ability_of(plan, size)
    limits = read_limits(plan, ability, path, bending.distance, size)
    shares = _allowed_shares(limits, path, size)
    if shares.min() < NO_CHANGE and (rounded := round_corners(path, slow * size)) is not path:
        reached, path = rounded.distance_at(path.parameter_at(bending.distance)), rounded
        limits = read_limits(plan, ability, path, reached, size)
        shares = _allowed_shares(limits, path, size)
    shares, flights = shares**slow, find_flights(path, course)
    cadence_share, stairs_cadence = (CADENCE_SHARE, STAIRS_CADENCE) if retime else (0.0, 1.0)
    # A runner's flight cannot be slowed.
    cadences = np.maximum(shares ** (cadence_share * (1 - limits.running)), SLOWEST_CADENCE)
    strides = shares / cadences * climbing_stride(plan, path, course)
    on_stairs, firmness = stairs_stride(plan, flights, path.along, size)
    strides += firmness * (on_stairs - strides)
    cadences = np.minimum(cadences, 1 - firmness * (1 - stairs_cadence))
    if strides.min() > NO_CHANGE and not flights:
        return None
    longer, distances = _lengthened(path, strides, STEADYING / 2 * float(np.median(limits.speed)))
    return Pacing(path, longer, distances, np.interp(distances, path.along, cadences), flights)


def _allowed_shares(limits: Limits, path: Path, size: float) -> Floats:
    """At each point of the path: the share of the plan's speed that it may keep."""
    allowed = braked(np.minimum(limits.speed * limits.stride, limits.top_speed), limits.push, path)
    own = braked(limits.speed, limits.push, path)  # however hard the clip itself brakes, it may
    return np.where(own > STALLED * size, allowed / np.maximum(own, STALLED * size), 1)


def _lengthened(path: Path, strides: Floats, easing: float) -> tuple[Path, Floats]:
    """A path with the same turns that takes as many whole strides as this one takes `strides`.

    With it come the distances along `path` at even steps along the longer one. A pivot has no length on
    `path`, so it is those steps that are eased, over the length `easing`.
    """
    lengths = 1 / np.maximum(strides, 1e-3)
    stretched = running_sum(path.spacing * (lengths[1:] + lengths[:-1]) / 2)
    steps = np.linspace(0, stretched[-1], round(stretched[-1] / path.spacing) + 1)
    distances = smooth(np.interp(steps, stretched, path.along), easing / steps[1])
    headings = smooth(np.interp(steps, stretched, headings_of(path)), easing / steps[1])
    flat = running_sum(turned(np.array([steps[1], 0]), (headings[1:] + headings[:-1]) / 2))
    return path_through(np.column_stack([flat + path.points[0, :2], path.at(distances)[:, 2]])), distances
