"""Which starts are worth a time warp, in a library too large to try them all.

The cost of an unwarped blend estimates a start's cost. Kept are the best starts from each node, the
best into each node, and the best between every two regions of the library, which bridge unlike motions.

A library may be taken in stages. The *fresh* nodes of a stage are compared with each other and with all
earlier ones. An earlier node gets one more start only if that is better than any that it has.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...motion.transitions import blend_cost
from ...steps import Progress, Steps
from .blends import MOST_COST, Strip, rooted
from .edges import ParallelArrays, cheapest_of, joined, ranks_within, starts_group
from .junctions import Junctions

MOST_ESTIMATE = 2 * MOST_COST  # a warp may cost less than its estimate
MOST_BESIDE = 4  # neighbours of its b that are added on either side of a start
MOST_STARTS = 600_000  # fewer neighbours are added, so that the total stays below this
BLOCK_DISTANCES = 400_000  # at a time, which stay in the processor's cache
LEAST_BLOCK = 4  # times the rows of the longest blend, by which the blocks overlap


@dataclass(frozen=True)
class Effort:
    """How many starts are tried. A *region* is a run of consecutive nodes in one clip."""

    leaving: int  # starts from each junction
    arriving: int  # starts into each node
    regions: int  # in the library so far, beyond one for each clip


@dataclass(frozen=True)
class LowestEstimates:
    """The lowest estimate of any start from each node, and into each, in the stages so far."""

    leaving: Floats  # (nodes,)
    arriving: Floats


NO_ESTIMATES = LowestEstimates(np.zeros(0, np.float32), np.zeros(0, np.float32))


@dataclass(frozen=True, eq=False)
class Starts(ParallelArrays):
    a: Ints  # the node where the first segment begins
    b: Ints  # and the second
    estimate: Floats  # the cost of the best unwarped blend from there


def promising_starts(
    junctions: Junctions, strip: Strip, effort: Effort, earlier: LowestEstimates = NO_ESTIMATES
) -> Steps[tuple[Starts, LowestEstimates]]:
    """The starts to warp, sorted by a and b, and the lowest estimates with theirs counted in.

    Each has a fresh node, which is one that `earlier` does not cover.
    """
    nodes = junctions.nodes
    count, fresh = len(nodes), len(earlier.leaving)  # the nodes from number `fresh` on are fresh
    shortest, _ = nodes.lengths
    region_ticks = max(shortest // 2, count // effort.regions, 1)
    region = np.cumsum(nodes.tick % region_ticks == 0) - 1  # (nodes,)
    regions, is_fresh = region[-1] + 1, np.arange(count) >= fresh
    most_from, most_into = (np.where(is_fresh, most, 1) for most in (effort.leaving, effort.arriving))
    unknown = np.full(count - fresh, np.inf, np.float32)
    lowest_from, lowest_into = np.append(earlier.leaving, unknown), np.append(earlier.arriving, unknown)

    leaving, arriving, bridges = list[Starts](), list[Starts](), list[Starts]()
    # The estimates to beat: of the worst start that is kept into each node, and between each two regions.
    worst_into, best_between = lowest_into.copy(), np.full(regions * regions, np.inf, np.float32)

    def cut_arriving() -> None:
        """Leave in `arriving` one part, with only the best starts into each node."""
        rivals = joined(arriving)
        room = most_into[rivals.b] - ranks_within(rivals.b, rivals.estimate)
        arriving[:] = [rivals[room > 0]]
        worst = rivals[room == 1]
        worst_into[worst.b] = worst.estimate

    for done, found in _local_minima(junctions, strip, fresh):
        yield Progress("Comparing the poses", done)
        pairs = region[found.a] * regions + region[found.b]
        np.minimum.at(best_between, pairs, found.estimate)
        bridges.append(found[np.flatnonzero(found.estimate == best_between[pairs])])
        leaving.append(_best_leaving(found, most_from, lowest_from))
        arriving.append(found[np.flatnonzero(found.estimate < worst_into[found.b])])
        # Cutting sorts them all, so it waits until their number has doubled.
        if sum(len(each.a) for each in arriving[1:]) > len(arriving[0].a):
            cut_arriving()
    cut_arriving()
    across = joined(bridges)
    across = across[cheapest_of(region[across.a] * regions + region[across.b], across.estimate)]
    chosen = joined([*leaving, *arriving, across])
    np.minimum.at(lowest_from, chosen.a, chosen.estimate)
    np.minimum.at(lowest_into, chosen.b, chosen.estimate)
    keys = chosen.a * count + chosen.b
    return chosen[cheapest_of(keys, chosen.estimate)], LowestEstimates(lowest_from, lowest_into)


def with_neighbours(nodes: Nodes, starts: Starts) -> Ints:
    """The sorted keys of these starts, and of those whose b is a little earlier or later."""
    keys_per_start = MOST_STARTS // max(len(starts.a), 1)
    aside = np.clip((keys_per_start - 1) // 2, 0, MOST_BESIDE)
    beside = nodes.later(starts.b[:, None], np.arange(-aside, aside + 1))
    keys = np.sort((starts.a[:, None] * len(nodes) + beside)[beside >= 0])
    return keys[starts_group(keys)]  # from NumPy 2.3 on, `unique` takes a second over this many


def _best_leaving(found: Starts, most: Ints, to_beat: Floats) -> Starts:
    """The `most` best starts from each node, among those with an estimate below its `to_beat`.

    Both limits are (nodes,), and `found` is sorted by a.
    """
    found = found[np.flatnonzero(found.estimate < to_beat[found.a])]
    # In a table with a row for each node, a partition drops most of the starts without sorting them.
    is_first, nth = starts_group(found.a), most.max() - 1
    row, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    column = np.arange(len(row)) - firsts[row]
    table = np.full((len(firsts), column.max(initial=nth) + 1), np.inf, np.float32)
    table[row, column] = found.estimate
    nth_lowest = np.partition(table, nth)[:, nth]
    found = found[np.flatnonzero(found.estimate <= nth_lowest[row])]
    return found[ranks_within(found.a, found.estimate) < most[found.a]]


def _local_minima(junctions: Junctions, strip: Strip, fresh: int) -> Iterator[tuple[float, Starts]]:
    """Block by block: the share that is done, and the starts whose estimate is lowest among b's neighbours.

    A block is a part of the table of estimates, whose rows are junctions and whose columns are slots.
    """
    nodes, interval = junctions.nodes, junctions.interval
    shortest, longest = nodes.lengths
    rows, margin = _leaving_slots(junctions, strip), longest // interval
    is_own = np.zeros(len(strip.node), bool)  # False for the slots of a next lap, and for empty ones
    is_own[strip.slot] = True
    first_fresh = int((strip.node[rows] >= fresh).argmax())  # every clip has a junction
    # Each part of the table is its first row, the row after its last, and its first column.
    earlier_to_fresh = (0, first_fresh, strip.slot[fresh])
    fresh_to_all = (first_fresh, len(rows) - margin, 0)
    for first, end, column in (earlier_to_fresh, fresh_to_all):
        step = max(BLOCK_DISTANCES // (len(strip.node) - column), LEAST_BLOCK * margin)
        for start in range(first, end, step):
            block = rows[start : min(start + step, end) + margin]
            estimate = _estimates(nodes, rooted(strip.left[block] @ strip.right[column:].T), interval)
            height, width = estimate.shape
            a = strip.node[block[:height]]
            estimate[~is_own[block[:height]]] = np.inf
            estimate[:, np.flatnonzero(~is_own[column : column + width])] = np.inf
            if column == 0:  # a blend into nearly the same frames of its own clip is no transition
                near = nodes.later(a[:, None], np.arange(1 - shortest, shortest))
                near = np.where(near < 0, a[:, None], near)
                estimate[np.arange(height)[:, None], strip.slot[near]] = np.inf
            lowest = estimate < MOST_ESTIMATE
            lowest[:, 1:] &= estimate[:, 1:] < estimate[:, :-1]
            lowest[:, :-1] &= estimate[:, :-1] <= estimate[:, 1:]
            cells = np.flatnonzero(lowest)
            row, slot = np.divmod(cells, width)
            yield start / len(rows), Starts(a[row], strip.node[column + slot], estimate.ravel()[cells])


def _leaving_slots(junctions: Junctions, strip: Strip) -> Ints:
    """The slots of each clip's junctions, then of its next lap or its last node, then an empty slot."""
    nodes, interval = junctions.nodes, junctions.interval
    rows, empty = [], len(strip.node) - 1
    clips = zip(nodes.clips, strip.slot[nodes.first], junctions.first_ticks, nodes.counts, strict=True)
    for clip, first_slot, first_tick, count in clips:
        last = count - 1 + (strip.longest if clip.cyclic else 0)
        ticks = np.minimum(np.arange(first_tick, last + interval, interval), last)
        rows += [first_slot + ticks, [empty]]
    return np.concatenate([*rows, np.full(strip.longest // interval, empty)])


def _estimates(nodes: Nodes, distance: Floats, interval: int) -> Floats:
    """The cost of the best unwarped blend from each cell, among multiples of the shortest length.

    The rows of `distance` are `interval` ticks apart, and its columns one. Its last rows and columns get no
    cost, since the longest blend from there would leave it.
    """
    shortest, longest = nodes.lengths
    down, across = distance.shape
    least, most = math.ceil(shortest / interval), longest // interval  # rows in a blend

    def shifted(values: Floats, by: int, margin: int) -> Floats:
        """The values `by` rows down the diagonal from each cell that has `margin` such rows after it."""
        return values[by : by + down - margin, by * interval : across + (by - margin) * interval]

    # The distance summed over the shortest blend: `warp_sums` along the diagonal alone.
    short = shifted(distance, 0, least) + shifted(distance, least, least)
    short /= 2
    for by in range(1, least):
        short += shifted(distance, by, least)
    short *= interval / nodes.rate
    summed = shifted(short, 0, most).copy()
    best = blend_cost(summed, least * interval / nodes.rate)
    for length in range(2 * least, most + 1, least):
        summed += shifted(short, length - least, most)
        np.minimum(best, blend_cost(summed, length * interval / nodes.rate), out=best)
    return best
