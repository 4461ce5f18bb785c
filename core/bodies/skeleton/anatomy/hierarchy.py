"""Which bones make up the body and how they hang together, whatever the armature's own parents say.

Rigs park paws under the root, hang hips from a bone that stays behind, and put helpers in between.
What counts is which joints hold together in motion.
"""

from functools import cached_property
from itertools import pairwise

import numpy as np

from ....arrays import Flags, Floats, Ints
from ....maths.rotations import apply, norm, transposed
from ....maths.sampling import scattered
from ..rig import Rig, axes_of, carried, lineage, subtrees, turning_of

# Lengths are in extents: the width of the body, without what sticks far out.
LOOSE = 0.04  # how far a joint may wander in its parent's space
SKIN_SLACK = 3  # times that, with skin on both sides: cartoon limbs slide about in their joints
WANDER_WEIGHT = 3  # of a joint's wandering, against its gap, in choosing what holds it
ADOPTED = 0.25  # the worst fit at which a loose part joins the body
ATTACHED = 0.15  # a part whose skin stays this near the body joins it, however it wanders
BESIDE = 0.3  # from a joint to the trunk's nearest vertex; a box has none in the middle of a side
SWING = 0.05  # radians of turning
CONTROL_RIG = 0.25  # the share of driven deforming bones from which no other bone is part of the body
SIZEABLE = 0.3  # of the largest part: what may be the trunk
ON_THE_FLOOR = 0.1  # above the body's lowest point
RIGID = 0.02  # a control that keeps this near to a bone goes with it
TURN_WEIGHT, GAP_WEIGHT = 0.3, 0.3  # of a control's turning, in radians, and its gap, in choosing its bone
WIDTH_PERCENTILE = 75  # of the joints' distances from their middle: half an extent
FIRM = LOOSE / 4  # a joint that wanders less is fixed to its holder
TWIN = 0.01  # of a bone's length: how far the ends of another are from its own
TIE_BREAK = 1e-3  # the weight of a preference that only decides between equal fits
KEYED = 1e-3  # of the largest number in a control's matrix: one whose numbers change more has keys
COMPARED_POSES, COMPARED_POINTS = 9, 24


class _Joints:
    def __init__(self, rig: Rig, poses: Floats) -> None:
        self.rig, self.poses = rig, poses
        self.heads, self.axes = poses[..., :3, 3], axes_of(poses)
        heads = self.heads[:, rig.deforms]
        radii = np.percentile(norm(heads - np.median(heads, axis=1, keepdims=True)), WIDTH_PERCENTILE, axis=1)
        self.extent = max(2 * float(np.median(radii)), 1e-9)

    def wander(self, bone: int, holders: Ints | list[int]) -> Floats:
        """(holders,): how far the bone's head moves about in the space of each."""
        offsets = self.heads[:, bone, None] - self.heads[:, holders]
        # A joint may follow its holder's stretch, or only its turn.
        spaces = (transposed(self.axes[:, holders]), self._unstretched[:, holders])
        return np.min([norm(apply(space, offsets).std(axis=0)) for space in spaces], axis=0) / self.extent

    @cached_property
    def _unstretched(self) -> Floats:
        """(frames, bones, 3, 3) from the world to each bone's space, at its usual scale."""
        linear = self.poses[..., :3, :3].astype(float)
        scales = np.median(norm(transposed(linear)).mean(axis=-1), axis=0)[:, None, None] + 1e-30
        return np.linalg.inv(linear / scales + 1e-6 * np.eye(3))

    def gaps(self, bone: int, points: Floats, holders: Ints) -> Floats:
        """(holders,): how near to the skin of each the nearest of a bone's (points, 3) usually is."""
        own = carried(self._some_poses[:, bone], points)[:, :, None]
        gaps = [norm(self.skins[holder][:, None] - own).min(axis=(1, 2)) for holder in holders]
        return np.median(gaps, axis=1) / self.extent

    def outside(self, bone: int, holders: Ints) -> Floats:
        """(holders,): how far the bone's head usually is from the box around each one's skin.

        A joint may be deep inside a coarse mesh, and far from all its vertices.
        """
        poses = self._some_poses.astype(float)
        own = np.linalg.pinv(poses[:, holders]) @ poses[:, bone, None, :, 3:]
        least, most = (
            np.array([end(self.rig.reach_points(h), axis=0) for h in holders]) for end in (np.min, np.max)
        )
        beyond = own[..., :3, 0] - np.clip(own[..., :3, 0], least, most)
        return np.median(norm(apply(poses[:, holders, :3, :3], beyond)), axis=0) / self.extent

    @cached_property
    def _some_poses(self) -> Floats:
        return self.poses[scattered(len(self.poses), COMPARED_POSES)]

    @cached_property
    def skins(self) -> list[Floats]:
        return [carried(self._some_poses[:, b], self.rig.reach_points(b)) for b in range(len(self.rig.names))]


def body_hierarchy(rig: Rig, poses: Floats) -> tuple[Ints, Flags]:
    """From (frames, bones, 4, 4) world matrices: a parent for every bone, and which bones are the body."""
    joints = _Joints(rig, poses)
    parents, members = _firm_links(joints)
    tops = np.flatnonzero(members & (parents < 0)).tolist()
    trunk = _trunk(joints, parents, tops)
    loose = [top for top in tops if top not in lineage(rig.parents, trunk)]
    body = _adopt(joints, parents, members, trunk, loose)
    parents = np.where(body, parents, rig.parents)
    # Roots stay as they are.
    for bone in sorted(set(np.flatnonzero(~body).tolist()) - set(lineage(rig.parents, trunk))):
        parents[bone] = _control_parent(joints, bone, np.flatnonzero(body))
    return parents, body


def _firm_links(joints: _Joints) -> tuple[Ints, Flags]:
    """The armature's own parents where the joints hold, and the deforming bones with those between them."""
    rig = joints.rig
    parents, members = np.full(len(rig.parents), -1), rig.deforms.copy()
    has_controls = rig.driven[rig.deforms].mean() > CONTROL_RIG
    roots = _roots(joints)
    for bone in np.flatnonzero(rig.deforms).tolist():
        for child, parent in pairwise(lineage(rig.parents, bone)):
            is_mechanism = not rig.deforms[parent] and (rig.driven[parent] or has_controls)
            slack = SKIN_SLACK if len(rig.skin[parent]) and len(rig.skin[child]) else 1
            if is_mechanism or roots[parent] or joints.wander(child, [parent])[0] > slack * LOOSE:
                break
            parents[child], members[parent] = parent, True
            if rig.deforms[parent]:
                break
    return parents, members


def _roots(joints: _Joints) -> Flags:
    """(bones,): those under the body that move none of its skin, and so hold none of it together."""
    rig, heights = joints.rig, joints.heads[..., 2]
    holds_most = (subtrees(rig.parents) & rig.deforms).sum(axis=1) > rig.deforms.sum() / 2
    above_lowest = np.median(
        heights - rig.lowest(joints.poses)[:, rig.deforms].min(axis=1, keepdims=True), axis=0
    )
    return holds_most & ~rig.deforms & (above_lowest < ON_THE_FLOOR * joints.extent)


def _trunk(joints: _Joints, parents: Ints, tops: list[int]) -> int:
    """The top of the sizeable part that is nearest the root.

    A part's size is the bulk of its skin, since a hand or a leg may have more bones than the trunk.
    """
    rig, below = joints.rig, subtrees(parents)
    bulks = [np.prod(np.ptp(skin[0], axis=0)) for skin in joints.skins]
    has_little_skin = sum(map(len, rig.skin)) < 2 * len(bulks)  # then every deforming bone counts alike
    weights = rig.deforms * (1 if has_little_skin else np.array(bulks))
    sizes = {top: below[top] @ weights for top in tops}
    # A part that has a larger one hanging from it is a root, and not the trunk.
    roots = {b for top in tops for b in lineage(rig.parents, top)[1:] if sizes.get(b, np.inf) < sizes[top]}
    sizeable = [top for top in tops if top not in roots and sizes[top] >= SIZEABLE * max(sizes.values())]
    return min(sizeable, key=lambda top: (len(lineage(rig.parents, top)), -sizes[top]))


def _adopt(joints: _Joints, parents: Ints, members: Flags, trunk: int, loose: list[int]) -> Flags:
    """Hang the `loose` parts that fit on the body, by changing `parents`. Gives the body's bones."""
    rig, below, holders = joints.rig, subtrees(parents), np.flatnonzero(members)
    body, skinned = below[trunk].copy(), np.array([len(points) > 0 for points in rig.skin])
    misfit, fits = np.full((len(loose), len(parents)), np.inf), np.zeros((len(loose), len(parents)), bool)
    for row, top in enumerate(loose):
        gaps = joints.gaps(top, np.zeros((1, 3)), holders)
        ties_to_the_trunk = TIE_BREAK * ~body[holders]
        wander = joints.wander(top, holders)
        nearness = np.where(wander < FIRM, np.minimum(gaps, joints.outside(top, holders) + gaps / 4), gaps)
        misfit[row, holders] = WANDER_WEIGHT * wander + nearness + ties_to_the_trunk
        fits[row, holders] = (wander < FIRM) & (gaps < 1) & rig.is_bare  # a bare bone has only its head
        ancestors = lineage(rig.parents, top)[1:]
        misfit[row, ancestors] = np.minimum(misfit[row, ancestors], ADOPTED)
        if _swings_beside(joints, top, trunk):
            misfit[row, trunk] = min(misfit[row, trunk], ADOPTED)
        if skinned[below[top]].any() and misfit[row, body].min() > ADOPTED:
            points = rig.reach_points(top)
            compared = points[scattered(len(points), COMPARED_POINTS)]
            fits[row, holders] |= joints.gaps(top, compared, holders) < ATTACHED
        if (twin := _twin_above(joints, top, np.flatnonzero(members & ~below[top]))) is not None:
            misfit[row, twin] = -1  # before all that are only near
    misfit[~fits & (misfit > ADOPTED)] = np.inf
    # The best-fitting part joins first, so that a paw can join a leg that joined before it.
    while np.isfinite(options := np.where(body, misfit, np.inf)).any():
        row, holder = divmod(int(options.argmin()), len(parents))
        parents[loose[row]], misfit[row] = holder, np.inf
        body |= below[loose[row]]
    return body


def _twin_above(joints: _Joints, top: int, holders: Ints) -> int | None:
    """The one of the `holders` that lies exactly on a mechanism bone above `top`, if `top` keeps to it.

    A control rig's parts hang from such copies of the bones that they belong to.
    """
    rig = joints.rig
    if rig.rest is None:
        return None
    ends = np.hstack([rig.rest[:, :3, 3], rig.rest[:, :3, 3] + rig.rest[:, :3, 1] * rig.lengths[:, None]])
    for above in (bone for bone in lineage(rig.parents, top)[1:] if not rig.deforms[bone]):
        twins = holders[(norm(ends[holders] - ends[above]) < TWIN * rig.lengths[above]) & (holders != above)]
        if len(twins):
            return int(twins[0]) if joints.wander(top, twins)[0] < LOOSE else None
    return None


def _swings_beside(joints: _Joints, top: int, trunk: int) -> bool:
    """Whether a skinned part swings next to the trunk on the same root, as a toy's leg does."""
    rig, root = joints.rig, int(joints.rig.parents[trunk])
    if root < 0 or rig.parents[top] != root or not len(rig.skin[top]):
        return False
    swings = turning_of(joints.poses, rig.parents)[top] > SWING
    return bool(swings and joints.gaps(top, np.zeros((1, 3)), np.array([trunk]))[0] < BESIDE)


def _control_parent(joints: _Joints, bone: int, holders: Ints) -> int:
    """The parent for a bone outside the body: for a control, the holder that it moves with; else its own."""
    rig, poses, parent = joints.rig, joints.poses, int(joints.rig.parents[bone])
    turns = transposed(joints.axes[:, holders]) @ joints.axes[:, bone, None]
    turning = norm(turns.std(axis=0)).mean(axis=-1)
    looseness = WANDER_WEIGHT * joints.wander(bone, holders) + TURN_WEIGHT * turning
    gaps = norm(joints.heads[:, holders] - joints.heads[:, bone, None]).mean(axis=0) / joints.extent
    ties_to_like_lengths = TIE_BREAK * np.abs(np.log(rig.lengths[holders] / rig.lengths[bone]))
    best = int((looseness + GAP_WEIGHT * gaps + ties_to_like_lengths).argmin())
    own = poses[:, bone] if parent < 0 else np.linalg.pinv(poses[:, parent]) @ poses[:, bone]
    is_keyed = not rig.driven[bone] and np.ptp(own, axis=0).max() > KEYED * np.abs(own).max()
    return int(holders[best]) if is_keyed or max(looseness[best], gaps[best]) < RIGID else parent
