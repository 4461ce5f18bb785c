"""Making neighbouring triangles agree on the way round, where a part turns by 180 degrees or more."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...arrays import Floats, Ints
from .gradients import inner

ALIKE = 0.8  # the quaternions' dot product for neighbours whose turns differ by about 75 degrees


class Winding:
    """Triangles that plainly agree form regions. Along their borders the regions vote, so that a sliver or
    a crease cannot send a whole limb the wrong way round, as it could in a walk from triangle to triangle.
    """

    def __init__(self, neighbours: Ints, areas: Floats) -> None:
        self._pairs = neighbours[:, np.argsort(neighbours[0], kind="stable")].copy()
        self._starts = np.searchsorted(self._pairs[0], np.arange(len(areas) + 1)).astype(np.int32)
        self._ends, self._ones = self._pairs[1].astype(np.int32), np.ones(self._pairs.shape[1])
        self._trust = np.sqrt(areas[self._pairs].min(axis=0))

    def agreeing(self, turns: Floats) -> Floats:
        """(4, triangles) `turns` with w >= 0, with signs changed so that each is near its neighbours'."""
        first, second = self._pairs
        # Two turns of under 90 degrees cannot disagree.
        wide = turns[0] < 0.71
        doubtful = np.flatnonzero(wide.take(first) | wide.take(second))
        likeness = inner(turns.take(first[doubtful], axis=1), turns.take(second[doubtful], axis=1))
        if likeness.min(initial=0) > -0.5:
            return turns
        cut, likeness = doubtful[likeness < ALIKE], likeness[likeness < ALIKE]
        ends = self._ends.copy()
        ends[cut] = first[cut]
        graph = sparse.csr_matrix((self._ones, ends, self._starts), shape=(len(wide),) * 2)
        count, region = connected_components(graph, directed=False)
        flipped = _flipped(count, region[self._pairs[:, cut]], likeness**3 * self._trust[cut])
        return turns * np.where(flipped, -1, 1).astype(turns.dtype).take(region)


def _flipped(count: int, pairs: Ints, votes: Floats) -> list[bool]:
    """Which regions change sign. The clearest borders are settled first, as in Kruskal's spanning tree."""
    borders, which = np.unique(pairs.min(axis=0) * np.int64(count) + pairs.max(axis=0), return_inverse=True)
    tally = np.bincount(which, votes)
    order = np.argsort(-np.abs(tally), kind="stable")
    flipped, groups = [False] * count, [[region] for region in range(count)]
    for border, vote in zip(borders[order].tolist(), tally[order].tolist(), strict=True):
        a, b = divmod(border, count)
        if groups[a] is not groups[b]:
            smaller, larger = sorted((groups[a], groups[b]), key=len)
            against = (vote < 0) != (flipped[a] != flipped[b])
            larger += smaller
            for region in smaller:
                flipped[region], groups[region] = flipped[region] != against, larger
    return flipped
