"""From what the user says of one bone, such as "this is a foot", to the overrides that make it so."""

from dataclasses import replace

import numpy as np

from ...errors import RestrideError
from ...maths.rotations import norm
from .anatomy.detection import Overrides
from .anatomy.limbs import SAME_PLACE
from .body import Skeleton
from .rig import lineage

PARTS = ("HIPS", "FOOT", "NOT_LEG", "CHEST", "HEAD", "HAND", "TAIL")


def corrected(body: Skeleton, name: str, part: str) -> Overrides:
    """The body's overrides, with this bone as one of the `PARTS`. It stops being whatever else it was."""
    names, overrides = body.rig.names, body.overrides
    if name not in names:
        raise RestrideError(f"The armature has no bone '{name}'.")
    bone = _part_moved_by(body, names.index(name))
    legs = [(leg.chain[0], leg.toe) for leg in body.anatomy.legs]
    other_legs = [leg for leg in legs if not _is_on_limb(body, bone, leg[0])]
    if part == "NOT_LEG" and other_legs == legs:
        raise RestrideError(f"Bone '{name}' is in no leg.")
    if part == "HIPS" and other_legs != legs:
        raise RestrideError(f"Bone '{name}' is in a leg. Choose the bone that the legs hang from.")
    if part == "FOOT":
        other_legs.append(_leg_through(body, bone, [toe for _, toe in other_legs]))
    if other_legs != legs:
        overrides = replace(overrides, legs=tuple((names[top], names[toe]) for top, toe in other_legs))

    other_arms = [arm for arm in body.parts.arms if not _is_on_limb(body, bone, arm.bones[0])]
    hands = tuple(names[arm.bones[-1]] for arm in other_arms)
    if part == "HAND" or overrides.hands is not None:
        overrides = replace(overrides, hands=(*hands, names[bone]) if part == "HAND" else hands)

    def choice(own_part: str, chosen: str | None) -> str | None:
        if part == own_part:
            return names[bone]
        return None if chosen == names[bone] else chosen

    return replace(
        overrides,
        hips=choice("HIPS", overrides.hips),
        chest=choice("CHEST", overrides.chest),
        head=choice("HEAD", overrides.head),
        tail=choice("TAIL", overrides.tail),
    )


def _part_moved_by(body: Skeleton, bone: int) -> int:
    """A control stands for the part of the body that it moves."""
    anatomy = body.anatomy
    if body.rig.deforms[bone]:
        return bone
    return next((each for each in lineage(anatomy.parents, bone) if anatomy.body[each]), bone)


def _is_on_limb(body: Skeleton, bone: int, top: int) -> bool:
    """Whether the bone hangs from `top`, or leads only to it, as a shoulder blade does."""
    parents = body.anatomy.parents
    while _children(body, parents[top]) == [top] and parents[top] not in body.parts.spine:
        top = int(parents[top])
    return top in lineage(parents, bone)


def _children(body: Skeleton, bone: int) -> list[int]:
    anatomy = body.anatomy
    own = (anatomy.parents == bone) & (anatomy.body | body.rig.deforms) & (bone >= 0)
    return [int(child) for child in np.flatnonzero(own)]


def _leg_through(body: Skeleton, foot: int, other_toes: list[int]) -> tuple[int, int]:
    """Its top and its toe: from the trunk down to where the toes part."""
    parents, parts = body.anatomy.parents, body.parts
    ends = [body.anatomy.hips, *other_toes, *parts.spine[-1:], *parts.neck[-1:]]
    if body.symmetry and body.symmetry.partners[foot] != foot:
        ends = [body.anatomy.hips, *other_toes, body.symmetry.partners[foot]]
    shared = {bone for end in ends for bone in lineage(parents, end)}
    if foot in shared:
        raise RestrideError(f"Bone '{body.rig.names[foot]}' is in the trunk. Choose the end of a limb.")
    toe = foot
    while len(children := _children(body, toe)) == 1:
        toe = children[0]
    limb, heads = [bone for bone in lineage(parents, toe) if bone not in shared], body.anatomy.stand[:, :3, 3]
    # A bone that starts where its parent does is half of the pelvis.
    is_pelvis = len(limb) > 2 and norm(heads[limb[-1]] - heads[parents[limb[-1]]]) < SAME_PLACE * body.size
    return limb[-2 if is_pelvis else -1], toe
