"""One clip along a path, in each of the four timings."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from ..analysis.loops import Loop, find_loops, whole_loop
from ..analysis.travel import travel_of
from ..arrays import Flags, Floats
from ..errors import RestrideError
from ..maths.polyline import Path
from ..maths.rotations import dot
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import Piece, Play, as_recorded, check_length, plan_route
from ..motion.transitions import best_transition, pair_up
from ..steps import Progress, Steps
from .editing import GENTLE_STRETCH, Fitting, Split, along, place, split, stretched_late
from .entering import entry_row
from .gliding import gliding
from .laps import SHORTEST_STRIDE, Excerpt, cycle_length, round_a_lap
from .pacing import paced
from .tempo import QUICKEST, SLOWEST, stride_for

TIMINGS = ("FILL", "KEEP_SPEED", "STRETCH", "PARAMETER")
NOTICEABLE_OVERRUN = 0.1  # body sizes
# For FILL. These are shares of the length of the clip's path.
CLOSE_ENOUGH = 0.02  # it is stretched by this rather than add or cut anything
RETIMED = GENTLE_STRETCH  # from this stretch on, longer strides also take longer, which keeps the speed
MOST_SQUEEZE, MOST_STRETCH = 0.8, 1.25
SHORTEST_WITH_STOP = 0.6  # on a shorter curve the clip is cut off, stop and all
SPARE = 1.05  # of the strides that are added, for what blending and refitting take off each
SPARE_LENGTH = 0.5  # body sizes, likewise, for a clip that repeats as a whole
STRAIGHT = 0.5  # radians that the end of a clip may turn, and still be played
REMEMBERED = 4  # routes of one clip
SHORTCUT_SEARCH = 15.0  # seconds, from the first step on, in which a shortcut may start
LANDING_SEARCH = 60.0  # seconds in which it may end
SHORTCUT_MISFIT = 0.5  # the cost of a shortcut, by the squared logarithm of the stretch that it leaves


def own_path(body: Body, clip: Clip, fps: float, fitting: Fitting) -> Split | None:
    """The clip as recorded, split into path and detail; None if it goes nowhere."""
    return clip.remembered(("split", fps, fitting), lambda: split(as_recorded(clip, fps), body.size, fitting))


def goes_nowhere(clip: Clip) -> RestrideError:
    return RestrideError(
        f"Clip '{clip.name}' goes nowhere: its hips stay put, and its feet do not walk in place. "
        "Choose a clip that travels or, for a snake, a hopper or a flyer, give it a Speed."
    )


def follow(body: Body, clip: Clip, course: Course, timing: str, fitting: Fitting) -> Steps[Excerpt]:
    """The clip's plan, to be bent onto the course's path. With FILL, a closed path gives one lap of it."""
    assert course.path
    if timing != "FILL":
        # These keep the clip's frames, so after a lock they go on from the same one.
        whole = replace(course, path=course.onset.whole) if course.onset else course
        plan = _keeping_frames(body, clip, whole, timing, fitting)
        return Excerpt(plan[min(course.onset.frames, len(plan) - 1) :] if course.onset else plan)
    clip, stride = _at_speed(body, clip, course, fitting) if course.speed else (clip, 1.0)
    own = own_path(body, clip, course.fps, fitting)
    if own is None:
        raise goes_nowhere(clip)
    is_as_long = abs(course.path.length / own.path.length - 1) <= CLOSE_ENOUGH
    fits = is_as_long and not course.speed and not course.onset  # then the clip is only stretched
    is_lap = course.path.is_closed(body.size) and not course.onset
    if is_lap and not fits and (loop := _travelling_loop(body, clip, course.fps)):
        return (yield from round_a_lap(loop, course, stride))

    entry = 0.0
    if course.onset:
        entry = entry_row(body, clip, own, _best_loop(body, clip), course.onset, course.path.length / stride)

    def fill(course: Course, as_drawn: bool) -> Steps[Plan]:
        assert course.path
        yield Progress("Laying the strides", 0)
        if fits and as_drawn:
            plan = _stretched(own, course.path, own.path.length)
        else:
            plan = _fill(body, clip, own, course.path, fitting, stride, entry)
        assert plan.bending
        return replace(plan, bending=replace(plan.bending, stride=stride * plan.bending.stride))

    return Excerpt((yield from paced(course, fill, retime=True)))


def _keeping_frames(body: Body, clip: Clip, course: Course, timing: str, fitting: Fitting) -> Plan:
    target, source = course.path, own_path(body, clip, course.fps, fitting)
    assert target is not None
    if source is None:
        if timing == "STRETCH":
            raise goes_nowhere(clip)
        plan = place(as_recorded(clip, course.fps), target)
        return plan.warned(f"Clip '{clip.name}' goes nowhere, so it stays at the start.")
    if timing == "KEEP_SPEED":
        target = target.laps(source.distance[-1], body.size)
        plan, beyond = along(source, target, source.distance), source.distance[-1] - target.length
        if beyond > NOTICEABLE_OVERRUN * body.size:
            return plan.warned(
                f"The clip goes {beyond:.3g} units past the end of the curve, straight on. "
                "Fill stops at the end."
            )
        return plan
    if timing == "PARAMETER":
        return along(source, target, target.distance_at(source.path.parameter_at(source.distance)))
    return _stretched(source, target, source.path.length)


def _at_speed(body: Body, clip: Clip, course: Course, fitting: Fitting) -> tuple[Clip, float]:
    """The clip at the cadence for the course's speed, and how long its strides must be. They change first."""
    assert course.speed
    if own_path(body, clip, course.fps, fitting) is None:
        return gliding(body, clip, course.speed), 1.0
    ratio = course.speed / travel_of(clip, body.size).cruising
    if not SLOWEST < ratio < QUICKEST:
        raise RestrideError(
            f"A speed of {course.speed:.3g} is {ratio:.2g} times that of '{clip.name}', and the limits are "
            f"{SLOWEST:g} and {QUICKEST:g} times. Check the units, or choose another clip."
        )
    stride = stride_for(ratio)
    if clip.memo.get("at speed", (0,))[0] != ratio:
        clip.memo["at speed"] = ratio, replace(clip, fps=clip.fps * ratio / stride)
    return clip.memo["at speed"][1], stride


def _best_loop(body: Body, clip: Clip) -> Loop | None:
    return whole_loop(body, clip) or next(iter(find_loops(body, clip)), None)


def _travelling_loop(body: Body, clip: Clip, fps: float) -> Loop | None:
    """The best loop that gets anywhere. A walk round a whole circle closes, but ends where it began."""
    best = _best_loop(body, clip)
    if best is None:
        return None

    def travels(loop: Loop) -> bool:
        return cycle_length(loop, fps, body.size) > SHORTEST_STRIDE * body.size

    return best if travels(best) else next(filter(travels, find_loops(body, clip)), None)


def _stretched(source: Split, target: Path, length: float) -> Plan:
    """The source's plan, stretched evenly so that this `length` of its path covers the target."""
    return along(source, target, source.distance * (target.length / length))


def _fill(
    body: Body, clip: Clip, own: Split, target: Path, fitting: Fitting, stride: float, entry: float
) -> Plan:
    """Add or drop strides. A clip that ends in a stop keeps it; any other is cut at the path's end.

    Each is stretched to about `stride` times its length. The clip's row `entry` is at the path's start.
    """
    skipped = float(_distance_at(own, np.array(entry))) if entry else 0.0
    length = target.length / stride + skipped
    extra = length - own.path.length
    fps, stops = own.plan.fps, not own.moving[-1]

    def split_route(route: list[Piece], frames: int | None = None) -> Split:
        # Through most of a drag the number of strides stays the same.
        pieces = [(each.clip, each.start, each.stop) if isinstance(each, Play) else each for each in route]
        key = (*pieces, fps, frames, fitting)
        known = clip.remembered("splits", dict[Hashable, Split])  # the least recently used comes first
        source = known.pop(key, None) or split(plan_route(route, fps, frames), body.size, fitting)
        if source is None:
            raise goes_nowhere(clip)
        known[key] = source
        if len(known) > REMEMBERED:
            del known[next(iter(known))]
        return source

    if extra > 0:
        route = _lengthened(body, clip, own, extra, stops)
    else:
        route = _shortened(body, clip, own, -extra, entry) if stops else None
    if route and extra < 0 and split(plan_route(route, fps), body.size, fitting) is None:
        route = None  # the shortcut has left no steps at all
    source = split_route(route) if route else own
    if not stops or (route is None and length < SHORTEST_WITH_STOP * own.path.length):
        at_the_end = int(np.abs(source.distance - length).argmin())
        first_moving = int(source.moving.argmax())  # frames that only stand have no heading to turn by
        source = source.until(max(at_the_end, first_moving, 1) + 1)
        return _filling(source, target, max(source.distance[-1], MOST_SQUEEZE * length), stride, entry)
    stretch = length / source.path.length
    if abs(stretch - 1) > RETIMED:
        frames = round(len(source.plan) * np.clip(stretch, MOST_SQUEEZE, MOST_STRETCH))
        source = split_route(route or [Play(clip, 0, clip.last)], frames)
    # Sitting down or landing carries the hips past the end of the clip's own path.
    last = source.distance[-1:]
    beyond = source.plan.track.position[-1:] - source.path.at(last)
    overhang = dot(beyond[:, :2], source.path.direction(last))[0]
    length = max(source.path.length + overhang, MOST_SQUEEZE * source.path.length)
    return _filling(source, target, length, stride, entry)


def _filling(source: Split, target: Path, length: float, stride: float, entry: float) -> Plan:
    """The source's plan, with its path from the row `entry` up to this `length` covering the target."""
    frames = np.arange(len(source.plan))
    first = start = 0.0  # the entry's frame, and its distance
    if entry:
        rows = np.maximum.accumulate(source.plan.row[:, 0])
        first = min(float(np.interp(entry, rows, frames)), max(len(frames) - 2, 0))
        start = float(np.interp(first, frames, source.distance))
    left = stride * max(length - start, 1e-3 * source.size)
    distance = stretched_late(stride * (source.distance - start), left, target.length, source.size)
    plan = along(source, target, distance)
    if not entry:
        return plan
    return plan.retimed(np.minimum(first + np.arange(round(len(frames) - first)), frames[-1]))


def _distance_at(own: Split, rows: Floats) -> Floats:
    """How far along its own path a clip is at these rows."""
    return np.interp(rows, own.plan.row[:, 0], own.distance)


def _lengthened(body: Body, clip: Clip, own: Split, extra: float, stops: bool) -> list[Piece] | None:
    """The clip with strides added to go `extra` further. None if it is better stretched."""
    loop = _best_loop(body, clip)
    if loop is None:
        if extra < (MOST_STRETCH - 1) * own.path.length and stops:
            return None
        raise RestrideError(
            f"Clip '{clip.name}' holds no whole stride that can repeat, and the curve is {extra:.3g} units "
            "longer than its path. If it is one cycle, repeat its first pose at its end. "
            "Otherwise use a longer clip, a shorter curve or the timing Stretch."
        )
    seam = loop.seam
    if seam is None:
        laps = SPARE * (own.path.length + extra + SPARE_LENGTH * body.size) / own.path.length
        check_length(laps * loop.seconds * own.plan.fps)
        return [Play(loop.clip, 0, (laps if stops else math.ceil(laps)) * loop.stop)]
    # One cycle goes from the middle of the seam's target side to the middle of its source side.
    stride = float(np.ptp(_distance_at(own, seam.warp)[[0, -1]].mean(axis=0)))
    # With no stop to keep, a recorded turn or halt after the cycle would only fight the curve.
    tail = own.plan.row[:, 0] >= loop.stop
    drops_tail = not stops and tail.any() and not _goes_straight(own, tail)
    if drops_tail:
        extra += float(np.ptp(own.distance[tail]))
    laps = round(extra / stride) if stops else math.ceil(SPARE * extra / stride)
    check_length(laps * loop.seconds * own.plan.fps)
    if not laps:
        return None
    ending = Play(clip, loop.start, loop.stop if drops_tail else clip.last)
    return [Play(clip, 0, loop.stop), seam, *loop.cycle * (laps - 1), ending]


def _goes_straight(own: Split, frames: Flags) -> bool:
    return bool(own.moving[frames].all() and np.ptp(own.path.heading(own.distance[frames])) < STRAIGHT)


def _shortened(body: Body, clip: Clip, own: Split, excess: float, entry: float) -> list[Piece] | None:
    """A shortcut from an early stride to a later one that leaves out about `excess`."""
    wanted = own.path.length - excess
    rows = own.plan.row[:, 0]
    first = max(float(np.floor(rows[own.moving][0])), math.ceil(entry))
    leaving = (first, min(clip.last, first + SHORTCUT_SEARCH * clip.fps))
    reached = _distance_at(own, np.array(leaving)) + excess + [-body.size, body.size]
    earliest, latest = np.floor(np.interp(reached, own.distance, rows))
    landing = (earliest, min(clip.last, latest + clip.fps, earliest + LANDING_SEARCH * clip.fps))

    def stretch_cost(length: Floats | float) -> Floats:
        return SHORTCUT_MISFIT * np.log(np.maximum(length / wanted, 1e-3)) ** 2

    def misfit(source_rows: Floats, target_rows: Floats) -> Floats:
        left = own.path.length - _distance_at(own, target_rows) + _distance_at(own, source_rows)
        return np.where(target_rows > source_rows, stretch_cost(left), np.inf)

    cut = best_transition(pair_up(body, clip, clip, leaving, landing), misfit)
    if cut is None or cut.cost + misfit(*cut.warp[0]) > stretch_cost(own.path.length):
        return None
    return [Play(clip, 0, cut.leaves), cut, Play(clip, cut.arrives, clip.last)]
