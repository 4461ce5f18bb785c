"""The shapes in Wavefront OBJ frames.

Blender's importer drops unused vertices and reads a damaged line as zeros. Frames have to agree vertex for
vertex, so their positions and faces are read here. The importer gives UVs, colours and materials.
"""

import re
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..bodies.surface.faces import Faces
from ..errors import RestrideError

VERTEX = re.compile(r"\n[ \t]*v[ \t]([^\n#]*)")
FACE = re.compile(r"\n[ \t]*f[ \t]")
COLOUR = re.compile(r"\n(?:[ \t]*v(?:[ \t]+\S+){3}|#MRGB)[ \t]+([^\n#]+)")  # the second is ZBrush's


class ObjReader:
    """Reads one frame after another. Faces that are spelled as in the last frame are not parsed again."""

    def __init__(self) -> None:
        self._face_text: str | None = None  # the last frame's, from its first face on
        self._faces = Faces(0, np.zeros(0, int), np.zeros(0, int))

    def frame(self, path: Path) -> tuple[Floats, Faces]:
        """(vertices, 3) float32, and the faces."""
        text = _text(path)
        first_face = FACE.search(text)
        head, tail = (text[: first_face.start()], text[first_face.start() :]) if first_face else (text, "")
        if tail == self._face_text:
            positions = _positions(path, head)
            if len(positions) == self._faces.vertex_count:
                return positions, self._faces
        positions = _positions(path, text)
        self._faces = _faces(path, text)
        self._face_text = None if VERTEX.search(tail) else tail
        return positions, self._faces


def written_colours(path: Path) -> str:
    """The vertex colours as the file spells them, to compare with another frame's."""
    return " ".join(COLOUR.findall(_text(path)))


def _text(path: Path) -> str:
    """The file's text, with a line break in front, so that every line follows one."""
    try:
        return "\n" + path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ")
    except OSError as error:
        raise RestrideError(f"Cannot read '{path}': {error.strerror}.") from error


def _positions(path: Path, text: str) -> Floats:
    lines = VERTEX.findall(text)
    if not lines:
        raise RestrideError(f"'{path}' holds no vertices. Save it again as OBJ text in UTF-8.")
    try:
        return np.loadtxt(lines, np.float32, usecols=(0, 1, 2), ndmin=2)
    except ValueError as error:
        _faces(path, text)  # which names the line
        raise RestrideError(f"'{path}' has a vertex that is not three numbers: {error}") from error


def _faces(path: Path, text: str) -> Faces:
    """The faces. A damaged line of a vertex or a face is refused by its number."""
    vertex_count, corners, sizes = 0, [], []
    for number, line in enumerate(text.split("\n")):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if kind in ("v", "f") and len(words) < 3:
                raise ValueError(line)
            if kind == "v":
                list(map(float, words))  # only to raise ValueError for a word that is no number
                vertex_count += 1
            elif kind == "f":
                corners += [_vertex_of(word, vertex_count) for word in words]
                sizes.append(len(words))
        except ValueError:
            raise RestrideError(
                f"Cannot read line {number} of '{path}': \"{line.strip()[:60]}\". Export that frame again."
            ) from None
    if corners and not 0 <= min(corners) <= max(corners) < vertex_count:
        raise RestrideError(f"'{path}' has a face with a vertex that it does not list. Export it again.")
    return Faces(vertex_count, np.array(corners, int), np.array(sizes, int))


def _vertex_of(corner: str, vertex_count: int) -> int:
    """Counted from 0. A negative number in the file counts back from the last vertex so far."""
    vertex = int(corner.partition("/")[0])
    return vertex - 1 if vertex >= 0 else vertex_count + vertex
