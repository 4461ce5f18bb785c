"""Foot locking for a skeleton: place the feet, lower the hips where a leg is short, and solve the legs."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...adjust.footing import Footing, hold_still
from ...analysis.strokes import SOFTNESS
from ...arrays import Flags, Floats
from ...maths.rotations import about_z, apply, norm, transposed, turned, unit
from ...maths.signals import fade, smoothstep
from ...motion.holds import held_frames
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.legs import Leg
from .ik import EASY, Limb, flatten, reach_for
from .poses import Frames, move_chain
from .reaching import stand_on_targets
from .rig import hanging_from

MOST_DROP, STRIDE_DROP = 0.3, 0.13  # body sizes: in all, and for a stride on level ground
DROP_SPARE = 0.004  # body sizes more than is just enough, which would leave the knee straight for a frame
GIVEN_FIRST = 0.7  # of a longer reach
DROP_EASING = 0.08  # seconds
DROP_MARGIN = 0.1  # seconds before and after a plant, in which the foot must be within reach too
TOE_DOWN, TOE_UP = 0.025, 0.055  # body sizes above the sole's lowest point


def sole_of(frames: Frames, leg: Leg) -> Floats:
    """(frames, points, 3) in the track's space."""
    return frames.carried(leg.sole_bones, leg.sole_points)


def bearing_of(sole: Floats, leg: Leg, size: float) -> Floats:
    """(frames, points): each one's share of the weight. The toe point has it, or if lifted, the lowest."""
    heights = (sole[..., 2] - sole[..., 2].min(axis=1, keepdims=True)) / size
    lifted = smoothstep((heights[:, 0] - leg.toe_height / size - TOE_DOWN) / (TOE_UP - TOE_DOWN))
    others = np.exp(-(heights[:, 1:] - heights[:, 1:].min(axis=1, keepdims=True)) / SOFTNESS)
    return np.column_stack([1 - lifted, lifted[:, None] * others / others.sum(axis=1, keepdims=True)])


class Goal(NamedTuple):
    """Where one leg is to go. Arrays have a row for each frame."""

    leg: Leg
    limb: Limb  # as it is
    target: Floats  # for its end, in the track's space
    footing: Footing
    planted: Flags
    give: float  # how far the foot may part from the leg


def lock_feet(
    frames: Frames,
    anatomy: Anatomy,
    plan: Plan,
    contacts: Flags,
    place: Callable[[Goal, Plan, float], Goal] | None = None,
) -> Floats:
    """Change `frames` so that planted feet stay put. Gives (frames, feet): by how much each one fails to.

    `place` may move each leg's goal first. It is given the body's size too.
    """
    goals = [_goal(frames, anatomy, plan, foot, planted) for foot, planted in enumerate(contacts.T)]
    if place:
        goals = [place(goal, plan, anatomy.size) for goal in goals]
    drop = _hip_drop(goals, plan, anatomy.size)[:, None] * [0, 0, 1]
    miss = np.column_stack([_solve(frames, anatomy, plan, goal, goal.target + drop) for goal in goals])
    frames.heads[:, hanging_from(anatomy.parents, anatomy.body)] -= drop[:, None]
    return miss


def _goal(frames: Frames, anatomy: Anatomy, plan: Plan, foot: int, planted: Flags) -> Goal:
    leg = anatomy.legs[foot]
    sole = sole_of(frames, leg)
    world, bearing = plan.track.to_world(sole), bearing_of(sole, leg, anatomy.size)
    # A bare bone may lie deep within its foot, so only real ground overrules the clip.
    rests_at = anatomy.clearance if leg.skinned or plan.terrain else None
    footing = hold_still(plan, world, bearing, planted, anatomy.size, rests_at=rests_at, foot=foot)
    if holds := [hold for hold in plan.holds if hold.foot == foot]:
        footing = stand_on_targets(frames, anatomy.parents, leg, plan, holds, footing, planted | plan.pinned)
        planted = planted | held_frames(holds, len(plan))
    end = sole[:, :1] if leg.foot is None else frames.heads[:, leg.foot, None]
    joints = np.concatenate([frames.heads[:, list(leg.chain)], end], axis=1, dtype=float)
    limb = flatten(joints, frames.axes[:, leg.chain[0]] @ leg.hinge, leg.bends)
    target = plan.track.to_local(footing.moved(plan.track.to_world(end)))[:, 0]
    is_keyed = any(clip.on_treadmill for clip in plan.clips)  # such feet need far larger corrections
    return Goal(leg, limb, target, footing, planted, leg.give if is_keyed or leg.foot is None else 0.0)


def _hip_drop(goals: list[Goal], plan: Plan, size: float) -> Floats:
    """(frames,): the least smooth lowering of the body that brings every plant within easy reach."""
    needed, held = np.zeros(len(plan)), held_frames(plan.holds, len(plan))
    for goal in goals:
        (now, slack), offset = goal.limb.slack(), goal.limb.joints[:, 0] - goal.target
        easy = now + EASY * (slack + goal.give)
        short = offset[:, 2] - np.sqrt(np.maximum(easy**2 - norm(offset[:, :2]) ** 2, 0))
        short += np.clip(short, 0, DROP_SPARE * size)
        # A long step is not worth a crouch, but a lower tread is.
        most = np.maximum(plan.track.position[:, 2] - goal.footing.ground, 0) + STRIDE_DROP * size
        near_plant = maximum_filter1d(goal.planted, 2 * round(DROP_MARGIN * plan.fps) + 1)
        needed = np.maximum(needed, np.where(held, short, np.minimum(short, most)) * near_plant)
    sigma = DROP_EASING * plan.fps
    needed = maximum_filter1d(np.minimum(needed, MOST_DROP * size), 2 * round(2 * sigma) + 1)
    drop = gaussian_filter1d(needed, sigma)
    return drop - fade(drop[:, None], plan.pinned, sigma)[:, 0]


def _solve(frames: Frames, anatomy: Anatomy, plan: Plan, goal: Goal, target: Floats) -> Floats:
    """Pose the leg. Gives (frames,): by how much it misses while it is planted."""
    leg, limb, _, footing, planted, give = goal
    top = limb.joints[:, 0]
    if leg.foot is None:  # with no foot to part from it, the whole leg gives
        top, give = top + _up_to(target - limb.joints[:, -1], give), 0.0
        limb = replace(limb, joints=limb.joints + (top - limb.joints[:, 0])[:, None])
    aim = target - top
    if give:  # a loose foot takes most of a longer reach, so that the knee does not snap straight
        longer = np.maximum(norm(aim) - limb.slack()[0], 0)
        aim -= unit(aim) * GIVEN_FIRST * give * np.tanh(longer / give)[:, None]
    # Half of the foot's twist goes into the hip, so that the knee still points over the toes.
    twist = about_z(footing.turn / 2)[:, None]
    swings, joints = reach_for(limb, top + turned(aim, -footing.turn / 2))
    joints = top[:, None] + apply(twist, joints - top[:, None])
    joints[:, -1] += _up_to(target - joints[:, -1], give)
    bones, turns = list(leg.chain), list((twist @ swings).swapaxes(0, 1))
    if leg.foot is not None:
        bones.append(leg.foot)
        turns.append(transposed(plan.track.axes) @ footing.rotation @ plan.track.axes)
    move_chain(frames, anatomy.parents, bones, turns, joints)
    return norm(joints[:, -1] - target) * planted


def _up_to(moves: Floats, most: float) -> Floats:
    """(frames, 3) `moves`, eased off so that none is longer than `most`."""
    return moves / ((1 + (norm(moves) / most) ** 4) ** 0.25)[:, None] if most else np.zeros_like(moves)
