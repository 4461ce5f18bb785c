"""How many of its own strides the target takes to each of the source's."""

import numpy as np

from ..arrays import Floats
from ..maths.signals import running_sum, runs
from .costs import FASTEST, GAIT_COSTS, SLOWEST, speed_cost, tempo_cost
from .database import MotionDatabase
from .phase import SPEED, PhaseTrack
from .sampling import nearest

RATIOS = np.array([1, 2, 3, 4, 5, 6, 8, 12, 1 / 2, 1 / 3, 1 / 4, 1 / 6, 1 / 8])
UNEVEN = 1.2  # the cost of any ratio but one to one, which alone shows as keeping step
CHANGE = 1.0  # the cost of changing the ratio during a walk


def wanted_phase(
    source: PhaseTrack, speed: Floats, library: MotionDatabase, gait_weight: float
) -> tuple[Floats, Floats]:
    """(samples,) each: the target's phase, and its strides to one of the source's.

    `speed` is the source's, in the target's sizes per second.
    """
    phase, ratio = source.phase.copy(), np.ones(len(source.phase))
    starts = library.beats(0)
    if not len(starts):
        return phase, ratio
    owner = library.owner_at(starts)
    stops = np.minimum(library.place_of(library.phase_at(starts) + 1), library.last[owner])
    cycles = np.maximum(library.phase_at(stops) - library.phase_at(starts), 1e-6)
    seconds = np.maximum(stops - starts, 1e-6) / library.rate[owner] / cycles
    middle = nearest((starts + stops) / 2, len(library.owner))
    lengths, gaits = library.traits[middle, SPEED] * seconds, library.gait[middle]

    for start, stop in runs(source.going):
        if stop - start < 2:
            continue
        own = source.phase[start:stop]
        edges = np.unique(np.concatenate([own[[0, -1]], np.arange(np.ceil(own[0]), own[-1])]))
        at = np.interp(edges, own, np.arange(start, stop))
        periods = np.diff(at) / np.diff(edges) / source.rate
        costs = []
        for period, sample in zip(periods, nearest((at[1:] + at[:-1]) / 2, stop), strict=True):
            rate = seconds * RATIOS[:, None] / period
            beyond = np.abs(np.log(rate / np.clip(rate, SLOWEST, FASTEST)))
            cost = speed_cost(lengths, speed[sample] * period / RATIOS[:, None]) + tempo_cost(rate)
            cost += 30 * beyond + gait_weight * GAIT_COSTS[source.gait[sample], gaits]
            costs.append(cost.min(axis=1) + UNEVEN * (RATIOS != 1))
        chosen = RATIOS[_cheapest_sequence(np.array(costs) * np.diff(edges)[:, None])]
        # Whole numbers of the source's phase stay whole, which keeps left on left after a change of ratio.
        marks = running_sum(chosen * np.diff(edges))
        marks += (edges[0] - np.ceil(edges[0])) * chosen[0]
        changes = np.flatnonzero(np.diff(chosen)) + 1
        if len(changes):
            marks += np.interp(marks, marks[changes], np.rint(marks[changes]) - marks[changes])
        phase[start:stop] = np.interp(own, edges, marks)
        ratio[start:stop] = chosen[np.clip(np.searchsorted(edges, own) - 1, 0, len(chosen) - 1)]
    return phase, ratio


def _cheapest_sequence(costs: Floats) -> list[int]:
    """The column for each row of (strides, ratios) `costs`, by Viterbi's algorithm."""
    changes = CHANGE * (1 - np.eye(costs.shape[1]))
    total, trail = costs[0], []
    for cost in costs[1:]:
        ways = total[:, None] + changes
        trail.append(ways.argmin(axis=0))
        total = ways.min(axis=0) + cost
    chosen = [int(total.argmin())]
    for before in reversed(trail):
        chosen.append(int(before[chosen[-1]]))
    return chosen[::-1]
