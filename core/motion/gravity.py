"""Gravity, from how a body steps. The scene's units do not give it: one dog may be 0.46 or 46 high."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import runs, smoothstep
from .clip import Clip
from .plan import Plan

# A stride lasts so many times sqrt(hip height / gravity), by the share of it for which a foot is down.
# These are the means of the ACCAD, CMU, Bandai and MANN captures.
DUTY_FACTORS, STRIDE_TIMES = (0.35, 0.6), (2.1, 3.6)
USUAL_GRAVITY = 10.0  # body sizes per square second: a person's, for a body that takes no strides
SHORTEST_STRIDE = 0.2  # body sizes
LAPS = 3  # of a cyclic clip, which then holds a whole stride of each foot
SPRINTING = 6.0  # the highest Froude number. A game's run may be keyed slow, with strides to make up for it
WALKING, RUNNING = 0.35, 0.9  # Froude numbers
GAIT_WINDOW = 2.0  # seconds: a body that runs within this window brakes and turns as a runner


class Stride(NamedTuple):
    seconds: float
    duty_factor: float
    length: float


def stride_of(clip: Clip, size: float) -> Stride | None:
    """The clip's median stride, from each landing of a foot to its next; None if it takes none."""

    def measure() -> Stride | None:
        rows = np.arange(LAPS * clip.last if clip.cyclic else clip.last + 1)
        contacts = clip.contacts[rows % max(clip.last, 1) if clip.cyclic else rows]
        places, strides = clip.track_at(rows.astype(float)).position, []
        for planted in contacts.T:
            plants = [(start, stop) for start, stop in runs(planted).tolist() if start > 0]
            for (start, stop), (landing, _) in pairwise(plants):
                if (length := float(norm(places[landing] - places[start]))) > SHORTEST_STRIDE * size:
                    strides.append(
                        Stride((landing - start) / clip.fps, (stop - start) / (landing - start), length)
                    )
        return Stride(*np.median(strides, axis=0).tolist()) if strides else None

    return clip.remembered("stride", measure)


def gravity_of(plan: Plan, size: float) -> float:
    """In world units per square second, by the clips that play most."""
    counts = np.bincount(plan.clip[:, 0], minlength=len(plan.clips))
    return plan.gravity or gravity_from(plan.clips, counts, size)


def gravity_from(clips: Sequence[Clip], counts: Ints, size: float) -> float:
    """Gravity in world units per square second: a mean over the clips, weighted by their `counts`."""
    rates, weights = [], []  # a rate is sqrt(gravity / size)
    for clip, count in zip(clips, counts, strict=True):
        if count and (stride := stride_of(clip, size)):
            by_cadence = float(np.interp(stride.duty_factor, DUTY_FACTORS, STRIDE_TIMES))
            rates.append(max(by_cadence, stride.length / size / SPRINTING**0.5) / stride.seconds)
            weights.append(count)
    if not rates:
        return USUAL_GRAVITY * size
    return size * float(np.average(rates, weights=weights)) ** 2


def running(speed: Floats, gravity: float, size: float) -> Floats:
    """From 0 at a walker's speed to 1 at a runner's."""
    return smoothstep((speed**2 / (gravity * size) - WALKING) / (RUNNING - WALKING))
