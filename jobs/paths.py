"""Motion path editing: fit, draw and drag a path, and follow it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.maths.polyline import floor_distances
from ..core.maths.spline import fit_within
from ..core.motion.course import Course
from ..core.path.editing import TIES, Fitting
from ..core.path.following import TIMINGS, follow, goes_nowhere, own_path
from ..core.steps import Steps
from ..scene.blocks.evaluation import exists, world_matrix
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.curves import check_curve, move_controls, new_curve, read_controls, read_path
from ..scene.kinds import character_of
from ..scene.properties.character import settings_of
from ..scene.properties.rows import store
from ..scene.results import Result
from ..scene.staging import scene_rate
from .delivery import deliver, open_clips
from .job import Job, as_numbers, as_stored, as_vector, check_choice, check_positive
from .request import OutputSpec, Request, Setup

LEAST_SMOOTHNESS = 0.05  # seconds between a fitted curve's control points
SHORTEST_STROKE = 0.2  # body sizes
STROKE_FIT = 0.05  # body sizes by which a curve may miss the stroke that it is drawn from
HAND_SHAKE = 0.006  # likewise, as a share of the stroke's extent: a hand shakes with the picture's size
SAME_FLOOR = 0.15  # body sizes between the feet's floor and a level that is taken for it


def _fitting(obj: Object, curve: Object | None = None) -> Fitting:
    """A fitted curve remembers its settings, so that leaving it unedited changes nothing."""
    fitted = curve is not None and settings_of(curve.data).fitted
    settings = settings_of(curve.data) if fitted else settings_of(obj).fitting
    return Fitting(settings.smoothness, settings.tie)


@Job
def fit_path(
    obj: Object, clip: str | None = None, *, smoothness: float | None = None, tie: str | None = None
) -> Steps[Object]:
    """The clip's path, as a new curve on the floor.

    `smoothness` is the seconds between control points, and `tie` is "TIME" or "CLOSEST". Both default to
    the character's settings.
    """
    character, [(source, read)] = yield from open_clips(obj, clip)
    check_positive("smoothness", smoothness)
    usual = _fitting(obj)
    seconds = max(smoothness or usual.smoothness, LEAST_SMOOTHNESS)
    fitting = Fitting(as_stored(seconds), tie or usual.tie)
    check_choice("tie", fitting.tie, TIES)
    own = own_path(character.body, read, scene_rate(), fitting)
    if own is None:
        raise goes_nowhere(read)
    curve = new_curve(f"{source.name} Path", own.spline)
    store(settings_of(curve.data), fitted=True, smoothness=fitting.smoothness, tie=fitting.tie)
    character.remember(source, read)
    character.settings.curve = curve
    return curve


@Job
def draw_path(obj: Object, points: Sequence[Sequence[float]]) -> Steps[Object]:
    """A smooth curve with few control points along a stroke of world-space points.

    It becomes the character's curve.
    """
    character = character_of(obj)
    curve = yield from _drawn_curve(character, points, f"{obj.name} Path")
    character.settings.curve = curve
    return curve


@Job
def draw_lane(obj: Object, points: Sequence[Sequence[float]]) -> Steps[Object]:
    """A curve as `draw_path` gives, for a crowd of this character. Its own curve stays as it is."""
    return (yield from _drawn_curve(character_of(obj), points, f"{obj.name} Lane"))


def _drawn_curve(character: Character, points: Sequence[Sequence[float]], name: str) -> Steps[Object]:
    yield from character.load()
    obj = character.obj
    given = as_numbers("points", points, (-1, 3), (-1, 2))
    stroke = np.pad(given, ((0, 0), (0, 3 - given.shape[1])))
    along = floor_distances(stroke)
    size = character.body.size
    if along[-1] < SHORTEST_STROKE * size:
        raise RestrideError(
            f"The stroke is too short for '{obj.name}', whose hips are {size:.3g} high. Draw further."
        )
    tolerance = max(STROKE_FIT * size, HAND_SHAKE * np.ptp(stroke, axis=0).max())
    return new_curve(name, fit_within(stroke, tolerance))


@Job
def floor_height(obj: Object) -> Steps[float]:
    """The height of the floor under the feet; or zero, or the origin's height, if they are near that."""
    character, [(_, clip)] = yield from open_clips(obj, None)
    floor, origin = float(np.median(clip.track.position[:, 2])), world_matrix(obj).translation.z
    for level in (0.0, origin):
        if abs(floor - level) < SAME_FLOOR * character.body.size:
            return level
    return floor


def path_points(curve: Object, count: int) -> Floats:
    """(count, 3): the curve in the world, at even steps of its parameter."""
    return read_path(curve).at(np.linspace(0, 1, count))


def drag_path(curve: Object, at: float, offset: Sequence[float]) -> None:
    """Move the curve's point at parameter `at`, 0 to 1, by a world-space `offset`.

    The control points move as little as they can.
    """
    found = read_controls(curve)
    move = as_vector("offset", offset)
    if not 0 <= as_numbers("at", at, ()) <= 1:
        raise RestrideError(f"Cannot drag the point at {at}: the parameter runs from 0 to 1.")
    move_controls(curve, found, found.spline.dragged(at, move, found.groups))


@dataclass(frozen=True)
class FollowPath(Request):
    job = "follow_path"
    takes_notes = True

    source: ClipSource
    curve: Object
    timing: str
    fitting: Fitting
    speed: float  # 0: the clip's own

    @classmethod
    def restore(
        cls, character: Character, setup: Setup, partner: Any, options: dict[str, Any]
    ) -> Self | None:
        curve, source = character.settings.curve, character.numbered(options["clip"])
        if not exists(curve):
            return None
        timing, fitting = character.settings.timing, _fitting(character.obj, curve)
        speed = character.settings.speed if timing == "FILL" else 0.0
        return cls(character, setup, source, curve, timing, fitting, speed)

    @property
    def options(self) -> dict[str, Any]:
        return {"clip": self.source.number}

    @property
    def key(self) -> str:
        return f"{self.job}: {self.source.number}"

    @property
    def name(self) -> str:
        return f"{self.source.name} on Path"

    @property
    def followed_curve(self) -> Object:
        return self.curve

    def choose(self, course: Course, *, draft: bool) -> Steps[OutputSpec]:
        clip = yield from self.character.clip(self.source)
        course = replace(course, speed=self.speed or None)
        plan, kept = yield from follow(self.character.body, clip, course, self.timing, self.fitting)
        return OutputSpec([(self.source, clip)], plan, kept)

    def show_in_sidebar(self) -> None:
        store(self.character.settings, curve=self.curve, timing=self.timing, source="ONE")
        if self.timing == "FILL":
            store(self.character.settings, speed=self.speed)


@Job
def follow_path(
    obj: Object,
    curve: Object,
    clip: str | None = None,
    *,
    timing: str = "FILL",
    speed: float | None = None,
    lock_feet: bool = True,
    ground: Any = None,
) -> Steps[Result]:
    """Play a clip along a curve, from its first point.

    `timing`: "FILL" keeps the speed and adds or drops strides to end at the curve's end. "KEEP_SPEED" plays
    the same frames over the same distance, "STRETCH" over the whole curve, and "PARAMETER" at the same
    spline parameters. `speed` is the cruising speed of "FILL", in world units a second; a clip that does not
    step needs one. `ground` is a mesh object or a collection to walk on.
    """
    check_choice("timing", timing, TIMINGS)
    check_positive("speed", speed)
    if speed and timing != "FILL":
        raise RestrideError(f"A speed needs the timing FILL, and {timing} keeps the clip's frames.")
    check_curve(curve)
    character = character_of(obj)
    setup, source = Setup.of(character, ground, lock_feet), character.source(clip)
    request = FollowPath(character, setup, source, curve, timing, _fitting(obj, curve), as_stored(speed or 0))
    return (yield from deliver(request))
