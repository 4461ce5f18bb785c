"""When a body is going somewhere, as opposed to swaying, sitting down or turning on the spot."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..clip import Track
from ..rotations import norm
from ..signals import interpolate, rate_of, runs, smooth

STALL_SPEED = 0.15  # body sizes per second
SHORTEST_TRIP = 0.6  # body sizes


@dataclass(frozen=True)
class Travel:
    moving: Flags  # (frames,)
    speed: Floats  # (frames,), without the sway of each step
    points: Floats  # (frames, 3): the track, going straight through every stall

    @property
    def cruising(self) -> float:
        """The usual speed while moving; zero if the body never does."""
        return float(np.median(self.speed[self.moving])) if self.moving.any() else 0.0


def read_travel(track: Track, fps: float, size: float) -> Travel:
    steady = smooth(track.position[:, :2], 0.25 * fps)
    speed = norm(rate_of(steady, fps))
    moving = speed > np.clip(0.3 * np.percentile(speed, 90), 0.1 * STALL_SPEED * size, STALL_SPEED * size)
    for start, stop in runs(moving):
        extent = norm(np.ptp(steady[start:stop], axis=0))
        # One cycle of a short-stepping walk gets less far, but it never stops.
        moving[start:stop] = extent > SHORTEST_TRIP * size / (4 if stop - start == len(moving) else 1)
    frames = np.arange(len(moving))
    kept = frames[moving] if moving.any() else frames[:1]
    return Travel(moving, speed, interpolate(frames, kept, track.position[kept]))
