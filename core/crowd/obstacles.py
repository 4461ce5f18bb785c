"""Obstacles as a body meets them: what stands between its shins and its head, seen from above."""

from itertools import product

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats, Places
from ..maths.rotations import norm, unit
from ..motion.terrain import Terrain
from .outline import as_points

# In body sizes.
LOWEST, HIGHEST = 0.3, 1.9  # above the floor: a body steps over what is lower, and passes under the rest
KNEES = 0.55  # above the floor: a solid that holds this point has the body inside it
GRAIN = np.array([0.08, 0.08, 0.3])  # between the points that stand for a surface
TILE = 8.0  # the side of a cube whose points are made together
SIGHT = 12.0  # from a path, within which obstacles are read

ROUGHLY = 0.5  # a point of a path may be this share further than the nearest, which makes it quicker to find
STEEPEST = 0.7  # the Z of a normal: a face with less is a wall, and one with more may be walked on
STEEPEST_GROUND = 0.8  # the grade from a path to the ground beside it, beyond which that is a drop or a wall


class Obstacles:
    """Meshes that bodies must go round. Their points are made a tile at a time, where someone walks."""

    def __init__(self, triangles: Floats) -> None:
        triangles = triangles[np.isfinite(triangles).all(axis=(1, 2))]
        normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
        self.solids = Terrain(triangles)
        self._is_wall = np.abs(normals[:, 2]) < STEEPEST
        self._low, self._high = triangles.min(axis=1), triangles.max(axis=1)
        self._ground: Terrain | None = None  # which the tiles were made for
        self._tiles: dict[tuple[float, ...], Floats] = {}

    def points_near(self, path: Floats, size: float, ground: Terrain | None) -> Floats:
        """(points, 3) on the obstacles, including all that may be in the way of the (samples, 3) `path`."""
        if ground is not self._ground:
            self._ground, self._tiles = ground, {}
        side, tiles = TILE * size, set[tuple[int, ...]]()
        first = np.floor((path + np.array([-SIGHT, -SIGHT, LOWEST]) * size) / side)
        last = np.floor((path + np.array([SIGHT, SIGHT, HIGHEST]) * size) / side)
        for bounds in np.unique(np.hstack([first, last + 1]).astype(int), axis=0).tolist():
            tiles.update(product(*map(range, bounds[:3], bounds[3:])))
        points = np.concatenate([self._tile(tile, size) for tile in sorted(tiles)])
        return points[points[:, 2] > path[:, 2].min() + LOWEST * size]

    def _tile(self, tile: tuple[int, ...], size: float) -> Floats:
        """(points, 3) on its walls, and on those of its other faces that stand above the ground."""
        key = (size, *tile)
        if key not in self._tiles:
            low = np.array(tile) * TILE * size
            high, grain = low + TILE * size, GRAIN * size
            within = ((self._high >= low) & (self._low <= high)).all(axis=1)
            walls, tops = (
                grain * _sampled(self.solids.triangles[faces] / grain, low / grain, high / grain)
                for faces in (within & self._is_wall, within & ~self._is_wall)
            )
            if self._ground:
                is_floor = tops[:, 2] - self._ground.heights(tops, size) < LOWEST * size
                tops = tops[~is_floor]
            self._tiles[key] = np.concatenate([walls, tops])
        return self._tiles[key]


def _sampled(triangles: Floats, low: Floats, high: Floats) -> Floats:
    """(points, 3) about one unit apart, on the parts of the triangles that reach into a box."""
    found = [np.zeros((0, 3))]
    while len(triangles):
        edges = norm(np.roll(triangles, -1, axis=1) - triangles)
        is_small = edges.max(axis=1) <= 1
        found.append(triangles[is_small].reshape(-1, 3))
        # Halve each of the others across its longest edge, which is from `a` to `b`.
        large, longest = np.flatnonzero(~is_small), edges[~is_small].argmax(axis=1)
        a, b, c = (triangles[large, (longest + corner) % 3] for corner in range(3))
        middle = (a + b) / 2
        triangles = np.concatenate([np.stack([a, middle, c], axis=1), np.stack([middle, b, c], axis=1)])
        triangles = triangles[((triangles.max(axis=1) >= low) & (triangles.min(axis=1) <= high)).all(axis=1)]
    points = np.concatenate(found)
    # Keep one point in each cube of half a unit.
    cells = np.floor(2 * (points - low)).astype(np.int64) @ [1, 2**12, 2**24]
    return points[np.unique(cells, return_index=True)[1]]


class FloorPlan:
    """The obstacles and the ground around one path, for a body of one size."""

    def __init__(
        self, obstacles: Obstacles | None, ground: Terrain | None, path: Floats, size: float
    ) -> None:
        """`path` is (samples, 3). Its height is the floor's, wherever there is no `ground`."""
        self.ground, self.size, self._path = ground, size, KDTree(path[:, :2])
        heights = ground.heights(path, size) if ground else path[:, 2]
        self._floors = np.where(np.isfinite(heights), heights, path[:, 2])
        self._obstacles = obstacles
        self.points: Floats = np.zeros((0, 2))
        if obstacles:
            near = obstacles.points_near(np.column_stack([path[:, :2], self._floors]), size, ground)
            above = (near[:, 2] - self.floors_at(near)) / size
            self.points = near[(above > LOWEST) & (above < HIGHEST), :2]
        self._tree = KDTree(self.points)

    def floors_at(self, points: Floats) -> Floats:
        """The floor's height where the path is nearest to each of (points, 2 or 3)."""
        return self._floors[self._path.query(points[:, :2], eps=ROUGHLY)[1]]

    def clearance(self, places: Places, most: float) -> Floats:
        """The distance from each place to the nearest obstacle, up to `most`."""
        return np.minimum(self._tree.query(as_points(places), distance_upper_bound=most)[0], most)

    def is_in_solid(self, place: complex) -> bool:
        """Whether a body that stood there would be inside a closed obstacle."""
        if self._obstacles is None:
            return False
        point = np.array([[place.real, place.imag]])
        height = self.floors_at(point)[0] + KNEES * self.size
        return self._obstacles.solids.encloses(np.append(point, height))

    def is_off_ground(self, places: Places) -> Flags:
        """Whether each place is beyond the ground's edge, or far above or below the path beside it."""
        if self.ground is None:
            return np.zeros(places.shape, bool)
        away, nearest = self._path.query(as_points(places))
        floors = self._floors[nearest]
        heights = self.ground.heights(np.stack([places.real, places.imag, floors], axis=-1), self.size)
        return ~(np.abs(heights - floors) < LOWEST * self.size + STEEPEST_GROUND * away)
