"""Models, their codebook statistics, and charts of phase over time, into the .blend."""

import numpy as np
from bpy.types import Object, PropertyGroup

from ...core.arrays import Flags, Floats, Ints
from ...core.manifold.codebook_stats import Activity, CodebookStats
from ...core.manifold.model import Model
from ...core.transfer.phase import PhaseTrack
from ..blocks.checksums import checksum
from ..properties.transfer import phase_of
from . import FORMAT, write_arrays

MOST_CHART_POINTS = 4000
WALK_PREFERENCE = 10  # times its usage, in choosing the code that the panel shows first


def write_chart(group: PropertyGroup, frames: Floats, phase: Floats, going: Flags, code: Ints | None) -> None:
    every = slice(None, None, len(frames) // MOST_CHART_POINTS + 1)
    arrays = {"frame": frames, "phase": phase - np.floor(phase[0]), "going": going, "code": code}
    write_arrays(group, {name: values[every] for name, values in arrays.items() if values is not None})


def store_clip_chart(obj: Object, phase_track: PhaseTrack, code: Ints | None) -> None:
    charts, clip = phase_of(obj).charts, phase_track.clip
    entry = next((each for each in charts if each.clip_number == clip.number), None) or charts.add()
    entry.clip_number = clip.number
    frames = clip.first_frame + clip.frame_step * phase_track.rows
    write_chart(entry, frames, phase_track.phase, phase_track.traits.going | phase_track.traits.beating, code)


def store_model(obj: Object, model: Model, stats: CodebookStats, summary: str) -> None:
    stored = phase_of(obj)
    stored.format, stored.manifold, stored.summary = FORMAT, f"{checksum(model.codebook):08x}", summary
    write_arrays(stored.model, model.arrays())
    write_arrays(stored.atlas, vars(stats))
    stored.charts.clear()
    stored.code = int((stats.usage * np.where(stats.gait == Activity.WALK, WALK_PREFERENCE, 1)).argmax())


def forget_model(obj: Object) -> None:
    for name in ("format", "manifold", "summary", "model", "atlas", "charts"):
        phase_of(obj).property_unset(name)
