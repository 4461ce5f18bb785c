"""Frequency-scaled motion matching: a stretch of the target for each period of the request.

The paper takes the best stretch for one period and goes on. Here Viterbi's algorithm chooses the whole
sequence, so that a stop is approached in the clip that holds the stop.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import RestrideError
from ..maths.signals import runs
from ..motion.transitions import distances, unwarped_cost
from ..steps import Progress, Steps
from .costs import GAIT_COSTS, PHASE_WEIGHT, MatchQuery, code_gaps, effort_cost, tempo_cost, trait_cost
from .database import MotionDatabase
from .phase import SPEED
from .sampling import nearest

PROBES = (np.arange(6) + 0.5) / 6  # the shares of a period at which stretches are compared
TRIED, KEPT = 300, 80  # new stretches, and whole sequences, at each period
MOST_RESTS = 2500  # places tried for a stretch that keeps no time
SEAM, SEAM_COST = 0.2, 0.2  # the cost of any cut, and the blend cost beyond which it grows slowly


@dataclass(frozen=True)
class Period:
    start: float  # seconds
    stop: float
    phases: tuple[float, float] | None  # at both ends; None at rest


@dataclass(frozen=True)
class Match:
    """The library's places `start` to `stop`, played over `seconds`."""

    owner: int
    start: float
    stop: float
    seconds: float
    gap: float | None  # the pose distance from the match before; None if this one carries on from it


def periods_of(request: MatchQuery, library: MotionDatabase) -> list[Period]:
    """Cut at the footfalls while going, and evenly at rest."""
    times, periods = request.times, []
    # Whole periods need whole strides from one footfall to the next, which short clips may not hold.
    cycle = 1.0 if library.longest_walk() > 2.5 else 0.5
    going = request.going[1:] & request.going[:-1]
    for start, stop in runs(going):
        phase = request.phase[start : stop + 1]
        cuts = cycle * np.arange(np.ceil(phase[0] / cycle + 0.3), phase[-1] / cycle - 0.3)
        cuts = np.concatenate([phase[:1], cuts, phase[-1:]])
        at = np.interp(cuts, phase, times[start : stop + 1])
        periods += [Period(at[i], at[i + 1], (cuts[i], cuts[i + 1])) for i in range(len(at) - 1)]
    for start, stop in runs(~going):
        count = int(np.ceil((times[stop] - times[start]) / (cycle * library.stride)))
        at = np.linspace(times[start], times[stop], count + 1)
        periods += [Period(at[i], at[i + 1], None) for i in range(count)]
    return sorted(periods, key=lambda period: period.start)


def match(request: MatchQuery, library: MotionDatabase) -> Steps[list[Match]]:
    periods = periods_of(request, library)
    gaps = None if request.ellipses is None else code_gaps(request.ellipses)
    anywhere = np.flatnonzero(library.own_lap)
    anywhere = anywhere[:: max(2, len(anywhere) // MOST_RESTS)].astype(float)
    resting = anywhere[~library.going[anywhere.astype(int)]]
    history = []
    total = stops = np.zeros(0)
    for number, period in enumerate(periods):
        yield Progress("Matching", number / len(periods))
        fresh = anywhere
        if period.phases is not None:
            fresh = np.append(library.beats(period.phases[0]), resting[::4])
        carried = library.wrapped(stops)
        starts = np.append(carried, fresh)
        ends = _ends(request, library, period, starts)
        cost = _costs(request, library, period, starts, ends, gaps)
        fitting = np.flatnonzero(np.isfinite(cost[len(carried) :])) + len(carried)
        tried = fitting[np.argsort(cost[fitting].round(4), kind="stable")[:TRIED]]
        before, gap, reached = _best_seams(library, stops, total, starts[tried])
        ways = np.append(np.arange(len(carried)), tried)
        totals = np.append(total, reached) + cost[ways]
        kept = _survivors(totals, library.wrapped(ends[ways]))
        if not len(kept):
            raise RestrideError("The target's clips are too short to match: none holds half a stride.")
        total, stops = totals[kept], ends[ways[kept]]
        before, gap = np.append(np.arange(len(carried)), before), np.append(carried * np.nan, gap)
        history.append((starts[ways[kept]], stops, before[kept], gap[kept]))

    matches, way = [], 0
    for period, (starts, stops, before, gap) in zip(periods[::-1], history[::-1], strict=True):
        owner, cut = int(library.owner_at(starts[way])), None if np.isnan(gap[way]) else float(gap[way])
        matches.append(Match(owner, starts[way], stops[way], period.stop - period.start, cut))
        way = before[way]
    return matches[::-1]


def _ends(request: MatchQuery, library: MotionDatabase, period: Period, starts: Floats) -> Floats:
    """Where each stretch stops: at the wanted phase, if a believable pace gets it there."""
    natural = (period.stop - period.start) * library.rate[library.owner_at(starts)]
    if period.phases is None:
        return starts + natural
    first, last = period.phases
    ends = library.place_of(last + np.rint(library.phase_at(starts) - first))
    ends = np.clip(ends, starts + request.rates[0] * natural, starts + request.rates[1] * natural)
    # A standing body has no time to keep.
    moves = library.going[nearest(starts[:, None] + natural[:, None] * [0, 0.5], len(library.going))].any(1)
    return np.where(moves, ends, starts + natural)


def _costs(
    request: MatchQuery,
    library: MotionDatabase,
    period: Period,
    starts: Floats,
    ends: Floats,
    gaps: Floats | None,
) -> Floats:
    """(stretches,); infinite for one that runs off its clip."""
    owner, seconds = library.owner_at(starts), period.stop - period.start
    rate = (ends - starts) / library.rate[owner] / seconds
    places = starts[:, None] + (ends - starts)[:, None] * PROBES
    own = nearest(places, len(library.owner))
    times = period.start + seconds * PROBES
    wanted = nearest(np.interp(times, request.times, np.arange(len(request.times))), len(request.times))
    cost = np.zeros(own.shape)
    if period.phases is not None:
        late = library.phase_at(places) - np.interp(times, request.times, request.phase)
        cost += PHASE_WEIGHT * (1 - library.going[own] * np.cos(2 * np.pi * late))
    if request.traits is not None:
        ours, theirs = library.traits[own], request.traits[wanted]
        cost += trait_cost(
            ours, theirs, rate[:, None], request.going[wanted] & library.going[own], request.stride
        )
        efforts = ours[..., SPEED] * library.stride, theirs[:, SPEED] * request.stride
        cost += request.gait_weight * effort_cost(*efforts)
    if request.gait is not None:
        cost += request.gait_weight * GAIT_COSTS[request.gait[wanted], library.gait[own]]
    if gaps is not None:
        cost += request.code_weight * gaps[request.code[wanted], library.code[own]]
    mean = cost.mean(axis=1) + tempo_cost(rate)
    return np.where(ends <= library.last[owner] + 1e-6, mean * seconds / request.stride, np.inf)


def _best_seams(library: MotionDatabase, stops: Floats, total: Floats, starts: Floats) -> tuple[Floats, ...]:
    """(starts,) each: the best sequence to cut from, the pose distance of that cut, and the cost so far."""
    if not len(stops) or not len(starts):
        return np.zeros(len(starts), int), np.full(len(starts), np.nan), np.zeros(len(starts))
    gaps = distances(library.features_at(stops), library.features_at(starts))
    # A small library may have no good way from one gait to another, and must still take one.
    totals = total[:, None] + SEAM + 2 * np.log1p(unwarped_cost(gaps) / SEAM_COST)
    best, each = totals.round(4).argmin(axis=0), np.arange(len(starts))
    return best, gaps[best, each], totals[best, each]


def _survivors(totals: Floats, ends: Floats) -> Floats:
    """The cheapest sequences, best first. Of those that end at one place only the best can ever win."""
    # Rounding keeps the last bits, which change with the unit scale, from breaking ties.
    order = np.argsort(totals.round(4), kind="stable")
    order = order[np.isfinite(totals[order])]
    return order[np.sort(np.unique(np.rint(ends[order]), return_index=True)[1])[:KEPT]]
