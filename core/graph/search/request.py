"""What a search is asked for, and the route that answers it."""

from dataclasses import dataclass, field

from ...identity import ClipId
from ...motion.route import Piece


@dataclass(frozen=True)
class Stretch:
    """A behaviour from a share of the way on. One that does not travel is a stop there."""

    share: float
    label: str  # empty: whichever gait suits
    seconds: float | None = None  # of a stop


@dataclass(frozen=True)
class Marker:
    """Be at this share of the path on this scene frame."""

    share: float
    frame: int


@dataclass(frozen=True)
class Pin:
    """Be in the pose of a clip's frame on this scene frame."""

    frame: int
    clip: ClipId
    clip_frame: float
    clip_name: str = field(default="", compare=False)  # for messages


@dataclass(frozen=True)
class SearchRequest:
    """Stretches and markers are sorted by share, and pins by frame."""

    fps: float
    first_frame: int = 1
    stretches: tuple[Stretch, ...] = ()
    markers: tuple[Marker, ...] = ()
    pins: tuple[Pin, ...] = ()
    frames: int | None = None
    seed: int = 0

    def seconds_to(self, frame: float) -> float:
        return (frame - self.first_frame) / self.fps


@dataclass
class RouteDraft:
    """A route, and what must happen when. Seconds are the route's own, before any retiming."""

    route: list[Piece] = field(default_factory=list)
    beats: list[tuple[float, int]] = field(default_factory=list)  # seconds, and their scene frame
    places: list[tuple[float, float]] = field(default_factory=list)  # seconds, and their share of the path
    end: float | None = None  # seconds, if the route goes on for longer than is needed
    warnings: list[str] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(piece.seconds for piece in self.route)

    def meet(self, markers: list[Marker], times: list[float]) -> None:
        for marker, time in zip(markers, times, strict=True):
            self.beats.append((time, marker.frame))
            self.places.append((time, marker.share))
