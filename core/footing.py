"""Where planted feet belong: one place per plant, with the corrections faded into the free frames."""

from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats
from .plan import Plan
from .rotations import about_z, apply, between, dot, norm, turned
from .signals import fade, running_sum, runs, smooth
from .terrain import Terrain

FADE = 0.07  # seconds; a correction has all but gone after four times this
DEEPEST = (
    0.25  # body sizes: a foot further under its own clip's floor is swimming or climbing, not digging in
)
HOVER = 0.1  # body sizes
TREAD_SHIFTS = 0.03 * np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5])  # body sizes, in order of preference


@dataclass(frozen=True)
class Footing:
    """One foot's correction on each frame: rotate it about `pivot`, then shift it."""

    pivot: Floats  # (frames, 3)
    turn: Floats  # (frames,): the part of the rotation that is about the vertical
    rotation: Floats  # (frames, 3, 3)
    shift: Floats  # (frames, 3)

    def moved(self, points: Floats) -> Floats:
        """(frames, points, 3) in the world, corrected."""
        return (
            apply(self.rotation[:, None], points - self.pivot[:, None]) + (self.pivot + self.shift)[:, None]
        )


def bearing_steps(sole: Floats, bearing: Floats) -> Floats:
    """(frames - 1, 2): how the weight-bearing part of a sole moves over the floor. Rolling is not moving."""
    return np.einsum("fp,fpi->fi", (bearing[1:] + bearing[:-1]) / 2, np.diff(sole[..., :2], axis=0))


def slip(sole: Floats, bearing: Floats, planted: Flags) -> Floats:
    """(frames - 1,): the length of `bearing_steps` while planted."""
    return norm(bearing_steps(sole, bearing)) * (planted[1:] & planted[:-1])


def hold_still(
    plan: Plan, sole: Floats, bearing: Floats, planted: Flags, size: float, *, grounded: bool = False
) -> Footing:
    """Hold one foot during its plants, keep its roll from heel to toe, and keep it out of the ground.

    `sole` is (frames, points, 3) in the world. `bearing` is (frames, points) and sums to one on each
    frame: which points carry the weight, and so must not move. `grounded` says that the points are on the
    skin, so that a planted foot which hovers can be set down.
    """
    track, plants = plan.track, runs(planted)
    pivot = np.einsum("fp,fpi->fi", bearing, sole)
    lifted = track.to_local(sole)[..., 2]  # above the clip's own floor
    floor = pivot[:, 2] - (bearing * lifted).sum(axis=1)  # where that floor is now, under the foot

    def faded(values: Floats) -> Floats:
        return fade(np.where(plan.pinned[:, None], 0, values), planted | plan.pinned, FADE * plan.fps)

    def to_constant(values: Floats) -> Floats:
        """What to add to (frames, axes) `values` to make them constant over each plant."""
        change = np.zeros_like(values)
        for start, stop in plants:
            pins, own = np.flatnonzero(plan.pinned[start:stop]), values[start:stop]
            held = [np.interp(np.arange(len(own)), pins, axis[pins]) for axis in own.T] if len(pins) else None
            change[start:stop] = (own.mean(axis=0) if held is None else np.column_stack(held)) - own
        return change

    turn = faded(to_constant(plan.turn[:, None]))[:, 0]
    yawed = Footing(pivot, turn, about_z(turn), np.zeros_like(pivot))
    shift = to_constant(running_sum(bearing_steps(yawed.moved(sole), bearing)))

    def plane_under(points: Floats) -> Floats:
        return track.position[:, 2] + dot(plan.slope, points - track.position[:, :2])

    if plan.terrain is None:
        spot = pivot[:, :2] + faded(shift)
        gradient = plan.slope + faded(to_constant(plan.slope))
        # The floor of the clip itself may rise under a still foot. Only what was added to it is levelled.
        ground = (
            plane_under(spot)
            + faded(to_constant((plane_under(spot) - track.position[:, 2] + plan.lift)[:, None]))[:, 0]
        )
    else:
        placed = sole[..., :2] + shift[:, None]
        nudge, level, tilt = _treads(plan.terrain, plan, plants, placed, pivot[:, :2] + shift, size)
        spot = pivot[:, :2] + faded(shift + nudge)
        gradient = plan.slope + faded(np.nan_to_num(tilt - plan.slope))
        ground = plane_under(spot) + faded(np.nan_to_num(level - plane_under(spot))[:, None])[:, 0]

    up = np.column_stack([-gradient, np.ones(len(plan))])
    rotation = between(apply(yawed.rotation, track.axes[..., 2]), up) @ yawed.rotation
    # A foot that tilts with the ground keeps its height along the ground's normal.
    raised = (pivot[:, 2] - floor) * norm(up) * track.axes[:, 2, 2]
    footing = Footing(
        pivot, turn, rotation, np.column_stack([spot - pivot[:, :2], ground + raised - pivot[:, 2]])
    )
    footing.shift[:, :2] += faded(to_constant(running_sum(bearing_steps(footing.moved(sole), bearing))))

    depth = (
        -lifted.min(axis=1)
        if plan.terrain is None
        else _depth(plan.terrain, footing.moved(sole), ground, size)
    )
    if len(plants) and lifted.min() > -DEEPEST * size:
        if grounded:
            hover = np.clip(lifted.min(axis=1), 0, HOVER * size) * (lifted.min(axis=1) < 2 * HOVER * size)
            sinking = np.maximum(faded(hover[:, None])[:, 0], 0)
            footing.shift[:, 2] -= sinking
            depth = depth + sinking
        footing.shift[:, 2] += _cleared(np.where(plan.pinned, 0, depth), planted | plan.pinned, plan.fps)
    return footing


def _treads(
    terrain: Terrain, plan: Plan, plants: Floats, sole: Floats, pivot: Floats, size: float
) -> tuple[Floats, Floats, Floats]:
    """For each planted frame: a nudge that puts the whole foot on one tread, and that tread's height and gradient."""
    nudge, level, tilt = np.zeros((len(plan), 2)), np.full(len(plan), np.nan), np.full((len(plan), 2), np.nan)
    if not len(plants):
        return nudge, level, tilt
    middles = (plants.sum(axis=1) - 1) // 2
    centre, forward = sole[middles].mean(axis=1), turned(np.array([1.0, 0.0]), plan.track.yaw[middles])
    shifts = size * TREAD_SHIFTS[:, None] * forward[:, None]  # (plants, shifts, 2)
    around = 0.03 * size * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    offsets = np.concatenate(
        [np.broadcast_to(around, (len(plants), 5, 2)), 1.15 * (sole[middles] - centre[:, None])], axis=1
    )
    spots = (centre[:, None] + shifts)[:, :, None] + offsets[:, None]
    near = plan.track.position[middles, 2] + dot(
        plan.slope[middles], centre - plan.track.position[middles, :2]
    )
    heights = terrain.heights(
        np.concatenate([spots, np.broadcast_to(near[:, None, None, None], (*spots.shape[:3], 1))], axis=-1),
        size,
    )
    # Of the two sides' slopes the gentler is the tread's; the other may be a riser.
    sides = (heights[..., 1:5] - heights[..., :1]).reshape(*heights.shape[:2], 2, 2) * [1, -1] / (0.03 * size)
    gradients = np.take_along_axis(
        sides, np.abs(np.nan_to_num(sides, nan=1e9)).argmin(axis=-1)[..., None], axis=-1
    )[..., 0]
    uneven = np.abs(heights - heights[..., :1] - dot(gradients[:, :, None], offsets[:, None])).max(axis=-1)
    badness = np.maximum(np.nan_to_num(uneven, nan=size), 0.025 * size) + 0.1 * size * np.abs(TREAD_SHIFTS)
    for plant, (start, stop) in enumerate(plants):
        best = 0 if plan.pinned[start:stop].any() else badness[plant].argmin()
        nudge[start:stop], tilt[start:stop] = shifts[plant, best], gradients[plant, best]
        level[start:stop] = (
            heights[plant, best, 0] + (pivot[start:stop] - centre[plant]) @ gradients[plant, best]
        )
    return nudge, level, tilt


def _depth(terrain: Terrain, sole: Floats, ground: Floats, size: float) -> Floats:
    """(frames,): how far the sole's deepest point is under the terrain."""
    probes = np.concatenate(
        [sole[..., :2], np.broadcast_to(ground[:, None, None], (*sole.shape[:2], 1))], axis=-1
    )
    depth = np.nan_to_num(terrain.heights(probes, size) - sole[..., 2])
    return np.where(depth < 0.6 * size, depth, 0).max(axis=1)  # anything higher is a wall, not a step


def _cleared(depth: Floats, fixed: Flags, fps: float) -> Floats:
    """The least lift that is never less than `depth`, and builds up and dies down smoothly in the free frames."""
    least = lift = np.maximum(depth, 0)
    for _ in range(8 if least.any() else 0):
        lift = np.where(fixed, least, np.maximum(least, smooth(lift, 0.03 * fps)))
    return lift
