"""Holding planted feet still, as constraints on the Poisson solve.

The constraints are the means of a few patches on each foot, on each leg and on the trunk. Only their
targets change from frame to frame, so every correction is a sum of the same few fields, and costs few
shape keys.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...adjust.footing import Footing, hold_still
from ...arrays import Flags, Floats, Ints
from ...maths.rotations import norm
from ...maths.sampling import farthest_points, trajectories
from ...motion.holds import on_the_sole, pull
from ...motion.plan import Plan
from .anatomy import SurfaceAnatomy
from .legs import MeshLeg, find_legs
from .shapes import Shapes, normalised
from .space import PoseSpace

FOOT_PATCHES, LEG_PATCHES, TRUNK_PATCHES = 8, 12, 12
SOLE_SOFTNESS = 0.008  # body sizes: a point this far above the lowest of its sole bears 1/e as much weight
PRECISION, LEG_PRECISION = 1e-4, 3e-3  # body sizes that a patch may miss its target by, to save shape keys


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
    means: sparse.csr_matrix  # (patches, vertices): each row takes the mean of one patch
    foot: Ints  # (patches,): the one that it is on, or on whose leg
    heights: Floats  # (patches,): how far up that leg it is, from 0 on the foot to 1 at the trunk
    fields: Floats  # (patches, vertices): how far each vertex follows a patch
    legs: list[MeshLeg | None]


def foot_patches(space: PoseSpace, anatomy: SurfaceAnatomy, poses: Floats) -> FootPatches:
    """The feet and the legs, cut into patches that move alike in a few (poses, vertices, 3)."""
    topology = space.topology
    places = trajectories(poses)[topology.vertex]

    def patch_means(nodes: Ints, count: int) -> sparse.csr_matrix:
        _, patch = farthest_points(places[nodes], count)
        shares = 1 / np.bincount(patch)[patch]
        return sparse.csr_matrix((shares, (patch, nodes)), shape=(patch.max() + 1, len(places)))

    legs = find_legs(topology, anatomy, poses)
    parts: list[tuple[int, sparse.csr_matrix, Floats]] = [
        (foot, patch_means(nodes, FOOT_PATCHES), np.zeros(len(places)))
        for foot, nodes in enumerate(anatomy.feet)
    ]
    parts += [
        (foot, patch_means(leg.nodes, LEG_PATCHES), leg.heights) for foot, leg in enumerate(legs) if leg
    ]
    trunk = [patch_means(anatomy.trunk, TRUNK_PATCHES)] if len(anatomy.trunk) else []
    foot = np.concatenate([np.full(own.shape[0], number) for number, own, _ in parts])
    heights = np.concatenate([own @ levels for _, own, levels in parts])
    means = sparse.vstack([own for _, own, _ in parts] + trunk, format="csr")
    fields = space.poisson.influence(means)[topology.node, : len(foot)].T
    held, shape = means[: len(foot)], (len(foot), len(topology.node))
    on_vertices = sparse.csr_matrix((held.data, topology.vertex[held.indices], held.indptr), shape=shape)
    return FootPatches(on_vertices, foot, heights, fields.astype(np.float32), legs)


def hold_feet(
    patches: FootPatches, anatomy: SurfaceAnatomy, plan: Plan, shapes: Shapes, contacts: Flags
) -> tuple[Shapes, Floats]:
    """What to add to `shapes`, and where the (frames, feet, points, 3) soles should then be in the world."""
    soles, size = plan.track.to_world(sole_points(anatomy, shapes)), anatomy.size
    centres = _means(patches.means, shapes)
    moves, on_leg = np.empty_like(centres), patches.heights > 0
    for foot, planted in enumerate(contacts.T):
        footing = hold_still(plan, soles[:, foot], bearing(soles[:, foot], size), planted, size, foot=foot)
        holds = [replace(hold, target=hold.target.ridden(plan)) for hold in plan.holds if hold.foot == foot]
        if holds:
            sole = footing.moved(soles[:, foot])
            middle = on_the_sole(sole.mean(axis=1), sole)
            footing.shift[:] += pull(holds, [middle] * len(holds), planted | plan.pinned, plan.fps)
        own = (patches.foot == foot) & ~on_leg
        moves[:, own] = _moved(footing, plan, centres[:, own]) - centres[:, own]
        if leg := patches.legs[foot]:
            own, joints = (patches.foot == foot) & on_leg, _means(leg.joints, shapes)
            ankle = _moved(footing, plan, joints[:, 2:])[:, 0]
            moves[:, own] = leg.moves(joints, ankle, centres[:, own], patches.heights[own], plan)
        soles[:, foot] = footing.moved(soles[:, foot])
    # The moves' principal components become keys: as many as the precision needs.
    tolerances = size * np.where(on_leg, LEG_PRECISION, PRECISION)[:, None]
    residual = (moves / tolerances).reshape(len(plan), -1)
    modes = np.linalg.eigh(residual.T @ residual)[1].T[::-1]
    weights, count = residual @ modes.T, 0
    while count < len(modes) and norm(residual.reshape(-1, 3)).max() > 1:
        residual -= np.outer(weights[:, count], modes[count])
        count += 1
    keys = patches.fields.T @ (tolerances * modes[:count].reshape(count, len(on_leg), 3)).astype(np.float32)
    return normalised(np.zeros_like(shapes.base), keys, weights[:, :count].astype(np.float32)), soles


def _means(means: sparse.csr_matrix, shapes: Shapes) -> Floats:
    """(frames, means, 3) in the track's space, for (means, vertices) weights."""
    of_shapes = np.array([means @ shape for shape in (shapes.base, *shapes.keys)])
    return of_shapes[0] + np.tensordot(shapes.weights, of_shapes[1:], 1)


def _moved(footing: Footing, plan: Plan, points: Floats) -> Floats:
    """(frames, points, 3) of a foot, corrected, in the track's space."""
    return plan.track.to_local(footing.moved(plan.track.to_world(points)))


def sole_points(anatomy: SurfaceAnatomy, shapes: Shapes) -> Floats:
    """(frames, feet, points, 3) in the track's space."""
    return shapes.poses(vertices=anatomy.soles.ravel()).reshape(-1, *anatomy.soles.shape, 3).astype(float)
