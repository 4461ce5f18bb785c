"""Box modelling: tubes that grow out of one another into a single closed, skinned surface."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.rotations import unit
from .maths import X
from .rig import SIDES, Point, SampleRig
from .sample import Colour, Sample
from .subdivide import subdivide

Face = tuple[int, ...]
Loops = list[list[int]]  # the vertices round each ring of a tube
PLACE, WEIGHTS = slice(3), slice(3, None)  # the columns of a vertex


class Ring(NamedTuple):
    """An elliptical cross-section of a tube."""

    centre: Point
    width: float  # half, from side to side
    depth: float  # half, the other way
    bones: str  # names without their side, sharing the weight equally; repeat one to give it more
    colour: int  # of the faces that lead up to this ring
    along: Point | None = None  # the tube's direction, where its neighbours do not give it


class Cage:
    """A coarse mesh. Each vertex is a row of its position and then its bone weights."""

    def __init__(self, rig: SampleRig) -> None:
        self.rig = rig
        self.vertices: list[Floats] = []
        self.faces: dict[Face, int] = {}  # to its colour

    def trunk(self, rings: Sequence[Ring], sides: int) -> Loops:
        """An open tube on the midline. Each loop starts at the chest's side of it and goes left."""
        loops = self._loops(rings, np.arange(sides) / sides, "", 1.0)
        for before, after, ring in zip(loops, loops[1:], rings[1:], strict=False):
            self._bridge(before, after, ring.colour)
        return loops

    def limb(self, opening: Sequence[int], rings: Sequence[Ring], side: int, share: float = 0.0) -> Loops:
        """A capped tube from an opening that runs anticlockwise, seen from outside.

        `rings` describe the left limb and `side` indexes `SIDES`. The opening takes this `share` of
        its weights from the first ring. Returns the rings' vertices.
        """
        count = len(opening)
        loops = self._loops(rings, (np.arange(count) + 0.5) / count, *SIDES[side])
        first = self.points(loops[0])
        shift = min(range(count), key=lambda k: np.square(np.roll(self.points(opening), k, 0) - first).sum())
        start = np.roll(opening, shift).tolist()
        for vertex in opening:
            if abs(self.vertices[vertex][0]) > 1e-9:  # the midline belongs to both sides, so to neither
                own = self.vertices[vertex][WEIGHTS]
                own += share * (self.vertices[loops[0][0]][WEIGHTS] - own)
        for before, after, ring in zip([start, *loops], loops, rings, strict=False):
            self._bridge(before, after, ring.colour)
        self.cap(loops[-1], rings[-1].colour)
        return loops

    def cap(self, loop: Sequence[int], colour: int) -> None:
        """Close a loop that runs anticlockwise, seen from outside."""
        centre = self.add(np.mean([self.vertices[vertex] for vertex in loop], axis=0))
        for a, b in _edges(loop):
            self.faces[a, b, centre] = colour

    def cut(self, *faces: Face) -> list[int]:
        """Remove neighbouring faces, and return the opening."""
        edges = [edge for face in faces for edge in _edges(face)]
        following = {a: b for a, b in edges if (b, a) not in edges}
        loop = [min(following)]
        while len(loop) < len(following):
            loop.append(following[loop[-1]])
        for face in faces:
            del self.faces[face]
        return loop

    def add_eye(self, face: Face, radius: float, colour: int) -> None:
        """Inset a small raised face into the middle of a quad."""
        corners = self.points(face)
        middle = np.mean([self.vertices[vertex] for vertex in face], axis=0)
        normal = unit(np.cross(corners[2] - corners[0], corners[3] - corners[1]))
        points = middle[PLACE] + radius * (1.4 * unit(corners - middle[PLACE]) + 0.3 * normal)
        inner = [self.add(np.r_[point, middle[WEIGHTS]]) for point in points]
        self._bridge(face, inner, self.faces.pop(face))
        self.faces[tuple(inner)] = colour

    def add(self, row: Floats) -> int:
        """Add a vertex, and return its index."""
        self.vertices.append(row)
        return len(self.vertices) - 1

    def points(self, vertices: Sequence[int]) -> Floats:
        """Positions (vertices, 3)."""
        return np.array([self.vertices[vertex][PLACE] for vertex in vertices])

    def finish(self, name: str, colours: Sequence[Colour], clips: dict[str, Floats]) -> Sample:
        """Smooth the cage, and press whatever dips under the floor into flat soles."""
        smoothed, quads, origins = subdivide(np.array(self.vertices), list(self.faces))
        vertices = smoothed[:, PLACE].copy()
        vertices[:, 2] = np.maximum(vertices[:, 2], 0.0)
        return Sample(
            name=name,
            bones=self.rig.names,
            parents=self.rig.parents.copy(),
            rest=self.rig.rest(),
            lengths=self.rig.lengths.copy(),
            vertices=vertices,
            faces=[tuple(quad) for quad in quads.tolist()],
            weights=smoothed[:, WEIGHTS].copy(),
            colours=list(colours),
            face_colours=np.array(list(self.faces.values()))[origins],
            clips=clips,
        )

    def _loops(self, rings: Sequence[Ring], shares: Floats, suffix: str, sign: float) -> Loops:
        """Add the rings' vertices, at these `shares` of the way round."""
        mirror = np.array([sign, 1.0, 1.0])
        centres = np.array([ring.centre for ring in rings]) * mirror
        # Subdivision shrinks a polygon to about the circle inside it.
        swell = 1 / np.cos(np.pi / len(shares))
        cos, sin = swell * np.cos(2 * np.pi * shares), swell * np.sin(2 * np.pi * shares)
        loops = []
        for ring, centre, tangent in zip(rings, centres, np.gradient(centres, axis=0), strict=True):
            along = unit(tangent if ring.along is None else np.array(ring.along) * mirror)
            deep = unit(np.cross(X, along))
            wide = np.cross(along, deep)
            points = centre + np.outer(cos, ring.depth * deep) + np.outer(sin, ring.width * wide)
            bones = [self.rig.index[n if n in self.rig.index else n + suffix] for n in ring.bones.split()]
            weights = np.bincount(bones, minlength=len(self.rig.names)) / len(bones)
            loops.append([self.add(np.r_[point, weights]) for point in points])
        return loops

    def _bridge(self, before: Sequence[int], after: Sequence[int], colour: int) -> None:
        for (a, b), (d, c) in zip(_edges(before), _edges(after), strict=True):
            self.faces[a, b, c, d] = colour


def face_at(loops: Loops, band: int, column: int, side: int) -> Face:
    """The face after loop `band`, `column` faces round from the loop's start: backwards on the right."""
    count = len(loops[band])
    a = count - 1 - column if side else column
    b = (a + 1) % count
    return (loops[band][a], loops[band][b], loops[band + 1][b], loops[band + 1][a])


def _edges(loop: Sequence[int]) -> list[tuple[int, int]]:
    return list(zip(loop, [*loop[1:], loop[0]], strict=True))
