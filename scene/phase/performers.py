"""A character's repertoire and its stored model, from the scene."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.clip import Clip
from ...core.errors import RestrideError
from ...core.graph.behaviours import Tag
from ...core.phase.model import Model
from ...core.phase.repertoire import Repertoire, read_repertoire
from ...core.phase.transfer import Transfer
from ...core.steps import Progress, Steps
from .. import compat
from ..cache import cached, trusting
from ..character import Character
from ..clips import ClipSource
from ..graph.settings import graph_settings
from ..keys import checksum
from ..kinds import character_of
from .settings import FORMAT, manifold_of, phase_of, read_arrays

SMALL_LIBRARY = 16  # clips

# By a character's session id: its last glance, and its actions' fingerprints.
_glances: dict[int, tuple[int, dict[Hashable, Any]]] = {}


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


def open_performer(obj: Object, needed: Collection[str | None] | None = None) -> Steps[Performer]:
    """With `needed`, a large library's other clips are only glanced at for changes.

    Comparing every key of half an hour's capture takes twenty times as long as a transfer does.
    """
    character = character_of(obj)
    character.source()
    if needed is None or len(character.sources) <= SMALL_LIBRARY:
        return (yield from _open(character))
    seen = _glance(character)
    before, known = _glances.get(obj.session_uid, (None, {}))
    playing = obj.animation_data and obj.animation_data.action  # the one that the editors show
    actions = (playing, *(character.source(name).action for name in needed))
    doubted = {action.session_uid for action in actions if action}
    known = {key: value for key, value in known.items() if not (isinstance(key, tuple) and key[0] in doubted)}
    _glances[obj.session_uid] = (seen, known if before == seen else {})
    with trusting(_glances[obj.session_uid][1]):
        return (yield from _open(character))


def checked_plan(
    obj: Object, plan: Callable[[Performer], Steps[Transfer]]
) -> Steps[tuple[Performer, Transfer]]:
    """Plan, then compare every key of the clips that the plan uses, and plan again if one was edited."""
    performer = yield from open_performer(obj, ())
    while True:
        done = yield from plan(performer)
        if len(performer.character.sources) <= SMALL_LIBRARY:
            return performer, done
        again = yield from open_performer(obj, {clip.name for clip in done.escorted.plan.clips})
        if again.plain is performer.plain:
            return again, done
        performer = again


def _glance(character: Character) -> int:
    """Changes with the list of clips, the number of any curve's keys, or its value in the middle."""
    seen = []
    for action in filter(None, (source.action for source in character.sources)):
        curves = compat.fcurves(action)
        middle = (curves[0].range()[0] + curves[0].range()[1]) / 2 if curves else 0
        seen += [action.session_uid, *((len(each.keyframe_points), each.evaluate(middle)) for each in curves)]
    return hash(tuple(seen))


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
        raise RestrideError(notes[0] if notes else too_short(character.sources[0]))
    tags = tuple(Tag(clip.name, source.behaviour) for source, clip in clips if source.behaviour.strip())
    ranges = (each for each in graph_settings(obj).labels if each.behaviour.strip())
    tags += tuple(Tag(each.clip, each.behaviour, tuple(each.frames)) for each in ranges)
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
