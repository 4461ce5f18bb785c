"""Pose and time: the cheapest walk that is in given poses on given frames."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats
from ...errors import RestrideError
from ...motion.route import Piece, Play, Transition
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .gates import Gate, coasting, gates, locate
from .prices import turn_and_climb_cost
from .request import Pin, RouteDraft, SearchRequest
from .timed import first_possible, timed_walk

LOOKED_AHEAD = 60.0  # seconds, for the earliest frame that would work
PLAINNESS = 0.2  # how much it counts, between pins, that the motion is of an ordinary kind
POOR = 0.1  # the deformation of a transition that is worth retiming to avoid
SLACK = 0.15  # of the time between two pins, at most
Weights = Callable[[float], Floats]  # (edges,) for a time in seconds


def through_pins(
    network: SearchGraph, request: SearchRequest, weights: Weights, last_frame: int
) -> Steps[RouteDraft]:
    """From the first frame to `last_frame`, which is no earlier than the last pin."""
    draft, before, frame = RouteDraft(), None, request.first_frame
    for pin in [*request.pins, None]:
        until = pin.frame if pin else last_frame
        if until > frame:
            draft.route += yield from _between(network, request, weights, before, pin, frame, until)
        draft.beats.append((draft.seconds, until))
        before, frame = pin, until
    if not draft.route:  # one pin, on the first frame
        index, row = locate(network, request.pins[0])
        draft.route.append(Play(network.nodes.clips[index], row, row))
    return draft


def _between(
    network: SearchGraph,
    request: SearchRequest,
    weights: Weights,
    a: Pin | None,
    b: Pin | None,
    start: int,
    stop: int,
) -> Steps[list[Piece]]:
    rate, seconds = network.nodes.rate, (stop - start) / request.fps
    if a and b and (played := _recorded(network, a, b, seconds)):
        return [played]

    def ways() -> Iterator[tuple[Gate, Gate]]:
        for out in gates(network, a, leaving=True):
            yield from ((out, into) for into in gates(network, b, leaving=False))

    def search(out: Gate, into: Gate, slack: float = 0.0) -> Steps[list[Piece] | None]:
        ticks, began = _ticks(network, out, into, seconds), request.seconds_to(start) + out.seconds
        if ticks < (0 if a and b else 1):
            return None
        found = yield from timed_walk(
            network,
            lambda tick: weights(began + tick / rate),
            out.costs,
            into.costs,
            ticks,
            slack=int(slack * ticks),
        )
        if found is None:
            return None
        node, walk = found
        end = int(network.edges.target[walk[-1]]) if walk else node
        return [*out.pieces(node), *network.pieces(walk), *into.pieces(end)]

    for way in ways():
        if (route := (yield from search(*way))) is not None:
            # With few clips the time may be no whole number of strides. Retiming shows less than a skip.
            retimed = (yield from search(*next(ways()), SLACK)) if a and b and _worst(route) > POOR else None
            return retimed if retimed and _worst(retimed) < _worst(route) / 2 else route
    if not (a and b):
        return [_coast(network, a or b, seconds, leaving=b is None)]
    later = range(stop - start + 1, stop - start + round(LOOKED_AHEAD * request.fps))
    works = (
        [frames for frames in later if _recorded(network, a, b, frames / request.fps)]
        if a.clip == b.clip
        else []
    )
    for out, into in ways():
        hopeful = range(later.start, min(works, default=later.stop))
        durations = {_ticks(network, out, into, frames / request.fps): frames for frames in reversed(hopeful)}
        first = yield from first_possible(network, np.isfinite(out.costs), np.isfinite(into.costs), durations)
        works += [] if first is None else [durations[first]]
    raise _too_soon(network, a, b, start + min(works) if works else None)


def _ticks(network: SearchGraph, out: Gate, into: Gate, seconds: float) -> int:
    """What the two gates leave for the walk between them."""
    return round((seconds - out.seconds - into.seconds) * network.nodes.rate)


def _worst(route: list[Piece]) -> float:
    return max((piece.cost for piece in route if isinstance(piece, Transition)), default=0.0)


def _recorded(network: SearchGraph, a: Pin, b: Pin, seconds: float) -> Play | None:
    """The clip itself, if it takes just that long from one pose to the other."""
    (index, first), (other, last) = locate(network, a), locate(network, b)
    play = Play(network.nodes.clips[index], first, last)
    return play if index == other and abs(play.seconds - seconds) < min(0.02, 0.3 * seconds) else None


def _coast(network: SearchGraph, pin: Pin | None, seconds: float, *, leaving: bool) -> Play:
    """A pin's own clip, where the result starts or ends too near the pin for a transition."""
    if pin is None:
        raise network.stuck(f"No transitions keep the motion going for {seconds:.1f} s.")
    index, row = locate(network, pin)
    clip = network.nodes.clips[index]
    rows = seconds * clip.fps
    if not (clip.cyclic or rows <= (clip.last - row if leaving else row)):
        clip, row = coasting(clip, row)
        if rows > row - 1:
            way = "on from" if leaving else "to"
            raise network.stuck(f"No {seconds:.1f} s of motion lead {way} {_named(pin)}.")
    return Play(clip, row, row + rows) if leaving else Play(clip, row - rows, row)


def _named(pin: Pin) -> str:
    return f"the pin on frame {pin.frame} ('{pin.clip_name}' {pin.clip_frame:g})"


def _too_soon(network: SearchGraph, a: Pin, b: Pin, earliest: int | None) -> RestrideError:
    if earliest is None:
        return network.stuck(
            f"No transitions lead from {_named(a)} to {_named(b)}: the clips are too unlike."
        )
    return RestrideError(
        f"There is no time to reach {_named(b)} from {_named(a)}. "
        f"The earliest frame that works is {earliest}."
    )


def timeline(
    network: SearchGraph, seed: int, starts: Sequence[float], wanted: Sequence[Behaviour | None]
) -> Weights:
    """The edges' weights at each time, for behaviours that begin at these seconds."""
    seed_noise = network.seed_noise(seed)
    ticks = {
        each: network.misfit(each) + turn_and_climb_cost(network)
        if each
        else PLAINNESS * network.leeway() + network.jolts
        for each in dict.fromkeys(wanted)
    }
    weights = {each: network.seams + network.along(own + seed_noise) for each, own in ticks.items()}
    return lambda seconds: weights[wanted[max(bisect_right(starts, seconds) - 1, 0)]]
