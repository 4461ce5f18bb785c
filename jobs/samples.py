"""The sample scene."""

import bpy
import numpy as np
from bpy.types import Object

from ..core.path.spline import uniform_cubic
from ..core.samples import biped, quadruped
from ..core.steps import Steps
from ..scene.curves import new_curve
from ..scene.samples import sample_rig
from ..scene.settings import settings_of
from .delivery import open_clips
from .job import Job

S_CURVE = np.array(
    [[0, 2, 0], [0, 0, 0], [0, -2, 0], [2.5, -3.5, 0], [2.5, -6, 0], [0, -7.5, 0], [-2, -9, 0]]
)


@Job
def add_sample_scene() -> Steps[list[Object]]:
    """Add a skinned person and a skinned dog, each with its clips and a curve. Gives the characters."""
    scale = 1 / bpy.context.scene.unit_settings.scale_length
    characters = []
    for place, sample in zip((-0.8, 0.8), (biped(), quadruped()), strict=True):
        obj = yield from sample_rig(sample, scale)
        obj.location.x = place * scale
        settings = settings_of(obj)
        settings.clip_index = settings.clips.find("Walk")
        settings.curve = new_curve(f"{obj.name} Path", uniform_cubic(scale * (S_CURVE + [place, 0, 0])))
        bpy.context.view_layer.update()
        character, [(source, clip)] = yield from open_clips(obj, None)
        character.remember(source, clip)
        character.play(source)
        characters.append(obj)
    return characters
