"""The edges of the complete graph: `transitions`' dynamic time warping, run on many starts at once.

A *start* is a pair of nodes, where a blend's two segments begin. It gives one edge for each length of
the second segment.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...motion.route import Transition
from ...motion.transitions import (
    distances,
    trace_warp,
    unwarped_cost,
    warp_costs,
    warp_sums,
)
from ...steps import Progress, Steps
from .edges import Edges, cheapest_of, joined, recorded_steps

FURTHEST = 0.9  # body sizes: poses further apart than this, on average, cannot be blended
MOST_COST = float(unwarped_cost(np.array(FURTHEST)))
BLOCK = 2_000_000  # distances at a time
BATCH = 400  # starts at a time, which stay in the processor's cache


@dataclass(frozen=True)
class Strip:
    """The nodes in a row, each clip followed by what plays after it: its next lap, or a wall."""

    node: Ints  # (places,): -1 in a wall
    place: Ints  # (nodes,)
    reach: int  # the longest segment
    left: Floats  # (places, values + 2); its product with `right` is the squared distance
    right: Floats

    def blocks(self, most_starts: float = 0) -> list[range]:
        """Ranges of nodes, short enough that the edges of `most_starts` for each are quick to sort."""
        rows = min(BLOCK // len(self.node), int(20_000 / max(most_starts, 1)))
        count, step = len(self.place), max(rows, self.reach // 2)
        return [range(start, min(start + step, count)) for start in range(0, count, step)]

    def distances(self, block: range) -> Floats:
        """(the block's places and `reach` more, all places); infinite in walls."""
        rows = slice(self.place[block[0]], self.place[block[-1]] + self.reach + 1)
        squares = self.left[rows] @ self.right.T
        np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        squares[self.node[rows] < 0] = np.inf
        squares[:, np.flatnonzero(self.node < 0)] = np.inf
        return squares


def lay_out(nodes: Nodes) -> Strip:
    reach = nodes.lengths[1]
    # A warp's step can pass over one place, so a wall is two thick.
    parts = [
        nodes.later(first, np.arange(count + (reach if clip.cyclic else 2)))
        for clip, first, count in zip(nodes.clips, nodes.first, nodes.counts, strict=True)
    ]
    starts = np.cumsum([0] + [len(part) for part in parts[:-1]])
    node = np.concatenate([*parts, np.full(reach, -1)])
    features = nodes.features[node]
    squares, ones = (features * features).sum(axis=1, keepdims=True), np.ones((len(node), 1), np.float32)
    left, right = np.hstack([-2 * features, squares, ones]), np.hstack([features, ones, squares])
    return Strip(node, starts[nodes.clip] + nodes.tick, reach, left, right)


def solve_starts(nodes: Nodes, strip: Strip, starts: Ints | None, tick_cost: float) -> Steps[Edges]:
    """The best transition between each two nodes, from (starts, 2) in order, or from all."""
    count, found = len(nodes), [recorded_steps(nodes)[:0]]
    for block in strip.blocks(count if starts is None else len(starts) / count):
        if starts is None:
            a, b = np.divmod(np.arange(block.start * count, block.stop * count), count)
        else:
            a, b = starts[slice(*np.searchsorted(starts[:, 0], [block.start, block.stop]))].T
        # Blending a clip into nearly the same frames only plays it faster or slower.
        wanted = nodes.apart(a, b) >= nodes.lengths[0]
        a, b, parts = a[wanted], b[wanted], found[:1]
        windows = sliding_window_view(strip.distances(block), (strip.reach + 1,) * 2)
        for batch in (slice(at, at + BATCH) for at in range(0, len(a), BATCH)):
            yield Progress("Warping the transitions", block.start / count)
            cells = windows[strip.place[a[batch]] - strip.place[block.start], strip.place[b[batch]]]
            parts.append(best_lengths(nodes, a[batch], b[batch], cells.transpose(1, 2, 0).copy(), tick_cost))
        edges = joined(parts)
        found.append(edges[cheapest_of(edges.keys(count), edges.weights(tick_cost))])
    return joined(found)


def best_lengths(nodes: Nodes, a: Ints, b: Ints, cells: Floats, tick_cost: float) -> Edges:
    """The edges from starts `a` and `b`, given the (ticks, ticks, starts) distances that follow them."""
    shortest, longest = nodes.lengths
    lengths = np.arange(shortest, longest + 1, dtype=np.int16)
    ticks = ((lengths[:, None] + lengths) / 2).astype(np.float32)[..., None]
    costs = warp_costs(warp_sums(cells), nodes.rate, shortest)
    weights = costs + tick_cost * ticks
    least = weights.min(axis=0)
    # Arriving earlier and playing on is a rival that needs no search.
    rival = np.minimum.accumulate(least - tick_cost * lengths[:, None], axis=0) + tick_cost * lengths[:, None]
    into, start = np.nonzero((least < MOST_COST + tick_cost * longest) & (least <= rival * (1 + 1e-5)))
    out = weights[:, into, start].argmin(axis=0)
    edges = Edges(
        a[start], nodes.later(b[start], lengths[into]), lengths[out], lengths[into], costs[out, into, start]
    )
    recorded = nodes.later(edges.source, 1) == edges.target
    return edges[(edges.cost < MOST_COST) & (edges.source != edges.target) & ~recorded]


def transition_of(nodes: Nodes, edges: Edges, edge: int) -> Transition:
    """Warps are not stored: this finds one again."""
    source, target, out, into = (
        int(each[edge]) for each in (edges.source, edges.target, edges.out, edges.into)
    )
    sides = nodes.later(source, np.arange(out + 1)), nodes.later(target, np.arange(-into, 1))
    cells = distances(*(nodes.features[side] for side in sides))
    warp = trace_warp(cells, warp_sums(cells), (out, into))
    starts, clips = [side[0] for side in sides], nodes.clip[[source, target]]
    rows = nodes.row[starts] + warp * nodes.spacing[clips]
    return Transition(nodes.clips[clips[0]], nodes.clips[clips[1]], rows, float(edges.cost[edge]))
