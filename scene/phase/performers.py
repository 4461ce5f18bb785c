"""A character's repertoire and its stored model, from the scene."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.phase.model import Model
from ...core.phase.repertoire import Repertoire, read_repertoire
from ...core.steps import Progress, Steps
from ..cache import cached
from ..character import Character
from ..clips import ClipSource
from ..edits import comparing_only
from ..graph.tags import tags_of
from ..keys import checksum
from ..kinds import character_of
from .settings import FORMAT, manifold_of, phase_of, read_arrays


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
            next((note for note in self.notes if f"'{wanted.name}'" in note), _too_short(wanted))
        )


def _too_short(source: ClipSource) -> str:
    return f"Clip '{source.name}' has under three frames, so it has no phase. Choose a longer one."


def open_performer(obj: Object, needed: Collection[str | None] | None = None) -> Steps[Performer]:
    """With `needed`, a large library's other clips are compared only if they may have been edited."""
    character = character_of(obj)
    with comparing_only(character, needed):
        return (yield from _open(character))


def _open(character: Character) -> Steps[Performer]:
    obj, clips, notes = character.obj, [], []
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
        raise RestrideError(notes[0] if notes else _too_short(character.sources[0]))
    read, tags = tuple(clip for _, clip in clips), tags_of(character)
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
