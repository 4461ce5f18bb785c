"""A path to one side of the source's, for a target that keeps it company."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..analysis.travel import STEP_SWAY, read_travel
from ..arrays import Floats
from ..maths.polyline import floor_distances
from ..maths.signals import rate_of, smooth
from ..motion.clip import Track

USUAL_DISTANCE = 0.55  # of the two bodies' sizes together
ROUNDING = 1.5  # distances of travel over which the target goes round a corner, so that it never backs up
CELLS = 8  # to each distance of travel
LEAST_SPEED = 0.1  # the source's sizes a second: any slower, and the two count as going alike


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
    ratio = 1 + swing * theirs.conj() / np.maximum(np.abs(theirs), LEAST_SPEED * size) ** 2
    position = track.position + np.column_stack([side.real, side.imag, np.zeros(len(track))])
    return Track(position, track.yaw + np.unwrap(np.angle(ratio))), np.abs(ratio)


def delayed(track: Track, frames: int, fps: float, size: float) -> Track:
    """With so many frames before it: of waiting or, if the source starts under way, of catching up."""
    travel = read_travel(track, fps, size)
    step = rate_of(smooth(travel.points, STEP_SWAY * fps), 1)[0] * [1, 1, 0] * travel.moving[0]
    before = track.position[0] + np.arange(-frames, 0)[:, None] * step
    return Track(np.vstack([before, track.position]), np.pad(track.yaw, (frames, 0), "edge"))
