"""The cheapest walk along part of a path: dynamic programming over stations and cells of the path."""

from functools import partial

import numpy as np

from ...arrays import Floats, Ints
from ...maths.polyline import Path
from ...maths.signals import running_sum
from ...steps import Progress, Steps
from ..build.search_graph import SearchGraph
from .prices import Prices, link_weights
from .segments import PathSegment
from .stations import CELL, MoveChoice, choice_for
from .trees import Tree, grow

LONGEST_LINK = 7.0  # body sizes of the way into or out of a fixed node
SPARE = 40  # cells past the end
DRIFT = 0.4  # body sizes by which rounding may misplace a zone


def travel(network: SearchGraph, path: Path, leg: PathSegment, seed: int) -> Steps[list[int] | None]:
    """The edges of the walk, or None if there is none. With no last node it goes a little past the end."""
    wanted = list(dict.fromkeys(zone.behaviour for zone in leg.zones))
    links = [
        None
        if node is None
        else grow(network, link_weights(network, leg.behaviour_at(at)), node, inward=inward)
        for node, at, inward in ((leg.first, leg.start, False), (leg.last, leg.stop - 1e-6, True))
    ]
    if links[0] and leg.last is not None and leg.stop - leg.start < 2 * CELL:
        return links[0].walk(leg.last) if np.isfinite(links[0].cost[leg.last]) else None
    for strict in (True, False):
        key = ("choice", strict, *sorted(each.name for each in wanted))
        choice = network.kept(key, partial(choice_for, network, wanted, strict=strict))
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
            # A cycle that is no whole number of cells gains or loses each lap. Move the cells with it.
            every = np.arange(2 * len(gone))
            gone = every * CELL + np.interp(every, cells, lengths - cells * CELL)
            gone = gone[: np.searchsorted(gone, leg.stop - leg.start) + SPARE]
        if found:
            return walk
    return None


def _search(
    network: SearchGraph,
    choice: MoveChoice,
    path: Path,
    leg: PathSegment,
    gone: Floats,
    links: list[Tree | None],
    seed: int,
) -> Steps[tuple[list[int], Ints, Floats] | None]:
    """The walk, with each station's cell and true distance. `gone` is the distance of each cell."""
    moves, stations = choice.moves, choice.stations
    if not len(stations):
        return None
    source, arrivals, margin = choice.source, choice.arrivals, int(moves.cells.max())
    costs = np.full((margin + len(gone), len(stations)), np.inf, np.float32)
    if links[0]:
        lead = links[0].summed(network.advance)[stations]
        near = np.flatnonzero(lead < min(LONGEST_LINK, gone[-1]))
        costs[margin + np.searchsorted(gone, lead[near] - CELL / 2), near] = links[0].cost[stations[near]]
    else:
        costs[margin] = np.where(leg.behaviour_at(leg.start).members[stations], 0, 1)
    entered = costs[margin : margin + int(LONGEST_LINK / CELL) + SPARE].copy()
    price = Prices(network, choice, path, leg, gone, seed)
    earlier = (margin - moves.cells) * len(stations) + source
    for cell in range(1, len(gone)):
        if cell % 64 == 1:
            yield Progress("Searching along the path", cell / len(gone))
        ways, row = price(cell, slice(None)), costs[margin + cell]
        ways += costs[cell:].ravel().take(earlier, mode="wrap")
        row[arrivals.nodes] = np.minimum(row[arrivals.nodes], arrivals.least(ways))

    tail = max(0, len(gone) - 2 * SPARE - int(LONGEST_LINK / CELL))
    totals = costs[margin + tail :] + _ending(network, stations, leg, gone[tail:], links[1])
    if not np.isfinite(totals).any():
        return None
    cell, station = divmod(int(totals.argmin()), len(stations))
    cell += tail
    walk, route = links[1].walk(stations[station]) if links[1] else [], [(cell, 0.0)]
    while cell and not (cell < len(entered) and entered[cell, station] <= costs[margin + cell, station]):
        own = arrivals.at(station)
        move = own.start + own.step * int((costs[cell:].ravel()[earlier[own]] + price(cell, own)).argmin())
        walk[:0] = moves.walk(network, move)
        cell, station = cell - int(moves.cells[move]), source[move]
        route.append((cell, float(choice.length[move])))
    opening = links[0].walk(stations[station]) if links[0] else []
    cells, lengths = np.array(route[::-1]).T
    return opening + walk, cells.astype(int), network.advance[opening].sum() + running_sum(lengths[:-1])


def _ending(
    network: SearchGraph, stations: Ints, leg: PathSegment, gone: Floats, link: Tree | None
) -> Floats:
    """(cells, stations): the cost of finishing there."""
    length = leg.stop - leg.start
    if link is None:
        return np.where(gone >= length + DRIFT, 0, np.inf)[:, None]
    left = link.summed(network.advance)[stations]
    stretch = (gone[:, None] + left - length) / (0.05 * min(length, 10) + CELL)
    return np.where(left < LONGEST_LINK, link.cost[stations], np.inf) + 0.2 * stretch**2
