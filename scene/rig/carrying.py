"""Targets that hang from a rig, read so that they go with the take being solved and not the one before."""

import numpy as np
from bpy.types import Object

from ...core.bodies.skeleton.body import Skeleton
from ...core.motion.holds import TargetPlaces
from ...core.path.editing import steady_track
from ..blocks.evaluation import transformed
from . import reading
from .channels import standing_of
from .placing import standing_place
from .root_motion import home_of, stage_bones
from .structure import carrying_bone


def carried_target(
    holder: Object, body: Skeleton, target: Object, frames: range, start: int, travel: str
) -> TargetPlaces:
    """The target's places: in the space of the bone or the track that carries it, or else in the world.

    `holder` is the rig or its baked copy. `travel` is "OBJECT", "ROOT", "HIPS" or "AUTO".
    With "AUTO" a root plays its clip, as the body's bones do.
    """
    bone, standing = carrying_bone(holder, target), standing_of(holder)
    index = body.rig.names.index(bone) if bone in body.rig.names else None
    if index is not None and (travel == "AUTO" or not stage_bones(body)[index]):
        return TargetPlaces(
            start, reading.read_carried(holder, target, bone, frames, standing), carrier=index
        )
    places = reading.read_carried(holder, target, "", frames, standing)
    if travel != "OBJECT" and (travel != "ROOT" or index is None):
        return TargetPlaces(start, places)
    place = standing_place(holder, standing)
    on_the_glide = transformed(home_of(body, place) @ np.linalg.inv(place), places)
    return TargetPlaces(start, on_the_glide, rides=lambda plan: steady_track(plan, body.size))
