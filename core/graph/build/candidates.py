"""Which starts are worth a time warp, in a library too large to try them all.

The cost of an unwarped blend estimates a start's cost. Kept are the best starts from each node, the
best into each node, and the best between every two regions of the library, which bridge unlike motions.

A library may be taken in stages. The *fresh* nodes of a stage are compared with each other and with all
earlier ones. An earlier node gets one more start only if that is better than any that it has.
"""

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


@dataclass(frozen=True)
class Effort:
    """How many starts are tried."""

    leaving: int  # starts from each junction
    arriving: int  # starts into each node
    regions: int  # in the library so far, beyond one for each clip


@dataclass(frozen=True)
class Records:
    """The lowest estimate so far from each node, and into each."""

    leaving: Floats  # (nodes,)
    arriving: Floats


NO_RECORDS = Records(np.zeros(0, np.float32), np.zeros(0, np.float32))


@dataclass(frozen=True, eq=False)
class Starts(ParallelArrays):
    a: Ints
    b: Ints
    estimate: Floats


def promising_starts(
    junctions: Junctions, strip: Strip, effort: Effort, earlier: Records = NO_RECORDS
) -> Steps[tuple[Starts, Records]]:
    """Starts that have a fresh node, which is one beyond the `earlier` records, sorted by a and b."""
    nodes = junctions.nodes
    count, fresh, (shortest, _) = len(nodes), len(earlier.leaving), nodes.lengths
    region_ticks = max(shortest // 2, count // effort.regions, 1)
    region = np.cumsum(nodes.tick % region_ticks == 0) - 1  # (nodes,)
    regions, is_fresh = region[-1] + 1, np.arange(count) >= fresh
    most_from, most_into = (np.where(is_fresh, most, 1) for most in (effort.leaving, effort.arriving))
    record_from, record_into = (
        np.append(own, np.full(count - fresh, np.inf, np.float32))
        for own in (earlier.leaving, earlier.arriving)
    )

    leaving, arriving, bridges = list[Starts](), list[Starts](), list[Starts]()
    # The estimates to beat: of the worst start that is kept into each node, and between each two regions.
    worst_into, best_between = record_into.copy(), np.full(regions * regions, np.inf, np.float32)

    def cut_arriving() -> None:
        rivals = joined(arriving)
        room = most_into[rivals.b] - ranks_within(rivals.b, rivals.estimate)
        arriving[:], worst = [rivals[room > 0]], rivals[room == 1]
        worst_into[worst.b] = worst.estimate

    for done, found in _local_minima(junctions, strip, fresh):
        yield Progress("Comparing the poses", done)
        pairs = region[found.a] * regions + region[found.b]
        np.minimum.at(best_between, pairs, found.estimate)
        bridges.append(found[np.flatnonzero(found.estimate == best_between[pairs])])
        leaving.append(_best_leaving(found, most_from, record_from))
        arriving.append(found[np.flatnonzero(found.estimate < worst_into[found.b])])
        if sum(len(each.a) for each in arriving[1:]) > len(arriving[0].a):
            cut_arriving()
    cut_arriving()
    across = joined(bridges)
    across = across[cheapest_of(region[across.a] * regions + region[across.b], across.estimate)]
    chosen = joined([*leaving, *arriving, across])
    np.minimum.at(record_from, chosen.a, chosen.estimate)
    np.minimum.at(record_into, chosen.b, chosen.estimate)
    keys = chosen.a * count + chosen.b
    return chosen[cheapest_of(keys, chosen.estimate)], Records(record_from, record_into)


def with_neighbours(nodes: Nodes, starts: Starts) -> Ints:
    """The sorted keys of these starts, and of those whose b is a little earlier or later."""
    aside = np.clip((MOST_STARTS // max(len(starts.a), 1) - 1) // 2, 0, MOST_BESIDE)
    beside = nodes.later(starts.b[:, None], np.arange(-aside, aside + 1))
    keys = np.sort((starts.a[:, None] * len(nodes) + beside)[beside >= 0])
    return keys[starts_group(keys)]  # from NumPy 2.3 on, `unique` takes a second over this many


def _best_leaving(found: Starts, most: Ints, to_beat: Floats) -> Starts:
    """At most so many from each node, of starts that are sorted by it. Both limits are (nodes,)."""
    found = found[np.flatnonzero(found.estimate < to_beat[found.a])]
    # A row for each node, whose partition spares most of the sorting.
    is_first, nth = starts_group(found.a), most.max() - 1
    row, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    column = np.arange(len(row)) - firsts[row]
    table = np.full((len(firsts), column.max(initial=nth) + 1), np.inf, np.float32)
    table[row, column] = found.estimate
    found = found[np.flatnonzero(found.estimate <= np.partition(table, nth)[:, nth][row])]
    return found[ranks_within(found.a, found.estimate) < most[found.a]]


def _local_minima(junctions: Junctions, strip: Strip, fresh: int) -> Iterator[tuple[float, Starts]]:
    """The share that is done, and some starts whose estimate is lower than for either neighbour of b."""
    nodes, stride = junctions.nodes, junctions.stride
    shortest, longest = nodes.lengths
    rows, margin = _leaving_slots(junctions, strip), longest // stride
    is_own = np.zeros(len(strip.node), bool)  # False for the slots of a next lap, and for empty ones
    is_own[strip.slot] = True
    first_fresh = int((strip.node[rows] >= fresh).argmax())  # every clip has a junction
    for first, end, column in ((0, first_fresh, strip.slot[fresh]), (first_fresh, len(rows) - margin, 0)):
        step = max(BLOCK_DISTANCES // (len(strip.node) - column), 4 * margin)
        for start in range(first, end, step):
            block = rows[start : min(start + step, end) + margin]
            estimate = _estimates(nodes, rooted(strip.left[block] @ strip.right[column:].T), stride)
            a, width = strip.node[block[: len(estimate)]], estimate.shape[1]
            estimate[~is_own[block[: len(estimate)]]] = np.inf
            estimate[:, np.flatnonzero(~is_own[column : column + width])] = np.inf
            if not column:
                near = nodes.later(a[:, None], np.arange(1 - shortest, shortest))
                estimate[np.arange(len(a))[:, None], strip.slot[np.where(near < 0, a[:, None], near)]] = (
                    np.inf
                )
            lowest = estimate < MOST_ESTIMATE
            lowest[:, 1:] &= estimate[:, 1:] < estimate[:, :-1]
            lowest[:, :-1] &= estimate[:, :-1] <= estimate[:, 1:]
            cells = np.flatnonzero(lowest)
            row, slot = np.divmod(cells, width)
            yield start / len(rows), Starts(a[row], strip.node[column + slot], estimate.ravel()[cells])


def _leaving_slots(junctions: Junctions, strip: Strip) -> Ints:
    """Those of each clip's junctions, followed by its next lap or its last node, and an empty slot."""
    nodes, stride, rows, empty = junctions.nodes, junctions.stride, [], len(strip.node) - 1
    clips = zip(nodes.clips, strip.slot[nodes.first], junctions.first_ticks, nodes.counts, strict=True)
    for clip, first_slot, first_tick, count in clips:
        last = count - 1 + strip.longest * clip.cyclic
        rows += [first_slot + np.minimum(np.arange(first_tick, last + stride, stride), last), [empty]]
    return np.concatenate([*rows, np.full(strip.longest // stride, empty)])


def _estimates(nodes: Nodes, distance: Floats, stride: int) -> Floats:
    """The cost of the best unwarped blend from each cell, among multiples of the shortest length.

    The rows of `distance` are `stride` ticks apart, and its columns one.
    """
    (shortest, longest), (down, across) = nodes.lengths, distance.shape
    least, most = -(-shortest // stride), longest // stride  # rows in a blend

    def shifted(values: Floats, by: int, margin: int) -> Floats:
        return values[by : by + down - margin, by * stride : across + (by - margin) * stride]

    # The distance summed over the shortest blend: `warp_sums` along the diagonal alone.
    short = shifted(distance, 0, least) + shifted(distance, least, least)
    short /= 2
    for by in range(1, least):
        short += shifted(distance, by, least)
    short *= stride / nodes.rate
    summed = shifted(short, 0, most).copy()
    best = blend_cost(summed, least * stride / nodes.rate)
    for length in range(2 * least, most + 1, least):
        summed += shifted(short, length - least, most)
        np.minimum(best, blend_cost(summed, length * stride / nodes.rate), out=best)
    return best
