"""The sample scene."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ..core.maths.spline import uniform_cubic
from ..core.samples import biped, quadruped
from ..core.steps import Steps
from ..scene.curves import new_curve
from ..scene.properties.character import settings_of
from ..scene.samples import sample_rig
from ..scene.surface.samples import sample_capture
from .delivery import open_clips
from .job import Job, as_vector

S_CURVE = np.array(
    [[0, 2, 0], [0, 0, 0], [0, -2, 0], [2.5, -3.5, 0], [2.5, -6, 0], [0, -7.5, 0], [-2, -9, 0]]
)


@Job
def add_sample_scene(*, at: Sequence[float] = (0, 0, 0)) -> Steps[list[Object]]:
    """Add and give a skinned person, a skinned dog and a mesh sequence, each with clips and a curve.

    They stand in a row along X, with the world-space point `at` between the person and the dog.
    """
    scale, place = 1 / bpy.context.scene.unit_settings.scale_length, as_vector("at", at)
    characters, person = [], biped()
    builders = (
        sample_rig(person, scale),
        sample_rig(quadruped(), scale),
        sample_capture(person, "Capture", scale),
    )
    for x, builder in zip((-0.8, 0.8, 2.4), builders, strict=True):
        obj = yield from builder
        obj.location = (place + [x * scale, 0, 0]).tolist()
        settings = settings_of(obj)
        settings.clip_index = settings.clips.find("Walk")
        settings.curve = new_curve(f"{obj.name} Path", uniform_cubic(place + scale * (S_CURVE + [x, 0, 0])))
        bpy.context.view_layer.update()
        character, [(source, clip)] = yield from open_clips(obj, None)
        character.remember(source, clip)
        character.play(source)
        characters.append(obj)
    return characters
