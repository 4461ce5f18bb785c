"""The space of a mesh's poses: how far apart two are, and the geodesic between them.

Both follow Boukhayma and Boyer, for whom a pose is a rotation and a stretch for each triangle.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...maths.rotations import to_matrix, unit
from .gradients import Gradients, decompose, inner, rotated, rotations_between, scaled_rotations, stretched
from .poisson import Poisson
from .topology import Topology
from .winding import Winding

NO_ROTATION = np.eye(4, 1)  # as a column


class _Decomposed(NamedTuple):
    centre: Floats  # (3,)
    nodes: Floats  # (3, nodes) around the centre
    gradients: Gradients


class PoseSpace:
    """Poses are (vertices, 3), in the mesh's own vertex order."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.poisson = Poisson(topology)
        self._winding = Winding(topology.neighbours, topology.areas)
        self._corners = topology.triangles.T.copy()
        self._rest = topology.rest.astype(np.float32)
        self._shares = (topology.areas / topology.areas.sum()).astype(np.float32)
        welded_to = topology.vertex[topology.node]
        self._duplicates = np.flatnonzero(welded_to != np.arange(len(welded_to)))
        self._originals = welded_to[self._duplicates]

    def distance(self, a: Floats, b: Floats) -> float:
        """The geodesic distance, as a root mean square over the area, after the best turn about Z."""
        first, second = (self._decompose(pose).gradients for pose in (a, b))
        rotations = rotations_between(first.axes, second.axes).astype(float)
        w_and_z = rotations[[0, 3]]  # their principal direction is the mean rotation about Z
        cos, sin = np.linalg.eigh((w_and_z * self._shares) @ w_and_z.T)[1][:, -1]
        aligned = _inverse_matrix(np.array([cos, 0, 0, sin])) @ rotations
        angles = 2 * np.arctan2(np.sqrt(inner(aligned[1:], aligned[1:])), np.abs(aligned[0]))
        strain = second.strain - first.strain
        return float(np.sqrt(2 * self._shares @ (angles**2 + inner(strain, strain))))

    def blend(self, a: Floats, b: Floats, weight: float) -> Floats:
        """The pose a share `weight` of the way from `a` to `b`. Its centre goes in a straight line."""
        (centre_a, nodes_a, first), (centre_b, nodes_b, second) = self._decompose(a), self._decompose(b)
        rotations = self._winding.consistent(rotations_between(first.axes, second.axes))
        # With the mean rotation taken out, heading plays no part, and parts can be two full turns apart.
        mean = unit((rotations @ self._shares).astype(float))
        rotations = _inverse_matrix(mean).astype(np.float32) @ rotations
        mean = -mean if mean[0] < 0 else mean
        partial = scaled_rotations(rotations, weight)
        strain = first.strain + weight * (second.strain - first.strain)
        columns = stretched(rotated(partial, first.axes[0]), rotated(partial, first.axes[1]), strain)
        links = self._blend_links(nodes_a, nodes_b, mean, rotations, weight)
        nodes = self.poisson.solve(np.concatenate([*columns, links], axis=1, dtype=np.float32)).T
        nodes = to_matrix(scaled_rotations(mean, weight)) @ nodes
        nodes += (centre_a + weight * (centre_b - centre_a) - nodes @ self.topology.masses)[:, None]
        pose = nodes.T.astype(a.dtype, order="C").take(self.topology.node, axis=0)
        # Welded vertices may part after all, as lips do, in a pose that the welding did not see.
        gap_a, gap_b = (each[self._duplicates] - each[self._originals] for each in (a, b))
        pose[self._duplicates] += (1 - weight) * gap_a + weight * gap_b
        return pose

    def _decompose(self, pose: Floats) -> _Decomposed:
        nodes = pose.take(self.topology.vertex, axis=0).T.astype(float, order="C")
        centre = nodes @ self.topology.masses
        centred = (nodes - centre[:, None]).astype(np.float32)
        return _Decomposed(centre, centred, decompose(centred, self._corners, self._rest))

    def _blend_links(self, a: Floats, b: Floats, mean: Floats, rotations: Floats, weight: float) -> Floats:
        """(3, links): each link turns with a triangle at one of its ends, and is mixed in that frame."""
        if not len(self.topology.links):
            return np.empty((3, 0))
        start, end = self.topology.links.T
        triangle = self.topology.largest_triangle[self.topology.links].max(axis=1)
        rotations = np.where(triangle >= 0, rotations[:, triangle], NO_ROTATION)
        first = a[:, end] - a[:, start]
        second = rotated(scaled_rotations(rotations, -1), to_matrix(mean).T @ (b[:, end] - b[:, start]))
        return rotated(scaled_rotations(rotations, weight), first + weight * (second - first))


def _inverse_matrix(rotation: Floats) -> Floats:
    """The (4, 4) matrix that multiplies quaternions from the left by the inverse of this one."""
    w, x, y, z = rotation
    return np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])
