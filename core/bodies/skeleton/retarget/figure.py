"""A skeleton as retargeting sees it: named chains of bones, in a reference pose."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....arrays import Floats
from ....errors import RestrideError
from ....maths.rotations import dot, norm, unit
from ....maths.signals import running_sum
from ..anatomy.detection import Overrides, detect
from ..anatomy.legs import TIP, Leg
from ..anatomy.parts import Arm, arm_of, neck_and_head
from ..body import Skeleton
from ..poses import FORWARD
from ..rig import Rig, Survey, lineage, subtrees
from .reference import Reference, reference_of

SPINE, NECK, TAIL = "Spine", "Neck and Head", "Tail"
SIDES = ("Left", "Right")
FINGERS = ("Thumb", "Index Finger", "Middle Finger", "Ring Finger", "Little Finger")
USUAL_BEND = 0.1  # the sine of the bend below which a joint is taken to fold the usual way
STRAIGHT, UPRIGHT = 0.35, 0.45  # radians: a human leg's other joints, and its slant
TWIST_OFFSET = 0.15  # of a segment's length: how far from it a twist bone may be
SAME_JOINT = 0.002  # body sizes
NO_LENGTH = 1e-3  # body sizes: a shorter bone has no direction
PALM_BONE = 1.4  # times the length of the finger's bone after it


class Ends(NamedTuple):
    """A chain, by the names of its first and last bone. Both are "" for none."""

    top: str = ""
    end: str = ""


class Hinged(NamedTuple):
    """An arm or a human leg: two segments of one or more bones each, and the bone that they carry."""

    upper: tuple[int, ...]
    lower: tuple[int, ...]
    end: int | None
    folds: Floats  # (3,): the way that the lower segment usually swings


def leg_names(count: int) -> list[str]:
    """A name of its own for each leg, in the order of `Anatomy.legs`."""
    numbered = [f"Pair {pair + 1} " for pair in range(count)]
    pairs = {2: [""], 4: ["Hind ", "Front "]}.get(count, numbered)
    return [f"{SIDES[leg % 2]} {pairs[leg // 2]}Leg" for leg in range(count)]


def chain_names(legs: int) -> list[str]:
    """Of all that a body with so many legs may have."""
    fingers = [f"{side} {finger}" for side in SIDES for finger in FINGERS]
    return [SPINE, NECK, *(f"{side} Arm" for side in SIDES), *leg_names(legs), TAIL, *fingers]


@dataclass(frozen=True, eq=False)
class Figure:
    skeleton: Skeleton
    corrections: Mapping[str, Ends]  # the user's own chains, by name

    @classmethod
    def of(cls, rig: Rig, survey: Survey, overrides: Overrides, corrections: Mapping[str, Ends]) -> "Figure":
        anatomy = detect(rig, survey, overrides)
        legs = {
            name: Ends(rig.names[leg.chain[0]], rig.names[leg.toe])
            for name, leg in zip(leg_names(len(anatomy.legs)), anatomy.legs, strict=True)
        }
        own = legs | {name: ends for name, ends in corrections.items() if name.endswith("Leg") and all(ends)}
        if own != legs:
            anatomy = detect(rig, survey, replace(overrides, legs=tuple(own.values())))
        return cls(Skeleton(rig, anatomy), corrections)

    @cached_property
    def reference(self) -> Reference:
        return reference_of(self.skeleton)

    @cached_property
    def legs(self) -> dict[str, Leg]:
        legs = self.skeleton.anatomy.legs
        return dict(zip(leg_names(len(legs)), legs, strict=True))

    @cached_property
    def chains(self) -> dict[str, tuple[int, ...]]:
        """Each from its top down. One that the body lacks is left out."""
        parts, parents = self.skeleton.parts, self.skeleton.anatomy.parents
        chains = {SPINE: parts.spine, NECK: tuple(neck_and_head(parts))}
        chains |= {f"{side} Arm": arm.bones for side, arm in zip(SIDES, parts.arms, strict=False)}
        chains[TAIL] = parts.tail
        chains |= {
            name: self._between(ends)
            for name, ends in self.corrections.items()
            if name in chains or name.endswith("Arm")
        }
        for name, leg in self.legs.items():
            line = lineage(parents, leg.toe)
            chains[name] = tuple(line[line.index(leg.chain[0]) :: -1])
        for side in SIDES:
            arm = chains.get(f"{side} Arm")
            chains |= {f"{side} {name}": own for name, own in self._fingers(arm[-1] if arm else None).items()}
        chains |= {
            name: self._between(ends) for name, ends in self.corrections.items() if name.endswith(FINGERS)
        }
        return {name: bones for name, bones in chains.items() if bones}

    def ends(self, name: str) -> Ends:
        bones, names = self.chains.get(name), self.skeleton.rig.names
        return Ends(names[bones[0]], names[bones[-1]]) if bones else Ends()

    def _between(self, ends: Ends) -> tuple[int, ...]:
        names, parents = self.skeleton.rig.names, self.skeleton.anatomy.parents
        if not all(ends):
            return ()
        if missing := [name for name in ends if name not in names]:
            raise RestrideError(
                f"The Bone Map names a bone '{missing[0]}' that is not there. Correct that row."
            )
        top, line = names.index(ends.top), lineage(parents, names.index(ends.end))
        if top in line:
            return tuple(line[line.index(top) :: -1])
        if top == self.skeleton.anatomy.hips:  # the spine may hang from a bone above them
            return (top, *(bone for bone in line[::-1] if bone not in lineage(parents, top)))
        raise RestrideError(
            f"Bone '{ends.end}' does not hang from '{ends.top}'. Correct that row of the Bone Map."
        )

    def _fingers(self, hand: int | None) -> dict[str, tuple[int, ...]]:
        """Each finger's bones by its name: the thumb, and then the others in order across the palm."""
        anatomy, heads = self.skeleton.anatomy, self.reference.heads
        if hand is None:
            return {}
        below = subtrees(anatomy.parents) & anatomy.body
        tips = np.flatnonzero(below[hand] & (below.sum(axis=1) == 1))
        lines = [lineage(anatomy.parents, tip) for tip in tips.tolist()]
        lines = [line[: line.index(hand)][::-1] for line in lines]
        lines = [[bone for bone in line if sum(bone in other for other in lines) == 1] for line in lines]
        lines = [line for line in lines if len(line) > 1]
        if len(lines) < 2:
            return {}
        # The thumb ends furthest from the other fingers. Of only two, it is the shorter.
        ends = heads[[line[-1] for line in lines]]
        if len(lines) > 2:
            thumb = lines.pop(int(norm(ends[:, None] - ends).sum(axis=1).argmax()))
        else:
            thumb = lines.pop(int(norm(ends - heads[hand]).argmin()))
        fingertips = heads[[line[-1] for line in lines]].mean(axis=0)
        across, along = unit(heads[thumb[-1]] - fingertips), unit(fingertips - heads[hand])
        across -= dot(across, along) * along
        lines.sort(key=lambda line: -dot(heads[line[1]], across))
        return dict(zip(FINGERS, map(tuple, [thumb, *lines]), strict=False))

    @cached_property
    def phalanges(self) -> dict[str, tuple[int, ...]]:
        """Each finger's bones, without a bone of the palm before them or an end marker after them."""
        heads, parents = self.reference.heads, self.skeleton.anatomy.parents
        fingers = {name: bones for name, bones in self.chains.items() if name.endswith(FINGERS)}
        starts, found = heads[[bones[0] for bones in fingers.values()]], {}
        for name, bones in fingers.items():
            in_palm = False
            if len(bones) > 3:
                to_start, first, second = norm(np.diff(heads[[parents[bones[0]], *bones[:3]]], axis=0))
                is_long = first > max(PALM_BONE * second, to_start) and not name.endswith(FINGERS[0])
                # Bones that fan out from one joint only lead to the knuckles.
                fans_out = (norm(starts - heads[bones[0]]) < SAME_JOINT * self.skeleton.size).sum() > 1
                in_palm = is_long or fans_out
            found[name] = bones[1:4] if in_palm else bones[:3]
        return found

    @cached_property
    def arms(self) -> dict[str, Arm]:
        found = {arm.bones: arm for arm in self.skeleton.parts.arms}
        chains = {
            name: bones for name, bones in self.chains.items() if name.endswith("Arm") and len(bones) > 1
        }
        rig, anatomy = self.skeleton.rig, self.skeleton.anatomy
        return {name: found.get(bones) or arm_of(rig, anatomy, list(bones)) for name, bones in chains.items()}

    @cached_property
    def hinged(self) -> dict[str, Hinged]:
        """The arms, and the legs if all are built like a person's."""
        limbs = {name: Hinged(arm.upper, arm.lower, arm.hand, FORWARD) for name, arm in self.arms.items()}
        legs = {name: self._human_leg(leg) for name, leg in self.legs.items()}
        return limbs | {
            name: leg for name, leg in legs.items() if leg and len(legs) == 2 and all(legs.values())
        }

    @property
    def stands_plainly(self) -> bool:
        """On more than two legs, or upright with a person's arms and legs."""
        if len(self.legs) != 2 or len(self.hinged) != 4:
            return len(self.legs) > 2
        shoulders, hips = (
            np.mean([self.joints(self.hinged[name])[0] for name in names], axis=0)
            for names in (self.arms, self.legs)
        )
        return bool(unit(shoulders - hips)[2] > np.cos(UPRIGHT))

    def _human_leg(self, leg: Leg) -> Hinged | None:
        if leg.foot is None or len(leg.chain) < 2:
            return None
        joints = self.reference.heads[[*leg.chain, leg.foot]]
        along = running_sum(norm(np.diff(joints, axis=0)))
        knee = 1 + int(np.abs(along[1:-1] - along[-1] / 2).argmin())
        thigh, shin = unit(joints[knee] - joints[0]), unit(joints[-1] - joints[knee])
        by_the_knee = norm(joints[knee] - joints[0]) + norm(joints[-1] - joints[knee])
        has_one_bend = by_the_knee > np.cos(STRAIGHT / 2) * along[-1]
        is_upright = unit(joints[0] - joints[-1])[2] > np.cos(UPRIGHT)
        bends_forwards = -STRAIGHT < (thigh - shin)[0] < 2 * UPRIGHT
        if has_one_bend and is_upright and bends_forwards:
            return Hinged(leg.chain[:knee], leg.chain[knee:], leg.foot, -FORWARD)
        return None

    def joints(self, limb: Hinged) -> Floats:
        """(3, 3) in the reference pose: the top, the hinge and the end."""
        heads = self.reference.heads
        end = self.tip(limb.lower[-1]) if limb.end is None else heads[limb.end]
        return np.array([heads[limb.upper[0]], heads[limb.lower[0]], end])

    def limb_length(self, name: str) -> float:
        return float(norm(np.diff(self.joints(self.hinged[name]), axis=0)).sum())

    def tip(self, bone: int) -> Floats:
        """Where a last bone ends, going by the middle of its skin."""
        reference = self.reference
        middle = reference.carried(bone, self.skeleton.rig.reach_points(bone)).mean(axis=0)
        tip = 2 * middle - reference.heads[bone]
        parent = self.skeleton.anatomy.parents[bone]
        has_length = norm(tip - reference.heads[bone]) > NO_LENGTH * self.skeleton.size
        return tip if has_length else 2 * reference.heads[bone] - reference.heads[parent]

    def foot_share(self, leg: Leg) -> float:
        """How long the foot is, against the height of its leg."""
        assert leg.foot is not None
        heads, tip = self.reference.heads, self.reference.carried(leg.sole_bones[TIP], leg.sole_points[TIP])
        return float(norm(tip - heads[leg.foot]) / heads[list(leg.chain), 2].max())

    def hinge(self, limb: Hinged) -> Floats:
        """(3,): the axis about which the limb folds, in the reference pose."""
        return self._hinges[limb.upper]

    @cached_property
    def _hinges(self) -> dict[tuple[int, ...], Floats]:
        return {limb.upper: self._hinge_of(limb) for limb in self.hinged.values()}

    def _hinge_of(self, limb: Hinged) -> Floats:
        upper, lower = unit(np.diff(self.joints(limb), axis=0))
        usual, bent = unit(np.cross(upper, limb.folds)), np.cross(upper, lower)
        shows_its_hinge = norm(bent) > 2 * USUAL_BEND and dot(bent, usual) > 0
        return unit(usual * USUAL_BEND + (bent if shows_its_hinge else 0))

    def twist_bones(self, bones: tuple[int, ...], start: Floats, end: Floats) -> dict[int, float]:
        """The bones that hang from a segment and lie along it, each with how far along, 0 to 1."""
        anatomy, heads, span = self.skeleton.anatomy, self.reference.heads, end - start
        below = subtrees(anatomy.parents) & anatomy.body
        shares = dot(heads - start, span) / dot(span, span)
        beside = norm(heads - start - shares[:, None] * span) < TWIST_OFFSET * norm(span)
        inside = beside & (shares > -TWIST_OFFSET) & (shares < 1 - TWIST_OFFSET / 2)
        own = np.isin(anatomy.parents, bones) & anatomy.body & ~np.any(below & ~inside, axis=1)
        return {int(bone): float(np.clip(shares[bone], 0, 1)) for bone in np.flatnonzero(own)}
