"""Who is where on each frame, indexed by place so that a walker need only look at those near its lane."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Places
from ..motion.plan import Plan
from .outline import Outline, as_places

STOREY = 6.0  # radii of a body: one that is this far above or below it is on another floor
BLOCK = 16.0  # radii of the widest body: the side of a cell of the index, and more than anyone steps aside


@dataclass(frozen=True, eq=False)
class Trail:
    """A body's way through a shot. It stands at its two ends before and after, as a result does."""

    name: str
    frames: Floats  # the scene's, rising
    hips: Floats  # (frames, 3), on the floor
    yaw: Floats
    outline: Outline
    is_whole: bool = True  # if not it is only the start, and nothing is known of what follows

    @classmethod
    def of(cls, name: str, plan: Plan, first_frame: int, outline: Outline, scale: float = 1.0) -> Self:
        """From a plan that has been bent onto its path. `outline` is that of the body as it shows."""
        frames = first_frame + np.arange(float(len(plan)))
        return cls(name, frames, scale * plan.track.position, plan.track.yaw, outline)

    def discs(self, frames: Floats) -> Places:
        """(frames, discs). NaN where it is not known."""
        hips = np.interp(frames, self.frames, as_places(self.hips), right=None if self.is_whole else np.nan)
        return self.outline.discs(hips, np.interp(frames, self.frames, self.yaw))

    def heights(self, frames: Floats) -> Floats:
        return np.interp(frames, self.frames, self.hips[:, 2])


class Encounter(NamedTuple):
    """How close a body is to another, on each of some frames."""

    other: Trail
    frames: Floats
    gaps: Floats  # between the middles of their nearest discs, over the gap at which those touch


class Traffic:
    def __init__(self, widest: float) -> None:
        """`widest` is the greatest radius of any body that it will hold."""
        self.trails: dict[Hashable, Trail] = {}
        self._side = BLOCK * widest
        self._cells: dict[complex, dict[Hashable, None]] = defaultdict(dict)

    def add(self, key: Hashable, trail: Trail) -> None:
        """In the place of any with that key."""
        self.trails[key] = trail
        for cell in self._cells_of(trail.discs(trail.frames)):
            self._cells[cell][key] = None

    def near(self, places: Places, without: Hashable) -> list[Trail]:
        """All that come near these places at any time."""
        steps = [x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)]
        cells = dict.fromkeys(cell + step for cell in self._cells_of(places) for step in steps)
        keys = dict.fromkeys(key for cell in cells for key in self._cells.get(cell, ()))
        return [self.trails[key] for key in keys if key != without]

    def _cells_of(self, places: Places) -> list[complex]:
        return list(np.unique(np.round(places / self._side)))


def encounters(trail: Trail, others: list[Trail], within: float) -> list[Encounter]:
    """Those whose gaps get below `within`, from when the first of the two starts until the last has ended."""
    found = []
    for other in others:
        frames = np.arange(min(trail.frames[0], other.frames[0]), max(trail.frames[-1], other.frames[-1]) + 1)
        apart = np.abs(trail.discs(frames)[:, :, None] - other.discs(frames)[:, None]).min(axis=(1, 2))
        gaps = apart / (trail.outline.radius + other.outline.radius)
        if (gaps < within).any():
            same_floor = np.abs(trail.heights(frames) - other.heights(frames)) < STOREY * trail.outline.radius
            gaps = np.where(same_floor & np.isfinite(gaps), gaps, np.inf)
            if gaps.min() < within:
                found.append(Encounter(other, frames, gaps))
    return found
