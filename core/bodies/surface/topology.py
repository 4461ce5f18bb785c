"""A mesh as the Poisson solve needs it: welded, in triangles, and with its loose pieces linked together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...maths.rotations import norm
from ...maths.sampling import trajectories
from .faces import Faces

WELD_AXES = 4
WELD_DISTANCE = 1e-5  # of the mesh's extent
THINNEST = 0.005  # by which two sides of a rest triangle exceed the third, as a share of its mean side
LINK_CANDIDATES = 4000  # vertices that may carry a link
LINK_RATIO = 1.2  # a piece's links may be this many times as long as its shortest
LINK_MARGIN = 0.01  # of the mesh's extent, added to that limit


@dataclass(frozen=True, eq=False)
class Topology:
    """A *node* is a welded vertex: all the vertices that are in one place in every pose."""

    faces: Faces
    node: Ints  # (vertices,): the node of each vertex
    vertex: Ints  # (nodes,): one vertex of each node
    triangles: Ints  # (triangles, 3) nodes
    rest: Floats  # (3, triangles) base, along, height: the corners lie at (0, 0), (base, 0), (along, height)
    areas: Floats  # (triangles,) at rest
    masses: Floats  # (nodes,): each node's share of the area
    links: Ints  # (links, 2) nodes on different pieces
    largest_triangle: Ints  # (nodes,): of those at each node; -1 for a node with none
    neighbours: Ints  # (2, pairs): triangles that share an edge or a link

    def edges(self) -> Ints:
        """(edges, 2): every pair of nodes that a triangle or a link joins, once."""
        count = len(self.vertex)
        numbers = _edge_numbers(np.vstack([sides_of(self.triangles), self.links]), count)
        return np.column_stack(np.divmod(np.unique(numbers), count))

    def triangles_without(self, vertices: Flags) -> Ints:
        """The numbers of the triangles that have none of the flagged (vertices,) at a corner."""
        flagged = np.bincount(self.node, vertices) > 0
        return np.flatnonzero(~flagged[self.triangles].any(axis=1))


def read_topology(name: str, faces: Faces, poses: Floats) -> Topology:
    """The mesh's topology, from a few (poses, vertices, 3) that differ as much as the motion does."""
    extent, places = extent_of(poses), trajectories(poses)
    node = _weld(places, WELD_DISTANCE * extent)
    vertex = np.unique(node, return_index=True)[1]
    triangles = node[faces.triangles()]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    if not len(triangles):
        raise RestrideError(f"'{name}' has no faces with any area. Restride needs a surface, not points.")
    base, _, height = rest = _rest_shapes(poses, vertex[triangles])
    areas = base * height / 2
    around = np.bincount(triangles.ravel(), np.repeat(areas, 3), len(vertex))
    masses = around / around.sum()
    links = _link_pieces(places[vertex], sides_of(triangles), extent)
    by_area, largest = np.argsort(areas, kind="stable"), np.full(len(vertex), -1)
    largest[triangles[by_area].ravel()] = np.repeat(by_area, 3)
    linked = largest[links][(largest[links] >= 0).all(axis=1)]
    neighbours = np.vstack([_neighbours(triangles, len(vertex)), linked]).T.copy()
    return Topology(faces, node, vertex, triangles, rest, areas, masses, links, largest, neighbours)


def extent_of(poses: Floats) -> float:
    """The median diagonal of the bounding boxes of (poses, vertices, 3)."""
    return float(np.median(norm(np.ptp(poses, axis=1))))


def components(count: int, pairs: Ints) -> Ints:
    """(count,): the number of each item's connected component, given the (pairs, 2) that are joined."""
    graph = sparse.csr_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def sides_of(triangles: Ints) -> Ints:
    """(3 * triangles, 2): the nodes at the ends of each side."""
    return np.column_stack([triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()])


def _edge_numbers(pairs: Ints, nodes: int) -> Ints:
    """(pairs,): one number for each of (pairs, 2), the same in either direction."""
    return np.sort(pairs, axis=1) @ np.array([nodes, 1])


def _weld(places: Floats, tolerance: float) -> Ints:
    """(vertices,): the node of each vertex, from the vertices' `trajectories`."""
    # Exact duplicates go first: a part that is collapsed to a point would give the tree every pair within it.
    as_bytes = np.ascontiguousarray(places).view(f"V{places.itemsize * places.shape[1]}").ravel()
    _, distinct, same_as = np.unique(as_bytes, return_index=True, return_inverse=True)
    # A tree is slow in many dimensions. Along a few principal axes, two vertices are never further apart.
    own = places[distinct]
    axes = np.linalg.eigh(own.T @ own)[1][:, -WELD_AXES:]
    pairs = cKDTree(own @ axes).query_pairs(tolerance, output_type="ndarray")
    pairs = pairs[norm(own[pairs[:, 0]] - own[pairs[:, 1]]) <= tolerance]
    group = components(len(distinct), pairs)[same_as]
    # Number the nodes in the vertices' own order, which keeps neighbours close in memory.
    return np.argsort(np.argsort(np.unique(group, return_index=True)[1]))[group]


def _rest_shapes(poses: Floats, triangles: Ints) -> Floats:
    """`Topology.rest`, from mean side lengths, so that a triangle that collapses in one pose keeps its shape.

    Slivers are fattened by lengthening all three sides alike (Sharp and Crane's intrinsic mollification).
    """
    following = np.roll(triangles, -1, axis=1)
    sides = np.sum([norm(pose[following] - pose[triangles]) for pose in poses], axis=0, dtype=float)
    sides /= len(poses)
    slack = sides.sum(axis=1) - 2 * sides.max(axis=1)
    base, far, near = sides.T + np.maximum(THINNEST * sides.mean(axis=1) - slack, 0)
    along = (base**2 + near**2 - far**2) / (2 * base)
    return np.array([base, along, np.sqrt(near**2 - along**2)])


def _neighbours(triangles: Ints, nodes: int) -> Ints:
    """(pairs, 2) triangles that share an edge. Any number may meet there: one at a border, three at a fin."""
    edges = _edge_numbers(sides_of(triangles), nodes)
    order = np.argsort(edges, kind="stable")
    shared = np.flatnonzero(np.diff(edges[order]) == 0)
    return np.column_stack([order[shared], order[shared + 1]]) // 3


def _link_pieces(places: Floats, edges: Ints, extent: float) -> Ints:
    """(links, 2): pairs of nodes that stay close, enough to make one piece of the mesh.

    `places` are the nodes' `trajectories`, so a hand that brushes a thigh is not tied to it.
    """
    piece = components(len(places), edges)
    chosen = np.random.default_rng(0).random(len(places)) < LINK_CANDIDATES / len(places)
    chosen[np.unique(piece, return_index=True)[1]] = True  # at least one on every piece
    candidates, links = np.flatnonzero(chosen), np.zeros((0, 2), int)
    # Boruvka's algorithm: in each round every piece joins its nearest, so their number at least halves.
    while piece.max() > 0:
        own = piece[candidates]
        gaps, partners = _nearest_on_other_piece(places[candidates], own)
        shortest = np.full(piece.max() + 1, np.inf)
        np.minimum.at(shortest, own, gaps)
        near = gaps <= LINK_RATIO * shortest[own] + LINK_MARGIN * extent
        links = np.vstack([links, np.column_stack([candidates[near], candidates[partners[near]]])])
        piece = components(len(places), np.vstack([edges, links]))
    return np.unique(np.sort(links, axis=1), axis=0)


def _nearest_on_other_piece(points: Floats, piece: Ints) -> tuple[Floats, Ints]:
    """The (points,) distance to, and index of, each point's nearest point on another piece.

    Any two pieces' numbers differ in some bit, so two trees for each bit do the work of one for each piece.
    """
    gaps, partners = np.full(len(points), np.inf), np.zeros(len(points), int)
    for bit in range(int(piece.max()).bit_length()):
        zeros, ones = (np.flatnonzero((piece >> bit) % 2 == value) for value in (0, 1))
        for own, others in ((zeros, ones), (ones, zeros)):
            found, index = cKDTree(points[others]).query(points[own])
            better = found < gaps[own]
            gaps[own[better]], partners[own[better]] = found[better], others[index[better]]
    return gaps, partners
