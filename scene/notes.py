"""The director's notes, as a job reads them."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Collection, Object

from ..core.adjust.footprints import MovedStep
from ..core.analysis.loops import as_cycle
from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.motion.approved import NAMES, Approved
from ..core.steps import Steps
from .blocks.checksums import checksum
from .blocks.locked_keys import LockedKeys
from .character import Character
from .properties.notes import has_notes, notes_of
from .properties.rows import rows, set_rows, store
from .staging import scene_rate
from .storage import arrays_as_text, arrays_from_text, read_arrays, write_arrays

KEYS = "keys"  # the name of their array


@dataclass(frozen=True)
class Lock:
    obj: Object
    frames: int

    def checksum(self) -> int:
        return checksum(self.frames, notes_of(self.obj).lock.checksum)

    def read(self, character: Character, fps: float) -> Steps[tuple[Approved, LockedKeys | None]]:
        """The motion, and its keys if the character has any that can be kept. The body is loaded."""
        stored, body, clips = notes_of(self.obj).lock, character.body, []
        arrays = arrays_from_text(stored, stored.text) if stored.text else read_arrays(stored)
        listed = {source.number: source for source in character.sources}
        if not arrays.keys() >= set(NAMES):
            raise self._refusal("are damaged")
        if not np.isclose(stored.fps, fps):
            raise self._refusal(
                f"were made at {stored.fps:.4g} frames a second, and the scene now has {fps:.4g}"
            )
        for number, mirrored, cyclic in arrays["clips"].astype(int).tolist():
            if number not in listed:
                raise self._refusal("play a clip that is no longer on its list")
            own = yield from character.clip(listed[number])
            clip = own.remembered("mirror image", partial(body.mirrored, own)) if mirrored else own
            if clip is None or clip.contacts.shape[1] != arrays["soles"].shape[1]:
                raise self._refusal("were made for another anatomy")
            clips.append(as_cycle(body, clip) if cyclic else clip)
        keys = None
        if KEYS in arrays:
            setting, channels = json.loads(stored.channels)
            keys = LockedKeys(setting, [tuple(each) for each in channels], arrays[KEYS])
        return Approved.of(arrays, self.frames, clips, fps, body.size), keys

    def _refusal(self, problem: str) -> RestrideError:
        return RestrideError(f"The locked frames of '{self.obj.name}' {problem}. Unlock them.")


class Notes(NamedTuple):
    lock: Lock | None = None
    steps: tuple[MovedStep, ...] = ()
    no_step: Collection | None = None


def listed_notes(obj: Object) -> Notes:
    if not has_notes(obj):
        return Notes()
    notes = notes_of(obj)
    steps = tuple(MovedStep(row.foot, row.frame, row.place[:], row.offset[:]) for row in rows(notes.steps))
    return Notes(Lock(obj, notes.lock.frames) if notes.lock.frames else None, steps, notes.no_step)


def store_steps(obj: Object, steps: tuple[MovedStep, ...]) -> None:
    if steps != listed_notes(obj).steps:
        set_rows(notes_of(obj).steps, (step._asdict() for step in steps))


def store_lock(obj: Object, frames: int, plan: dict[str, Floats], keys: LockedKeys | None) -> None:
    """With no `frames`, `plan` or `keys`, nothing of a lock is left."""
    stored, arrays = notes_of(obj).lock, plan | ({KEYS: keys.values} if keys else {})
    parts: list[Any] = [np.asarray(each, np.float32) for each in arrays.values()]
    write_arrays(stored, arrays)
    store(stored, text=arrays_as_text(stored) if obj.override_library else "")
    channels = json.dumps([keys.setting, keys.channels]) if keys else ""
    store(stored, fps=scene_rate(), frames=frames, channels=channels, checksum=f"{checksum(*parts):08x}")


def forget_notes(copy: Object) -> None:
    """A copy of a character takes other steps, so it has no use for the lock and the moved ones."""
    if has_notes(copy):
        store_lock(copy, 0, {}, None)
        store_steps(copy, ())
