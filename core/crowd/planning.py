"""Timed paths for a whole crowd. Walkers are planned one at a time, each round all who came before it.

A walker steers first. If that is not enough it changes its pace a little, and last of all it stops and waits.
At the end of its lane it comes to a stand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..adjust.bending import bend
from ..arrays import Floats
from ..errors import RestrideError
from ..graph.search.request import SearchRequest
from ..graph.search.schedule import RESTARTING
from ..maths.signals import interpolate, runs
from ..motion.plan import Plan
from ..steps import Progress, Steps, as_part
from .collisions import Collision, with_characters, with_obstacles
from .dodging import EASE, ELBOW_ROOM, STEER, STEP, WAIT, Dodge, Rehearsal, Street
from .lanes import Lane
from .obstacles import FloorPlan
from .outline import as_places
from .routing import routed
from .standing import clear_of_obstacles, from_free_start, to_free_end
from .steering import paced, steered, widest_stride
from .traffic import Traffic, Trail, encounters
from .walkers import LaneMotion, Wait, Walker, rehearse

CLEAR = 0.92  # of the gap at which two bodies touch: a way that keeps this is good enough
LONGEST_STRIDE = 1.2  # times the rehearsal's: a way that needs more is not good enough
HEAD_START = 1.0  # seconds for which the way of a walker that is not yet planned is kept free
AWAY = 2.0  # body sizes from its start, where a walker is out of the way of those behind it
NOTICEABLE = 1.5  # body sizes from the end of a curve
WAITING_ROUNDS = 2
GUESSED_POINTS = 8  # of the trail of a walker that is not yet planned
WALLS = 2.0  # the overlap that touching an obstacle counts as
IDLING = 0.05  # the overlap that a second of waiting must spare, if nothing is clear
BRAKING = 1.0  # body sizes: who must wait nearer than this to its start does not set off at all
SHORTEST_WAIT = 0.2  # seconds of idling
SETTLING = 0.5  # seconds that a walker idles when it has arrived, so that it ends in a standing pose
DISPLACED = (
    "It starts {:.2g} units from the start of its curve, because there is no room there.",
    "It stops {:.2g} units from the end of its curve, because there is no room there.",
)


class Walk(NamedTuple):
    """What was planned for one walker."""

    plan: Plan  # in the body's own units, and ready for the adjustments
    cues: SearchRequest  # the user's, with its speeds and waits
    trail: Trail
    collisions: tuple[Collision, ...] = ()  # with other characters


def plan_crowd(walkers: Sequence[Walker], shots: Sequence[Trail]) -> Steps[list[Walk]]:
    """A walk for each. `shots` are the other characters, which give no way."""
    planners = []
    for index, walker in enumerate(walkers):
        yield Progress("Finding ways round the obstacles", index / len(walkers))
        planners.append(_Planner.of(walker))
    outlines = [*(each.start.outline for each in planners), *(shot.outline for shot in shots)]
    traffic = Traffic(max(outline.radius for outline in outlines))
    for shot in shots:
        traffic.add(shot, shot)
    # Who is slowest to get away stands at the back, so that nobody must squeeze past it.
    leaving = sorted(planners, key=lambda planner: -planner.expected_away)
    for planner, makes_room in zip(leaving, _shared_with_later(leaving, 0), strict=True):
        planner.take_start(traffic, makes_room=makes_room)
    # Who arrives first is planned first, since all who follow must go round where it then stands.
    queue = sorted(planners, key=lambda planner: planner.expected_end)
    for planner, makes_room in zip(queue, _shared_with_later(queue, -1), strict=True):
        planner.makes_room = makes_room
    for index, planner in enumerate(queue):
        yield from _plan(planner, traffic, "Planning", index, len(queue))
    # Who was planned early knew nothing of those after it, and may now be the one who can give way.
    for index, planner in enumerate(queue):
        if len(queue) > 1 and planner.collisions(traffic):
            yield from _plan(planner, traffic, "Untangling", index, len(queue))
    return [each.walk._replace(collisions=each.collisions(traffic)) for each in planners if each.walk]


def _plan(planner: "_Planner", traffic: Traffic, stage: str, index: int, count: int) -> Steps[None]:
    return as_part(
        planner.plan(traffic), f"{stage} walker {index + 1} of {count}", index / count, (index + 1) / count
    )


@dataclass(eq=False)
class _Planner:
    """One walker, and all that has been worked out for it so far."""

    walker: Walker
    lane: Lane  # round the obstacles, and from where it starts
    floor: FloorPlan
    start: Trail  # its first steps, as they can be guessed
    expected_away: float  # the scene frame on which it has left the start behind
    expected_end: float
    makes_room: bool = False  # at its end
    notes: tuple[str, ...] = ()
    has_way_into_idle: bool = True  # until a search finds none
    walk: Walk | None = None  # the best so far

    @classmethod
    def of(cls, walker: Walker) -> "_Planner":
        course, outline = walker.course, walker.outline
        assert course.path
        floor = FloorPlan(walker.obstacles, course.terrain, course.path.points, walker.graph.size)
        lane = routed(clear_of_obstacles(Lane.of(course.path), outline, floor), floor, outline.radius)
        guess = _guessed_trail(walker, lane, np.inf)
        away = np.interp(AWAY * walker.size, np.linspace(0, lane.length, len(guess.frames)), guess.frames)
        # Rounded, so that the order of two who are level does not depend on the scene's units.
        return cls(walker, lane, floor, guess, round(float(away), 1), round(float(guess.frames[-1]), 1))

    def neighbours(self, traffic: Traffic) -> list[Trail]:
        return traffic.near(as_places(self.lane.points), without=self)

    def take_start(self, traffic: Traffic, *, makes_room: bool) -> None:
        """Start at a free place, and have those who are planned earlier keep out of it."""
        others, frame = self.neighbours(traffic), self.walker.request.first_frame
        lane = from_free_start(
            self.lane, self.walker.outline, self.floor, others, frame, makes_room=makes_room
        )
        self.lane, self.notes = lane, self._notes_on(lane, 0)
        self.start = _guessed_trail(self.walker, lane, HEAD_START)
        traffic.add(self, self.start)

    def _notes_on(self, lane: Lane, end: int) -> tuple[str, ...]:
        """A warning, if the lane starts (0) or ends (-1) well away from where the drawn curve does."""
        assert self.walker.course.path
        away = float(abs(as_places(lane.points[end] - self.walker.course.path.points[end])))
        return (DISPLACED[end].format(away),) if away > NOTICEABLE * self.walker.size else ()

    def collisions(self, traffic: Traffic) -> tuple[Collision, ...]:
        return tuple(with_characters(self.walk.trail, self.neighbours(traffic))) if self.walk else ()

    def plan(self, traffic: Traffic) -> Steps[None]:
        """Find a way through the traffic as it is now, and take it unless the one before is no worse."""
        others, lane = self.neighbours(traffic), self.lane
        if not self.walker.cut:
            lane = to_free_end(lane, self.walker.outline, self.floor, others, makes_room=self.makes_room)
        try:
            found = yield from self._along(lane, others)
        except RestrideError as error:
            raise RestrideError(f"On curve '{self.walker.curve}': {error}") from error

        def harm(walk: Walk) -> float:
            return _harm(walk.trail, others) + self._in_obstacles(walk.trail)

        if self.walk is None or harm(found) < harm(self.walk):
            self.walk = found._replace(plan=found.plan.warned(*self.notes, *self._notes_on(lane, -1)))
            traffic.add(self, found.trail)

    def _along(self, lane: Lane, others: list[Trail]) -> Steps[Walk]:
        """The first walk that is clear, with the least freedom and the fewest waits; or the least harmful."""
        walker, waits = self.walker, tuple[Wait, ...]()
        tried: list[tuple[float, Walk]] = []
        for rounds_left in range(WAITING_ROUNDS, -1, -1):
            try:
                take = yield from self._rehearsed(lane, waits)
            except RestrideError:
                if not tried:
                    raise
                break  # a marker leaves no time to wait
            walk = self._walk_of(take.plan, take.cues)
            if not take.plan.bending or not encounters(walk.trail, others, ELBOW_ROOM):
                return self._cut(walk)
            rehearsal = self._rehearsal(take, walk.trail)
            street = Street(rehearsal, self.floor, others)
            for freedom in (STEER, EASE):
                dodge = yield from street.search(freedom)
                plan = steered(take.plan, dodge, walker.graph.size, walker.traits.scale)
                walk = self._cut(self._walk_of(paced(plan, dodge, rehearsal.appointments), take.cues))
                harm = _harm(walk.trail, others) + max(widest_stride(take.plan, plan) - LONGEST_STRIDE, 0)
                harm += max(self._in_obstacles(walk.trail) - self._in_obstacles(rehearsal.trail), 0)
                if not harm:
                    return walk
                tried.append((harm + IDLING * sum(wait.seconds for wait in waits), walk))
            more = _waits_in((yield from street.search(WAIT)), rehearsal, take.lane) if rounds_left else ()
            if not more:
                break
            waits += more
        return min(tried, key=lambda each: each[0])[1]

    def _rehearsed(self, lane: Lane, waits: tuple[Wait, ...]) -> Steps[LaneMotion]:
        """With the stop at its end, unless its clips turn out to have no way into that."""
        if self.walker.can_stop_at_end and self.has_way_into_idle:
            try:
                return (yield from rehearse(self.walker, lane, (*waits, Wait(1.0, SETTLING))))
            except RestrideError:
                if waits or self.walk:  # the stop has worked before
                    raise
                self.has_way_into_idle = False
        return (yield from rehearse(self.walker, lane, waits))

    def _in_obstacles(self, trail: Trail) -> float:
        """A harm like that of `_harm`. Going through a wall counts as worse than through anyone."""
        return float(WALLS * len(with_obstacles(trail, self.floor)))

    def _walk_of(self, plan: Plan, cues: SearchRequest) -> Walk:
        walker = self.walker
        bent = bend(plan, walker.course)
        trail = Trail.of(walker.name, bent, cues.first_frame, walker.outline, walker.traits.scale)
        floors = self.floor.floors_at(trail.hips)
        return Walk(plan, cues, replace(trail, hips=np.column_stack([trail.hips[:, :2], floors])))

    def _cut(self, walk: Walk) -> Walk:
        """Without the frames after the shot is over."""
        if not self.walker.cut:
            return walk
        kept, trail = slice(self._frames_until_cut(walk.cues)), walk.trail
        trail = replace(trail, frames=trail.frames[kept], hips=trail.hips[kept], yaw=trail.yaw[kept])
        return walk._replace(plan=walk.plan[kept], trail=trail)

    def _frames_until_cut(self, cues: SearchRequest) -> int:
        assert self.walker.cut
        late = cues.first_frame - self.walker.request.first_frame
        return max(self.walker.cut - late, 2)

    def _rehearsal(self, take: LaneMotion, trail: Trail) -> Rehearsal:
        assert take.plan.bending
        walker, cues, bending, scale = self.walker, take.cues, take.plan.bending, self.walker.traits.scale
        due = {marker.frame for marker in cues.markers}
        if cues.frames:
            due.add(cues.last_frame)
        return Rehearsal(
            trail,
            bending.path.scaled(scale),
            scale * np.maximum.accumulate(bending.distance),
            walker.size,
            cues.fps,
            appointments=tuple(cues.seconds_to(frame) for frame in sorted(due)),
            cut=self._frames_until_cut(cues) / cues.fps if walker.cut else np.inf,
        )


def _harm(trail: Trail, others: list[Trail]) -> float:
    """Zero for a way that is clear: the sum of its deepest overlaps with each of the others."""
    return float(sum(CLEAR - each.gaps.min() for each in encounters(trail, others, CLEAR)))


def _shared_with_later(queue: list[_Planner], end: int) -> list[bool]:
    """For each, whether the lane of a later one starts (0) or ends (-1) too near to its own for both."""
    ends = np.array([each.lane.points[end] for each in queue])
    radii = np.array([each.walker.outline.radius for each in queue])
    shared = [False] * len(queue)
    for first, later in KDTree(ends).query_pairs(2 * radii.max()):
        shared[first] |= bool(np.linalg.norm(ends[first] - ends[later]) < radii[first] + radii[later])
    return shared


def _guessed_trail(walker: Walker, lane: Lane, seconds: float) -> Trail:
    """Its first `seconds` along the lane, at the pace of its first gait."""
    itinerary, fps = walker.itinerary(), walker.course.fps
    speed = walker.traits.pace * itinerary.zones[0].behaviour.pace * walker.size
    waits = walker.traits.delay + sum(stop.seconds for stop in itinerary.stops if not stop.place)
    along: Floats = np.linspace(0, min(speed * seconds, lane.length), GUESSED_POINTS)
    frames = walker.request.first_frame + fps * (waits + along / speed)
    hips = interpolate(along, lane.along, lane.points)
    if walker.course.terrain:
        heights = walker.course.terrain.heights(hips, walker.size)
        hips[:, 2] = np.where(np.isfinite(heights), heights, hips[:, 2])
    yaw = np.unwrap(np.angle(np.gradient(as_places(hips))))
    return Trail(walker.name, frames, hips, yaw, walker.outline, is_whole=False)


def _waits_in(dodge: Dodge, rehearsal: Rehearsal, lane: Lane) -> tuple[Wait, ...]:
    """One for each time that the dodge holds back, at the place where it is slowest."""
    waits = []
    for start, stop in runs(dodge.pace < 1):
        lost = float(STEP * (1 - dodge.pace[start:stop]).sum())
        frame = dodge.own[start + dodge.pace[start:stop].argmin()] * rehearsal.fps
        along = np.interp(frame, np.arange(len(rehearsal.along)), rehearsal.along)
        if lost > RESTARTING / 2:
            has_set_off = along - rehearsal.along[0] > BRAKING * rehearsal.size
            share = lane.drawn_share(float(along) / rehearsal.path.length) if has_set_off else 0.0
            waits.append(Wait(share, max(lost - RESTARTING / 2, SHORTEST_WAIT)))
    return tuple(waits)
