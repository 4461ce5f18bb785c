"""A rig that takes clips from other skeletons: its figure, and its keys for a retargeted recording."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.bodies.skeleton.retarget.figure import Ends, Figure
from ....core.bodies.skeleton.retarget.reference import rest_survey
from ....core.bodies.skeleton.rig import BoneRecording, hanging_from, lineage, top_down
from ....core.steps import Steps
from ...blocks.keys import Channel
from ...clips import ClipSource
from ...properties.retarget import retargeted_from
from .. import reading
from ..channels import Standing, standing_of
from ..controls import Controls, free_bones, ik_chains
from ..corrections import overrides_of
from ..placing import standing_place
from ..results import rig_channels
from ..structure import matrices_of, read_rig, rest_matrices
from ..writing import inverse, with_length
from .probing import Probes, carriers_of, probe

HANGING = 0.8  # body sizes from the origin down to the feet


@dataclass(frozen=True)
class _Staged:
    matrices: Floats  # (frames, bones, 4, 4) in the world
    place: Floats
    channels: list[Channel]

    def __len__(self) -> int:
        return len(self.matrices)

    def world(self, part: slice) -> Floats:
        return self.matrices[part]

    def posed(self, part: slice) -> Floats:
        return inverse(self.place[:1]) @ self.matrices[part]


@dataclass(frozen=True, eq=False)
class Target:
    obj: Object
    figure: Figure
    standing: Standing
    probes: Probes | None  # for a rig with constraints

    @cached_property
    def place(self) -> Floats:
        return standing_place(self.obj, self.standing)

    @property
    def start(self) -> Floats:
        """(3,): its place on the floor, which takes that of a source's origin."""
        anatomy = self.figure.skeleton.anatomy
        floor, origin = anatomy.floor - anatomy.clearance, self.place[2, 3]
        # A capture's rest pose hangs from its hips at the origin.
        return np.array([*self.place[:2, 3], origin if floor < origin - HANGING * anatomy.size else floor])

    @cached_property
    def _carriers(self) -> dict[int, int]:
        """The bones outside the body that are keyed to move with one of its bones. The others rest."""
        rig, anatomy = self.figure.skeleton.rig, self.figure.skeleton.anatomy
        carriers = carriers_of(self.obj, self.figure, self.probes) if self.probes else {}
        # A connected bone cannot leave its parent, so that has to come along.
        top = next(bone for bone in lineage(anatomy.parents, anatomy.hips)[::-1] if anatomy.body[bone])
        for bone in lineage(rig.parents, top):
            if not self.obj.pose.bones[bone].bone.use_connect:
                break
            carriers[int(rig.parents[bone])] = top
        return carriers

    @cached_property
    def _controls(self) -> Controls:
        rig, body = self.figure.skeleton.rig, self.figure.skeleton.anatomy.body
        if not self.probes:
            return Controls(np.arange(len(body)), np.zeros(len(body), bool), frozenset())
        carried = np.isin(np.arange(len(body)), list(self._carriers))
        # A deforming bone that hangs from a control or from mechanism is moved through that.
        is_moved = (rig.parents >= 0) & (hanging_from(rig.parents, rig.driven | carried) & ~body)[rig.parents]
        steering = (free_bones(self.obj) & body & ~is_moved) | carried
        # An IK chain starts from its bones' keys, and so bends the way that they do.
        linked = np.isin(rig.names, [name for chain in ik_chains(self.obj) for name in chain.links])
        solved = np.flatnonzero(steering | (linked & body))
        return Controls(solved, steering[solved], frozenset())

    def _staged(self, recording: BoneRecording) -> _Staged:
        rig, body, matrices = self.figure.skeleton.rig, self.figure.skeleton.anatomy.body, recording.matrices
        assert rig.rest is not None
        others = [bone for bone in top_down(rig.parents) if not body[bone] and bone not in self._carriers]
        for bone, holder in [*self._carriers.items(), *((bone, rig.parents[bone]) for bone in others)]:
            move = matrices[:, holder] @ np.linalg.inv(rig.rest[holder]) if holder >= 0 else self.place
            matrices[:, bone] = move @ rig.rest[bone]
        return _Staged(matrices, np.broadcast_to(self.place, (len(matrices), 4, 4)), [])

    def channels(self, recording: BoneRecording) -> Steps[tuple[list[Channel], str | None]]:
        """Its keys on the recording's own frames, and what they miss by if the rig will not follow."""
        staged, obj = self._staged(recording), self.obj
        channels, miss = yield from rig_channels(
            obj, self.figure.skeleton, staged, self._controls, [], self.standing, first_frame=1
        )
        frames = recording.first_frame + recording.frame_step * np.arange(len(staged))
        return with_length(obj, channels, frames), miss


def read_target(obj: Object, sources: list[ClipSource], corrections: Mapping[str, Ends]) -> Steps[Target]:
    """Its body is made out from its own clips, or else its rest pose, or else the pose that it is left in."""
    rig, standing = read_rig(obj), standing_of(obj)
    probes = (yield from probe(obj, rig, standing)) if rig.driven.any() else None
    own = [each for each in sources if each.action and not retargeted_from(each.action)]
    surveys = [(yield from reading.read_survey(obj, reading.surveyed(own), standing))] if own else []
    for pose in (rest_matrices(obj), matrices_of(obj.pose.bones, "matrix").astype(float)):
        still = rest_survey(replace(rig, rest=pose), standing_place(obj, standing))
        surveys.append(replace(still, trials=probes.wiggled if probes else None))
    figures = []
    for survey in surveys:
        figures.append(Figure.of(rig, survey, overrides_of(obj), corrections))
        if figures[-1].stands_plainly:
            return Target(obj, figures[-1], standing, probes)
    return Target(obj, next((each for each in figures if each.legs), figures[0]), standing, probes)
