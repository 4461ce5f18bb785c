"""Hands, and any other limb that is not a leg, held on targets."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...maths.rotations import apply, norm, unit
from ...motion.holds import Hold, held_frames, pull
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.legs import hinge_of
from .ik import flatten, reach_for
from .poses import Frames, move_chain
from .rig import lineage, subtrees


def _arm(anatomy: Anatomy, heads: Floats, hand: int) -> list[int]:
    """The bones above `hand`, up to where the limb meets the trunk. `heads` is (bones, 3)."""
    below, arm = subtrees(anatomy.parents) & anatomy.body, list[int]()
    for bone in lineage(anatomy.parents, hand)[1:]:
        # Fingers and twist bones branch off too, but do not reach as far as the trunk's other limbs.
        others = below[bone] & ~below[arm[-1] if arm else hand]
        if len(arm) > 1 and norm(heads[others] - heads[bone]).max() > 0.5 * norm(heads[hand] - heads[bone]):
            break
        arm.append(bone)
    lengths = norm(np.diff(heads[[hand, *arm]], axis=0))
    collar = len(arm) > 2 and lengths[-1] < 0.3 * lengths.sum()
    return arm[: len(arm) - collar][::-1]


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


def with_carried_targets(frames: Frames, plan: Plan) -> Plan:
    """The plan with every hold's targets in the world, where these poses carry them."""

    def placed(hold: Hold) -> Hold:
        if hold.carrier is None:
            return hold
        bone = frames[hold.frames, hold.carrier : hold.carrier + 1].matrices()[:, 0]
        local = apply(bone[:, :3, :3], hold.targets) + bone[:, :3, 3]
        return replace(hold, targets=plan.track[hold.frames].to_world(local), carrier=None)

    return replace(plan, holds=tuple(map(placed, plan.holds)))
