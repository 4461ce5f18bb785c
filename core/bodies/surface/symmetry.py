"""Each vertex's partner on the other side of a symmetric mesh."""

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ...arrays import Floats, Ints
from ...maths.rotations import norm, unit
from .topology import Topology

SYMMETRIC = 0.01  # body sizes between a vertex and its partner's mirror image, in a symmetric pose
POSES_TRIED = 8  # besides the mean pose and the rest shape
PLANE_NODES, PLANE_ROUNDS = 500, 6  # with which the plane of symmetry is refined
MOST_ROUNDS = 200  # of colour refinement, each of which sees one edge further
MOST_SEEDS = 40  # pairs that the shape may settle where the edges cannot
COLOUR_GAP = 100  # body sizes between colours along a fourth axis, so that nearest nodes share a colour
MUTUAL = 0.98  # the least share of nodes that are their partner's partner
LENGTH_MISMATCH = 0.1  # the most by which edges and their partners differ, as a share of their length


def find_partners(topology: Topology, poses: Floats, rest: Floats | None, size: float) -> Ints | None:
    """(vertices,): the partner of each, or None if the mesh is not symmetric.

    `poses` are (poses, vertices, 3) facing +X, and `rest` is the undeformed mesh if there is one. If none
    of them is symmetric, as in a baked walk, the edges themselves must be.
    """
    poses = poses[:, topology.vertex].astype(float)
    mean, left = poses.mean(axis=0), np.array([0.0, 1.0, 0.0])
    guesses = [(pose, left) for pose in (mean, *poses[:POSES_TRIED])]
    if rest is not None:  # it may have any scale, and face any way
        shape = rest[topology.vertex].astype(float)
        shape *= np.sqrt(poses[0].var(axis=0).sum() / max(shape.var(axis=0).sum(), 1e-30))
        guesses += [(shape, axis) for axis in (*np.eye(3), *np.linalg.eigh(np.cov(shape.T))[1].T)]
    for shape, normal in guesses:
        partners, gap = _by_shape(shape, normal)
        if gap < SYMMETRIC * size and _swaps_sides(topology, poses, partners):
            return topology.vertex[partners[topology.node]]
    edges = np.unique(np.sort(topology.node[topology.faces.edges()], axis=1), axis=0)
    partners = _by_edges(edges, mean / size)
    mirrored_edges = np.unique(np.sort(partners[edges], axis=1), axis=0)
    if np.array_equal(mirrored_edges, edges) and _swaps_sides(topology, poses, partners):
        return topology.vertex[partners[topology.node]]
    return None


def _by_shape(shape: Floats, normal: Floats) -> tuple[Ints, float]:
    """The node nearest to each mirror image, and the widest gap. `normal` is a first guess at the plane."""
    shape = shape - shape.mean(axis=0)
    tree, some = cKDTree(shape), shape[:: len(shape) // PLANE_NODES + 1]
    for _ in range(PLANE_ROUNDS):
        across = some - shape[tree.query(some - 2 * np.outer(some @ normal, normal))[1]]
        normal = unit(across.T @ (across @ normal) + 1e-20 * normal)
    gaps, partners = tree.query(shape - 2 * np.outer(shape @ normal, normal))
    return partners, float(gaps.max())


def _by_edges(edges: Ints, shape: Floats) -> Ints:
    """(nodes,): the other node whose surroundings are connected alike, or else the node itself.

    This is Weisfeiler and Leman's colour refinement. Where more than two nodes share a colour, as around a
    plain tube, the roughly symmetric `shape` (in body sizes) picks the surest pair, and refinement goes on.
    """
    both_ways, count = np.vstack([edges, edges[:, ::-1]]), len(shape)
    graph = sparse.csr_matrix((np.ones(len(both_ways), np.int64), tuple(both_ways.T)), shape=(count, count))
    shape, colours = shape - shape.mean(axis=0), _refined(graph, np.zeros(count, int))
    for _ in range(MOST_SEEDS):
        unsure = np.flatnonzero(np.bincount(colours)[colours] > 2)
        if not len(unsure):
            break
        places = np.column_stack([shape[unsure], COLOUR_GAP * colours[unsure]])
        gaps, found = cKDTree(places).query(places * [1, -1, 1, 1], k=2)
        is_self = found[:, 0] == np.arange(len(unsure))  # then the second nearest is the candidate
        best = int(np.where(is_self, gaps[:, 1], gaps[:, 0]).argmin())
        partner = found[best, 1] if is_self[best] else found[best, 0]
        colours[unsure[[best, partner]]] = colours.max() + 1
        colours = _refined(graph, colours)
    nodes = np.arange(count)
    others = np.bincount(colours, nodes).astype(int)[colours] - nodes  # a pair's sum less one of them
    return np.where(np.bincount(colours)[colours] == 2, others, nodes)


def _refined(graph: sparse.csr_matrix, colours: Ints) -> Ints:
    """(nodes,) colours, split until the nodes of each have the same colours of neighbour."""
    random = np.random.default_rng(0)
    for _ in range(MOST_ROUNDS):
        own, others = random.integers(2**48, size=(2, colours.max() + 1))  # sums of these serve as hashes
        colours = np.unique(own[colours] + graph @ others[colours], return_inverse=True)[1]
        if colours.max() + 1 == len(own):
            break
    return colours


def _swaps_sides(topology: Topology, poses: Floats, partners: Ints) -> bool:
    """Whether `partners` swaps left with right, rather than front with back, between parts of one shape."""
    if (partners[partners] == np.arange(len(partners))).mean() < MUTUAL:
        return False
    mean, edges = poses.mean(axis=0), topology.triangles[:, :2]
    forward, sideways, up = np.abs(mean - mean[partners]).sum(axis=0)
    some = poses[:POSES_TRIED]
    own, others = (norm(np.diff(some[:, each], axis=2)).mean(axis=0) for each in (edges, partners[edges]))
    return bool(sideways > max(forward, up) and np.abs(own - others).sum() < LENGTH_MISMATCH * own.sum())
