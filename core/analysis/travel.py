"""When a body is going somewhere, as opposed to swaying, sitting down or turning on the spot."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..maths.rotations import norm, unit
from ..maths.signals import interpolate, rate_of, runs, smooth
from ..motion.clip import Clip, Track

STEP_SWAY = 0.25  # seconds: smoothing by this takes the sway of each step out of a track
STALL_SPEED = 0.15  # body sizes per second
PAUSE = 0.7  # seconds
SHORTEST_TRIP, SHORTEST_CYCLE = 0.6, 0.15  # body sizes; the second is for a trip that is surely meant
QUICK_PERCENTILE, STALL_SHARE = 90, 0.3  # a slow body stalls at this share of that percentile of its speeds
SLOWEST_STALL = 0.1 * STALL_SPEED
SAME_WAY = 0.7  # the cosine of the angle between the ways before and after a pause
SHUFFLE, LONGEST_SHUFFLE = 1 / 8, 1.5  # of the longest trip, and in body sizes


@dataclass(frozen=True)
class Travel:
    moving: Flags  # (frames,)
    speed: Floats  # (frames,), without the sway of each step
    points: Floats  # (frames, 3): the track, going straight through every stall

    @property
    def cruising(self) -> float:
        """The usual speed while moving; zero if the body never does."""
        return float(np.median(self.speed[self.moving])) if self.moving.any() else 0.0


def read_travel(track: Track, fps: float, size: float, staying: Flags | None = None) -> Travel:
    """`staying` are the frames of the stops that were asked for. Between those, even a short trip counts."""
    steady = smooth(track.position[:, :2], STEP_SWAY * fps)
    speed = norm(rate_of(steady, fps))
    stall = STALL_SHARE * np.percentile(speed, QUICK_PERCENTILE)
    moving = speed > np.clip(stall, SLOWEST_STALL * size, STALL_SPEED * size)
    # Side-steps and slow, deliberate gaits halt with every step, and then carry on the same way.
    reach = round(PAUSE * fps)
    for start, stop in runs(~moving):
        if start > 0 and stop < len(moving) and stop - start < reach:
            before = steady[start] - steady[max(start - reach, 0)]
            after = steady[min(stop + reach, len(moving) - 1)] - steady[stop]
            moving[start:stop] = unit(before) @ unit(after) > SAME_WAY
    trips = [(norm(np.ptp(steady[start:stop], axis=0)) / size, start, stop) for start, stop in runs(moving)]
    for extent, start, stop in trips:
        # One cycle of a short-stepping walk gets less far, but it never stops. Beside a real trip, a
        # shuffle is none.
        shuffle = np.clip(SHUFFLE * max(trips)[0], SHORTEST_TRIP, LONGEST_SHUFFLE)
        is_asked_for = staying is not None and staying.any() and staying[start:stop].mean() < 0.5
        moving[start:stop] = extent > (SHORTEST_CYCLE if moving.all() or is_asked_for else shuffle)
    frames = np.arange(len(moving))
    kept = frames[moving] if moving.any() else frames[:1]
    return Travel(moving, speed, interpolate(frames, kept, track.position[kept]))


def travel_of(clip: Clip, size: float) -> Travel:
    return clip.remembered("travel", lambda: read_travel(clip.track, clip.fps, size))
