"""What a job that makes motion is asked to do.

A request holds all that its result depends on, and its job reads the scene through nothing else. So the
checksum of a request tells whether a result is up to date, and no list of inputs is kept by hand.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, ClassVar, Self

import bpy
from bpy.types import ID, Collection, Object

from ..core.arrays import Floats
from ..core.crowd.collisions import Collision
from ..core.motion.clip import Clip, Track
from ..core.motion.course import Course, Weight
from ..core.motion.plan import Plan
from ..core.steps import Steps
from ..scene.blocks.checksums import Content, checksum, deep_checksum
from ..scene.blocks.evaluation import exists
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.holds import HoldSetting, listed_holds
from ..scene.layers import LayerSettings, listed_layers
from ..scene.notes import Notes, listed_notes
from ..scene.selection import obstacles_of
from ..scene.staging import scene_rate
from ..scene.terrain import Ground, scenery_of


@dataclass(frozen=True)
class Setup:
    """What every such job takes from the scene and from the character's settings."""

    start_frame: int
    fps: float
    ground: Ground | None
    lock_feet: bool
    holds: tuple[HoldSetting, ...]
    layers: LayerSettings
    weight: Weight
    notes: Notes
    obstacles: Ground | None
    # The curve and the ground are read on this frame. Live keeps it, so that scrubbing changes nothing.
    frame: float = field(compare=False)

    @classmethod
    def of(cls, character: Character, ground: Any, lock_feet: Any = True, *, layers: bool = True) -> Self:
        if ground is not None:
            scenery_of(ground)  # which refuses anything else
        start, frame = character.settings.start_frame, bpy.context.scene.frame_current_final
        weight = Weight(*(getattr(character.settings, name) for name in Weight._fields))
        return cls(
            start,
            scene_rate(),
            ground,
            bool(lock_feet),
            listed_holds(character.obj),
            listed_layers(character) if layers else LayerSettings(),
            weight,
            listed_notes(character.obj),
            obstacles_of(character.obj),
            frame,
        )


@dataclass(frozen=True)
class OutputSpec:
    """What a job has planned."""

    clips: list[tuple[ClipSource, Clip]]  # those that play
    plan: Plan
    kept: slice | None = None  # the frames to write, if not all
    shown_track: Track | None = None  # where to stand the solved poses, if not on the plan's track
    arrays: Mapping[str, Floats] = field(default_factory=dict)  # more for the result's record
    finish: Callable[[ID], None] | None = None  # stores what else the job has worked out, given the result
    first_frame: int | None = None  # if it must keep time with something else, and not start where results do
    collisions: tuple[Collision, ...] = ()  # with other characters
    is_sparse: bool = False  # whether to leave out keys that hardly show


@dataclass(frozen=True)
class Request(ABC):
    job: ClassVar[str]
    takes_notes: ClassVar[bool] = False  # whether the lock, moved steps and no-step meshes apply to it

    character: Character  # who gets the result
    setup: Setup

    @classmethod
    @abstractmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Any, options: dict[str, Any]
    ) -> Self | None:
        """The request of an earlier result, as the sidebar has it now. None if its curve is gone."""

    @property
    def options(self) -> dict[str, Any]:
        """What `restore` needs that the sidebar does not show, as plain values."""
        return {}

    @property
    @abstractmethod
    def key(self) -> str:
        """With the `partner`, it tells which earlier result the job updates."""

    @property
    def partner(self) -> Object | None:
        return None

    @property
    @abstractmethod
    def name(self) -> str:
        """For a new result."""

    @property
    def followed_curve(self) -> Object | None:
        return None

    @property
    def is_take(self) -> bool:
        """Whether the result becomes the character's current one, rather than one that stands beside it."""
        return True

    @property
    def takes_tweaks(self) -> bool:
        """Whether the character's tweak layer plays over the result."""
        return True

    @property
    def follows_sidebar(self) -> bool:
        """Whether Ground and Lock Feet are the character's own settings."""
        return True

    @property
    def cast(self) -> list[Character]:
        """All the characters that it reads. The first owns the clips that play."""
        return [self.character]

    @property
    def is_watched(self) -> bool:
        """Whether Live follows its inputs."""
        return True

    @property
    def scale(self) -> float:
        """The result's size against the character's. `choose` plans for the character's own."""
        return 1.0

    @abstractmethod
    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        """The body is loaded. A `draft` is for a drag, and may keep choices that take long to make."""

    def show_in_sidebar(self) -> None:  # noqa: B027
        """Store the job's own arguments in the character's settings."""

    def checksum(self) -> int:
        # What hangs from the character or from its results would otherwise change with every take.
        own = [self.character.obj, *(link.object for link in self.character.settings.results)]
        apart = dict.fromkeys(filter(None, own), Content(0))

        def plain(value: Any) -> Any:
            if isinstance(value, Character):
                return self.cast[0].body_checksum(), value.output_checksum()
            if isinstance(value, ClipSource):
                return value.number, self.character.clip_checksum(value)
            if isinstance(value, Collection):
                return deep_checksum(scenery_of(value), apart)
            if isinstance(value, Object):
                return exists(value), deep_checksum([value], apart)
            if hasattr(value, "checksum") and value is not self:
                return value.checksum()
            if is_dataclass(value):
                return [plain(getattr(value, each.name)) for each in fields(value) if each.compare]
            return list(map(plain, value)) if isinstance(value, tuple | list) else value

        return checksum(plain(self))
