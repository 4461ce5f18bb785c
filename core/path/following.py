"""One clip along a path, in each of the four timings."""

import math

import numpy as np

from ..analysis.loops import Loop, find_loops, whole_loop
from ..arrays import Floats
from ..errors import RestrideError
from ..maths.polyline import Path
from ..maths.rotations import dot
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.course import Course
from ..motion.plan import Plan
from ..motion.route import Piece, Play, as_recorded, check_length, plan_route
from ..motion.transitions import best_transition, pair_up
from .editing import Fitting, Split, along, place, split

TIMINGS = ("FILL", "KEEP_SPEED", "STRETCH", "PARAMETER")
NOTICEABLE_OVERRUN = 0.1  # body sizes
CLOSE_ENOUGH = 0.02  # FILL stretches the clip by this share rather than add or cut anything


def own_path(body: Body, clip: Clip, fps: float, fitting: Fitting) -> Split | None:
    """The clip as recorded, split into path and detail; None if it goes nowhere."""
    return clip.remembered(("split", fps, fitting), lambda: split(as_recorded(clip, fps), body.size, fitting))


def goes_nowhere(clip: Clip) -> RestrideError:
    return RestrideError(
        f"Clip '{clip.name}' goes nowhere: its hips stay put, and its feet do not walk in place. "
        "Choose a clip that travels."
    )


def follow(body: Body, clip: Clip, course: Course, timing: str, fitting: Fitting) -> Plan:
    target, source = course.path, own_path(body, clip, course.fps, fitting)
    assert target is not None
    if source is None:
        if timing in ("FILL", "STRETCH"):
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
    if timing == "FILL" and abs(target.length / source.path.length - 1) > CLOSE_ENOUGH:
        return _fill(body, clip, source, target, fitting)
    return _stretched(source, target, source.path.length)


def _stretched(source: Split, target: Path, length: float) -> Plan:
    """So that this `length` of the source's path covers the target."""
    return along(source, target, source.distance * (target.length / length))


def _fill(body: Body, clip: Clip, own: Split, target: Path, fitting: Fitting) -> Plan:
    """Add or drop strides. A clip that ends in a stop keeps it; any other is cut at the path's end."""
    fps, extra, stops = own.plan.fps, target.length - own.path.length, not own.moving[-1]

    def split_route(route: list[Piece], frames: int | None = None) -> Split:
        source = split(plan_route(route, fps, frames), body.size, fitting)
        if source is None:
            raise goes_nowhere(clip)
        return source

    if extra > 0:
        route = _lengthened(body, clip, own, extra, stops)
    else:
        route = _shortened(body, clip, own, -extra) if stops else None
    if route and extra < 0 and split(plan_route(route, fps), body.size, fitting) is None:
        route = None  # the shortcut has left no steps at all
    source = split_route(route) if route else own
    if not stops or (route is None and target.length < 0.6 * own.path.length):
        frames = max(2, int(np.abs(source.distance - target.length).argmin()) + 1)
        source = source.until(frames)
        return _stretched(source, target, max(source.distance[-1], 0.8 * target.length))
    stretch = target.length / source.path.length
    if abs(stretch - 1) > 0.05:  # longer strides take longer, which keeps the speed
        source = split_route(
            route or [Play(clip, 0, clip.last)], round(len(source.plan) * np.clip(stretch, 0.8, 1.25))
        )
    # Sitting down or landing carries the hips past the end of the clip's own path.
    last = source.distance[-1:]
    overhang = dot(
        (source.plan.track.position[-1:] - source.path.at(last))[:, :2], source.path.direction(last)
    )[0]
    return _stretched(source, target, max(source.path.length + overhang, 0.8 * source.path.length))


def _gone(own: Split, rows: Floats) -> Floats:
    """How far along its own path a clip is at these rows."""
    return np.interp(rows, own.plan.row[:, 0], own.distance)


def _lengthened(body: Body, clip: Clip, own: Split, extra: float, stops: bool) -> list[Piece] | None:
    loop: Loop | None = whole_loop(body, clip) or next(iter(find_loops(body, clip)), None)
    if loop is None:
        if extra < 0.25 * own.path.length and stops:
            return None
        raise RestrideError(
            f"Clip '{clip.name}' holds no whole stride that can repeat, and the curve is {extra:.3g} units "
            "longer than its path. If it is one cycle, repeat its first pose at its end. "
            "Otherwise use a longer clip, a shorter curve or the timing Stretch."
        )
    seam = loop.seam
    if seam is None:
        laps = 1.05 * (own.path.length + extra + 0.5 * body.size) / own.path.length
        check_length(laps * loop.seconds * own.plan.fps)
        return [Play(loop.clip, 0, laps * loop.stop)]
    stride = float(np.ptp(_gone(own, seam.warp)[[0, -1]].mean(axis=0)))
    # With no stop to keep, a recorded turn or halt after the cycle would only fight the curve.
    tail = own.plan.row[:, 0] >= loop.stop
    crooked = (
        not stops
        and tail.any()
        and not (own.moving[tail].all() and np.ptp(own.path.heading(own.distance[tail])) < 0.5)
    )
    extra += float(np.ptp(own.distance[tail])) if crooked else 0
    # The spare share covers what blending and refitting take off each stride.
    laps = round(extra / stride) if stops else math.ceil(1.03 * extra / stride)
    check_length(laps * loop.seconds * own.plan.fps)
    if not laps:
        return None
    return [
        Play(clip, 0, loop.stop),
        seam,
        *loop.cycle * (laps - 1),
        Play(clip, loop.start, loop.stop if crooked else clip.last),
    ]


def _shortened(body: Body, clip: Clip, own: Split, excess: float) -> list[Piece] | None:
    """A shortcut from an early stride to a later one that leaves out about `excess`."""
    wanted = own.path.length - excess
    rows = own.plan.row[:, 0]
    first = float(np.floor(rows[own.moving][0]))
    leaving = (first, min(clip.last, first + 15 * clip.fps))
    landing = np.floor(
        np.interp(_gone(own, np.array(leaving)) + excess + [-body.size, body.size], own.distance, rows)
    )
    pairing = pair_up(
        body,
        clip,
        clip,
        leaving,
        (landing[0], min(clip.last, landing[1] + clip.fps, landing[0] + 60 * clip.fps)),
    )

    def misfit(source_rows: Floats, target_rows: Floats) -> Floats:
        left = own.path.length - _gone(own, target_rows) + _gone(own, source_rows)
        return np.where(target_rows > source_rows, 0.5 * np.log(np.maximum(left / wanted, 1e-3)) ** 2, np.inf)

    cut = best_transition(pairing, misfit)
    if cut is None or cut.cost + misfit(*cut.warp[0]) > 0.5 * np.log(own.path.length / wanted) ** 2:
        return None
    return [Play(clip, 0, cut.leaves), cut, Play(clip, cut.arrives, clip.last)]
