"""What a rig's controls do, found by moving each a little. No bone's name is read.

Only the controls that have an effect are found, so a limb is keyed as IK or FK as the rig is set.
"""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats, Ints
from ....core.bodies.skeleton.retarget.figure import Figure
from ....core.bodies.skeleton.rig import Rig, axes_of, common_ancestor, top_down
from ....core.maths.rotations import about_axis, apply, norm, transposed, unit
from ....core.steps import Steps
from .. import reading
from ..channels import Standing
from ..controls import free_bones, ik_chains
from ..placing import basis_matrices
from ..writing import bone_channels

TURN, SHIFT = 0.2, 0.01  # of a probe: radians, and extents of the rig
TURN_AXES = unit(np.array([[1.0, 0.3, 0.5], [-0.5, 0.3, 1.0]]))  # no bone lies along both
FOLLOWS = 0.15  # of the probe's turn: how far a bone may lag and still turn with the control
WIGGLES, WIGGLE = 24, 0.12  # poses, and radians about each axis
# These are in body sizes.
ON_THE_FLOOR = 0.25  # a control of the hips that is lower is a root
SAME_PLACE = 0.02
UNMOVED = 1e-4


@dataclass(frozen=True)
class Probes:
    """A rig's bones in the world, with its controls moved."""

    controls: Ints
    still: Floats  # (bones, 4, 4) with none moved
    moved: Floats  # (controls, probes, bones, 4, 4) with each alone turned about `TURN_AXES`, then shifted
    wiggled: Floats  # (poses, bones, 4, 4) with all turned at once


def probe(obj: Object, rig: Rig, standing: Standing) -> Steps[Probes]:
    """Where bones have shapes, an animator uses those, the deforming ones, and what an IK chain aims at."""
    assert rig.rest is not None
    bones, chains = obj.pose.bones, ik_chains(obj)
    shaped = np.array([bone.custom_shape is not None for bone in bones])
    aimed_at = np.isin(rig.names, [name for chain in chains for name in (chain.target, chain.pole)])
    linked = np.isin(rig.names, [name for chain in chains for name in chain.links])
    is_used = shaped | rig.deforms | aimed_at | (not shaped.any())
    controls = np.flatnonzero((free_bones(obj) | (linked & ~rig.driven)) & is_used)

    count, one = len(controls), np.tile(np.eye(4), (len(TURN_AXES) + 1, 1, 1))
    one[:-1, :3, :3] = about_axis(TURN_AXES, np.full(len(TURN_AXES), TURN))
    one[-1, :3, 3] = SHIFT * np.ptp(rig.rest[:, :3, 3], axis=0).max() * TURN_AXES[0]
    alone = np.tile(np.eye(4), (count, len(one), count, 1, 1))
    alone[np.arange(count), :, np.arange(count)] = one
    together = np.tile(np.eye(4), (1 + WIGGLES, count, 1, 1))
    turns = WIGGLE * np.random.default_rng(0).normal(size=(WIGGLES, count, 3))
    together[1:, :, :3, :3] = about_axis(unit(turns), norm(turns))

    held = np.array([basis_matrices(bones[bone], standing.values)[0] for bone in controls.tolist()])
    bases = held.reshape(count, 4, 4) @ np.concatenate([together, *alone])
    with reading.trial(obj, standing) as show:
        shown = yield from show(bone_channels(obj, controls, bases, standing), 1, np.arange(len(bases)))
    moved = shown[len(together) :].reshape(count, len(one), *shown.shape[1:])
    return Probes(controls, shown[0], moved, shown[1 : len(together)])


def carriers_of(obj: Object, figure: Figure, probes: Probes) -> dict[int, int]:
    """For each control that is no part of the body, the bone of the body with which it is to move."""
    rig, anatomy, size = figure.skeleton.rig, figure.skeleton.anatomy, figure.skeleton.size
    limbs = np.unique([anatomy.hips, *(bone for bones in figure.chains.values() for bone in bones)])
    heads, along = probes.still[:, :3, 3], probes.still[:, :3, 1]
    tails = heads + along * rig.lengths[:, None]

    def nearest(place: Floats, bones: Ints) -> int:
        """The one that starts there or, if none does, ends there."""
        gaps = np.minimum(norm(heads[bones] - place), norm(tails[bones] - place) + SAME_PLACE * size)
        return int(bones[gaps.argmin()])

    carriers, acting, taken = dict[int, int](), set[int](), set[bytes]()
    probed = dict(zip(probes.controls.tolist(), probes.moved, strict=True))
    for control in (bone for bone in top_down(rig.parents) if bone in probed):
        shown = probed[control]
        if np.abs(shown[:, limbs] - probes.still[limbs]).max() > UNMOVED * size:
            acting.add(control)
        turn = axes_of(shown[:-1, control]) @ transposed(axes_of(probes.still[control]))
        lag = norm(unit(shown[:-1, :, :3, 1][:, limbs]) - apply(turn[:, None], unit(along[limbs]))).max(
            axis=0
        )
        followers = limbs[lag < FOLLOWS * TURN]
        # A tweak may turn both shoulders, and not the chest that holds them.
        is_one_part = len(followers) and common_ancestor(anatomy.parents, followers.tolist()) in followers
        is_root = anatomy.hips in followers and heads[control, 2] < anatomy.floor + ON_THE_FLOOR * size
        # A second pivot for the same bones, such as a foot's spin, has nothing left to do.
        if control in acting and is_one_part and not is_root and followers.tobytes() not in taken:
            carriers[control] = nearest(heads[control], followers)
            taken.add(followers.tobytes())

    # An IK chain's controls may turn nothing fully. Each goes with the part of the limb where it acts.
    for chain in ik_chains(obj):
        links = [rig.names.index(name) for name in chain.links]
        parts = {link: nearest(heads[link], limbs) for link in links}
        if links and max(norm(heads[link] - heads[part]) for link, part in parts.items()) < SAME_PLACE * size:
            parts[obj.pose.bones.find(chain.pole)] = parts[links[-1]]
            parts[obj.pose.bones.find(chain.target)] = nearest(tails[links[0]], limbs)
            carriers = {control: part for control, part in parts.items() if control in acting} | carriers
    # The last bone of a segment has none of the twist that eases in from the trunk.
    lasts = {bone: limb.upper[-1] for limb in figure.hinged.values() for bone in limb.upper}
    return {control: lasts.get(part, part) for control, part in carriers.items() if not anatomy.body[control]}
