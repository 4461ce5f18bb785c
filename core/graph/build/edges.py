"""Edges as parallel arrays, and the matrices that SciPy searches."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Edges:
    """A transition blends the `out` ticks after its source into the `into` ticks before its target.

    A recorded step has one tick on each side, and no cost.
    """

    source: Ints
    target: Ints
    out: Ints
    into: Ints
    cost: Floats  # the deformation alone

    def __len__(self) -> int:
        return len(self.cost)

    def __getitem__(self, chosen: Any) -> "Edges":
        return Edges(*(getattr(self, each.name)[chosen] for each in fields(self)))

    @property
    def ticks(self) -> Floats:
        return (self.out + self.into) / 2

    def weights(self, tick_cost: float) -> Floats:
        """Deformation plus alpha times duration, where `tick_cost` is alpha over the rate."""
        return self.cost + tick_cost * self.ticks

    def keys(self, count: int) -> Ints:
        """One number for each pair of nodes, of which there are `count`."""
        return self.source.astype(np.int64) * count + self.target

    def matrix(self, weights: Floats, count: int) -> sparse.csr_matrix:
        """No two edges may join the same nodes."""
        ends = (self.source.astype(np.int32), self.target.astype(np.int32))
        return sparse.csr_matrix((np.maximum(weights, 1e-12, dtype=float), ends), shape=(count, count))


def joined(parts: Sequence[Edges]) -> Edges:
    return Edges(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Edges)))


def recorded_steps(nodes: Nodes) -> Edges:
    following = nodes.later(np.arange(len(nodes)), 1)
    source = np.flatnonzero(following >= 0)
    one = np.ones(len(source), np.int16)
    return Edges(source, following[source], one, one, np.zeros(len(source), np.float32))


def cheapest_of(keys: Ints, costs: Floats) -> Ints:
    """The index of the cheapest entry for each key, in the order of the keys."""
    if not len(keys):
        return np.zeros(0, int)
    order = np.argsort(keys, kind="stable")
    fresh = np.diff(keys[order], prepend=keys[order[0]] - 1) != 0
    group = np.cumsum(fresh) - 1
    best = np.flatnonzero(costs[order] <= np.minimum.reduceat(costs[order], np.flatnonzero(fresh))[group])
    return order[best[np.diff(group[best], prepend=-1) != 0]]


def ranks_within(keys: Ints, costs: Floats) -> Ints:
    """For each entry, how many with the same key are cheaper."""
    order = np.argsort(keys + costs / (2.0 * float(costs.max(initial=0)) + 1e-30))
    ranks = np.empty(len(keys), int)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks
