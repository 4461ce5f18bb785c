"""Fit a path to a plan, tie its frames to that path, and tie them to another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..analysis.travel import STEP_SWAY, Travel, read_travel
from ..arrays import Flags, Floats
from ..maths.polyline import Path, floor_distances, make_path
from ..maths.rotations import dot, norm, unit, wrapped
from ..maths.signals import running_sum, runs, smooth, smoothstep
from ..maths.spline import Spline, fit_spline
from ..motion.clip import Track
from ..motion.plan import Bending, Plan

TIES = ("TIME", "CLOSEST")
USUAL_STRETCH = 1.2  # times a stride's recorded length, with no warning
SHARP_TURN = 0.6  # radians per second
TURN_WINDOW = 0.7  # seconds over which that is measured
SLOWEST_STRIDE = 3  # seconds
PATH_END = 0.02  # the share of a path that gives an end its direction
SHORTEST_END = 0.01  # body sizes: an end that is shorter, and where the body stands, has no direction
CLOSEST_ROUNDS, CLOSEST_DAMPING = 8, 0.7  # in finding the closest points: the steps, and the share of each
GLIDE_EASING = 0.5  # seconds over which a root bone's facing is smoothed
SWAY = 0.3  # radians: a body that stays put and turns less keeps one facing
TURN_EASING = 0.12  # seconds over which the added yaw is smoothed
STALL_MARGIN = 0.3  # body sizes around a stall, in which the path has no heading
SLOWEST_TURN = 0.1  # radians per second; less is sway
TURN_PER_SIZE = 0.2  # radians of turning that hide as much added yaw as going one body size
GENTLE_STRETCH = 0.08  # of a stride, which the last ones gain or lose before earlier ones are changed
LAST_STRIDES, STRETCH_EASING = 3.0, 1.0  # body sizes: the least that is stretched, and the way into that
STRETCH_SAMPLES = 2000
MOST_DRIFT = np.radians(30)  # of the facing from the travel, beyond what is usual around that time


@dataclass(frozen=True)
class Fitting:
    """How motion is split into path and detail."""

    smoothness: float = 1.0  # seconds between control points; what is quicker than this is detail
    tie: str = "TIME"  # a frame belongs to the path's point at its own time, or to the closest one


@dataclass(frozen=True)
class Split:
    """A plan, the path that it takes, and where on that path each frame belongs."""

    plan: Plan
    size: float
    spline: Spline
    path: Path
    distance: Floats  # (frames,)
    moving: Flags  # (frames,)

    def until(self, frames: int) -> "Split":
        return replace(
            self, plan=self.plan[:frames], distance=self.distance[:frames], moving=self.moving[:frames]
        )


def split(plan: Plan, size: float, fitting: Fitting) -> Split | None:
    """The plan's path, as a least-squares B-spline (Gleicher). None if the plan goes nowhere."""
    travel = read_travel(plan.track, plan.fps, size, plan.staying)
    if not travel.moving.any():
        return None
    clock = _clock(plan, travel.moving)
    at, seconds = clock / clock[-1], clock[-1]
    if fitting.tie == "CLOSEST":
        along = floor_distances(smooth(travel.points, STEP_SWAY * plan.fps))
        at, seconds = along / along[-1], np.gradient(clock)[travel.moving].sum()
    spans = int(np.clip(round(round(seconds / fitting.smoothness, 6)), 1, len(plan)))
    spline = _reaching_the_ends(fit_spline(travel.points, at, spans), travel, size)
    path = make_path(spline.sampled(), size)
    distance = path.distance_at(at)
    if fitting.tie == "CLOSEST":
        distance = _closest(path, distance, travel)
    return Split(plan, size, spline, path, distance, travel.moving)


def _reaching_the_ends(spline: Spline, travel: Travel, size: float) -> Spline:
    """The spline with each end dragged along itself to where the travel ends.

    Least squares leaves the ends short or long, most of all where the body eases into them.
    """
    for end, inner, point in ((0.0, PATH_END, travel.points[0]), (1.0, 1 - PATH_END, travel.points[-1])):
        tip, behind = spline.at(np.array([end, inner])) * [1, 1, 0]
        is_moving = travel.moving[round(inner * (len(travel.moving) - 1))]
        if is_moving or norm(tip - behind) > SHORTEST_END * size:
            outwards = unit(tip - behind)
            spline = spline.dragged(end, dot(point - tip, outwards) * outwards)
    return spline


def _closest(path: Path, distance: Floats, travel: Travel) -> Floats:
    """(frames,): how far along the path the closest point to each frame is.

    Each slides from its first guess in `distance`, so that it keeps to its own part of a path that crosses.
    """
    for _ in range(CLOSEST_ROUNDS):
        ahead = dot((travel.points - path.at(distance))[:, :2], path.direction(distance))
        distance = np.clip(distance + CLOSEST_DAMPING * ahead, 0, path.length)
    distance[[0, -1]] = np.where(travel.moving[[0, -1]], distance[[0, -1]], distance[[1, -2]])
    return distance


def _clock(plan: Plan, moving: Flags) -> Floats:
    """(frames,): the time by which control points are spaced. It runs slower in a slow, straight walk.

    Control points that are closer than a stride would take the walk's sway for its path.
    """
    landings = [runs(planted)[1:, 0] for planted in plan.contacts().T]
    strides = [stop - start for own in landings for start, stop in pairwise(own) if moving[start:stop].all()]
    slowness = np.clip(round(np.median(strides) / plan.fps), 1, SLOWEST_STRIDE) if strides else 1
    turning = np.abs(np.diff(smooth(plan.track.yaw, TURN_WINDOW * plan.fps))) * plan.fps / SHARP_TURN
    return running_sum(np.clip(turning, 1 / slowness, 1)) / plan.fps


def along(
    source: Split,
    target: Path,
    distance: Floats,
    turn: Floats | None = None,
    usual_stretch: float = USUAL_STRETCH,
) -> Plan:
    """The source's plan, to be bent so that each frame is `distance` along `target`.

    `turn` is the yaw to add on each frame, if not that from the old path's heading to the new one's.
    """
    turn = added_turn(source, lambda lead: target.heading(distance + lead)) if turn is None else turn
    stride = np.ones(len(distance))
    bending = Bending(
        source.path, source.distance, target, distance, turn, source.moving, stride, usual_stretch
    )
    return replace(source.plan, bending=bending)


def late_weights(travelled: Floats, length: float, misfit: float, size: float) -> Floats:
    """From 0 to 1: how much the strides at these distances share in making a `length` longer by `misfit`.

    The last ones take it up, so that moving a path's end leaves the steps before them where they were.
    """
    reach = max(abs(misfit) / GENTLE_STRETCH, LAST_STRIDES * size)
    return smoothstep(1 + (travelled - length + reach) / (STRETCH_EASING * size))


def stretched_late(distance: Floats, length: float, wanted: float, size: float) -> Floats:
    """These distances along a path, which is made `wanted` long by `late_weights`."""
    along = np.linspace(0, length, STRETCH_SAMPLES)
    shares = running_sum(late_weights((along[1:] + along[:-1]) / 2, length, wanted - length, size))
    return distance + (wanted - length) * np.interp(distance, along, shares / max(shares[-1], 1e-30))


def steady_track(plan: Plan, size: float) -> Track:
    """The plan's track without the sway of each step, for a root bone to glide along."""
    own = split(plan, size, Fitting())
    position = own.path.at(own.distance) if own else np.tile(plan.track.position.mean(axis=0), (len(plan), 1))
    yaw = smooth(plan.track.yaw, GLIDE_EASING * plan.fps)
    return Track(position, yaw if own or np.ptp(yaw) > SWAY else np.full(len(plan), yaw.mean()))


def place(plan: Plan, target: Path) -> Plan:
    """Stand a plan that goes nowhere at the start of `target`, facing along it."""
    start = np.zeros(1)
    return replace(plan, track=plan.track.started_at(target.at(start)[0], target.heading(start)[0]))


def _lead(source: Split) -> float:
    """How far the middle of the feet is ahead of the hips. A long body lines up with the path there."""
    feet = source.plan.feet()[source.moving]
    if not feet.size:
        return 0.0
    offset = feet.mean(axis=1) - source.plan.track.position[source.moving]
    return float(dot(offset[:, :2], source.path.direction(source.distance[source.moving])).mean())


def _trusted(source: Split, lead: float) -> Flags:
    """The frames on which the old path's heading says which way the body is going.

    It does not near a stall, or while the body swings round over it.
    """
    trusted, middle = source.moving.copy(), source.distance + lead / 2
    margin = STALL_MARGIN * source.size + abs(lead) / 2
    for start, stop in runs(~source.moving):
        stalled = source.distance[start:stop]
        trusted &= (middle < stalled.min() - margin) | (middle > stalled.max() + margin)
    drift = np.exp(1j * (source.path.heading(source.distance + lead) - source.plan.track.yaw))
    usual = gaussian_filter1d(drift * np.abs(np.gradient(source.distance)), source.plan.fps, mode="nearest")
    trusted &= np.abs(np.angle(drift * usual.conj())) < MOST_DRIFT
    return trusted if trusted.any() else source.moving


def added_turn(source: Split, heading: Callable[[float], Floats]) -> Floats:
    """The yaw from the old path's frame to the new one's, which is `heading(lead)` ahead of each frame.

    A path has no heading where it stalls, and flips where it reverses. The difference of the two headings
    is carried across such stretches, and changes there only while the body itself turns or moves.
    """
    plan, lead = source.plan, _lead(source)
    trusted = _trusted(source, lead)
    known = (heading(lead) - source.path.heading(source.distance + lead))[trusted]
    known = wrapped(known[:1]) + running_sum(wrapped(np.diff(known)))
    turning = np.maximum(np.abs(np.diff(plan.track.yaw)) - SLOWEST_TURN / plan.fps, 0)
    going = np.abs(np.diff(source.distance)) * source.moving[1:] / source.size
    progress = running_sum(turning + TURN_PER_SIZE * going + 1e-4 / plan.fps)
    return smooth(np.interp(progress, progress[trusted], known), TURN_EASING * plan.fps)
