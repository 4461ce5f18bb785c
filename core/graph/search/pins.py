"""The pose and time constraints of Boukhayma and Boyer: the cheapest walk that meets poses on time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from ...analysis.behaviours import Behaviour
from ...arrays import Floats
from ...errors import RestrideError
from ...motion.route import Piece, Play, Transition
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .costs import behaviour_cost, edge_weights, in_between_cost, seed_noise, turn_and_climb_cost
from .gates import Gate, extrapolated, gates, locate
from .request import Pin, RouteDraft, SearchRequest
from .timed import fewest_ticks, timed_walk

LOOKED_AHEAD = 60.0  # seconds, for the earliest frame that would work
PLAINNESS = 0.2  # how much `in_between_cost` counts where no behaviour is asked for
POOR, WORTH_IT = 0.1, 0.5  # to avoid a transition that costs more, retime, if that leaves this share of it
SLACK = 0.15  # the share of the time between two pins by which they may be retimed
SAME_TIME, SAME_SHARE = 0.02, 0.3  # a clip plays as it is if it misses by less, in seconds and of the time
Timeline = Callable[[float], Floats]  # the edges' weights at a time in seconds


def timeline(
    graph: SearchGraph, seed: int, starts: Sequence[float], wanted: Sequence[Behaviour | None]
) -> Timeline:
    """The weights for behaviours that begin at these seconds. None is any plain motion."""
    noise, weights = seed_noise(graph, seed), {}
    for each in dict.fromkeys(wanted):
        if each is None:
            costs = PLAINNESS * in_between_cost(graph)
        else:
            costs = behaviour_cost(graph, each) + turn_and_climb_cost(graph)
        weights[each] = edge_weights(graph, costs + noise)
    return lambda seconds: weights[wanted[max(bisect_right(starts, seconds) - 1, 0)]]


def through_pins(
    graph: SearchGraph, request: SearchRequest, weights: Timeline, last: int
) -> Steps[RouteDraft]:
    """The route from the first frame to frame `last`, which is no earlier than the last pin."""
    draft = RouteDraft()
    for a, b in pairwise([None, *request.pins, None]):
        start = a.frame if a else request.first_frame
        end = b.frame if b else last
        if end > start:
            began, seconds = request.seconds_to(start), (end - start) / request.fps
            route = yield from _between(graph, weights, a, b, began, seconds)
            if route is None and a and b:
                raise (yield from _too_soon(graph, a, b, request.fps))
            if route is None:
                route = [_coast(graph, a or b, seconds, leaving=b is None)]
            draft.route += route
        draft.times[end] = draft.seconds
    if not draft.route:  # one pin, on the first frame
        clip, row = locate(graph, request.pins[0])
        draft.route.append(Play(clip, row, row))
    return draft


def _between(
    graph: SearchGraph, weights: Timeline, a: Pin | None, b: Pin | None, began: float, seconds: float
) -> Steps[list[Piece] | None]:
    """The route of so many seconds from `a` to `b`, or None. With no pin at an end, any pose will do."""
    if a and b and (recorded := _as_recorded(graph, a, b, seconds)):
        return [recorded]

    def search(out: Gate, into: Gate, slack: float = 0.0) -> Steps[list[Piece] | None]:
        def weights_on(tick: int) -> Floats:
            return weights(began + out.seconds + tick / graph.nodes.rate)

        ticks = _ticks_between(graph, out, into, seconds)
        if ticks < (0 if a and b else 1):
            return None
        spare = int(slack * ticks)
        walk = yield from timed_walk(graph, weights_on, out.costs, into.costs, ticks, slack=spare)
        return [*out.pieces(walk.first), *graph.pieces(walk.edges), *into.pieces(walk.last)] if walk else None

    for out, into in _gate_pairs(graph, a, b):
        route = yield from search(out, into)
        # With few clips the time may be no whole number of strides. Retiming shows less than a skip.
        if a and b and route and _worst_cost(route) > POOR:
            retimed = yield from search(*next(_gate_pairs(graph, a, b)), SLACK)
            if retimed and _worst_cost(retimed) < WORTH_IT * _worst_cost(route):
                return retimed
        if route is not None:
            return route
    return None


def _gate_pairs(graph: SearchGraph, a: Pin | None, b: Pin | None) -> Iterator[tuple[Gate, Gate]]:
    """Each way out of `a` with each way into `b`, best first. A gate is made only when it is needed."""
    return ((out, into) for out in gates(graph, a, leaving=True) for into in gates(graph, b, leaving=False))


def _ticks_between(graph: SearchGraph, out: Gate, into: Gate, seconds: float) -> int:
    """The ticks that two gates leave of these seconds for the walk between them."""
    return round((seconds - out.seconds - into.seconds) * graph.nodes.rate)


def _worst_cost(route: list[Piece]) -> float:
    return max((piece.cost for piece in route if isinstance(piece, Transition)), default=0.0)


def _as_recorded(graph: SearchGraph, a: Pin, b: Pin, seconds: float) -> Play | None:
    """The clip itself, if it takes just that long from one pose to the other."""
    (clip, first), (other, last) = locate(graph, a), locate(graph, b)
    play = Play(clip, first, last)
    on_time = abs(play.seconds - seconds) < min(SAME_TIME, SAME_SHARE * seconds)
    return play if clip is other and on_time else None


def _coast(graph: SearchGraph, pin: Pin | None, seconds: float, *, leaving: bool) -> Play:
    """A pin's own clip, where the result starts or ends too near the pin for a transition."""
    if pin is None:
        raise graph.refusal(f"No transitions keep the motion going for {seconds:.1f} s.")
    clip, row = locate(graph, pin)
    rows = seconds * clip.fps
    if not clip.cyclic and rows > (clip.last - row if leaving else row):
        clip, row = extrapolated(clip, row)
        if rows > row - 1:
            way = "on from" if leaving else "to"
            raise graph.refusal(f"No {seconds:.1f} s of motion lead {way} {_named(pin)}.")
    return Play(clip, row, row + rows) if leaving else Play(clip, row - rows, row)


def _too_soon(graph: SearchGraph, a: Pin, b: Pin, fps: float) -> Steps[RestrideError]:
    """The refusal of two pins that no walk joins on time. It names the earliest frame that works for `b`."""
    gaps = range(b.frame - a.frame + 1, b.frame - a.frame + round(LOOKED_AHEAD * fps))  # in frames
    working = [gap for gap in gaps if a.clip == b.clip and _as_recorded(graph, a, b, gap / fps)]
    for out, into in _gate_pairs(graph, a, b):
        # Several gaps round to the same ticks, and the least of them is written last.
        sooner = reversed(range(gaps.start, min(working, default=gaps.stop)))
        least_gap = {_ticks_between(graph, out, into, gap / fps): gap for gap in sooner}
        ticks = yield from fewest_ticks(graph, out.costs, into.costs, least_gap)
        if ticks is not None:
            working.append(least_gap[ticks])
    if not working:
        return graph.refusal(
            f"No transitions lead from {_named(a)} to {_named(b)}: the clips are too unlike."
        )
    return RestrideError(
        f"There is no time to reach {_named(b)} from {_named(a)}. "
        f"The earliest frame that works is {a.frame + min(working)}."
    )


def _named(pin: Pin) -> str:
    return f"the pin on frame {pin.frame} ('{pin.clip_name}' {pin.clip_frame:g})"
