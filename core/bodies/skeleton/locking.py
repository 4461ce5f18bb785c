"""Foot locking for a skeleton: place the feet, lower the hips where a leg is short, and solve the legs."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...adjust.footing import Footing, hold_still
from ...analysis.strokes import SOFTNESS
from ...arrays import Flags, Floats
from ...maths.rotations import about_z, apply, norm, transposed, turned, unit
from ...maths.signals import fade, smoothstep
from ...motion.holds import held_frames, pull
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.legs import Leg
from .ik import EASY, Limb, flatten, reach_for
from .poses import Frames, move_chain
from .rig import hanging_from

MOST_DROP, STRIDE_DROP = 0.3, 0.06  # body sizes: in all, and for a stride on level ground
DROP_SPARE = 1.3  # times what is just enough, which would leave the knee straight for one frame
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


def lock_feet(frames: Frames, anatomy: Anatomy, plan: Plan, contacts: Flags) -> Floats:
    """Change `frames` so that planted feet stay put. Gives (frames, feet): by how much each one fails to."""
    limbs, targets, footings = [], [], []
    contacts = contacts.copy()
    for index, (leg, planted) in enumerate(zip(anatomy.legs, contacts.T, strict=True)):
        sole = sole_of(frames, leg)
        footing = hold_still(
            plan,
            plan.track.to_world(sole),
            bearing_of(sole, leg, anatomy.size),
            planted,
            anatomy.size,
            # A bare bone may lie deep within its foot, so only real ground overrules the clip.
            rests_at=anatomy.clearance if leg.skinned or plan.terrain else None,
        )
        if holds := [hold for hold in plan.holds if hold.foot == index]:
            places = footing.moved(plan.track.to_world(frames.heads[:, [hold.part for hold in holds]]))
            footing.shift[:] += pull(holds, list(places.swapaxes(0, 1)), planted | plan.pinned, plan.fps)
            planted[:] |= held_frames(holds, len(plan))
        end = sole[:, :1] if leg.foot is None else frames.heads[:, leg.foot, None]
        joints = np.concatenate([frames.heads[:, list(leg.chain)], end], axis=1, dtype=float)
        limbs.append(flatten(joints, frames.axes[:, leg.chain[0]] @ leg.hinge, leg.bends))
        targets.append(plan.track.to_local(footing.moved(plan.track.to_world(end)))[:, 0])
        footings.append(footing)

    drop = _hip_drop(anatomy, limbs, targets, footings, contacts, plan)[:, None] * [0, 0, 1]
    miss = np.zeros(contacts.shape)
    for index, (leg, limb, target, footing) in enumerate(
        zip(anatomy.legs, limbs, targets, footings, strict=True)
    ):
        # Half of the foot's twist goes into the hip, so that the knee still points over the toes.
        top, turn = limb.joints[:, 0], footing.turn
        twist = about_z(turn / 2)
        aim = target + drop - top
        if leg.give:  # a loose foot takes most of a longer reach, so that the knee does not snap straight
            longer = np.maximum(norm(aim) - limb.slack()[0], 0)
            aim -= unit(aim) * GIVEN_FIRST * leg.give * np.tanh(longer / leg.give)[:, None]
        swings, joints = reach_for(limb, top + turned(aim, -turn / 2))
        joints = top[:, None] + apply(twist[:, None], joints - top[:, None])
        if leg.give:
            short = target + drop - joints[:, -1]
            joints[:, -1] += short / ((1 + (norm(short) / leg.give) ** 4) ** 0.25)[:, None]
        miss[:, index] = norm(joints[:, -1] - target - drop) * contacts[:, index]
        moves = [
            *(twist[:, None] @ swings).swapaxes(0, 1),
            transposed(plan.track.axes) @ footing.rotation @ plan.track.axes,
        ]
        bones = [*leg.chain, *([] if leg.foot is None else [leg.foot])]
        move_chain(frames, anatomy.parents, bones, moves, joints)
    frames.heads[:, hanging_from(anatomy.parents, anatomy.body)] -= drop[:, None]
    return miss


def _hip_drop(
    anatomy: Anatomy,
    limbs: list[Limb],
    targets: list[Floats],
    footings: list[Footing],
    contacts: Flags,
    plan: Plan,
) -> Floats:
    """(frames,): the least smooth lowering of the body that brings every plant within easy reach."""
    needed, size = np.zeros(len(plan)), anatomy.size
    for leg, limb, target, footing, planted in zip(
        anatomy.legs, limbs, targets, footings, contacts.T, strict=True
    ):
        now, slack = limb.slack()
        offset = limb.joints[:, 0] - target
        highest = np.sqrt(np.maximum((now + EASY * (slack + leg.give)) ** 2 - norm(offset[:, :2]) ** 2, 0))
        near_plant = maximum_filter1d(planted, 2 * round(DROP_MARGIN * plan.fps) + 1)
        # A long step is not worth a crouch, but a lower tread is.
        most = np.maximum(plan.track.position[:, 2] - footing.ground, 0) + STRIDE_DROP * size
        most[held_frames(plan.holds, len(plan))] = np.inf
        needed = np.maximum(needed, np.minimum(DROP_SPARE * (offset[:, 2] - highest), most) * near_plant)
    sigma = DROP_EASING * plan.fps
    drop = gaussian_filter1d(
        maximum_filter1d(np.minimum(needed, MOST_DROP * size), 2 * round(2 * sigma) + 1), sigma
    )
    return drop - fade(drop[:, None], plan.pinned, sigma)[:, 0]
