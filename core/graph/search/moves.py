"""The graph by distance rather than by time, for the search along a path.

Each clip is cut into *cells* of equal travel, and the first node of a cell is a *station*. A *move* goes
from one station to another: it plays on to the next, or plays up to a transition, blends, and plays on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats, Ints
from ..build.edges import IncomingEdges, ParallelArrays, cheapest_of, starts_group
from ..build.search_graph import SearchGraph
from .corners import recorded_turns
from .costs import TURNING, behaviour_cost, jolt_cost, transition_costs

CELL = 0.15  # body sizes
LONGEST_MOVE = 1.5  # seconds of playing; more is standing about


@dataclass(frozen=True, eq=False)
class Moves(ParallelArrays):
    source: Ints  # nodes that are stations
    target: Ints
    before: Ints  # ticks played before the transition
    edge: Ints  # the transition; -1 for none
    after: Ints  # ticks played after it
    cells: Ints  # the distance that it covers: at least one

    def summed(self, graph: SearchGraph, values: Floats) -> Floats:
        """A value for each node's tick, summed over each move."""
        total, blending = graph.summed_from(values, self.source, self.before), np.flatnonzero(self.edge >= 0)
        edge = self.edge[blending]
        after = graph.summed_from(values, graph.edges.target[edge], self.after[blending])
        total[blending] += graph.summed(values, edge) + after
        return total

    def walk(self, graph: SearchGraph, move: int) -> list[int]:
        """The edges of one move."""
        edge = int(self.edge[move])
        walk = graph.play_on(self.source[move], self.before[move])
        return walk if edge < 0 else [*walk, edge, *graph.play_on(graph.edges.target[edge], self.after[move])]


def all_moves(graph: SearchGraph) -> Moves:
    """A move from each station to the next, and one through each transition, if they cover a cell."""
    nodes, advance, every = graph.nodes, graph.kinematics.advance, np.arange(len(graph.nodes))
    travelled = graph.summed_from(advance, nodes.first[nodes.clip], nodes.tick) / CELL  # within each clip
    is_station = starts_group(travelled.astype(int)) | (nodes.tick == 0)
    stations, passed = np.flatnonzero(is_station), np.cumsum(is_station)
    since_station = every - stations[passed - 1]
    until_station = np.append(stations, len(nodes))[passed] - every
    edge = np.flatnonzero(graph.is_transition)
    leaves, arrives = graph.edges.source[edge], graph.edges.target[edge]
    after = np.where(is_station[arrives], 0, until_station[arrives])
    moves = Moves(
        source=np.append(stations, leaves - since_station[leaves]),
        target=np.append(nodes.later(stations, until_station[stations]), nodes.later(arrives, after)),
        before=np.append(until_station[stations], since_station[leaves]),
        edge=np.append(np.full_like(stations, -1), edge),
        after=np.append(np.zeros_like(stations), after),
        cells=np.zeros(len(stations) + len(edge), int),
    )
    moves = moves[(moves.target >= 0) & (moves.before + moves.after <= LONGEST_MOVE * nodes.rate)]
    # Counting from the start of each station's cell keeps rounding from adding up along a clip.
    cells = moves.summed(graph, advance) / CELL + travelled[moves.source] % 1 - travelled[moves.target] % 1
    return replace(moves, cells=np.rint(cells).astype(int))[cells > 0.5]


class MoveGraph:
    """The best move between each two stations for some behaviours. Lengths are in body sizes."""

    def __init__(
        self, graph: SearchGraph, wanted: Sequence[Behaviour], *, strict: bool, turning: bool
    ) -> None:
        """If `strict`, it has only these behaviours and the ordinary motion that leads between them.

        If `turning`, their recorded turns count as part of them.
        """
        moves, kinematics = graph.remembered("moves", lambda: all_moves(graph)), graph.kinematics
        turns = {each.name: recorded_turns(graph, each) & turning for each in wanted}
        if strict:
            members = [each.members for each in wanted]
            allowed = np.any([graph.behaviours.ordinary, *members, *turns.values()], axis=0)
            moves = moves[moves.summed(graph, np.where(allowed, 0.0, 1.0)) < 0.5]
        blending = np.where(moves.edge >= 0, transition_costs(graph)[moves.edge], 0)
        tick_costs = {
            each.name: np.where(
                turns[each.name], TURNING / graph.nodes.rate, behaviour_cost(graph, each) + jolt_cost(graph)
            )
            for each in wanted
        }
        costs = {name: blending + moves.summed(graph, own) for name, own in tick_costs.items()}
        keys = moves.target.astype(np.int64) * len(graph.nodes) + moves.source
        best = cheapest_of(keys, np.sum(list(costs.values()), axis=0))
        self.stations = np.union1d(moves.source[best], moves.target[best])
        self.incoming = IncomingEdges(np.searchsorted(self.stations, moves.target[best]))
        best = best[self.incoming.order]
        # The rest have a value for each move, in the order of `incoming`.
        self.moves = moves = moves[best]
        self.source = np.searchsorted(self.stations, moves.source)  # index into `stations`
        self.costs = {name: own[best].astype(np.float32) for name, own in costs.items()}  # by behaviour
        tick_seconds = np.full(len(graph.nodes), 1 / graph.nodes.rate)
        self.length, self.seconds, self.turn, self.rise = (
            moves.summed(graph, values).astype(np.float32)
            for values in (kinematics.advance, tick_seconds, kinematics.turn, kinematics.rise)
        )
