"""The plane of symmetry, and each bone's partner across it. They are paired by structure and place."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ....arrays import Floats, Ints
from ....maths.rotations import norm, transposed, unit
from ..rig import Rig, axes_of, subtrees
from .detection import Anatomy

FLIP = np.array([1.0, -1.0, 1.0])  # in a track's space, where the plane of symmetry is that of X and Z
# How far a joint may be from its partner's mirror image on average, as a share of the body's spread.
SYMMETRIC_AT_REST, SYMMETRIC_IN_MOTION = 0.1, 0.5
TIE_BREAK = 1e-3  # the weight of the share of bones with no partner, in choosing between planes
SNAP = 0.45  # how far a mean pose's twists may be from a swap of axes, and be taken for one


@dataclass(frozen=True, eq=False)
class Symmetry:
    partners: Ints  # (bones,); a bone on the plane is its own
    twists: Floats  # (bones, 3, 3) from the partner's mirrored axes to the bone's own


def find_symmetry(rig: Rig, anatomy: Anatomy) -> Symmetry | None:
    """That of the rest pose, or else of the mean pose; None if neither is symmetric.

    Some files have every bone along one axis at rest.
    """
    if rig.rest is not None:
        axes, heads = axes_of(rig.rest), rig.rest[:, :3, 3]
        tops = [leg.chain[0] for leg in anatomy.legs]
        normals = [*np.eye(3), *([unit(heads[tops[0]] - heads[tops[1]])] if len(tops) > 1 else [])]
        fits = []
        for flip in (np.eye(3) - 2 * np.outer(normal, normal) for normal in normals):
            partners, gap = _partners(anatomy, heads, flip)
            if gap < SYMMETRIC_AT_REST and (partners[tops] != tops).all():
                # A flat body is also symmetric in its own plane, where every bone is its own partner.
                unpaired = (partners == np.arange(len(heads))).mean()
                twists = transposed(flip @ axes[partners]) @ axes
                fits.append((gap + TIE_BREAK * unpaired, Symmetry(partners, twists)))
        if fits:
            return min(fits, key=lambda fit: fit[0])[1]
    axes, flip = axes_of(anatomy.stand), np.diag(FLIP)
    partners, gap = _partners(anatomy, anatomy.stand[:, :3, 3], flip)
    twists = transposed(flip @ axes[partners]) @ axes
    # A mean pose leans one way or the other, but riggers mirror bones about their own axes.
    exact = np.rint(twists)
    snaps = (np.abs(twists - exact).max(axis=(1, 2)) < SNAP) & (np.abs(np.linalg.det(exact) + 1) < 1e-6)
    twists = np.where(snaps[:, None, None], exact, twists)
    return Symmetry(partners, twists) if gap < SYMMETRIC_IN_MOTION else None


def _partners(anatomy: Anatomy, heads: Floats, flip: Floats) -> tuple[Ints, float]:
    """Each bone's partner, and the mean gap between joints and their partners' mirror images.

    Bones are matched from the roots down, among the children of partners.
    """
    parents, below = anatomy.parents, subtrees(anatomy.parents)
    heads = heads - heads[anatomy.hips]
    middles = (below @ heads / below.sum(axis=1)[:, None] + heads) / 2
    spread = max(float(norm(heads[anatomy.body]).mean()), 1e-12)
    partners, pairs = np.arange(len(parents)), [(-1, -1)]
    while pairs:
        own, theirs = (np.flatnonzero(parents == each) for each in pairs.pop())
        gaps = norm(middles[own, None] - middles[theirs] @ flip) / spread
        sizes = below.sum(axis=1)
        rows, columns = linear_sum_assignment(gaps + np.abs(np.log(sizes[own, None] / sizes[theirs])))
        partners[own[rows]] = theirs[columns]
        pairs += zip(own[rows].tolist(), theirs[columns].tolist(), strict=True)
    partners = np.where(partners[partners] == np.arange(len(parents)), partners, np.arange(len(parents)))
    return partners, float(norm(heads - heads[partners] @ flip)[anatomy.body].mean() / spread)
