"""A pose in a few hundred numbers, whose plain distance follows the distance on the manifold."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...maths.sampling import GOLDEN, chunks, farthest_points, scattered, trajectories
from .gradients import decompose
from .topology import Topology

PATCHES = 32
TRIANGLES = 24  # drawn from each patch
LEVER = 0.26  # body sizes: a limb that turns moves its points by about this much times the chord


@dataclass(frozen=True)
class Descriptor:
    """Each patch's mean rotation and mean log stretch. Means also even out a capture's noise."""

    points: Ints  # (patches,): one vertex of each
    corners: Ints  # (3, patches * TRIANGLES) vertices
    rest: Floats  # those triangles' `Topology.rest`
    usual: Floats  # their `Gradients.axes` in one pose, from which rotations are measured

    def describe(self, poses: Floats) -> Floats:
        """(rows, 11 * patches) for (rows, vertices, 3)."""
        count, patches = self.corners.shape[1], len(self.points)
        features = np.empty((len(poses), 11, patches), np.float32)
        for rows in chunks(len(poses), 20 * count):
            corners = poses[rows, self.corners]
            frames = len(corners)
            axes, strain = decompose(
                corners.transpose(3, 1, 0, 2).reshape(3, -1),
                np.arange(3 * frames * count).reshape(3, -1),
                np.tile(self.rest, frames),
            )
            turns = np.einsum("kift,kjt->fijt", axes.reshape(3, 3, frames, count), self.usual)
            stretch = 2**0.5 * np.array([strain[0], np.hypot(strain[1], strain[2])])
            values = [turns.reshape(frames, 9, count), stretch.reshape(2, frames, count).swapaxes(0, 1)]
            features[rows] = np.concatenate(values, axis=1).reshape(frames, 11, patches, -1).mean(axis=3)
        return features.reshape(len(poses), -1) * np.float32(LEVER / patches**0.5)


def make_descriptor(topology: Topology, poses: Floats, ignored: Flags) -> Descriptor:
    """From (poses, vertices, 3) that all face one way. Triangles with an `ignored` vertex are left out.

    Patches are spread evenly in space and count alike, so thin legs matter more than their area says.
    """
    triangles = topology.vertex[topology.triangles]
    nodes_ignored = np.bincount(topology.node, ignored) > 0
    counted = np.flatnonzero(~nodes_ignored[topology.triangles].any(axis=1))
    counted = counted[scattered(len(counted), 20_000)]
    middles = trajectories(poses)[triangles[counted]].mean(axis=1)
    chosen, nearest = farthest_points(middles, PATCHES)
    drawn = []
    for patch in range(len(chosen)):
        members = counted[nearest == patch]
        area = np.cumsum(topology.areas[members])
        drawn.append(members[np.searchsorted(area, (np.arange(TRIANGLES) + GOLDEN) / TRIANGLES * area[-1])])
    corners, rest = triangles[np.concatenate(drawn)].T, topology.rest[:, np.concatenate(drawn)]
    rest = rest.astype(np.float32)
    usual = decompose(poses[0].T.astype(np.float32), corners, rest).axes
    return Descriptor(triangles[counted[chosen], 0], corners, rest, usual)
