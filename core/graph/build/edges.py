"""Edges as parallel arrays, and quick ways to pick the cheapest among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from scipy import sparse

from ...analysis.nodes import Nodes
from ...arrays import Flags, Floats, Ints

TIE = 1e-5  # costs that differ by a smaller share than this are equal
TABLE_DEPTHS = np.unique(np.ceil(1.25 ** np.arange(80))).astype(int)  # padding wastes a quarter at most


@dataclass(frozen=True, eq=False)
class ParallelArrays:
    """A record whose fields are arrays of one length, and which is indexed like them."""

    def __getitem__(self, chosen: Ints | Flags | slice) -> Self:
        return replace(self, **{name: values[chosen] for name, values in vars(self).items()})


P = TypeVar("P", bound=ParallelArrays)


def joined(parts: Sequence[P]) -> P:
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in vars(parts[0])}
    return replace(parts[0], **columns)


@dataclass(frozen=True, eq=False)
class Edges(ParallelArrays):
    """Transitions, and *recorded steps*, which play a clip from one node to the next at no cost."""

    source: Ints
    target: Ints
    out: Ints  # ticks in the first segment, which starts at `source`; 1 for a recorded step
    into: Ints  # ticks in the second segment, which ends at `target`; 1 for a recorded step
    cost: Floats  # the deformation, by `transitions.blend_cost`

    def __len__(self) -> int:
        return len(self.cost)

    @property
    def ticks(self) -> Floats:
        return (self.out + self.into) / 2

    def weights(self, tick_cost: float) -> Floats:
        """Deformation plus alpha times duration: the edge cost of Boukhayma and Boyer."""
        return self.cost + tick_cost * self.ticks

    def keys(self, count: int) -> Ints:
        """One number for each edge's pair of nodes, in a graph of `count` nodes."""
        return self.source.astype(np.int64) * count + self.target

    def matrix(self, weights: Floats, count: int) -> sparse.csr_matrix:
        """(count, count), for SciPy's searches. No two edges may join the same nodes."""
        ends = (self.source.astype(np.int32), self.target.astype(np.int32))
        return sparse.csr_matrix((np.maximum(weights, 1e-12, dtype=float), ends), shape=(count, count))


NO_EDGES = Edges(*(np.zeros(0, kind) for kind in (int, int, np.int16, np.int16, np.float32)))


def recorded_steps(nodes: Nodes) -> Edges:
    """An edge from each node to the next of its clip."""
    following = nodes.later(np.arange(len(nodes)), 1)
    source = np.flatnonzero(following >= 0)
    one = np.ones(len(source), np.int16)
    return Edges(source, following[source], one, one, np.zeros(len(source), np.float32))


def starts_group(keys: Ints) -> Flags:
    """True at the first of each run of equal `keys`, none of which is negative."""
    return np.diff(keys, prepend=-1) != 0


def cheapest_of(keys: Ints, costs: Floats) -> Ints:
    """The index of the cheapest entry for each key, in the order of the keys."""
    order = np.argsort(keys, kind="stable")
    costs, first = costs[order], starts_group(keys[order])
    group = np.cumsum(first) - 1
    least = np.minimum.reduceat(costs, np.flatnonzero(first))  # for each key
    best = np.flatnonzero(costs <= least[group])
    return order[best[starts_group(group[best])]]


def ranks_within(keys: Ints, costs: Floats) -> Ints:
    """For each entry, how many with the same key are cheaper. Of nearly equal ones, the earlier is."""
    # Key, cost and index in one number: sorting numbers is several times quicker than `argsort`. The bits
    # of a float that is not negative are in the order of its value, and the cost keeps as many as fit.
    index, index_bits = np.arange(len(keys)), len(keys).bit_length()
    cost_bits = min(63 - index_bits - int(keys.max(initial=0)).bit_length(), 31)
    short_costs = costs.astype(np.float32).view(np.int32) >> (31 - cost_bits)
    packed = (keys.astype(np.int64) << cost_bits) | short_costs
    packed = np.sort((packed << index_bits) | index)
    sorted_keys, order = packed >> (cost_bits + index_bits), packed & ((1 << index_bits) - 1)
    firsts = np.maximum.accumulate(np.where(starts_group(sorted_keys), index, 0))  # of each one's key
    ranks = np.empty(len(keys), int)
    ranks[order] = index - firsts
    return ranks


class IncomingEdges:
    """Finds the cheapest edge into every node, which is the step that the dynamic programs repeat.

    Nodes with about as many edges share a table, with a column each. Its minimum is quicker than `reduceat`.
    """

    def __init__(self, target: Ints) -> None:
        """`target` is each edge's node, and is sorted."""
        firsts = np.flatnonzero(starts_group(target))
        counts = np.diff(firsts, append=len(target))
        depths = TABLE_DEPTHS[np.searchsorted(TABLE_DEPTHS, counts)]
        order, start = [np.zeros(0, int)], 0
        self._tables: dict[int, slice] = {}  # by depth, the part of `order` that each table is
        for depth in np.unique(depths).tolist():
            own = depths == depth
            # A node with too few edges for its table repeats its last one.
            table = firsts[own] + np.minimum(np.arange(depth)[:, None], counts[own] - 1)
            order.append(table.ravel())
            self._tables[depth] = slice(start, start + table.size)
            start += table.size
        self.order: Ints = np.concatenate(order)  # the edges, table after table
        self.nodes: Ints = target[firsts[np.argsort(depths, kind="stable")]]  # those of the columns

    def least(self, costs: Floats) -> Floats:
        """The lowest cost for each of `nodes`, from a cost for each edge in `order`."""
        tables = (costs[part].reshape(depth, -1) for depth, part in self._tables.items())
        return np.concatenate([costs[:0], *map(np.minimum.reduce, tables)])  # there may be no table

    def into(self, node: int) -> Ints:
        """The positions in `order` of the edges into one of `nodes`."""
        column = int((self.nodes == node).argmax())
        for depth, part in self._tables.items():
            width = (part.stop - part.start) // depth
            if column < width:
                break
            column -= width
        return np.arange(part.start + column, part.stop, width)
