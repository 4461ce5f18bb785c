"""From candidate transitions to the union of the shortest-path trees.

An edge is in some tree exactly when no way round is cheaper. Only cheaper edges can make a way round,
so candidates are taken in order of cost. Ways through a few hubs rule out most; a search limited to the
edge's own cost settles each of the rest.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...analysis.nodes import Nodes
from ...arrays import Flags, Floats, Ints
from ...steps import Progress, Steps
from .edges import Edges, joined, recorded_steps

TIE = 1e-5  # a way round must be cheaper by this share
HUBS = 32
TIERS = 8
SEARCHES = 8  # at a time
MOST_WORK = 800_000_000  # searches times the size of the graph
LABEL = "Keeping the essential transitions"


def essential(nodes: Nodes, candidates: Edges, tick_cost: float) -> Steps[Edges]:
    """Those of `candidates` that lie on a shortest path. They come sorted by source and target, and go so."""
    count, steps = len(nodes), recorded_steps(nodes)
    candidates = candidates[(yield from _unrivalled(nodes, candidates, tick_cost))]
    weights = candidates.weights(tick_cost)
    order = np.argsort(weights, kind="stable")
    kept = np.zeros(len(candidates), bool)
    bounds = (len(order) * np.linspace(0, 1, TIERS + 1) ** 2).astype(int)
    for tier in range(TIERS):
        open_ = order[bounds[tier] : bounds[tier + 1]]
        known = joined([steps, candidates[kept]])
        hubs = np.random.default_rng(tier).permutation(count)[: HUBS if tier else 0]
        bypassed = yield from _bypassed(known, candidates[open_], hubs, count, tick_cost, tier / TIERS / 2)
        kept[open_[~bypassed]] = True
    candidates = candidates[kept]
    return candidates[(yield from _shortest(nodes, candidates, tick_cost))]


def _unrivalled(nodes: Nodes, edges: Edges, tick_cost: float) -> Steps[Flags]:
    """False where leaving a little later or arriving a little earlier is cheaper."""
    count, kept = len(nodes), np.ones(len(edges), bool)
    keys, weights = edges.keys(count), edges.weights(tick_cost)
    for start in range(0, len(edges), 100_000):
        yield Progress(LABEL, 0)
        part = slice(start, start + 100_000)
        for wait, early in ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2)):
            source, target = nodes.later(edges.source[part], wait), nodes.later(edges.target[part], -early)
            wanted = np.where((source < 0) | (target < 0), -1, source * count + target)
            rival = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            cheaper = weights[rival] + (wait + early) * tick_cost < weights[part] * (1 - TIE)
            kept[part] &= ~(cheaper & (keys[rival] == wanted))
    return kept


def _bypassed(
    known: Edges, edges: Edges, hubs: Ints, count: int, tick_cost: float, done: float
) -> Steps[Flags]:
    """Whether a way through one of the `hubs`, over `known` edges, is cheaper than each of `edges`."""
    forward = known.matrix(known.weights(tick_cost), count)
    backward, bar = forward.T.tocsr(), edges.weights(tick_cost) * (1 - TIE)
    limit, left = bar.max(initial=0), np.arange(len(edges))
    for hub in hubs if len(edges) else ():
        yield Progress(LABEL, done)
        to_hub, from_hub = (dijkstra(matrix, indices=hub, limit=limit) for matrix in (backward, forward))
        left = left[to_hub[edges.source[left]] + from_hub[edges.target[left]] >= bar[left]]
    bypassed = np.ones(len(edges), bool)
    bypassed[left] = False
    return bypassed


def _shortest(nodes: Nodes, edges: Edges, tick_cost: float) -> Steps[Flags]:
    """Whether each of `edges` is a shortest path among them and the recorded steps.

    A dear edge has one end far from everything else, and a search from that end stays small. In a large
    graph neighbouring nodes share one search, from a node that they play on to. That misses a few ways
    round, and so keeps a few edges more.
    """
    count, known = len(nodes), joined([recorded_steps(nodes), edges])
    forward = known.matrix(known.weights(tick_cost), count)
    backward, bar = forward.T.tocsr(), edges.weights(tick_cost) * (1 - TIE)
    hubs = np.random.default_rng(0).permutation(count)[:8]
    leaving, arriving = (_remoteness(matrix, hubs) for matrix in (backward, forward))
    from_source = leaving[edges.source] >= arriving[edges.target]
    kept, sharing = np.ones(len(edges), bool), 1 + count * (len(known) + 10 * count) // MOST_WORK
    for side, (matrix, near, far) in enumerate(
        ((forward, edges.source, edges.target), (backward, edges.target, edges.source))
    ):
        played = nodes.tick[near] % sharing if side else -nodes.tick[near] % sharing
        root, left = nodes.later(near, -played if side else played), bar - played * tick_cost
        own = np.flatnonzero((from_source != side) & (root >= 0) & (left > 0))
        limits = np.zeros(count)
        np.maximum.at(limits, root[own], left[own])
        roots = np.argsort(limits, kind="stable")[(limits == 0).sum() :]
        turn = np.empty(count, int)
        turn[roots] = np.arange(len(roots))
        own = own[np.argsort(turn[root[own]], kind="stable")]
        turns = turn[root[own]]
        for start in range(0, len(roots), SEARCHES):
            yield Progress(LABEL, (2 + side + start / len(roots)) / 4)
            batch = roots[start : start + SEARCHES]
            at = own[slice(*np.searchsorted(turns, [start, start + SEARCHES]))]
            found = dijkstra(matrix, indices=batch, limit=limits[batch[-1]])
            kept[at] = found[turn[root[at]] - start, far[at]] >= left[at]
    return kept


def _remoteness(matrix: object, hubs: Ints) -> Floats:
    """(nodes,): the usual cost of the way from the hubs."""
    return np.median(np.minimum(dijkstra(matrix, indices=hubs), 1e9), axis=0)
