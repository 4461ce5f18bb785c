"""The course: where a motion is to go, and in what style. It is known before any frame is chosen."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Flags, Floats
from ..maths.polyline import Path
from .clip import Clip, Track
from .terrain import Terrain


class Weight(NamedTuple):
    """How much of each thing that a body with weight does is added, from 0 to 1."""

    slow_for_turns: float = 1.0
    lean: float = 1.0
    look_ahead: float = 1.0
    spine_and_tail: float = 1.0


class StopFacing(NamedTuple):
    share: float  # that of a stop
    target: Floats  # (3,) in the world


@dataclass(frozen=True, eq=False)
class Onset:
    """How a body enters its course, when the motion before it is locked."""

    clip: Clip
    row: float
    share: float  # of the drawn curve, which the course's path is the rest of
    whole: Path | None  # the drawn curve
    track: Track  # the locked frames, up to this one
    staying: Flags  # which of them are within a stop

    @property
    def frames(self) -> int:
        """How many come before this one."""
        return len(self.track) - 1


@dataclass(frozen=True)
class Course:
    size: float  # the body's
    fps: float
    first_frame: int = 1  # the scene's, for cues and warnings
    path: Path | None = None  # with none, the motion keeps its own travel
    speed: float | None = None  # the cruising speed, if not the clip's own
    terrain: Terrain | None = None  # with none, the path's own height is the ground
    weight: Weight = Weight()  # noqa: RUF009
    facings: tuple[StopFacing, ...] = ()
    onset: Onset | None = None
