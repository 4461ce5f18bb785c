"""Hips, legs, facing, size and floor, from structure and motion. No bone's name is read."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ....analysis.strokes import swing_signs
from ....arrays import Flags, Floats, Ints
from ....errors import RestrideError
from ....maths.rotations import dot, from_axes, norm, transposed, turned, unit
from ..rig import MOMENT, Rig, Survey, axes_of, common_ancestor, lineage, subtrees, turning_of
from .hierarchy import body_hierarchy
from .legs import HEEL, LOW_PERCENTILE, TIP, TOE_POINT, Leg, describe_legs
from .limbs import Stance, find_stance

MOST_MARKERS = 28
# Lengths are in body sizes.
MARKER_GAP = 0.1
LOW_HIPS = 0.5  # of the height of the legs' tops: lower hips are a root bone
ROOT_HEIGHT = 0.05  # of that of its only child: likewise, with no legs
CLEARANCE = 0.1  # the most that bare bones can be inside their feet
HIGHEST_FLIGHT = 4.0  # a body with no legs that stays no higher above its origin flies or floats there
LANDED = 5  # the percentile of its lowest heights that is a hopper's floor
DEEP_TAIL, LONGEST_TOE = 0.05, 0.3  # how far below its head a toe's invented tail is
FLAT_FOOT, STEEP_TOE = 0.55, 0.8  # sines of the slopes of the foot, and of such a tail
MIRRORED = 0.05  # how far the tops of two legs may be from each other's mirror images
LOPSIDED = 4 * MIRRORED  # legs that are further from those have no line of symmetry
# The weights of what tells the front of a body. The last is for Blender's convention of facing -Y.
STEP_VOTE, TOE_VOTE, KNEE_VOTE, TRUNK_VOTE, CONVENTION_VOTE = 3.0, 1.5, 0.7, 0.5, 0.3
TOE_LENGTH, KNEE_LENGTH, TRUNK_LENGTH = 0.06, 0.08, 0.2  # at which those three count nearly in full
TRAVELLING = 0.1  # body sizes a second: a faster body with no legs faces the way that it goes


@dataclass(frozen=True)
class Overrides:
    """The user's corrections to the detected anatomy. None leaves a part to detection."""

    hips: str | None = None
    legs: tuple[tuple[str, str], ...] | None = None  # top bone and toe bone
    size: float | None = None
    facing: float = 0.0  # radians added to the detected facing
    ignored: tuple[str, ...] = ()  # bones that, with those below them, do not count in the pose distance
    chest: str | None = None
    head: str | None = None  # "" for none
    hands: tuple[str, ...] | None = None  # the last bone of each arm
    tail: str | None = None  # its last bone; "" for none

    def without_bones(self) -> "Overrides":
        """With every part of the body left to detection."""
        return Overrides(size=self.size, facing=self.facing, ignored=self.ignored)


@dataclass(frozen=True, eq=False)
class Anatomy:
    parents: Ints  # (bones,): how the bones hang together in motion
    body: Flags  # (bones,): False for roots, props and helpers
    hips: int
    centre: tuple[int, ...]  # the bones whose heads the track follows: the hips, unless they are on the floor
    legs: tuple[Leg, ...]  # hind legs first, left before right
    trunk: tuple[int, ...]
    ahead: Floats  # (trunk bones, 3, 3): their rotations while the body faces +X
    stand: Floats  # (bones, 4, 4): the mean upright pose, facing +X, with the hips above the origin
    turning: Floats  # (bones,): see `turning_of`
    markers: Ints  # bones whose heads cover the body evenly
    size: float
    floor: float  # the usual height of the lowest point of the soles
    clearance: float  # how far that is above the ground: bare bones run inside the feet, and flyers fly


def facing(poses: Floats, trunk: tuple[int, ...], ahead: Floats) -> Floats:
    """(frames,): the yaw that best takes the trunk from `ahead` to its place in `poses`; unwrapped."""
    fit = (axes_of(poses[:, list(trunk)]) @ transposed(ahead)).sum(axis=1)
    return np.unwrap(np.arctan2(fit[:, 1, 0] - fit[:, 0, 1], fit[:, 0, 0] + fit[:, 1, 1]))


def detect(rig: Rig, survey: Survey, overrides: Overrides) -> Anatomy:
    """The rig's anatomy. If a mostly unskinned rig shows no legs, it is tried again without its skin."""
    anatomy = _detect(rig, survey, overrides)
    if anatomy.legs or rig.is_bare or rig.deforms.mean() > 0.5:
        return anatomy
    # The only mesh may be a hat on bare bones.
    bare = replace(rig, deforms=np.ones_like(rig.deforms), skin=(np.zeros((0, 3)),) * len(rig.names))
    second = _detect(bare, survey, overrides)
    return second if second.legs else anatomy


def _bone(rig: Rig, name: str) -> int:
    if name not in rig.names:
        raise RestrideError(f"The armature has no bone '{name}'. Correct it in the Character panel.")
    return rig.names.index(name)


def _named_limb(rig: Rig, parents: Ints, top: str, toe: str) -> list[int]:
    line = lineage(parents, _bone(rig, toe))
    if _bone(rig, top) not in line:
        raise RestrideError(
            f"Bone '{toe}' does not hang from '{top}', so they are not one leg. "
            "Correct the leg in the Character panel."
        )
    return line[: line.index(_bone(rig, top)) + 1][::-1]


def _detect(rig: Rig, survey: Survey, overrides: Overrides) -> Anatomy:
    parents, body = body_hierarchy(rig, survey.poses if survey.trials is None else survey.trials)
    stance = find_stance(rig, parents, body, survey)
    if overrides.legs is not None:
        stance = replace(stance, limbs=[_named_limb(rig, parents, *leg) for leg in overrides.legs])
    world, below = survey.poses[stance.upright].astype(float), subtrees(parents)
    in_legs = below[[limb[0] for limb in stance.limbs]].any(axis=0)
    in_legs &= body | np.isin(np.arange(len(body)), [bone for limb in stance.limbs for bone in limb])
    rig = _without_invented_tails(rig, parents, in_legs, world, survey.stage)
    floors = rig.lowest(world)[:, in_legs if in_legs.any() else body].min(axis=1)
    poses = world.copy()
    poses[..., 2, 3] -= floors[:, None]
    heads = poses[..., :3, 3]

    legs = describe_legs(rig, parents, in_legs, stance.limbs, poses)
    tops = [leg.chain[0] for leg in legs]
    hips = _bone(rig, overrides.hips) if overrides.hips else _hips(parents, body, tops, heads)
    is_low = tops and np.median(heads[:, hips, 2]) < LOW_HIPS * np.median(heads[:, tops, 2])
    centre = tuple(tops) if is_low and not overrides.hips else (hips,)
    above = {bone for top in tops for bone in lineage(parents, top)[1:]} - set(lineage(parents, hips))
    trunk = (hips, *sorted(above))

    soles = [leg.sole(world)[..., 2].min(axis=1) for leg in legs]
    floor = float(np.median(np.min(soles, axis=0)) if legs else np.percentile(floors, LANDED))
    height = float(np.median(world[:, list(centre), 2, 3].mean(axis=1))) - floor
    if not legs:  # the hips of a snake are on the floor
        span = norm(np.ptp(heads[0, body], axis=0)) or rig.lengths.max() * norm(poses[0, hips, :3, 1])
        height = max(height, float(span) / 2)
    clearance = _clearance(legs, floor - survey.stage, height)

    first = axes_of(poses[0, list(trunk)])
    yaw = facing(poses, trunk, first)
    forward = _forward(legs, hips, survey, stance, yaw, height) + overrides.facing
    stand = _mean_pose(poses, hips, yaw + forward)
    ignored = below[[rig.names.index(name) for name in overrides.ignored if name in rig.names]].any(axis=0)
    return Anatomy(
        parents=parents,
        body=body,
        hips=hips,
        centre=centre,
        legs=_in_order(legs, stand[:, :3, 3]),
        trunk=trunk,
        ahead=transposed(turned(transposed(first), -forward)),
        stand=stand,
        turning=turning_of(survey.poses, parents),
        markers=_markers(stand[:, :3, 3], body & ~ignored, hips, height),
        size=overrides.size or height + clearance,
        floor=floor,
        clearance=clearance,
    )


def _clearance(legs: list[Leg], above_stage: float, height: float) -> float:
    """`Anatomy.clearance`: the body's lowest height above its stage, if bare bones or flight explain it."""
    if any(leg.skinned for leg in legs):
        return 0.0
    most = CLEARANCE if legs else HIGHEST_FLIGHT
    return above_stage if 0 < above_stage < most * height else 0.0


def _without_invented_tails(rig: Rig, parents: Ints, in_legs: Flags, poses: Floats, stage: float) -> Rig:
    """The rig, with no length for each last bone of a leg whose tail cannot be a part of the sole.

    FBX and glTF have joints and no bones, so an importer guesses those tails. A tail is no sole if it points
    down from a toe, or from a joint that already stands on the stage.
    """
    if not rig.is_bare or not in_legs.any():
        return rig
    heads = poses[..., :3, 3]
    lows = np.percentile(rig.lowest(poses), LOW_PERCENTILE, axis=0)
    joints = np.percentile(heads[..., 2], LOW_PERCENTILE, axis=0)
    size, depths = joints[in_legs].max() - lows[in_legs].min(), joints - lows
    leaves = in_legs & ~np.isin(np.arange(len(parents)), rig.parents)
    parent_slope = np.median(-unit(heads - heads[:, parents])[..., 2], axis=0)
    tail_slope = np.median(-unit(poses[..., :3, 1])[..., 2], axis=0)
    is_toe = (parent_slope < FLAT_FOOT) & (tail_slope > STEEP_TOE)
    on_stage = np.abs(joints - stage) < DEEP_TAIL * size
    invented = leaves & (depths > DEEP_TAIL * size) & (depths < LONGEST_TOE * size) & (is_toe | on_stage)
    return replace(rig, lengths=np.where(invented, 0, rig.lengths))


def _hips(parents: Ints, body: Flags, tops: list[int], heads: Floats) -> int:
    if tops and (fork := common_ancestor(parents, [int(parents[top]) for top in tops])) >= 0:
        return fork
    # With no legs to go by: the top of the body, past any root that stays on the floor.
    bone = common_ancestor(parents, np.flatnonzero(body).tolist())
    children, heights = np.flatnonzero(body & (parents == bone)), np.median(heads[..., 2], axis=0)
    if len(children) == 1 and heights[bone] < ROOT_HEIGHT * heights[children[0]]:
        return int(children[0])
    return bone


def _forward(legs: list[Leg], hips: int, survey: Survey, stance: Stance, yaw: Floats, size: float) -> float:
    """The angle at which the body faces when `yaw`, which is that of the upright frames, is zero."""
    poses, later = survey.poses[stance.upright], survey.later[stance.upright]
    heads, moved = poses[..., :3, 3], (later - poses)[:, hips, :3, 3]

    def seen(vectors: Floats) -> Floats:
        """(frames, ..., 2): these world vectors from above, with each frame's `yaw` taken out."""
        return turned(vectors[..., :2], -yaw.reshape(-1, *[1] * (vectors.ndim - 2)))

    def vote(offsets: Floats, length: float) -> Floats:
        mean = seen(offsets).mean(axis=(0, 1)) / size
        return unit(mean) * np.tanh(norm(mean) / length)

    convention = seen(np.tile([0, -1.0], (len(yaw), 1))).mean(axis=0)
    if not legs:
        # A snake's head sways, so take the mean move of all its bones.
        travel = seen((later - poses)[..., :3, 3].mean(axis=1)).mean(axis=0)
        way = travel if norm(travel) > TRAVELLING * MOMENT * size else convention
        return float(np.arctan2(way[1], way[0]))
    soles, next_soles = (np.stack([leg.sole(each) for leg in legs], axis=1) for each in (poses, later))
    steps = (next_soles - soles).mean(axis=2) - moved[:, None] * [1, 1, 0]
    heights = (soles[..., 2].min(axis=2) + soles[..., 2].mean(axis=2)) / 2
    clips, stepping = survey.clip[stance.upright], stance.stepping[stance.upright]
    pushes, total = np.zeros(2), 1e-9
    for clip in np.unique(clips[stepping > 0]):  # each votes for the way that its lifted feet swing
        own = clips == clip
        swings = swing_signs(heights[own], steps[own, :, 2], size)[..., None] * seen(steps)[own]
        pushes += stepping[own][0] ** 3 * unit(swings.mean(axis=(0, 1)))
        total += stepping[own][0]
    tops, knees = (heads[:, [leg.chain[end] for leg in legs]] for end in (0, -1))
    ankles = heads[:, [leg.chain[-1] if leg.foot is None else leg.foot for leg in legs]]
    has_feet = all(leg.foot is not None for leg in legs)
    votes = STEP_VOTE * pushes / total + CONVENTION_VOTE * convention
    if has_feet:
        votes += TOE_VOTE * vote(soles[:, :, [TIP, HEEL]].mean(axis=2) - ankles, TOE_LENGTH)
    if len(legs) != 2:
        votes += TRUNK_VOTE * vote(tops - heads[:, hips, None], TRUNK_LENGTH)
    elif all(len(leg.chain) > 1 for leg in legs):
        ends = ankles if has_feet else soles[:, :, TOE_POINT]
        votes += KNEE_VOTE * vote(knees - (tops + ends) / 2, KNEE_LENGTH)
    axes = _mirror_lines(seen(tops - heads[:, hips, None]).mean(axis=0), size)
    way = max([*axes, *-axes], key=lambda axis: float(dot(axis, votes))) if len(axes) else votes
    return float(np.arctan2(way[1], way[0]))


def _mirror_lines(tops: Floats, size: float) -> Floats:
    """(lines, 2): the directions of those in which the (legs, 2) tops are each other's mirror images."""
    tops = tops - tops.mean(axis=0)
    normals = [unit(a - b) for a, b in combinations(tops, 2) if norm(a - b) > MIRRORED * size]
    images = [tops - 2 * np.outer(tops @ normal, normal) for normal in normals]
    gaps = np.array([norm(image[:, None] - tops).min(axis=1).max() for image in images])
    best = gaps < min(gaps.min(initial=np.inf) + MIRRORED * size / 2, LOPSIDED * size)
    return turned(np.reshape(normals, (-1, 2))[best], np.pi / 2)


def _mean_pose(poses: Floats, hips: int, yaw: Floats) -> Floats:
    """(bones, 4, 4) of (frames, bones, 4, 4), each turned back by its `yaw` about the hips."""
    columns = transposed(poses[..., :3, :]).copy()
    columns[:, :, 3, :2] -= poses[:, hips, None, :2, 3]
    mean = turned(columns, -yaw[:, None, None]).mean(axis=0)
    stand = np.tile(np.eye(4), (len(mean), 1, 1))
    stand[:, :3, :3] = from_axes(mean[:, 0], mean[:, 1]) * np.median(norm(columns[:, :, None, :3]), axis=0)
    stand[:, :3, 3] = mean[:, 3]
    return stand


def _in_order(legs: list[Leg], heads: Floats) -> tuple[Leg, ...]:
    """In pairs from back to front, each with its left leg first."""
    legs = sorted(legs, key=lambda leg: heads[list(leg.chain), 0].mean())
    pairs = (legs[first : first + 2] for first in range(0, len(legs), 2))
    return tuple(leg for pair in pairs for leg in sorted(pair, key=lambda leg: -heads[leg.chain[-1], 1]))


def _markers(heads: Floats, body: Flags, hips: int, size: float) -> Ints:
    """Each next marker is the joint furthest from those before, so thirty finger bones count as one hand."""
    chosen, gaps = [hips], np.where(body, norm(heads - heads[hips]), 0)
    while len(chosen) < MOST_MARKERS and gaps.max() > MARKER_GAP * size:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, norm(heads - heads[chosen[-1]]))
    return np.array(sorted(chosen))
