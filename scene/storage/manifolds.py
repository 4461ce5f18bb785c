"""Models and charts, into the .blend."""

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.manifold.model import Model
from ...core.transfer.gaits import WALK
from ...core.transfer.phase import PhaseTrack
from ..blocks.checksums import checksum
from ..properties.transfer import phase_of
from . import FORMAT, write_arrays

MOST_CHART_POINTS = 4000


def chart(frames: Floats, phase: Floats, going: Floats, code: Floats | None) -> dict[str, Floats]:
    every = slice(None, None, len(frames) // MOST_CHART_POINTS + 1)
    arrays = {"frame": frames, "phase": phase - np.floor(phase[0]), "going": going, "code": code}
    return {name: values[every] for name, values in arrays.items() if values is not None}


def store_chart(obj: Object, rhythm: PhaseTrack, learned: bool) -> None:
    charts, clip = phase_of(obj).charts, rhythm.clip
    entry = next((each for each in charts if each.clip_number == clip.number), None) or charts.add()
    entry.clip_number = clip.number
    frames = clip.first_frame + clip.frame_step * rhythm.rows
    write_arrays(entry, chart(frames, rhythm.phase, rhythm.going, rhythm.code if learned else None))


def store_model(obj: Object, model: Model, atlas: dict[str, Floats], summary: str) -> None:
    stored = phase_of(obj)
    stored.format, stored.manifold, stored.summary = FORMAT, f"{checksum(model.codebook):08x}", summary
    write_arrays(stored.model, model.arrays())
    write_arrays(stored.atlas, atlas)
    stored.charts.clear()
    stored.code = int((atlas["usage"] * (1 + 9 * (atlas["gait"] == WALK))).argmax())


def forget_model(obj: Object) -> None:
    stored = phase_of(obj)
    for name in ("format", "manifold", "summary", "model", "atlas", "charts"):
        stored.property_unset(name)
