"""Spine, neck, head, arms and tail, from the body's structure and its mean pose."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ....arrays import Flags, Floats, Ints
from ....errors import RestrideError
from ....maths.rotations import norm, unit
from ....maths.signals import running_sum
from ..rig import Rig, carried, hanging_from, lineage, subtrees
from .detection import Anatomy, Overrides
from .symmetry import Symmetry

# Lengths are in body sizes.
MIDDLE = 0.08  # how far from the plane of symmetry a bone of the trunk may be, if the body has no symmetry
SHORTEST_ARM = 0.3
SHORTEST_TAIL = 0.25  # behind the hips
# An arm's usual proportions, by the length from shoulder to wrist, and how much they vary.
UPPER_ARM, COLLAR, HAND = (0.52, 0.08), (0.35, 0.25), (0.3, 0.2)
STRAIGHT, MOST_BEND = 0.15, 0.6  # radians: a segment's bend at an inner joint, and the most that counts
HAND_BONUS, FINGERS_BONUS = 2.0, 4.0  # in squared deviations: for a wrist with a bone, and one that branches
SKULL_SHARE = 0.25  # of the extent of the bone before it
TIP_WEIGHT = 0.1  # of a last bone's length, which may be a prop's, in the length of its limb
NO_LENGTH = 0.02  # of an arm's: a shorter bone has no direction
RIGID = 0.003  # radians of turning
CORRECT_IT = "Correct it in the Character panel."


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


def neck_and_head(parts: Parts) -> list[int]:
    return [*parts.neck, *([] if parts.head is None else [parts.head])]


def find_parts(rig: Rig, anatomy: Anatomy, symmetry: Symmetry | None, overrides: Overrides) -> Parts:
    parents, hips, below = anatomy.parents, anatomy.hips, subtrees(anatomy.parents) & anatomy.body
    heads, tips = anatomy.stand[:, :3, 3], _tips(rig, anatomy)
    chest, head, tail_tip = (_chosen(rig, name) for name in (overrides.chest, overrides.head, overrides.tail))
    hands = [bone for name in overrides.hands or () if (bone := _chosen(rig, name)) is not None]
    own_tail = [] if tail_tip is None else _between(parents, hips, tail_tip)[1:]
    own_tail = [bone for bone in own_tail if bone not in anatomy.trunk]

    in_legs = np.any(below[[leg.chain[0] for leg in anatomy.legs]], axis=0)
    middle = _middle(anatomy, symmetry, in_legs) & ~np.any(below[hands], axis=0)
    for end in (each for each in (hips, chest, head, tail_tip) if each is not None):
        middle[_between(parents, hips, end)] = True
    fronts = middle & ~np.any(below[own_tail[:1]], axis=0)
    if chest is not None:
        fronts &= subtrees(parents)[chest]
    front = int(np.where(fronts, tips[:, 0] + tips[:, 2], -np.inf).argmax()) if head is None else head
    line = _between(parents, hips, front)

    if overrides.hands is None:
        limbs = _side_limbs(anatomy, middle, in_legs, tips)
    else:
        limbs = [_limb_through(rig, anatomy, hand, [front, *hands], tips) for hand in dict.fromkeys(hands)]
    limbs.sort(key=lambda limb: -_reach(limb, heads, tips))
    fore = [leg.chain[0] for leg in anatomy.legs[-2:]] if len(anatomy.legs) > 2 else []
    shoulders = fore or [limb[0] for limb in limbs[:2]]
    if chest is None:
        trunk = line[:-1] if head is not None and len(line) > 1 else line
        chest = trunk[min(_chest(parents, line, shoulders, heads, tips), len(trunk) - 1)]
    spine = _between(parents, hips, chest)
    above = [bone for bone in line if bone not in spine]
    if overrides.head is None:
        head = _head(rig, anatomy, above)
    elif head is not None and head not in above:
        raise RestrideError(f"The head, '{rig.names[head]}', must be beyond the chest. {CORRECT_IT}")
    neck = above[: above.index(head)] if head is not None else []
    on_head = np.any(below[above[:1]], axis=0)
    if overrides.hands is None:  # ears and horns are not arms
        limbs = [limb for limb in limbs if not on_head[limb[0]] or limb[0] in shoulders]
    pairs = (sorted(limbs[i : i + 2], key=lambda limb: -tips[limb[-1], 1]) for i in range(0, len(limbs), 2))
    arms = tuple(_arm(anatomy, limb, heads, tips, hands) for pair in pairs for limb in pair)

    tail = own_tail
    if overrides.tail is None:
        tail = _tail(anatomy, middle & ~np.isin(np.arange(len(parents)), line) & ~on_head, tips)
    tail = [bone for bone in tail if bone not in (*line, *spine, *anatomy.trunk)]
    if tail_tip is not None and not tail:
        raise RestrideError(f"The tail's tip, '{rig.names[tail_tip]}', is in the trunk. {CORRECT_IT}")
    return Parts(tuple(spine), tuple(neck), head, arms, tuple(tail))


def _chosen(rig: Rig, name: str | None) -> int | None:
    """The bone that the user has named, if any."""
    if name and name not in rig.names:
        raise RestrideError(f"The armature has no bone '{name}'. {CORRECT_IT}")
    return rig.names.index(name) if name else None


def _middle(anatomy: Anatomy, symmetry: Symmetry | None, in_legs: Flags) -> Flags:
    """(bones,): those of the body that are on its plane of symmetry, and hang from none that is not."""
    alone = np.abs(anatomy.stand[:, 1, 3]) < MIDDLE * anatomy.size
    if symmetry:
        alone = symmetry.partners == np.arange(len(anatomy.parents))
    return anatomy.body & ~hanging_from(anatomy.parents, anatomy.body & (~alone | in_legs))


def _side_limbs(anatomy: Anatomy, middle: Flags, in_legs: Flags, tips: Floats) -> list[list[int]]:
    """The long limbs that hang from the `middle` and are no legs, each from its top down."""
    parents, heads = anatomy.parents, anatomy.stand[:, :3, 3]
    below = subtrees(parents) & anatomy.body
    sides = np.flatnonzero(anatomy.body & ~middle & middle[parents] & ~np.any(below & in_legs, axis=1))
    limbs = [_longest_line(parents, below[top], heads, tips, top) for top in sides.tolist()]
    return [
        limb for limb in limbs if len(limb) > 1 and _reach(limb, heads, tips) > SHORTEST_ARM * anatomy.size
    ]


def _limb_through(rig: Rig, anatomy: Anatomy, hand: int, ends: list[int], tips: Floats) -> list[int]:
    """From where it parts from the way to the hips, the legs and the other `ends`, to past the hand."""
    parents, below = anatomy.parents, subtrees(anatomy.parents)
    others = [anatomy.hips, *(leg.toe for leg in anatomy.legs), *(end for end in ends if end != hand)]
    upper = [bone for bone in lineage(parents, hand)[:0:-1] if not below[bone, others].any()]
    if not upper:
        raise RestrideError(f"The hand '{rig.names[hand]}' has no bone of an arm above it. {CORRECT_IT}")
    fingers = below[hand] & (anatomy.body | (np.arange(len(parents)) == hand))
    return upper + _longest_line(parents, fingers, anatomy.stand[:, :3, 3], tips, hand)


def _reach(limb: list[int], heads: Floats, tips: Floats) -> float:
    return float(norm(np.diff([*heads[limb], tips[limb[-1]]], axis=0)).sum())


def _tail(anatomy: Anatomy, free: Flags, tips: Floats) -> list[int]:
    """From the hips to the one of the `free` bones that reaches furthest back, if that is far."""
    behind = np.where(free, -tips[:, 0], -np.inf)
    is_long = behind.max() > SHORTEST_TAIL * anatomy.size
    return _between(anatomy.parents, anatomy.hips, int(behind.argmax())) if is_long else []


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
        return float(joints + TIP_WEIGHT * norm(tips[line[-1]] - heads[line[-1]]))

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
    return _arm(anatomy, limb, anatomy.stand[:, :3, 3], _tips(rig, anatomy), [])


def _arm(anatomy: Anatomy, limb: list[int], heads: Floats, tips: Floats, hands: list[int]) -> Arm:
    """Shoulder, elbow and wrist are the three joints that give the most usual proportions.

    One of the user's `hands` sets the wrist. If it is the limb's second bone, it is a forearm.
    """
    segments = np.diff([*heads[limb], tips[limb[-1]]], axis=0)
    lengths = norm(segments)
    lengths[-1] = min(lengths[-1], lengths[:-1].max())  # the hand's skin may hold a sword
    along = running_sum(lengths)
    # Twist bones go straight on, and a zero-length bone has no direction.
    have_length = np.minimum(lengths[1:], lengths[:-1]) > NO_LENGTH * along[-1]
    bends = np.where(have_length, norm(np.diff(unit(segments), axis=0)), 0)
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

    wrists = [max(limb.index(hand), 2) for hand in hands if hand in limb] or range(len(along))
    options = (places for places in combinations(range(len(along)), 3) if places[2] in wrists)
    shoulder, elbow, wrist = min(options, key=misfit)
    hand = limb[wrist] if wrist < len(limb) else None
    return Arm(tuple(limb[:shoulder]), tuple(limb[shoulder:elbow]), tuple(limb[elbow:wrist]), hand)
