"""Sampling clips evenly, across the ends of those that repeat."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..motion.clip import Clip

T = TypeVar("T", bound=np.generic)


class EvenRows(NamedTuple):
    rows: Floats  # (samples,)
    inside: slice  # the samples from the clip's first row to its last
    sample_rate: float  # per second


def even_rows(clip: Clip, sample_rate: float, margin: float) -> EvenRows:
    """Rows at about `sample_rate`. A cyclic clip gets `margin` seconds more at each end."""
    steps = max(2, round(clip.seconds * sample_rate))
    extra = round(margin * steps / clip.seconds) if clip.cyclic else 0
    rows = np.arange(-extra, steps + extra + 1) * (clip.last / steps)
    return EvenRows(rows, slice(extra, extra + steps + 1), clip.fps / (rows[1] - rows[0]))


def nearest(indices: Floats, count: int) -> Ints:
    """Fractional `indices`, rounded and kept within an array of `count` entries."""
    return np.clip(np.rint(indices).astype(int), 0, count - 1)


def at_rows(clip: Clip, values: NDArray[T], rows: Floats) -> NDArray[T]:
    """A clip's (rows,) flags or labels, which cannot be interpolated, at fractional `rows`."""
    return values[nearest(rows % clip.last if clip.cyclic else rows, len(values))]


def respaced(values: NDArray[T], count: int) -> NDArray[T]:
    """(count,): flags or labels at even steps from the first to the last."""
    return values[nearest(np.linspace(0, len(values) - 1, count), len(values))]
