"""A plan's posture on a skeleton: turns of the back, the neck, the tail and, on stairs, the feet."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...arrays import Floats, Ints
from ...maths.rotations import about_axis, about_z, norm, unit
from ...maths.signals import smoothstep
from ...motion.plan import Plan
from .anatomy.detection import Anatomy
from .anatomy.parts import Parts, neck_and_head
from .poses import LEFT, Frames, move_chain, turn_bones
from .rig import lineage

CHEST_GAZE = 0.2  # the share of the gaze's turn that a biped's chest takes
LEVEL_HEAD = 0.7  # of the body's tilt, which the neck takes off again
TOE_FIRST = 0.35  # radians that a foot points down as it reaches for a lower tread
LANDING = 0.12  # seconds in which the heel then comes down


def take_posture(frames: Frames, anatomy: Anatomy, parts: Parts, plan: Plan) -> None:
    """Turn the back, the neck and the tail in `frames` as the plan's posture says."""
    if (posture := plan.posture) is None:
        return
    if not anatomy.legs:
        _trail_along_the_path(frames, anatomy, plan)
        return
    # Each bone's whole turn, as a rotation vector in the track's space: they are small enough to add up.
    track, zero = plan.track, np.zeros(len(plan))
    roll = zero if track.roll is None else track.roll
    pitch = zero if track.pitch is None else track.pitch
    tilt = np.column_stack([roll, -pitch, zero])
    hips = np.column_stack([zero, zero, -posture.bend / 2])
    chest_gaze = CHEST_GAZE * posture.gaze if len(anatomy.legs) <= 2 else zero
    chest = np.column_stack([-posture.roll, posture.tip, posture.bend / 2 + chest_gaze])
    head = chest - LEVEL_HEAD * posture.level[:, None] * (tilt + chest) * [1, 1, 0]
    head[:, 2] = posture.bend / 2 + posture.gaze
    tail = hips + np.column_stack([zero, zero, posture.tail])
    turns = shared_turns(parts.spine[1:], hips, chest)
    turns |= shared_turns(neck_and_head(parts), chest, head)
    turns |= shared_turns(parts.tail, hips, tail)
    if posture.bend.any() and len(parts.spine) > 1:
        turns |= {bone: hips for bone in lineage(anatomy.parents, anatomy.hips) if anatomy.body[bone]}
    if turns:
        vectors = np.stack(list(turns.values()), axis=1).astype(np.float32)
        parents = _front_legs_on_the_chest(anatomy, parts.spine)
        turn_bones(frames, parents, list(turns), about_axis(unit(vectors), norm(vectors)))


def shared_turns(bones: Sequence[int], first: Floats, last: Floats) -> dict[int, Floats]:
    """A (frames, 3) rotation vector for each bone, in even steps from `first`, above the chain, to `last`."""
    return {bone: first + (last - first) * place / len(bones) for place, bone in enumerate(bones, 1)}


def _front_legs_on_the_chest(anatomy: Anatomy, spine: tuple[int, ...]) -> Ints:
    """The bones' parents, with the front legs hung from the chest. Some rigs hang them from the hips."""
    parents, chest = anatomy.parents.copy(), spine[-1]
    others = anatomy.legs[2:]  # after the hind pair
    for leg in others[-2:]:
        line = lineage(parents, leg.chain[0])
        if chest not in line:
            on_the_spine = [bone for bone in line if bone not in spine and parents[bone] in spine]
            parents[on_the_spine] = chest
    return parents


def _trail_along_the_path(frames: Frames, anatomy: Anatomy, plan: Plan) -> None:
    """Each bone turns as the path does where that bone is, so that a snake lies along it."""
    assert plan.bending
    bones, ahead, distance = np.flatnonzero(anatomy.body), anatomy.stand[:, 0, 3], plan.bending.distance
    middles = [ahead[[bone, *bones[anatomy.parents[bones] == bone]]].mean() for bone in bones]
    turns = np.interp(distance[:, None] + middles, distance, plan.turn) - plan.turn[:, None]
    turn_bones(frames, anatomy.parents, bones.tolist(), about_z(turns).astype(np.float32))


def step_on_stairs(frames: Frames, anatomy: Anatomy, plan: Plan) -> None:
    """A foot lands flat going up, and toe first going down. Changes `frames`."""
    if not plan.stairs.any():
        return
    for leg, planted in zip(anatomy.legs, plan.contacts().T, strict=True):
        if leg.foot is None:
            continue
        up = frames.axes[:, leg.foot] @ leg.up
        down = np.arctan2(up[:, 0], up[:, 2])  # how far the toes point down
        landing = np.append(planted[1:] & ~planted[:-1], False)
        width = round(LANDING * plan.fps)
        reaching = maximum_filter1d(1.0 * landing, 2 * width + 1, origin=-width)
        least = (
            TOE_FIRST * np.maximum(-plan.stairs, 0) * smoothstep(gaussian_filter1d(reaching, width / 2 + 0.1))
        )
        change = np.abs(plan.stairs) * np.maximum(least - down, 0)
        turn = about_axis(LEFT, gaussian_filter1d(change, width / 4 + 0.1))
        move_chain(frames, anatomy.parents, [leg.foot], [turn], frames.heads[:, [leg.foot]])
