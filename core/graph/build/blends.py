"""The edges of the complete graph: the dynamic time warping of `transitions`, run on many starts at once.

A *start* is a pair of nodes a and b, where a blend's two segments begin. It gives one edge for each length
of the second segment. Its *key* is a * len(nodes) + b.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...motion.route import Transition
from ...motion.transitions import distances, trace_warp, unwarped_cost, warp_costs, warp_sums
from ...steps import Progress, Steps
from .edges import NO_EDGES, TIE, Edges, cheapest_of, joined

FURTHEST = 0.9  # body sizes: poses further apart than this, on average, cannot be blended
MOST_COST = float(unwarped_cost(np.array(FURTHEST)))
ROUGH = 1.0  # a transition that costs more is worth a warning
BLOCK_DISTANCES, BLOCK_STARTS = 2_000_000, 20_000  # the most that a block of nodes may have
BATCH = 400  # starts at a time, which stay in the processor's cache


@dataclass(frozen=True)
class Strip:
    """The nodes laid out in *slots*, so that those which play after any node are a slice.

    A cyclic clip is followed by the start of its next lap, and any other by empty slots.
    """

    node: Ints  # (slots,): -1 in an empty one
    slot: Ints  # (nodes,)
    longest: int  # ticks in a transition's segment
    left: Floats  # (slots, values + 2): `left @ right.T` is the squared pose distance
    right: Floats

    def blocks(self, starts_per_node: float = 0) -> list[range]:
        """Ranges of nodes, each short enough that its distances fit in memory and its edges sort quickly."""
        rows = min(BLOCK_DISTANCES // len(self.node), int(BLOCK_STARTS / max(starts_per_node, 1)))
        count, step = len(self.slot), max(rows, self.longest // 2)
        return [range(start, min(start + step, count)) for start in range(0, count, step)]

    def distances(self, block: range) -> Floats:
        """(the block's slots and `longest` more, all slots): pose distances, infinite for empty slots."""
        rows = slice(self.slot[block[0]], self.slot[block[-1]] + self.longest + 1)
        found = self.left[rows] @ self.right.T
        np.sqrt(np.maximum(found, 0, out=found), out=found)
        found[self.node[rows] < 0] = np.inf
        found[:, np.flatnonzero(self.node < 0)] = np.inf
        return found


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
    left, right = np.hstack([-2 * features, squares, ones]), np.hstack([features, ones, squares])
    return Strip(node, first_slots[nodes.clip] + nodes.tick, longest, left, right)


def warp_starts(nodes: Nodes, strip: Strip, starts: Ints, tick_cost: float) -> Steps[Edges]:
    """The best transition between each two nodes, among those from `starts`, which are sorted keys."""
    count, (shortest, longest), found = len(nodes), nodes.lengths, []
    for block in strip.blocks(len(starts) / count):
        first, last = np.searchsorted(starts, [block.start * count, block.stop * count])
        a, b = np.divmod(starts[first:last], count)
        # Blending a clip into nearly the same frames only plays it faster or slower.
        wanted = nodes.apart(a, b) >= shortest
        a, b, parts = a[wanted], b[wanted], [NO_EDGES]
        windows = sliding_window_view(strip.distances(block), (longest + 1, longest + 1))
        for batch in (slice(at, at + BATCH) for at in range(0, len(a), BATCH)):
            yield Progress("Warping the transitions", block.start / count)
            cells = windows[strip.slot[a[batch]] - strip.slot[block.start], strip.slot[b[batch]]]
            parts.append(best_lengths(nodes, a[batch], b[batch], cells.transpose(1, 2, 0).copy(), tick_cost))
        edges = joined(parts)
        found.append(edges[cheapest_of(edges.keys(count), edges.weights(tick_cost))])
    return joined(found)


def best_lengths(
    nodes: Nodes, a: Ints, b: Ints, cells: Floats, tick_cost: float, most_cost: float = MOST_COST
) -> Edges:
    """The edges from starts `a` and `b`, given the (ticks, ticks, starts) distances that follow them."""
    shortest, longest = nodes.lengths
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
    warp, start = trace_warp(cells, warp_sums(cells), (out, into)), [leaving[0], arriving[0]]
    rows = nodes.row[start] + warp * nodes.spacing[nodes.clip[start]]
    source, target = (nodes.clips[index] for index in nodes.clip[start])
    return Transition(source, target, rows, float(edges.cost[edge]))
