"""Which way a surface faces: the turn about Z that best fits its trunk to a mean pose."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints
from ...maths.rotations import dot, turned
from ...maths.sampling import farthest_points, scattered, trajectories
from .topology import Topology

PROBES = 200
STEADY = 0.03  # body sizes: parts that sway less than this count in full


@dataclass(frozen=True)
class Compass:
    probes: Ints  # vertices all over the body
    weights: Floats  # (probes,), summing to one: large on the trunk, small on what swings
    shape: Floats  # (probes, 2): the mean pose from above, centred, facing +X

    def yaw(self, frames: Floats) -> Floats:
        """(rows,), unwrapped, for (rows, vertices, 3)."""
        (x, y), (u, v) = self._plan_view(frames).transpose(2, 0, 1), self.shape.T * self.weights
        return np.unwrap(np.arctan2(y @ u - x @ v, x @ u + y @ v))

    def facing(self, yaw: float) -> "Compass":
        """With what was at `yaw` as its new forward."""
        return replace(self, shape=turned(self.shape, -yaw))

    def _plan_view(self, frames: Floats) -> Floats:
        points = frames[:, self.probes, :2].astype(float)
        return points - (self.weights @ points)[:, None]


def make_compass(topology: Topology, poses: Floats, size: float) -> Compass:
    """From (poses, vertices, 3). Its forward is arbitrary until `Compass.facing` sets it."""
    some = scattered(len(topology.vertex), 5000)
    chosen, nearest = farthest_points(trajectories(poses[:, topology.vertex[some]]), PROBES)
    probes = topology.vertex[some[chosen]]
    areas = np.bincount(nearest, topology.masses()[some]) + 1e-12
    compass = Compass(probes, areas / areas.sum(), np.zeros((len(probes), 2)))
    compass = replace(compass, shape=compass._plan_view(poses[:1])[0])
    for _ in range(3):
        aligned = turned(compass._plan_view(poses), -compass.yaw(poses)[:, None])
        shape = aligned.mean(axis=0)
        weights = areas / (dot(aligned - shape, aligned - shape).mean(axis=0) + (STEADY * size) ** 2)
        weights /= weights.sum()
        compass = Compass(probes, weights, shape - weights @ shape)
    return compass


def usual_direction(steps: Floats) -> float:
    """The angle that most of (steps, 2) go along. Side-steps and steps back do not pull on it."""
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    tried = np.linspace(-np.pi, np.pi, 72, endpoint=False)
    best = tried[(np.exp(6 * np.cos(tried[:, None] - angles)) @ np.hypot(*steps.T)).argmax()]
    x, y = steps[np.cos(angles - best) > 0.7].sum(axis=0)
    return float(np.arctan2(y, x))
