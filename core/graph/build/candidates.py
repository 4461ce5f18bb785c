"""Which starts are worth a time warp, in a library too large to try them all.

The cost of an unwarped blend estimates a start's cost. Kept are the best starts from each node, the
best into each node, and the best between every two regions of the library, which bridge unlike motions.
"""

from dataclasses import dataclass

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...motion.transitions import blend_cost
from ...steps import Progress, Steps
from .blends import MOST_COST, Strip
from .edges import ParallelArrays, cheapest_of, joined, ranks_within, starts_group

NEAREST = 16  # starts from each node, and into each
MOST_REGIONS = 300
MOST_ESTIMATE = 2 * MOST_COST  # a warp may cost less than its estimate
MOST_BESIDE = 4  # neighbours of its b that are added on either side of each start
MOST_STARTS = 600_000  # fewer neighbours are added, so that the total stays below this


@dataclass(frozen=True, eq=False)
class _Starts(ParallelArrays):
    a: Ints
    b: Ints
    estimate: Floats


def promising_starts(nodes: Nodes, strip: Strip) -> Steps[Ints]:
    """The keys of the starts, sorted."""
    count, (shortest, _) = len(nodes), nodes.lengths
    region_ticks = max(shortest // 2, count // MOST_REGIONS, 1)
    region = np.cumsum(nodes.tick % region_ticks == 0)  # (nodes,)

    def best_between_regions(starts: _Starts) -> _Starts:
        return starts[cheapest_of(region[starts.a] * count + region[starts.b], starts.estimate)]

    leaving, arriving, bridges = list[_Starts](), list[_Starts](), list[_Starts]()
    to_beat = np.full(count, np.inf)  # the estimate of the worst start that is kept into each node
    for block in strip.blocks():
        yield Progress("Comparing the poses", block.start / count)
        found = _local_minima(nodes, strip, block)
        leaving.append(found[ranks_within(found.a, found.estimate) < NEAREST])
        bridges.append(best_between_regions(found))
        rivals = joined([*arriving, found[found.estimate < to_beat[found.b]]])
        ranks = ranks_within(rivals.b, rivals.estimate)
        arriving, worst = [rivals[ranks < NEAREST]], rivals[ranks == NEAREST - 1]
        to_beat[worst.b] = worst.estimate
    yield Progress("Comparing the poses", 1)
    chosen = joined([*leaving, *arriving, best_between_regions(joined(bridges))])
    a, b = np.divmod(_distinct(chosen.a * count + chosen.b), count)
    aside = np.clip((MOST_STARTS // max(len(a), 1) - 1) // 2, 0, MOST_BESIDE)
    beside = nodes.later(b[:, None], np.arange(-aside, aside + 1))
    return _distinct((a[:, None] * count + beside)[beside >= 0])


def _distinct(keys: Ints) -> Ints:
    """`numpy.unique`, which from NumPy 2.3 on takes a second over this many."""
    keys = np.sort(keys)
    return keys[starts_group(keys)]


def _local_minima(nodes: Nodes, strip: Strip, block: range) -> _Starts:
    """The starts from a block of nodes whose estimate is lower than for either neighbour of b."""
    estimate, (shortest, _) = _estimates(nodes, strip.distances(block)), nodes.lengths
    estimate = estimate[strip.slot[block] - strip.slot[block.start]].take(strip.slot, axis=1)
    own = np.arange(block.start, block.stop)[:, None]
    too_near = nodes.later(own, np.arange(1 - shortest, shortest))
    estimate[own - block.start, np.where(too_near < 0, own, too_near)] = np.inf
    lowest, new_clip = estimate < MOST_ESTIMATE, nodes.tick[1:] == 0
    lowest[:, 1:] &= (estimate[:, 1:] < estimate[:, :-1]) | new_clip
    lowest[:, :-1] &= (estimate[:, :-1] <= estimate[:, 1:]) | new_clip
    a, b = np.divmod(np.flatnonzero(lowest), len(nodes))
    return _Starts(a + block.start, b, estimate[a, b])


def _estimates(nodes: Nodes, distance: Floats) -> Floats:
    """The cost of the best unwarped blend from each cell, among multiples of the shortest length."""
    (shortest, longest), (down, across) = nodes.lengths, distance.shape

    def shifted(values: Floats, by: int, margin: int) -> Floats:
        return values[by : by + down - margin, by : by + across - margin]

    # The distance summed over the shortest blend: `warp_sums` along the diagonal alone.
    short = (shifted(distance, 0, shortest) + shifted(distance, shortest, shortest)) / 2
    for by in range(1, shortest):
        short += shifted(distance, by, shortest)
    short /= nodes.rate
    summed = np.zeros((down - longest, across - longest), np.float32)
    best = np.full_like(summed, np.inf)
    for length in range(shortest, longest + 1, shortest):
        summed += shifted(short, length - shortest, longest)
        np.minimum(best, blend_cost(summed, length / nodes.rate), out=best)
    return best
