"""The cheapest walk along part of a path: dynamic programming over stations and cells of the path.

This is the 3D behavioural path of Boukhayma and Boyer. Path editing will put the body on the path whatever
the clips do, so the search need not track where it stands. It pays for what is left to bend: the difference
between the clips' turn and rise and the path's.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...maths.signals import running_sum, smooth
from ...steps import Progress, Steps
from ..build.search_graph import SearchGraph, ShortestPaths
from .corners import corners_at
from .costs import BENDING, LIFTING, SPEEDING, SWERVING, link_weights, seed_noise
from .moves import CELL, MoveGraph
from .request import Itinerary

# Lengths are in body sizes.
NEAR = 2 * CELL  # places closer than this are one
LONGEST_LINK = 7.0  # into or out of a fixed node
SPARE_CELLS = 40  # past the end
LINK_CELLS = int(LONGEST_LINK / CELL) + SPARE_CELLS
BUMP = 0.1  # a rise in the path that may be worth a jump
FORESIGHT = 5.0  # beyond a piece of the walk, which is searched before that piece is settled
SHORTEST_PIECE = 2.0  # of the walk, that is settled at a time
MOVES_A_SIZE = 25_000  # a piece is a body size long for so many moves, so that a large graph has few pieces
CELLS_AT_ONCE = 64  # between two reports of progress
LAST_CELLS, COST_A_CELL = 6, 0.02  # in which a piece's search may end, and a guess at the cost of each
DRIFT = 0.4  # by which rounding to cells may misplace a zone
CORNER = 0.4  # the path's heading is smoothed over this, since a body takes a corner in a step or two
HURRY, MOST_HURRY = 0.7, 0.3  # per body size, times the squared log of speed over a zone's pace, at most this
WRONG_START = 2.0  # the cost of starting in another behaviour, which could otherwise skip a short first zone
MISFIT = 0.2  # times the squared distance by which a link misses its node's place, in units of the tolerance
TOLERANCE, STRETCHED = 0.05, 10.0  # that is a cell, and this share of the segment's length up to STRETCHED


@dataclass(frozen=True)
class PathSegment:
    """The part of an itinerary between two places, and the nodes that it must start and end on, if any."""

    itinerary: Itinerary
    start: float
    end: float
    first: int | None = None
    last: int | None = None

    @property
    def length(self) -> float:
        return self.end - self.start


class _Found(NamedTuple):
    """A walk that was traced back through a `_Table`."""

    walk: list[int]
    cells: Ints  # (stations passed,): where the search took each to be
    distances: Floats  # and how far the walk has truly gone there
    station: int  # the last


class _Settled(NamedTuple):
    """The first part of a walk, which no later choice changes."""

    walk: list[int]
    distance: float
    station: int  # where it ends


_Start = ShortestPaths | int | None  # the links from a node, a station, or anywhere in the first gait


def walk_along(graph: SearchGraph, segment: PathSegment) -> Steps[list[int] | None]:
    """The cheapest walk, or None if there is none. With no last node it goes a little past the end."""
    itinerary, link_in, link_out = segment.itinerary, None, None
    if segment.first is not None:
        link_in = graph.tree(link_weights(graph, itinerary.behaviour_at(segment.start)), segment.first)
    if segment.last is not None:
        weights = link_weights(graph, itinerary.behaviour_at(segment.end - 1e-6))
        link_out = graph.tree(weights, segment.last, inward=True)
        if link_in and segment.length < NEAR:
            return link_in.walk(segment.last) if np.isfinite(link_in.cost[segment.last]) else None
    wanted = list(dict.fromkeys(zone.behaviour for zone in itinerary.zones))
    turning = itinerary.slowing > 0
    for strict in (True, False):
        key = ("move graph", strict, turning, *sorted(each.name for each in wanted))
        move_graph = graph.remembered(key, partial(MoveGraph, graph, wanted, strict=strict, turning=turning))
        if not len(move_graph.stations):
            continue
        settled = yield from _settle(graph, move_graph, segment, link_in)
        if settled:
            rest = replace(segment, start=segment.start + settled.distance)
            walk = yield from _to_the_end(graph, move_graph, rest, settled.station, link_out)
            if walk is not None:
                return settled.walk + walk
        walk = yield from _to_the_end(graph, move_graph, segment, link_in, link_out)
        if walk is not None:
            return walk
    return None


def _settle(
    graph: SearchGraph, move_graph: MoveGraph, segment: PathSegment, link_in: ShortestPaths | None
) -> Steps[_Settled | None]:
    """The walk up to where the segment's end is in sight, chosen a piece at a time. None if it always is.

    One search of it all would choose even the first step to suit the last, so that an edit anywhere would
    change every frame before it.
    """
    piece = max(SHORTEST_PIECE, len(move_graph.moves.cells) / MOVES_A_SIZE)
    cells, settled = round((piece + FORESIGHT) / CELL), None
    in_sight = FORESIGHT if segment.last is None else max(FORESIGHT, LONGEST_LINK)
    last_start = segment.length - piece - in_sight
    # A jump must leave the ground at one spot, and it takes a free start to arrive there on the right foot.
    rises = np.ptp(segment.itinerary.layout.way.guide.points[:, 2]) > BUMP * graph.size
    if last_start <= 0 or (rises and graph.kinematics.leaping[move_graph.stations].any()):
        return None
    move_costs = _MoveCosts(graph, move_graph, segment, np.arange(int(segment.length / CELL) + 2) * CELL)
    walk, distance = list[int](), 0.0
    while distance < last_start:
        yield Progress("Searching along the path", distance / segment.length)
        start = settled.station if settled else link_in
        table = _Table(graph, move_graph, move_costs, np.arange(cells) * CELL, start, round(distance / CELL))
        for cell in range(1, cells):
            table.fill(cell)
        # Every walk passes through one of the last few cells. Those that have further to go pay for that.
        cells_left = np.arange(LAST_CELLS - 1, -1, -1)
        ends = table.costs[-LAST_CELLS:] + COST_A_CELL * cells_left[:, None]
        if not np.isfinite(ends).any():
            break
        row, station = divmod(int(ends.argmin()), len(move_graph.stations))
        found = table.traced(cells - LAST_CELLS + row, station, until=piece)
        walk, distance = walk + found.walk, distance + float(found.distances[-1])
        settled = _Settled(walk, distance, found.station)
    return settled


def _to_the_end(
    graph: SearchGraph,
    move_graph: MoveGraph,
    segment: PathSegment,
    start: _Start,
    link_out: ShortestPaths | None,
) -> Steps[list[int] | None]:
    """The cheapest walk along all of a segment, in one search or two; None if there is none."""
    grid = np.arange(int(segment.length / CELL) + SPARE_CELLS) * CELL
    found = yield from _search(graph, move_graph, segment, grid, start, link_out)
    if found and _has_drifted(found, segment):
        # A cycle that is no whole number of cells gains or loses each lap. Move the cells with it.
        cells = np.arange(2 * len(grid))
        grid = cells * CELL + np.interp(cells, found.cells, found.distances - found.cells * CELL)
        grid = grid[: np.searchsorted(grid, segment.length) + SPARE_CELLS]
        found = yield from _search(graph, move_graph, segment, grid, start, link_out)
    return found.walk if found else None


def _has_drifted(found: _Found, segment: PathSegment) -> bool:
    falls_short = segment.last is None and found.distances[-1] < segment.length
    return falls_short or np.abs(found.cells * CELL - found.distances).max() >= DRIFT


def _search(
    graph: SearchGraph,
    move_graph: MoveGraph,
    segment: PathSegment,
    grid: Floats,
    start: _Start,
    link_out: ShortestPaths | None,
) -> Steps[_Found | None]:
    """The cheapest walk, or None. `grid` is the distance of each cell from the segment's start."""
    stations = move_graph.stations
    table = _Table(graph, move_graph, _MoveCosts(graph, move_graph, segment, grid), grid, start)
    for cell in range(1, len(grid)):
        if cell % CELLS_AT_ONCE == 1:
            yield Progress("Searching along the path", cell / len(grid))
        table.fill(cell)
    tail = max(0, len(grid) - SPARE_CELLS - LINK_CELLS)
    totals = table.costs[tail:] + _end_costs(graph, stations, segment.length, grid[tail:], link_out)
    if not np.isfinite(totals).any():
        return None
    cell, station = divmod(tail * len(stations) + int(totals.argmin()), len(stations))
    found = table.traced(cell, station)
    return found._replace(walk=found.walk + link_out.walk(stations[station])) if link_out else found


class _Table:
    """The least cost of being at each station on each cell of a `grid`.

    Its first cell is number `offset` of those that `move_costs` has.
    """

    def __init__(
        self,
        graph: SearchGraph,
        move_graph: MoveGraph,
        move_costs: "_MoveCosts",
        grid: Floats,
        start: _Start,
        offset: int = 0,
    ) -> None:
        self.graph, self.move_graph, self.move_costs, self.offset = graph, move_graph, move_costs, offset
        self.link = None if isinstance(start, int) else start
        stations, margin = move_graph.stations, move_costs.margin
        # A row for each cell, after `margin` rows for the path before the start.
        self._rows = np.full((margin + len(grid), len(stations)), np.inf, np.float32)
        self.costs = self._rows[margin:]
        if isinstance(start, int):
            self.costs[0, start] = 0
        elif start:
            lead = start.summed(graph.advance)[stations]
            near = np.flatnonzero(lead < min(LONGEST_LINK, grid[-1]))
            self.costs[np.searchsorted(grid, lead[near] - CELL / 2), near] = start.cost[stations[near]]
        else:
            self.costs[0] = np.where(move_costs.first_gait.members[stations], 0, WRONG_START)
        self._start_costs = self.costs[:LINK_CELLS].copy()
        # Where each move that ends on a cell begins, in `_rows[cell:].ravel()`.
        self._origin = (margin - move_graph.moves.cells) * len(stations) + move_graph.source

    def fill(self, cell: int) -> None:
        """Work out the costs on a cell, from those on the earlier cells."""
        arriving = self.move_costs.ending_on(self.offset + cell, slice(None))
        arriving += self._rows[cell:].ravel().take(self._origin, mode="wrap")
        row, incoming = self.costs[cell], self.move_graph.incoming
        row[incoming.nodes] = np.minimum(row[incoming.nodes], incoming.least(arriving))

    def traced(self, cell: int, station: int, until: float = np.inf) -> _Found:
        """The cheapest walk to a station on a cell, up to its first station beyond the distance `until`."""
        graph, move_graph, moves = self.graph, self.move_graph, self.move_graph.moves
        chosen, passed = list[int](), [station]  # the moves, and the stations at their ends
        # The moves begin on the first cell, or on one that the link reaches as cheaply as any move.
        while cell and (cell >= LINK_CELLS or self.costs[cell, station] < self._start_costs[cell, station]):
            own = move_graph.incoming.into(station)
            before = self._rows[cell:].ravel()[self._origin[own]]
            move = own[(before + self.move_costs.ending_on(self.offset + cell, own)).argmin()]
            cell, station = cell - moves.cells[move], move_graph.source[move]
            chosen.insert(0, move)
            passed.insert(0, station)
        opening = self.link.walk(move_graph.stations[station]) if self.link else []
        distances = graph.advance[opening].sum() + running_sum(move_graph.length[chosen].astype(float))
        chosen = chosen[: np.searchsorted(distances, until)]
        return _Found(
            walk=opening + [edge for move in chosen for edge in moves.walk(graph, move)],
            cells=np.cumsum([cell, *moves.cells[chosen]]),
            distances=distances[: len(chosen) + 1],
            station=int(passed[len(chosen)]),
        )


def _end_costs(
    graph: SearchGraph, stations: Ints, length: float, grid: Floats, link: ShortestPaths | None
) -> Floats:
    """(cells, stations): the cost of ending the moves there."""
    if link is None:
        return np.where(grid >= length + DRIFT, 0, np.inf)[:, None]
    left = link.summed(graph.advance)[stations]
    miss = (grid[:, None] + left - length) / (CELL + TOLERANCE * min(length, STRETCHED))
    return np.where(left < LONGEST_LINK, link.cost[stations], np.inf) + MISFIT * miss**2


class _MoveCosts:
    """What each move costs, by where on the path it ends."""

    def __init__(self, graph: SearchGraph, move_graph: MoveGraph, segment: PathSegment, grid: Floats) -> None:
        itinerary, moves, turn, rise = segment.itinerary, move_graph.moves, move_graph.turn, move_graph.rise
        self.cells, self.margin = moves.cells, int(moves.cells.max())
        places = segment.start + np.concatenate([np.arange(-self.margin, 0) * CELL, grid])
        self.first_gait = itinerary.behaviour_at(segment.start)
        self.zone = itinerary.zone_at(places)
        noise = moves.summed(graph, seed_noise(graph, itinerary.seed))
        speed = np.maximum(move_graph.length / move_graph.seconds, 1e-3)
        self.by_zone = np.empty((len(itinerary.zones), len(speed)), np.float32)
        for index, zone in enumerate(itinerary.zones):
            off_pace = np.minimum(np.log(speed / zone.pace) ** 2, MOST_HURRY) if zone.pace else 0
            hurry = HURRY * move_graph.length * off_pace
            self.by_zone[index] = move_graph.costs[zone.behaviour.name] + noise + hurry
        # (move's turn - path's turn)^2 has three terms. The path's own square should cost every walk the
        # same, so it is left out. The move's square is added here, and the product in `ending_on`.
        per_length = (1 / (self.cells * CELL)).astype(np.float32)
        paces = np.array([zone.behaviour.pace for zone in itinerary.zones])
        bending = BENDING + itinerary.slowing * SWERVING * paces**2  # for each zone
        self.by_zone += (bending[:, None] * turn**2 + LIFTING * rise**2) * per_length
        guide, distances = itinerary.layout.way.guide, itinerary.layout.distance(places)
        heading = smooth(guide.heading(distances), CORNER / CELL)
        height = guide.at(distances)[:, 2] / graph.size
        # Each product is a sum along the path, and what a move pays for each unit of it that it covers.
        self.products = [(running_sum(bending[self.zone[1:]] * np.diff(heading)), -2 * turn * per_length)]
        if np.ptp(height) >= 1e-6:
            self.products.append((height, -2 * LIFTING * rise * per_length))
        # The square of the log of a move's speed over a corner's is taken apart in the same way.
        cornering, allowed = corners_at(graph, itinerary, places)
        self.products += [
            (np.cumsum(CELL * cornering), SPEEDING * np.log(speed) ** 2),
            (np.cumsum(CELL * cornering * np.log(allowed)), -2 * SPEEDING * np.log(speed)),
        ]

    def ending_on(self, cell: int, moves: Ints | slice) -> Floats:
        """The costs of some moves, if they end on this cell."""
        cells = self.cells[moves]
        behind = slice(cell + self.margin, cell - 1, -1)  # this cell's place, and backwards over the margin

        def scaled(values: Floats, by_cells: Floats) -> Floats:
            """Each move's value, times the entry of `by_cells` for the number of cells that it covers."""
            product = by_cells.astype(np.float32).take(cells, mode="wrap")
            product *= values
            return product

        zones = self.zone[behind]  # that of this cell first
        costs = self.by_zone[zones[0], moves].copy()
        for zone in range(zones[-1], zones[0]):  # a long move began in an earlier zone
            share = np.append(0, np.cumsum(zones == zone) / np.arange(1, len(zones) + 1))
            costs += scaled(self.by_zone[zone, moves] - self.by_zone[zones[0], moves], share)
        for along_path, factors in self.products:
            if (changes := along_path[behind][0] - along_path[behind]).any():
                costs += scaled(factors[moves], changes)
        return costs
