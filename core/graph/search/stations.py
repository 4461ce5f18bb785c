"""The graph by distance rather than by time, for the search along a path.

Each clip is cut into cells of equal travel, and the first node of a cell is a *station*. A *move* goes
from one station to another: it plays on to the next, or plays up to a transition, blends, and plays on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats, Ints
from ..build.edges import cheapest_of
from ..build.search_graph import SearchGraph
from .arrivals import IncomingEdges

CELL = 0.15  # body sizes
LONGEST_WAIT = 1.5  # seconds of playing in one move; more is standing about


@dataclass(frozen=True)
class Moves:
    """Parallel arrays."""

    source: Ints  # nodes that are stations
    target: Ints
    before: Ints  # ticks played before the transition
    edge: Ints  # the transition; -1 for none
    after: Ints
    cells: Ints  # at least one

    def __getitem__(self, chosen: Ints) -> "Moves":
        return Moves(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def along(self, network: SearchGraph, values: Floats) -> Floats:
        """A value for each node's tick, summed over each move."""
        added, blends = network.nodes.sums(values), np.flatnonzero(self.edge >= 0)
        total, edge = added(self.source, self.before), self.edge[blends]
        total[blends] += network.along(values, edge) + added(network.edges.target[edge], self.after[blends])
        return total

    def walk(self, network: SearchGraph, move: int) -> list[int]:
        """The edges of one move."""
        steps, edge = network.steps, int(self.edge[move])
        walk = steps[network.nodes.later(self.source[move], np.arange(self.before[move]))].tolist()
        if edge >= 0:
            walk += [
                edge,
                *steps[network.nodes.later(network.edges.target[edge], np.arange(self.after[move]))],
            ]
        return [int(each) for each in walk]


def all_moves(network: SearchGraph) -> Moves:
    nodes, edges, own = network.nodes, network.edges, np.arange(len(network.nodes))
    gone = nodes.sums(network.motion.advance)(nodes.first[nodes.clip], nodes.tick) / CELL
    is_station = (np.diff(np.floor(gone), prepend=-1) != 0) | (nodes.tick == 0)
    stations = np.flatnonzero(is_station)
    behind = own - stations[np.cumsum(is_station) - 1]
    ahead = np.append(stations, len(nodes))[np.cumsum(is_station)] - own
    blend = np.flatnonzero(network.blends)
    leaves, arrives = edges.source[blend], edges.target[blend]
    after = np.where(is_station[arrives], 0, ahead[arrives])
    none = np.zeros(len(stations), int)
    moves = Moves(
        source=np.append(stations, leaves - behind[leaves]),
        target=np.append(nodes.later(stations, ahead[stations]), nodes.later(arrives, after)),
        before=np.append(ahead[stations], behind[leaves]),
        edge=np.append(none - 1, blend),
        after=np.append(none, after),
        cells=np.append(none, 0 * blend),
    )
    moves = moves[
        np.flatnonzero((moves.target >= 0) & (moves.before + moves.after <= LONGEST_WAIT * nodes.rate))
    ]
    # Counting from the cells' own edges keeps rounding from adding up along a clip.
    cells = (
        moves.along(network, network.motion.advance) / CELL + gone[moves.source] % 1 - gone[moves.target] % 1
    )
    return replace(moves, cells=np.rint(cells).astype(int))[np.flatnonzero(cells > 0.5)]


@dataclass(frozen=True)
class MoveChoice:
    """The moves that a search for some behaviours picks from. Lengths are in body sizes."""

    moves: Moves  # in the order of `arrivals`
    stations: Ints  # the nodes that the moves join, sorted
    source: Ints  # (moves,): index into `stations`
    arrivals: IncomingEdges  # likewise by index
    costs: dict[str, Floats]  # (moves,) for each behaviour
    length: Floats  # (moves,)
    seconds: Floats
    turn: Floats
    rise: Floats


def choice_for(network: SearchGraph, wanted: Sequence[Behaviour], *, strict: bool) -> MoveChoice:
    """If `strict`, only the moves that hold these behaviours and what may lead between them."""
    moves, motion = network.kept("moves", lambda: all_moves(network)), network.motion
    if strict:
        fit = np.any([network.behaviours.ordinary, *(each.members for each in wanted)], axis=0)
        moves = moves[np.flatnonzero(moves.along(network, 1.0 * ~fit) < 0.5)]
    seams = np.where(moves.edge >= 0, network.seams[moves.edge], 0)
    costs = {each.name: seams + moves.along(network, network.misfit(each)) for each in wanted}
    best = cheapest_of(
        moves.target.astype(np.int64) * len(network.nodes) + moves.source, sum(costs.values(), 0 * seams)
    )
    stations = np.union1d(moves.source[best], moves.target[best])
    arrivals = IncomingEdges(np.searchsorted(stations, moves.target[best]))
    best = best[arrivals.ways]
    moves, costs = moves[best], {name: own[best].astype(np.float32) for name, own in costs.items()}
    length, seconds, turn, rise = (
        moves.along(network, each).astype(np.float32)
        for each in (
            motion.advance,
            np.full(len(motion.turn), 1 / network.nodes.rate),
            motion.turn,
            motion.rise,
        )
    )
    source = np.searchsorted(stations, moves.source)
    return MoveChoice(moves, stations, source, arrivals, costs, length, seconds, turn, rise)
