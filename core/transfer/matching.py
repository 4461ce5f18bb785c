"""Frequency-scaled motion matching, after WalkTheDog.

The query is cut into *periods* of about a stride. Each gets a *match*: a part of one of the target's clips,
played at the rate that keeps it in phase. The paper takes the best match for one period and goes on. Here
Viterbi's algorithm chooses the whole sequence, so that a stop is approached in the clip that holds the stop.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..maths.signals import runs
from ..motion.transitions import distances
from ..steps import Progress, Steps
from .costs import BEAT_RATES, FASTEST, SLOWEST, cut_cost, phase_cost, tempo_cost
from .database import MotionDatabase
from .sampling import nearest

PROBES = (np.arange(6) + 0.5) / 6  # the shares of a period at which matches are compared
TRIED = 300  # matches after a cut, at each period
BEAM_WIDTH = 80  # whole sequences that are kept after each period
MOST_RESTS = 2500  # places tried for a period at rest
REST_SPACING = 4  # a period in motion tries one in so many of those places, where the target stands
LONG_TRIP = 2.5  # cycles. With no trip this long, a whole stride may not fit, so a period is half a cycle
BEAT_PERIOD = 0.5  # cycles of a beat, so that a change of tempo is followed within each one
SHORTEST_PERIOD = 0.3  # of a whole one, at either end of a trip
DECIMALS = 4  # of a cost. The last bits change with the unit scale, and must not break ties


class Event(NamedTuple):
    """Frames that one of a few chosen matches must play in one piece, such as a leap."""

    start: int
    stop: int
    # One entry for each of those matches:
    starts: Floats  # places
    rates: Floats
    costs: Floats  # beyond those of any match


@dataclass(frozen=True)
class MatchQuery:
    """What the target should do, frame by frame."""

    fps: float
    phase: Floats  # (frames,): the target's own; rising through each trip
    going: Flags  # (frames,)
    stride: float  # the usual one, in seconds
    # (matches, probes), from (probes,) frames, (matches, probes) places and (matches, 1) playback
    # rates. The matcher adds the costs of phase, tempo and cuts.
    cost: Callable[[Ints, Ints, Floats], Floats]
    rates: tuple[float, float] = (SLOWEST, FASTEST)  # the limits on the playback rate
    events: Sequence[Event] = ()  # in order, with no overlaps
    starts: Ints | None = None  # places that a period at rest tries, beside an even sample of them all
    beating: Flags | bool = False  # (frames,): where the phase counts beats on the spot


class Period(NamedTuple):
    start: float  # in fractional frames
    stop: float
    phases: tuple[float, float] | None  # at both ends; None at rest
    event: Event | None = None
    beat: bool = False  # its phases count beats, and not strides


class Match(NamedTuple):
    """The database's places `start` to `stop`, played over `seconds`."""

    start: float
    stop: float
    seconds: float
    rate: float  # times the recorded pace
    gap: float | None  # the pose distance from the match before; None if this one carries on from it
    is_event: bool = False


class _Beam(NamedTuple):
    """The cheapest sequences up to some period, best first. Each entry describes the last match of one."""

    start: Floats
    stop: Floats
    rate: Floats
    gap: Floats  # NaN with no cut
    previous: Ints  # the entry in the beam of the period before
    total: Floats  # the cost of the whole sequence


def match(query: MatchQuery, database: MotionDatabase) -> Steps[list[Match]]:
    """The cheapest sequence of matches, one for each period."""
    periods = _periods(query, database)
    anywhere = np.flatnonzero(database.own_lap)
    anywhere = anywhere[:: max(2, len(anywhere) // MOST_RESTS)]
    standing = anywhere[~database.traits.going[anywhere]][::REST_SPACING]
    resting = (anywhere if query.starts is None else np.union1d(anywhere, query.starts)).astype(float)
    beams: list[_Beam] = []
    for index, period in enumerate(periods):
        yield Progress("Matching", index / len(periods))
        starts = resting
        if period.event:
            starts = period.event.starts
        elif period.phases is not None:
            untimed = standing[~database.keeping_time(beat=period.beat)[standing]]
            starts = np.concatenate([database.places_at_phase(period.phases[0], beat=period.beat), untimed])
        beams.append(_extend(beams[-1] if beams else None, starts, period, query, database))
    matches, entry = [], 0
    for period, beam in zip(periods[::-1], beams[::-1], strict=True):
        seconds = (period.stop - period.start) / query.fps
        gap = None if np.isnan(beam.gap[entry]) else float(beam.gap[entry])
        start, stop, rate = beam.start[entry], beam.stop[entry], beam.rate[entry]
        matches.append(Match(start, stop, seconds, rate, gap, period.event is not None))
        entry = beam.previous[entry]
    return matches[::-1]


def _periods(query: MatchQuery, database: MotionDatabase) -> list[Period]:
    """The query, cut at the footfalls while going and evenly at rest. An event is one period."""
    cycles = 1.0 if database.longest_trip() > LONG_TRIP else 0.5  # in a whole period
    going, free = query.going[1:] & query.going[:-1], np.ones(len(query.going) - 1, bool)
    periods = [Period(event.start, event.stop, None, event) for event in query.events]
    for event in query.events:
        free[event.start : event.stop] = False
    beating = np.broadcast_to(query.beating, query.going.shape)
    beating = beating[1:] & beating[:-1]
    for frames, step, beat in ((going, cycles, False), (beating, BEAT_PERIOD, True)):
        for start, stop in runs(frames & free):
            phase = query.phase[start : stop + 1]
            inner = np.arange(np.ceil(phase[0] / step + SHORTEST_PERIOD), phase[-1] / step - SHORTEST_PERIOD)
            cuts = np.concatenate([phase[:1], step * inner, phase[-1:]])
            at = np.interp(cuts, phase, np.arange(start, stop + 1))
            periods += [
                Period(at[i], at[i + 1], (cuts[i], cuts[i + 1]), beat=beat) for i in range(len(at) - 1)
            ]
    for start, stop in runs(~going & ~beating & free):
        count = int(np.ceil((stop - start) / query.fps / (cycles * database.stride)))
        at = np.linspace(start, stop, count + 1)
        periods += [Period(at[i], at[i + 1], None) for i in range(count)]
    return sorted(periods, key=lambda period: period.start)


def _extend(
    beam: _Beam | None, new_starts: Floats, period: Period, query: MatchQuery, database: MotionDatabase
) -> _Beam:
    """The beam one period on. Each sequence may carry on in its clip, or cut to one of the `new_starts`."""
    carried = database.wrapped(beam.stop) if beam and not period.event else np.zeros(0)
    starts = np.concatenate([carried, new_starts])
    samples = (period.stop - period.start) / query.fps * database.sample_rate[database.owner_at(starts)]
    rates = _playback_rates(starts, samples, period, query, database)
    stops = starts + rates * samples
    cost = _match_costs(starts, stops, rates, period, query, database)
    if period.event:
        cost += period.event.costs

    # Each of the cheapest new matches follows the sequence that it is cheapest to cut from.
    tried = len(carried) + _cheapest_first(cost[len(carried) :])[:TRIED]
    gaps, reached = np.full((1, len(tried)), np.nan), np.zeros((1, len(tried)))  # the first period has no cut
    if beam:
        gaps = distances(database.features_at(beam.stop), database.features_at(starts[tried]))
        reached = beam.total[:, None] + cut_cost(gaps)
    best, each = reached.round(DECIMALS).argmin(axis=0), np.arange(len(tried))
    candidates = np.append(np.arange(len(carried)), tried)
    previous = np.append(np.arange(len(carried)), best)
    gap = np.append(np.full(len(carried), np.nan), gaps[best, each])
    total = np.append(beam.total[: len(carried)] if beam else [], reached[best, each]) + cost[candidates]

    # Of the sequences that end at one place, only the cheapest can ever win.
    order = _cheapest_first(total)
    ends = np.rint(database.wrapped(stops[candidates[order]]))
    _, first_at_each_end = np.unique(ends, return_index=True)
    kept = order[np.sort(first_at_each_end)[:BEAM_WIDTH]]
    if not len(kept):
        raise RestrideError("The target's clips are too short to match: none holds half a stride.")
    chosen = candidates[kept]
    return _Beam(starts[chosen], stops[chosen], rates[chosen], gap[kept], previous[kept], total[kept])


def _cheapest_first(costs: Floats) -> Ints:
    """The indices of the finite costs, in order."""
    order = np.argsort(costs.round(DECIMALS), kind="stable")
    return order[np.isfinite(costs[order])]


def _playback_rates(
    starts: Floats, samples: Floats, period: Period, query: MatchQuery, database: MotionDatabase
) -> Floats:
    """(matches,): the rate that ends each on the wanted phase. At 1, the period plays its `samples`."""
    if period.event:
        return period.event.rates
    if period.phases is None:
        return np.ones(len(starts))
    first, last = period.phases
    stops = database.place_of(last + np.rint(database.phase_at(starts) - first))
    # Where the target stands, it has no phase to keep, and plays at its own pace.
    going, limits = database.keeping_time(beat=period.beat), BEAT_RATES if period.beat else query.rates
    moves = going[database.nearest(starts)] | going[database.nearest(starts + samples / 2)]
    return np.where(moves, np.clip((stops - starts) / samples, *limits), 1)


def _match_costs(
    starts: Floats, stops: Floats, rates: Floats, period: Period, query: MatchQuery, database: MotionDatabase
) -> Floats:
    """(matches,): the mean cost times the period's strides; infinite for one that runs off its clip."""
    places = starts[:, None] + (stops - starts)[:, None] * PROBES
    frames, at = period.start + (period.stop - period.start) * PROBES, database.nearest(places)
    cost = query.cost(nearest(frames, len(query.phase)), at, rates[:, None])
    if period.phases is not None:
        lag = database.phase_at(places) - np.interp(frames, np.arange(len(query.phase)), query.phase)
        cost = cost + phase_cost(lag, database.keeping_time(beat=period.beat)[at])
    strides = (period.stop - period.start) / query.fps / query.stride
    fits = stops <= database.last[database.owner_at(starts)] + 1e-6
    return np.where(fits, (cost.mean(axis=1) + tempo_cost(rates)) * strides, np.inf)
