"""Meeting markers on time: first by waiting, gait and choice of steps, and only then by retiming."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.gaits import IDLE, RUN
from ...errors import RestrideError
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .along_path import NEAR
from .journey import Journey, make_journey
from .request import Itinerary, Marker, SearchRequest, Stop

ROUNDS = 5  # searches, at most
ON_TIME, NOTICEABLE = 0.04, 0.15  # shares of retiming: worth another search, and worth a warning
SLOWEST, FASTEST = 0.4, 1.4  # playback rates, beyond which a marker is refused
WAIT_BELOW, RUN_ABOVE = 0.78, 1.2  # the speed that a marker needs, over the gait's pace
SHORTEST_WAIT, RESTARTING = 0.1, 1.0  # seconds; stopping and starting again take the latter by themselves


def on_schedule(
    graph: SearchGraph,
    itinerary: Itinerary,
    request: SearchRequest,
    markers: Sequence[Marker],
    place: float = 0.0,
    node: int | None = None,
) -> Steps[Journey]:
    """The journey from `place`, and perhaps from `node`, that needs the least retiming to meet `markers`.

    Each round aims for the time that the markers allow, corrected by what the earlier rounds missed it by.
    """
    spans = list(pairwise([place, *(max(itinerary.layout.place(marker.share), place) for marker in markers)]))
    allowed = np.diff([0.0, *(request.seconds_to(marker.frame) for marker in markers)])
    corrections, journeys, errors = np.zeros(len(markers)), [], []
    for _ in range(ROUNDS):
        paced = itinerary
        for (start, end), seconds, correction in zip(spans, allowed, corrections, strict=True):
            paced = _paced(graph, paced, start, end, seconds, correction)
        journey = yield from make_journey(graph, paced, place, node)
        times = [0.0]
        for (start, end), seconds in zip(spans, allowed, strict=True):
            standing = end - start < NEAR  # then any moment of the stop there will do
            times.append(min(journey.leaves(end), times[-1] + seconds) if standing else journey.reaches(end))
        taken = np.maximum(np.diff(times), 1e-3)
        misses = np.abs(np.log(taken / allowed))
        journeys.append(replace(journey, markers=dict(zip(markers, times[1:], strict=True))))
        errors.append(misses @ misses)
        if (misses < ON_TIME).all():
            break
        corrections += allowed - taken
    return journeys[int(np.argmin(errors))]


def _paced(
    graph: SearchGraph, itinerary: Itinerary, start: float, end: float, seconds: float, correction: float
) -> Itinerary:
    """The itinerary, changed between two places so that it should take `seconds` plus `correction` there.

    The correction has no say in whether to wait, or the rounds would swing between waiting and not.
    """
    idle, run = graph.behaviours.named.get(IDLE), graph.behaviours.named.get(RUN)
    itinerary = _split(_split(itinerary, start), end)
    first, last = start - NEAR, max(end - NEAR, start + NEAR)
    seconds -= sum(stop.seconds for stop in itinerary.stops if first < stop.place < last)

    def needed() -> float:
        own = [(zone, until) for zone, until in itinerary.zone_ends() if start <= zone.start < end]
        return sum((until - zone.start) / zone.behaviour.pace for zone, until in own)

    if idle and (needed() < min(WAIT_BELOW * seconds, seconds - RESTARTING) or end - start < NEAR):
        wait = Stop(start, idle, max(seconds + correction - needed(), SHORTEST_WAIT))
        stops = sorted([*itinerary.stops, wait], key=lambda stop: stop.place)
        itinerary, seconds = replace(itinerary, stops=tuple(stops)), seconds - wait.seconds
    seconds += correction
    if run and run.pace and needed() > RUN_ABOVE * seconds:
        for zone, until in reversed(itinerary.zone_ends()):
            saving = 1 / zone.behaviour.pace - 1 / run.pace  # seconds for each body size that is run
            if start <= zone.start < end and zone.free and saving > 0 and needed() > seconds:
                runs_from = max(zone.start, until - (needed() - seconds) / saving)
                zones = _split(itinerary, runs_from).zones
                zones = tuple(replace(z, behaviour=run) if z.start == runs_from else z for z in zones)
                itinerary = replace(itinerary, zones=zones)
    haste, zones = needed() / max(seconds, 1e-3), itinerary.zones
    zones = tuple(replace(z, pace=haste * z.behaviour.pace) if start <= z.start < end else z for z in zones)
    return replace(itinerary, zones=zones)


def _split(itinerary: Itinerary, place: float) -> Itinerary:
    """The same, with a zone that starts at `place`."""
    zones, index = list(itinerary.zones), int(itinerary.zone_at(place))
    if zones[index].start != place:
        zones.insert(index + 1, replace(zones[index], start=place))
    return replace(itinerary, zones=tuple(zones))


def judge_retiming(request: SearchRequest, times: Mapping[Marker, float], began: float = 0.0) -> list[str]:
    """Warnings for retiming that shows, and a refusal for more. `began` is the time on the first frame."""
    warnings, frame, before = [], request.first_frame, began
    for marker, time in times.items():
        frames = (time - before) * request.fps
        rate, name = frames / (marker.frame - frame), f"The marker at {marker.share:.0%} of the curve"
        if rate > FASTEST:
            raise RestrideError(
                f"{name} cannot be reached by frame {marker.frame}: the way there takes until about frame "
                f"{frame + round(frames)}. Move the marker, shorten a stop, or ask for a faster behaviour."
            )
        if rate < SLOWEST:
            raise RestrideError(
                f"{name} is reached on about frame {frame + round(frames)}, long before frame "
                f"{marker.frame}, and no clip is idle to wait with. Add one, or move the marker."
            )
        if abs(rate - 1) > NOTICEABLE:
            warnings.append(
                f"{name} needs frames {frame} to {marker.frame} played at {rate:.0%} of their speed."
            )
        frame, before = marker.frame, time
    return warnings
