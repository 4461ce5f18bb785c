"""Getting clips onto a character, and finding out what is in them."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.bodies.skeleton.retarget.origins import sample_origins
from ..core.errors import RestrideError
from ..core.motion.clip import Clip
from ..core.motion.quality import assess_clip
from ..core.samples import biped, quadruped
from ..core.steps import Steps
from ..scene.blocks.playing import active_action
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for
from ..scene.kinds import as_rig, character_of, kind_of_file
from ..scene.properties.rows import store
from ..scene.results import Result, Span
from ..scene.rig.retarget.target import read_target
from ..scene.staging import check_guards
from .delivery import read_clips
from .importing import absolute_path, checked_rate, take_on
from .job import Job, as_clip_frames, in_one_step
from .retargeting import retarget_new
from .starting import starting_clip
from .takes import with_takes_split

Source = Action | Object | str | os.PathLike[str]
BASIC = {2: biped, 4: quadruped}  # by their number of legs
FRAME_ROUNDING = 1e-3  # frames by which a clip's end may fall short of a whole one, and still reach it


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
    """Add an action, another animated object or a file; select it, and let it play.

    Motion that was made for another skeleton is retargeted.
    `frames` is the first and last frame to use. They, and those of the result, are the source's own numbers.
    """
    changes: dict[str, object] = {"name": name, "behaviour": behaviour}
    if frames is not None:
        changes["frames"] = as_clip_frames(frames)
    given = {key: value for key, value in changes.items() if value}
    character, _, clip = yield from _add(obj, [source], fps, **given)
    listed = character.source()
    first, last = clip.frame_at(np.array([0, clip.last])).tolist()
    span = Span(math.ceil(first), math.floor(last + FRAME_ROUNDING), listed.name, first, last)
    shown, notes = character.play(listed), (*listed.notes, *clip.notes)
    return Result(shown, span.frame_start, span.frame_end, (span,), assess_clip(clip), notes)


@Job
def add_clips(obj: Object, sources: Iterable[Source], *, fps: float | None = None) -> Steps[list[str]]:
    """`add_clip` for several sources: all of them or, if one is refused, none."""
    _, added, _ = yield from _add(obj, sources, fps)
    return [source.name for source in added]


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
) -> Steps[tuple[Character, list[ClipSource], Clip]]:
    """The character, its new clips, and the one that is now selected, as it is read."""
    character, sources, added = character_of(obj), list(sources), list[ClipSource]()
    for given in sources:
        source = absolute_path(given) if isinstance(given, str | os.PathLike) else given
        if isinstance(source, Path) and not isinstance(character, kind_of_file(source)):
            raise RestrideError(
                f"'{source}' holds another kind of body than '{obj.name}'. Import it by itself."
            )
        added += yield from take_on(character, source, checked_rate(fps), **changes)
    if not added:
        raise RestrideError("No clips were given to add.")
    # The last of a library may do anything, so there one that walks is selected.
    are_first = len(added) == len(character.sources) and all(each.origin for each in added)
    is_library = are_first or len(sources) > 1
    added, clip = yield from _list_clips(character, added, None if is_library else added[-1].number)
    return character, added, clip


def _list_clips(
    character: Character, added: list[ClipSource], chosen: int | None
) -> Steps[tuple[list[ClipSource], Clip]]:
    """Put new clips on the list, and select the one of the `chosen` number or, with none, one that walks.

    Gives them all, and the selected one as it is read.
    """
    retargeted = yield from retarget_new(character, added)
    if retargeted.maps:
        character = as_rig(character).with_legs(retargeted.legs())
    own = yield from with_takes_split(character, [each for each in added if not each.origin])
    # Retargeting has read the other clips already.
    read = yield from read_clips(character, *own)
    by_number = {each.number: each for each in (*retargeted.clips, *own)}
    added = [by_number[number] for number in sorted(by_number)]
    if chosen is None:
        selected, clip = yield from starting_clip(character, added)
    else:
        [(selected, clip)] = yield from read_clips(character, character.numbered(chosen))
    check_guards()
    retargeted.store_maps()
    for source in added:
        entry_for(character.obj, source)
    for each in (*read, (selected, clip)):
        character.remember(*each)
    store(character.settings, clip_index=character.sources.index(selected), implicit=False)
    if retargeted.maps and not active_action(character.obj):
        character.play(selected)
    return added, clip


@Job
def retarget(source: Object, target: Object, clips: Iterable[str] | None = None) -> Steps[list[str]]:
    """Give `target` the clips of another rigged character: those named, or all. Gives their names."""
    character, other = as_rig(character_of(target)), as_rig(character_of(source, only_read=True))
    if source == target:
        raise RestrideError(f"'{target.name}' has its own clips already. Choose another character.")
    other.source()  # which refuses a character with no motion
    names = [clips] if isinstance(clips, str) else clips
    theirs = list(other.sources) if names is None else [other.source(name) for name in dict.fromkeys(names)]
    if not theirs:
        raise RestrideError("No clips were given to retarget.")
    added = [character.add_source(each) for each in (yield from character.sources_from(other, theirs))]
    added, _ = yield from _list_clips(character, added, None)
    return [each.name for each in added]


@Job
def add_basic_clips(obj: Object) -> Steps[list[str]]:
    """Give a rig with two or four legs the clips of the sample person or dog. Gives their names."""
    character = as_rig(character_of(obj))
    character.refresh()
    figure = (yield from read_target(obj, character.sources, {})).figure
    if len(figure.legs) not in BASIC:
        raise RestrideError(
            f"Basic clips are for two or four legs, and {len(figure.legs)} were found on '{obj.name}'. "
            "Let it stand in its rest pose, or list its legs under Detected Body."
        )
    origins = sample_origins(BASIC[len(figure.legs)]())
    added = [character.add_source(ClipSource(each.take.name, each.take.fps, origin=each)) for each in origins]
    added, _ = yield from _list_clips(character, added, None)
    return [each.name for each in added]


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
