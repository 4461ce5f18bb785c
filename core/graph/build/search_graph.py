"""The graph as the searches see it: with its recorded steps and its shortcuts, and without banned edges.

A *walk* is a list of consecutive edges.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from ...analysis.library import Analysis
from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...motion.route import Piece, Play
from ...steps import T
from .blends import transition_of
from .edges import cheapest_of, joined, recorded_steps
from .graph import Ban, Graph, banned
from .shortcuts import shortcuts

BEHAVIOUR_WORTH = 20  # in choosing the main component, a node with a behaviour counts as this many more


@dataclass(frozen=True)
class ShortestPaths:
    """The cheapest walks from some root nodes to all others or, if `inward`, from all others to them."""

    cost: Floats  # (nodes,): infinite where there is no walk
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
        """(nodes,): a value for each edge, added up between each node and its root by pointer jumping."""
        total, above = np.append(values, 0)[self.edge], self.parent  # the edge -1 gets the appended zero
        while (above != above[above]).any():
            total, above = total + total[above], above[above]
        return total


class SearchGraph:
    def __init__(self, analysis: Analysis, essential: Graph, bans: Sequence[Ban] = ()) -> None:
        self.essential, self.nodes, self.bans = essential, essential.nodes, tuple(bans)
        self.kinematics, self.behaviours = analysis.kinematics, analysis.behaviours
        self.size = analysis.body.size
        nodes, count = self.nodes, len(self.nodes)
        transitions = joined([essential.transitions, shortcuts(nodes, self.behaviours)])
        allowed = self.behaviours.falls.allows(
            nodes.later(transitions.source, transitions.out),
            nodes.later(transitions.target, -transitions.into),
        )
        edges = joined([recorded_steps(nodes), transitions[allowed & ~banned(nodes, transitions, bans)]])
        self.edges = edges = edges[cheapest_of(edges.keys(count), edges.cost)]
        self.is_transition: Flags = nodes.later(edges.source, 1) != edges.target  # (edges,)
        self.entry = nodes.later(edges.target, -edges.into)  # (edges,): where the second segment begins
        self._step_from = np.full(count, -1)  # (nodes,): the edge of each one's recorded step
        self._step_from[edges.source[~self.is_transition]] = np.flatnonzero(~self.is_transition)
        self._keys = edges.keys(count)
        self._memo: dict[Hashable, Any] = {}

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, worked out once for all searches."""
        if key not in self._memo:
            self._memo[key] = make()
        value: T = self._memo[key]
        return value

    def summed_from(self, values: Floats, node: Ints, ticks: Ints) -> Floats:
        """A value for each node's tick, summed over `ticks` of playing on from each `node`."""
        total, clip = np.append(0, np.cumsum(values, dtype=float)), self.nodes.clip[node]
        first, count = self.nodes.first[clip], self.nodes.counts[clip]
        laps, end = np.divmod(node - first + ticks, count)
        return total[first + end] - total[node] + laps * (total[first + count] - total[first])

    def summed(self, values: Floats, chosen: Ints | slice = slice(None)) -> Floats:
        """A value for each node's tick, summed over each `chosen` edge. Its two segments count half each."""
        leaving = self.summed_from(values, self.edges.source[chosen], self.edges.out[chosen])
        return (leaving + self.summed_from(values, self.entry[chosen], self.edges.into[chosen])) / 2

    @cached_property
    def seconds(self) -> Floats:
        """(edges,): how long each plays."""
        fps = np.array([clip.fps for clip in self.nodes.clips], float)
        return self.summed((self.nodes.spacing / fps)[self.nodes.clip])

    @cached_property
    def advance(self) -> Floats:
        """(edges,): how far each travels, in body sizes."""
        return self.summed(self.kinematics.advance)

    @cached_property
    def main_component(self) -> Flags:
        """(nodes,): the largest strongly connected component, where motion can go on for ever; or none."""
        matrix = self.edges.matrix(np.ones(len(self.edges)), len(self.nodes))
        _, component = connected_components(matrix, connection="strong")
        worth = np.ones(len(self.nodes))
        for behaviour in self.behaviours.named.values():
            worth[behaviour.members] += BEHAVIOUR_WORTH
        sizes = np.where(np.bincount(component) > 1, np.bincount(component, worth), 0)
        if not sizes.any():
            return np.zeros(len(self.nodes), bool)
        return component == sizes.argmax()

    def connected(self, *, inward: bool) -> Flags:
        """(nodes,): those that the main component leads to or, if `inward`, that lead to it."""
        roots = np.flatnonzero(self.main_component)
        if not len(roots):
            return self.main_component
        tree = self.remembered(("connected", inward), lambda: self.tree(self.seconds, roots, inward=inward))
        return np.isfinite(tree.cost)

    def tree(self, weights: Floats, roots: Ints | int, *, inward: bool = False) -> ShortestPaths:
        """The shortest-path tree of `roots`, for (edges,) `weights`."""
        count, matrix = len(self.nodes), self.edges.matrix(weights, len(self.nodes))
        cost, parent, _ = dijkstra(
            matrix.T if inward else matrix, indices=roots, min_only=True, return_predecessors=True
        )
        own, parent = np.arange(count), parent.astype(np.int64)
        source, target = (own, parent) if inward else (parent, own)
        edge = np.searchsorted(self._keys, source * count + target)
        return ShortestPaths(cost, np.where(parent < 0, own, parent), np.where(parent < 0, -1, edge), inward)

    def play_on(self, node: int, ticks: int) -> list[int]:
        """The walk of so many recorded steps from a node."""
        return self._step_from[self.nodes.later(node, np.arange(ticks))].tolist()

    def pieces(self, walk: Sequence[int]) -> list[Piece]:
        """The route that a walk plays. Consecutive recorded steps become one piece."""
        nodes, route = self.nodes, list[Piece]()
        for edge in walk:
            node = self.edges.source[edge]
            clip, step = nodes.clips[nodes.clip[node]], float(nodes.spacing[nodes.clip[node]])
            if self.is_transition[edge]:
                route.append(transition_of(nodes, self.edges, edge))
            elif route and isinstance(last := route[-1], Play):
                route[-1] = Play(clip, last.start, last.stop + step)
            else:
                route.append(Play(clip, float(nodes.row[node]), float(nodes.row[node]) + step))
        return route

    def refusal(self, problem: str) -> RestrideError:
        """The error for a problem that more transitions would solve."""
        advice = "Remove a ban, or add" if self.bans else "Add"
        return RestrideError(f"{problem} {advice} a clip that leads there, or a longer one.")
