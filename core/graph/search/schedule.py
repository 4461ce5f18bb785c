"""Being at places on time: first by waiting, gait and choice of steps, and only then by retiming."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...analysis.gaits import IDLE, RUN
from ...errors import RestrideError
from ...maths.polyline import Path
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .journey import NEAR, Itinerary, Journey, make_journey
from .request import Marker, SearchRequest
from .segments import Zone
from .stops import Stop

ROUNDS = 5
ON_TIME = 0.04  # the retiming that is not worth another search
NOTICEABLE, FASTEST, SLOWEST = 0.15, 1.4, 0.4  # of retiming
HURRIED, DAWDLING = 1.2, 0.78  # shares of a gait's pace, beyond which to run, or to wait
SHORTEST_WAIT, RESTARTING = 0.1, 1.0  # seconds; stopping and starting again take the latter by themselves


def on_schedule(
    network: SearchGraph,
    path: Path,
    plan: Itinerary,
    request: SearchRequest,
    markers: Sequence[Marker],
    begin: float = 0.0,
    node: int | None = None,
) -> Steps[tuple[Journey, list[float]]]:
    """A journey from the place `begin` and perhaps a `node`, and its seconds at each marker."""
    if not markers:
        return (yield from make_journey(network, path, plan, request.seed, begin, node)), []
    places = np.maximum([0, *(marker.share * plan.length for marker in markers)], begin)
    allowed = np.diff([0, *(request.seconds_to(marker.frame) for marker in markers)])
    budgets, tries = allowed.astype(float), []
    for _ in range(ROUNDS):
        paced = plan
        for start, stop, own, budget in zip(places, places[1:], allowed, budgets, strict=False):
            paced = _paced(network, paced, start, stop, own, budget - own)
        journey = yield from make_journey(network, path, paced, request.seed, begin, node)
        times = [0.0]
        for (before, place), seconds in zip(pairwise(places), allowed, strict=True):
            staying = min(journey.leaves(place), times[-1] + seconds)
            times.append(staying if place - before < NEAR else journey.reaches(place))
        taken = np.maximum(np.diff(times), 1e-3)
        misses = np.abs(np.log(taken / allowed))
        tries.append((float(misses @ misses), journey, times[1:]))
        if misses.max() < ON_TIME:
            break
        budgets = np.clip(budgets + (allowed - taken) * (misses > ON_TIME / 2), 0.3 * allowed, 2 * allowed)
    return min(tries, key=lambda each: each[0])[1:]


def _paced(
    network: SearchGraph, plan: Itinerary, start: float, stop: float, seconds: float, more: float
) -> Itinerary:
    """The itinerary, changed between two places so that it should take so many `seconds` there.

    Earlier tries ask for `more`. That has no say in whether to wait, or the tries would swing about it.
    """
    named = network.behaviours.named
    zones = _cut(_cut(list(plan.zones), start), stop)
    passed = (start - NEAR, max(stop - NEAR, start + NEAR))
    seconds -= sum(each.seconds for each in plan.stops if passed[0] < each.place < passed[1])

    def inside() -> list[tuple[Zone, float]]:
        ends = [zone.start for zone in zones[1:]] + [plan.length]
        return [
            (zone, end - zone.start)
            for zone, end in zip(zones, ends, strict=True)
            if start <= zone.start < stop
        ]

    def needed() -> float:
        return sum(length / zone.behaviour.pace for zone, length in inside())

    if IDLE in named and (needed() < min(DAWDLING * seconds, seconds - RESTARTING) or stop - start < NEAR):
        wait = Stop(start, named[IDLE], max(seconds + more - needed(), SHORTEST_WAIT))
        plan = replace(plan, stops=tuple(sorted([*plan.stops, wait], key=lambda each: each.place)))
        seconds -= wait.seconds
    seconds += more
    if needed() > HURRIED * seconds and RUN in named and named[RUN].pace:
        for zone, length in inside()[::-1]:
            gain = 1 / zone.behaviour.pace - 1 / named[RUN].pace
            if zone.free and gain > 0 and needed() > seconds:
                begins = zone.start + max(0, length - (needed() - seconds) / gain)
                zones = [
                    replace(z, behaviour=named[RUN]) if z.start == begins else z for z in _cut(zones, begins)
                ]
    haste = float(np.clip(needed() / max(seconds, 1e-3), 0.5, 2))
    paced = (replace(z, pace=haste * z.behaviour.pace) if start <= z.start < stop else z for z in zones)
    return replace(plan, zones=tuple(paced))


def _cut(zones: list[Zone], place: float) -> list[Zone]:
    """With one that starts at `place`."""
    before = [zone for zone in zones if zone.start <= place]
    if before[-1].start == place:
        return zones
    return [*before, replace(before[-1], start=place), *zones[len(before) :]]


def judge_retiming(request: SearchRequest, markers: Sequence[Marker], times: Sequence[float]) -> list[str]:
    """Warnings for retiming that shows; a refusal for more."""
    warnings, frame, before = [], request.first_frame, 0.0
    for marker, time in zip(markers, times, strict=True):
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
