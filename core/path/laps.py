"""One cycle alone, straightened so that it can repeat."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..adjust.heights import level
from ..analysis.loops import Loop
from ..maths.polyline import make_path, path_through
from ..maths.rotations import norm, turned
from ..maths.spline import fit_spline
from ..motion.clip import Track
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import plan_route
from ..steps import Progress, Steps
from .editing import Split, along
from .pacing import paced

LAPS = 5  # feet are locked over several, and the middle one is kept, so that plants hold across the seam
SHORTEST_STRIDE = 0.15  # body sizes a lap; less is drift
LEAST_TURN = 0.3  # radians a lap, likewise
MARGIN_CYCLES, MARGIN_SECONDS = 2, 1.0  # added up: what is solved before and after a closed path's lap


class Excerpt(NamedTuple):
    plan: Plan
    kept: slice = slice(None)  # the frames to write. Of laps, one: the frame after it repeats its first


def plan_laps(loop: Loop, fps: float, size: float, cycles: int = 1, count: int = LAPS) -> Excerpt:
    """Repeat a loop on a level, straight line: `count` laps, each of `cycles` cycles in whole frames."""
    frames = max(2, round(cycles * loop.seconds * fps))
    plan = level(plan_route(loop.cycle * cycles * count, fps, count * frames + 1), keep_climbs=False)
    position, yaw = plan.track.position, plan.track.yaw
    laps = np.arange(len(plan)) / frames
    # A turn on the spot is the point of its clip. Any other turn per lap is drift, or the recorded path's.
    travels = norm(plan.track.position[round(frames / cycles), :2] - position[0, :2]) > SHORTEST_STRIDE * size
    drift = yaw[frames] - yaw[0]
    turn = -laps * (drift if travels or abs(drift) < LEAST_TURN else 0.0)
    steps = turned(np.diff(position, axis=0), (turn[1:] + turn[:-1]) / 2)
    if not travels:
        steps -= steps[:frames].mean(axis=0)
    straight = np.cumsum(np.vstack([position[:1], steps]), axis=0)
    kept = slice(count // 2 * frames, (count // 2 + 1) * frames)
    straight += position[0] - straight[kept.start]
    return Excerpt(replace(plan, track=Track(straight, yaw + turn), turn=turn), kept)


def cycle_length(loop: Loop, fps: float, size: float) -> float:
    """How far one cycle goes, once it is straightened."""
    position = plan_laps(loop, fps, size, count=1).plan.track.position
    return float(norm(position[-1] - position[0]))


def round_a_lap(loop: Loop, course: Course, stride: float) -> Steps[Excerpt]:
    """Whole strides round a closed path, each about `stride` times as long as the loop's."""
    assert course.path
    size = course.size
    cycle = stride * cycle_length(loop, course.fps, size)

    def three_laps(course: Course, _as_drawn: bool) -> Steps[Plan]:
        assert course.path
        yield Progress("Laying the strides", 0)
        cycles = max(1, round(course.path.length / 3 / cycle))
        plan = plan_laps(loop, course.fps, size, cycles, count=3).plan
        # The laps are straight, so their own path is a line.
        points = np.linspace(plan.track.position[0], plan.track.position[-1], 9)
        line = fit_spline(points, np.linspace(0, 1, 9), 1)
        path, shares = path_through(points), np.linspace(0, 1, len(plan))
        own = Split(plan, size, line, path, shares * path.length, np.ones(len(plan), bool))
        return along(own, course.path, shares * course.path.length, usual_stretch=np.inf)

    # The body goes round three times and the middle lap is kept, so that it has no start and no end.
    once = course.path.points[:-1]
    thrice = make_path(np.vstack([once, once, once, once[:1]]), size)
    plan = yield from paced(replace(course, path=thrice), three_laps, retime=False)
    assert plan.bending
    frames, length = (len(plan) - 1) // 3, plan.bending.path.length / 3  # of one lap
    start, end = plan.bending.distance[[frames, 2 * frames]]
    distance = length + (plan.bending.distance - start) * length / (end - start)
    margin = min(frames, round(MARGIN_CYCLES * loop.seconds * course.fps + MARGIN_SECONDS * course.fps))
    plan = replace(plan, bending=replace(plan.bending, distance=distance))
    return Excerpt(plan[frames - margin : 2 * frames + margin + 1], slice(margin, margin + frames))


def without_travel(laps: Excerpt, home: Track) -> Track:
    """The laps' track with its steady travel taken out, centred on the first frame of `home`."""
    track, start, stop = laps.plan.track, laps.kept.start, laps.kept.stop
    step = (track.position[stop] - track.position[start]) / (stop - start)
    position = track.position - np.arange(len(track))[:, None] * step
    position[:, :2] += home.position[0, :2] - position[laps.kept, :2].mean(axis=0)
    return Track(position, track.yaw)
