"""A mesh as the solver needs it: welded, in triangles, and in one piece."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Ints
from ...errors import RestrideError
from ...maths.rotations import norm
from ...maths.sampling import trajectories
from .faces import Faces
from .pieces import link_pieces, pieces

WELD = 1e-5  # of the mesh's extent
THINNEST = 0.005  # by which two sides of a rest triangle exceed the third, as a share of its mean side


@dataclass(frozen=True, eq=False)
class Topology:
    """A *node* is a welded vertex: all the vertices that are in one place in every pose."""

    faces: Faces
    node: Ints  # (vertices,): the node of each vertex
    vertex: Ints  # (nodes,): one vertex of each node
    triangles: Ints  # (triangles, 3) nodes
    rest: Floats  # (3, triangles): laid flat, the corners are (0, 0), (rest[0], 0) and (rest[1], rest[2])
    links: Ints  # (links, 2) nodes on different pieces
    owner: Ints  # (nodes,): the largest triangle at each node; -1 for a node with none
    neighbours: Ints  # (2, pairs): triangles that share an edge or a link

    @property
    def areas(self) -> Floats:
        return self.rest[0] * self.rest[2] / 2

    def masses(self) -> Floats:
        """(nodes,): each node's share of the area."""
        shares = np.bincount(self.triangles.ravel(), np.repeat(self.areas, 3), len(self.vertex))
        return shares / shares.sum()

    def edges(self) -> Ints:
        """(edges, 2): every pair of nodes that a triangle or a link joins, once."""
        pairs = np.sort(np.vstack([_sides(self.triangles), self.links]), axis=1)
        return np.column_stack(np.divmod(np.unique(pairs @ [len(self.vertex), 1]), len(self.vertex)))


def read_topology(name: str, faces: Faces, poses: Floats) -> Topology:
    """From a few (poses, vertices, 3) that differ as much as the motion does."""
    extent = float(np.median(norm(np.ptp(poses, axis=1))))
    paths = trajectories(poses)
    node = _weld(paths, WELD * extent)
    vertex = np.unique(node, return_index=True)[1]
    triangles = node[faces.triangles()]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    if not len(triangles):
        raise RestrideError(f"'{name}' has no faces with any area. Restride needs a surface, not points.")
    rest = _rest_shapes(poses, vertex[triangles])
    links = link_pieces(paths[vertex], _sides(triangles), extent)
    by_area = np.argsort(rest[0] * rest[2], kind="stable")
    owner = np.full(len(vertex), -1)
    owner[triangles[by_area].ravel()] = np.repeat(by_area, 3)
    linked = owner[links][(owner[links] >= 0).all(axis=1)]
    neighbours = np.vstack([_neighbours(triangles, len(vertex)), linked]).T.copy()
    return Topology(faces, node, vertex, triangles, rest, links, owner, neighbours)


def _weld(paths: Floats, tolerance: float) -> Ints:
    # Exact twins go first: a part that is collapsed to a point would give the tree every pair within it.
    rows = np.ascontiguousarray(paths).view(f"V{paths.itemsize * paths.shape[1]}").ravel()
    _, distinct, twin = np.unique(rows, return_index=True, return_inverse=True)
    pairs = cKDTree(paths[distinct]).query_pairs(tolerance, output_type="ndarray")
    group = pieces(len(distinct), pairs)[twin]
    # Number the nodes in the vertices' own order, which keeps neighbours close in memory.
    return np.argsort(np.argsort(np.unique(group, return_index=True)[1]))[group]


def _sides(triangles: Ints) -> Ints:
    """(3 * triangles, 2)"""
    return np.column_stack([triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()])


def _rest_shapes(poses: Floats, triangles: Ints) -> Floats:
    """From the mean side lengths, so that a triangle that collapses in one pose keeps its shape.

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
    """(pairs, 2). Any number of triangles may meet at an edge: one at a border, three at a fin."""
    keys = np.sort(_sides(triangles), axis=1) @ np.array([nodes, 1])
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    return np.column_stack([order[shared], order[shared + 1]]) // 3
