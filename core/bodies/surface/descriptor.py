"""A pose in a few hundred numbers, whose plain distance stands in for `PoseSpace.distance` in searches."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...maths.sampling import GOLDEN, chunks, farthest_points, scattered, trajectories
from .gradients import decompose
from .topology import Topology

PATCHES = 32
TRIANGLES = 24  # drawn from each patch
CANDIDATES = 20_000  # triangles, among which those are drawn
LEVER = 0.26  # body sizes that a limb's points move for each unit of change in its rotation matrix
VALUES = 11  # for each patch: nine of the rotation matrix, and two of the stretch
WORKING_COPIES = 20  # how many positions' worth of memory one triangle takes while it is decomposed


@dataclass(frozen=True)
class Descriptor:
    """Each patch's mean rotation and mean log stretch. Means also even out a capture's noise."""

    markers: Ints  # (patches,): one vertex of each
    corners: Ints  # (3, patches * TRIANGLES) vertices
    rest: Floats  # those triangles' `Topology.rest`
    reference: Floats  # their `Gradients.axes` in one pose, from which rotations are measured

    def describe(self, poses: Floats) -> Floats:
        """(rows, VALUES * patches) for (rows, vertices, 3)."""
        count, patches = self.corners.shape[1], len(self.markers)
        features = np.empty((len(poses), VALUES, patches), np.float32)
        for rows in chunks(len(poses), WORKING_COPIES * count):
            corners = poses[rows, self.corners]
            frames = len(corners)
            # All the frames' triangles are decomposed at once, as if they were one mesh.
            axes, (dilation, aspect, shear) = decompose(
                corners.transpose(3, 1, 0, 2).reshape(3, -1),
                np.arange(3 * frames * count).reshape(3, -1),
                np.tile(self.rest, frames),
            )
            rotations = np.einsum("kift,kjt->fijt", axes.reshape(3, 3, frames, count), self.reference)
            stretch = 2**0.5 * np.array([dilation, np.hypot(aspect, shear)])
            values = [rotations.reshape(frames, 9, count), stretch.reshape(2, frames, count).swapaxes(0, 1)]
            features[rows] = np.concatenate(values, axis=1).reshape(frames, VALUES, patches, -1).mean(axis=3)
        return features.reshape(len(poses), -1) * np.float32(LEVER / patches**0.5)


def make_descriptor(topology: Topology, poses: Floats, ignored: Flags) -> Descriptor:
    """The descriptor for (poses, vertices, 3) that all face one way, leaving out the `ignored` vertices.

    Patches are spread evenly in space and count alike, so thin legs matter more than their area says.
    """
    triangles, counted = topology.vertex[topology.triangles], topology.triangles_without(ignored)
    counted = counted[scattered(len(counted), CANDIDATES)]
    chosen, nearest = farthest_points(trajectories(poses)[triangles[counted]].mean(axis=1), PATCHES)
    drawn = np.empty((len(chosen), TRIANGLES), int)
    for patch in range(len(chosen)):
        members = counted[nearest == patch]
        area = np.cumsum(topology.areas[members])  # they are drawn at even steps of area
        drawn[patch] = members[np.searchsorted(area, (np.arange(TRIANGLES) + GOLDEN) / TRIANGLES * area[-1])]
    corners, rest = triangles[drawn.ravel()].T, topology.rest[:, drawn.ravel()].astype(np.float32)
    reference = decompose(poses[0].T.astype(np.float32), corners, rest).axes
    return Descriptor(triangles[counted[chosen], 0], corners, rest, reference)
