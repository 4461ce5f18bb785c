"""Carrying a plan that is laid along its lane onto the timed path that a dodge has found."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats
from ..maths.polyline import floor_distances, path_through
from ..maths.signals import running_sum, smooth
from ..motion.plan import Plan
from .dodging import STEP, Dodge, lefts_of
from .outline import as_points

EASING = 0.15  # body sizes over which the curvature of a swerve builds up
STRIDE_WINDOW, SLIGHT = 0.25, 0.02  # seconds over which strides are compared; a share of the top speed
SHORTEST_STEP = 1e-3  # body sizes: a decision that got less far along the lane has not steered


def steered(plan: Plan, dodge: Dodge, size: float, scale: float) -> Plan:
    """Beside its path. The plan and `size` are the body's own, and the dodge is `scale` times as large."""
    assert plan.bending
    bending, path = plan.bending, plan.bending.path
    reached = np.interp(dodge.own * plan.fps, np.arange(len(plan)), np.maximum.accumulate(bending.distance))
    moved = np.diff(reached, prepend=-np.inf) > SHORTEST_STEP * size
    if moved.sum() < 2 or not dodge.offset.any():
        return plan
    knots = reached[moved]
    offsets = CubicHermiteSpline(knots, dodge.offset[moved] / scale, dodge.slope[moved])
    within = np.clip(path.along, knots[0], knots[-1])
    aside = offsets(within) + offsets(within, 1) * np.clip(path.along - within, -size, size)
    points = path.points.copy()
    points[:, :2] += as_points(lefts_of(path, size) * smooth(aside, EASING * size / path.spacing))
    beside = path_through(points)
    inside = np.clip(bending.distance, 0, path.length)
    distance = np.interp(inside, path.along, floor_distances(points)) + bending.distance - inside
    turned_by = np.unwrap(np.angle(np.exp(1j * (beside.heading(distance) - path.heading(inside)))))
    return replace(
        plan, bending=replace(bending, path=beside, distance=distance, turn=bending.turn + turned_by)
    )


def widest_stride(plan: Plan, beside: Plan) -> float:
    """The most that steering has lengthened the plan's strides, as on the outside of a bend."""
    assert plan.bending
    assert beside.bending
    own, new = (
        gaussian_filter1d(np.abs(np.diff(each.distance)), STRIDE_WINDOW * plan.fps)
        for each in (plan.bending, beside.bending)
    )
    return float((new / (own + SLIGHT * own.max() + 1e-30)).max())


def paced(plan: Plan, dodge: Dodge, appointments: tuple[float, ...]) -> Plan:
    """Played at the dodge's pace, and on time at the `appointments`, which are seconds of the plan."""
    if (dodge.pace == 1).all():
        return plan
    return plan.retimed(_clock(dodge, len(plan) - 1, plan.fps, appointments))


def _clock(dodge: Dodge, last: int, fps: float, appointments: tuple[float, ...]) -> Floats:
    """The plan's frame to show on each frame, from its first to its `last`."""
    decisions = np.arange(len(dodge.pace)) * STEP * fps
    middles = np.arange(decisions[-1] + last) + 0.5
    clock = running_sum(np.interp(middles, decisions, dodge.pace, right=1))
    if appointments:
        due = np.rint(np.array([0, *appointments]) * fps)
        frames = np.arange(len(clock))
        clock = clock + np.interp(frames, due, due - np.interp(due, frames, clock))
    clock = np.maximum.accumulate(clock)[: max(int(np.abs(clock - last).argmin()), 1) + 1]
    return np.minimum(clock * last / clock[-1], last)
