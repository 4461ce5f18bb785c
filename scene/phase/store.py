"""Repertoires from the scene, and models to and from the .blend."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.graph.behaviours import Tag
from ...core.phase.gaits import WALK
from ...core.phase.model import Model
from ...core.phase.repertoire import Repertoire, read_repertoire
from ...core.phase.rhythm import Rhythm
from ...core.steps import Progress, Steps
from ..cache import cached
from ..character import Character
from ..clips import ClipSource
from ..keys import checksum
from ..kinds import character_of
from .settings import FORMAT, manifold_of, phase_of, read_arrays, write_arrays

MOST_CHART_POINTS = 4000


@dataclass(frozen=True)
class Performer:
    """A character with all its clips read."""

    character: Character
    clips: list[tuple[ClipSource, Clip]]
    plain: Repertoire  # with the phase of the footfalls
    learned: Repertoire | None  # with its stored model, if that can be used
    trouble: str  # why a stored model cannot
    notes: tuple[str, ...]

    def clip(self, name: str | None) -> tuple[ClipSource, Clip]:
        wanted = self.character.source(name)
        for source, clip in self.clips:
            if source is wanted:
                return source, clip
        raise RestrideError(
            next((note for note in self.notes if f"'{wanted.name}'" in note), too_short(wanted))
        )


def too_short(source: ClipSource) -> str:
    return f"Clip '{source.name}' has under three frames, so it has no phase. Choose a longer one."


def open_performer(obj: Object) -> Steps[Performer]:
    character, clips, notes = character_of(obj), [], []
    character.source()
    yield from character.load()
    for number, source in enumerate(character.sources):
        yield Progress(f"Reading '{obj.name}'", number / len(character.sources))
        try:
            clip = yield from character.clip(source)
        except RestrideError as error:  # one broken clip should not block the other fifty
            notes.append(f"Left out '{source.name}'. {error}")
            continue
        if clip.last >= 2:
            clips.append((source, clip))
    if not clips:
        raise RestrideError(notes[0] if notes else too_short(character.sources[0]))
    tags = tuple(Tag(clip.name, source.behaviour) for source, clip in clips if source.behaviour.strip())
    read = tuple(clip for _, clip in clips)
    plain = yield from cached(
        obj.session_uid,
        "repertoire",
        (character.body, read, tags),
        lambda: read_repertoire(character.body, read, tags),
    )
    learned, trouble = yield from _learned(obj, plain)
    return Performer(character, clips, plain, learned, trouble, tuple(notes))


def _learned(obj: Object, plain: Repertoire) -> Steps[tuple[Repertoire | None, str]]:
    if obj.is_property_set("restride_phase") and phase_of(obj).format > FORMAT:
        return None, f"The manifold of '{obj.name}' was stored by a newer Restride"
    if not manifold_of(obj):
        return None, ""
    arrays = read_arrays(phase_of(obj).model)
    try:
        model = Model.from_arrays(arrays)
    except (KeyError, TypeError):
        return None, f"The manifold stored on '{obj.name}' is damaged"
    if not model.fits(plain.body):
        return None, f"'{obj.name}' has had its bones or faces changed since its manifold was learned"
    return (yield from keep_learned(obj, plain, replace(plain, model=model))), ""


def keep_learned(obj: Object, plain: Repertoire, learned: Repertoire) -> Steps[Repertoire]:
    """`learned`, or an equal one that has encoded its clips already."""

    def make() -> Steps[Repertoire]:
        yield Progress("Reading the manifold", 0)
        return learned

    assert learned.model is not None
    inputs = (plain, checksum(*(np.asarray(each, np.float32) for each in learned.model.arrays().values())))
    return (yield from cached(obj.session_uid, "learned repertoire", inputs, make))


def chart(frames: Floats, phase: Floats, going: Floats, code: Floats | None) -> dict[str, Floats]:
    every = slice(None, None, len(frames) // MOST_CHART_POINTS + 1)
    arrays = {"frame": frames, "phase": phase - np.floor(phase[0]), "going": going, "code": code}
    return {name: values[every] for name, values in arrays.items() if values is not None}


def store_chart(obj: Object, name: str, rhythm: Rhythm, learned: bool) -> None:
    charts, clip = phase_of(obj).charts, rhythm.clip
    entry = charts.get(name) or charts.add()
    entry.name = name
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
