"""How well a performance turned out, in figures and in words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import Flags, Floats
from ..maths.rotations import dot, norm, turned
from ..maths.signals import rate_of, runs
from .body import Performance, bearing_steps
from .clip import Clip

TIGHTEST = 0.5  # body sizes: on a smaller radius the inner foot has to step backwards
NOTICEABLE_MISS = 0.03  # body sizes
ON_THE_FLOOR = 0.1  # body sizes above it
LONGEST_FLIGHT = 0.5  # seconds for which a stride may have no foot down
STEPPING = 0.3  # body sizes a second: a slower body turns on the spot, on any radius
SLOWED = 0.85  # of the recorded stride: with shorter ones, the body has slowed for the turn
TOO_TIGHT = "The turn at frame {} is too tight: the body turns on a radius of {:.3g} units."
OUT_OF_REACH = "A leg cannot reach at frame {}: it misses by {:.3g} units."


@dataclass(frozen=True)
class Quality:
    """Lengths are in world units, and frames are the scene's."""

    slide: float  # mean speed of the planted feet, per second
    gap: float  # mean sideways distance of the hips from the curve, smoothed over a second; 0 with no curve
    worst_frame: int  # where a planted foot is fastest or furthest from its place


@dataclass(frozen=True)
class Trouble:
    """A range of frames where the result had to compromise."""

    first: int
    last: int
    worst: int
    message: str
    excess: float  # how many times its limit the fault is


def supports(performance: Performance) -> Flags:
    """(frames - 1, feet): the feet that should stay still from one frame to the next.

    These are the planted ones. Where none is for longer than a jump lasts, the plants were missed, and the
    slowest foot that is on the floor counts.
    """
    plan, soles = performance.plan, performance.soles
    planted = performance.contacts[1:] & performance.contacts[:-1]
    if not planted.size:
        return planted
    heights = soles[:-1, :, :, 2].min(axis=2) - plan.track.position[:-1, 2:]
    steps = np.where(heights < ON_THE_FLOOR * performance.size, foot_steps(performance), np.inf)
    slowest = np.isfinite(steps) & (steps == steps.min(axis=1, keepdims=True))
    for start, stop in runs(planted.sum(axis=1) == 0):
        if stop - start > LONGEST_FLIGHT * plan.fps or stop - start == len(planted):
            planted[start:stop] = slowest[start:stop]
    return planted


def foot_steps(performance: Performance) -> Floats:
    """(frames - 1, feet): how far each foot moves over the floor to the next frame."""
    return norm(bearing_steps(performance.soles, performance.bearing))


def assess(performance: Performance, first_frame: int) -> Quality:
    plan, supporting = performance.plan, supports(performance)
    slip = foot_steps(performance) * supporting
    fault = performance.miss.max(axis=1, initial=0)
    fault[:-1] += slip.max(axis=1, initial=0)
    gap = 0.0
    if plan.bending:
        path, distance = plan.bending.path, plan.bending.distance
        hips = plan.track.position + performance.size * plan.track.axes[..., 2]
        offset = (hips - path.at(distance))[:, :2]
        sideways = dot(offset, turned(path.direction(distance), np.pi / 2))
        gap = float(np.abs(uniform_filter1d(sideways, max(1, round(plan.fps)))).mean())
    slide = float(slip[supporting].mean() * plan.fps) if supporting.any() else 0.0
    return Quality(slide, gap, first_frame + int(fault.argmax()))


def assess_clip(clip: Clip) -> Quality:
    """The quality of a clip as it was recorded. The worst frame is in the clip's own numbering."""
    planted = clip.contacts[1:] & clip.contacts[:-1]
    slip = norm(np.diff(clip.track.to_world(clip.feet)[..., :2], axis=0)) * planted
    worst = np.append(slip.max(axis=1, initial=0), 0).argmax()
    slide = float(slip.sum() * clip.fps / max(planted.sum(), 1))
    return Quality(slide, 0.0, round(float(clip.frame_at(np.array(worst)))))


def troubles(performance: Performance, first_frame: int) -> list[Trouble]:
    """Where the path is too tight for the body, and where a leg cannot reach its plant."""
    plan, size = performance.plan, performance.size
    speed = norm(rate_of(plan.track.position[:, :2], plan.fps))
    # A turn counts only if editing added it and the body makes it. Straightening a recorded turn does not.
    turning = np.minimum(*(np.abs(rate_of(angle, plan.fps)) for angle in (plan.turn, plan.track.yaw)))
    radius = speed / np.maximum(turning, 1e-9)
    # A body that has slowed for a turn steps through it.
    hurries = (speed > STEPPING * size) & (plan.bending is None or plan.bending.stride > SLOWED)
    tightness = np.where(hurries, TIGHTEST * size / np.maximum(radius, 1e-9), 0)
    miss = performance.miss.max(axis=1, initial=0)
    found = [
        *_troubles_where(tightness, radius, first_frame, TOO_TIGHT),
        *_troubles_where(miss / (NOTICEABLE_MISS * size), miss, first_frame, OUT_OF_REACH),
    ]
    return sorted(found, key=lambda trouble: -trouble.excess)


def _troubles_where(excess: Floats, values: Floats, first_frame: int, wording: str) -> Iterator[Trouble]:
    """One for each run of `excess` above 1. `wording` is filled with its worst frame and the value there."""
    for start, stop in runs(excess > 1).tolist():
        worst = start + int(excess[start:stop].argmax())
        message = wording.format(first_frame + worst, values[worst])
        first, last = first_frame + start, first_frame + stop - 1
        yield Trouble(first, last, first_frame + worst, message, excess[worst])
