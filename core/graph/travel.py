"""The cheapest walk along part of a path: dynamic programming over stations and cells of the path.

Path editing will put the body on the path whatever the clips do, so the search need not track where it
stands. It pays for what is left to bend: the difference between the clips' turn and rise and the path's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..path.polyline import Path
from ..signals import running_sum, smooth
from ..steps import Progress, Steps
from .behaviours import Behaviour
from .network import Network
from .stations import CELL, Choice, choice_for
from .trees import Tree, grow

# Per body size, times the square of:
BENDING = 0.3  # the turn that is left, in radians per body size
LIFTING = 15.0  # the grade that is left
HURRY = 0.7  # the log of speed over a zone's own pace
LINK, LONGEST_LINK = 0.08, 7.0  # per body size of the way into or out of a fixed node, and its limit
SPARE = 40  # cells past the end
DRIFT = 0.4  # body sizes by which rounding may misplace a zone


@dataclass(frozen=True)
class Zone:
    """From `start` on, in body sizes along the path."""

    start: float
    behaviour: Behaviour
    pace: float = 0.0  # the speed to aim for, if not the behaviour's own
    free: bool = False  # the user named no behaviour, so a marker may change the gait


@dataclass(frozen=True)
class Leg:
    """Part of a path, in body sizes, and the nodes that it must start and end on, if any."""

    start: float
    stop: float
    zones: Sequence[Zone]
    first: int | None = None
    last: int | None = None

    def zone_at(self, distance: Floats) -> Ints:
        return np.maximum(np.searchsorted([zone.start for zone in self.zones], distance, "right") - 1, 0)


def straying(network: Network) -> Floats:
    """(nodes,): the cost of each tick's turn and rise, for searches that do not know the path's."""
    motion = network.motion
    return (BENDING * motion.turn**2 + LIFTING * motion.rise**2) / np.maximum(
        motion.advance, 0.5 / network.nodes.rate
    )


def link_weights(network: Network, *wanted: Behaviour) -> Floats:
    """(edges,) for the way between behaviours, which goes straight and does not dawdle."""

    def make() -> Floats:
        ticks = (
            network.leeway(*wanted)
            + straying(network)
            + LINK * (network.motion.advance + 1 / network.nodes.rate)
        )
        return network.seams + network.along(ticks)

    return network.kept(("links", *(each.name for each in wanted)), make)


def travel(network: Network, path: Path, leg: Leg, seed: int) -> Steps[list[int] | None]:
    """The edges of the walk, or None if there is none. With no last node it goes a little past the end."""
    wanted = list(dict.fromkeys(zone.behaviour for zone in leg.zones))
    links = [
        None if node is None else _link(network, node, leg.zones[leg.zone_at(np.array(at))].behaviour, inward)
        for node, at, inward in ((leg.first, leg.start, False), (leg.last, leg.stop - 1e-6, True))
    ]
    if links[0] and leg.last is not None and leg.stop - leg.start < 2 * CELL:
        return links[0].walk(leg.last) if np.isfinite(links[0].cost[leg.last]) else None
    for strict in (True, False):
        key = ("choice", strict, *sorted(each.name for each in wanted))
        choice = network.kept(key, lambda strict=strict: choice_for(network, wanted, strict=strict))  # type: ignore[misc]
        gone = np.arange(int((leg.stop - leg.start) / CELL) + SPARE) * CELL
        for _ in range(2):
            found = yield from _search(network, choice, path, leg, gone, links, seed)
            if found is None:
                break
            walk, cells, lengths = found
            if np.abs(gone[cells] - lengths).max() < DRIFT and (
                leg.last is not None or lengths[-1] >= leg.stop - leg.start
            ):
                break
            # A cycle that is no whole number of cells gains or loses on each lap. Put the cells where it does.
            every = np.arange(2 * len(gone))
            gone = every * CELL + np.interp(every, cells, lengths - cells * CELL)
            gone = gone[: np.searchsorted(gone, leg.stop - leg.start) + SPARE]
        if found:
            return walk
    return None


def _link(network: Network, node: int, behaviour: Behaviour, inward: bool) -> Tree:
    return grow(network, link_weights(network, behaviour), node, inward=inward)


def _search(
    network: Network, choice: Choice, path: Path, leg: Leg, gone: Floats, links: list[Tree | None], seed: int
) -> Steps[tuple[list[int], Ints, Floats] | None]:
    """The walk, with the cell of each station on it and the true distance there. `gone` is that of each cell."""
    moves, stations = choice.moves, choice.stations
    if not len(stations):
        return None
    source, target = (np.searchsorted(stations, each) for each in (moves.source, moves.target))
    margin, firsts = int(moves.cells.max()), np.flatnonzero(np.diff(target, prepend=-1))
    costs = np.full((margin + len(gone), len(stations)), np.inf, np.float32)
    if links[0]:
        lead = links[0].summed(network.advance)[stations]
        near = np.flatnonzero(lead < min(LONGEST_LINK, gone[-1]))
        costs[margin + np.searchsorted(gone, lead[near] - CELL / 2), near] = links[0].cost[stations[near]]
    else:
        costs[margin] = np.where(
            leg.zones[leg.zone_at(np.array(leg.start))].behaviour.members[stations], 0, 1
        )
    entered = costs[margin : margin + int(LONGEST_LINK / CELL) + SPARE].copy()
    price, earlier = (
        _Prices(network, choice, path, leg, gone, seed),
        (margin - moves.cells) * len(stations) + source,
    )
    reached = target[firsts]
    for cell in range(1, len(gone)):
        if cell % 64 == 1:
            yield Progress("Searching along the path", cell / len(gone))
        ways = costs[cell:].ravel()[earlier] + price(cell, slice(None))
        row = costs[margin + cell]
        row[reached] = np.minimum(row[reached], np.minimum.reduceat(ways, firsts))

    tail = max(0, len(gone) - 2 * SPARE - int(LONGEST_LINK / CELL))
    totals = costs[margin + tail :] + _ending(network, stations, leg, gone[tail:], links[1])
    if not np.isfinite(totals).any():
        return None
    cell, station = divmod(int(totals.argmin()), len(stations))
    cell += tail
    walk, route = links[1].walk(stations[station]) if links[1] else [], [(cell, 0.0)]
    while cell and not (cell < len(entered) and entered[cell, station] <= costs[margin + cell, station]):
        own = slice(*np.searchsorted(target, [station, station + 1]))
        move = own.start + int((costs[cell:].ravel()[earlier[own]] + price(cell, own)).argmin())
        walk[:0] = moves.walk(network, move)
        cell, station = cell - int(moves.cells[move]), source[move]
        route.append((cell, float(choice.length[move])))
    opening = links[0].walk(stations[station]) if links[0] else []
    cells, lengths = np.array(route[::-1]).T
    return opening + walk, cells.astype(int), network.advance[opening].sum() + running_sum(lengths[:-1])


def _ending(network: Network, stations: Ints, leg: Leg, gone: Floats, link: Tree | None) -> Floats:
    """(cells, stations): the cost of finishing there."""
    length = leg.stop - leg.start
    if link is None:
        return np.where(gone >= length + DRIFT, 0, np.inf)[:, None]
    left = link.summed(network.advance)[stations]
    stretch = (gone[:, None] + left - length) / (0.05 * min(length, 10) + CELL)
    return np.where(left < LONGEST_LINK, link.cost[stations], np.inf) + 0.2 * stretch**2


class _Prices:
    """The cost of the moves that end on a cell."""

    def __init__(
        self, network: Network, choice: Choice, path: Path, leg: Leg, gone: Floats, seed: int
    ) -> None:
        self.choice, self.cells, size = choice, choice.moves.cells, network.size
        self.margin = int(self.cells.max())
        at = leg.start + np.concatenate([np.arange(-self.margin, 0) * CELL, gone])
        # A body takes a corner over a step or two, and so do the clips' tracks.
        self.heading = smooth(path.heading(at * size), 0.4 / CELL)
        self.height = path.at(at * size)[:, 2] / size
        self.zone = leg.zone_at(at)
        whim = choice.moves.along(network, network.whim(seed))
        speed = np.maximum(choice.length / choice.seconds, 1e-3)
        self.costs = np.array(
            [
                choice.costs[zone.behaviour.name]
                + whim
                + (
                    HURRY * choice.length * np.minimum(np.log(speed / zone.pace) ** 2, 0.3)
                    if zone.pace
                    else 0
                )
                for zone in leg.zones
            ],
            np.float32,
        )
        self.spread = (1 / (self.cells * CELL)).astype(np.float32)
        self.level = np.ptp(self.height) < 1e-6
        if self.level:
            self.costs += LIFTING * choice.rise**2 * self.spread

    def __call__(self, cell: int, moves: slice) -> Floats:
        cells, behind = self.cells[moves], slice(cell + self.margin, cell - 1 if cell else None, -1)

        def left(own: Floats, wanted: Floats, weight: float) -> Floats:
            """The squared gap, less the path's own square: all walks pay that, but long moves would thin it out."""
            twice = (2 * (wanted[behind][0] - wanted[behind])).astype(np.float32).take(cells)
            return own[moves] * (own[moves] - twice) * np.float32(weight)

        price = left(self.choice.turn, self.heading, BENDING)
        if not self.level:
            price += left(self.choice.rise, self.height, LIFTING)
        price *= self.spread[moves]
        zones = self.zone[behind]
        if zones[0] == zones[-1]:
            return price + self.costs[zones[0], moves]
        for zone in range(zones[-1], zones[0] + 1):
            share = np.cumsum(zones == zone) / np.arange(1, len(zones) + 1)
            price += share.astype(np.float32).take(cells - 1) * self.costs[zone, moves]
        return price
