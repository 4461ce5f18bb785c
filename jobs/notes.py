"""Taking the director's notes: locking what is approved, and moving single steps."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..core.steps import Steps, finish
from ..scene.kinds import character_of
from ..scene.properties.notes import notes_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group, store
from ..scene.results import Result
from ..scene.selection import current_link, result_of
from ..scene.storage import read_arrays
from .job import Job, as_numbers, in_one_step


@in_one_step
def lock_range(obj: Object, frame: int | None) -> None:
    """Keep the playing result as it is up to this scene frame, whatever is changed. None unlocks."""
    start = character_of(obj).settings.start_frame
    store(notes_of(obj).lock, frames=0 if frame is None else max(frame - start + 1, 0))


@in_one_step
def step_at(obj: Object, frame: int, foot: str | int) -> Group:
    """The row of `obj.restride_notes.steps` for the plant that a foot has on a frame, added if need be.

    Live follows its `offset`, so this is what a drag of a footprint edits.
    """
    character = character_of(obj)
    finish(character.load())
    number = character.held_part(*((foot, 0) if isinstance(foot, str) else ("", foot)))[0]
    plants = read_arrays(record_of(result_of(current_link(obj))))["plants"]
    plant = next(each for each in plants if each[0] == number and each[1] <= frame <= each[2])
    row = notes_of(obj).steps.add()
    store(row, foot=number, frame=frame - character.settings.start_frame, place=tuple(plant[3:]))
    return row


@Job
def move_step(obj: Object, frame: int, foot: str | int, offset: Sequence[float]) -> Steps[Result]:
    """Move the plant that `foot`, a bone's name or a number, has on a frame by a world-space `offset`."""
    from .live import new_take

    step_at(obj, frame, foot).offset = np.append(as_numbers("offset", offset, (2,), (3,)), 0)[:3]
    return (yield from new_take.steps(obj))
