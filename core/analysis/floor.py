"""The floor of a recording, from the heights of its plants. A capture's may drift or slope."""

import numpy as np

from ..arrays import Flags, Floats
from ..maths.signals import runs, smooth

CELL, EASING = 0.1, 0.7  # body sizes along the way


def floor_heights(lowest: Floats, flat: Flags, distance: Floats) -> Floats | None:
    """(rows,): a smooth function of the `distance` travelled, in body sizes. None with no plants.

    `lowest` is (rows, feet), the height of each sole, and `flat` says where it stands on the floor.
    """
    grid, profiles = np.arange(int(distance[-1] / CELL) + 2), []
    for heights, planted in zip(lowest.T, flat.T, strict=True):
        if len(plants := runs(planted)):
            cells = np.rint(distance[(plants.sum(axis=1) - 1) // 2] / CELL).astype(int)
            levels = np.full(len(grid), np.inf)
            np.minimum.at(levels, cells, [np.median(heights[start:stop]) for start, stop in plants])
            profiles.append(np.interp(grid, np.unique(cells), levels[np.unique(cells)]))
    if not profiles:
        return None
    # Feet that always plant higher than the others show the floor's shape, not its height.
    # One paw of four that is carried for a while shows neither.
    shape = np.median(profiles, axis=0)
    level = shape + np.median(profiles - shape, axis=1).min()
    return np.interp(distance / CELL, grid, smooth(level, EASING / CELL))
