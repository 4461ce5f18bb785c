"""Polygons of any size, stored as Blender stores them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Ints
from ...errors import RestrideError

MOST_VERTICES = 500_000
MOST_POSITIONS = 150_000_000  # frames times vertices, over all of a character's clips: 1.8 GB as float32


@dataclass(frozen=True, eq=False)
class Faces:
    vertex_count: int
    corners: Ints  # the vertex at each corner, face after face
    sizes: Ints  # (faces,): how many corners each has

    @property
    def starts(self) -> Ints:
        """(faces,): the first corner of each."""
        return np.cumsum(self.sizes) - self.sizes

    def edges(self) -> Ints:
        """(corners, 2): each corner's vertex, and the next one around its face."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        return np.column_stack([self.corners, self.corners[following]])

    def triangles(self) -> Ints:
        """(triangles, 3). Fans will do even for concave faces: they only carry the deformation."""
        first, last = np.repeat([self.starts, self.starts + self.sizes - 1], self.sizes, axis=1)
        corner = np.arange(len(self.corners))
        middle = corner[(first < corner) & (corner < last)]
        return self.corners[np.column_stack([first[middle], middle, middle + 1])]

    def difference(self, other: "Faces") -> str:
        """How `other` differs, as the end of a sentence. Empty if it has the same faces, in any order."""
        if other is self:
            return ""
        if other.vertex_count != self.vertex_count:
            return f"has {other.vertex_count:,} vertices instead of {self.vertex_count:,}"
        if len(other.sizes) != len(self.sizes):
            return f"has {len(other.sizes):,} faces instead of {len(self.sizes):,}"
        if np.array_equal(other.sizes, self.sizes) and np.array_equal(other.corners, self.corners):
            return ""
        own, others = (np.sort(each.edges() @ np.array([self.vertex_count, 1])) for each in (self, other))
        return "" if np.array_equal(own, others) else "has as many vertices, but joins them into other faces"


def check_size(name: str, frames: int, vertices: int, held: int = 0) -> None:
    """Refuse a clip that is too large. `held` is how many frames the character has already."""
    if vertices > MOST_VERTICES:
        raise RestrideError(
            f"'{name}' has {vertices:,} vertices, and the limit is {MOST_VERTICES:,}. Use a coarser mesh."
        )
    if (frames + held) * vertices > MOST_POSITIONS:
        raise RestrideError(
            f"'{name}' would bring the character to {frames + held:,} frames of {vertices:,} vertices, and "
            f"the limit for that mesh is {MOST_POSITIONS // vertices:,} frames. Use fewer frames or clips."
        )
