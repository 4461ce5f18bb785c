"""A body's reference pose: upright, facing +X, its feet flat on zero. Rotations are measured from it."""

from dataclasses import dataclass

import numpy as np

from ....arrays import Flags, Floats
from ....maths.rotations import about_z, between, from_axes, norm, transposed, unit
from ..anatomy.detection import Anatomy
from ..anatomy.parts import Parts
from ..anatomy.symmetry import FLIP, Symmetry
from ..body import Skeleton
from ..poses import UP
from ..rig import Rig, Survey, axes_of, subtrees, top_down

SAME_POSE = 0.75  # radians between a bone of the trunk or the legs at rest, and in the mean pose
MID_STRIDE = 0.06  # body sizes between the toes, seen from the side
SHORTENED = 0.4  # of its length: a joint whose mean is further from its rest is moved by keys
BUILT_SQUARE = 0.35  # radians within which a rest pose is taken to be built along the armature's axes


@dataclass(frozen=True, eq=False)
class Reference:
    axes: Floats  # (bones, 3, 3)
    heads: Floats  # (bones, 3)
    stretch: Floats  # (bones, 3, 3): what is left of each bone's matrix after its axes

    def carried(self, bone: int, points: Floats) -> Floats:
        """Where (points, 3) in the bone's own space are."""
        return points @ (self.axes[bone] @ self.stretch[bone]).T + self.heads[bone]


def rest_survey(rig: Rig, place: Floats) -> Survey:
    """For a rig with no motion: its rest pose, with the armature at this (4, 4) place in the world."""
    assert rig.rest is not None
    poses = np.repeat((place @ rig.rest)[None], 2, axis=0)
    return Survey(poses, poses, float(place[2, 3]), np.zeros(2, int))


def reference_of(skeleton: Skeleton) -> Reference:
    """The rest pose if it is a standing one, and else the mean pose of the clips."""
    rig, anatomy, parts = skeleton.rig, skeleton.anatomy, skeleton.parts
    pose = _standing_rest(rig, anatomy, parts)
    pose = _upright_mean(rig, anatomy, parts, skeleton.symmetry) if pose is None else pose
    axes, heads, below = axes_of(pose), pose[:, :3, 3].copy(), subtrees(anatomy.parents)
    stretch = transposed(axes) @ pose[:, :3, :3]
    for leg in (leg for leg in anatomy.legs if leg.foot is not None):
        own, flatten = below[leg.foot], between(axes[leg.foot] @ leg.up, UP)
        axes[own] = flatten @ axes[own]
        heads[own] = heads[leg.foot] + (heads[own] - heads[leg.foot]) @ flatten.T
    pose[:, :3, :3], pose[:, :3, 3] = axes @ stretch, heads
    soles = [leg.sole(pose[None])[..., 2].min() - anatomy.clearance for leg in anatomy.legs]
    floor = min(soles) if soles else rig.lowest(pose[None])[0, anatomy.body].min()
    return Reference(axes, heads - [*heads[list(anatomy.centre), :2].mean(axis=0), floor], stretch)


def _standing_rest(rig: Rig, anatomy: Anatomy, parts: Parts) -> Floats | None:
    """(bones, 4, 4): the rest pose, as large as the mean pose and turned like it. None if they are unlike."""
    if rig.rest is None:
        return None
    # The arms are left out, since a T-pose is a standing one.
    bones = [*parts.spine, *parts.neck, *(bone for leg in anatomy.legs for bone in leg.chain)]
    scale = np.median(norm(anatomy.stand[bones, :3, 1]) / norm(rig.rest[bones, :3, 1]))
    turns = axes_of(anatomy.stand[bones]) @ transposed(axes_of(rig.rest[bones]))
    u, _, vt = np.linalg.svd(turns[: len(parts.spine)].sum(axis=0) + turns.sum(axis=0))
    turn = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    if not _are_alike(turns, turn).all():
        return None
    # One of the armature's own axes is up, exactly. The legs, if it has pairs, say which way it faces.
    if np.abs(turn[2]).max() > np.cos(BUILT_SQUARE):
        turn = between(turn @ np.rint(turn[2]), UP) @ turn
    if len(anatomy.legs) % 2 == 0 and anatomy.legs:
        tops = rig.rest[[leg.chain[0] for leg in anatomy.legs], :3, 3] @ turn.T
        left = (tops[::2] - tops[1::2]).sum(axis=0)
        turn = about_z(np.clip(np.arctan2(left[0], left[1]), -BUILT_SQUARE, BUILT_SQUARE)) @ turn
    pose = rig.rest.copy()
    pose[:, :3] = scale * turn @ pose[:, :3]
    toes = pose[[leg.toe for leg in anatomy.legs[:2]], :3, 3].reshape(-1, 3)
    # A file with no skin has one of its frames for a rest pose.
    in_mid_stride = len(toes) == 2 and norm((toes[0] - toes[1]) * [1, 0, 1]) > MID_STRIDE * anatomy.size
    return None if in_mid_stride else pose


def _are_alike(a: Floats, b: Floats) -> Flags:
    """Whether (..., 3, 3) rotations are within `SAME_POSE`. A turn's trace is 1 + 2 cos(its angle)."""
    return np.einsum("...ij,...ij->...", a, b) > 1 + 2 * np.cos(SAME_POSE)


def _upright_mean(rig: Rig, anatomy: Anatomy, parts: Parts, symmetry: Symmetry | None) -> Floats:
    """(bones, 4, 4): the mean pose, without its lean into the clips' turns and runs."""
    pose = anatomy.stand.copy()
    if symmetry:
        axes = axes_of(pose)
        mirrored = FLIP[:, None] * axes[symmetry.partners] @ symmetry.twists
        both = np.where(_are_alike(axes, mirrored)[:, None, None], axes + mirrored, axes)
        pose[:, :3, :3] = from_axes(both[..., 0], both[..., 1]) @ transposed(axes) @ pose[:, :3, :3]
    pose[:, :3, 3] = _joined(pose, rig, anatomy)
    top = next((bone for bone in (*parts.neck, parts.head) if bone is not None), parts.spine[-1])
    hips = pose[[leg.chain[0] for leg in anatomy.legs] or [anatomy.hips], :3, 3].mean(axis=0)
    back = unit(pose[top, :3, 3] - hips)
    if len(anatomy.legs) == 2 and back[2] > np.cos(SAME_POSE):
        below = subtrees(anatomy.parents)
        own = anatomy.body & ~below[[leg.chain[0] for leg in anatomy.legs]].any(axis=0)
        # The head is held level whatever the back does.
        turned = own & ~below[[] if parts.head is None else [parts.head]].any(axis=0)
        pose[turned, :3, :3] = between(back, UP) @ pose[turned, :3, :3]
        pose[own, :3, 3] = hips + (pose[own, :3, 3] - hips) @ between(back, UP).T
    return pose


def _joined(pose: Floats, rig: Rig, anatomy: Anatomy) -> Floats:
    """(bones, 3): the heads of the mean pose's bones, once they are turned as in `pose`.

    The mean of a swinging bone's ends is shorter than the bone, so a joint goes where it is at rest.
    """
    parents, heads = anatomy.parents, anatomy.stand[:, :3, 3].copy()
    offsets = (np.linalg.pinv(anatomy.stand[parents]) @ anatomy.stand)[:, :3, 3]
    if rig.rest is not None:
        resting = (np.linalg.inv(rig.rest[parents]) @ rig.rest)[:, :3, 3]
        is_fixed = (rig.parents == parents) & (norm(resting - offsets) < SHORTENED * norm(resting))
        offsets[is_fixed] = resting[is_fixed]
    for bone in top_down(parents):
        if (parent := parents[bone]) >= 0:
            heads[bone] = heads[parent] + pose[parent, :3, :3] @ offsets[bone]
    return heads
