"""One cycle alone, straightened so that it can repeat."""

from dataclasses import dataclass, replace

import numpy as np

from ..adjust.heights import level
from ..analysis.loops import Loop
from ..maths.rotations import norm, turned
from ..motion.clip import Track
from ..motion.plan import Plan
from ..motion.route import plan_route

LAPS = 5  # feet are locked over several, and the middle one is kept, so that plants hold across the seam
SHORTEST_STRIDE = 0.15  # body sizes a lap; less is drift
LEAST_TURN = 0.3  # radians a lap, likewise


@dataclass(frozen=True)
class Laps:
    plan: Plan
    kept: slice  # one cycle; the frame after it repeats its first


def plan_laps(loop: Loop, fps: float, size: float) -> Laps:
    """Repeat a loop on a level, straight line, a whole number of frames to each lap."""
    frames = max(2, round(loop.seconds * fps))
    plan = level(plan_route(loop.cycle * LAPS, fps, LAPS * frames + 1), keep_climbs=False)
    position, yaw = plan.track.position, plan.track.yaw
    laps = np.arange(len(plan)) / frames
    stride = position[frames] - position[0]
    travels = norm(stride[:2]) > SHORTEST_STRIDE * size
    # A turn on the spot is the point of its clip. Any other turn per lap is drift, or the recorded path's.
    drift = yaw[frames] - yaw[0]
    turn = -laps * (drift if travels or abs(drift) < LEAST_TURN else 0.0)
    steps = turned(np.diff(position, axis=0), (turn[1:] + turn[:-1]) / 2)
    if not travels:
        steps -= steps[:frames].mean(axis=0)
    straight = np.cumsum(np.vstack([position[:1], steps]), axis=0)
    kept = slice(LAPS // 2 * frames, (LAPS // 2 + 1) * frames)
    straight += position[0] - straight[kept.start]
    return Laps(replace(plan, track=Track(straight, yaw + turn), turn=turn), kept)


def without_travel(laps: Laps, home: Track) -> Track:
    """The laps' track with its steady travel taken out, centred on the first frame of `home`."""
    track, start, stop = laps.plan.track, laps.kept.start, laps.kept.stop
    step = (track.position[stop] - track.position[start]) / (stop - start)
    position = track.position - np.arange(len(track))[:, None] * step
    position[:, :2] += home.position[0, :2] - position[laps.kept, :2].mean(axis=0)
    return Track(position, track.yaw)
