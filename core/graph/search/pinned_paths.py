"""Pinned poses on a path."""

from dataclasses import replace

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import IDLE
from ...arrays import Floats
from ...maths.polyline import Path, floor_distances
from ...maths.signals import smooth
from ...motion.route import plan_route
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .gates import gates
from .journey import NEAR, Itinerary, Journey, extended
from .pins import through_pins, timeline
from .prices import link_weights
from .request import Marker, RouteDraft, SearchRequest
from .schedule import judge_retiming, on_schedule
from .trees import grow


def pinned_along(
    network: SearchGraph,
    request: SearchRequest,
    path: Path,
    plan: Itinerary,
    markers: list[Marker],
    journey: Journey,
    times: list[float],
) -> Steps[RouteDraft]:
    """Up to the last pin, do what the journey without pins does at each time; then search on from there."""
    pin, resting = request.pins[-1], network.behaviours.named.get(IDLE)
    due = request.seconds_to(pin.frame)
    clock = np.array(
        [(0, 0), *((time, request.seconds_to(m.frame)) for time, m in zip(times, markers, strict=True))]
    )

    def shown(seconds: Floats) -> Floats:
        """The journey's seconds, after retiming for the markers."""
        return np.interp(seconds, *clock.T) + np.maximum(seconds - clock[-1, 0], 0)

    wanted: list[Behaviour | None] = [plan.behaviour_at(place) for place in journey.places]
    for first, last, stop in journey.stops:
        wanted = [
            stop.behaviour if first <= at < last else each
            for at, each in zip(journey.seconds, wanted, strict=True)
        ]
    starts, end = shown(journey.seconds), float(shown(np.array(journey.leaves(plan.length))))
    expected = min(float(np.interp(due, starts, journey.places)), plan.length)
    for _ in range(3):  # stand at the end, from earlier each time, until the pins no longer carry it past
        count = int(np.searchsorted(starts, end))
        weights = timeline(network, request.seed, [*starts[:count], end], [*wanted[:count], resting])
        draft = yield from through_pins(network, request, weights, pin.frame)
        track = plan_route(draft.route, request.fps).track
        gone = floor_distances(smooth(track.position, 0.25 * request.fps))[-1] / network.size
        if gone < 1.08 * plan.length or resting is None:
            break
        end = min(end, due) - (gone - plan.length) / plan.zones[-1].behaviour.pace
    place = expected if abs(gone - expected) < 0.1 * expected else min(gone, plan.length)
    beats = np.array([(request.first_frame, 0), *(beat[::-1] for beat in draft.beats)]).T
    passed = [
        (request.first_frame + float(shown(np.array(a + b) / 2)) * request.fps, s.place / plan.length)
        for a, b, s in journey.stops
    ]
    passed += [(marker.frame, marker.share) for marker in markers]
    draft.places = [(float(np.interp(frame, *beats)), share) for frame, share in passed if frame <= pin.frame]
    place = max([place, *(share * plan.length for _, share in draft.places)])
    draft.places.append((draft.seconds, place / plan.length))
    stops = tuple(stop for first, last, stop in journey.stops if shown(np.array(first + last) / 2) > due)
    later = [marker for marker in markers if marker.frame > pin.frame]
    if plan.length - place < NEAR and not stops and not later:
        return draft
    return (yield from _after_pins(network, request, path, replace(plan, stops=stops), later, draft, place))


def _after_pins(
    network: SearchGraph,
    request: SearchRequest,
    path: Path,
    plan: Itinerary,
    markers: list[Marker],
    draft: RouteDraft,
    place: float,
) -> Steps[RouteDraft]:
    pin, wanted = request.pins[-1], plan.behaviour_at(place)
    out = next(gates(network, pin, leaving=True))
    onwards = grow(network, link_weights(network, wanted), np.flatnonzero(wanted.members), inward=True)
    node, pinned_at = int((out.costs + np.minimum(onwards.cost, 1e6)).argmin()), draft.seconds
    if not np.isfinite(out.costs[node]):
        raise network.stuck(f"No transition leads on from the pin on frame {pin.frame}.")
    draft.route += out.pieces(node)
    rest = replace(request, first_frame=pin.frame)
    journey, times = yield from on_schedule(network, path, plan, rest, markers, place, node)
    times = [draft.seconds + time for time in times]
    draft.warnings += judge_retiming(rest, markers, [time - pinned_at for time in times])
    draft.meet(markers, times)
    return extended(network, draft, plan, journey)
