"""One walker of a crowd, and its motion along its lane with nobody in its way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..adjust.bending import bend
from ..analysis.gaits import IDLE
from ..graph.build.search_graph import SearchGraph
from ..graph.search.composing import compose
from ..graph.search.journey import read_itinerary
from ..graph.search.laying import lay
from ..graph.search.request import Itinerary, Layout, SearchRequest, Speed, Stretch
from ..maths.polyline import path_through
from ..maths.rotations import norm
from ..motion.body import Body
from ..motion.course import Course
from ..motion.footprint import footprint_around
from ..motion.plan import Plan
from ..path.pivots import find_way
from ..steps import Steps
from .lanes import Lane
from .obstacles import Obstacles
from .outline import Outline
from .sizes import own_course
from .variety import WalkerTraits

LONGEST_LEAD = 1.8  # body sizes: a walker that is under way on its first frame set off up to this far back
CREEPING = 0.45  # of its speed, at which a walker with no idle clip lets time pass


@dataclass(frozen=True, eq=False)
class Walker:
    name: str
    curve: str  # its curve's name
    body: Body
    graph: SearchGraph
    request: SearchRequest  # the user's cues, on the drawn curve
    course: Course  # in the world, with the drawn curve as its path
    obstacles: Obstacles | None
    traits: WalkerTraits
    cut: int | None = None  # how many frames it has, if it need not get to the end of its curve

    @property
    def size(self) -> float:
        """As it shows."""
        return self.graph.size * self.traits.scale

    @property
    def can_idle(self) -> bool:
        return IDLE in self.graph.behaviours.named

    @property
    def late_frames(self) -> int:
        """How much later its result starts. Who can idle waits within the result instead."""
        return 0 if self.can_idle else round(self.traits.delay * self.course.fps)

    @property
    def is_timed(self) -> bool:
        """Whether the user has said when it must be somewhere, which leaves it no pace of its own."""
        return bool(self.request.markers or self.request.frames)

    @property
    def can_stop_at_end(self) -> bool:
        """Whether it has an idle to end in, and the user has not said how or when it ends."""
        request = self.request
        if not self.can_idle or self.cut or request.frames:
            return False
        shares = [each.share for each in request.markers] + [each.share for each in request.stretches]
        return all(share < 1 for share in shares)

    def itinerary(self) -> Itinerary:
        way, size = find_way(self.course, [], []), self.size
        ends = np.array([0, way.path.length])
        return read_itinerary(self.graph, self.request, Layout(way, size, ends / size, ends), 0)

    @cached_property
    def outline(self) -> Outline:
        """As it shows, from its mean pose in the plainest clip of its first gait."""
        graph, gait = self.graph, self.itinerary().zones[0].behaviour
        plainest = np.where(gait.members, gait.oddness, np.inf).argmin()
        clip = graph.nodes.clips[graph.nodes.clip[plainest]]
        over_feet = Outline.of(footprint_around(clip.feet.mean(axis=0), graph.size), graph.size)
        ahead = self.body.points(clip)[..., 0].mean(axis=0)
        return over_feet.covering(ahead).scaled(self.traits.scale)


class Wait(NamedTuple):
    share: float  # of the drawn curve
    seconds: float


class LaneMotion(NamedTuple):
    """In the body's own units, which are the world's over the walker's scale."""

    plan: Plan
    cues: SearchRequest  # all that it was asked for, on the drawn curve
    lane: Lane  # in the world


def rehearse(walker: Walker, lane: Lane, waits: tuple[Wait, ...] = ()) -> Steps[LaneMotion]:
    """Its motion along `lane` at its own pace, as `synthesize` would make it."""
    scale, cues = walker.traits.scale, _cues(walker, waits)
    stands_first = any(
        each.label and not walker.graph.behaviours[each.label].pace and not lane.own_share(each.share)
        for each in cues.stretches
    )
    # Every search would begin on the same foot, so it begins behind the start, and that part is dropped.
    lead = 0.0 if stands_first or walker.is_timed else walker.traits.phase * LONGEST_LEAD * walker.size
    lane = lane.between(-lead, lane.length)
    drawn = walker.course.path
    path = drawn if drawn and lane.points is drawn.points else path_through(lane.points)
    course = own_course(replace(walker.course, path=path), scale)
    plan = lay((yield from compose(walker.graph, lane.carried(cues), course)), course)
    if lead and plan.bending:
        away = norm(bend(plan, course).track.position[:, :2] - lane.at(np.array([lead]))[:, :2] / scale)
        is_early = plan.bending.distance < lead / scale + course.size  # a lane may come back to its start
        at_start = int(np.where(is_early, away, np.inf).argmin())
        plan = plan[min(at_start, len(plan) - 2) :]
    # The speeds are not the user's, so it is no fault if a corner keeps the walker below one.
    excused = {cue.message for cue in plan.unmet if cue.kind == "SPEED"}
    warnings = tuple(each for each in plan.warnings if each not in excused)
    unmet = tuple(
        cue._replace(share=lane.drawn_share(cue.share)) for cue in plan.unmet if cue.message not in excused
    )
    return LaneMotion(replace(plan, warnings=warnings, unmet=unmet), cues, lane)


def _cues(walker: Walker, waits: tuple[Wait, ...]) -> SearchRequest:
    """The user's request, with the walker's pace, its delay and its waits."""
    request, traits, late = walker.request, walker.traits, walker.late_frames
    itinerary = walker.itinerary()
    pace = 1.0 if walker.is_timed else traits.pace
    own = {zone.share: pace * zone.behaviour.pace * walker.graph.size for zone in itinerary.zones}
    speeds = dict(own) if pace != 1 else {}
    stretches = list(request.stretches)
    if walker.can_idle:
        stops = [Wait(0.0, traits.delay), *waits] if traits.delay else waits
        stretches += [Stretch(share, IDLE, seconds) for share, seconds in stops]
    else:
        # It creeps over the way before each wait. What that way is too short for, it loses by starting later.
        length, earlier = itinerary.length * walker.graph.size, 0.0
        for share, seconds in sorted(waits):
            speed = own[max(start for start in own if start <= share)]
            lost_over_lane = (1 / CREEPING - 1) * length / speed  # seconds
            begins = max(share - seconds / lost_over_lane, earlier)
            late += round((seconds - (share - begins) * lost_over_lane) * request.fps)
            if begins < share:
                speeds[begins], speeds[share] = CREEPING * speed, speed
            earlier = share
    return replace(
        request,
        first_frame=request.first_frame + late,
        frames=request.frames and max(request.frames - late, 2),
        stretches=tuple(sorted(stretches, key=lambda each: each.share)),
        speeds=tuple(Speed(share, speeds[share]) for share in sorted(speeds)),
    )
