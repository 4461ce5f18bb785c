"""What sets one walker apart from the next. All of it follows from the walker's seed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Range = tuple[float, float]

USUAL_PACES = (0.85, 1.15)
# Multiples of an irrational number fill the range from 0 to 1 evenly, however few are taken. So consecutive
# seeds give a small crowd the whole of each range, and each of the cast its share.
PICK, PACE, DELAY, SIZE, PHASE = np.sqrt([2, 1.25, 3, 7, 11]) + np.array([0, 0.5, 0, 0, 0])


class Traits(NamedTuple):
    pace: float = 1.0  # times the speed of its gaits
    delay: float = 0.0  # seconds before it sets off
    scale: float = 1.0  # times the character's size
    phase: float = 0.0  # from 0 to 1: how far into its stride it starts


class Variety(NamedTuple):
    paces: Range = USUAL_PACES
    delays: Range = (0.0, 0.0)
    scales: Range = (1.0, 1.0)

    def traits(self, seed: int) -> Traits:
        """Seed 0 has the middle of the paces and the sizes, and the least delay."""

        def within(bounds: Range, step: float, start: float) -> float:
            return round(bounds[0] + (bounds[1] - bounds[0]) * float((start + seed * step) % 1), 4)

        pace, scale = within(self.paces, PACE, 0.5), within(self.scales, SIZE, 0.5)
        return Traits(pace, within(self.delays, DELAY, 0), scale, within((0, 1), PHASE, 0))


def cast_for(seed: int, weights: Sequence[float]) -> int:
    """Which of the cast a walker is. Each gets a share of consecutive seeds that is its weight's."""
    bounds = np.cumsum(weights)
    return int(np.searchsorted(bounds / bounds[-1], seed * PICK % 1, side="right"))
