"""Which starts are worth a time warp, in a library too large to try them all.

The cost of an unwarped blend estimates a start's cost. Kept are the best starts from each node, the
best into each node, and the best between every two stretches of the library, which bridge unlike motions.
"""

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...motion.transitions import blend_cost
from ...steps import Progress, Steps
from .blends import MOST_COST, Strip
from .edges import cheapest_of, ranks_within

NEAREST = 16  # starts from each node, and into each
MOST_STRETCHES = 300
LABEL = "Comparing the poses"
AFFORDABLE = 600_000  # starts; up to this, those beside the chosen ones are tried too


def promising_starts(nodes: Nodes, strip: Strip) -> Steps[Ints]:
    """(starts, 2), sorted."""
    count = len(nodes)
    stretch = np.cumsum(nodes.tick % max(nodes.lengths[0] // 2, count // MOST_STRETCHES, 1) == 0)
    chosen, bridges = [], []
    arrivals, bar = (np.zeros(0, int), np.zeros(0, np.float32)), np.full(count, np.inf)
    for block in strip.blocks():
        yield Progress(LABEL, block.start / count)
        a, b, cost = _valleys(nodes, strip, block)
        keys = a * count + b
        chosen.append(keys[ranks_within(a, cost) < NEAREST])
        best = cheapest_of(stretch[a] * count + stretch[b], cost)
        bridges.append((keys[best], cost[best]))
        hopeful = cost < bar[b]
        keys, cost = np.append(arrivals[0], keys[hopeful]), np.append(arrivals[1], cost[hopeful])
        ranks = ranks_within(keys % count, cost)
        bar[keys[ranks == NEAREST - 1] % count] = cost[ranks == NEAREST - 1]
        arrivals = keys[ranks < NEAREST], cost[ranks < NEAREST]
    yield Progress(LABEL, 1)
    keys, cost = (np.concatenate(each) for each in zip(*bridges, strict=True))
    best = cheapest_of(stretch[keys // count] * count + stretch[keys % count], cost)
    a, b = np.divmod(_distinct(np.concatenate([*chosen, arrivals[0], keys[best]])), count)
    aside = min(4, max(0, (AFFORDABLE // max(len(a), 1) - 1) // 2))
    beside = nodes.later(b[:, None], np.arange(-aside, aside + 1))
    return np.column_stack(np.divmod(_distinct((a[:, None] * count + beside)[beside >= 0]), count))


def _distinct(keys: Ints) -> Ints:
    """`numpy.unique`, which from NumPy 2.3 on takes a second over this many."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]


def _valleys(nodes: Nodes, strip: Strip, block: range) -> tuple[Ints, Ints, Floats]:
    """The starts whose estimate is lower than that of the target's two neighbours, and those estimates."""
    estimate = _estimates(nodes, strip.distances(block), strip.reach)
    estimate = estimate[strip.place[block] - strip.place[block.start]].take(strip.place, axis=1)
    own = np.arange(block.start, block.stop)[:, None]
    near = nodes.later(own, np.arange(1 - nodes.lengths[0], nodes.lengths[0]))
    estimate[own - block.start, np.where(near < 0, own, near)] = np.inf
    low = estimate < 2 * MOST_COST
    joins = nodes.tick[1:] == 0
    low[:, 1:] &= (estimate[:, 1:] < estimate[:, :-1]) | joins
    low[:, :-1] &= (estimate[:, :-1] <= estimate[:, 1:]) | joins
    a, b = np.divmod(np.flatnonzero(low), len(nodes))
    return a + block.start, b, estimate[a, b]


def _estimates(nodes: Nodes, distance: Floats, reach: int) -> Floats:
    """The cost of the best unwarped blend from each cell, among multiples of the shortest length."""
    shortest, (down, across) = nodes.lengths[0], distance.shape

    def shifted(values: Floats, by: int, margin: int) -> Floats:
        return values[by : by + down - margin, by : by + across - margin]

    short = (shifted(distance, 0, shortest) + shifted(distance, shortest, shortest)) / 2
    for by in range(1, shortest):
        short += shifted(distance, by, shortest)
    short /= nodes.rate
    summed = np.zeros((down - reach, across - reach), np.float32)
    best = np.full_like(summed, np.inf)
    for length in range(shortest, reach + 1, shortest):
        summed += shifted(short, length - shortest, reach)
        np.minimum(best, blend_cost(summed, length / nodes.rate), out=best)
    return best
