"""Pinned poses on a path.

The search through pins knows time but not distance. So up to the last pin it is told to do, at each time,
what a journey without pins does then. From that pin on, the search along the path takes over.
"""

from dataclasses import replace

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import IDLE
from ...maths.polyline import floor_distances
from ...maths.signals import smooth
from ...motion.route import plan_route
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .along_path import NEAR
from .costs import link_weights
from .gates import gates
from .journey import Journey, add_journey
from .pins import through_pins, timeline
from .request import Itinerary, Marker, RouteDraft, SearchRequest, Waypoint
from .schedule import judge_retiming, on_schedule

OVERRUN, ROUNDS = 1.08, 3  # the path lengths of travel that are worth another search, and how many at most
STEADY = 0.25  # seconds over which the track is smoothed, so that its sway does not count as travel
ON_COURSE = 0.1  # with travel within this share of the journey's, the last pin is at the journey's place
NO_WAY_ON = 1e6  # the cost of a node that does not lead to the wanted gait, which is still better than none


def pins_on_path(
    graph: SearchGraph, request: SearchRequest, itinerary: Itinerary, journey: Journey
) -> Steps[RouteDraft]:
    """The route through the pins and on to the path's end. `journey` is the one without pins."""
    pin, idle = request.pins[-1], graph.behaviours.named.get(IDLE)
    layout, length = itinerary.layout, itinerary.length
    met = {marker: seconds for marker, seconds in journey.markers.items() if marker.frame <= pin.frame}
    judge_retiming(request, met)  # for its refusals
    recorded = [0, *journey.markers.values()]
    asked = [0, *(request.seconds_to(marker.frame) for marker in journey.markers)]

    def retimed(seconds: float) -> float:
        """When a moment of the journey plays, once its markers are on their frames."""
        return float(np.interp(seconds, recorded, asked)) + max(seconds - recorded[-1], 0)

    def doing(seconds: float, place: float) -> Behaviour:
        stops = [visit.stop for visit in journey.visits if visit.begins <= seconds < visit.ends]
        return stops[0].behaviour if stops else itinerary.behaviour_at(place)

    starts, wanted = list(map(retimed, journey.seconds)), list(map(doing, journey.seconds, journey.places))
    due, arrival = request.seconds_to(pin.frame), retimed(journey.leaves(length))
    for _ in range(ROUNDS):  # idle from earlier each time, until the pins no longer carry it past the end
        count = int(np.searchsorted(starts, arrival))
        weights = timeline(graph, request.seed, [*starts[:count], arrival], [*wanted[:count], idle])
        draft = yield from through_pins(graph, request, weights, pin.frame)
        track = plan_route(draft.route, request.fps).track
        travelled = floor_distances(smooth(track.position, STEADY * request.fps))[-1] / graph.size
        if travelled < OVERRUN * length or idle is None:
            break
        arrival = min(arrival, due) - (travelled - length) / itinerary.zones[-1].behaviour.pace

    passed = [
        Waypoint(retimed(visit.middle), layout.share(visit.stop.place), is_stop=True)
        for visit in journey.visits
    ]
    passed += [Waypoint(request.seconds_to(marker.frame), marker.share) for marker in met]
    shown, own = [0, *map(request.seconds_to, draft.times)], [0, *draft.times.values()]
    draft.waypoints = [
        each._replace(seconds=float(np.interp(each.seconds, shown, own)))
        for each in passed
        if each.seconds <= due
    ]
    expected = min(float(np.interp(due, starts, journey.places)), length)
    place = expected if abs(travelled - expected) < ON_COURSE * expected else min(travelled, length)
    place = max([place, *(layout.place(each.share) for each in draft.waypoints)])
    draft.waypoints.append(Waypoint(draft.seconds, layout.share(place)))
    stops = tuple(visit.stop for visit in journey.visits if retimed(visit.middle) > due)
    markers = [marker for marker in journey.markers if marker not in met]
    if length - place >= NEAR or stops or markers:
        yield from _go_on(graph, request, replace(itinerary, stops=stops), markers, draft, place)
    return draft


def from_first_pin(
    graph: SearchGraph, request: SearchRequest, itinerary: Itinerary, markers: list[Marker]
) -> Steps[RouteDraft]:
    """The route for a request whose only pin is on its first frame."""
    draft = RouteDraft()
    yield from _go_on(graph, request, itinerary, markers, draft, 0.0)
    return draft


def _go_on(
    graph: SearchGraph,
    request: SearchRequest,
    itinerary: Itinerary,
    markers: list[Marker],
    draft: RouteDraft,
    place: float,
) -> Steps[None]:
    """Add the journey from the last pin, which is at `place`, to the draft that ends on that pin."""
    pin, wanted = request.pins[-1], itinerary.behaviour_at(place)
    out = next(gates(graph, pin, leaving=True))
    onwards = graph.tree(link_weights(graph, wanted), np.flatnonzero(wanted.members), inward=True)
    node = int((out.costs + np.minimum(onwards.cost, NO_WAY_ON)).argmin())
    if not np.isfinite(out.costs[node]):
        raise graph.refusal(f"No transition leads on from the pin on frame {pin.frame}.")
    draft.route += out.pieces(node)
    rest = replace(request, first_frame=pin.frame)
    journey = yield from on_schedule(graph, itinerary, rest, markers, place, node)
    draft.unmet += judge_retiming(rest, journey.markers, began=-out.seconds)
    add_journey(graph, draft, itinerary, journey)
