"""Splitting a source that holds several takes, one after another, into a clip for each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..core.analysis.glitches import find_cuts, hold_length
from ..core.errors import RestrideError
from ..core.maths.rotations import norm
from ..core.steps import Progress, Steps
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for, trim
from ..scene.kinds import character_of
from ..scene.properties.rows import store
from .delivery import read_clips
from .job import Job


class Take(NamedTuple):
    frames: tuple[float, float]
    movement: float  # how far all the body's points go in it, together


def _find_takes(character: Character, source: ClipSource) -> Steps[list[Take]]:
    frames, points, fps = yield from character.moving_points(source)
    start, step = hold_length(points, fps, character.body.size)
    cuts = start + step * find_cuts(points[start::step], fps / step, character.body.size)
    return [
        Take((float(frames[a]), float(frames[b - 1])), float(norm(np.diff(points[a:b], axis=0)).sum()))
        for a, b in pairwise([0, *cuts, len(frames)])
    ]


def take_names(name: str, movements: Sequence[float]) -> list[str]:
    """The take that moves most keeps the clip's name, for all that refers to it."""
    main = int(np.argmax(movements))
    return [name if index == main else f"{name} Take {index + 1}" for index in range(len(movements))]


def place_takes(character: Character, source: ClipSource, takes: Sequence[ClipSource]) -> list[ClipSource]:
    """Put the takes among the character's sources. The one with the source's name takes its place."""
    index = character.sources.index(source)
    character.sources[index] = main = next(each for each in takes if each.name == source.name)
    return [each if each is main else character.add_source(each) for each in takes]


def _split(character: Character, source: ClipSource, takes: list[Take]) -> list[ClipSource]:
    """The take that stays the clip comes first."""
    parts = []
    for take, name in zip(takes, take_names(source.name, [each.movement for each in takes]), strict=True):
        first, last = take.frames
        own = tuple(each for each in source.plants or () if first <= each[1] <= last) or None
        plants = source.plants if name == source.name else own
        parts.append(replace(source, name=name, frames=take.frames, plants=plants))
    return sorted(place_takes(character, source, parts), key=lambda each: each.name != source.name)


def with_takes_split(character: Character, sources: list[ClipSource]) -> Steps[list[ClipSource]]:
    """These new clips, each trimmed to one take, and then their other takes, as in the character's `sources`.

    Nothing is stored. A clip that cannot be read stays whole, and is refused when it is used.
    """
    yield from character.load()
    takes = {}
    for index, source in enumerate(sources):
        yield Progress("Looking for cuts", index / len(sources))
        with suppress(RestrideError):
            if (yield from character.may_hold_takes(source)):
                takes[source.number] = yield from _find_takes(character, source)
    split = [
        _split(character, each, takes[each.number]) if len(takes.get(each.number, ())) > 1 else [each]
        for each in sources
    ]
    return [clips[0] for clips in split] + [each for clips in split for each in clips[1:]]


@Job
def split_takes(obj: Object, clip: str | None = None) -> Steps[list[str]]:
    """Make a clip of each take in this one. It keeps the take that moves most. Gives all their names."""
    character = character_of(obj)
    source = character.source(clip)
    yield from character.load()
    takes = yield from _find_takes(character, source)
    if len(takes) < 2:
        raise RestrideError(
            f"Clip '{source.name}' has no cut, where the whole body jumps from one frame to the next. "
            "To split it yourself, add it again and trim each."
        )
    clips = _split(character, source, takes)
    [(main, read)] = yield from read_clips(character, clips[0])
    for each in clips:
        trim(entry_for(obj, each), each)
    character.remember(main, read)
    store(character.settings, implicit=False)
    return [each.name for each in clips]
