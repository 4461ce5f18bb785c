"""What a search is asked for, in the user's terms and in the graph's, and the route that answers it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats, Ints
from ...identity import ClipId
from ...motion.cues import UnmetCue
from ...motion.route import Piece
from ...path.pivots import Way
from ...path.tempo import Cruise


@dataclass(frozen=True)
class Stretch:
    """A behaviour from a share of the way on. One that does not travel is a stop there."""

    share: float
    label: str  # empty: whichever gait suits
    seconds: float | None = None  # of a stop
    elapsed: float = 0.0  # seconds of it that locked frames have played already


@dataclass(frozen=True, order=True)
class Marker:
    """Be at this share of the path on this scene frame."""

    share: float
    frame: int


@dataclass(frozen=True)
class Speed:
    """Cruise at this speed, in world units a second, from a share of the path on."""

    share: float
    speed: float  # 0: the gait's own


@dataclass(frozen=True)
class Pin:
    """Be in the pose of a clip's frame on this scene frame."""

    frame: int
    clip: ClipId
    clip_frame: float
    clip_name: str = field(default="", compare=False)  # for messages
    is_held: bool = True  # if not, the motion only starts from the pose, and may adjust it as any other


@dataclass(frozen=True)
class SearchRequest:
    """Stretches, markers and speeds are sorted by share, and pins by frame."""

    fps: float
    first_frame: int = 1
    stretches: tuple[Stretch, ...] = ()
    markers: tuple[Marker, ...] = ()
    pins: tuple[Pin, ...] = ()
    frames: int | None = None
    seed: int = 0
    speeds: tuple[Speed, ...] = ()

    @property
    def last_frame(self) -> int:
        """The frame on which `frames` end, or the first if none were asked for."""
        return self.first_frame + (self.frames or 1) - 1

    @property
    def last_wanted_frame(self) -> int:
        """The later of `last_frame` and the last pin's."""
        return max([self.last_frame, *(pin.frame for pin in self.pins)])

    @property
    def shares(self) -> list[float]:
        """The shares of its cues and of the curve's ends, each once and in order."""
        cues: tuple[Stretch | Marker | Speed, ...] = (*self.stretches, *self.markers, *self.speeds)
        return sorted({0.0, 1.0, *(cue.share for cue in cues)})

    def seconds_to(self, frame: float) -> float:
        return (frame - self.first_frame) / self.fps


@dataclass(frozen=True)
class Zone:
    """A behaviour that travels, from `start` on."""

    start: float
    behaviour: Behaviour
    pace: float = 0.0  # the speed to aim for, if not the behaviour's own
    free: bool = False  # the user named no behaviour, so a marker may change the gait
    share: float = 0.0  # of the drawn path, where the user asked for it to start
    tempo: Cruise = Cruise()  # noqa: RUF009

    @property
    def played_pace(self) -> float:
        """The places that it covers in a second, at its tempo."""
        return (self.tempo.pace or self.behaviour.pace) * self.tempo.cadence


@dataclass(frozen=True)
class Stop:
    """A behaviour that does not travel, at a place."""

    place: float
    behaviour: Behaviour
    seconds: float
    once: bool = False  # the behaviour's own recording, from its start to its end
    has_begun: bool = False  # within locked frames

    def after(self, elapsed: float) -> Self:
        """What is left of it after so many seconds."""
        if not elapsed:
            return self
        return replace(self, seconds=max(self.seconds - elapsed, 0), once=False, has_begun=True)


@dataclass(frozen=True, eq=False)
class Layout:
    """A path, by how far clips must travel to get along it. That is a *place*, in body sizes.

    It is further than the distance along the path wherever the strides will be shortened.
    """

    way: Way
    size: float
    places: Floats  # rising, from 0 to the path's end
    distances: Floats  # of each along the way's path
    tempos: tuple[Cruise, ...] = ()  # none if the clips keep their own speed throughout

    @classmethod
    def of(cls, way: Way, size: float, needed: Floats, distances: Floats) -> Self:
        """The layout in which it takes the travel `needed` to reach `distances`, which may pass the ends."""
        distances, ends = np.maximum.accumulate(distances), np.array([0, way.path.length])
        inside = (distances > 0) & (distances < ends[1]) & (np.diff(distances, prepend=-np.inf) > 0)
        # Where the distances stop short of an end, the rest is travelled in whole strides.
        reached = np.clip(ends, distances[0], distances[-1])
        first, last = np.interp(ends, distances, needed) + ends - reached
        places = (np.array([first, *needed[inside], last]) - first) / size
        return cls(way, size, places, np.array([0, *distances[inside], ends[1]]))

    @property
    def length(self) -> float:
        return float(self.places[-1])

    def distance(self, places: Floats) -> Floats:
        """How far along the way's path these places are. Beyond its ends, strides are whole."""
        beyond = places - np.clip(places, 0, self.length)
        return np.interp(places, self.places, self.distances) + beyond * self.size

    def place(self, share: float) -> float:
        """The place of a share of the drawn path."""
        return float(np.interp(self.way.distance(np.array(share)), self.distances, self.places))

    def share(self, place: float) -> float:
        return 1.0 if place >= self.length else float(self.way.share(self.distance(np.array(place))))


@dataclass(frozen=True)
class Itinerary:
    """A request's stretches, laid out on a path."""

    layout: Layout
    zones: tuple[Zone, ...]
    stops: tuple[Stop, ...]
    seed: int
    slowing: float  # from 0 to 1: how much the body slows for turns

    @property
    def length(self) -> float:
        return self.layout.length

    def zone_at(self, places: Floats | float) -> Ints:
        """Indices into `zones`."""
        return np.maximum(np.searchsorted([zone.start for zone in self.zones], places, "right") - 1, 0)

    def behaviour_at(self, place: float) -> Behaviour:
        return self.zones[int(self.zone_at(place))].behaviour

    def split(self, place: float) -> Self:
        """The same, with a zone that starts at `place`."""
        zones, index = list(self.zones), int(self.zone_at(place))
        if zones[index].start != place:
            zones.insert(index + 1, replace(zones[index], start=place))
        return replace(self, zones=tuple(zones))

    def zone_ends(self) -> list[tuple[Zone, float]]:
        """Each zone, and the place where it ends."""
        return list(zip(self.zones, [*(zone.start for zone in self.zones[1:]), self.length], strict=True))


class Waypoint(NamedTuple):
    """A moment of a route, and the share of the path at which it belongs."""

    seconds: float
    share: float
    is_stop: bool = False


@dataclass
class RouteDraft:
    """A route, and what must happen when. Seconds are those at its tempos, before any other retiming."""

    route: list[Piece] = field(default_factory=list)
    times: dict[int, float] = field(default_factory=dict)  # the seconds that must fall on these scene frames
    waypoints: list[Waypoint] = field(default_factory=list)
    end: float | None = None  # seconds, if the route goes on for longer than is needed
    warnings: list[str] = field(default_factory=list)
    stays: list[tuple[float, float]] = field(default_factory=list)  # when each stop begins and ends
    unmet: list[UnmetCue] = field(default_factory=list)
    clock: tuple[Floats, Floats] | None = None  # its last journey's seconds, at tempo and as recorded

    def own_seconds(self, seconds: Floats) -> Floats:
        """The same moments, in the seconds that the pieces take as they were recorded."""
        if self.clock is None:
            return seconds
        played, own = self.clock
        return seconds + np.interp(seconds, played, own - played)

    @property
    def seconds(self) -> float:
        return sum(piece.seconds for piece in self.route)
