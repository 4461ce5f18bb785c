"""Holding planted feet still, as constraints on the Poisson solve.

The constraints are the means of a few patches on each foot and on the trunk. Only their targets change
from frame to frame, so every correction is a sum of the same few fields, and costs few shape keys.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...adjust.footing import hold_still
from ...arrays import Flags, Floats, Ints
from ...maths.rotations import norm
from ...maths.sampling import farthest_points, trajectories
from ...motion.holds import pull
from ...motion.plan import Plan
from .anatomy import SurfaceAnatomy
from .shapes import Shapes, normalised
from .space import PoseSpace

FOOT_PATCHES, TRUNK_PATCHES = 8, 12
GIVE = 0.008  # body sizes: a point this far above the lowest of its sole bears 1/e as much weight
PRECISION = 1e-4  # body sizes


def bearing(soles: Floats, size: float) -> Floats:
    """(..., points), summing to one: the share of a foot's weight on each of (..., points, 3)."""
    heights = soles[..., 2]
    shares = np.exp((heights.min(axis=-1, keepdims=True) - heights) / (GIVE * size))
    return shares / shares.sum(axis=-1, keepdims=True)


@dataclass(frozen=True)
class Grip:
    patches: sparse.csr_matrix  # (patches, vertices): each row takes the mean of one patch of a foot
    foot: Ints  # (patches,)
    fields: Floats  # (patches, vertices): how far each vertex follows a patch


def make_grip(space: PoseSpace, anatomy: SurfaceAnatomy, poses: Floats) -> Grip:
    """`poses` are a few (poses, vertices, 3)."""
    topology = space.topology
    paths = trajectories(poses)[topology.vertex]
    parts = [(foot, FOOT_PATCHES) for foot in anatomy.feet] + [(anatomy.trunk, TRUNK_PATCHES)]
    patches, owners = [], []
    for number, (nodes, count) in enumerate(parts):
        if len(nodes):
            nearest = farthest_points(paths[nodes], count)[1]
            shares, shape = 1 / np.bincount(nearest)[nearest], (nearest.max() + 1, len(paths))
            patches.append(sparse.csr_matrix((shares, (nearest, nodes)), shape=shape))
            owners += [number] * shape[0]
    means, foot = sparse.vstack(patches, format="csr"), np.array(owners)
    foot = foot[foot < len(anatomy.feet)]
    fields = space.poisson.influence(means)[topology.node, : len(foot)].T
    held = means[: len(foot)]
    shape = (len(foot), len(topology.node))
    on_vertices = sparse.csr_matrix((held.data, topology.vertex[held.indices], held.indptr), shape=shape)
    return Grip(on_vertices, foot, fields.astype(np.float32))


def hold_feet(
    grip: Grip, anatomy: SurfaceAnatomy, plan: Plan, shapes: Shapes, contacts: Flags
) -> tuple[Shapes, Floats]:
    """What to add to `shapes`, and where the (frames, feet, points, 3) soles should then be in the world."""
    soles = plan.track.to_world(sole_points(anatomy, shapes))
    means = np.array([grip.patches @ shape for shape in (shapes.base, *shapes.keys)])
    patches = plan.track.to_world(means[0] + np.tensordot(shapes.weights, means[1:], 1))
    moves = np.empty_like(patches)
    for foot, planted in enumerate(contacts.T):
        footing = hold_still(
            plan, soles[:, foot], bearing(soles[:, foot], anatomy.size), planted, anatomy.size
        )
        if holds := [hold for hold in plan.holds if hold.foot == foot]:
            middle = footing.moved(soles[:, foot]).mean(axis=1)
            footing.shift[:] += pull(holds, [middle] * len(holds), planted | plan.pinned, plan.fps)
        own = grip.foot == foot
        moves[:, own] = footing.moved(patches[:, own]) - patches[:, own]
        soles[:, foot] = footing.moved(soles[:, foot])
    left = (moves @ plan.track.axes).reshape(len(plan), -1)
    modes = np.linalg.eigh(left.T @ left)[1].T[::-1]
    weights, count = left @ modes.T, 0
    while count < len(modes) and norm(left.reshape(-1, 3)).max() > PRECISION * anatomy.size:
        left -= np.outer(weights[:, count], modes[count])
        count += 1
    keys = grip.fields.T @ modes[:count].reshape(count, len(grip.foot), 3).astype(np.float32)
    return normalised(np.zeros_like(shapes.base), keys, weights[:, :count].astype(np.float32)), soles


def sole_points(anatomy: SurfaceAnatomy, shapes: Shapes) -> Floats:
    """(frames, feet, points, 3) in the track's space."""
    return shapes.poses(vertices=anatomy.soles.ravel()).reshape(-1, *anatomy.soles.shape, 3).astype(float)
