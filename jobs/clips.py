"""Getting clips onto a character, and finding out what is in them."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.errors import RestrideError
from ..core.motion.clip import Clip
from ..core.motion.quality import assess_clip
from ..core.steps import Steps
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for
from ..scene.kinds import character_of, kind_of_file
from ..scene.properties.rows import store
from ..scene.results import Result, Span
from .delivery import read_clips
from .importing import absolute_path, checked_rate, take_on
from .job import Job, as_numbers, in_one_step
from .takes import with_takes_split

Source = Action | Object | str | os.PathLike[str]


@Job
def add_clip(
    obj: Object,
    source: Source,
    *,
    name: str | None = None,
    behaviour: str | None = None,
    fps: float | None = None,
    frames: tuple[float, float] | None = None,
) -> Steps[Result]:
    """Add an action, another animated object of the same build, or a file; select it, and let it play.

    `frames` is the first and last frame to use. They, and those of the result, are the source's own numbers.
    """
    changes: dict[str, object] = {"name": name, "behaviour": behaviour}
    if frames is not None:
        first, last = changes["frames"] = tuple(as_numbers("frames", frames, (2,)).tolist())
        if first > last:
            raise RestrideError(f"frames is {frames!r}, and must be a first and a last frame.")
    given = {key: value for key, value in changes.items() if value}
    character, added = yield from _add(obj, [source], fps, **given)
    listed, clip = next(each for each in added if each[0] == character.source())
    first, last = clip.frame_at(np.array([0, clip.last])).tolist()
    span = Span(math.ceil(first), math.floor(last + 1e-3), listed.name, first, last)
    shown, notes = character.play(listed), (*listed.notes, *clip.notes)
    return Result(shown, span.frame_start, span.frame_end, (span,), assess_clip(clip), notes)


@Job
def add_clips(obj: Object, sources: Iterable[Source], *, fps: float | None = None) -> Steps[list[str]]:
    """`add_clip` for several sources: all of them or, if one is refused, none."""
    _, added = yield from _add(obj, sources, fps)
    return [source.name for source, _ in added]


@Job
def add_actions(obj: Object) -> Steps[list[str]]:
    """Add every action in the file that fits the rig and is not a clip yet. Gives the new clips' names."""
    character = character_of(obj)
    known, added = {source.action for source in character.sources}, []
    for action in character.fitting_actions():
        if action not in known:
            added += yield from take_on(character, action, None)
    if not added:
        raise RestrideError(f"The file has no more actions that key the bones of '{obj.name}'.")
    added = yield from with_takes_split(character, added)
    yield from character.load()
    character.show_body()
    character.settings.implicit = False
    for source in added:
        entry_for(obj, source)
    return [source.name for source in added]


def _add(
    obj: Object, sources: Iterable[Source], fps: float | None, **changes: object
) -> Steps[tuple[Character, list[tuple[ClipSource, Clip]]]]:
    character, added = character_of(obj), list[ClipSource]()
    for source in (absolute_path(each) if isinstance(each, str | os.PathLike) else each for each in sources):
        if isinstance(source, Path) and not isinstance(character, kind_of_file(source)):
            raise RestrideError(
                f"'{source}' holds another kind of body than '{obj.name}'. Import it by itself."
            )
        added += yield from take_on(character, source, checked_rate(fps), **changes)
    chosen = len(character.sources) - 1
    added = yield from with_takes_split(character, added)
    clips = yield from read_clips(character, *added)
    for listed, clip in clips:
        character.remember(listed, clip)
    store(character.settings, clip_index=chosen, implicit=False)
    return character, clips


@Job
def detect(obj: Object, clip: str | None = None) -> Steps[None]:
    """Find hips, legs, size, floor and plants, and show them in `obj.restride` and the Character panel."""
    character, scene = character_of(obj), bpy.context.scene
    listed = character.source(clip)
    source = replace(listed, scene_range=(scene.frame_start, scene.frame_end))
    character.sources[character.sources.index(listed)] = source
    [(_, read)] = yield from read_clips(character, source)
    character.remember(source, read)


@in_one_step
def play_clip(obj: Object, clip: str | None = None) -> None:
    """Let the character play a clip as it was recorded, one source frame to each scene frame."""
    character = character_of(obj)
    character.play(character.source(clip))
