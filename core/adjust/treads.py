"""Feet on a terrain: the tread under each plant, and how deep a swinging foot would cut."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..maths.rotations import dot, turned
from ..motion.plan import Plan
from ..motion.terrain import Terrain

NUDGES = 0.03 * np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5])  # body sizes, in order of preference
PROBE = 0.03  # body sizes around a foot's middle
EVEN = 0.025  # body sizes that the ground under one foot may depart from a plane
OUTLINE = 1.15  # times the sole's points: the foot's outline
NUDGE_COST = 0.1  # body sizes of unevenness that are as bad as a nudge of one
WALL = 0.6  # body sizes: anything higher is not a step


class Treads(NamedTuple):
    """For each frame. A frame with no plant, or no ground, has no nudge and NaN for the rest."""

    nudge: Floats  # (frames, 2): what puts the whole foot on one tread
    level: Floats  # (frames,): the tread's height under the pivot
    gradient: Floats  # (frames, 2)


def _heights(terrain: Terrain, spots: Floats, near: Floats, size: float) -> Floats:
    """Under (n, ..., 2) `spots`, nearest to the (n,) heights `near`."""
    level = np.broadcast_to(near.reshape(-1, *[1] * (spots.ndim - 1)), (*spots.shape[:-1], 1))
    return terrain.heights(np.concatenate([spots, level], axis=-1), size)


def find_treads(
    terrain: Terrain, plan: Plan, plants: Ints, sole: Floats, pivot: Floats, size: float
) -> Treads:
    """`sole` (frames, points, 2) and `pivot` (frames, 2) are already still during the `plants`."""
    treads = Treads(np.zeros((len(plan), 2)), np.full(len(plan), np.nan), np.full((len(plan), 2), np.nan))
    if not len(plants):
        return treads
    middles = (plants.sum(axis=1) - 1) // 2
    track, centre = plan.track[middles], sole[middles].mean(axis=1)
    nudges = size * NUDGES[:, None] * turned(np.array([1.0, 0.0]), track.yaw)[:, None]  # (plants, nudges, 2)
    cross = np.tile(PROBE * size * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]), (len(plants), 1, 1))
    probes = np.concatenate([cross, OUTLINE * (sole[middles] - centre[:, None])], axis=1)[:, None]
    near = track.position[:, 2] + dot(plan.slope[middles], centre - track.position[:, :2])
    heights = _heights(terrain, (centre[:, None] + nudges)[:, :, None] + probes, near, size)
    rises = heights - heights[..., :1]
    # Of the slopes to either side the gentler is the tread's; the other may be a riser.
    sides = rises[..., 1:5].reshape(*rises.shape[:2], 2, 2) * [1, -1] / (PROBE * size)
    gentler = np.abs(np.nan_to_num(sides, nan=1e9)).argmin(axis=-1)
    gradients = np.take_along_axis(sides, gentler[..., None], axis=-1)[..., 0]
    uneven = np.abs(rises - dot(gradients[:, :, None], probes)).max(axis=-1) / size
    costs = np.maximum(np.nan_to_num(uneven, nan=1), EVEN) + NUDGE_COST * np.abs(NUDGES)
    for plant, (start, stop) in enumerate(plants):
        best = (plant, 0 if plan.pinned[start:stop].any() else costs[plant].argmin())
        treads.nudge[start:stop], treads.gradient[start:stop] = nudges[best], gradients[best]
        treads.level[start:stop] = heights[best][0] + (pivot[start:stop] - centre[plant]) @ gradients[best]
    return treads


def depth_under(terrain: Terrain, sole: Floats, near: Floats, size: float) -> Floats:
    """(frames,): how deep a (frames, points, 3) sole is in the surface that is nearest to heights `near`."""
    depth = np.nan_to_num(_heights(terrain, sole[..., :2], near, size) - sole[..., 2])
    return np.where(depth < WALL * size, depth, 0).max(axis=1)
