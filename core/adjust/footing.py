"""Where planted feet belong: one place per plant, with the corrections faded into the free frames."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d, uniform_filter1d

from ..arrays import Flags, Floats
from ..maths.rotations import about_z, apply, between, dot, norm, transposed, turned
from ..maths.signals import fade, interpolate, running_sum, runs, smooth, smoothstep
from ..motion.body import bearing_steps
from ..motion.plan import Plan
from .treads import depth_under, find_treads

# A correction has all but gone after four times its fade.
SHORTEST_FADE = 0.07  # seconds
QUICK_PERCENTILE, SLIDE_PERCENTILE = 95, 75  # of a foot's accelerations, and of its slides at plants' ends
FADE_SHARE = 0.35  # of the foot's usual swing, at most
BRISKNESS = 2.0  # a fade's greatest acceleration, times its length, over the speed that it takes away
DEEPEST = 0.25  # body sizes: a foot further under its clip's floor is swimming or climbing
DEEP_PERCENTILE = 10  # of a foot's heights, which is held against that
HOVER = 0.1  # body sizes: the most by which a planted foot is set down
SWING_CLEARANCE, FLIGHT_CLEARANCE = 0.03, 0.09  # body sizes: while another foot is planted, and none
SWING_RISE, FLIGHT_RISE = 0.2, 0.07  # seconds in which those are reached
SHORT_LIFT = 0.6  # of a swing's height, which a step of no length loses
LOW_SWING = 0.15  # body sizes of that height, which it keeps
EDGE_BULGE, EDGE_LIFT = 0.12, 0.06  # body sizes downhill and up
EDGE_ONSET = 0.5  # as an exponent
MOST_FLESH = 0.04  # body sizes
LIFT_EASING, LIFT_ROUNDS = 0.03, 8  # seconds by which a lift is smoothed, and how many times


@dataclass(frozen=True)
class Footing:
    """One foot's correction on each frame: rotate it about `pivot`, then shift it."""

    pivot: Floats  # (frames, 3)
    turn: Floats  # (frames,): the part of the rotation that is about the vertical
    rotation: Floats  # (frames, 3, 3)
    shift: Floats  # (frames, 3)
    ground: Floats  # (frames,): its height under the foot

    def moved(self, points: Floats) -> Floats:
        """(frames, points, 3) in the world, corrected."""
        return (points - self.pivot[:, None]) @ transposed(self.rotation) + (self.pivot + self.shift)[:, None]


class _Plants:
    """One foot's plants, and what can be done to a (frames, axes) signal with them."""

    def __init__(self, plan: Plan, planted: Flags, sole: Floats, bearing: Floats) -> None:
        self.runs, self.planted, self.pinned, self.fps = runs(planted), planted, plan.pinned, plan.fps
        # A foot that slid as it left the floor must now gather that speed in the air, and may do so as
        # briskly as it moves anyway. Any slower, and the correction would overshoot.
        self.fade = SHORTEST_FADE * self.fps
        if len(self.runs) > 1:
            ends = np.concatenate([self.runs[1:, 0], np.maximum(self.runs[:-1, 1] - 2, 0)])
            slides = norm(bearing_steps(sole, bearing))[np.minimum(ends, len(sole) - 2)]
            briskest = np.percentile(norm(np.diff(sole.mean(axis=1), 2, axis=0)), QUICK_PERCENTILE)
            longest = FADE_SHARE * np.median(self.runs[1:, 0] - self.runs[:-1, 1])
            needed = BRISKNESS * np.percentile(slides, SLIDE_PERCENTILE) / (briskest + 1e-30)
            self.fade = max(self.fade, min(needed, longest))

    @cached_property
    def swinging(self) -> Floats:
        """From 0 in a plant to 1 well away from any."""
        return smoothstep(distance_transform_edt(~self.planted) / (SWING_RISE * self.fps))

    def faded(self, values: Floats) -> Floats:
        """Kept during the plants, zero on pinned frames, and eased out in between."""
        if not values.any():
            return values
        return fade(np.where(self.pinned[:, None], 0, values), self.planted | self.pinned, self.fade)

    def to_constant(self, values: Floats) -> Floats:
        """What to add to hold the signal at its mean in each plant, or at its value on a pinned frame."""
        change, lengths = np.zeros_like(values), self.runs[:, 1] - self.runs[:, 0]
        if len(lengths):
            own = values[self.planted]
            means = np.add.reduceat(own, np.cumsum(lengths) - lengths) / lengths[:, None]
            change[self.planted] = np.repeat(means, lengths, axis=0) - own
        if not self.pinned.any():
            return change
        for start, stop in self.runs:
            frames = np.arange(start, stop)
            if len(pins := frames[self.pinned[frames]]):
                change[frames] = interpolate(frames, pins, values[pins]) - values[frames]
        return change

    def towards(self, landings: Floats, middles: Floats) -> Floats:
        """(frames, 3): what takes each plant to its last landing, if it has one. It takes a whole swing.

        `middles` are (frames, 2): those of the sole, once it is held still.
        """
        moves, frames = np.zeros((len(self.runs), 3)), np.arange(len(landings))
        for plant, (start, stop) in enumerate(self.runs):
            placed = start + np.flatnonzero(np.isfinite(landings[start:stop, 0]))
            if len(placed):
                moves[plant] = landings[placed[-1]] - np.append(middles[placed[-1]], 0)
        # A frame's number is that of its plant, and rises to the next one's through a swing.
        numbers = np.repeat(np.arange(len(moves), dtype=float), 2)
        whole, share = np.divmod(np.interp(frames, (self.runs - [0, 1]).ravel(), numbers), 1)
        return interpolate(whole + smoothstep(share), numbers[::2], moves)

    def clearing(self, depth: Floats) -> Floats:
        """The least lift that is never less than `depth`, and swells and ebbs smoothly in the free frames."""
        least = lift = np.where(self.pinned, 0, np.maximum(depth, 0))
        if not least.any():
            return least
        for _ in range(LIFT_ROUNDS):
            eased = np.maximum(least, smooth(lift, LIFT_EASING * self.fps))
            lift = np.where(self.planted | self.pinned, least, eased)
        return lift


def _landing(
    plan: Plan, plants: _Plants, sole: Floats, pivot: Floats, shift: Floats, size: float, placed: Flags
) -> tuple[Floats, Floats, Floats]:
    """Where the pivot goes over the floor (frames, 2), the ground's height there, and its gradient.

    A plant with a `placed` frame is not nudged.
    """
    origin = plan.track.position
    if plan.terrain is None:
        spot = pivot[:, :2] + plants.faded(shift)
        rise = dot(plan.slope, spot - origin[:, :2])
        # The floor of the clip itself may rise under a still foot. Only what was added to it is levelled.
        levelling = plants.faded(plants.to_constant(np.column_stack([rise + plan.lift, plan.slope])))
        return spot, origin[:, 2] + rise + levelling[:, 0], plan.slope + levelling[:, 1:]
    treads = find_treads(
        plan.terrain, plan, plants.runs, sole[..., :2] + shift[:, None], pivot[:, :2] + shift, size, placed
    )
    spot = pivot[:, :2] + plants.faded(shift + treads.nudge)
    ramp = np.column_stack([origin[:, 2] + dot(plan.slope, spot - origin[:, :2]), plan.slope])
    ground = ramp + plants.faded(np.nan_to_num(np.column_stack([treads.level, treads.gradient]) - ramp))
    return spot, ground[:, 0], ground[:, 1:]


def _swing_clearance(plan: Plan, planted: Flags, size: float) -> Floats | float:
    """(frames,): how high the foot must be. A swing that was keyed with no floor may scrape."""
    keyed = np.array([clip.on_treadmill for clip in plan.clips])
    if not keyed.any():
        return 0.0
    share = (1 - plan.weight) * keyed[plan.clip[:, 0]] + plan.weight * keyed[plan.clip[:, 1]]
    seconds = distance_transform_edt(~planted) / plan.fps  # from the nearest plant
    flying = ~plan.contacts().any(axis=1)
    swing = SWING_CLEARANCE * smoothstep(seconds / SWING_RISE)
    return share * size * np.maximum(swing, flying * FLIGHT_CLEARANCE * smoothstep(seconds / FLIGHT_RISE))


def _round_the_edges(plan: Plan, swinging: Floats, size: float) -> Floats:
    """(frames, 3): a swing on stairs bulges away from them, or the foot would have to leap each edge."""
    downhill = -plan.stairs[:, None] * turned(np.array([1.0, 0.0]), plan.track.yaw)
    # It must be clear of the riser from the first frames on, so it sets off at speed.
    away = EDGE_BULGE * downhill * swinging[:, None] ** EDGE_ONSET
    return size * np.column_stack([away, EDGE_LIFT * np.maximum(plan.stairs, 0) * swinging])


def _stride_warp(plan: Plan, sole: Floats, planted: Flags, size: float) -> Floats:
    """(frames, 3): what scales a foot's swing about its middle to the length of the strides."""
    landings = runs(planted)[1:, 0]
    if plan.stepping is None or len(landings) < 2 or np.abs(plan.stride - 1).max() < 1e-3:
        return np.zeros((len(plan), 3))
    way = turned(np.array([1.0, 0.0]), plan.track.yaw + plan.stepping)
    offsets = sole - plan.track.position[:, None]
    ahead, period = dot(offsets[..., :2].mean(axis=1), way), round(np.median(np.diff(landings)))
    middle = gaussian_filter1d(uniform_filter1d(ahead, period, mode="reflect"), period / 3)
    shorter = 1 - plan.stride
    shorter -= fade(shorter[:, None], plan.pinned, SHORTEST_FADE * plan.fps)[:, 0]
    height = np.maximum(dot(offsets, plan.track.axes[:, None, :, 2]).min(axis=1), 0) * ~planted
    # A low foot that was lowered further would scrape, unless the ground falls away beneath it.
    lifted = height - (1 - np.abs(plan.stairs)) * LOW_SWING * size * np.tanh(height / (LOW_SWING * size))
    lower = SHORT_LIFT * np.maximum(shorter, 0) * (1 - np.maximum(plan.stairs, 0)) * lifted
    return -np.column_stack([(shorter * (ahead - middle))[:, None] * way, lower])


def hold_still(
    plan: Plan,
    sole: Floats,
    bearing: Floats,
    planted: Flags,
    size: float,
    *,
    rests_at: float | None = None,
    foot: int = 0,
) -> Footing:
    """Hold one foot during its plants, keep its roll from heel to toe, and keep it out of the ground.

    `sole` is (frames, points, 3) in the world. `bearing` is (frames, points) and sums to one on each
    frame: which points carry the weight, and so must not move. With `rests_at`, the sole's usual height above
    the ground, a planted foot that hovers is set down. `foot` tells which of the plan's landings are its own.
    """
    warp = _stride_warp(plan, sole, planted, size)
    sole = sole + warp[:, None]
    plants, track_up = _Plants(plan, planted, sole, bearing), plan.track.axes[..., 2]
    pivot = (bearing[:, None] @ sole)[:, 0]
    lifted = dot(sole - plan.track.position[:, None], track_up[:, None])  # above the clip's own floor

    def against_slide(footing: Footing) -> Floats:
        return plants.to_constant(running_sum(bearing_steps(footing.moved(sole), bearing)))

    # Keep each plant from turning and sliding, and take it to its landing.
    turn = plants.faded(plants.to_constant(plan.turn[:, None]))[:, 0]
    footing = Footing(pivot, turn, about_z(turn), np.zeros_like(pivot), np.zeros(len(plan)))
    still, placed = against_slide(footing), np.zeros(len(plan), bool)
    moves: Floats = np.zeros_like(pivot)
    if plan.landings is not None and planted.any():
        moves = plants.towards(plan.landings[:, foot], footing.moved(sole).mean(axis=1)[:, :2] + still)
        placed = np.isfinite(plan.landings[:, foot, 0])
    spot, ground, gradient = _landing(plan, plants, sole + moves[:, None], pivot + moves, still, size, placed)
    if plan.terrain is None:
        ground = ground + moves[:, 2]
    # A foot that tilts with the ground keeps its height along the ground's normal.
    footing.ground[:] = ground
    up = np.column_stack([-gradient, np.ones(len(plan))])
    footing.shift[:] = np.column_stack([spot, ground + dot(bearing, lifted) * norm(up)]) - pivot
    if gradient.any() or plan.track.roll is not None:
        footing.rotation[:] = between(apply(footing.rotation, track_up), up) @ footing.rotation
        footing.shift[:, :2] += plants.faded(against_slide(footing))

    if plan.stairs.any() and planted.any():
        footing.shift[:] += _round_the_edges(plan, plants.swinging, size)

    if plan.landings is not None and (swings := placed & ~planted).any():  # locked ones keep their way too
        off = plan.landings[:, foot, :2] - footing.moved(sole).mean(axis=1)[:, :2]
        footing.shift[:, :2] += fade(np.where(swings[:, None], off, 0), placed | planted, plants.fade)

    # Lift the foot out of the ground, and set it down where it hovers.
    lowest = lifted.min(axis=1)
    if planted.any() and np.percentile(lowest, DEEP_PERCENTILE) > -DEEPEST * size:
        depth = -lowest
        if plan.terrain:
            # A joint within the foot has flesh around it, which meets a stair's edge first.
            flesh = np.clip(lifted[planted].min(axis=0), 0, MOST_FLESH * size)
            uphill = plan.stairs[:, None] * turned(np.array([1.0, 0.0]), plan.track.yaw)
            towards_the_stairs = np.column_stack([uphill, -np.abs(plan.stairs)])
            underside = footing.moved(sole) + flesh[:, None] * towards_the_stairs[:, None]
            depth = depth_under(plan.terrain, underside, ground, size, plants.swinging)
        hover = np.zeros_like(lowest) if rests_at is None else lowest - rests_at
        hover = np.where(hover < 2 * HOVER * size, np.clip(hover, 0, HOVER * size), 0)
        if rests_at:  # a joint rises and falls within its foot, and following that would jolt the leg
            hover += plants.to_constant(hover[:, None])[:, 0]
        sinking = np.maximum(plants.faded(hover[:, None])[:, 0], 0)
        depth = depth + _swing_clearance(plan, planted, size)
        footing.shift[:, 2] += plants.clearing(depth + sinking) - sinking
    return replace(footing, pivot=pivot - warp, shift=footing.shift + warp)
