"""What the search along a path pays.

Path editing will put the body on the path whatever the clips do, so the search need not track where it
stands. It pays for what is left to bend: the difference between the clips' turn and rise and the path's.
"""

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats
from ...maths.polyline import Path
from ...maths.signals import running_sum, smooth
from ..build.search_graph import SearchGraph
from .segments import PathSegment
from .stations import CELL, MoveChoice

# Per body size, times the square of:
BENDING = 0.3  # the turn that is left, in radians per body size
LIFTING = 15.0  # the grade that is left
HURRY = 0.7  # the log of speed over a zone's own pace
LINK = 0.08  # per body size and per second of the way into or out of a fixed node


def turn_and_climb_cost(network: SearchGraph) -> Floats:
    """(nodes,): the cost of each tick's turn and rise, for searches that do not know the path's."""
    motion = network.motion
    return (BENDING * motion.turn**2 + LIFTING * motion.rise**2) / np.maximum(
        motion.advance, 0.5 / network.nodes.rate
    )


def link_weights(network: SearchGraph, *wanted: Behaviour) -> Floats:
    """(edges,) for the way between behaviours, which goes straight and does not dawdle."""

    def make() -> Floats:
        ticks = (
            network.leeway(*wanted)
            + turn_and_climb_cost(network)
            + LINK * (network.motion.advance + 1 / network.nodes.rate)
        )
        return network.seams + network.along(ticks)

    return network.kept(("links", *(each.name for each in wanted)), make)


class Prices:
    """The cost of the moves that end on a cell."""

    def __init__(
        self, network: SearchGraph, choice: MoveChoice, path: Path, leg: PathSegment, gone: Floats, seed: int
    ) -> None:
        self.cells, size = choice.moves.cells, network.size
        self.margin = int(self.cells.max())
        at = leg.start + np.concatenate([np.arange(-self.margin, 0) * CELL, gone])
        # A body takes a corner over a step or two, and so do the clips' tracks.
        heading = smooth(path.heading(at * size), 0.4 / CELL)
        height = path.at(at * size)[:, 2] / size
        self.zone = leg.zone_at(at)
        seed_noise = choice.moves.along(network, network.seed_noise(seed))
        speed = np.maximum(choice.length / choice.seconds, 1e-3)
        self.costs = np.array(
            [
                choice.costs[zone.behaviour.name]
                + seed_noise
                + (
                    HURRY * choice.length * np.minimum(np.log(speed / zone.pace) ** 2, 0.3)
                    if zone.pace
                    else 0
                )
                for zone in leg.zones
            ],
            np.float32,
        )
        # A squared gap, less the path's own square, which all walks pay but long moves thin out.
        spread = (1 / (self.cells * CELL)).astype(np.float32)
        self.costs += (BENDING * choice.turn**2 + LIFTING * choice.rise**2) * spread
        self.crossed = [(heading, -2 * BENDING * choice.turn * spread)]
        if np.ptp(height) >= 1e-6:
            self.crossed.append((height, -2 * LIFTING * choice.rise * spread))

    def __call__(self, cell: int, moves: slice) -> Floats:
        cells, behind = self.cells[moves], slice(cell + self.margin, cell - 1 if cell else None, -1)

        def times(by_cells: Floats, values: Floats) -> Floats:
            product: Floats = by_cells.astype(np.float32).take(cells, mode="wrap")
            product *= values
            return product

        zones = self.zone[behind]
        price = self.costs[zones[0], moves].copy()
        for zone in range(zones[-1], zones[0]):  # a long move began in an earlier zone
            share = running_sum(zones == zone) / np.maximum(np.arange(len(zones) + 1), 1)
            price += times(share, self.costs[zone, moves] - self.costs[zones[0], moves])
        for wanted, factors in self.crossed:
            price += times(wanted[behind][0] - wanted[behind], factors[moves])
        return price
