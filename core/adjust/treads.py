"""Feet on a terrain: the tread under each plant, and how deep a swinging foot would cut."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..maths.rotations import dot, turned, unit
from ..motion.plan import Plan
from ..motion.terrain import Terrain

# Lengths are in body sizes.
NUDGES = 0.015 * np.array([0, *(side * step for step in range(1, 12) for side in (-1, 1))])  # the best first
PROBE = 0.03  # around a foot's middle
ALONG_THE_FOOT = np.linspace(0, 1, 9)  # from its heel to its tip
SWINGING = 0.1  # from which a foot is lifted over a riser; nearer its plant it is taken to be clear
MARGIN = 0.03  # that the skin may reach beyond the sole's points
EVEN = 0.025  # that the ground under one foot may depart from a plane
WALL = 0.6  # anything higher is not a step
IN_A_RISER, NUDGE_COST = 10.0, 0.3  # against a foot that is all over an edge; the second for each body size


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
    terrain: Terrain,
    plan: Plan,
    plants: Ints,
    sole: Floats,
    pivot: Floats,
    size: float,
    placed: Flags | None = None,
) -> Treads:
    """The tread under each of one foot's `plants`, and the nudge that puts the whole foot on it.

    `sole` (frames, points, 2) and `pivot` (frames, 2) are already still during the plants. A plant with a
    pinned or a `placed` frame stays where it is.
    """
    fixed = plan.pinned if placed is None else plan.pinned | placed
    treads = Treads(np.zeros((len(plan), 2)), np.full(len(plan), np.nan), np.full((len(plan), 2), np.nan))
    if not len(plants):
        return treads
    middles = (plants.sum(axis=1) - 1) // 2
    track, centre = plan.track[middles], sole[middles].mean(axis=1)
    ahead = turned(np.array([1.0, 0.0]), track.yaw)
    nudges = size * NUDGES[:, None] * ahead[:, None]  # (plants, nudges, 2)
    # All that the foot covers as it rolls from heel to toe.
    reach = [
        (sole[start:stop] - middle) @ way
        for (start, stop), middle, way in zip(plants, centre, ahead, strict=True)
    ]
    heel, tip = np.array([(each.min() - MARGIN * size, each.max() + MARGIN * size) for each in reach]).T
    line = (heel[:, None] + ALONG_THE_FOOT * (tip - heel)[:, None])[..., None] * ahead[:, None]
    # The ground is probed in a cross around the foot's middle, for its slope, and then along the foot.
    cross = np.tile(PROBE * size * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]]), (len(plants), 1, 1))
    probes = np.concatenate([cross, line], axis=1)[:, None]
    near = track.position[:, 2] + dot(plan.slope[middles], centre - track.position[:, :2])
    heights = _heights(terrain, (centre[:, None] + nudges)[:, :, None] + probes, near, size)
    rises = heights - heights[..., :1]
    # Of the slopes to either side the gentler is the tread's; the other may be a riser.
    sides = rises[..., 1:5].reshape(*rises.shape[:2], 2, 2) * [1, -1] / (PROBE * size)
    gentler = np.abs(np.nan_to_num(sides, nan=1e9)).argmin(axis=-1)
    gradients = np.take_along_axis(sides, gentler[..., None], axis=-1)[..., 0]
    uneven = np.nan_to_num((rises - dot(gradients[:, :, None], probes)) / size, nan=-1)[..., cross.shape[1] :]
    costs = (
        IN_A_RISER * (uneven > EVEN).mean(axis=-1)
        + (uneven < -EVEN).mean(axis=-1)
        + NUDGE_COST * np.abs(NUDGES)
    )
    for plant, (start, stop) in enumerate(plants):
        best = (plant, 0 if fixed[start:stop].any() else costs[plant].argmin())
        treads.nudge[start:stop], treads.gradient[start:stop] = nudges[best], gradients[best]
        treads.level[start:stop] = heights[best][0] + (pivot[start:stop] - centre[plant]) @ gradients[best]
    return treads


def depth_under(terrain: Terrain, sole: Floats, near: Floats, size: float, swinging: Floats) -> Floats:
    """(frames,): how deep a (frames, points, 3) sole is in the surface that is nearest to heights `near`.

    A swinging foot must also clear an edge that is between its points, or just beyond them. `swinging` is
    (frames,), from 0 in a plant to 1 well away from any.
    """
    middle = sole.mean(axis=1, keepdims=True)
    outline = sole + MARGIN * size * unit((sole - middle) * [1, 1, 0]) * swinging[:, None, None]
    between = [(sole + other) / 2 for other in (middle, sole[:, :1])]  # a skeleton's first point is its toe
    points = np.concatenate([outline, sole, *between, middle], axis=1)
    depth = np.nan_to_num(_heights(terrain, points[..., :2], near, size) - points[..., 2])
    highest_step = np.where(swinging > SWINGING, WALL, 2 * EVEN)[:, None] * size
    return np.where(depth < highest_step, depth, -np.inf).max(axis=1).clip(-size)
