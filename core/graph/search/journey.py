"""A walk along a whole path: segments of travel, and the stops between them."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import RUN, WALK
from ...arrays import Floats
from ...errors import RestrideError
from ...maths.signals import running_sum
from ...motion.cues import UnmetCue
from ...motion.gravity import running
from ...motion.route import check_length
from ...path.limits import STOPPING, usual_ability
from ...path.tempo import Cruise
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .along_path import NEAR, PathSegment, walk_along
from .corners import CORNER_GAP, corner_places, library_gravity, recorded_turns
from .request import Itinerary, Layout, Marker, RouteDraft, SearchRequest, Stop, Waypoint, Zone
from .stops import make_stop, walk_at_stop

LEAST_SHARE, SHORTEST_ZONE = 0.75, 3.0  # less of its behaviour is a warning, in a zone of so many body sizes
PHASE_WAIT = 0.4  # body sizes that a blend waits for the feet to be in phase, on average
MOST_RUN_UP = 0.25  # of the way to the next zone, stop or end
CRUISING = 0.75  # of a gait's pace: slower motion is a start, a stop or a turn
CADENCE_EASING = 0.2  # seconds


class StopVisit(NamedTuple):
    stop: Stop
    begins: float  # seconds
    ends: float

    @property
    def middle(self) -> float:
        return (self.begins + self.ends) / 2


@dataclass(frozen=True)
class Journey:
    walk: list[int]
    seconds: Floats  # (edges + 1,), at the zones' tempos
    places: Floats  # (edges + 1,): the walk may go on past the path's end
    visits: list[StopVisit]
    markers: dict[Marker, float] = field(default_factory=dict)  # the seconds at which it meets each

    def reaches(self, place: float) -> float:
        """The seconds at which it first gets to `place`."""
        at = min(int(np.searchsorted(self.places, place - 1e-9)), len(self.places) - 1)
        step = slice(max(at - 1, 0), at + 1)
        return float(np.interp(place, self.places[step], self.seconds[step]))

    def leaves(self, place: float) -> float:
        """The seconds at which it is last at `place`."""
        there = [visit.ends for visit in self.visits if abs(visit.stop.place - place) < NEAR]
        return max([self.reaches(place), *there])


def read_itinerary(graph: SearchGraph, request: SearchRequest, layout: Layout, slowing: float) -> Itinerary:
    """The request's stretches as zones and stops. After a stop, the zone before it goes on."""
    length, zones, stops = layout.length, dict[float, Zone](), []
    for stretch in request.stretches:
        place = layout.place(stretch.share)
        wanted = graph.behaviours[stretch.label] if stretch.label else usual_gait(graph)
        if not wanted.pace and wanted.name in (WALK, RUN):
            raise RestrideError(
                f"What is labelled '{wanted.name}' goes nowhere: its hips stay put, and its feet do not walk "
                "in place. Label a clip that travels."
            )
        if not wanted.pace:
            stops.append(make_stop(graph, place, wanted, stretch.seconds).after(stretch.elapsed))
        elif stretch.share < 1:  # the last at a place wins
            zones[place] = Zone(place, wanted, free=not stretch.label, share=stretch.share)
    if 0 not in zones:
        zones = {0: Zone(0, usual_gait(graph), free=True)} | zones
    fastest = max(zone.behaviour.pace for zone in zones.values())
    fastest *= max((tempo.cadence for tempo in layout.tempos), default=1)
    check_length((length / fastest + sum(stop.seconds for stop in stops)) * request.fps)
    itinerary = Itinerary(layout, tuple(zones.values()), tuple(stops), request.seed, slowing)
    return _with_tempos(_with_run_ups(graph, itinerary) if slowing else itinerary)


def _with_tempos(itinerary: Itinerary) -> Itinerary:
    """The itinerary with a zone starting at each of its layout's tempos, and each zone at its tempo."""
    for tempo in itinerary.layout.tempos:
        start = itinerary.layout.place(tempo.share)
        itinerary = itinerary.split(start)
        zones = (_at_tempo(zone, tempo) if zone.start >= start else zone for zone in itinerary.zones)
        itinerary = replace(itinerary, zones=tuple(zones))
    return itinerary


def _at_tempo(zone: Zone, tempo: Cruise) -> Zone:
    """The zone at a tempo. The gait's usual pace draws the search too, so it aims as far again beyond."""
    return replace(zone, tempo=tempo, pace=tempo.pace**2 / zone.behaviour.pace)


def _with_run_ups(graph: SearchGraph, itinerary: Itinerary) -> Itinerary:
    """The itinerary with each quicker gait reaching into the slower one's zone beside it.

    The speed is then half way at the border that the user gave.
    """
    layout, gravity = itinerary.layout, library_gravity(graph) / graph.size
    zones, ends = [itinerary.zones[0]], layout.distance(np.array([end for _, end in itinerary.zone_ends()]))
    fixed = np.array([0, *ends, *layout.distance(np.array([stop.place for stop in itinerary.stops]))])
    for index, (before, zone) in enumerate(pairwise(itinerary.zones)):
        slow, quick = sorted([before.behaviour.pace, zone.behaviour.pace])
        push = usual_ability(running(np.array(quick), gravity, 1), gravity)[1]
        if before.behaviour.pace > zone.behaviour.pace:
            push = np.minimum(push, STOPPING * gravity)
        # Half way is the geometric mean of the two paces.
        to_half_way = float((slow * quick - slow**2) / (2 * push))
        wait = PHASE_WAIT if quick > slow else 0.0
        run_up = itinerary.slowing * graph.size * (to_half_way + wait)
        gaps = np.sort(np.abs(fixed - ends[index]))
        room = MOST_RUN_UP * gaps[1]  # the least gap is that of this border to itself
        start = ends[index] + np.sign(before.behaviour.pace - zone.behaviour.pace) * min(run_up, room)
        zones.append(replace(zone, start=float(np.interp(start, layout.distances, layout.places))))
    return replace(itinerary, zones=tuple(zones))


def usual_gait(graph: SearchGraph) -> Behaviour:
    """The behaviour for a way on which the user has named none."""
    named = graph.behaviours.named
    for name in (WALK, RUN, *named):
        if name in named and named[name].pace:
            return named[name]
    raise RestrideError(
        "No clip walks or runs: none travels forwards and upright. Add one that does, or give a clip "
        "that travels a behaviour of your own."
    )


def make_journey(graph: SearchGraph, itinerary: Itinerary, place: float, node: int | None) -> Steps[Journey]:
    """The journey from `place` to the path's end, beginning on `node` if there is one."""
    walk, places, stays = list[int](), [place], []
    for index, stop in enumerate(itinerary.stops):
        goal = place if stop.has_begun else max(stop.place, place)
        at_start = node is None and goal - place < NEAR
        at_end = index == len(itinerary.stops) - 1 and itinerary.length - goal < NEAR
        before = None if at_start else itinerary.behaviour_at(goal - 1e-6)
        after = None if at_end else itinerary.behaviour_at(goal)
        there = node if goal - place < NEAR and (index == 0 or stop.has_begun) else None
        stay = yield from walk_at_stop(graph, stop, before, after, itinerary.seed + index, there)
        if not at_start:
            part = yield from _travel(graph, PathSegment(itinerary, place, goal, node, stay.first), stop)
            # Path editing will stretch the strides to end at the stop.
            travelled = np.cumsum(graph.advance[part])
            places += list(place + travelled * (goal - place) / travelled.max(initial=1e-9))
            walk += part
        places[-1] = goal
        places += [goal] * len(stay.edges)
        stays.append((stop, len(walk), len(walk) + len(stay.edges)))
        walk, place, node = walk + stay.edges, goal, stay.last
    if node is None or itinerary.length - place >= NEAR:
        part = yield from _travel(graph, PathSegment(itinerary, place, itinerary.length, node), None)
        places += list(place + np.cumsum(graph.advance[part]))
        walk += part
    seconds = running_sum(graph.seconds[walk] / _cadences(graph, itinerary, walk, np.array(places)))
    visits = [StopVisit(stop, seconds[first], seconds[last]) for stop, first, last in stays]
    return Journey(walk, seconds, np.array(places), visits)


def _cadences(graph: SearchGraph, itinerary: Itinerary, walk: list[int], places: Floats) -> Floats:
    """(edges,): how quickly each plays. A speed that the user gave is met by the clips that were chosen."""
    cadences, seconds, advance = np.ones(len(walk)), graph.seconds[walk], graph.advance[walk]
    travels, zones = np.diff(places) > 0, itinerary.zone_at((places[1:] + places[:-1]) / 2)
    if all(zone.tempo.is_own for zone in itinerary.zones) or not travels.any():
        return cadences
    for index, zone in enumerate(itinerary.zones):
        own, tempo = travels & (zones == index), zone.tempo
        cruising = own & (advance > CRUISING * (tempo.pace or zone.behaviour.pace) * seconds)
        cadences[own] = tempo.cadence
        if tempo.speed and cruising.any():
            pace = np.average(advance[cruising] / seconds[cruising], weights=advance[cruising])
            cadences[own] = tempo.speed / tempo.stride / pace
    ticks = np.maximum(np.rint(graph.edges.ticks[walk]), 1).astype(int)
    eased = gaussian_filter1d(np.repeat(cadences, ticks), CADENCE_EASING * graph.nodes.rate)
    return np.where(travels, np.add.reduceat(eased, np.cumsum(ticks) - ticks) / ticks, 1)


def _travel(graph: SearchGraph, segment: PathSegment, stop: Stop | None) -> Steps[list[int]]:
    """The walk along a segment, which may end in a stop. If there is none, the refusal says why."""
    walk = yield from walk_along(graph, segment)
    if walk is not None:
        return walk
    first, last = segment.itinerary.zone_at(np.array([segment.start, segment.end]))
    names = dict.fromkeys(f"'{zone.behaviour.name}'" for zone in segment.itinerary.zones[first : last + 1])
    ending = f" and end in '{stop.behaviour.name}'" if stop else ""
    raise graph.refusal(
        f"No transitions keep up {' and '.join(names)} for this length of the curve{ending}: the clips hold "
        "no whole stride that can repeat, or are too unlike each other."
    )


def add_journey(graph: SearchGraph, draft: RouteDraft, itinerary: Itinerary, journey: Journey) -> None:
    """End the draft with a journey, and warn of each zone that has too little of its behaviour."""
    began, length, walk = draft.seconds, itinerary.length, np.array(journey.walk, int)
    draft.route += graph.pieces(journey.walk)
    draft.clock = began + journey.seconds, began + running_sum(graph.seconds[walk])
    draft.end = began + journey.leaves(length)
    share_of = itinerary.layout.share
    for visit in journey.visits:
        draft.stays.append((began + visit.begins, began + visit.ends))
        draft.waypoints.append(Waypoint(began + visit.middle, share_of(visit.stop.place), is_stop=True))
    # A corner is tied to its place, unless it is near a place that is taken by an end, a stop or a marker.
    taken = [journey.places[0], length, *(visit.stop.place for visit in journey.visits)]
    taken += [itinerary.layout.place(marker.share) for marker in journey.markers]
    for corner in corner_places(graph, itinerary):
        if corner > taken[0] and np.abs(np.subtract(taken, corner)).min() > CORNER_GAP:
            draft.waypoints.append(Waypoint(began + journey.reaches(corner), share_of(corner)))
    for marker, seconds in journey.markers.items():
        draft.times[marker.frame] = began + seconds
        draft.waypoints.append(Waypoint(began + seconds, marker.share))
    middles = (journey.places[1:] + journey.places[:-1]) / 2
    for zone, end in itinerary.zone_ends():
        inside = np.where((middles >= zone.start) & (middles < end), np.diff(journey.places), 0)
        if not zone.free and inside.sum() > SHORTEST_ZONE:
            name = zone.behaviour.name
            members = zone.behaviour.members | recorded_turns(graph, zone.behaviour)
            right = graph.summed(members.astype(float), walk) / graph.edges[walk].ticks
            if (share := np.average(right, weights=inside)) < LEAST_SHARE:
                message = (
                    f"The '{name}' at {zone.share:.0%} of the curve plays for only {share:.0%} of its way. "
                    "Lengthen it, or add clips that lead into and out of that behaviour."
                )
                draft.unmet.append(UnmetCue("GAIT", message, zone.share))
