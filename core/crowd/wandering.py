"""Paths for walkers with nowhere to go: from a free spot of an area to one place in sight after another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..maths.polyline import floor_distances
from ..maths.signals import interpolate, smooth
from ..motion.terrain import Terrain
from .obstacles import LOWEST, SIGHT, STEEPEST, FloorPlan, Obstacles
from .outline import as_places

# In body sizes.
ROOM = 0.7  # that a path keeps from obstacles and from the area's edge
APART = 1.2  # between two walkers' starts
PROBE = 0.35  # between the places at which a way is tried
SHORTEST_LEG, GOOD_LEG = 1.5, 5.0
TURNING_ROOM = 2.0  # that a leg leaves at its end, if it is long enough
ROUNDING = 0.5  # of the corners

# The most radians to either side, and the radius in body sizes. Each is tried if none before gave a leg.
TURNS = ((0.7, 3.0), (1.8, 1.3), (np.pi, 1.0), (np.pi, 0.5), (np.pi, 0.01))
TRIED_HEADINGS, TRIED_SPOTS = 6, 60
EASY_TURN = 1.0  # body sizes: a tighter turn is tried only if there is no leg at all
POINTS_A_PROBE = 4  # of the finished path


@dataclass(frozen=True, eq=False)
class Area:
    ground: Terrain
    obstacles: Obstacles | None

    @cached_property
    def _floor_areas(self) -> Floats:
        """Summed up to each triangle. Those that face up count or, if none does, those that face down."""
        corners = self.ground.triangles
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        is_level = np.abs(normals[:, 2]) > STEEPEST * np.linalg.norm(normals, axis=1)
        upward = np.where(is_level, normals[:, 2], 0)
        return np.cumsum(np.maximum(upward, 0) if (upward > 0).any() else -upward)

    def wander(self, length: float, size: float, taken: Floats, random: np.random.Generator) -> Floats | None:
        """(points, 3): a path of about this length, which starts away from the (starts, 3) that are `taken`.

        None if no spot has room for it.
        """
        if not self._floor_areas[-1]:
            return None
        for _ in range(TRIED_SPOTS):
            spot = self._spot(random)
            is_taken = (np.linalg.norm(taken - spot, axis=1) < APART * size).any()
            if is_taken or not self._has_room(spot, size):
                continue
            path = self._from(spot, length, size, random)
            if path is not None:
                return path
        return None

    def _spot(self, random: np.random.Generator) -> Floats:
        face = np.searchsorted(self._floor_areas, random.uniform(0, self._floor_areas[-1]))
        return random.dirichlet(np.ones(3)) @ self.ground.triangles[face]

    def _has_room(self, spot: Floats, size: float) -> bool:
        floor = FloorPlan(self.obstacles, self.ground, spot[None], size)
        around = as_places(spot) + ROOM * size * np.exp(2j * np.pi * np.arange(8) / 8)
        is_clear = floor.clearance(as_places(spot[None]), 2 * ROOM * size)[0] > ROOM * size
        is_at_edge = floor.is_off_ground(around).any()
        return bool(is_clear and not is_at_edge and not floor.is_in_solid(complex(as_places(spot))))

    def _from(self, spot: Floats, length: float, size: float, random: np.random.Generator) -> Floats | None:
        """(points, 3): one leg after another from the spot, rounded. None if it meets a dead end."""
        points, heading = spot[None], random.uniform(-np.pi, np.pi)
        while floor_distances(points)[-1] < length:
            floor, best = FloorPlan(self.obstacles, self.ground, points[-1:], size), points[:0]
            for most, radius in TURNS:
                if len(best) * PROBE >= (GOOD_LEG if radius >= EASY_TURN else SHORTEST_LEG):
                    break
                # One turn from each part of the range, so that no way out is missed by chance.
                turns = most * (2 * (np.arange(TRIED_HEADINGS) + random.random()) / TRIED_HEADINGS - 1)
                legs = self._legs(points[-1], heading, random.permutation(turns), radius, floor)
                best = max([best, *legs], key=lambda leg: min(len(leg), GOOD_LEG / PROBE))
            if len(best) * PROBE < SHORTEST_LEG:
                return None
            kept = round(random.uniform(min(GOOD_LEG / PROBE, len(best)), len(best)))
            points = np.concatenate([points, best[:kept]])
            heading = float(np.angle(as_places(points[-1] - points[-2])))
        along = floor_distances(points)
        even = interpolate(np.linspace(0, along[-1], POINTS_A_PROBE * len(points)), along, points)
        return smooth(even, POINTS_A_PROBE * ROUNDING / PROBE)

    def _legs(
        self, start: Floats, heading: float, turns: Floats, radius: float, floor: FloorPlan
    ) -> list[Floats]:
        """For each turn, the (probes, 3) that a body gets to by turning so far and then going straight on."""
        size, along = floor.size, np.arange(0.5, (SIGHT - ROOM) / PROBE) * PROBE
        ways = np.exp(1j * (heading + np.clip(turns[:, None], -along / radius, along / radius)))
        places = as_places(start) + np.cumsum(ways, axis=1) * PROBE * size
        wide = places[..., None] + ways[..., None] * np.array([0, 1j, -1j]) * ROOM * size
        heights = self.ground.heights(
            np.stack([wide.real, wide.imag, np.full(wide.shape, start[2])], axis=-1), size
        )
        middle = heights[..., 0]
        is_free = np.abs(np.diff(middle, prepend=start[2])) < LOWEST * size
        is_free &= (np.abs(heights - middle[..., None]) < ROOM * size).all(axis=-1)
        is_free &= floor.clearance(places, 2 * ROOM * size) > ROOM * size
        reached = np.where(is_free.all(axis=1), is_free.shape[1], is_free.argmin(axis=1))
        counts = np.maximum(reached - round(TURNING_ROOM / PROBE), reached // 2)
        points = np.stack([places.real, places.imag, middle], axis=-1)
        return [leg[:count] for leg, count in zip(points, counts, strict=True)]
