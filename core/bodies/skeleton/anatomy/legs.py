"""One leg: the bones that IK turns, its foot, its sole and the way it bends."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....arrays import Flags, Floats, Ints
from ....maths.rotations import apply, between, dot, norm, transposed, unit
from ..poses import UP
from ..rig import Rig, axes_of, carried, subtrees, turning_of

SOLE_POINTS = 5
TOE_POINT, TIP, HEEL = 0, 1, 2  # the first of them. The toe point is the one that the foot rolls on
LOW_PERCENTILE = 25  # of a joint's heights: how low it comes
# Lengths are shares of the height of the leg's highest joint.
ANKLE_HEIGHT, BOOT_HEIGHT = 0.22, 0.45  # how high a foot's bone may start, and one that carries the sole
TREADS = 0.08  # skin this near the floor is a part of the sole
BOOT_SHARE = 0.45  # of the longest footprint below it: a bone with less only ends on the floor, like a shank
TREADING_PERCENTILE = 80  # of a footprint's lengths over the frames
SOLE_DEPTH = 0.04  # above the lowest point: the layer in which the toe's tip and the heel are looked for
TIPTOE = 0.7  # of the sole's length at rest: a foot that has less of it on the floor is not flat
STEEPEST_TIPTOE = 1.0  # radians from the rest pose: if the foot differs more, that pose does not stand on it
BALL_HEIGHT = 0.05  # a last joint that is lower is the point on which the foot rolls
TOE_JOINT_HEIGHT = 0.11  # likewise, in a skinned foot that has a bone for its toes
STIFF = 0.04  # of the turning of the leg's liveliest joint: less is a twist segment or an unkeyed shoulder
ALIKE = 0.03  # the share by which the bones of a left and a right leg may differ in length
BENT, STRAIGHT = 0.1, 0.02  # the sines of the least angles at which a joint is a knee, and has a hinge
STILL, ROCKING = 1e-4, 0.2  # a foot that moves less, and the slope at which it is then tried
GIVE, STIFF_GIVE = 0.25, 0.4  # of the leg's length: for a loose foot, and for a leg of one bone
ACROSS = 0.5  # the sine of the angle by which a stub sticks out of the knee's plane


@dataclass(frozen=True, eq=False)
class Leg:
    chain: tuple[int, ...]  # the bones that IK turns, from the top down
    foot: int | None  # keeps its own direction; with none, the chain ends in the toe point
    toe: int  # the last bone
    sole_bones: Ints  # (points,)
    sole_points: Floats  # (points, 3), each in its bone's space; the first is the toe point
    toe_height: float  # of the toe point above the sole, with the foot flat
    up: Floats  # (3,): the vertical while the foot is flat, in the space of the foot or else the last bone
    skinned: bool  # the sole points are on a mesh, not on bare bones
    hinge: Floats  # (3,): the axis that the leg bends about, in the space of the chain's first bone
    bends: Floats  # (joints,): each inner joint's usual angle about the hinge
    # How far the foot may part from the leg, if it does not hang from it in the armature. A leg of one bone
    # cannot bend, so it may slide this far in its socket instead.
    give: float

    def sole(self, matrices: Floats) -> Floats:
        """(frames, points, 3) from (frames, bones, 4, 4)."""
        own = matrices[:, self.sole_bones, :3]
        return apply(own[..., :3], self.sole_points) + own[..., 3]


class _Sole(NamedTuple):
    bones: Ints
    points: Floats
    toe_height: float
    up: Floats


def describe_legs(rig: Rig, parents: Ints, body: Flags, limbs: list[list[int]], poses: Floats) -> list[Leg]:
    """A `Leg` for each limb, from (frames, bones, 4, 4) upright `poses` with the floor at zero.

    Legs of like bones have their ankles in the same place, however differently the clips move them.
    """
    ankles = [_ankle(rig, parents, body, limb, poses) for limb in limbs]
    lengths = [np.median(norm(np.diff(poses[..., :3, 3][:, limb], axis=1)), axis=0) for limb in limbs]

    def shared_ankle(own: Floats) -> int:
        """The highest of those that this leg leads down to by bones of the same lengths."""
        return min(
            ankle
            for ankle, other in zip(ankles, lengths, strict=True)
            if len(own[:ankle]) == len(other[:ankle]) and np.allclose(own[:ankle], other[:ankle], ALIKE, 0)
        )

    return [
        _describe(rig, parents, body, limb, shared_ankle(own), poses)
        for limb, own in zip(limbs, lengths, strict=True)
    ]


def _heights(limb: list[int], poses: Floats) -> tuple[Floats, float]:
    """How low each of the limb's joints comes, and the greatest of those."""
    heights = np.percentile(poses[:, limb, 2, 3], LOW_PERCENTILE, axis=0)
    return heights, max(float(heights.max()), 1e-9)


def _jointed(parents: Ints, limb: list[int], poses: Floats) -> Flags:
    """Which of the limb's bones turn against their parents."""
    turning = turning_of(poses, parents)[limb] + 1e-3
    return turning > STIFF * turning.max()


def _under(parents: Ints, body: Flags, bone: int) -> list[int]:
    """The bone, and then those of the body that hang from it."""
    return [bone, *np.flatnonzero(subtrees(parents)[bone] & body).tolist()]


def _ankle(rig: Rig, parents: Ints, body: Flags, limb: list[int], poses: Floats) -> int:
    """The place of the foot in the limb. It is past the end if the limb has no bone for one."""
    (heights, size), jointed = _heights(limb, poses), _jointed(parents, limb, poses)

    def is_foot(place: int) -> bool:
        """It starts near the floor or, like a big boot, carries a part of the sole."""
        bones = [bone for bone in _under(parents, body, limb[place]) if len(rig.skin[bone]) and place > 1]
        prints = [_footprint(carried(poses[:, bone], rig.skin[bone]), size) for bone in bones]
        is_boot = bool(prints) and prints[0] > BOOT_SHARE * max(prints)
        highest = BOOT_HEIGHT if is_boot else ANKLE_HEIGHT
        return bool(jointed[place] and heights[place:].max() < highest * size)

    return next(filter(is_foot, range(1, len(limb))), max(2, len(limb) - 1))


def _describe(rig: Rig, parents: Ints, body: Flags, limb: list[int], ankle: int, poses: Floats) -> Leg:
    (_, size), jointed = _heights(limb, poses), _jointed(parents, limb, poses)
    chain, foot = limb[:ankle], limb[ankle] if ankle < len(limb) else None
    standing = np.unique(_under(parents, body, limb[min(ankle, len(limb) - 1)]))
    sole = _sole(rig, standing, limb, poses, size)
    end = carried(poses[:, sole.bones[0]], sole.points[:1])[:, 0] if foot is None else poses[:, foot, :3, 3]
    joints = np.concatenate([poses[..., :3, 3][:, chain], end[:, None]], axis=1)
    segments = unit(np.diff(joints, axis=1))
    # IK leaves out the first bones if they stick out sideways or never turn, but keeps two.
    stubs = min(max(_stubs(segments), int(jointed.argmax())), max(len(chain) - 2, 0))
    hinge, bends = hinge_of(axes_of(poses[:, chain[stubs]]), segments[:, stubs:])
    skinned = any(len(rig.skin[bone]) for bone in standing)
    is_loose = foot is not None and rig.parents[foot] != parents[foot] and not rig.driven[foot]
    share = GIVE if is_loose else 0.0
    if len(limb) == 1:
        share = STIFF_GIVE
    give = share * float(np.median(norm(np.diff(joints[:, stubs:], axis=1)).sum(axis=1)))
    return Leg(tuple(chain[stubs:]), foot, limb[-1], *sole, skinned, hinge, bends, give)


def _footprint(skin: Floats, size: float) -> float:
    """The length of what a (frames, points, 3) skin has on the floor while it is down."""
    treads = skin[..., 2:] < TREADS * size
    most, least = (np.max(side * skin[..., :2], 1, where=treads, initial=-np.inf) for side in (1, -1))
    return float(np.percentile(norm(np.maximum(most + least, 0)), TREADING_PERCENTILE))


def hinge_of(top: Floats, segments: Floats) -> tuple[Floats, Floats]:
    """A limb's `hinge` and `bends`, from its top's (frames, 3, 3) axes and its segments' directions."""
    crosses = apply(transposed(top)[:, None], np.cross(segments[:, :-1], segments[:, 1:]))
    if not crosses.size or norm(crosses).max() < STRAIGHT:
        return np.array([1.0, 0.0, 0.0]), np.zeros(crosses.shape[1])
    hinge = np.linalg.svd(crosses.reshape(-1, 3), full_matrices=False)[2][0]
    return hinge, np.arctan2(crosses @ hinge, dot(segments[:, :-1], segments[:, 1:])).mean(axis=0)


def _stubs(segments: Floats) -> int:
    """How many of the first (frames, segments, 3) stick out of the plane in which the lowest knee bends."""
    crosses = np.cross(segments[:, :-1], segments[:, 1:])
    knees = np.flatnonzero(norm(crosses).mean(axis=0) > BENT)
    if not len(knees):
        return 0
    normals = crosses[:, knees[-1]]
    sticks_out = np.abs(dot(segments, normals[:, None])).sum(axis=0) > ACROSS * norm(normals).sum()
    return 0 if sticks_out[knees[-1] :].any() else int(np.flatnonzero(sticks_out).max(initial=-1)) + 1


def _points_of(rig: Rig, bones: Ints, poses: Floats) -> Floats:
    """(frames, points, 3): these bones' skin, or their ends, in (frames, bones, 4, 4) poses."""
    return np.concatenate([carried(poses[:, bone], rig.reach_points(bone)) for bone in bones], axis=1)


def _treading(points: Floats, ankle: Floats, size: float) -> tuple[Ints, int, int]:
    """Which of a foot's (points, 3) are on the floor, and which of those are its tip and its heel."""
    low = np.flatnonzero(points[:, 2] < points[:, 2].min() + SOLE_DEPTH * size)
    tip = low[norm(points[low, :2] - ankle[:2]).argmax()]
    heel = low[norm(points[low, :2] - points[tip, :2]).argmax()]
    return low, tip, heel


def _flat_pose(rig: Rig, bones: Ints, limb: list[int], pose: Floats, size: float) -> Floats:
    """(bones, 4, 4): `pose`, in which the foot is down, or the rest pose if it is only on tiptoe there.

    Clips that only run or fight may never put a heel down, but a skin is modelled with its soles flat.
    """
    if rig.rest is None:
        return pose
    foot = next(bone for bone in limb if bone in bones)
    along_the_leg = rig.rest[limb[0], :3, 3] - rig.rest[foot, :3, 3]
    axis = np.abs(along_the_leg).argmax()  # one of the armature's own axes is up
    scale = norm(pose[foot, :3, 1]) / norm(rig.rest[foot, :3, 1])
    rest = rig.rest.copy()
    rest[:, :3] = scale * between(np.sign(along_the_leg[axis]) * np.eye(3)[axis], UP) @ rest[:, :3]
    posed, resting = _points_of(rig, bones, np.stack([pose, rest]))
    rest[:, 2, 3] += posed[:, 2].min() - resting[:, 2].min()

    def sole_length(points: Floats, ankle: Floats) -> float:
        _, tip, heel = _treading(points, ankle, size)
        return float(norm(points[tip] - points[heel]))

    is_on_tiptoe = sole_length(posed, pose[foot, :3, 3]) < TIPTOE * sole_length(resting, rest[foot, :3, 3])
    posed_up, resting_up = axes_of(np.stack([pose[foot], rest[foot]]))[:, 2]  # in the foot's own space
    return rest if is_on_tiptoe and dot(posed_up, resting_up) > np.cos(STEEPEST_TIPTOE) else pose


def _sole(rig: Rig, bones: Ints, limb: list[int], poses: Floats, size: float) -> _Sole:
    """Toe point, tip, heel and other low points of these bones, from a pose in which the foot is flat."""
    owners = np.concatenate([np.full(len(rig.reach_points(bone)), bone) for bone in bones])
    heights = _points_of(rig, bones, poses)[..., 2]
    # Of the frames with this foot down, one that is typical: a heel or toe pressed into the floor is not.
    down = np.argsort(heights.min(axis=1) + heights.mean(axis=1), kind="stable")[: max(1, len(poses) // 3)]
    pose = poses[down[norm(heights[down] - np.median(heights[down], axis=0)).argmin()]]
    skinned = any(len(rig.skin[bone]) for bone in bones)
    first = next(bone for bone in limb if bone in bones)
    if skinned and first != limb[0]:
        pose = _flat_pose(rig, bones, limb, pose, size)
    [world] = _points_of(rig, bones, pose[None])
    floor, ankle, ball = world[:, 2].min(), pose[first, :3, 3], pose[limb[-1], :3, 3]
    low, tip, heel = _treading(world, ankle, size)
    marks = [(owners[point], world[point]) for point in (tip, tip, heel)]  # each a bone, and a world place
    if ball[2] < floor + (TOE_JOINT_HEIGHT if skinned and limb[-1] != first else BALL_HEIGHT) * size:
        marks[TOE_POINT] = (limb[-1], ball)
    elif skinned:
        middle = world[low].mean(axis=0)
        marks[TOE_POINT] = (owners[low[norm(world[low] - middle).argmin()]], middle)
    if not skinned and ankle[2] < floor + ANKLE_HEIGHT * size:  # bare bones have no heel
        marks[HEEL] = (first, np.array([*ankle[:2], floor]))
    toe_height = marks[TOE_POINT][1][2] - min(at[2] for _, at in marks)
    # A boot that points down touches with its cap, which none of those three is near.
    touching = heights[heights.min(axis=1) < floor + BALL_HEIGHT * size]
    if np.ptp(heights, axis=0).max() < STILL * size:  # it is never seen to roll, so it is rocked both ways
        touching = world[:, 2] + np.outer([ROCKING, -ROCKING], dot(world, unit(world[tip] - world[heel])))
    covered = touching[:, [tip, heel]].min(axis=1)
    for _ in range(SOLE_POINTS - len(marks)):
        deeper = np.maximum(covered[:, None] - touching, 0).sum(axis=0)
        extra = deeper.argmax() if skinned and deeper.any() else tip
        marks.append((owners[extra], world[extra]))
        covered = np.minimum(covered, touching[:, extra])
    points = [np.linalg.pinv(pose[bone, :3, :3]) @ (at - pose[bone, :3, 3]) for bone, at in marks]
    return _Sole(
        np.array([bone for bone, _ in marks]), np.array(points), float(toe_height), axes_of(pose[first])[2]
    )
