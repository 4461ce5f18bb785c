"""A whole path: legs of travel, and the stops between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import RUN, WALK
from ...arrays import Floats
from ...errors import RestrideError
from ...maths.polyline import Path
from ...maths.signals import running_sum
from ...motion.route import check_length
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .along_path import travel
from .request import RouteDraft, SearchRequest
from .segments import PathSegment, Zone
from .stations import CELL
from .stops import Stop, hold, make_stop

NEAR = 2 * CELL  # body sizes; places closer than this are one
LEAST_SHARE = 0.75  # of a stretch in its own behaviour, below which there is a warning


@dataclass(frozen=True)
class Itinerary:
    """Places are in body sizes along the path."""

    length: float
    zones: tuple[Zone, ...]
    stops: tuple[Stop, ...]

    def behaviour_at(self, place: float) -> Behaviour:
        return PathSegment(0, self.length, self.zones).behaviour_at(place)


@dataclass(frozen=True)
class Journey:
    walk: list[int]
    seconds: Floats  # (edges + 1,)
    places: Floats  # (edges + 1,): how far along the path; the walk may go on past its end
    stops: list[tuple[float, float, Stop]]  # each with the seconds at which it begins and ends

    def reaches(self, place: float) -> float:
        """The seconds at which it first gets to `place`."""
        at = min(int(np.searchsorted(self.places, place - 1e-9)), len(self.places) - 1)
        step = slice(max(at - 1, 0), at + 1)
        return float(np.interp(place, self.places[step], self.seconds[step]))

    def leaves(self, place: float) -> float:
        """The seconds at which it is last at `place`."""
        return max(
            [self.reaches(place), *(end for _, end, stop in self.stops if abs(stop.place - place) < NEAR)]
        )


def usual_gait(network: SearchGraph) -> Behaviour:
    named = network.behaviours.named
    for name in (WALK, RUN, *named):
        if name in named and named[name].pace:
            return named[name]
    raise RestrideError(
        "No clip walks or runs: none travels forwards and upright. Add one that does, or give a clip "
        "that travels a behaviour of your own."
    )


def read_itinerary(network: SearchGraph, request: SearchRequest, length: float) -> Itinerary:
    """After a stop, the stretch before it goes on."""
    zones, stops = [], []
    for stretch in request.stretches:
        wanted = network.behaviours[stretch.label] if stretch.label else usual_gait(network)
        if not wanted.pace and wanted.name in (WALK, RUN):
            raise RestrideError(
                f"What is labelled '{wanted.name}' goes nowhere: its hips stay put, and its feet do not walk "
                "in place. Label a clip that travels."
            )
        if not wanted.pace:
            stops.append(make_stop(network, stretch.share * length, wanted, stretch.seconds))
        elif stretch.share < 1:
            zones.append(Zone(stretch.share * length, wanted, free=not stretch.label))
    if not zones or zones[0].start > 0:
        zones.insert(0, Zone(0, usual_gait(network), free=True))
    zones = [
        zone
        for zone, later in zip(zones, [*zones[1:], None], strict=True)
        if not later or later.start > zone.start
    ]
    fastest = max(zone.behaviour.pace for zone in zones)
    check_length((length / fastest + sum(stop.seconds for stop in stops)) * request.fps)
    return Itinerary(length, tuple(zones), tuple(stops))


def make_journey(
    network: SearchGraph, path: Path, plan: Itinerary, seed: int, start: float = 0.0, node: int | None = None
) -> Steps[Journey]:
    """From `start` to the end, beginning on `node` if there is one."""
    walk, places, spans = list[int](), [np.array([start])], []
    stops: Sequence[Stop | None] = [*plan.stops, None]
    for index, stop in enumerate(stops):
        held, goal = None, plan.length if stop is None else max(stop.place, start)
        opening = node is None and goal - start < NEAR
        if stop:
            closing = stops[index + 1] is None and plan.length - goal < NEAR
            before, after = plan.behaviour_at(goal - 1e-6), plan.behaviour_at(goal)
            held = yield from hold(
                network, stop, None if opening else before, None if closing else after, seed + index
            )
        elif node is not None and goal - start < NEAR:
            break
        if not (opening and held):
            leg = PathSegment(start, goal, plan.zones, node, held.first if held else None)
            part = yield from travel(network, path, leg, seed)
            if part is None:
                raise network.stuck(_no_way(leg, stop))
            gone = np.cumsum(network.advance[part])
            # Path editing will stretch the strides to end at the stop.
            places.append(start + (gone * (goal - start) / max(gone[-1:].sum(), 1e-9) if held else gone))
            walk += part
        if stop and held:
            places[-1][-1:] = goal
            spans.append((len(walk), len(walk) + len(held.walk), stop))
            walk, start, node = walk + held.walk, goal, held.last
            places.append(np.full(len(held.walk), goal))
    seconds = running_sum(network.seconds[walk])
    return Journey(
        walk, seconds, np.concatenate(places), [(seconds[a], seconds[b], stop) for a, b, stop in spans]
    )


def _no_way(leg: PathSegment, stop: Stop | None) -> str:
    first, last = leg.zone_at(np.array([leg.start, leg.stop]))
    names = dict.fromkeys(f"'{zone.behaviour.name}'" for zone in leg.zones[first : last + 1])
    ending = f" and end in '{stop.behaviour.name}'" if stop else ""
    return (
        f"No transitions keep up {' and '.join(names)} for this length of the curve{ending}: the clips hold "
        "no whole stride that can repeat, or are too unlike each other."
    )


def extended(network: SearchGraph, draft: RouteDraft, plan: Itinerary, journey: Journey) -> RouteDraft:
    """The draft, with a journey to the end of the path added."""
    began, end = draft.seconds, journey.leaves(plan.length)
    draft.route += network.pieces(journey.walk)
    draft.places += [
        (began + (first + last) / 2, stop.place / plan.length) for first, last, stop in journey.stops
    ]
    draft.end = began + end
    gone, middles = np.diff(journey.places), (journey.places[1:] + journey.places[:-1]) / 2
    for zone, stop in zip(plan.zones, [*(each.start for each in plan.zones[1:]), plan.length], strict=True):
        inside = gone * ((middles >= zone.start) & (middles < stop))
        right = network.along(1.0 * zone.behaviour.members, journey.walk) / network.edges[journey.walk].ticks
        if not zone.free and inside.sum() > 3 and right @ inside < LEAST_SHARE * inside.sum():
            draft.warnings.append(
                f"Only {right @ inside / inside.sum():.0%} of the stretch from "
                f"{zone.start / plan.length:.0%} is '{zone.behaviour.name}'. Lengthen it, or add clips that "
                "lead into and out of that behaviour."
            )
    return draft
