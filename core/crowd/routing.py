"""Taking a lane round the obstacles on it. The rest of the lane stays as it was drawn.

The way round is the shortest on a grid, which is then pulled taut as an elastic band (Quinlan and Khatib).
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..arrays import Floats, Ints, Places
from ..maths.signals import running_sum, runs, smooth, smoothstep
from .lanes import Lane
from .obstacles import SIGHT, FloorPlan
from .outline import as_places, as_points

# In radii of the body, from its middle to an obstacle.
BRUSHING, BERTH = 1.35, 1.7  # a lane that is closer than the first is moved out to the second
SQUEEZE = 0.9  # a gap that leaves less is no way through
# In body sizes.
CELL = 0.1
RUN_UP = 3.0  # before and after an obstacle, within which the lane is left and joined again
NEARBY = 2.5  # beside the lane, where a way round is looked for first
JOINING = 0.5  # over which the corners where it leaves and joins are rounded

MOST_CELLS = 400_000  # a larger grid gets coarser cells
CROWDING = 4.0  # what a step costs beside its length, when it is as close to an obstacle as can be
LEAK = 0.75  # cells: a free cell is further than this from a wall, so no step goes through one
TIGHTENINGS, TAUTNESS = 40, 3.0  # rounds of the band, and the cells over which each smooths it


def routed(lane: Lane, floor: FloorPlan, radius: float) -> Lane:
    """The same lane if nothing is in its way. An obstacle with no way round is left on it."""
    if not len(floor.points):
        return lane
    places, along = as_places(lane.points), lane.along
    clearance = floor.clearance(places, BERTH * radius)
    is_hit = clearance < BRUSHING * radius
    hits = along[is_hit]
    if not len(hits):
        return lane
    near_hit = KDTree(hits[:, None]).query(along[:, None])[0] < RUN_UP * floor.size
    firsts, stops = runs(near_hit).T
    points, shares, done = [], [], 0
    for index, first in enumerate(firsts):
        if first < done:
            continue
        # The lane may come out inside what it has entered, so it can be joined after any later obstacle.
        ends = stops[index:] - 1
        if (way := _way_round(places[first:], ends - first, floor, radius)) is None:
            continue
        detour, last = way[0], first + way[1]
        even = np.linspace(0, 1, len(detour))
        heights = np.interp(even, np.linspace(0, 1, last + 1 - first), lane.points[first : last + 1, 2])
        points += [lane.points[done:first], np.column_stack([as_points(detour), heights])]
        shares += [lane.shares[done:first], np.linspace(lane.shares[first], lane.shares[last], len(detour))]
        done = last + 1
    if not done:
        return lane
    joins = np.cumsum([len(part) for part in points])
    whole = np.concatenate([*points, lane.points[done:]])
    rounded = _rounded_at(whole, joins, JOINING * floor.size / along[1])
    return Lane(rounded, np.concatenate([*shares, lane.shares[done:]]))


def _way_round(places: Places, ends: Ints, floor: FloorPlan, radius: float) -> tuple[Places, int] | None:
    """From the first place to the first of those numbered `ends` that can be reached, with that number."""
    for last in ends.tolist():
        for margin in (NEARBY, SIGHT):
            grid, walls = _grid_around(places[: last + 1], margin * floor.size, floor)
            found = _shortest_way(grid, walls, places[0], places[last], radius)
            if found is not None:
                band = _taut(found, walls, radius, CELL * floor.size)
                return _evenly(band, abs(places[1] - places[0])), last
    return None


def _grid_around(places: Places, margin: float, floor: FloorPlan) -> tuple[Places, KDTree]:
    """(rows, columns) places, and all that is in the way there: obstacles, and where the ground ends."""
    points = as_points(places)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    cell = max(CELL * floor.size, float(np.prod(high - low) / MOST_CELLS) ** 0.5)
    grid = np.arange(low[0], high[0], cell)[:, None] + 1j * np.arange(low[1], high[1], cell)
    walls = floor.points[((floor.points > low - margin) & (floor.points < high + margin)).all(axis=1)]
    if not floor.is_off_ground(places[[0, -1]]).any():
        walls = np.concatenate([walls, as_points(grid[floor.is_off_ground(grid)])])
    return grid, KDTree(walls)


def _shortest_way(grid: Places, walls: KDTree, start: complex, end: complex, radius: float) -> Places | None:
    """From `start` to `end` over the grid's free cells; None if there is none."""
    places, cell = grid.ravel(), abs(grid[1, 0] - grid[0, 0])
    clearance = np.minimum(
        walls.query(as_points(places), distance_upper_bound=BERTH * radius)[0], BERTH * radius
    )
    first, last = (int(np.abs(places - each).argmin()) for each in (start, end))
    # A lane may begin or end at a wall, and must be let out from there.
    at_ends = np.minimum(np.abs(places - start), np.abs(places - end)) < radius
    is_free = clearance > np.where(at_ends, LEAK * cell, max(SQUEEZE * radius, LEAK * cell))
    is_free[[first, last]] = True
    price = 1 + CROWDING * ((BERTH - clearance / radius) / (BERTH - SQUEEZE)) ** 2
    # Each cell is joined to its neighbours along both axes and both diagonals.
    index = np.arange(grid.size).reshape(grid.shape)
    sources = np.concatenate(
        [each.ravel() for each in (index[1:], index[:, 1:], index[1:, 1:], index[1:, :-1])]
    )
    targets = np.concatenate(
        [each.ravel() for each in (index[:-1], index[:, :-1], index[:-1, :-1], index[:-1, 1:])]
    )
    usable = is_free[sources] & is_free[targets]
    sources, targets = sources[usable], targets[usable]
    costs = np.abs(places[sources] - places[targets]) * (price[sources] + price[targets])
    steps = sparse.csr_matrix((costs, (sources, targets)), shape=(grid.size, grid.size))
    before = dijkstra(steps, directed=False, indices=last, return_predecessors=True)[1]
    if before[first] < 0:
        return None
    cells = [first]
    while cells[-1] != last:
        cells.append(before[cells[-1]])
    return np.array([start, *places[cells[1:-1]], end])


def _taut(band: Places, walls: KDTree, radius: float, spacing: float) -> Places:
    """Smoothed again and again, and each time pushed back from what it has come too close to."""
    for _ in range(TIGHTENINGS):
        points = smooth(as_points(_evenly(band, spacing)), TAUTNESS)
        gaps, nearest = walls.query(points, distance_upper_bound=BERTH * radius)
        close = np.flatnonzero(np.isfinite(gaps) & (gaps > 0))
        push = np.zeros_like(points)
        push[close] = (points[close] - walls.data[nearest[close]]) * (BERTH * radius / gaps[close, None] - 1)
        push[[0, -1]] = 0
        band = as_places(points + smooth(push, TAUTNESS / 2))
    return as_places(smooth(as_points(band), TAUTNESS))


def _evenly(places: Places, spacing: float) -> Places:
    along = running_sum(np.abs(np.diff(places)))
    return np.interp(np.linspace(0, along[-1], round(along[-1] / spacing) + 2), along, places)


def _rounded_at(points: Floats, joins: Ints, samples: float) -> Floats:
    """The points, smoothed over so many `samples` around those numbered `joins`."""
    away = np.abs(np.arange(len(points))[:, None] - joins).min(axis=1)
    weights = smoothstep(2 - away / (2 * samples))
    return points + weights[:, None] * (smooth(points, samples) - points) * [1, 1, 0]
