"""What sets one walker apart from the next. All of it follows from the walker's seed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Range = tuple[float, float]

USUAL_PACES = (0.85, 1.15)
# Multiples of an irrational number fill the range from 0 to 1 evenly, however few are taken. So consecutive
# seeds give a small crowd the whole of each range, and mix its cast.
PICK, PACE, DELAY, SIZE, PHASE = 2**0.5, (1 + 5**0.5) / 2, 3**0.5, 7**0.5, 11**0.5


class WalkerTraits(NamedTuple):
    pace: float = 1.0  # times the speed of its gaits
    delay: float = 0.0  # seconds before it sets off
    scale: float = 1.0  # times the character's size
    phase: float = 0.0  # from 0 to 1: how far into its stride it starts


class Variety(NamedTuple):
    paces: Range = USUAL_PACES
    delays: Range = (0.0, 0.0)
    scales: Range = (1.0, 1.0)

    def traits(self, seed: int) -> WalkerTraits:
        """Seed 0 has the middle of the paces and the sizes, and the least delay."""

        def within(bounds: Range, step: float, start: float) -> float:
            return round(bounds[0] + (bounds[1] - bounds[0]) * float((start + seed * step) % 1), 4)

        pace, scale = within(self.paces, PACE, 0.5), within(self.scales, SIZE, 0.5)
        return WalkerTraits(pace, within(self.delays, DELAY, 0), scale, within((0, 1), PHASE, 0))


def cast_for(seeds: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Which of the cast each walker is. Each of those gets its weight's share, as nearly as can be."""
    order = np.argsort(np.array(seeds) * PICK % 1, kind="stable")
    bounds, picks = np.cumsum(weights), np.zeros(len(seeds), int)
    picks[order] = np.searchsorted(bounds / bounds[-1], (np.arange(len(seeds)) + 0.5) / len(seeds))
    return list(picks.tolist())
