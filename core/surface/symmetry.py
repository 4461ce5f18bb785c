"""Each vertex's partner on the other side of a symmetric mesh."""

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints
from ..rotations import norm, unit
from .topology import Topology

EXACT = 0.002  # body sizes between a vertex and its partner's mirror image, in a symmetric pose
ROUNDS = 40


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
        partners, gap = _match(shape, normal, np.zeros(len(shape)))
        if gap < EXACT * size and _mirrors(topology, poses, partners):
            return topology.vertex[partners[topology.node]]
    edges = np.unique(np.sort(topology.node[topology.faces.edges()], axis=1), axis=0)
    partners = _match(tries[0][0], side, 10 * size * _kinds(edges, len(topology.vertex)))[0]
    kept = np.array_equal(np.unique(np.sort(partners[edges], axis=1), axis=0), edges)
    return topology.vertex[partners[topology.node]] if kept and _mirrors(topology, poses, partners) else None


def _match(shape: Floats, normal: Floats, kinds: Floats) -> tuple[Ints, float]:
    """The node of the same kind nearest to each mirror image, and the widest gap. Refines the plane."""
    shape = shape - shape.mean(axis=0)
    tree, some = cKDTree(np.column_stack([shape, kinds])), slice(None, None, len(shape) // 500 + 1)

    def nearest(nodes: slice) -> tuple[Floats, Ints]:
        images = shape[nodes] - 2 * np.outer(shape[nodes] @ normal, normal)
        return tree.query(np.column_stack([images, kinds[nodes]]))

    for _ in range(6):
        across = shape[some] - shape[nearest(some)[1]]
        normal = unit(across.T @ (across @ normal) + 1e-30 * normal)
    gaps, partners = nearest(slice(None))
    return partners, float(gaps.max())


def _kinds(edges: Ints, count: int) -> Ints:
    """(nodes,): equal for nodes whose surroundings are wired alike, by colour refinement."""
    both = np.vstack([edges, edges[:, ::-1]])
    graph = sparse.csr_matrix((np.ones(len(both), np.int64), tuple(both.T)), shape=(count, count))
    kinds, random = np.zeros(count, int), np.random.default_rng(0)
    for _ in range(ROUNDS):
        own, others = random.integers(2**48, size=(2, count))
        kinds = np.unique(own[kinds] + graph @ others[kinds], return_inverse=True)[1]
    return kinds


def _mirrors(topology: Topology, poses: Floats, partners: Ints) -> bool:
    """Whether `partners` swaps left with right, rather than front with back, between parts of one shape."""
    if (partners[partners] == np.arange(len(partners))).mean() < 0.98:
        return False
    mean, edges = poses.mean(axis=0), topology.triangles[:, :2]
    across = np.abs(mean - mean[partners]).sum(axis=0)
    own, others = (norm(np.diff(poses[:8, each], axis=2)).mean(axis=0) for each in (edges, partners[edges]))
    return bool(across[1] > across[[0, 2]].max() and np.abs(own - others).sum() < 0.1 * own.sum())
