"""Which of the searches answers a request, and how they combine."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from ..path.polyline import Path, floor_distances
from ..route import plan_route
from ..signals import smooth
from ..steps import Steps
from .behaviours import Behaviour
from .free import wander
from .gaits import IDLE
from .gates import gates
from .journey import NEAR, Itinerary, Journey, read_itinerary
from .network import Network
from .pins import through_pins
from .request import Draft, Marker, Request
from .schedule import judge_retiming, on_schedule
from .travel import link_weights, straying
from .trees import grow

PLAINNESS = 0.2  # how much it counts, between pins, that the motion is of an ordinary kind
LEAST_SHARE = 0.75  # of a stretch in its own behaviour, below which there is a warning


def draft_route(network: Network, request: Request, path: Path | None) -> Steps[Draft]:
    if path is not None:
        return (yield from _along(network, request, path))
    last = max([request.first_frame + (request.frames or 1) - 1, *(pin.frame for pin in request.pins)])
    if not request.pins and not request.stretches:
        return (yield from wander(network, request, request.frames or 1))
    # With no curve, a stretch's share is one of the time.
    starts = [each.share * request.seconds_to(last) for each in request.stretches]
    wanted = [network.behaviours[each.label] if each.label else None for each in request.stretches]
    weights = _timeline(network, request.seed, [0, *starts], [None, *wanted])
    return (yield from through_pins(network, request, weights, last))


def _timeline(
    network: Network, seed: int, starts: Sequence[float], wanted: Sequence[Behaviour | None]
) -> Callable[[float], Floats]:
    """The edges' weights at each time, for behaviours that begin at these seconds."""
    whim = network.whim(seed)
    ticks = {
        each: network.misfit(each) + straying(network)
        if each
        else PLAINNESS * network.leeway() + network.jolts
        for each in dict.fromkeys(wanted)
    }
    weights = {each: network.seams + network.along(own + whim) for each, own in ticks.items()}
    return lambda seconds: weights[wanted[max(int(np.searchsorted(starts, seconds, "right")) - 1, 0)]]


def _along(network: Network, request: Request, path: Path) -> Steps[Draft]:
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
        return (yield from _pinned(network, request, path, plan, markers, journey, times))
    draft = Draft(warnings=judge_retiming(request, markers, times))
    draft.beats = [(time, marker.frame) for time, marker in zip(times, markers, strict=True)]
    draft.places = [(time, marker.share) for time, marker in zip(times, markers, strict=True)]
    return _extended(network, draft, plan, journey)


def _extended(network: Network, draft: Draft, plan: Itinerary, journey: Journey) -> Draft:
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
        right = network.along(1.0 * zone.behaviour.members)[journey.walk] / network.edges.ticks[journey.walk]
        if not zone.free and inside.sum() > 3 and right @ inside < LEAST_SHARE * inside.sum():
            draft.warnings.append(
                f"Only {right @ inside / inside.sum():.0%} of the stretch from {zone.start / plan.length:.0%} is "
                f"'{zone.behaviour.name}'. Lengthen it, or add clips that lead into and out of that behaviour."
            )
    return draft


def _pinned(
    network: Network,
    request: Request,
    path: Path,
    plan: Itinerary,
    markers: list[Marker],
    journey: Journey,
    times: list[float],
) -> Steps[Draft]:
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
        weights = _timeline(network, request.seed, [*starts[:count], end], [*wanted[:count], resting])
        draft = yield from through_pins(network, request, weights, pin.frame)
        track = plan_route(draft.route, request.fps).track
        gone = floor_distances(smooth(track.position, 0.25 * request.fps))[-1] / network.size
        if gone < 1.08 * plan.length or resting is None:
            break
        end = min(end, due) - (gone - plan.length) / plan.zones[-1].behaviour.pace
    place = expected if abs(gone - expected) < 0.1 * expected else min(gone, plan.length)
    beats = np.array([(request.first_frame, 0), *(beat[::-1] for beat in draft.beats)]).T
    passed = [
        (request.first_frame + shown(np.array(a + b) / 2) * request.fps, s.place / plan.length)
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
    network: Network,
    request: Request,
    path: Path,
    plan: Itinerary,
    markers: list[Marker],
    draft: Draft,
    place: float,
) -> Steps[Draft]:
    pin, wanted = request.pins[-1], plan.behaviour_at(place)
    out = gates(network, pin, leaving=True)[0]
    onwards = grow(network, link_weights(network, wanted), np.flatnonzero(wanted.members), inward=True)
    node, pinned_at = int((out.costs + np.minimum(onwards.cost, 1e6)).argmin()), draft.seconds
    if not np.isfinite(out.costs[node]):
        raise network.stuck(f"No transition leads on from the pin on frame {pin.frame}.")
    draft.route += [out.piece(node)] if out.piece and out.seconds > 1e-9 else []
    rest = replace(request, first_frame=pin.frame)
    journey, times = yield from on_schedule(network, path, plan, rest, markers, place, node)
    times = [draft.seconds + time for time in times]
    draft.warnings += judge_retiming(rest, markers, [time - pinned_at for time in times])
    draft.beats += [(time, marker.frame) for time, marker in zip(times, markers, strict=True)]
    draft.places += [(time, marker.share) for time, marker in zip(times, markers, strict=True)]
    return _extended(network, draft, plan, journey)
