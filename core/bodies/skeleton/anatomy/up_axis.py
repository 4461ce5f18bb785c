"""Which axis of a file points up. It is the one along which two or more legs hang down to one floor."""

import numpy as np

from ....arrays import Flags, Floats, Ints
from ....maths.rotations import norm
from ..rig import common_ancestor, lineage
from .limbs import find_twins

AXES = {"Y": (0, 1, 0), "Z": (0, 0, 1), "X": (1, 0, 0), "-Y": (0, -1, 0), "-Z": (0, 0, -1), "-X": (-1, 0, 0)}
# Lengths are shares of the body's longest extent.
ON_THE_FLOOR = 0.12
ABOVE_THE_HIPS = 0.05  # what a body must have; some rest poses have every bone along one axis
LEAST_LEG = 0.15
STEP = 0.08  # by which each foot must pass the other
LOW_PERCENTILE, PASSING_PERCENTILES = 25, (10, 90)  # of a foot's heights, and of its lead over its twin
STEADY = 0.06  # the spread of a floor's height
CLIMBING = 0.3  # likewise, along an axis on which the body travels
CLEARLY = 1.5  # times the usual axis's score


def find_up_axis(parents: Ints, rest: Floats, joints: Floats, usual: str = "Y") -> str:
    """One of `AXES`, from the (joints, 3) rest pose and (frames, joints, 3) of the motion.

    A body that lies on its back also has its legs along one axis. So the `usual` axis is overruled only if
    the body walks on another, or stands on it and the file's origin, rest pose or travel
    bears that out.
    """
    lengths = np.where(parents >= 0, np.median(norm(joints - joints[:, parents]), axis=0), 0)
    body = (parents >= 0) | (len(parents) < 3)  # a root may stay far behind
    extent = max(float(np.median(np.ptp(joints[:, body], axis=1).max(axis=1))), 1e-30)
    pairs = np.argwhere(np.triu(find_twins(parents, np.ones(len(parents), bool), lengths, extent / 2)))
    limbs = np.array([_with_fork(parents, pair) for pair in pairs.tolist()], int).reshape(-1, 5)
    joints, rest = joints / extent, rest[None] / extent

    def scores(poses: Floats) -> dict[str, float]:
        return {name: _standing(poses @ axis, body, limbs) for name, axis in AXES.items()}

    in_motion = scores(joints)
    seen = max(AXES, key=in_motion.__getitem__)
    if in_motion[seen] < max(LEAST_LEG, CLEARLY * in_motion[usual]):
        return usual
    floors = {name: (joints[:, body] @ AXES[name]).min(axis=1) for name in (usual, seen)}
    feet = limbs[(joints[:, limbs[:, 0]] @ AXES[seen]).mean(axis=0).argmin()]
    apart = joints[:, feet[0]] - joints[:, feet[1]]
    apart = apart @ np.linalg.svd(apart - apart.mean(axis=0), full_matrices=False)[2][0]
    behind, ahead = np.percentile(apart, PASSING_PERCENTILES)
    if min(-behind, ahead) > STEP and floors[seen].std() < STEADY:
        return seen
    on_zero = {name: np.median(np.abs(own)) < ON_THE_FLOOR for name, own in floors.items()}
    at_rest = scores(rest)
    is_built_so = at_rest[seen] > max(LEAST_LEG, CLEARLY * at_rest[usual])
    climbs = floors[usual].std() > max(CLIMBING, CLEARLY * floors[seen].std())
    signs = [on_zero[seen], is_built_so, not on_zero[usual], climbs]
    return seen if np.count_nonzero(signs) >= 2 else usual


def _with_fork(parents: Ints, twins: list[int]) -> list[int]:
    """Two twins, the joint at which they part, and the first joint of each one's limb."""
    fork = common_ancestor(parents, twins)
    lines = ([*lineage(parents, twin), -1] for twin in twins)
    return [*twins, fork, *(line[line.index(fork) - 1] for line in lines)]


def _standing(heights: Floats, body: Flags, limbs: Ints) -> float:
    """How far the best pair of limbs hangs down to the floor, from (frames, joints) heights.

    `limbs` is (pairs, 5), from `_with_fork`.
    """
    floor, top = heights[:, body].min(axis=1), heights[:, body].max(axis=1)
    left, right, fork, left_top, right_top = (heights[:, joints] - floor[:, None] for joints in limbs.T)
    down = np.maximum(*(np.percentile(each, LOW_PERCENTILE, axis=0) for each in (left, right))) < ON_THE_FLOOR
    has_trunk = np.median((top - floor)[:, None] - fork, axis=0) > ABOVE_THE_HIPS
    drop = np.median(left_top + right_top - left - right, axis=0) / 2 - floor.std()
    return float((drop * down * has_trunk).max(initial=0))
