"""Tie the target's own travel to the source's path, or to one beside it. The adjustments then bend it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..adjust.heights import level
from ..analysis.travel import STEP_SWAY, read_travel
from ..arrays import Flags, Floats
from ..maths.polyline import floor_distances
from ..maths.rotations import turned
from ..maths.signals import rate_of, running_sum, smooth
from ..motion.clip import Track
from ..motion.plan import Plan
from ..path.editing import Fitting, Split, along, split

MATCHED_STRETCH = 1.5  # times a stride's recorded length, with no warning; keeping in step needs this much
KNOT_SPACING = 0.7  # strides between the control points of both paths
SLACK = 0.3  # strides by which the target may start and stop before or after the source
LEAST_SPEED = 1e-4  # body sizes per second, so that a standing target can still be given a share of the path
CLEAR_SHARE = 0.25  # of the fastest travel nearby: slower travel has no clear direction
CLEAR_WINDOW = 3.0  # strides that count as nearby
# Beside the source:
USUAL_DISTANCE = 0.55  # of the two bodies' sizes together
ROUNDING = 1.5  # times the distance between them: the travel over which the target goes round a corner
CELLS = 8  # samples of the source's facing, as it travels that distance
CREEPING = 0.1  # the source's sizes a second: any slower, and the two count as going alike


def tie_to_source_path(plan: Plan, going: Flags, wanted: Track, size: float, stride: float) -> Plan:
    """The plan, to be bent onto the `wanted` track. `stride` is the slower body's, in seconds."""
    plan = replace(plan, track=plan.track.started_at(wanted.position[0], wanted.yaw[0]))
    plan = level(plan, keep_climbs=False)
    fitting, sigma = Fitting(KNOT_SPACING * stride), SLACK * stride * plan.fps
    own, source = split(plan, size, fitting), split(replace(plan, track=wanted), size, fitting)
    facing = wanted.yaw - plan.track.yaw
    if own is None or source is None:  # there is no path to bend, so the target only turns
        turn = _while_going(facing, going, sigma)
        return replace(plan, track=Track(plan.track.position, plan.track.yaw + turn), turn=plan.turn + turn)
    # Each of the source's steps is shared among the target's nearby ones in proportion to their length.
    # So the target covers the whole path, but never moves while all its feet are planted.
    steps = np.diff(own.distance) * (own.moving[1:] | own.moving[:-1]) + LEAST_SPEED * size / plan.fps
    stretch = gaussian_filter1d(np.diff(source.distance) / gaussian_filter1d(steps, sigma), sigma)
    turn = _while_going(facing + _facing_offset(own, source, stride), going | own.moving, sigma)
    return along(own, source.path, running_sum(steps * stretch), turn, MATCHED_STRETCH)


def _facing_offset(own: Split, source: Split, stride: float) -> Floats:
    """(frames,): how far the target must face away from the source for its own steps to go the source's way.

    It is half a turn where the source walks backwards and the target can only walk forwards.
    """
    frames_per_stride = stride * own.plan.fps
    offset = gaussian_filter1d(_local_steps(source) * _local_steps(own).conj(), SLACK * frames_per_stride)
    # Around a stop or a reversal the direction of travel is ill defined.
    best = maximum_filter1d(np.abs(offset), round(CLEAR_WINDOW * frames_per_stride) + 1)
    clear = np.flatnonzero((np.abs(offset) > CLEAR_SHARE * best) & own.moving & source.moving)
    if not len(clear):
        return np.zeros(len(offset))
    return np.interp(np.arange(len(offset)), clear, np.unwrap(np.angle(offset[clear])))


def _local_steps(motion: Split) -> NDArray[np.complex128]:
    """(frames,): each frame's step along the path, seen from the body, as forwards + i left."""
    steps = turned(rate_of(motion.path.at(motion.distance)[:, :2], 1), -motion.plan.track.yaw)
    return (steps[:, 0] + 1j * steps[:, 1]) * motion.moving


def _while_going(turn: Floats, going: Flags, sigma: float) -> Floats:
    """`turn`, smoothed, and changing only on frames when the feet are free to follow it."""
    if not going.any():
        return np.full(len(turn), np.median(turn))
    return smooth(turn[going], sigma)[np.maximum(np.cumsum(going) - 1, 0)]


def track_beside(track: Track, offset: float, fps: float, size: float) -> tuple[Track, Floats]:
    """The track `offset` to the left, and its (frames,) speed over the source's. `size` is the source's.

    The side is that of the way the source faces. It swings round only while the source travels, so a turn
    on the spot leaves the target where it is.
    """
    travel = read_travel(track, fps, size)
    steady = smooth(travel.points, STEP_SWAY * fps)
    gone, facing = floor_distances(steady), np.full(len(track), track.yaw[0])
    if travel.moving.any() and offset:
        grid = np.linspace(0, gone[-1], min(round(CELLS * gone[-1] / abs(offset)), len(track)) + 2)
        along = np.interp(grid, gone[travel.moving], track.yaw[travel.moving])
        sigma = min(ROUNDING * abs(offset) / max(grid[1], 1e-30), len(grid))
        facing = np.interp(gone, grid, gaussian_filter1d(along, sigma, mode="nearest"))
    side = offset * 1j * np.exp(1j * facing)
    theirs, swing = rate_of(steady[:, 0] + 1j * steady[:, 1], fps), rate_of(side, fps)
    ratio = 1 + swing * theirs.conj() / np.maximum(np.abs(theirs), CREEPING * size) ** 2
    position = track.position + np.column_stack([side.real, side.imag, np.zeros(len(track))])
    return Track(position, track.yaw + np.unwrap(np.angle(ratio))), np.abs(ratio)


def delayed(track: Track, frames: int, fps: float, size: float) -> Track:
    """With so many frames before it: of waiting or, if the source starts under way, of catching up."""
    travel = read_travel(track, fps, size)
    step = rate_of(smooth(travel.points, STEP_SWAY * fps), 1)[0] * [1, 1, 0] * travel.moving[0]
    before = track.position[0] + np.arange(-frames, 0)[:, None] * step
    return Track(np.vstack([before, track.position]), np.pad(track.yaw, (frames, 0), "edge"))
