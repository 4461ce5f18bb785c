"""Legs, found as the limbs that reach the floor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...maths.rotations import apply, dot, from_axes, norm, transposed, unit
from .rig import Rig, carried, common_ancestor, lineage, subtrees

SOLE_POINTS = 5


@dataclass(frozen=True, eq=False)
class Leg:
    chain: tuple[int, ...]  # the bones that IK turns, from the top down
    foot: int | None  # keeps its own direction; with none, the chain ends in the toe point
    toe: int  # the last bone
    sole_bones: Ints  # (points,)
    sole_points: Floats  # (points, 3), each in its bone's space; the first is the toe point
    toe_height: float  # of the toe point above the sole, with the foot flat
    skinned: bool  # the sole points are on a mesh, not on bare bones
    hinge: Floats  # (3,): the axis that the leg bends about, in the space of the chain's first bone
    bends: Floats  # (joints,): each inner joint's usual angle about the hinge

    def sole(self, matrices: Floats) -> Floats:
        """(frames, points, 3) from (frames, bones, 4, 4)."""
        own = matrices[:, self.sole_bones, :3]
        return apply(own[..., :3], self.sole_points) + own[..., 3]


def find_limbs(parents: Ints, body: Flags, heads: Floats, lows: Floats) -> list[list[int]]:
    """The bones of each leg, from the top down.

    `heads` is (frames, bones, 3) and `lows` (frames, bones), each bone's lowest point; both are
    measured from the floor, on upright frames.
    """
    height = float(np.median(np.percentile(heads[:, body, 2], 75, axis=1)))
    touches = body & (np.percentile(lows, 15, axis=0) < 0.07 * height)
    below = subtrees(parents)
    tips = [int(bone) for bone in np.flatnonzero(touches) if (below[bone] & touches).sum() == 1]

    def length(line: list[int]) -> float:
        return float(norm(np.diff(heads[0, line], axis=0)).sum())

    ends: list[int] = []
    for tip in tips:  # toes of one foot part low down, and near their ends
        for index, end in enumerate(ends):
            fork, line = common_ancestor(parents, [tip, end]), lineage(parents, tip)
            low = np.median(heads[:, fork, 2]) < 0.3 * height
            if low and length(line[: line.index(fork) + 1]) < 0.4 * length(line):
                ends[index] = fork
                break
        else:
            ends.append(tip)

    def limbs_of(ends: list[int]) -> list[list[int]]:
        shared: Any = below[:, ends].sum(axis=1) > 1 if len(ends) > 1 else below[:, body].all(axis=1)
        return [[bone for bone in lineage(parents, end) if not shared[bone]][::-1] for end in ends]

    # Legs come in pairs. A tail that drags, or a body that lies on the floor, has no twin.
    limbs = [limb for limb in limbs_of(ends) if limb]
    paired = [limbs[index][-1] for index in _twinned([(len(limb), length(limb)) for limb in limbs])]
    limbs = [limb for limb in limbs_of(paired) if limb and np.median(heads[:, limb[0], 2]) > 0.1 * height]
    tops = heads[0, [limb[0] for limb in limbs]]
    for limb, top in zip(limbs, tops, strict=True):
        # A bone that starts where another leg starts is half of the pelvis.
        if len(limb) > 2 and (norm(tops - top) < 0.03 * height).sum() > 1:
            del limb[0]
    return limbs


def _twinned(builds: list[tuple[int, float]]) -> list[int]:
    """Which limbs, by their bone counts and lengths, have a twin."""
    unlike = np.array(
        [[abs(a - b) / 8 + abs(x - y) / max(x, y, 1e-30) for b, y in builds] for a, x in builds]
    )
    nearest = (unlike + np.diag([np.inf] * len(builds))).min(axis=1) if builds else np.zeros(0)
    twinned = np.flatnonzero(nearest < 0.3)
    odd_one = len(twinned) % 2 and nearest[twinned].max() > 2 * np.median(nearest[twinned]) + 1e-3
    return [int(each) for each in twinned if not odd_one or each != twinned[nearest[twinned].argmax()]]


def named_limb(rig: Rig, parents: Ints, top: int, toe: int) -> list[int]:
    line = lineage(parents, toe)
    if top not in line:
        raise RestrideError(
            f"Bone '{rig.names[toe]}' does not hang from '{rig.names[top]}', so they are not one leg. "
            "Correct the leg in the Character panel."
        )
    return line[: line.index(top) + 1][::-1]


def describe_leg(rig: Rig, parents: Ints, body: Flags, limb: list[int], poses: Floats) -> Leg:
    """`poses` is (frames, bones, 4, 4) on upright frames, with the floor at zero."""
    heights = np.percentile(poses[:, limb, 2, 3], 25, axis=0)
    size = max(float(heights.max()), 1e-9)

    # Twist segments, and shoulders that nobody keyed, never turn against their parents.
    axes = from_axes(poses[..., :3, 0], poses[..., :3, 1])
    swings = norm(apply(transposed(axes[:, parents[limb]]), axes[..., 1][:, limb]).std(axis=0)) + 1e-3

    def is_foot(place: int) -> bool:
        """It starts near the floor or, like a big boot, carries a part of the sole."""
        skin = carried(poses[:, limb[place]], rig.skin[limb[place]])[..., 2]
        treads = skin.size and np.percentile(skin.min(axis=1), 20) < 0.08 * size
        return bool(
            swings[place] > 0.05 * swings.max() and heights[place] < (0.45 if treads else 0.22) * size
        )

    ankle = next((place for place in range(2, len(limb)) if is_foot(place)), None)
    ankle = ankle or max(2, len(limb) - 1)
    chain, foot = limb[:ankle], limb[ankle] if ankle < len(limb) else None
    standing = np.flatnonzero(subtrees(parents)[chain[-1] if foot is None else foot] & body)
    bones, points, toe_height = _sole(rig, standing, limb, poses, size)
    end = carried(poses[:, bones[0]], points[:1])[:, 0] if foot is None else poses[:, foot, :3, 3]
    segments = unit(np.diff(np.concatenate([poses[..., :3, 3][:, chain], end[:, None]], axis=1), axis=1))
    stubs = min(max(_stubs(segments), int(np.argmax(swings > 0.03 * swings.max()))), max(len(chain) - 2, 0))
    chain, segments = chain[stubs:], segments[:, stubs:]
    top = from_axes(poses[:, chain[0], :3, 0], poses[:, chain[0], :3, 1])
    crosses = apply(transposed(top)[:, None], np.cross(segments[:, :-1], segments[:, 1:]))
    hinge, bends = np.array([1.0, 0.0, 0.0]), np.zeros(len(chain) - 1)
    if crosses.size and norm(crosses).max() > 0.02:
        hinge = np.linalg.svd(crosses.reshape(-1, 3), full_matrices=False)[2][0]
        bends = np.arctan2(crosses @ hinge, dot(segments[:, :-1], segments[:, 1:])).mean(axis=0)
    return Leg(
        tuple(chain),
        foot,
        limb[-1],
        bones,
        points,
        toe_height,
        any(len(rig.skin[bone]) for bone in standing),
        hinge,
        bends,
    )


def _stubs(segments: Floats) -> int:
    """How many of the first (frames, segments, 3) stick out of the plane in which the lowest knee bends."""
    crosses = np.cross(segments[:, :-1], segments[:, 1:])
    knees = np.flatnonzero(norm(crosses).mean(axis=0) > 0.1)
    if not len(knees):
        return 0
    across = (
        np.abs(dot(segments, crosses[:, knees[-1], None])).sum(axis=0) / norm(crosses[:, knees[-1]]).sum()
    )
    return int(np.flatnonzero(across > 0.5).max(initial=-1)) + 1 if across[knees[-1] :].max() <= 0.5 else 0


def _sole(rig: Rig, bones: Ints, limb: list[int], poses: Floats, size: float) -> tuple[Ints, Floats, float]:
    """Toe point, tip, heel and other low points, from the frame on which the foot stands flattest."""
    owners = np.concatenate([np.full(len(rig.reach_points(bone)), bone) for bone in bones])
    world = np.concatenate([carried(poses[:, bone], rig.reach_points(bone)) for bone in bones], axis=1)
    heights = world[..., 2]
    # Of the frames with this foot down, one that is typical: a heel or toe pressed into the floor is not.
    down = np.argsort(heights.min(axis=1) + heights.mean(axis=1), kind="stable")[: max(1, len(poses) // 3)]
    flat = down[norm(heights[down] - np.median(heights[down], axis=0)).argmin()]
    world, pose = world[flat], poses[flat]
    floor = world[:, 2].min()
    ankle, ball = pose[bones[np.isin(bones, limb)][0], :3, 3], pose[limb[-1], :3, 3]
    low = np.flatnonzero(world[:, 2] < floor + 0.04 * size)
    tip = low[norm(world[low, :2] - ankle[:2]).argmax()]
    heel = low[norm(world[low, :2] - world[tip, :2]).argmax()]
    skinned = any(len(rig.skin[bone]) for bone in bones)
    if ball[2] < floor + 0.05 * size:
        toe = (limb[-1], ball)
    elif skinned:
        middle = world[low].mean(axis=0)
        toe = (owners[low[norm(world[low] - middle).argmin()]], middle)
    else:
        toe = (owners[tip], world[tip])
    marks = [toe, (owners[tip], world[tip]), (owners[heel], world[heel])]
    if not skinned and ankle[2] < floor + 0.2 * size:  # bare bones have no heel, so put one under the ankle
        marks[2] = (bones[np.isin(bones, limb)][0], np.array([*ankle[:2], floor]))
    lowest = min(at[2] for _, at in marks)
    # A boot that points down touches with its cap, which none of those three is near.
    covered = heights[:, [tip, heel]].min(axis=1)
    for _ in range(SOLE_POINTS - len(marks)):
        deeper = np.maximum(covered[:, None] - heights, 0)[heights.min(axis=1) < floor + 0.05 * size].sum(
            axis=0
        )
        extra = deeper.argmax() if skinned and deeper.any() else tip
        marks.append((owners[extra], world[extra]))
        covered = np.minimum(covered, heights[:, extra])
    points = [
        np.linalg.lstsq(pose[bone, :3, :3], at - pose[bone, :3, 3], rcond=None)[0] for bone, at in marks
    ]
    return np.array([bone for bone, _ in marks]), np.array(points), float(toe[1][2] - lowest)
