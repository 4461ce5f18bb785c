"""The course: where a motion is to go, which is known before any frame is chosen."""

from dataclasses import dataclass

from ..maths.polyline import Path
from .terrain import Terrain


@dataclass(frozen=True)
class Course:
    size: float  # the body's
    fps: float
    first_frame: int = 1  # the scene's, for cues and warnings
    path: Path | None = None  # with none, the motion keeps its own travel
    speed: float | None = None  # the cruising speed, if not the clip's own
    terrain: Terrain | None = None  # with none, the path's own height is the ground
