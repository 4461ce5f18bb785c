"""Loose pieces of a mesh, and the links that hold them together."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ...arrays import Floats, Ints

CANDIDATES = 4000  # vertices that may carry a link, besides a few on every piece
TOUCHING = 0.01  # of the mesh's extent


def pieces(count: int, pairs: Ints) -> Ints:
    """(count,): the number of each item's connected piece, given the (pairs, 2) that are joined."""
    graph = sparse.csr_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def link_pieces(paths: Floats, edges: Ints, extent: float) -> Ints:
    """(links, 2): pairs of vertices that stay close, enough to make one piece of the mesh.

    `paths` are the vertices' `trajectories`, so a hand that brushes a thigh is not tied to it.
    """
    piece = pieces(len(paths), edges)
    share = np.maximum(CANDIDATES / len(paths), 12 / np.bincount(piece))
    chosen = np.random.default_rng(0).random(len(paths)) < share[piece]
    chosen[np.unique(piece, return_index=True)[1]] = True
    candidates, links = np.flatnonzero(chosen), np.zeros((0, 2), int)
    # Boruvka's rounds: every piece reaches for its nearest neighbours, so their number at least halves.
    while piece.max() > 0:
        own = piece[candidates]
        gaps, partners = _nearest_stranger(paths[candidates], own)
        least = np.full(piece.max() + 1, np.inf)
        np.minimum.at(least, own, gaps)
        near = gaps <= 1.2 * least[own] + TOUCHING * extent
        links = np.vstack([links, np.column_stack([candidates[near], candidates[partners[near]]])])
        piece = pieces(len(paths), np.vstack([edges, links]))
    return np.unique(np.sort(links, axis=1), axis=0)


def _nearest_stranger(points: Floats, piece: Ints) -> tuple[Floats, Ints]:
    """The distance to, and index of, each point's nearest point on another piece.

    Any two pieces' numbers differ in some bit, so two trees for each bit do the work of one for each piece.
    """
    gaps, partners = np.full(len(points), np.inf), np.zeros(len(points), int)
    for bit in range(int(piece.max()).bit_length()):
        sides = [np.flatnonzero((piece >> bit) % 2 == side) for side in (0, 1)]
        for asking, others in (sides, sides[::-1]):
            found, index = cKDTree(points[others]).query(points[asking])
            better = found < gaps[asking]
            gaps[asking[better]], partners[asking[better]] = found[better], others[index[better]]
    return gaps, partners
