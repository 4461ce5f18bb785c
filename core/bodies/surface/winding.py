"""Making neighbouring triangles agree on the way round, where a part turns by 180 degrees or more."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...arrays import Floats, Ints
from .gradients import inner

# Each of these is a quaternion's w, or the dot product of two: the cosine of half an angle.
QUARTER_TURN = 0.71  # two rotations that are both smaller cannot disagree
OPPOSED = -0.5  # unless some neighbours differ by more than these 240 degrees, all signs stay
ALIKE = 0.8  # neighbours that differ by less than these 75 degrees belong to one region
VOTE_POWER = 3  # of the dot product, so that neighbours which are neither alike nor opposed count for little


class Winding:
    """Chooses the sign of each triangle's quaternion, which says the way round that it turns.

    Triangles that plainly agree form regions. Along their borders the regions vote, so that a sliver or a
    crease cannot send a whole limb the wrong way round, as it could in a flood fill.
    """

    def __init__(self, neighbours: Ints, areas: Floats) -> None:
        self._pairs = neighbours[:, np.argsort(neighbours[0], kind="stable")].copy()
        # The pairs as the arrays of a CSR matrix, in the types that SciPy takes without a copy.
        self._starts = np.searchsorted(self._pairs[0], np.arange(len(areas) + 1)).astype(np.int32)
        self._ends, self._ones = self._pairs[1].astype(np.int32), np.ones(self._pairs.shape[1])
        self._border_lengths = np.sqrt(areas[self._pairs].min(axis=0))

    def consistent(self, rotations: Floats) -> Floats:
        """These (4, triangles) quaternions, which have w >= 0, with the signs that make neighbours agree."""
        first, second = self._pairs
        wide = rotations[0] < QUARTER_TURN
        doubtful = np.flatnonzero(wide.take(first) | wide.take(second))
        likeness = inner(rotations.take(first[doubtful], axis=1), rotations.take(second[doubtful], axis=1))
        if likeness.min(initial=0) > OPPOSED:
            return rotations
        cut, likeness = doubtful[likeness < ALIKE], likeness[likeness < ALIKE]
        ends = self._ends.copy()
        ends[cut] = first[cut]  # a pair that is cut joins a triangle to itself
        graph = sparse.csr_matrix((self._ones, ends, self._starts), shape=(len(wide),) * 2)
        count, region = connected_components(graph, directed=False)
        votes = likeness**VOTE_POWER * self._border_lengths[cut]
        flipped = _flipped(count, region[self._pairs[:, cut]], votes)
        return rotations * np.where(flipped, -1, 1).astype(rotations.dtype).take(region)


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
