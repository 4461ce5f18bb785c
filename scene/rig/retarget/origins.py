"""Another armature's clips, as origins to retarget."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ....core.bodies.skeleton.anatomy.detection import Overrides
from ....core.bodies.skeleton.retarget.origins import Origin, SourceSkeleton, without_mechanism
from ....core.bodies.skeleton.rig import Survey
from ....core.steps import Progress, Steps
from ...clips import ClipSource
from .. import reading
from ..channels import standing_of
from ..placing import standing_place
from ..structure import read_rig


def read_origins(
    obj: Object, survey: Survey, overrides: Overrides, clips: list[ClipSource]
) -> Steps[list[ClipSource]]:
    """The same clips, each with an origin in the place of its action. They are measured from the object."""
    rig, standing, found = read_rig(obj), standing_of(obj), list[ClipSource]()
    skeleton = SourceSkeleton(obj.name, rig, survey, standing_place(obj, standing), overrides)
    skeleton, kept = (
        without_mechanism(skeleton) if rig.driven.any() else (skeleton, np.arange(len(rig.names)))
    )
    for clip in clips:
        yield Progress(f"Reading {clip.name}", len(found) / len(clips))
        take = yield from reading.read_take(obj, clip, standing)
        take = replace(take, matrices=take.matrices[:, kept])
        take.matrices[..., :2, 3] -= skeleton.place[:2, 3]
        origin = Origin(skeleton, take, clip.floor, clip.plants)
        found.append(
            ClipSource(clip.name, clip.fps, behaviour=clip.behaviour, notes=clip.notes, origin=origin)
        )
    return found
