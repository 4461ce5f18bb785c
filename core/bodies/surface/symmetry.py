"""Each vertex's partner on the other side of a symmetric mesh."""

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ...arrays import Floats, Ints
from ...maths.rotations import norm, unit
from .topology import Topology

EXACT = 0.01  # body sizes between a vertex and its partner's mirror image, in a symmetric pose
MOST_ROUNDS = 200  # of colour refinement, each of which sees one edge further
MOST_SEEDS = 40


def find_partners(topology: Topology, poses: Floats, rest: Floats | None, size: float) -> Ints | None:
    """(vertices,), or None if the mesh is not symmetric.

    `poses` are (poses, vertices, 3) facing +X, and `rest` is the undeformed mesh if there is one. If none
    of them is symmetric, as in a baked walk, the edges themselves must be.
    """
    poses = poses[:, topology.vertex].astype(float)
    side = np.array([0.0, 1.0, 0.0])
    tries = [(poses.mean(axis=0), side), *((pose, side) for pose in poses[:8])]
    if rest is not None:
        shape = rest[topology.vertex].astype(float)
        shape *= np.sqrt(poses[0].var(axis=0).sum() / max(shape.var(axis=0).sum(), 1e-30))
        tries += [(shape, axis) for axis in (*np.eye(3), *np.linalg.eigh(np.cov(shape.T))[1].T)]
    for shape, normal in tries:
        partners, gap = _by_shape(shape, normal)
        if gap < EXACT * size and _mirrors(topology, poses, partners):
            return topology.vertex[partners[topology.node]]
    edges = np.unique(np.sort(topology.node[topology.faces.edges()], axis=1), axis=0)
    partners = _by_edges(edges, tries[0][0] / size)
    kept = np.array_equal(np.unique(np.sort(partners[edges], axis=1), axis=0), edges)
    return topology.vertex[partners[topology.node]] if kept and _mirrors(topology, poses, partners) else None


def _by_shape(shape: Floats, normal: Floats) -> tuple[Ints, float]:
    """The node nearest to each mirror image, and the widest gap. `normal` is a first guess at the plane."""
    shape = shape - shape.mean(axis=0)
    tree, some = cKDTree(shape), shape[:: len(shape) // 500 + 1]
    for _ in range(6):
        across = some - shape[tree.query(some - 2 * np.outer(some @ normal, normal))[1]]
        normal = unit(across.T @ (across @ normal) + 1e-20 * normal)
    gaps, partners = tree.query(shape - 2 * np.outer(shape @ normal, normal))
    return partners, float(gaps.max())


def _by_edges(edges: Ints, shape: Floats) -> Ints:
    """Pairs the nodes whose surroundings are wired alike, by colour refinement.

    Where more than two are alike, as around a plain tube, the roughly symmetric `shape` (in body sizes)
    picks the surest pair, and the wiring then settles the rest.
    """
    both, count = np.vstack([edges, edges[:, ::-1]]), len(shape)
    graph = sparse.csr_matrix((np.ones(len(both), np.int64), tuple(both.T)), shape=(count, count))
    shape, kinds = shape - shape.mean(axis=0), _refined(graph, np.zeros(count, int))
    for _ in range(MOST_SEEDS):
        unsure = np.flatnonzero(np.bincount(kinds)[kinds] > 2)
        if not len(unsure):
            break
        places = np.column_stack([shape[unsure], 100 * kinds[unsure]])
        gaps, found = cKDTree(places).query(places * [1, -1, 1, 1], k=2)
        is_self = found[:, 0] == np.arange(len(unsure))
        best = int(np.where(is_self, gaps[:, 1], gaps[:, 0]).argmin())
        kinds[unsure[[best, found[best, int(is_self[best])]]]] = kinds.max() + 1
        kinds = _refined(graph, kinds)
    nodes = np.arange(count)
    return np.where(
        np.bincount(kinds)[kinds] == 2, np.bincount(kinds, nodes).astype(int)[kinds] - nodes, nodes
    )


def _refined(graph: sparse.csr_matrix, kinds: Ints) -> Ints:
    """Splits kinds of node until the nodes of each have the same kinds of neighbour."""
    random = np.random.default_rng(0)
    for _ in range(MOST_ROUNDS):
        own, others = random.integers(2**48, size=(2, kinds.max() + 1))
        kinds = np.unique(own[kinds] + graph @ others[kinds], return_inverse=True)[1]
        if kinds.max() + 1 == len(own):
            break
    return kinds


def _mirrors(topology: Topology, poses: Floats, partners: Ints) -> bool:
    """Whether `partners` swaps left with right, rather than front with back, between parts of one shape."""
    if (partners[partners] == np.arange(len(partners))).mean() < 0.98:
        return False
    mean, edges = poses.mean(axis=0), topology.triangles[:, :2]
    across = np.abs(mean - mean[partners]).sum(axis=0)
    own, others = (norm(np.diff(poses[:8, each], axis=2)).mean(axis=0) for each in (edges, partners[edges]))
    return bool(across[1] > across[[0, 2]].max() and np.abs(own - others).sum() < 0.1 * own.sum())
