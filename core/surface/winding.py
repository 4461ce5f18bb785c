"""Making neighbouring triangles agree on the way round, where a part turns by 180 degrees or more."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from ..arrays import Floats, Ints
from .gradients import inner
from .pieces import pieces

ALIKE = 0.9  # the quaternions' dot product for neighbours whose turns differ by about 50 degrees


def agreeing(turns: Floats, neighbours: Ints, areas: Floats) -> Floats:
    """(4, triangles) `turns` with w >= 0, with signs changed so that each is near its neighbours'.

    Triangles that plainly agree form regions. Along their borders the regions vote, so that a sliver or
    a crease cannot send a whole limb the wrong way round, as it could in a walk from triangle to triangle.
    """
    # Two turns of under 90 degrees cannot disagree.
    wide = turns[0] < 0.71
    doubtful = neighbours[:, wide[neighbours[0]] | wide[neighbours[1]]]
    if inner(turns.take(doubtful[0], axis=1), turns.take(doubtful[1], axis=1)).min(initial=0) > -0.5:
        return turns
    likeness = inner(turns.take(neighbours[0], axis=1), turns.take(neighbours[1], axis=1))
    region = pieces(len(areas), neighbours[:, likeness > ALIKE].T)
    border = np.flatnonzero(region[neighbours[0]] != region[neighbours[1]])
    pairs = neighbours[:, border]
    votes = likeness[border] ** 3 * np.sqrt(areas[pairs].min(axis=0) / areas.mean())
    return turns * _signs(region[pairs], votes, np.bincount(region, areas))[region].astype(turns.dtype)


def _signs(pairs: Ints, votes: Floats, areas: Floats) -> Floats:
    """(regions,) of 1 and -1, along the spanning tree of the clearest votes from the largest region."""
    count = len(areas)
    tally = sparse.csr_matrix((votes, tuple(pairs)), shape=(count, count))
    tally = (tally + tally.T).tocsr()
    doubt = abs(tally)
    doubt.data = 1 / (doubt.data + 1e-12)
    order, parents = breadth_first_order(minimum_spanning_tree(doubt), int(areas.argmax()), directed=False)
    signs, children = np.ones(count), order[1:]
    if len(children):
        against = np.asarray(tally[children, parents[children]]).ravel() < 0
        for child, flipped in zip(children.tolist(), against.tolist(), strict=True):
            signs[child] = -signs[parents[child]] if flipped else signs[parents[child]]
    return signs
