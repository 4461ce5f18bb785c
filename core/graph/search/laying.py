"""Motion that the graph has chosen, laid along a path at the speed that the path allows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...arrays import Floats
from ...maths.rotations import dot
from ...maths.signals import rate_of, smooth
from ...motion.course import Course
from ...motion.plan import Plan
from ...path.editing import Split, added_turn, along, place
from ...path.facing import Halts
from ...path.governor import Anchors, govern
from ...path.limits import STEADYING, ability_of, headings_of
from ...path.pivots import Way, find_way
from ...path.tempo import Cruise, strides_along, unmet_speeds
from .request import Layout

HAIR = 1e-6  # body sizes a frame, which keep the frames of a stop in order


@dataclass(frozen=True)
class Composition:
    """Motion that has been chosen, and can be laid along any path like the one it was chosen for."""

    plan: Plan
    source: Split | None = None  # None if there is no path, or the motion goes nowhere
    distances: tuple[float, ...] = ()  # of the *anchors*, along the motion's own path
    shares: tuple[float, ...] = ()  # of the new path, where those anchors belong
    stops: tuple[tuple[int, float], ...] = ()  # for each: a frame within it, and its share
    marks: tuple[float, ...] = ()  # the shares of the markers
    tempos: tuple[Cruise, ...] = ()


def lay(composition: Composition, course: Course) -> Plan:
    """The plan, to be bent onto the course's path. This is quick enough to repeat during a drag."""
    if course.path is None:
        return composition.plan
    if composition.source is None:
        warning = "The curve is too short for a step, so the character stays at its start."
        return place(composition.plan, course.path).warned(warning)
    return laid_out(composition, course)[0]


def laid_out(composition: Composition, course: Course) -> tuple[Plan, Layout | None]:
    """The plan of `lay`, and the layout on which a search would find enough strides for it.

    That layout is None if no stride is shortened.
    """
    assert composition.source
    source, size, tempos = composition.source, course.size, composition.tempos
    way = find_way(course, [share for _, share in composition.stops], composition.marks)
    anchors = Anchors(np.array(composition.distances), way.distance(np.array([0, *composition.shares[1:]])))
    messages: dict[str, Any] = {"warnings": composition.plan.warnings, "unmet": composition.plan.unmet}
    if not (course.weight.slow_for_turns or tempos or course.facings) or len(source.plan) < 3:
        return replace(along(source, way.path, anchors.spread(source.distance)), **messages), None

    source, fps = _tied_closely(source), source.plan.fps
    own = np.maximum.accumulate(source.distance)
    even = along(source, way.path, anchors.spread(source.distance), np.zeros(len(source.plan)))
    ability, speeds = ability_of(even, size), rate_of(source.distance, fps) / size
    halts = Halts(composition.stops, way, speeds, fps, ability.quickest_turn)

    def turn_at(distance: Floats) -> Floats:
        # At a hairpin the path turns in no distance at all, so what is ahead is counted in the clips' travel.
        headings = np.interp(distance, way.guide.along, headings_of(way.guide))
        return added_turn(source, lambda lead: np.interp(own + lead, own, headings))

    # How far the body must turn at a stop depends on the way that it has come, which `govern` hardly changes.
    bearings, unmet = halts.bearings(course)
    yaw = source.plan.track.yaw
    bent_yaw = yaw + turn_at(anchors.spread(source.distance)) if bearings else yaw
    _, travel = halts.turns(bearings, bent_yaw)
    plan, needed = govern(even, anchors, ability, way.guide, travel, course, strides_along(tempos, way, size))
    assert plan.bending
    distance = plan.bending.distance
    turn = turn_at(distance)
    bending = replace(plan.bending, turn=turn + halts.turns(bearings, yaw + turn)[0])
    missed_speeds = unmet_speeds(tempos, way, distance, course)
    plan = replace(plan, bending=bending, **messages).missing(*unmet, *missed_speeds)
    return plan, Layout.of(way, size, needed, _through_stops(distance, composition, way, size))


def _through_stops(distance: Floats, composition: Composition, way: Way, size: float) -> Floats:
    """(frames,): the distances, changed to pass each stop on its own frame.

    Steps on the spot then count for the side of the stop that they are on.
    """
    for frame, share in composition.stops:
        later = np.arange(len(distance)) - frame
        limit = way.distance(np.array(share)) + HAIR * size * later
        least, most = np.where(later >= 0, limit, -np.inf), np.where(later <= 0, limit, np.inf)
        distance = np.clip(distance, least, most)
    return distance


def _tied_closely(source: Split) -> Split:
    """The split with every change of speed in its distance, and only the steps' sway left in its detail."""
    ahead = ahead_of_path(source) * source.moving
    return replace(source, distance=source.distance + smooth(ahead, STEADYING * source.plan.fps))


def ahead_of_path(source: Split) -> Floats:
    """(frames,): how far the body is ahead of the point of its own path that it is tied to."""
    offset = (source.plan.track.position - source.path.at(source.distance))[:, :2]
    return dot(offset, source.path.direction(source.distance))
