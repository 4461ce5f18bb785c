"""Which of the searches answers a request, and how they combine."""

from dataclasses import replace

import numpy as np

from ...errors import RestrideError
from ...maths.polyline import Path
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .free import wander
from .journey import NEAR, extended, read_itinerary
from .pinned_paths import pinned_along
from .pins import through_pins, timeline
from .request import Marker, RouteDraft, SearchRequest
from .schedule import judge_retiming, on_schedule


def draft_route(network: SearchGraph, request: SearchRequest, path: Path | None) -> Steps[RouteDraft]:
    if path is not None:
        return (yield from _along(network, request, path))
    last = max([request.first_frame + (request.frames or 1) - 1, *(pin.frame for pin in request.pins)])
    if not request.pins and (not request.stretches or last == request.first_frame):
        return (yield from wander(network, request, request.frames or 1))
    # With no curve, a stretch's share is one of the time.
    starts = [each.share * request.seconds_to(last) for each in request.stretches]
    wanted = [network.behaviours[each.label] if each.label else None for each in request.stretches]
    weights = timeline(network, request.seed, [0, *starts], [None, *wanted])
    return (yield from through_pins(network, request, weights, last))


def _along(network: SearchGraph, request: SearchRequest, path: Path) -> Steps[RouteDraft]:
    plan, markers = read_itinerary(network, request, path.length / network.size), list(request.markers)
    if request.frames:
        markers.append(Marker(1.0, request.first_frame + request.frames - 1))
        # The frames are those of the whole result, so a stop at the end comes out of them.
        closing = sum(stop.seconds for stop in plan.stops if plan.length - stop.place < NEAR)
        markers[-1:-1] = [Marker(1.0, markers[-1].frame - round(closing * request.fps))] if closing else []
    frames = [request.first_frame, *(marker.frame for marker in markers)]
    if np.diff(frames).min(initial=1) < 1:
        raise RestrideError(
            f"{request.frames} frames end before the last marker or stop. Ask for more, or for none."
        )
    journey, times = yield from on_schedule(network, path, plan, request, markers)
    if request.pins:
        early = sum(marker.frame <= request.pins[-1].frame for marker in markers)
        judge_retiming(request, markers[:early], times[:early])
        return (yield from pinned_along(network, request, path, plan, markers, journey, times))
    draft = RouteDraft(warnings=judge_retiming(request, markers, times))
    draft.meet(markers, times)
    draft = extended(network, draft, plan, journey)
    return replace(draft, end=times[-1]) if request.frames else draft
