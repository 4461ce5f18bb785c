"""A standing pose for a person who only lies or crawls, in a file whose rest pose is no standing one."""

import numpy as np

from ....arrays import Floats
from ....maths.rotations import between, from_axes, norm
from ..poses import LEFT, UP
from ..rig import Survey, subtrees
from .figure import NECK, Figure

LONGEST_ARM = 0.8  # of a person's leg. An animal's front legs are longer


def is_a_person(figure: Figure) -> bool:
    """By its limbs, however its trunk lies."""
    if len(figure.legs) != 2 or len(figure.hinged) != 4 or NECK not in figure.chains:
        return False
    arm, leg = (max(map(figure.limb_length, names)) for names in (figure.arms, figure.legs))
    return arm < LONGEST_ARM * leg


def stood_up(person: Figure, survey: Survey) -> Floats:
    """(bones, 4, 4): the longest of the surveyed poses, upright and with its limbs hanging.

    Below the shoulders and the hips it is as at rest, where even such a file has its limbs straight.
    """
    rest, neck = person.skeleton.rig.rest, person.chains[NECK]
    below = subtrees(person.skeleton.anatomy.parents)
    assert rest is not None
    heads, toes = survey.poses[..., :3, 3], [leg.toe for leg in person.legs.values()]
    pose = survey.poses[norm(heads[:, neck[-1]] - heads[:, toes].mean(axis=1)).argmax()].astype(float)
    left, right = (pose[leg.chain[0], :3, 3] for leg in person.legs.values())
    trunk = from_axes(left - right, pose[neck[0], :3, 3] - (left + right) / 2)
    pose[:, :3] = from_axes(LEFT, UP) @ trunk.T @ pose[:, :3]

    def aim(bone: int, way: Floats, wanted: Floats) -> None:
        turn, pivot = between(way, wanted), pose[bone, :3, 3].copy()
        pose[below[bone], :3, 3] -= pivot
        pose[below[bone], :3] = turn @ pose[below[bone], :3]
        pose[below[bone], :3, 3] += pivot

    for limb in person.hinged.values():
        top, end = limb.upper[0], limb.lower[-1] if limb.end is None else limb.end
        pose[below[top]] = pose[top] @ np.linalg.inv(rest[top]) @ rest[below[top]]
        aim(top, pose[end, :3, 3] - pose[top, :3, 3], -UP)
    for bone in neck:
        aim(bone, pose[bone, :3, 1], UP)
    return pose
