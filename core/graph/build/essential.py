"""From candidate transitions to the union of the shortest-path trees: Boukhayma and Boyer's essential graph.

An edge is in some tree exactly when no detour is cheaper. Three passes look for detours, each slower and
more thorough than the last: by a neighbouring edge, through a few hubs, and by a search for each edge.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ...analysis.nodes import Nodes
from ...arrays import Flags, Floats, Ints
from ...steps import Progress, Steps
from .edges import TIE, Edges, joined, recorded_steps

EDGES_AT_ONCE, SEARCHES_AT_ONCE = 100_000, 8
TIERS, HUBS = 8, 32  # groups of edges by cost, and the nodes through which each group's detours are tried
LANDMARKS = 8  # the nodes from which remoteness is measured
MOST_WORK = 800_000_000  # edges that all the searches together may visit
NODE_WORK = 10  # edges that take a search as long as one node
NEIGHBOURS = ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2))  # ticks by which to leave later, and to arrive earlier
LABEL = "Keeping the essential transitions"


def essential(nodes: Nodes, candidates: Edges, tick_cost: float) -> Steps[Edges]:
    """Those of `candidates` that lie on a shortest path. Both are sorted by source and target."""
    edges = candidates[(yield from unbeaten_by_neighbours(nodes, candidates, tick_cost))]
    edges = yield from _prune_by_hubs(nodes, edges, tick_cost)
    return (yield from _prune_by_search(nodes, edges, tick_cost))


def unbeaten_by_neighbours(nodes: Nodes, edges: Edges, tick_cost: float) -> Steps[Flags]:
    """(edges,): those for which it is no cheaper to leave a little later or to arrive a little earlier."""
    count, kept = len(nodes), np.ones(len(edges), bool)
    keys, weights = edges.keys(count), edges.weights(tick_cost)
    for start in range(0, len(edges), EDGES_AT_ONCE):
        yield Progress(LABEL, 0)
        part = slice(start, start + EDGES_AT_ONCE)
        for late, early in NEIGHBOURS:
            source, target = nodes.later(edges.source[part], late), nodes.later(edges.target[part], -early)
            wanted = np.where((source < 0) | (target < 0), -1, source * count + target)
            rival = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            cheaper = weights[rival] + (late + early) * tick_cost < weights[part] * (1 - TIE)
            kept[part] &= ~(cheaper & (keys[rival] == wanted))
    return kept


def _prune_by_hubs(nodes: Nodes, edges: Edges, tick_cost: float) -> Steps[Edges]:
    """The edges with no cheaper detour through some random nodes.

    Only cheaper edges can make a detour, so each tier is tried against what is left of the cheaper tiers.
    """
    weights, kept = edges.weights(tick_cost), np.zeros(len(edges), bool)
    order, to_beat = np.argsort(weights, kind="stable"), weights * (1 - TIE)
    # The cheap tiers are the smaller ones.
    bounds = (len(order) * np.linspace(0, 1, TIERS + 1) ** 2).astype(int)
    for tier, (start, end) in enumerate(pairwise(bounds)):
        left = order[start:end]
        if tier and len(left):
            forward, backward = matrices(nodes, edges[kept], tick_cost)
            limit = to_beat[left].max()
            for hub in np.random.default_rng(tier).permutation(len(nodes))[:HUBS]:
                yield Progress(LABEL, tier / TIERS / 2)
                to_hub, from_hub = (dijkstra(way, indices=hub, limit=limit) for way in (backward, forward))
                left = left[to_hub[edges.source[left]] + from_hub[edges.target[left]] >= to_beat[left]]
        kept[left] = True
    return edges[kept]


def _prune_by_search(nodes: Nodes, edges: Edges, tick_cost: float) -> Steps[Edges]:
    """The edges that are shortest paths.

    A costly edge has one end far from everything else, and a search from that end stays small. In a large
    graph neighbouring nodes share one search, from a node that they play on to. That misses a few detours,
    and so keeps a few edges more.
    """
    count = len(nodes)
    forward, backward = matrices(nodes, edges, tick_cost)
    from_source = _remoteness(backward)[edges.source] >= _remoteness(forward)[edges.target]
    sharing = 1 + count * (forward.nnz + NODE_WORK * count) // MOST_WORK  # nodes to a search
    # Ticks to the shared node: on from a source, or back from a target.
    onwards, back = (-nodes.tick[edges.source]) % sharing, nodes.tick[edges.target] % sharing
    shift = np.where(from_source, onwards, -back)
    root = nodes.later(np.where(from_source, edges.source, edges.target), shift)
    goal = np.where(from_source, edges.target, edges.source)
    to_beat = edges.weights(tick_cost) * (1 - TIE) - np.abs(shift) * tick_cost
    kept = np.ones(len(edges), bool)
    for matrix, side, done in ((forward, from_source, 0.5), (backward, ~from_source, 0.75)):
        own = side & (root >= 0) & (to_beat > 0)
        kept[own] = yield from _none_cheaper(matrix, root[own], goal[own], to_beat[own], done)
    return edges[kept]


def _none_cheaper(matrix: csr_matrix, root: Ints, goal: Ints, cost: Floats, done: float) -> Steps[Flags]:
    """Whether each `root` has no way to its `goal` for less than its `cost`. `done` is earlier progress."""
    roots, search = np.unique(root, return_inverse=True)
    limits = np.zeros(len(roots))
    np.maximum.at(limits, search, cost)
    # A batch of searches has one limit, so those with like limits go together.
    order = np.argsort(limits, kind="stable")
    roots, limits, search = roots[order], limits[order], np.argsort(order)[search]
    by_search, answers = np.argsort(search, kind="stable"), np.ones(len(root), bool)
    firsts = np.arange(0, len(roots), SEARCHES_AT_ONCE)
    groups = np.split(by_search, np.searchsorted(search[by_search], firsts))[1:]  # each batch's questions
    for first, own in zip(firsts, groups, strict=True):
        yield Progress(LABEL, done + first / len(roots) / 4)
        batch = slice(first, first + SEARCHES_AT_ONCE)
        found = dijkstra(matrix, indices=roots[batch], limit=limits[batch].max())
        answers[own] = found[search[own] - first, goal[own]] >= cost[own]
    return answers


def matrices(nodes: Nodes, transitions: Edges, tick_cost: float) -> tuple[csr_matrix, csr_matrix]:
    """The graph of these transitions and the recorded steps, and the same with every edge reversed."""
    edges = joined([recorded_steps(nodes), transitions])
    forward = edges.matrix(edges.weights(tick_cost), len(nodes))
    return forward, forward.T.tocsr()


def _remoteness(matrix: csr_matrix) -> Floats:
    """(nodes,): the median cost of getting there from a few random nodes."""
    landmarks = np.random.default_rng(0).permutation(matrix.shape[0])[:LANDMARKS]
    return np.median(np.minimum(dijkstra(matrix, indices=landmarks), 1e9), axis=0)
