"""Rigs with constraints: which bones to key, and keys that bring the deforming bones where they were solved.

The solve carries every control along with the part of the body that it moves. What lies between a control
and its parent is up to the rig, so the keys are tried on it and corrected until it agrees.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.arrays import Flags, Floats, Ints
from ...core.bodies.skeleton.anatomy.parts import neck_and_head
from ...core.bodies.skeleton.body import Skeleton
from ...core.bodies.skeleton.rig import axes_of, lineage
from ...core.maths.rotations import norm, rotation_vectors, transposed
from ..blocks.keys import NEUTRAL
from .structure import active_constraints, driver_owners
from .writing import bases_under, inverse

# Under these a bone still goes where its keys send it.
CARRYING = ("CHILD_OF", "ARMATURE", "COPY_SCALE", "MAINTAIN_VOLUME", "LIMIT_", "FLOOR")
SETTLED = 0.003  # body sizes that a control may be from its place
MOST_SHRINKING = 1.1  # the length of an IK chain at rest, over its length when bent
HEAD_TOLERANCE = 10  # degrees
# In body sizes. A rig's own IK bends its knees, and tilts a paw, its own way.
TOE_TOLERANCE, ANKLE_TOLERANCE, BODY_TOLERANCE = 0.025, 0.05, 0.15


@dataclass(frozen=True)
class Controls:
    solved: Ints  # the bones whose keys come from the solve
    steering: Flags  # (solved,): those among them that are corrected by trial
    skipped: frozenset[str]  # data paths that are not to be copied from the clips: solved, or overridden
    head: int | None = None  # if its direction must be met, and not only its place


class IkChain(NamedTuple):
    links: list[str]  # from its end up
    target: str  # "" unless it is one of the rig's bones
    pole: str


def ik_chains(obj: Object) -> list[IkChain]:
    drivers, chains = driver_owners(obj), []
    for bone in obj.pose.bones:
        for each in active_constraints(bone, drivers):
            if each.type in ("IK", "SPLINE_IK"):
                line = list(bone.parent_recursive)
                if getattr(each, "use_tail", True):
                    line.insert(0, bone)
                target = each.subtarget if each.type == "IK" and each.target == obj else ""
                pole = each.pole_subtarget if each.type == "IK" and each.pole_target == obj else ""
                chains.append(IkChain([link.name for link in line[: each.chain_count or None]], target, pole))
    return chains


def free_bones(obj: Object) -> Flags:
    """(bones,): those that go where their keys send them."""
    drivers, chained = driver_owners(obj), {name for chain in ik_chains(obj) for name in chain.links}
    return np.array(
        [
            bone.name not in chained
            and bone.path_from_id() not in drivers
            and all(each.type.startswith(CARRYING) for each in active_constraints(bone, drivers))
            for bone in obj.pose.bones
        ]
    )


def _overridden(bone: Any, drivers: set[str]) -> set[str]:
    """The channels whose keys a constraint always replaces."""
    turns, names = {name for name in NEUTRAL if name.startswith("rotation")}, set()
    for each in active_constraints(bone, drivers):
        whole = each.influence == 1 and each.path_from_id() not in drivers
        has_offset = getattr(each, "use_offset", False)
        replaces = getattr(each, "mix_mode", "REPLACE") == "REPLACE" and not has_offset
        if whole and replaces and all(getattr(each, f"use_{axis}", True) for axis in "xyz"):
            effects = {
                "COPY_TRANSFORMS": set(NEUTRAL),
                "COPY_ROTATION": turns,
                "COPY_LOCATION": {"location"},
                "IK": turns,
            }
            names |= effects.get(each.type, set())
    return names


def find_controls(obj: Object, body: Skeleton, keyed: set[str], *, layered: bool = False) -> Controls:
    """The bones that a result keys: every one of a plain rig, and the controls of one with constraints.

    `keyed` holds the data paths that the clips key. A `layered` motion turns the chest and head.
    """
    bones, rig, anatomy = obj.pose.bones, body.rig, body.anatomy
    paths = [bone.path_from_id() for bone in bones]
    if not rig.driven.any():
        every = frozenset(f"{path}.{name}" for path in paths for name in NEUTRAL)
        return Controls(np.arange(len(bones)), np.zeros(len(bones), bool), every)
    drivers, free = driver_owners(obj), free_bones(obj)
    used = free & np.array([any(f"{path}.{name}" in keyed for name in NEUTRAL) for path in paths])
    on_leg = np.isin(anatomy.parents, [bone for leg in anatomy.legs for bone in (*leg.chain, leg.foot)])
    # Beyond what the animator keyed: the root, and a foot control that hangs from a keyed leg.
    below_leg = np.array(
        [(used & on_leg)[lineage(rig.parents, bone)[1:]].any() for bone in range(len(bones))]
    )
    on_foot = np.isin(anatomy.parents, [leg.foot for leg in anatomy.legs])
    shaped = np.array([bone.custom_shape is not None and not any(bone.lock_rotation) for bone in bones])
    steering = used | (free & ~rig.driven & ((rig.parents < 0) | (below_leg & on_foot & shaped)))
    turned = [body.parts.spine[-1], *neck_and_head(body.parts)] if layered else []
    for bone in turned:
        handles = np.flatnonzero(free & ~rig.driven & shaped & (anatomy.parents == bone))
        distances = norm(rig.rest[handles, :3, 3] - rig.rest[bone, :3, 3])
        if len(handles):
            steering[handles[np.argsort(distances)[0]]] = True  # the nearest
    solved = np.flatnonzero(steering | (free & ~rig.driven & anatomy.body))
    skipped = {f"{paths[bone]}.{name}" for bone in solved for name in NEUTRAL}
    skipped |= {
        f"{path}.{name}"
        for bone, path in zip(bones, paths, strict=True)
        for name in _overridden(bone, drivers)
    }
    return Controls(solved, steering[solved], frozenset(skipped), turned[-1] if turned else None)


def turnable_bones(obj: Object, body: Skeleton, keyed: set[str]) -> Flags:
    """(bones,): those that a result can turn, by their own keys or through a control."""
    solved, anatomy = find_controls(obj, body, keyed).solved, body.anatomy
    return np.isin(
        np.arange(len(anatomy.body)), np.where(anatomy.body[solved], solved, anatomy.parents[solved])
    )


def is_settled(controls: Controls, wanted: Floats, shown: Floats, size: float) -> bool:
    """Whether the controls are where they are wanted. Both are (frames, bones, 4, 4) in the world."""
    bones = controls.solved[controls.steering]
    return is_same(wanted[:, bones], shown[:, bones], size)


def is_same(a: Floats, b: Floats, size: float) -> bool:
    """Whether (..., 4, 4) matrices differ by less than would show on a body of this size."""
    turn = norm((a - b)[..., :3, :3]) / np.maximum(norm(a[..., :3, :3]), 1e-30)
    return bool(max(norm((a - b)[..., :3, 3]).max(initial=0) / size, turn.max(initial=0) / 3) < SETTLED)


def corrected(
    obj: Object, body: Skeleton, controls: Controls, bases: Floats, wanted: Floats, shown: Floats
) -> Floats:
    """Better `bases`, given what the rig made of them. `wanted` and `shown` are in armature space."""
    parents, bones = body.rig.parents, controls.solved[controls.steering]
    # A control's parent will move as the nearest control above it does.
    leaders = [next((each for each in lineage(parents, bone)[1:] if each in bones), -1) for bone in bones]
    moves = np.where(
        (np.array(leaders) < 0)[:, None, None], np.eye(4), wanted[:, leaders] @ inverse(shown[:, leaders])
    )
    better = bases_under(obj, bones, wanted[:, bones], moves @ shown[:, parents[bones]])
    carried = body.rig.driven[bones]
    before = bases[:, controls.steering][:, carried]
    better[:, carried] = before @ inverse(shown[:, bones[carried]]) @ wanted[:, bones[carried]]
    # An IK chain that may stretch also shrinks a little as it bends, so its first bone starts out longer.
    links = ~free_bones(obj)[bones]
    keyed, own, seen = (
        norm(each[..., :3, 1]) for each in (bases[:, controls.steering], wanted[:, bones], shown[:, bones])
    )
    better[:, links, :3, :3] *= np.clip(keyed * own / seen, 1, MOST_SHRINKING)[:, links, None, None]
    bases = bases.copy()
    bases[:, controls.steering] = better
    return bases


def worst_miss(body: Skeleton, controls: Controls, wanted: Floats, shown: Floats) -> str | None:
    """The deforming bone that the rig leaves furthest from its place, in words. None if all are near."""
    anatomy = body.anatomy
    if (head := controls.head) is not None:
        turns = rotation_vectors(axes_of(wanted[:, head]) @ transposed(axes_of(shown[:, head])))
        if (angle := np.degrees(norm(turns).max())) > HEAD_TOLERANCE:
            return f"bone '{body.rig.names[head]}' by {angle:.0f}°"
    allowed = np.where(anatomy.body & body.rig.deforms, BODY_TOLERANCE, np.inf)
    for leg in anatomy.legs:
        if leg.foot is not None:
            allowed[leg.foot], allowed[leg.toe] = ANKLE_TOLERANCE, TOE_TOLERANCE
    apart = norm((wanted - shown)[..., :3, 3]).max(axis=0)
    bone = int((apart / allowed).argmax())
    return (
        f"bone '{body.rig.names[bone]}' by {apart[bone]:.3g} units"
        if apart[bone] > allowed[bone] * body.size
        else None
    )
