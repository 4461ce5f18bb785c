"""How a body stands over its feet: how long it is, and how wide."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.signals import smoothstep
from .plan import Plan

UPRIGHT_WHEELBASE, LONG_WHEELBASE = 0.2, 0.5  # body sizes
MOST_SAMPLES = 100  # frames over which the feet's places are averaged


class Footprint(NamedTuple):
    """Where the feet usually are, from the hips, in world units."""

    hind: float  # how far ahead the rearmost pair is
    fore: float  # and the foremost, which for a biped is the same pair
    half_width: float
    is_long: float  # from 0 for an upright body to 1 for one with feet at both ends


def footprint_of(plan: Plan, size: float) -> Footprint:
    some = plan[:: len(plan) // MOST_SAMPLES + 1]
    feet = some.mixed(lambda clip, rows: clip.sample(clip.feet, rows)).mean(axis=0)
    return footprint_around(feet, size)


def footprint_around(feet: Floats, size: float) -> Footprint:
    """From the (feet, 3) mean places of the feet, in the track's space."""
    if not len(feet):
        return Footprint(0.0, 0.0, 0.0, 0.0)
    # One side's foot is always ahead of the other's, so sorted pairs are averaged.
    ahead = np.sort(feet[:, 0])
    hind, fore = float(ahead[:2].mean()), float(ahead[-2:].mean())
    wheelbase = (fore - hind) / size
    is_long = smoothstep(np.array((wheelbase - UPRIGHT_WHEELBASE) / (LONG_WHEELBASE - UPRIGHT_WHEELBASE)))
    return Footprint(hind, fore, float(np.ptp(feet[:, 1]) / 2), float(is_long))
