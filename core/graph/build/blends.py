"""The edges of the complete graph: the dynamic time warping of `transitions`, run on many starts at once.

A *start* is a pair of nodes a and b, where a blend's two segments begin. It gives one edge for each length
of the second segment. Its *key* is a * len(nodes) + b.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...maths.rotations import transposed
from ...motion.route import Transition
from ...motion.transitions import distances, trace_warp, unwarped_cost, warp_costs, warp_sums
from ...steps import Progress, Steps
from .edges import NO_EDGES, TIE, Edges, cheapest_of, joined

FURTHEST = 0.9  # body sizes: poses further apart than this, on average, cannot be blended
MOST_COST = float(unwarped_cost(np.array(FURTHEST)))
ROUGH = 1.0  # a transition that costs more is worth a warning
NO_POSE = 1e6  # body sizes: the distance to an empty slot
MOST_TABLED = 10_000_000  # distances that may be kept in one table, for starts that share them
BLOCK_STARTS = 20_000  # whose edges are sorted together
BATCH = 400  # starts at a time, which stay in the processor's cache


@dataclass(frozen=True)
class Strip:
    """The nodes laid out in *slots*, so that those which play after any node are a slice.

    A cyclic clip is followed by the start of its next lap, and any other by empty slots.
    """

    node: Ints  # (slots,): -1 in an empty one
    slot: Ints  # (nodes,)
    longest: int  # ticks in the longest segment that is tried
    left: Floats  # (slots, values + 2): `left @ right.T` is the squared pose distance
    right: Floats


def rooted(squares: Floats) -> Floats:
    """Distances from their squares, in place. Rounding may have made one negative."""
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def make_strip(nodes: Nodes) -> Strip:
    _, longest = nodes.lengths
    # A warp's step can pass over one slot, so it takes two empty ones to end a clip.
    parts = [
        nodes.later(first, np.arange(count + (longest if clip.cyclic else 2)))
        for clip, first, count in zip(nodes.clips, nodes.first, nodes.counts, strict=True)
    ]
    first_slots = np.cumsum([0] + [len(part) for part in parts[:-1]])
    node = np.concatenate([*parts, np.full(longest, -1)])
    features = nodes.features[node]
    squares, ones = (features * features).sum(axis=1, keepdims=True), np.ones((len(node), 1), np.float32)
    features[node < 0], squares[node < 0] = 0, NO_POSE**2
    left, right = np.hstack([-2 * features, squares, ones]), np.hstack([features, ones, squares])
    return Strip(node, first_slots[nodes.clip] + nodes.tick, longest, left, right)


def warp_starts(nodes: Nodes, strip: Strip, starts: Ints, tick_cost: float) -> Steps[Edges]:
    """The best transition between each two nodes, among those from `starts`, which are sorted keys."""
    count, found = len(nodes), [NO_EDGES]
    shortest, _ = nodes.lengths
    a, b = np.divmod(starts, count)
    # Blending a clip into nearly the same frames only plays it faster or slower.
    wanted = nodes.apart(a, b) >= shortest
    a, b = a[wanted], b[wanted]
    cells_after = _cell_reader(strip, len(starts))
    # No node's starts are split between blocks, so that the best edge of a block is the best of all.
    bounds = np.unique(np.append(np.searchsorted(a, a[::BLOCK_STARTS]), len(a))).tolist()
    for first, end in pairwise(bounds):
        parts = []
        for at in range(first, end, BATCH):
            yield Progress("Warping the transitions", at / len(a))
            batch = slice(at, min(at + BATCH, end))
            cells = cells_after(strip.slot[a[batch]], strip.slot[b[batch]]).transpose(1, 2, 0).copy()
            parts.append(best_lengths(nodes, a[batch], b[batch], cells, tick_cost))
        edges = joined(parts)
        found.append(edges[cheapest_of(edges.keys(count), edges.weights(tick_cost))])
    return joined(found)


def _cell_reader(strip: Strip, starts: int) -> Callable[[Ints, Ints], Floats]:
    """A function from the two slots of some starts to the (starts, ticks, ticks) distances after them.

    It looks them up in a table of all distances, if that is less work for so many `starts`.
    """
    ticks = strip.longest + 1
    if len(strip.node) ** 2 < min(starts * ticks**2, MOST_TABLED):
        table = sliding_window_view(rooted(strip.left @ strip.right.T), (ticks, ticks))
        return lambda a, b: table[a, b]
    left, right = (transposed(sliding_window_view(side, ticks, axis=0)) for side in (strip.left, strip.right))
    return lambda a, b: rooted(left[a] @ transposed(right[b]))


def best_lengths(
    nodes: Nodes, a: Ints, b: Ints, cells: Floats, tick_cost: float, most_cost: float = MOST_COST
) -> Edges:
    """The edges from starts `a` and `b`, given the (ticks, ticks, starts) distances that follow them."""
    shortest, _ = nodes.lengths
    longest = len(cells) - 1
    lengths = np.arange(shortest, longest + 1, dtype=np.int16)
    ticks = ((lengths[:, None] + lengths) / 2).astype(np.float32)[..., None]
    costs = warp_costs(warp_sums(cells), nodes.rate, shortest)
    weights = costs + tick_cost * ticks
    least = weights.min(axis=0)  # (lengths of the second segment, starts)
    # An edge is needless if a shorter one from the same start, and playing on from there, costs less.
    playing = tick_cost * lengths[:, None]
    rival = np.minimum.accumulate(least - playing, axis=0) + playing
    affordable, unbeaten = least < most_cost + tick_cost * longest, least <= rival * (1 + TIE)
    into, start = np.nonzero(affordable & unbeaten)
    out = weights[:, into, start].argmin(axis=0)
    source, target = a[start], nodes.later(b[start], lengths[into])
    edges = Edges(source, target, lengths[out], lengths[into], costs[out, into, start])
    return edges[(edges.cost < most_cost) & (target != source) & (target != nodes.later(source, 1))]


def transition_of(nodes: Nodes, edges: Edges, edge: int) -> Transition:
    """The blend that an edge stands for. Warps are not stored, so this finds it again."""
    out, into = int(edges.out[edge]), int(edges.into[edge])
    leaving = nodes.later(edges.source[edge], np.arange(out + 1))
    arriving = nodes.later(edges.target[edge], np.arange(-into, 1))
    cells = distances(nodes.features[leaving], nodes.features[arriving])
    warp = trace_warp(cells, warp_sums(cells), (out, into))
    start = [leaving[0], arriving[0]]
    rows = nodes.row[start] + warp * nodes.spacing[nodes.clip[start]]
    source, target = (nodes.clips[index] for index in nodes.clip[start])
    return Transition(source, target, rows, float(edges.cost[edge]))
