"""A character's list of clips, as plain records. Nothing is stored until a job has succeeded."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from bpy.types import Action, Key, Object

from .settings import FORMAT, set_lines, settings_of


class Companion(NamedTuple):
    """Animation of a mesh's shape keys that goes with an armature's action."""

    keys: Key
    action: Action
    slot: str


@dataclass(frozen=True)
class ClipSource:
    """Where a clip's motion is, and what the user has said about it."""

    name: str
    fps: float
    action: Action | None = None
    slot: str = ""
    object: Object | None = None
    folder: str = ""
    frames: tuple[float, float] | None = None
    behaviour: str = ""
    floor: float | None = None
    plants: tuple[tuple[int, float, float], ...] | None = None  # foot, first frame, last frame
    notes: tuple[str, ...] = ()  # about the file that it came from
    companions: tuple[Companion, ...] = ()


def companions_in(group: Any) -> tuple[Companion, ...]:
    return tuple(
        Companion(each.shape_keys, each.action, each.slot)
        for each in group.companions
        if each.shape_keys and each.action
    )


def set_companions(group: Any, companions: Iterable[Companion]) -> None:
    group.companions.clear()
    for each in companions:
        item = group.companions.add()
        item.shape_keys, item.action, item.slot = each


def listed(obj: Object) -> list[ClipSource]:
    return [
        ClipSource(
            name=entry.name,
            fps=entry.fps,
            action=entry.action,
            slot=entry.slot,
            object=entry.object,
            folder=entry.folder,
            frames=tuple(entry.frames) if entry.use_frames else None,
            behaviour=entry.behaviour,
            floor=entry.floor if entry.use_floor else None,
            plants=tuple((each.foot, each.start, each.end) for each in entry.plants)
            if entry.use_plants
            else None,
            notes=tuple(line.name for line in entry.file_notes),
            companions=companions_in(entry),
        )
        for entry in settings_of(obj).clips
    ]


def unused_name(name: str, taken: list[str]) -> str:
    names = (name, *(f"{name}.{number:03}" for number in range(1, len(taken) + 1)))
    return next(each for each in names if each not in taken)


def entry_for(obj: Object, source: ClipSource) -> Any:
    """The list's entry of that name, added if there is none."""
    settings = settings_of(obj)
    if source.name in settings.clips:
        return settings.clips[source.name]
    settings.format = FORMAT
    number = max((each.number for each in settings.clips), default=0) + 1
    entry = settings.clips.add()
    entry.number = number
    entry.name, entry.fps, entry.behaviour = source.name, source.fps, source.behaviour
    entry.action, entry.slot, entry.object, entry.folder = (
        source.action,
        source.slot,
        source.object,
        source.folder,
    )
    if source.frames:
        entry.use_frames, entry.frames = True, source.frames
    set_lines(entry.file_notes, source.notes)
    set_companions(entry, source.companions)
    return entry
