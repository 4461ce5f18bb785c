"""Hands and feet held on targets."""

from dataclasses import replace

import numpy as np

from ...adjust.footing import Footing
from ...arrays import Flags, Floats, Ints
from ...maths.rotations import about_axis, about_z, apply, between, norm, rotation_vectors, transposed, unit
from ...maths.signals import fade
from ...motion.holds import REACHING, Hold, TargetPlaces, held_frames, on_the_sole, pull
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.legs import Leg, hinge_of
from .ik import flatten, reach_for
from .poses import UP, Frames, move_chain
from .rig import lineage, subtrees

TRUNK_REACH = 0.5  # of a bone's distance to the hand: one whose other branches reach further is the trunk's
LONGEST_COLLAR = 0.3  # of the arm's length: a shorter first bone is a collar bone, which IK leaves alone


def _arm(anatomy: Anatomy, heads: Floats, hand: int) -> list[int]:
    """The bones above `hand`, up to where the limb meets the trunk. `heads` is (bones, 3)."""
    below, arm = subtrees(anatomy.parents) & anatomy.body, list[int]()
    for bone in lineage(anatomy.parents, hand)[1:]:
        # Fingers and twist bones branch off too, but do not reach as far as the trunk's other limbs.
        others = below[bone] & ~below[arm[-1] if arm else hand]
        distances = norm(heads - heads[bone])
        if len(arm) > 1 and distances[others].max() > TRUNK_REACH * distances[hand]:
            break
        arm.append(bone)
    lengths = norm(np.diff(heads[[hand, *arm]], axis=0))
    if len(arm) > 2 and lengths[-1] < LONGEST_COLLAR * lengths.sum():
        arm.pop()
    return arm[::-1]


def hold_limbs(frames: Frames, anatomy: Anatomy, plan: Plan) -> dict[int, Floats]:
    """Change `frames` to meet the holds. Gives, by held bone, how far it falls short on each frame."""
    misses = {}
    for hand in dict.fromkeys(hold.part for hold in plan.holds if hold.foot is None):
        holds = [hold for hold in plan.holds if hold.foot is None and hold.part == hand]
        arm, place = _arm(anatomy, frames.heads[0], hand), plan.track.to_world(frames.heads[:, hand])
        target = plan.track.to_local(place + pull(holds, [place] * len(holds), plan.pinned, plan.fps))
        if arm:
            joints = frames.heads[:, [*arm, hand]].astype(float)
            segments, top = unit(np.diff(joints, axis=1)), frames.axes[:, arm[0]]
            hinge, bends = hinge_of(top, segments)
            turns, moved = reach_for(flatten(joints, top @ hinge, bends), target)
            move_chain(frames, anatomy.parents, [*arm, hand], [*turns.swapaxes(0, 1), turns[:, -1]], moved)
        misses[hand] = norm(frames.heads[:, hand] - target) * held_frames(holds, len(plan))
    return misses


def stand_on_targets(
    frames: Frames, parents: Ints, leg: Leg, plan: Plan, holds: list[Hold], footing: Footing, still: Flags
) -> Footing:
    """The foot's `footing`, changed to put its sole flat on the targets. Its toes change in `frames`.

    On a target that does not move, the foot does not turn either. Other `still` frames stay as they are.
    """
    held = held_frames(holds, len(plan))

    def faded(turns: Floats) -> Floats:
        return fade(turns * held[:, None], still | held, REACHING * plan.fps)

    if leg.foot is not None:
        axes = footing.rotation @ plan.track.axes @ frames.axes[:, leg.foot]
        levelling = between(axes @ leg.up, UP)
        changes = rotation_vectors(levelling)
        # The toes lie as they do when the foot is down and at its flattest.
        flattest = int((norm(changes) + np.pi * ~still).argmin())
        line = lineage(parents, leg.toe)
        toes = line[: line.index(leg.foot)] if leg.foot in line else []
        for toe in reversed(toes):
            flat = frames.axes[:, leg.foot] @ frames.axes[flattest, leg.foot].T @ frames.axes[flattest, toe]
            turn = _turn_by(faded(rotation_vectors(flat @ transposed(frames.axes[:, toe]))))
            move_chain(frames, parents, [toe], [turn], frames.heads[:, [toe]])
        for hold in (each for each in holds if not np.ptp(each.target.places, axis=0).any()):
            level = (levelling @ axes)[hold.frames]
            yaw = np.unwrap(rotation_vectors(level @ level[0].T)[:, 2])
            changes[hold.frames, 2] = yaw.mean() - yaw
        changes = faded(changes)
        rotation = about_z(changes[:, 2]) @ _turn_by(changes * [1, 1, 0]) @ footing.rotation
        footing = replace(footing, turn=footing.turn + changes[:, 2], rotation=rotation)
    sole = footing.moved(plan.track.to_world(frames.carried(leg.sole_bones, leg.sole_points)))
    joints = footing.moved(plan.track.to_world(frames.heads[:, [hold.part for hold in holds]]))
    places = [on_the_sole(sole[:, 0] if leg.foot is None else each, sole) for each in joints.swapaxes(0, 1)]
    return replace(footing, shift=footing.shift + pull(holds, places, still, plan.fps))


def _turn_by(vectors: Floats) -> Floats:
    return about_axis(unit(vectors), norm(vectors))


def placed(target: TargetPlaces, frames: Frames, plan: Plan) -> TargetPlaces:
    """The target with its places in the world, where these poses carry it."""
    if target.carrier is None:
        return target.ridden(plan)
    bone = frames[target.frames, target.carrier : target.carrier + 1].matrices()[:, 0]
    local = apply(bone[:, :3, :3], target.places) + bone[:, :3, 3]
    return replace(target, places=plan.track[target.frames].to_world(local), carrier=None)


def with_carried_targets(frames: Frames, plan: Plan) -> Plan:
    """The plan with every hold's target `placed`."""
    holds = (replace(hold, target=placed(hold.target, frames, plan)) for hold in plan.holds)
    return replace(plan, holds=tuple(holds))
