"""Every second or third node of a large graph. Its transitions are first sought from these alone.

An edge counts as going from the junction before it to the one after it, so shortest paths are found in a
graph that is that much smaller.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Flags, Ints
from .edges import Edges


@dataclass(frozen=True, eq=False)
class Junctions:
    nodes: Nodes
    interval: int  # ticks from one to the next

    @cached_property
    def first_ticks(self) -> Ints:
        """(clips,): the tick of each first junction. The last node with room for a blend must be one."""
        shortest, _ = self.nodes.lengths
        return np.maximum(self.nodes.counts - 1 - shortest, 0) % self.interval

    @cached_property
    def members(self) -> Flags:
        """(nodes,): those that are junctions."""
        return self.nodes.tick % self.interval == self.first_ticks[self.nodes.clip]

    @cached_property
    def wait(self) -> Ints:
        """(nodes,): ticks of playing on to a junction. At the end of a clip there may be none."""
        nodes = self.nodes
        first, count = self.first_ticks[nodes.clip], nodes.counts[nodes.clip]
        wait = (first - nodes.tick) % self.interval
        return np.where(nodes.tick + wait < count, wait, count - nodes.tick + first)

    @cached_property
    def following(self) -> Ints:
        """(nodes,): the number of the junction that each plays on to, or -1."""
        node = self.nodes.later(np.arange(len(self.nodes)), self.wait)
        return np.where(node < 0, -1, np.cumsum(self.members)[node] - 1)

    @cached_property
    def since(self) -> Ints:
        """(nodes,): ticks from the last junction."""
        return (self.nodes.tick - self.first_ticks[self.nodes.clip]) % self.interval

    @cached_property
    def preceding(self) -> Ints:
        """(nodes,): the number of the last junction, or -1 before a clip's first."""
        return np.where(self.since > self.nodes.tick, -1, np.cumsum(self.members) - 1)

    @cached_property
    def as_nodes(self) -> Nodes:
        """The junctions alone, with one tick from each to the next."""
        nodes, interval = self.nodes, self.interval
        counts = np.bincount(nodes.clip[self.members], minlength=len(nodes.clips))
        return Nodes(
            nodes.clips, nodes.rate / interval, counts, nodes.spacing * interval, nodes.features[self.members]
        )

    def between(self, edges: Edges, tick_cost: float) -> Edges:
        """The edges as those of `as_nodes`. They last no time there, and their cost is their whole weight."""
        none = np.zeros_like(edges.out)
        weights = edges.weights(tick_cost) + tick_cost * (self.since[edges.source] + self.wait[edges.target])
        return Edges(self.preceding[edges.source], self.following[edges.target], none, none, weights)
