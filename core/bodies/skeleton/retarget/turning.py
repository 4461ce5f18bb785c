"""Each target bone's turn from its reference pose, on every frame of a source's clip.

A *turn* is (frames, 3, 3), in the track's space. The trunk takes the source's turns, so it keeps its own
shape. Arms, human legs and fingers take the source's directions, so their rest poses do not matter.
"""

from dataclasses import dataclass, field

import numpy as np

from ....arrays import Floats
from ....maths.rotations import about_axis, apply, between, dot, from_axes, norm, transposed, unit
from ....maths.signals import running_sum, smoothstep
from ..poses import FORWARD, UP, Frames
from ..rig import lineage, top_down
from .figure import FINGERS, NECK, NO_LENGTH, SAME_JOINT, SIDES, SPINE, TAIL, USUAL_BEND, Figure, Hinged

LONG_FOOT = 1.5  # times the source's, each against its leg
SHARED_FINGERS, OWN_FINGERS = 3, 4  # that show a palm. With fewer, a claw may pass for the thumb
ELBOW_SHARE = 0.1  # of the elbow's plane in a thumb's direction, for a forearm that points forward itself
LONE_FOREARM = 0.5  # of the hand's twist, for a forearm of one bone


@dataclass(eq=False)
class Turning:
    source: Figure
    target: Figure
    frames: Frames  # the source's
    turns: dict[int, Floats] = field(default_factory=dict)  # by target bone; the rest follow their parents

    def source_turn(self, bone: int) -> Floats:
        return self.frames.axes[:, bone] @ self.source.reference.axes[bone].T

    def turn_above(self, bone: int) -> Floats:
        """That of the nearest ancestor which has one."""
        line = lineage(self.target.skeleton.anatomy.parents, bone)[1:]
        return next(
            (self.turns[each] for each in line if each in self.turns),
            self.turns[self.target.skeleton.anatomy.hips],
        )


def turns_of(source: Figure, target: Figure, frames: Frames, names: list[str]) -> dict[int, Floats]:
    """The turns, by the target's bone, for the chains of these `names`, which both figures have."""
    turning, anatomy = Turning(source, target, frames), target.skeleton.anatomy
    hips = turning.source_turn(source.skeleton.anatomy.hips)
    turning.turns |= {bone: hips for bone in lineage(anatomy.parents, anatomy.hips) if anatomy.body[bone]}
    for name in (name for name in (SPINE, NECK, TAIL) if name in names):
        _along(turning, source.chains[name], target.chains[name], ends=name != TAIL)
    for name in names:
        if all(name in figure.arms and figure.arms[name].collar for figure in (source, target)):
            _along(turning, source.arms[name].collar, target.arms[name].collar, ends=True)
        if name in source.legs:
            _foot(turning, name)
        if name in source.hinged and name in target.hinged:
            side = name.split()[0]
            fingers = [f"{side} {finger}" for finger in FINGERS] if name.endswith("Arm") else []
            _hand(turning, name, fingers)
            _limb(turning, source.hinged[name], target.hinged[name])
    for side in SIDES:
        _fingers(turning, side, names)
    _namesakes(turning)
    return turning.turns


def _frame(along: Floats, aside: Floats) -> Floats:
    return from_axes(*np.broadcast_arrays(aside, along))


def _along(turning: Turning, theirs: tuple[int, ...], own: tuple[int, ...], *, ends: bool) -> None:
    """Each bone takes the turn at its own share of the source's chain. With `ends` the last bones match."""

    def shares(figure: Figure, bones: tuple[int, ...]) -> Floats:
        lengths = norm(np.diff(figure.reference.heads[list(bones)], axis=0))
        along = running_sum(lengths + NO_LENGTH * figure.skeleton.size)
        return along / along[-1] if along[-1] else np.full(1, float(ends))

    turns = [turning.source_turn(bone) for bone in theirs]
    places = np.interp(shares(turning.target, own), shares(turning.source, theirs), np.arange(len(theirs)))
    for bone, place in zip(own, places.tolist(), strict=True):
        before, weight = int(place), place % 1
        mixed = (1 - weight) * turns[before] + weight * turns[min(before + 1, len(turns) - 1)]
        if bone != turning.target.skeleton.anatomy.hips:
            turning.turns[bone] = from_axes(mixed[..., 0], mixed[..., 1])


def _foot(turning: Turning, name: str) -> None:
    """Both feet are flat in their reference poses, so a heel or a paw keeps its own angle."""
    theirs, own = turning.source.legs[name], turning.target.legs[name]
    if theirs.foot is None or own.foot is None:
        return
    # A foot that is long for its leg tilts less, or it would lift the heel to the knee.
    share = min(1.0, LONG_FOOT * turning.source.foot_share(theirs) / turning.target.foot_share(own))

    def tilted(turn: Floats) -> Floats:
        axis = np.cross(turn[..., 2], UP)
        tilt = np.arctan2(norm(axis), turn[:, 2, 2])
        upright = smoothstep(2 * turn[:, 2, 2] + 2)  # 0 for a foot that is upside down, and so has no axis
        return about_axis(unit(axis), (1 - share) * tilt * upright) @ turn

    turning.turns[own.foot] = tilted(turning.source_turn(theirs.foot))
    their_toes, toes = (
        figure.chains[name][figure.chains[name].index(leg.foot) + 1 :]
        for figure, leg in ((turning.source, theirs), (turning.target, own))
    )
    if their_toes and toes and name in turning.target.hinged:
        turning.turns[toes[0]] = tilted(turning.source_turn(their_toes[0]))


def _limb(turning: Turning, theirs: Hinged, own: Hinged) -> None:
    """Both segments point as the source's do, and fold about their own hinge."""
    source, target, heads = turning.source, turning.target, turning.frames.heads
    top, middle = heads[:, theirs.upper[0]], heads[:, theirs.lower[0]]
    if theirs.end is None:
        reach = source.joints(theirs)[2] - source.reference.heads[theirs.lower[-1]]
        end = heads[:, theirs.lower[-1]] + turning.source_turn(theirs.lower[-1]) @ reach
    else:
        end = heads[:, theirs.end]
    upper, lower, carrier = unit(middle - top), unit(end - middle), turning.source_turn(theirs.upper[-1])
    bent = np.cross(upper, lower)
    # A straight limb has no plane of its own, and one that is pressed backwards must not turn it over.
    usual = carrier @ unit(apply(transposed(carrier), bent).mean(axis=0) + USUAL_BEND * source.hinge(theirs))
    hinge = unit(bent - 2 * np.minimum(dot(bent, usual), 0)[:, None] * usual + 2 * USUAL_BEND * usual)
    joints, own_hinge = target.joints(own), target.hinge(own)
    own_upper, own_lower = unit(np.diff(joints, axis=0))
    upper_turn = _frame(upper, hinge) @ _frame(own_upper, own_hinge).T
    lower_turn = _frame(lower, hinge) @ _frame(own_lower, own_hinge).T

    # Twist bones ease the twist in from the trunk, and on towards the hand.
    trunk = turning.turn_above(own.upper[0])
    hand = lower_turn if own.end is None else turning.turns.get(own.end, lower_turn)
    for bones, turn, twisted, axis, start, stop in (
        (own.upper, upper_turn, trunk, own_upper, joints[0], joints[1]),
        (own.lower, lower_turn, hand, own_lower, joints[1], joints[2]),
    ):
        beside = target.twist_bones(bones, start, stop)
        # Where each bone begins and ends, from 0 to 1 along the segment, gives its share of the twist.
        begins = dot(target.reference.heads[list(bones)] - start, axis) / norm(stop - start)
        ends = np.append(begins[1:], 1)
        if bones is own.upper:
            places = beside | dict(zip(bones, ends, strict=True))
            shares = {bone: 1 - place for bone, place in places.items()}
        elif len(bones) > 1:
            shares = beside | dict(zip(bones, (begins + ends) / 2, strict=True))
        else:
            shares = beside | {bones[0]: 0 if beside else LONE_FOREARM}
        turning.turns |= dict.fromkeys(shares, turn)
        if any(shares.values()):
            angles = _twist(twisted, turn, axis)
            turning.turns |= {bone: turn @ about_axis(axis, share * angles) for bone, share in shares.items()}


def _twist(turn: Floats, base: Floats, axis: Floats) -> Floats:
    """(frames,): how far `turn` is twisted against `base` about an axis of the reference pose."""
    relative = transposed(base) @ turn
    twist = between(relative @ axis, axis) @ relative
    skew = twist - transposed(twist)
    twice_sine = np.column_stack([skew[:, 2, 1], skew[:, 0, 2], skew[:, 1, 0]]) @ axis
    twice_cosine = np.trace(twist, axis1=1, axis2=2) - 1
    angles = np.unwrap(np.arctan2(twice_sine, twice_cosine))
    return angles - 2 * np.pi * np.rint(np.median(angles) / (2 * np.pi))


def _palm(figure: Figure, name: str, fingers: list[str]) -> Floats:
    """(3, 3): the hand's frame in the reference pose. With no `fingers` its thumb is taken to be forward."""
    heads, joints = figure.reference.heads, figure.joints(figure.hinged[name])
    if not fingers:
        forearm = joints[2] - joints[1]
        folding = np.cross(figure.hinge(figure.hinged[name]), unit(forearm))
        return _frame(forearm, FORWARD + ELBOW_SHARE * folding)
    knuckles = heads[[figure.phalanges[finger][0] for finger in fingers[1:]]]
    return _frame(knuckles.mean(axis=0) - joints[2], knuckles[0] - knuckles[-1])


def _shows_palm(figure: Figure, fingers: list[str], fewest: int) -> bool:
    if len(fingers) < fewest:
        return False
    first, last = figure.reference.heads[[figure.phalanges[name][0] for name in (fingers[1], fingers[-1])]]
    return bool(norm(first - last) > SAME_JOINT * figure.skeleton.size)


def _palm_on_palm(turning: Turning, arm: str, fingers: list[str]) -> Floats:
    """(3, 3): what lays the target's hand on the source's. The fingers that both have come first."""
    figures = (turning.source, turning.target)
    shared = [name for name in fingers if all(name in each.chains for each in figures)]
    if all(_shows_palm(each, shared, SHARED_FINGERS) for each in figures):
        return _palm(figures[0], arm, shared) @ _palm(figures[1], arm, shared).T
    palms = []
    for figure in figures:
        own = [name for name in fingers if name in figure.chains]
        palms.append(_palm(figure, arm, own if _shows_palm(figure, own, OWN_FINGERS) else []))
    return palms[0] @ palms[1].T


def _hand(turning: Turning, name: str, fingers: list[str]) -> None:
    theirs, own = turning.source.hinged[name].end, turning.target.hinged[name].end
    if fingers and theirs is not None and own is not None:
        turning.turns[own] = turning.source_turn(theirs) @ _palm_on_palm(turning, name, fingers)


def _fingers(turning: Turning, side: str, names: list[str]) -> None:
    """Each bone points as the source's does. What has no direction of its own turns as the one before."""
    arm, source, target = f"{side} Arm", turning.source, turning.target
    fingers = [f"{side} {finger}" for finger in FINGERS]
    if arm not in source.hinged or arm not in target.hinged:
        return
    if not set(fingers) & set(names):
        return
    laid = _palm_on_palm(turning, arm, fingers)
    found = [name for name in fingers[1:] if name in source.chains]
    for name in (name for name in fingers if name in target.chains):
        # A mitten's one finger stands for all four, unless the user has cleared the row.
        is_lacking = name in fingers[1:] and name not in source.corrections and found
        if name not in names and not is_lacking:
            continue
        theirs, own = source.phalanges[name if name in names else found[-1]], target.phalanges[name]
        offset = laid
        for place, (their_bone, bone) in enumerate(zip(theirs, own, strict=False)):
            if place + 1 < min(len(theirs), len(own)):
                their_way = source.reference.heads[theirs[place + 1]] - source.reference.heads[their_bone]
                own_way = target.reference.heads[own[place + 1]] - target.reference.heads[bone]
                offset = between(offset @ own_way, their_way) @ offset
            turning.turns[bone] = turning.source_turn(their_bone) @ offset


def _namesakes(turning: Turning) -> None:
    """A bone that is in no chain turns against its parent as the source's of the same name does."""
    source, target = turning.source.skeleton, turning.target.skeleton
    theirs = {name.rpartition(":")[2]: bone for bone, name in enumerate(source.rig.names)}
    partners = np.array([theirs.get(name.rpartition(":")[2], -1) for name in target.rig.names])
    parents, in_legs = target.anatomy.parents, {bone for leg in target.anatomy.legs for bone in leg.chain}
    # The user has had the last word on these.
    for name in {*turning.source.corrections, *turning.target.corrections}:
        partners[list(turning.target.chains.get(name, ()))] = -1
        partners[np.isin(partners, turning.source.chains.get(name, ()))] = -1
    for bone in top_down(parents):
        partner, parent = partners[bone], parents[bone]
        is_free = bone not in turning.turns and bone not in in_legs and target.anatomy.body[bone]
        if is_free and min(partner, parent) >= 0 and partners[parent] == source.anatomy.parents[partner] >= 0:
            above = turning.target.reference.axes[parent]
            their_above = turning.source.reference.axes[partners[parent]]
            own = transposed(turning.source_turn(partners[parent])) @ turning.source_turn(partner)
            laid = between(above[:, 1], their_above[:, 1])
            turning.turns[bone] = turning.turn_above(bone) @ laid.T @ own @ laid
