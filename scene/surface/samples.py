"""A sample character as a capture: moving vertices, and no rig."""

from bpy.types import Object

from ...core.samples import Sample
from ...core.steps import Steps
from ..clips import entry_for
from ..samples import sample_mesh
from ..staging import made
from .imported import MARK, store_frames

CLIPS = ("Idle", "Walk", "Run")


def sample_capture(sample: Sample, name: str, scale: float) -> Steps[Object]:
    obj = sample_mesh(sample, name, scale)
    obj.data[MARK] = 0
    for clip in CLIPS:
        frames, mesh = scale * sample.skin(sample.clips[clip]), made(obj.data.copy())
        mesh.name = f"{name} {clip}"
        entry_for(obj, (yield from store_frames(clip, mesh, frames.__getitem__, len(frames), sample.fps)))
    return obj
