"""Ground meshes as heights."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm, unit

HEADROOM = 0.5  # body sizes: a surface with another this close above it is not one to walk on
TOUCHING = 1e-3  # body sizes: an underside this near to a floor rests on it
LEAST_FACING = 1e-3  # the Z of a triangle's normal: with less, it is a wall
BATCH = 20_000  # points at a time


class _SizeClass(NamedTuple):
    """Triangles of about one size, seen from above."""

    centres: KDTree
    faces: Ints
    radius: float  # around a centre, which holds its triangle


class _Hits(NamedTuple):
    """One entry for each triangle that a point's vertical passes through."""

    point: Ints
    height: Floats
    faces_up: Flags


def _cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


@dataclass(frozen=True, eq=False)
class Terrain:
    triangles: Floats  # (triangles, 3, 3) in the world, anticlockwise seen from outside

    @cached_property
    def _areas(self) -> Floats:
        """Seen from above, doubled; negative for a triangle that faces down."""
        corners = self.triangles
        return _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])

    @cached_property
    def _index(self) -> list[_SizeClass]:
        """A tree of centres for each size of triangle, so that one huge floor does not widen every search."""
        corners = self.triangles
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        usable = np.flatnonzero(np.abs(normals[:, 2]) > LEAST_FACING)
        centres = corners[usable, :, :2].mean(axis=1)
        radii = norm(corners[usable, :, :2] - centres[:, None]).max(axis=1)
        classes = np.ceil(np.log2(radii))
        return [
            _SizeClass(KDTree(centres[own], balanced_tree=False), usable[own], 1.001 * radii[own].max())
            for own in (classes == each for each in np.unique(classes))
        ]

    def heights(self, points: Floats, size: float) -> Floats:
        """The walkable surface nearest to each of (..., 3) `points`, above or below it.

        NaN where there is none.
        """
        flat = points.reshape(-1, 3)
        parts = [self._nearest(flat[start : start + BATCH], size) for start in range(0, len(flat), BATCH)]
        return np.concatenate([np.zeros(0), *parts]).reshape(points.shape[:-1])

    def encloses(self, point: Floats) -> bool:
        """Whether a (3,) point is inside a solid: a top is next above it, and an underside is below."""
        _, heights, faces_up = self._hits(point[None])
        above = heights > point[2]
        return bool(above.any() and faces_up[above][heights[above].argmin()] and (~faces_up[~above]).any())

    def _hits(self, points: Floats) -> _Hits:
        tree = KDTree(points[:, :2])
        owner, face = [np.zeros(0, int)], [np.zeros(0, int)]
        for centres, faces, radius in self._index:
            near = tree.sparse_distance_matrix(centres, radius, output_type="ndarray")
            owner.append(near["i"])
            face.append(faces[near["j"]])
        owners, faces = np.concatenate(owner), np.concatenate(face)
        corners = self.triangles[faces] - points[owners, None] * [1, 1, 0]
        shares = _cross(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]) / self._areas[faces, None]
        inside = shares.min(axis=1) > -1e-6
        heights = (shares * corners[..., 2]).sum(axis=1)
        return _Hits(owners[inside], heights[inside], self._areas[faces[inside]] > 0)

    def _nearest(self, points: Floats, size: float) -> Floats:
        """`heights` for one batch. It climbs all the verticals together, one hit at a time."""
        owner, height, up = self._hits(points)
        # Upwards along each vertical, with an underside ahead of a floor that it rests on.
        order = np.lexsort((height + up * TOUCHING * size, owner))
        owner, height, up = owner[order], height[order], up[order]
        nearest, gap = np.full(len(points), np.nan), np.full(len(points), np.inf)
        first = np.flatnonzero(np.diff(owner, prepend=-1))
        count = np.diff(first, append=len(owner))
        inside = np.zeros(len(first), bool)
        for layer in range(count.max(initial=0)):
            has = np.flatnonzero(count > layer)
            hit, top = first[has] + layer, count[has] == layer + 1
            above = np.minimum(hit + 1, len(owner) - 1)
            room = np.where(top, np.inf, height[above] - height[hit])
            # An underside with a top above it starts a solid. Without one it is a floor with flipped normals.
            opens = ~up[hit] & ~top & up[above]
            resting = inside[has] & (height[hit] - height[hit - 1] < 2 * TOUCHING * size) & ~top
            inside[has] = opens | resting
            blocked = inside[has] | (room < HEADROOM * size)
            apart = np.where(blocked, np.inf, np.abs(height[hit] - points[owner[hit], 2]))
            better = apart < gap[owner[hit]]
            nearest[owner[hit[better]]], gap[owner[hit[better]]] = height[hit[better]], apart[better]
        return nearest
