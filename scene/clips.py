"""A character's list of clips, as plain records. Nothing is stored until a job has succeeded."""

from dataclasses import dataclass
from typing import Any

from bpy.types import Action, Object

from .settings import FORMAT, set_lines, settings_of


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
    entry = settings.clips.add()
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
    return entry
