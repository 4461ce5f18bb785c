"""The seam between jobs and Blender data: what a job may ask of an armature or a mesh object."""

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import ID, Action, Object

from ..core.body import Body, Performance
from ..core.clip import Clip
from ..core.errors import RestrideError
from ..core.path.travel import read_travel
from ..core.signals import runs
from ..core.steps import Steps
from .clips import ClipSource, entry_for, listed, unused_name
from .settings import FORMAT, set_lines, settings_of, store


class Character(ABC):
    """Cheap to make, and good for one job: it holds Blender data, which undo may take away."""

    body: Body  # set by `load`
    results_are_objects = False  # if not, the object itself plays them, one at a time

    def __init__(self, obj: Object) -> None:
        self.obj, self.settings = obj, settings_of(obj)
        if self.settings.format > FORMAT:
            raise RestrideError(
                f"'{obj.name}' was set up by a newer Restride. Update the extension to work on it."
            )
        self.sources = listed(obj)
        self._switched: ClipSource | None = None
        self._was_unlisted = not self.sources
        self.notes: list[str] = []  # what `write` has to say

    @classmethod
    @abstractmethod
    def from_files(cls, path: Path, scale: float, up: str | None) -> Steps[Object]:
        """A new object in the scene, built like the first frame of `path`, with no clips yet."""

    @classmethod
    @abstractmethod
    def extent_in(cls, path: Path) -> float:
        """The longest side of the box around the first frame of `path`, in its own units."""

    @abstractmethod
    def playing(self) -> ClipSource | None:
        """What moves the object now."""

    def placement(self) -> Any:
        """Whatever about the object's own place a result's keys depend on."""
        return None

    def switched_to(self) -> ClipSource | None:
        """What the user has made the object play since its last job, if that is not a result."""
        return None

    def fitting_actions(self) -> list[Action]:
        """The file's actions that could be clips."""
        return []

    @abstractmethod
    def source_from(self, source: Any, fps: float | None) -> Steps[ClipSource]:
        """From an action, an object or a `Path`.

        It may make new data-blocks, but stores nothing on the object.
        """

    @abstractmethod
    def load(self) -> Steps[None]:
        """Work out `body` from `sources`. What has not changed since the last time is not read again."""

    @abstractmethod
    def read(self, source: ClipSource) -> Steps[Clip]:
        """Likewise cached: the same `Clip` comes back for as long as its source is the same."""

    @abstractmethod
    def write(
        self, performance: Performance, kept: slice, name: str, first_frame: int, reuse: ID | None
    ) -> Steps[ID]:
        """The `kept` frames as a new result that does not play yet, or written over the result `reuse`."""

    @abstractmethod
    def play(self, result: ID | ClipSource) -> Object:
        """Let a result or a clip play. Gives the object that shows it."""

    @abstractmethod
    def fingerprint(self, result: ID) -> str:
        """Changes when the user edits the result."""

    @abstractmethod
    def is_used(self, result: ID) -> bool:
        """Whether anything needs the result, beyond this character's list of results and its playing it."""

    @abstractmethod
    def discard(self, result: ID) -> None: ...

    @abstractmethod
    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        """The foot and the part of a `Hold`, from a bone's name or a foot's number. Needs `body`."""

    def show_body(self) -> None:
        """Store what was detected, for the panel."""
        if not self.settings.use_size:
            store(self.settings, size=float(np.float32(self.body.size)))

    def source(self, name: str | None = None) -> ClipSource:
        """The clip of that name, or the selected one. An object with no list uses what it is playing."""
        if not self.sources and (playing := self.playing()):
            self.sources = [playing]
        if not self.sources:
            raise RestrideError(
                f"'{self.obj.name}' has no clips and is not animated. Import or add a clip first."
            )
        # Until the user makes a list, it only remembers what was played.
        if name is None and self.settings.implicit and (playing := self.switched_to()):
            known = next((each for each in self.sources if each.action == playing.action), None)
            if known is None:
                self.sources.append(
                    replace(playing, name=unused_name(playing.name, [each.name for each in self.sources]))
                )
            self._switched = known or self.sources[-1]
            return self._switched
        if name is None:
            return self.sources[min(max(self.settings.clip_index, 0), len(self.sources) - 1)]
        found = [source for source in self.sources if source.name == name]
        if len(found) > 1:
            raise RestrideError(f"'{self.obj.name}' has {len(found)} clips named '{name}'. Rename one.")
        if not found:
            names = ", ".join(f"'{source.name}'" for source in self.sources[:8]) + ", ..." * (
                len(self.sources) > 8
            )
            raise RestrideError(f"'{self.obj.name}' has no clip '{name}'. It has {names}.")
        return found[0]

    def clip(self, source: ClipSource) -> Steps[Clip]:
        """`read`, with the user's own plants."""
        clip = yield from self.read(source)
        if source.plants is None:
            return clip
        if clip.memo.get("own plants", (None,))[0] != source.plants:
            frames, contacts = clip.frame_at(np.arange(clip.last + 1.0)), np.zeros_like(clip.contacts)
            for foot, start, end in source.plants:
                if foot < contacts.shape[1]:
                    contacts[:, foot] |= (frames > start - 0.01) & (frames < end + 0.01)
            clip.memo["own plants"] = (source.plants, replace(clip, contacts=contacts))
        own: Clip = clip.memo["own plants"][1]
        return own

    def remember(self, source: ClipSource, clip: Clip) -> None:
        """Put the clip on the list if it is not there, and store what was detected in it."""
        self.show_body()
        entry = entry_for(self.obj, source)
        store(self.settings, implicit=self.settings.implicit or self._was_unlisted)
        if source is self._switched:
            store(self.settings, clip_index=self.settings.clips.find(source.name))
        frames = clip.frame_at(np.arange(clip.last + 1.0))
        plants = [
            (foot, frames[a], frames[b - 1]) for foot, own in enumerate(clip.contacts.T) for a, b in runs(own)
        ]
        speed = read_travel(clip.track, clip.fps, self.body.size).cruising
        pace = (
            f"{'In place, at' if clip.in_place else 'Travels'} {speed:.3g} units/s"
            if speed
            else "Goes nowhere"
        )
        findings = [
            f"Frames {frames[0]:g} to {frames[-1]:g}, {clip.seconds:.1f} s",
            pace,
            f"Faces {(round(np.degrees(clip.track.yaw[0])) + 179) % 360 - 179}° from +X at the start",
            f"{len(plants)} foot plants",
            *source.notes,
            *clip.notes,
        ]
        if findings == [line.name for line in entry.findings] and len(plants) == len(entry.plants):
            return
        set_lines(entry.findings, findings)
        if not entry.use_frames:
            entry.frames = frames[[0, -1]]
        if not entry.use_floor:
            entry.floor = float(np.median(clip.track.position[:, 2]))
        if not entry.use_plants:
            entry.plants.clear()
            for plant in sorted(plants, key=lambda each: each[1]):
                item = entry.plants.add()
                item.foot, item.start, item.end = plant
