"""Taking the director's notes: locking what is approved, and moving single steps."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
from bpy.types import ID, Object

from ..core.adjust.footprints import LANDED, SAME_STEP, MovedStep
from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.maths.rotations import norm
from ..core.motion.approved import NAMES
from ..core.steps import Steps, finish
from ..scene import session
from ..scene.character import Character
from ..scene.kinds import character_of
from ..scene.notes import listed_notes, store_lock
from ..scene.properties.notes import locked_frame, notes_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group, rows, store
from ..scene.results import Result
from ..scene.selection import current_link, result_of
from ..scene.storage import read_arrays
from .delivery import deliver, stamped
from .job import Job, as_vector, check_whole, in_one_step
from .live import request_of

FURTHEST_FRAME = 2**30
FURTHEST_STEP = 1.0  # body sizes that a step may be moved by


def _playing(obj: Object) -> tuple[ID, dict[str, Floats]]:
    """The result that the character plays, and its record's arrays."""
    link = current_link(obj)
    result = link and result_of(link)
    arrays = read_arrays(record_of(result)) if result else {}
    if not arrays.keys() >= set(NAMES):
        raise RestrideError(
            f"'{obj.name}' plays no shot to lock or to move steps in. A loop, a reduced copy and a result of "
            "an earlier Restride will not do. Animate it first."
        )
    return result, arrays


def _inputs(obj: Object) -> str:
    """The checksum of the playing result's inputs, as its record would hold it."""
    try:
        request = request_of(obj, current_link(obj))
    except RestrideError:  # solving says why
        return ""
    return stamped(request.checksum()) if request else ""


@in_one_step
def lock_range(obj: Object, frame: int | None) -> None:
    """Keep the playing result as it is up to this scene frame, whatever is changed. None unlocks."""
    character = character_of(obj)
    if frame is None:
        store_lock(obj, 0, {}, None)
    else:
        result, arrays = _playing(obj)
        last, record = _checked_frame(frame), record_of(result)
        frames = range(record.frame_start, min(last, record.frame_end) + 1)
        if not frames:
            raise RestrideError(f"Frame {last} is before the result, which starts on frame {frames.start}.")
        was_current = record.request == _inputs(obj)
        keys = character.keys_of(result, frames)
        store_lock(obj, len(frames), {name: arrays[name] for name in NAMES}, keys)
        if was_current:  # locking by itself changes nothing
            record.request = _inputs(obj)
    session.edited(notes_of(obj))


def _checked_frame(frame: int) -> int:
    return check_whole("frame", frame, -FURTHEST_FRAME, FURTHEST_FRAME)


def _foot_number(character: Character, foot: str | int) -> int:
    if not isinstance(foot, str | Integral) or foot == "":
        raise RestrideError(f"foot is {foot!r}, and must be a bone's name or a foot's number.")
    bone, given_number = (foot, 0) if isinstance(foot, str) else ("", int(foot))
    number = character.held_part(bone, given_number)[0]
    if number is None:
        raise RestrideError(f"Bone '{foot}' is on no leg. Choose a foot or a toe.")
    return number


def _step(character: Character, frame: int, foot: str | int) -> tuple[int, MovedStep]:
    """The listed step for a plant, and its index; or a new one with no offset, and the list's length."""
    obj, frame = character.obj, _checked_frame(frame)
    result, arrays = _playing(obj)
    number = _foot_number(character, foot)
    if not character.settings.lock_feet:
        raise RestrideError("A step can be moved only while Lock Feet is on.")
    feet, firsts, lasts, _x, _y, heights = arrays["plants"].T
    found = np.flatnonzero((feet == number) & (firsts <= frame) & (frame <= lasts))
    if not len(found):
        raise RestrideError(
            f"Foot {foot!r} is not planted on frame {frame}. Choose a frame on which it is down."
        )
    start, steps = record_of(result).frame_start, listed_notes(obj).steps
    first, last = int(firsts[found[0]]) - start, int(lasts[found[0]]) - start
    if first < notes_of(obj).lock.frames:
        raise RestrideError(f"That step lands within the frames up to {locked_frame(obj)}, which are locked.")
    middle = (first + last + 1) // 2
    place = np.append(arrays["soles"][middle, number, :2], heights[found[0]])
    for index, step in enumerate(steps):
        is_there = step.is_at(place, LANDED * character.body.size)
        is_near_then = step.is_at(place, SAME_STEP * character.body.size) and first <= step.frame <= last
        if step.foot == number and (is_there or is_near_then):
            return index, step
    return len(steps), MovedStep(number, middle, tuple(place.tolist()), (0.0, 0.0, 0.0))


@in_one_step
def step_at(obj: Object, frame: int, foot: str | int) -> Group:
    """The row of `obj.restride_notes.steps` for the plant that a foot has on a frame, added if need be.

    Live follows its `offset`, so this is what a drag of a footprint edits.
    """
    character = character_of(obj)
    finish(character.load())
    index, step = _step(character, frame, foot)
    listed = notes_of(obj).steps
    row = rows(listed)[index] if index < len(rows(listed)) else listed.add()
    store(row, **step._asdict())
    return row


@Job
def move_step(obj: Object, frame: int, foot: str | int, offset: Sequence[float]) -> Steps[Result]:
    """Move the plant that `foot`, a bone's name or a number, has on a frame by a world-space `offset`.

    The step keeps that place through later edits. On a Ground, the ground gives its height.
    """
    character, move = character_of(obj), as_vector("offset", offset)
    yield from character.load()
    index, step = _step(character, frame, foot)
    if norm(step.offset + move) > FURTHEST_STEP * character.body.size:
        raise RestrideError(
            f"A step can move by up to {FURTHEST_STEP * character.body.size:.3g} units. Move the path."
        )
    step = step._replace(offset=tuple((step.offset + move).astype(np.float32).tolist()))
    request = request_of(obj, current_link(obj))
    if request is None:
        raise RestrideError(f"The curve of '{obj.name}' was deleted. Choose another, and animate again.")
    notes = request.setup.notes
    notes = notes._replace(steps=(*notes.steps[:index], step, *notes.steps[index + 1 :]))
    return (yield from deliver(replace(request, setup=replace(request.setup, notes=notes))))
