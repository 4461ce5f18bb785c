"""Sampling clips evenly, across the ends of those that repeat."""

import numpy as np

from ..arrays import Floats, Ints
from ..motion.clip import Clip


def spread_rows(clip: Clip, rate: float, margin: float) -> tuple[Floats, slice]:
    """Rows at about `rate` a second, and which span the clip. A cyclic one gets `margin` seconds more."""
    steps = max(2, round(clip.seconds * rate))
    extra = round(margin * steps / clip.seconds) if clip.cyclic else 0
    return np.arange(-extra, steps + extra + 1) * (clip.last / steps), slice(extra, extra + steps + 1)


def nearest(places: Floats, count: int) -> Ints:
    return np.clip(np.rint(places).astype(int), 0, count - 1)


def at_rows(clip: Clip, values: Floats, rows: Floats) -> Floats:
    """Flags or labels of a clip's nearest rows."""
    return values[nearest(rows % clip.last if clip.cyclic else rows, len(values))]


def respaced(values: Floats, count: int) -> Floats:
    """Flags or labels at `count` even steps from the first to the last."""
    return values[nearest(np.linspace(0, len(values) - 1, count), len(values))]
