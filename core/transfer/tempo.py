"""How many of its own strides the target takes to each of the source's."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from ..maths.signals import running_sum, runs
from .costs import BEAT_RATES, FASTEST, GAIT_COSTS, SLOWEST, speed_cost, tempo_cost
from .database import MotionDatabase
from .phase import PhaseTrack
from .sampling import nearest

RATIOS = np.array([1, 2, 3, 4, 5, 6, 8, 12, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8])
OFF_STEP_RATIOS = (3 / 2, 2 / 3)  # for a target that only has to keep up
OUTLIERS = 0.01  # of a target's strides: the best few, which it does not count on to keep up
UNEVEN_COST = 1.2  # per stride at any ratio but one to one, which alone shows as keeping step
SLIGHT_UNEVEN_COST = 0.1  # likewise, for a target that only has to keep up
CHANGE_COST = 1.0  # of changing the ratio during a trip
OUT_OF_RANGE_WEIGHT = 30.0  # per factor of e by which a playback rate is beyond its limits
TEMPO_PERCENTILES = (10, 90)  # of a beat's frequencies: the slowest and the quickest that must be kept to


class Tempo(NamedTuple):
    phase: Floats  # (frames,): the target's
    ratio: Floats  # (frames,): its strides to one of the source's


def choose_tempo(
    source: PhaseTrack, at: Floats, database: MotionDatabase, gait_weight: float, *, in_step: bool = True
) -> Tempo:
    """The target's phase and ratio on each frame, given the source's fractional sample `at` each.

    The source's speed must be in the target's sizes. Unless `in_step`, it only has to keep up.
    """
    # Each of the target's strides: its duration, its length and its gait.
    starts = database.places_at_phase(0)
    owner = database.owner_at(starts)
    stops = np.minimum(database.place_of(database.phase_at(starts) + 1), database.last[owner])
    cycles = np.maximum(database.phase_at(stops) - database.phase_at(starts), 1e-6)
    seconds = np.maximum(stops - starts, 1e-6) / database.sample_rate[owner] / cycles
    middle = database.traits[database.nearest((starts + stops) / 2)]
    lengths = middle.speed * seconds

    ratios = RATIOS if in_step else np.append(RATIOS, OFF_STEP_RATIOS)
    uneven = UNEVEN_COST if in_step else SLIGHT_UNEVEN_COST
    rank = 0 if in_step else int(OUTLIERS * len(starts))  # how many of the best strides are passed over

    def ratio_costs(period: float, sample: int) -> Floats:
        """(ratios,): of the target's best stride, for one of the source's that lasts `period` seconds."""
        rate = seconds * ratios[:, None] / period
        cost = speed_cost(lengths, source.traits.speed[sample] * period / ratios[:, None]) + tempo_cost(rate)
        cost += OUT_OF_RANGE_WEIGHT * np.abs(np.log(rate / np.clip(rate, SLOWEST, FASTEST)))
        cost += gait_weight * GAIT_COSTS[source.traits.gait[sample], middle.gait]
        return np.partition(cost, rank, axis=1)[:, rank] + uneven * (ratios != 1)

    phase, ratio = source.phase.copy(), np.ones(len(source.phase))
    for start, stop in runs(source.traits.going):
        if stop - start < 2 or not len(starts):
            continue
        trip = source.phase[start:stop]
        edges = np.unique(np.concatenate([trip[[0, -1]], np.arange(np.ceil(trip[0]), trip[-1])]))
        samples = np.interp(edges, trip, np.arange(start, stop))
        periods = np.diff(samples) / np.diff(edges) / source.sample_rate
        middles = nearest((samples[1:] + samples[:-1]) / 2, stop)
        costs = np.array([ratio_costs(*each) for each in zip(periods, middles, strict=True)])
        chosen = ratios[cheapest_sequence(costs * np.diff(edges)[:, None])]
        # Whole numbers of the source's phase stay whole, which keeps left on left after a change of ratio.
        own_edges = running_sum(chosen * np.diff(edges)) + (edges[0] - np.ceil(edges[0])) * chosen[0]
        changes = own_edges[np.flatnonzero(np.diff(chosen)) + 1]
        if len(changes):
            own_edges += np.interp(own_edges, changes, np.rint(changes) - changes)
        phase[start:stop] = np.interp(trip, edges, own_edges)
        ratio[start:stop] = chosen[np.clip(np.searchsorted(edges, trip) - 1, 0, len(chosen) - 1)]
    for start, stop in runs(source.traits.beating):
        ratio[start:stop] = _beat_ratio(np.diff(phase[start:stop]) * source.sample_rate, database)
        phase[start:stop] = (phase[start:stop] - np.ceil(phase[start])) * ratio[start]
    timed = source.traits.going | source.traits.beating
    return Tempo(_phase_within_trips(phase, timed, at), ratio[nearest(at, len(ratio))])


def _beat_ratio(frequencies: Floats, database: MotionDatabase) -> float:
    """The ratio nearest to one at which one of the target's beats can keep to the source's `frequencies`."""
    starts = database.nearest(database.places_at_phase(0, beat=True))
    own = database.frequencies()[starts]
    if not len(own) or not len(frequencies):
        return 1.0
    rates = RATIOS[:, None, None] * np.percentile(frequencies, TEMPO_PERCENTILES) / own[:, None]
    beyond = np.abs(np.log(rates / np.clip(rates, *BEAT_RATES))).sum(axis=2).min(axis=1)
    return float(RATIOS[(OUT_OF_RANGE_WEIGHT * beyond + UNEVEN_COST * np.abs(np.log(RATIOS))).argmin()])


def cheapest_sequence(costs: Floats) -> list[int]:
    """The column for each row of (strides, ratios) `costs`, by Viterbi's algorithm."""
    changes = CHANGE_COST * (1 - np.eye(costs.shape[1]))
    total, trail = costs[0], []
    for cost in costs[1:]:
        ways = total[:, None] + changes
        trail.append(ways.argmin(axis=0))
        total = ways.min(axis=0) + cost
    chosen = [int(total.argmin())]
    for previous in reversed(trail):
        chosen.append(int(previous[chosen[-1]]))
    return chosen[::-1]


def _phase_within_trips(phase: Floats, going: Flags, at: Floats) -> Floats:
    """`phase` at fractional samples. It jumps at the ends of a trip, so there it is extrapolated."""
    near = nearest(at, len(phase))
    steps = np.where(going[1:] & going[:-1], np.diff(phase), 0)
    within = steps[np.clip(at.astype(int), 0, len(steps) - 1)]
    beside = np.maximum(np.append(steps, 0), np.append(0, steps))[near]
    return phase[near] + (at - near) * np.where(within > 0, within, beside)
