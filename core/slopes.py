"""A plan on uneven ground: laid over a terrain, with a long body pitched to the slope."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .clip import Track
from .errors import RestrideError
from .plan import Plan
from .rotations import dot, turned
from .signals import interpolate, runs, smooth, smoothstep
from .terrain import Terrain

STEEPEST = 1.2  # rise over run; anything steeper is a wall or a drop


def _wheelbase(plan: Plan) -> tuple[float, float]:
    """How far ahead of the hips the hindmost and the foremost foot usually are."""
    feet = plan[:: len(plan) // 200 + 1].mixed(lambda clip, rows: clip.sample(clip.feet, rows))[..., 0]
    # One side's foot is always ahead of the other's, so sorted pairs are averaged.
    places = np.sort(feet.mean(axis=0)) if feet.size else np.zeros(1)
    return float(places[:2].mean()), float(places[-2:].mean())


def _facing(plan: Plan) -> Floats:
    return turned(np.array([1.0, 0.0]), plan.track.yaw)


def drape(plan: Plan, terrain: Terrain, size: float) -> tuple[Plan, list[tuple[int, int]]]:
    """The plan on the surface nearest to its track, and the stretches of frames that have no ground under
    them.

    The body rides a line fitted to the ground beneath it, so that stairs are a ramp to all but the feet.
    """
    hind, fore = _wheelbase(plan)
    along, facing, track = np.linspace(hind - 0.4 * size, fore + 0.4 * size, 9), _facing(plan), plan.track
    probes = np.repeat(track.position[:, None], len(along), axis=1)
    probes[..., :2] += along[:, None] * facing[:, None]
    probes[..., 2] += along * dot(plan.slope, facing)[:, None]
    heights = terrain.heights(probes, size)
    under = np.flatnonzero(np.isfinite(heights).sum(axis=1) > len(along) // 2)
    if not len(under):
        raise RestrideError(
            "The ground is nowhere above or below the path. Move one of them, or clear Ground."
        )
    heights = heights[under]
    middle = np.nanmedian(heights, axis=1, keepdims=True)
    # Probes past an edge, or on a wall beside the path, are left out.
    weights = (
        np.abs(np.nan_to_num(heights - middle, nan=1e30))
        <= STEEPEST * np.abs(along - along.mean()) + 0.25 * size
    )
    heights, weights = (
        np.where(weights, heights, 0),
        (weights + 1e-9) / (weights + 1e-9).sum(axis=1, keepdims=True),
    )
    centre, level = weights @ along, (weights * heights).sum(axis=1)
    offsets = along - centre[:, None]
    grade = (weights * offsets * (heights - level[:, None])).sum(axis=1) / (
        (weights * offsets**2).sum(axis=1) + 1e-6 * size**2
    )
    line = interpolate(np.arange(len(plan)), under, np.column_stack([level - grade * centre, grade]))
    level, grade = smooth(line, 0.1 * plan.fps).T
    draped = replace(
        plan,
        track=Track(np.column_stack([track.position[:, :2], level]), track.yaw),
        lift=plan.lift + level - track.position[:, 2],
        slope=grade[:, None] * facing,
        terrain=terrain,
    )
    return draped, runs(~np.isin(np.arange(len(plan)), under)).tolist()


def lean(plan: Plan, size: float) -> Plan:
    """Pitch a body with feet at both ends to the slope, about its hips. A biped stays upright."""
    if np.abs(plan.slope).max() < 1e-4:
        return plan
    hind, fore = _wheelbase(plan)
    facing = _facing(plan)
    grade = smooth(dot(plan.slope, facing), 0.1 * plan.fps) * smoothstep(
        np.array((fore - hind) / size - 0.2) / 0.3
    )
    if not grade.any():
        return plan
    pitch = np.arctan(np.clip(grade, -STEEPEST, STEEPEST))
    ahead = size * np.sin(pitch)
    shift = np.column_stack([ahead[:, None] * facing, ahead * grade])
    track = Track(plan.track.position + shift, plan.track.yaw, pitch)
    return replace(plan, track=track, lift=plan.lift + shift[:, 2])
