"""Spine, neck, head, arms and tail, from the body's structure and its mean pose."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ....arrays import Flags, Floats, Ints
from ....maths.rotations import norm, unit
from ....maths.signals import running_sum
from ..rig import Rig, carried, lineage, subtrees
from .detection import Anatomy
from .symmetry import Symmetry

# Lengths are in body sizes.
MIDDLE = 0.08  # how far from the plane of symmetry a bone of the trunk may be, if the body has no symmetry
SHORTEST_ARM = 0.3
SHORTEST_TAIL = 0.25  # behind the hips
# An arm's usual proportions, by the length from shoulder to wrist, and how much they vary.
UPPER_ARM, COLLAR, HAND = (0.52, 0.08), (0.35, 0.25), (0.3, 0.2)
STRAIGHT, MOST_BEND = (
    0.15,
    0.6,
)  # radians: how much a segment bends at an inner joint, and the most that counts
HAND_BONUS, FINGERS_BONUS = 2.0, 4.0  # in squared deviations: for a wrist with a bone, and one that branches
SKULL_SHARE = 0.25  # of the extent of the bone before it
RIGID = 0.003  # radians of turning


@dataclass(frozen=True)
class Arm:
    """A limb that is no leg, such as a wing. Each segment may be several bones, from the top down."""

    collar: tuple[int, ...]
    upper: tuple[int, ...]
    lower: tuple[int, ...]
    hand: int | None

    @property
    def bones(self) -> tuple[int, ...]:
        return (*self.collar, *self.upper, *self.lower, *([] if self.hand is None else [self.hand]))


@dataclass(frozen=True)
class Parts:
    """Each chain runs away from the hips, and may be empty."""

    spine: tuple[int, ...]  # from the hips to the chest
    neck: tuple[int, ...]
    head: int | None
    arms: tuple[Arm, ...]  # the longest pair first, left before right
    tail: tuple[int, ...]


def find_parts(rig: Rig, anatomy: Anatomy, symmetry: Symmetry | None) -> Parts:
    parents, below, size = anatomy.parents, subtrees(anatomy.parents) & anatomy.body, anatomy.size
    heads, tips = anatomy.stand[:, :3, 3], _tips(rig, anatomy)
    alone = np.abs(heads[:, 1]) < MIDDLE * size
    if symmetry:
        alone = symmetry.partners == np.arange(len(parents))
    in_legs = np.any(below[[leg.chain[0] for leg in anatomy.legs]], axis=0)
    middle = anatomy.body & ~np.any(below[anatomy.body & (~alone | in_legs)], axis=0)
    middle[anatomy.hips] = True

    front = int(np.where(middle, tips[:, 0] + tips[:, 2], -np.inf).argmax())
    line = _between(parents, anatomy.hips, front)
    sides = np.flatnonzero(anatomy.body & ~middle & middle[parents] & ~np.any(below & in_legs, axis=1))
    limbs = [_longest_line(parents, below[top], heads, tips, top) for top in sides.tolist()]
    reaches = {limb[0]: norm(np.diff([*heads[limb], tips[limb[-1]]], axis=0)).sum() for limb in limbs}
    limbs = [limb for limb in limbs if len(limb) > 1 and reaches[limb[0]] > SHORTEST_ARM * size]
    limbs.sort(key=lambda limb: -reaches[limb[0]])
    fore = [leg.chain[0] for leg in anatomy.legs[-2:]] if len(anatomy.legs) > 2 else []
    shoulders = fore or [limb[0] for limb in limbs[:2]]
    chest = _chest(parents, line, shoulders, heads, tips)
    above = line[chest + 1 :]
    head = _head(rig, anatomy, above)
    neck = above[: above.index(head)] if head is not None else []
    on_head = np.any(below[above[:1]], axis=0)
    # Ears and horns are not arms.
    limbs = [limb for limb in limbs if not on_head[limb[0]] or limb[0] in shoulders]
    pairs = (sorted(limbs[i : i + 2], key=lambda limb: -tips[limb[-1], 1]) for i in range(0, len(limbs), 2))
    arms = tuple(_arm(anatomy, limb, heads, tips) for pair in pairs for limb in pair)

    behind = np.where(middle & ~np.isin(np.arange(len(parents)), line) & ~on_head, -tips[:, 0], -np.inf)
    tail = (
        _between(parents, anatomy.hips, int(behind.argmax())) if behind.max() > SHORTEST_TAIL * size else []
    )
    tail = [bone for bone in tail if bone not in line and bone not in anatomy.trunk]
    return Parts(tuple(line[: chest + 1]), tuple(neck), head, arms, tuple(tail))


def _tips(rig: Rig, anatomy: Anatomy) -> Floats:
    """(bones, 3) in the mean pose: where each bone ends, going by the middle of its skin."""
    middles = [
        carried(anatomy.stand[None, b], rig.reach_points(b))[0].mean(axis=0) for b in range(len(rig.names))
    ]
    return 2 * np.array(middles) - anatomy.stand[:, :3, 3]


def _between(parents: Ints, hips: int, end: int) -> list[int]:
    """From the hips to `end`, without the bones above the hips that both may hang from."""
    above = lineage(parents, hips)
    return [hips, *(bone for bone in lineage(parents, end)[::-1] if bone not in above)]


def _longest_line(parents: Ints, bones: Flags, heads: Floats, tips: Floats, top: int) -> list[int]:
    """From `top` to the furthest of the `bones` below it. A long prop does not make its holder a finger."""
    lines = [lineage(parents, bone) for bone in np.flatnonzero(bones).tolist()]
    lines = [line[: line.index(top) + 1][::-1] for line in lines]

    def reach(line: list[int]) -> float:
        joints = norm(np.diff(heads[line], axis=0)).sum()
        return float(joints + 0.1 * norm(tips[line[-1]] - heads[line[-1]]))

    return max(lines, key=reach)


def _chest(parents: Ints, line: list[int], shoulders: list[int], heads: Floats, tips: Floats) -> int:
    """The place on the `line` to the head of the bone that is between the shoulders."""
    if not shoulders:
        return max(len(line) - 2, 0)
    holder = next((line.index(bone) for bone in lineage(parents, shoulders[0]) if bone in line), 0)
    # Some rigs hang everything from one bone.
    middles = (heads[line] + [*heads[line[1:]], tips[line[-1]]])[: max(len(line) - 1, 1)] / 2
    return holder or int(norm(middles - heads[shoulders].mean(axis=0)).argmin())


def _head(rig: Rig, anatomy: Anatomy, line: list[int]) -> int | None:
    """Of the `line` above the chest: the bone from which a face branches, or else the last real one."""
    faces = [place for place, bone in enumerate(line) if _children(anatomy)[bone] > 1]
    line = line[: faces[0] + 2] if faces else line
    extents = np.array(
        [norm(np.ptp(rig.reach_points(bone), axis=0)) * bool(len(rig.skin[bone])) for bone in line]
    )
    if extents.any():  # a crest or a jaw is far smaller than the head that it sits on
        return line[np.flatnonzero(extents >= SKULL_SHARE * extents[-2:].max())[-1]]
    if faces:
        return line[faces[0]]
    turns = [bone for bone in line if anatomy.turning[bone] > RIGID]  # an end marker does not
    return (turns or line)[-1] if line else None


def _children(anatomy: Anatomy) -> Ints:
    parents = anatomy.parents
    return np.bincount(parents[anatomy.body & (parents >= 0)], minlength=len(parents))


def arm_of(rig: Rig, anatomy: Anatomy, limb: list[int]) -> Arm:
    """From its bones, the top one first."""
    return _arm(anatomy, limb, anatomy.stand[:, :3, 3], _tips(rig, anatomy))


def _arm(anatomy: Anatomy, limb: list[int], heads: Floats, tips: Floats) -> Arm:
    """Shoulder, elbow and wrist are the three joints that give the most usual proportions."""
    segments = np.diff([*heads[limb], tips[limb[-1]]], axis=0)
    lengths = norm(segments)
    lengths[-1] = min(lengths[-1], lengths[:-1].max())  # the hand's skin may hold a sword
    along = running_sum(lengths)
    # Twist bones go straight on, and a zero-length bone has no direction.
    bends = norm(np.diff(unit(segments), axis=0)) * (np.minimum(lengths[1:], lengths[:-1]) > 0.02 * along[-1])
    bends = np.minimum([0, *bends, 0], MOST_BEND)
    branches = [*(_children(anatomy)[limb] > 1), False]

    def misfit(places: tuple[int, ...]) -> float:
        shoulder, elbow, wrist = places
        length = max(along[wrist] - along[shoulder], 1e-9)
        collar = abs(heads[limb[0], 1]) + along[shoulder]
        shares = np.array([along[elbow] - along[shoulder], collar, along[-1] - along[wrist]]) / length
        mean, spread = np.transpose([UPPER_ARM, COLLAR, HAND])
        inner_bends = np.delete(bends[shoulder + 1 : wrist], elbow - shoulder - 1) / STRAIGHT
        bonus = FINGERS_BONUS * branches[wrist] + HAND_BONUS * (wrist < len(limb))
        return float((((shares - mean) / spread) ** 2).sum() + (inner_bends**2).sum() - bonus)

    shoulder, elbow, wrist = min(combinations(range(len(along)), 3), key=misfit)
    hand = limb[wrist] if wrist < len(limb) else None
    return Arm(tuple(limb[:shoulder]), tuple(limb[shoulder:elbow]), tuple(limb[elbow:wrist]), hand)
