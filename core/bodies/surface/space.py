"""The space of a mesh's poses: how far apart two are, and the geodesic between them."""

import numpy as np

from ...arrays import Floats
from ...maths.rotations import to_matrix, unit
from .gradients import Gradients, decompose, inner, part_of, rotated, stretched, turns_between
from .poisson import Poisson
from .topology import Topology
from .winding import Winding


class PoseSpace:
    """Poses are (vertices, 3), in the mesh's own vertex order."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.poisson = Poisson(topology)
        self.masses = topology.masses()
        self._winding = Winding(topology.neighbours, topology.areas)
        self._corners = topology.triangles.T.copy()
        self._rest = topology.rest.astype(np.float32)
        self._shares = (topology.areas / topology.areas.sum()).astype(np.float32)
        self._twins = np.flatnonzero(topology.vertex[topology.node] != np.arange(len(topology.node)))

    def distance(self, a: Floats, b: Floats) -> float:
        """The geodesic distance, as a root mean square over the area, after the best turn about Z."""
        first, second = (self._read(pose)[2] for pose in (a, b))
        turns = turns_between(first.axes, second.axes).astype(float)
        about_z = turns[[0, 3]]
        cos, sin = np.linalg.eigh((about_z * self._shares) @ about_z.T)[1][:, -1]
        turns = _undo(np.array([cos, 0, 0, sin])) @ turns
        angles = 2 * np.arctan2(np.sqrt(inner(turns[1:], turns[1:])), np.abs(turns[0]))
        strain = second.strain - first.strain
        return float(np.sqrt(2 * self._shares @ (angles**2 + inner(strain, strain))))

    def blend(self, a: Floats, b: Floats, weight: float) -> Floats:
        """The pose a share `weight` of the way from `a` to `b`. Its centre goes in a straight line."""
        (centre_a, nodes_a, first), (centre_b, nodes_b, second) = self._read(a), self._read(b)
        turns = self._winding.agreeing(turns_between(first.axes, second.axes))
        # Measured from the mean turn, parts can be up to two full turns apart, and heading plays no part.
        whole = unit((turns @ self._shares).astype(float))
        turns = _undo(whole).astype(np.float32) @ turns
        whole = -whole if whole[0] < 0 else whole
        part = part_of(turns, weight)
        columns = stretched(
            rotated(part, first.axes[0]),
            rotated(part, first.axes[1]),
            first.strain + weight * (second.strain - first.strain),
        )
        links = self._links(nodes_a, nodes_b, whole, turns, weight)
        nodes = self.poisson.solve(np.concatenate([*columns, links], axis=1, dtype=np.float32)).T
        nodes = to_matrix(part_of(whole, weight)) @ nodes
        nodes += (centre_a + weight * (centre_b - centre_a) - nodes @ self.masses)[:, None]
        pose = nodes.T.astype(a.dtype, order="C").take(self.topology.node, axis=0)
        # Welded vertices may part after all, as lips do, in a pose that the welding did not see.
        twins, kept = self._twins, self.topology.vertex[self.topology.node[self._twins]]
        pose[twins] += (1 - weight) * (a[twins] - a[kept]) + weight * (b[twins] - b[kept])
        return pose

    def _read(self, pose: Floats) -> tuple[Floats, Floats, Gradients]:
        """A pose's centre, its (3, nodes) around that, and its gradients."""
        nodes = pose.take(self.topology.vertex, axis=0).T.astype(float, order="C")
        centre = nodes @ self.masses
        nodes = (nodes - centre[:, None]).astype(np.float32)
        return centre, nodes, decompose(nodes, self._corners, self._rest)

    def _links(self, a: Floats, b: Floats, whole: Floats, turns: Floats, weight: float) -> Floats:
        """(3, links): each link turns with a triangle at one of its ends, and is mixed in that frame."""
        if not len(self.topology.links):
            return np.empty((3, 0))
        start, end = self.topology.links.T
        owner = self.topology.owner[self.topology.links].max(axis=1)
        turns = np.where(owner >= 0, turns[:, owner], np.eye(4, 1))
        first, second = a[:, end] - a[:, start], to_matrix(whole).T @ (b[:, end] - b[:, start])
        second = rotated(part_of(turns, -1), second)
        return rotated(part_of(turns, weight), first + weight * (second - first))


def _undo(turn: Floats) -> Floats:
    """The (4, 4) matrix that multiplies quaternions from the left by the inverse of `turn`."""
    w, x, y, z = turn
    return np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])
