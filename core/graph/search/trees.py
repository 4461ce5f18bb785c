"""Cheapest ways from some nodes to all others, or from all others to them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...arrays import Floats, Ints
from ..build.search_graph import SearchGraph


@dataclass(frozen=True)
class Tree:
    cost: Floats  # (nodes,): infinite where there is no way
    parent: Ints  # (nodes,): the next node towards a root; a root's is itself
    edge: Ints  # (nodes,): the edge between a node and its parent; -1 for none
    inward: bool

    def walk(self, node: int) -> list[int]:
        """The edges between `node` and its root, in the order in which they play."""
        edges = []
        while self.edge[node] >= 0:
            edges.append(int(self.edge[node]))
            node = self.parent[node]
        return edges if self.inward else edges[::-1]

    def summed(self, values: Floats) -> Floats:
        """(nodes,): a value for each edge, added up between each node and its root."""
        total, above = np.append(values, 0)[self.edge], self.parent
        while (above != above[above]).any():
            total, above = total + total[above], above[above]
        return total


def grow(network: SearchGraph, weights: Floats, roots: Ints | int, *, inward: bool = False) -> Tree:
    """Over edges with these `weights`: ways out from the `roots`, or `inward` to them."""
    count = len(network.nodes)
    matrix = network.edges.matrix(weights, count)
    cost, parent, _ = dijkstra(
        matrix.T if inward else matrix, indices=np.atleast_1d(roots), min_only=True, return_predecessors=True
    )
    own, parent = np.arange(count), parent.astype(np.int64)
    keys = network.kept("keys", lambda: network.edges.keys(count))
    edge = np.searchsorted(keys, own * count + parent if inward else parent * count + own)
    return Tree(cost, np.where(parent < 0, own, parent), np.where(parent < 0, -1, edge), inward)
