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
SOLE_SOFTNESS = 0.008  # body sizes: a point this far above the lowest of its sole bears 1/e as much weight
PRECISION = 1e-4  # body sizes that a patch may miss its target by, to save shape keys


def bearing(soles: Floats, size: float) -> Floats:
    """(..., points), summing to one: the share of a foot's weight on each of (..., points, 3)."""
    heights = soles[..., 2]
    shares = np.exp((heights.min(axis=-1, keepdims=True) - heights) / (SOLE_SOFTNESS * size))
    return shares / shares.sum(axis=-1, keepdims=True)


def bearing_point(soles: Floats, shares: Floats) -> Floats:
    """(frames, feet, 3): the mean of (frames, feet, points, 3), weighted by the shares of `bearing`."""
    return np.einsum("nfp,nfpi->nfi", shares, soles)


@dataclass(frozen=True)
class FootPatches:
    means: sparse.csr_matrix  # (patches, vertices): each row takes the mean of one patch of a foot
    foot: Ints  # (patches,)
    fields: Floats  # (patches, vertices): how far each vertex follows a patch


def foot_patches(space: PoseSpace, anatomy: SurfaceAnatomy, poses: Floats) -> FootPatches:
    """The feet, cut into patches that move alike in a few (poses, vertices, 3)."""
    topology = space.topology
    places = trajectories(poses)[topology.vertex]

    def patch_means(nodes: Ints, count: int) -> sparse.csr_matrix:
        _, patch = farthest_points(places[nodes], count)
        shares = 1 / np.bincount(patch)[patch]
        return sparse.csr_matrix((shares, (patch, nodes)), shape=(patch.max() + 1, len(places)))

    feet = [patch_means(nodes, FOOT_PATCHES) for nodes in anatomy.feet]
    trunk = [patch_means(anatomy.trunk, TRUNK_PATCHES)] if len(anatomy.trunk) else []
    foot = np.repeat(np.arange(len(feet)), [each.shape[0] for each in feet])
    means = sparse.vstack(feet + trunk, format="csr")
    fields = space.poisson.influence(means)[topology.node, : len(foot)].T
    held, shape = means[: len(foot)], (len(foot), len(topology.node))
    on_vertices = sparse.csr_matrix((held.data, topology.vertex[held.indices], held.indptr), shape=shape)
    return FootPatches(on_vertices, foot, fields.astype(np.float32))


def hold_feet(
    patches: FootPatches, anatomy: SurfaceAnatomy, plan: Plan, shapes: Shapes, contacts: Flags
) -> tuple[Shapes, Floats]:
    """What to add to `shapes`, and where the (frames, feet, points, 3) soles should then be in the world."""
    soles, size = plan.track.to_world(sole_points(anatomy, shapes)), anatomy.size
    means = np.array([patches.means @ shape for shape in (shapes.base, *shapes.keys)])
    centres = plan.track.to_world(means[0] + np.tensordot(shapes.weights, means[1:], 1))
    moves = np.empty_like(centres)
    for foot, planted in enumerate(contacts.T):
        footing = hold_still(plan, soles[:, foot], bearing(soles[:, foot], size), planted, size)
        if holds := [hold for hold in plan.holds if hold.foot == foot]:
            middle = footing.moved(soles[:, foot]).mean(axis=1)
            footing.shift[:] += pull(holds, [middle] * len(holds), planted | plan.pinned, plan.fps)
        own = patches.foot == foot
        moves[:, own] = footing.moved(centres[:, own]) - centres[:, own]
        soles[:, foot] = footing.moved(soles[:, foot])
    # The moves' principal components, in the track's space, become keys: as many as the precision needs.
    residual = (moves @ plan.track.axes).reshape(len(plan), -1)
    modes = np.linalg.eigh(residual.T @ residual)[1].T[::-1]
    weights, count = residual @ modes.T, 0
    while count < len(modes) and norm(residual.reshape(-1, 3)).max() > PRECISION * size:
        residual -= np.outer(weights[:, count], modes[count])
        count += 1
    keys = patches.fields.T @ modes[:count].reshape(count, len(patches.foot), 3).astype(np.float32)
    return normalised(np.zeros_like(shapes.base), keys, weights[:, :count].astype(np.float32)), soles


def sole_points(anatomy: SurfaceAnatomy, shapes: Shapes) -> Floats:
    """(frames, feet, points, 3) in the track's space."""
    return shapes.poses(vertices=anatomy.soles.ravel()).reshape(-1, *anatomy.soles.shape, 3).astype(float)
