"""Where a character goes and how it moves on the way, from profiles of speed and heading."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.rotations import apply
from .maths import Y, Z, about, ease
from .sample import FPS

IDLE_SECONDS = 3.0
# Simulated before and after each clip, so that its first and last steps have neighbours.
MARGIN_FRAMES = 3 * FPS


@dataclass(frozen=True)
class SampleGait:
    """A steady gait."""

    speed: float  # metres a second
    frames: int  # in one stride; whole, so that a steady clip loops exactly

    @property
    def seconds(self) -> float:
        return self.frames / FPS


@dataclass(frozen=True)
class SamplePath:
    """The travel of one clip and its margins. Every array has one row a frame."""

    time: Floats  # 0 on the clip's first frame
    position: Floats  # (frames, 3) on the floor
    heading: Floats  # degrees to the left of -Y
    speed: Floats
    effort: Floats  # 0 standing, 1 at a full walk or faster
    running: Floats  # 0 walking, 1 running
    phase: Floats  # in strides
    stride: float  # metres in one stride of a full walk

    def mix(self, walk: float, run: float, stand: float = 0.0) -> Floats:
        """(frames,): a quantity that depends on the gait."""
        return stand + self.effort * (walk + self.running * (run - walk) - stand)

    def swing(self, walk: float, run: float, peak: Floats | float = 0.0, per_stride: int = 1) -> Floats:
        """An oscillation in time with the strides, with these amplitudes, highest at phase `peak`."""
        return self.mix(walk, run) * np.cos(2 * np.pi * per_stride * (self.phase - peak))

    def idle(self, amplitude: float, cycles: int = 1, lag: float = 0.0) -> Floats:
        """An oscillation that shows only while standing, and loops with the idle clip."""
        return amplitude * (1 - self.effort) * np.sin(2 * np.pi * (cycles * self.time / IDLE_SECONDS - lag))

    def turn_rate(self, lead: float = 0.0) -> Floats:
        """Degrees a second to the left, `lead` seconds from now."""
        return np.interp(self.time + lead, self.time, np.gradient(self.heading, self.time))

    def acceleration(self) -> Floats:
        """Metres a second squared, forwards."""
        return np.gradient(self.speed, self.time)


class Ramp(NamedTuple):
    start: float  # seconds
    stop: float
    target: float  # the value that is reached at `stop`


def sample_path(
    walk: SampleGait,
    run: SampleGait,
    seconds: float,
    speed: float = 0.0,
    speeds: tuple[Ramp, ...] = (),
    headings: tuple[Ramp, ...] = (),
    phase: float = 0.0,
) -> SamplePath:
    """Set out from the origin at `speed` and `phase`, then follow the ramps of speed and heading."""
    time = np.arange(-MARGIN_FRAMES, round(seconds * FPS) + 1 + MARGIN_FRAMES) / FPS
    pace, heading = _profile(time, speed, speeds), _profile(time, 0.0, headings)
    effort = _ease_out(pace / walk.speed)
    # The run takes over early: at speed, a walk's long stance would put the feet out of reach.
    running = _ease_out((pace - walk.speed) / (run.speed - walk.speed))
    cadence = 1 / walk.seconds + running * (1 / run.seconds - 1 / walk.seconds)
    position = _integral(pace[:, None] * apply(about(Z, heading), -Y))
    phases = phase + _integral(cadence)
    return SamplePath(time, position, heading, pace, effort, running, phases, walk.speed * walk.seconds)


def standard_paths(walk: SampleGait, run: SampleGait) -> dict[str, SamplePath]:
    """The clips that every sample character has."""
    stride = walk.seconds
    paths = {
        "Idle": sample_path(walk, run, IDLE_SECONDS),
        "Walk": sample_path(walk, run, 4 * stride, walk.speed),
        "Run": sample_path(walk, run, 4 * run.seconds, run.speed),
    }
    for name, angle in (("Turn Left", 90.0), ("Turn Right", -90.0)):
        bend = Ramp(stride, 4 * stride, angle)
        paths[name] = sample_path(walk, run, 5 * stride, walk.speed, headings=(bend,))
    start, stop = 0.6, 0.6 + 5.5 * stride
    speeds = (Ramp(start, start + 1.3 * stride, walk.speed), Ramp(stop, stop + 1.3 * stride, 0.0))
    seconds = stop + 1.3 * stride + 1.0
    paths["Start and Stop"] = sample_path(walk, run, seconds, speeds=speeds, phase=0.3 - start / stride)
    start, stop = 1.5 * stride, 4 * stride + 3 * run.seconds
    speeds = (Ramp(start, start + 2.5 * stride, run.speed), Ramp(stop, stop + 2.5 * stride, walk.speed))
    paths["Walk to Run"] = sample_path(walk, run, stop + 4 * stride, walk.speed, speeds)
    return paths


def _profile(time: Floats, value: float, ramps: tuple[Ramp, ...]) -> Floats:
    result = np.full(len(time), value)
    for start, stop, target in ramps:
        result += (target - value) * ease(time, start, stop)
        value = target
    return result


def _ease_out(x: Floats) -> Floats:
    return 1 - (1 - np.clip(x, 0.0, 1.0)) ** 2


def _integral(rates: Floats) -> Floats:
    """The running trapezium sum, zero on the clip's first frame."""
    total = (np.cumsum(rates, axis=0) - rates / 2) / FPS
    return total - total[MARGIN_FRAMES]
