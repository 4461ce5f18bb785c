"""A character's list of clips, as plain records. Nothing is stored until a job has succeeded."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from bpy.types import Action, Key, Object

from ..core.motion.plant import Plant
from . import session
from .properties.character import settings_of
from .properties.links import link_named_clips
from .properties.rows import lines_of, rows, set_lines, set_rows, store, values_of
from .storage import FORMAT

if TYPE_CHECKING:  # it brings SciPy with it
    from ..core.bodies.skeleton.retarget.origins import Origin


class Companion(NamedTuple):
    """Animation of a mesh's shape keys that goes with an armature's action."""

    keys: Key
    action: Action
    slot: int


@dataclass(frozen=True)
class ClipSource:
    """Where a clip's motion is, and what the user has said about it."""

    name: str
    fps: float
    action: Action | None = None
    slot: int = 0
    object: Object | None = None
    folder: str = ""
    frames: tuple[float, float] | None = None
    behaviour: str = ""
    floor: float | None = None
    plants: tuple[Plant, ...] | None = None
    notes: tuple[str, ...] = ()  # about the file that it came from
    companions: tuple[Companion, ...] = ()
    first_name: str = ""  # the one that it was listed with
    number: int = 0  # its identity on the character's list
    scene_range: tuple[int, int] = (0, 0)  # stands in for the range of a source that has none
    origin: "Origin | None" = None  # in the place of an action, until the job has retargeted it


def companions_in(group: Any) -> tuple[Companion, ...]:
    return tuple(
        Companion(each.shape_keys, each.action, each.slot_handle)
        for each in rows(group.companions)
        if each.shape_keys and each.action
    )


def set_companions(group: Any, companions: Iterable[Companion]) -> None:
    fields = ("shape_keys", "action", "slot_handle")
    set_rows(group.companions, (dict(zip(fields, each, strict=True)) for each in companions))


def _plants_of(entry: Any) -> tuple[Plant, ...]:
    return tuple(Plant(*each) for each in values_of(entry.plants, "foot", "start", "end"))


def _number_of(entry: Any, index: int) -> int:
    """The entry's number. One that a script has added has none, and gets a negative one from its place."""
    return int(entry.number or -1 - index)


def listed(obj: Object) -> list[ClipSource]:
    return [
        ClipSource(
            name=entry.name,
            first_name=entry.first_name,
            fps=entry.fps,
            action=entry.action,
            slot=entry.slot_handle,
            object=entry.object,
            folder=entry.folder,
            frames=tuple(entry.frames) if entry.use_frames else None,
            behaviour=entry.behaviour,
            floor=entry.floor if entry.use_floor else None,
            plants=_plants_of(entry) if entry.use_plants else None,
            notes=tuple(lines_of(entry.file_notes)),
            companions=companions_in(entry),
            number=_number_of(entry, index),
            scene_range=tuple(entry.scene_range),
        )
        for index, entry in enumerate(settings_of(obj).clips)
    ]


def unused_name(name: str, taken: list[str]) -> str:
    names = (name, *(f"{name}.{number:03}" for number in range(1, len(taken) + 1)))
    return next(each for each in names if each not in taken)


def next_number(obj: Object, sources: Iterable[Any]) -> int:
    """Above that of every clip that the character has had."""
    return int(max([settings_of(obj).last_clip_number, *(each.number for each in sources)]) + 1)


def trim(entry: Any, source: ClipSource) -> None:
    """Give an entry of the list the source's range of frames, if that has one."""
    if source.frames:
        store(entry, use_frames=True, frames=source.frames)


def entry_for(obj: Object, source: ClipSource) -> Any:
    """The source's entry on the list, added if there is none."""
    settings = settings_of(obj)
    for index, entry in enumerate(settings.clips):
        if _number_of(entry, index) == source.number:
            return entry
    number = source.number or next_number(obj, settings.clips)
    store(settings, format=FORMAT, last_clip_number=max(number, settings.last_clip_number))
    entry = settings.clips.add()
    store(entry, number=number, name=source.name, fps=source.fps, behaviour=source.behaviour)
    store(entry, action=source.action, object=source.object, folder=source.folder)
    store(entry, first_name=source.name, slot_handle=source.slot, scene_range=source.scene_range)
    trim(entry, source)
    if source.floor is not None:
        store(entry, use_floor=True, floor=source.floor)
    if source.plants is not None:
        store(entry, use_plants=True)
        set_rows(entry.plants, ({"foot": foot, "start": a, "end": b} for foot, a, b in source.plants))
    set_lines(entry.file_notes, source.notes)
    set_companions(entry, source.companions)
    link_named_clips(obj)
    session.invalidate([session.CONTENTS])
    return entry
