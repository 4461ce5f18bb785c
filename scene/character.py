"""The seam between jobs and Blender data: what a job may ask of an armature or a mesh object."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import bpy
import numpy as np
from bpy.types import ID, Action, Object

from ..core.analysis.travel import travel_of
from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.identity import MIRRORED, ClipId
from ..core.maths.signals import runs
from ..core.motion.body import Body, Performance
from ..core.motion.clip import Clip
from ..core.motion.course import Weight
from ..core.motion.holds import TargetPlaces
from ..core.motion.plan import Plan
from ..core.path.game_loops import GameLoop
from ..core.steps import Steps, finish
from . import session
from .blocks.checksums import checksum
from .blocks.evaluation import exists
from .blocks.locked_keys import LockedKeys
from .clips import ClipSource, entry_for, listed, next_number, unused_name
from .properties.character import settings_of
from .properties.rows import set_lines, set_rows, store
from .showing import Shot
from .staging import guard
from .storage import FORMAT

MOST_NAMED_CLIPS = 8  # in a refusal


class NeedsNewTakeError(RestrideError):
    """Live cannot write over its result. The message says why."""


@dataclass(frozen=True)
class Destination:
    """Where a performance is to be written."""

    name: str  # for a new result
    first_frame: int
    earlier: ID | None  # the result to write over, if it fits
    live: bool = False  # nothing new may be made
    draft: bool = False  # it is not measured
    locked: LockedKeys | None = None  # the keys that it must begin with
    scale: float = 1.0  # the performance is so many times as large as the character
    is_sparse: bool = False  # keys that hardly show may be left out


@dataclass(frozen=True)
class Output:
    """A performance that is ready to show."""

    result: ID
    soles: Floats | None  # like the performance's, but where the keys put them; None for a draft
    commit: Callable[[], None]  # the one call that changes an existing result
    notes: tuple[str, ...] = ()
    moves_object: bool = False  # whether it keys the travel on the character's own object


def writing(result: ID, steps: Steps[None], destination: Destination) -> Steps[Callable[[], None]]:
    """The `commit` of an output. A new result is written now, and the earlier one only by that call."""
    if result != destination.earlier:
        yield from steps
    return lambda: finish(steps)


def check_may_make(destination: Destination, reason: str) -> None:
    """Refuse, for Live, to make a new result. `reason` says why the earlier one does not fit."""
    if destination.live:
        raise NeedsNewTakeError(reason)


class Character(ABC):
    """Cheap to make, and good for one job: it holds Blender data, which undo may take away."""

    body: Body  # set by `load`

    def __init__(self, obj: Object) -> None:
        self.obj = obj
        session.uses(obj)
        if self.settings.format > FORMAT:
            raise RestrideError(
                f"'{obj.name}' was set up by a newer Restride. Update the extension to work on it."
            )
        self.sources = listed(obj)
        self._switched: ClipSource | None = None
        self._loaded: list[ClipSource] | None = None
        self._was_unlisted = not self.sources

    @property
    def settings(self) -> Any:
        return settings_of(self.obj)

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

    def switched_to(self) -> ClipSource | None:
        """What the user has made the object play since its last job, if that is not a result."""
        return None

    def fitting_actions(self) -> list[Action]:
        """The file's actions that could be clips."""
        return []

    @abstractmethod
    def source_from(self, source: Any, fps: float | None) -> Steps[ClipSource]:
        """The source of a new clip, from an action, an object or a file's `Path`.

        It may make new data-blocks, but stores nothing on the object.
        """

    @abstractmethod
    def body_checksum(self) -> int:
        """Of all that `load` reads. It is the body's key in the cache, and one of a result's inputs."""

    @abstractmethod
    def motion_checksum(self, source: ClipSource) -> int:
        """Of what `read` reads beyond the body. It is the clip's key in the cache."""

    @abstractmethod
    def output_checksum(self) -> int:
        """Of what `write` reads beyond the body and the clips."""

    @abstractmethod
    def read_body(self) -> Steps[Body]:
        """The body. It is cached: the same one comes back for as long as its checksum is the same."""

    @abstractmethod
    def read(self, source: ClipSource) -> Steps[Clip]:
        """The source as a clip, with the plants that are detected. It is cached too."""

    @abstractmethod
    def read_shot(self, shot: Shot) -> Steps[tuple[Body, Clip]]:
        """The body that shows a shot, and the shot as a clip with a row for each frame. Needs `body`."""

    @abstractmethod
    def moving_points(self, source: ClipSource) -> Steps[tuple[Floats, Floats, float]]:
        """A source's (rows,) frames, the body's (rows, points, 3) on them, and its rows a second."""

    def may_hold_takes(self, source: ClipSource) -> Steps[bool]:
        """Whether it may be several takes end to end: a guess that spares `moving_points`. Needs `body`."""
        yield from ()
        return True

    def possible(self, weight: Weight) -> Weight:
        """`weight`, less what the character has no means to show. Needs `body`."""
        return weight

    def may_travel(self, source: ClipSource) -> bool:
        """Whether the clip may go anywhere: a quick guess, which spares `read` for most that do not."""
        return True

    def preview(self, plan: Plan, result: ID | None) -> Performance | None:
        """For a draft over `result`: a rough performance that is quicker than the body's, if there is one."""
        return None

    @abstractmethod
    def write(self, whole: Performance, kept: slice, destination: Destination) -> Steps[Output]:
        """The `kept` frames. Nothing that exists changes until `commit`, and nothing plays until `play`."""

    @abstractmethod
    def play(self, result: ID | ClipSource) -> Object:
        """Let a result or a clip play. Gives the object that shows it."""

    @abstractmethod
    def edit_of(self, result: ID) -> str:
        """What the user has done to the parts of a result that `write` replaces, in words; "" if nothing."""

    @abstractmethod
    def parts(self) -> list[Object]:
        """The objects that the body is read from."""

    @abstractmethod
    def origin(self) -> tuple[float, float] | None:
        """Where the object stands on the floor. None if its clips move it, so that this says nothing."""

    @abstractmethod
    def crowd_member(self, curve: Object, known: "Character | None" = None) -> Self:
        """Who gets a crowd's result for this curve, which may be `known`. It has this character's clips."""

    @abstractmethod
    def release(self, member: "Character", result: ID, scale: float) -> Object:
        """A character like this one, `scale` times as large, that can own a crowd member's result."""

    @abstractmethod
    def held_part(self, bone: str, foot: int) -> tuple[int | None, int]:
        """The foot and the part of a `Hold`, from a bone's name or a foot's number. Needs `body`."""

    @abstractmethod
    def animated_by(self, result: ID) -> list[Any]:
        """The objects and shape keys that play a result."""

    @abstractmethod
    def game_copy(self, loops: list[GameLoop]) -> dict[Object, Object]:
        """New objects in the scene, by those that they are copies of, with an NLA track for each loop."""

    @abstractmethod
    def carried_target(
        self, holder: Object, target: Object, frames: range, start: int
    ) -> TargetPlaces | None:
        """A target that hangs from `holder`, the character or a result. None if no result moves that.

        `start` is the first of the scene's `frames`, as a frame of the plan. Needs `body`.
        """

    def check_layer(self, *, looks: bool) -> None:
        """Refuse a look, or else an upper-body clip, that this body cannot take. Needs `body`."""
        raise RestrideError(f"'{self.obj.name}' is a mesh, and looks and upper-body clips need an armature.")

    def reduced(self, result: ID, tolerance: float | None) -> Steps[Action]:
        """A copy of a result with few keys."""
        raise RestrideError("Only an armature's own action can be reduced. A mesh has its Tolerance setting.")

    def keys_of(self, result: ID, frames: range) -> LockedKeys | None:
        """The keys on these frames, for a lock. None for a mesh, whose shapes differ in each solution."""
        return None

    def show_body(self) -> None:
        """Store what was detected, for the panel."""
        if not self.settings.use_size:
            store(self.settings, size=float(np.float32(self.body.size)))

    def refresh(self) -> None:  # noqa: B027
        """Bring the object's data up to what the user sees."""

    def is_being_posed(self, result: ID) -> bool:
        """Whether writing the result now would take away a pose that the user has not keyed yet."""
        return False

    def load(self) -> Steps[None]:
        """Work out `body` from `sources`, unless that is done."""
        if self._loaded == self.sources:
            return
        name, settings = f"'{self.obj.name}'", self.settings
        if settings.use_size and not settings.size:
            raise RestrideError(f"The hip height of {name} is set to zero. Enter it, or clear Own Size.")
        if not self.sources:
            self.source()
        self.refresh()
        guard(name, lambda: (exists(self.obj), self.body_checksum()))
        self.body, self._loaded = (yield from self.read_body()), list(self.sources)

    def clip_checksum(self, source: ClipSource) -> int:
        """Of all that a result takes from a clip."""
        return checksum(self.motion_checksum(source), source.plants)

    def add_source(self, source: ClipSource) -> ClipSource:
        """The source with a name and a number of its own. It is in `sources`, and `remember` stores it."""
        scene = bpy.context.scene
        added = replace(
            source,
            name=unused_name(source.name, [each.name for each in self.sources]),
            number=next_number(self.obj, self.sources),
            scene_range=(scene.frame_start, scene.frame_end),
        )
        self.sources.append(added)
        return added

    def numbered(self, number: int) -> ClipSource:
        for source in self.sources:
            if source.number == number:
                return source
        raise RestrideError(f"A clip of the result is no longer on the list of '{self.obj.name}'.")

    def clip_id(self, name: str) -> ClipId:
        """From a name as the user writes it, which may be that of a mirror image."""
        mirrored = name.endswith(MIRRORED) and all(source.name != name for source in self.sources)
        return ClipId(self.source(name.removesuffix(MIRRORED) if mirrored else name).number, mirrored)

    def clip_name(self, clip: ClipId) -> str:
        return self.numbered(clip.number).name + (MIRRORED if clip.mirrored else "")

    def source(self, name: str | None = None) -> ClipSource:
        """The clip of that name, or the selected one. An object with no list uses what it is playing."""
        if not self.sources and (playing := self.playing()):
            self.add_source(playing)
        if not self.sources:
            raise RestrideError(
                f"'{self.obj.name}' has no clips and is not animated. Import or add a clip first."
            )
        # Until the user makes a list, it only remembers what was played.
        if name is None and self.settings.implicit and (playing := self.switched_to()):
            known = next((each for each in self.sources if each.action == playing.action), None)
            self._switched = known or self.add_source(playing)
            return self._switched
        if name is None:
            return self.sources[min(max(self.settings.clip_index, 0), len(self.sources) - 1)]
        found = [source for source in self.sources if source.name == name]
        if len(found) > 1:
            raise RestrideError(f"'{self.obj.name}' has {len(found)} clips named '{name}'. Rename one.")
        if not found:
            names = ", ".join(f"'{source.name}'" for source in self.sources[:MOST_NAMED_CLIPS])
            if len(self.sources) > MOST_NAMED_CLIPS:
                names += ", ..."
            raise RestrideError(f"'{self.obj.name}' has no clip '{name}'. It has {names}.")
        return found[0]

    def clip(self, source: ClipSource) -> Steps[Clip]:
        """`read`, with the user's own plants."""
        guard(f"Clip '{source.name}'", lambda: self.motion_checksum(source))
        return (yield from self.read(source)).with_plants(source.plants)

    def remember(self, source: ClipSource, clip: Clip) -> None:
        """Put the clip on the list if it is not there, and store what was detected in it."""
        self.show_body()
        entry = entry_for(self.obj, source)
        store(self.settings, implicit=self.settings.implicit or self._was_unlisted)
        if self._switched and source.number == self._switched.number:
            store(self.settings, clip_index=self.settings.clips.find(source.name))
        frames = clip.frame_at(np.arange(clip.last + 1.0))
        plants = [
            (foot, frames[a], frames[b - 1]) for foot, own in enumerate(clip.contacts.T) for a, b in runs(own)
        ]
        speed = travel_of(clip, self.body.size).cruising
        pace = (
            f"{'In place, at' if clip.on_treadmill else 'Travels'} {speed:.3g} units/s"
            if speed
            else "Goes nowhere"
        )
        heading = (round(np.degrees(clip.track.yaw[0])) + 179) % 360 - 179  # from -179 to 180
        findings = [
            f"Frames {frames[0]:g} to {frames[-1]:g}, {clip.seconds:.1f} s",
            pace,
            f"Faces {heading}° from +X at the start",
            f"{len(plants)} foot plants",
            *source.notes,
            *clip.notes,
        ]
        set_lines(entry.findings, findings)
        store(entry, scene_range=source.scene_range, speed=float(np.float32(speed)))
        if not entry.use_frames:
            store(entry, frames=tuple(np.float32(frames[[0, -1]]).tolist()))
        if not entry.use_floor:
            store(entry, floor=float(np.float32(np.median(clip.track.position[:, 2]))))
        if not entry.use_plants:
            ordered = np.array(sorted(plants, key=lambda each: each[1]), np.float32).tolist()
            set_rows(entry.plants, ({"foot": int(foot), "start": a, "end": b} for foot, a, b in ordered))
