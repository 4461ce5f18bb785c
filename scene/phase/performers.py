"""A character's repertoire and its stored model, from the scene."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.phase.model import Model
from ...core.phase.repertoire import Repertoire, read_repertoire
from ...core.steps import Progress, Steps
from .. import compat
from ..cache import cached, doubt, trusting
from ..character import Character
from ..clips import ClipSource
from ..graph.tags import tags_of
from ..keys import checksum
from ..kinds import character_of
from .settings import FORMAT, manifold_of, phase_of, read_arrays

SMALL_LIBRARY = 16  # clips

_glances: dict[int, int] = {}  # the last one at each action, by its session id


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
    """With `needed`, a large library's other clips are compared only if they may have been edited.

    Comparing every key of half an hour's capture takes twenty times as long as a transfer does.
    """
    character = character_of(obj)
    character.source()
    if len(character.sources) <= SMALL_LIBRARY:
        return (yield from _open(character))
    changed = [each.action for each in character.sources if each.action and _looks_changed(each.action)]
    # Blender reports no edits to the actions of an object that it does not evaluate.
    if needed is None or not obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated:
        needed, changed = (), [each.action for each in character.sources if each.action]
    actions = (*changed, *(character.source(name).action for name in needed))
    doubt({action.session_uid for action in actions if action})
    with trusting():
        return (yield from _open(character))


def _looks_changed(action: Action) -> bool:
    """By each curve's number of keys and middle value, for a script's bulk writes, which go unreported."""
    curves = compat.fcurves(action)
    middle = (curves[0].range()[0] + curves[0].range()[1]) / 2 if curves else 0
    seen = hash(tuple((len(each.keyframe_points), each.evaluate(middle)) for each in curves))
    before, _glances[action.session_uid] = _glances.get(action.session_uid), seen
    return seen != before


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
