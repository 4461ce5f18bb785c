"""A mesh's legs as thighs and shins, so that a foot which is moved bends its knee.

Nothing names the joints. Rings of the surface are taken at even distances from each foot, and the knee is
the ring that stays at the steadiest distance from both ends of the leg.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ...arrays import Floats, Ints
from ...maths.rotations import apply, norm, unit
from ...maths.signals import fade, smooth, smoothstep
from ...motion.plan import Plan
from ..skeleton.ik import flatten, reach_for
from .anatomy import SurfaceAnatomy, measured_edges
from .topology import Topology

# Heights are shares of the way over the surface from a foot to the trunk.
RINGS, RING_WIDTH = np.linspace(0.05, 0.95, 19), 0.06
LOWEST_KNEE, HIGHEST_KNEE, KNEE_WIDTH = 0.25, 0.7, 0.15
LOWEST_GUIDED, HIGHEST_GUIDED = 0.15, 0.7  # here the surface follows the bones, and eases into foot and trunk
EASING = 0.05  # seconds
LEAST_BEND = 0.25  # radians: a leg that never bends this much in the clips has no knee


@dataclass(frozen=True)
class MeshLeg:
    nodes: Ints  # those that follow its bones
    heights: Floats  # (all nodes,)
    joints: sparse.csr_matrix  # (3, vertices): takes the hip, the knee and the ankle from a pose
    knee: float  # its height
    hinge: Floats  # (3,): the knee's usual axis, in the track's space

    def moves(self, joints: Floats, target: Floats, points: Floats, heights: Floats, plan: Plan) -> Floats:
        """How (frames, points, 3) at these `heights` move, when the ankle of `joints` goes to `target`.

        A leg that is too short for its target is stretched evenly.
        """
        limb = flatten(joints, np.broadcast_to(self.hinge, target.shape), np.ones(1))
        turns, moved = reach_for(limb, target)
        thigh, shin = (
            moved[:, 1:2] + apply(turns[:, bone, None], points - joints[:, 1:2]) for bone in (0, 1)
        )
        on_thigh = smoothstep(0.5 + (heights - self.knee) / KNEE_WIDTH)[:, None]
        short = (target - moved[:, 2])[:, None] * (1 - heights)[:, None]
        shear = (target - joints[:, 2])[:, None] * (1 - heights)[:, None]
        # A knee that is nearly straight would snap. What is eased away is left as shear.
        sharp = shin + on_thigh * (thigh - shin) + short - points - shear
        bend = smooth(sharp.reshape(len(plan), -1), EASING * plan.fps)
        return shear + (bend - fade(bend, plan.pinned, EASING * plan.fps)).reshape(shear.shape)


def find_legs(topology: Topology, anatomy: SurfaceAnatomy, poses: Floats) -> list[MeshLeg | None]:
    """For each foot, from a few (poses, vertices, 3) that face +X. None for a leg with no knee."""
    if not len(anatomy.trunk):
        return [None] * len(anatomy.feet)
    nodes = poses[:, topology.vertex]
    edges, lengths = measured_edges(topology, nodes)
    graph = sparse.csr_matrix((lengths, tuple(edges.T)), shape=(nodes.shape[1],) * 2)
    apart = np.array([dijkstra(graph, directed=False, indices=foot, min_only=True) for foot in anatomy.feet])
    nearest, heights = apart.argmin(axis=0), apart.min(axis=0) / apart[:, anatomy.trunk].min()
    on_leg = (heights < 1) & (topology.masses > 0)
    return [
        _leg(topology, np.flatnonzero(on_leg & (nearest == foot)), heights, nodes)
        for foot in range(len(apart))
    ]


def _leg(topology: Topology, own: Ints, heights: Floats, poses: Floats) -> MeshLeg | None:
    """`own` are its nodes, and `poses` are (poses, nodes, 3)."""
    guided = own[(heights[own] > LOWEST_GUIDED) & (heights[own] < HIGHEST_GUIDED)]
    if not len(guided):
        return None
    # A coarse mesh may have no vertex near a ring, which then goes to the nearest that it has.
    gaps = ((heights[own] - RINGS[:, None]) / RING_WIDTH) ** 2
    rings = topology.masses[own] * np.exp(gaps.min(axis=1, keepdims=True) - gaps)
    rings /= rings.sum(axis=1, keepdims=True)
    centres, levels = rings @ poses[:, own], rings @ heights[own]
    thighs, shins = centres - centres[:, -1:], centres[:, :1] - centres
    wobble = norm(thighs).std(axis=0) + norm(shins).std(axis=0)
    knee = int(np.where((levels > LOWEST_KNEE) & (levels < HIGHEST_KNEE), wobble, np.inf).argmin())
    bends = np.cross(unit(thighs[:, knee]), unit(shins[:, knee]))
    if not knee or norm(bends).max() < np.sin(LEAST_BEND):
        return None
    rows, columns = np.repeat(np.arange(3), len(own)), np.tile(topology.vertex[own], 3)
    joints = sparse.csr_matrix((rings[[-1, knee, 0]].ravel(), (rows, columns)), shape=(3, len(topology.node)))
    return MeshLeg(guided, heights, joints, float(levels[knee]), unit(bends.sum(axis=0)))
