"""Wavefront OBJ frames.

Blender's importer drops unused vertices, makes an object and materials for every frame, and reads a
damaged line as zeros. Frames have to agree vertex for vertex, so they are read here.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..bodies.surface.faces import Faces
from ..errors import RestrideError

VERTEX = re.compile(r"\n[ \t]*v[ \t]([^\n#]*)")
FACE = re.compile(r"\n[ \t]*f[ \t]")
LEAST_WORDS = {"v": 3, "vt": 1, "f": 3}  # after the keyword


@dataclass(frozen=True)
class ObjAppearance:
    """What an OBJ file holds besides its shape."""

    uvs: Floats | None  # (corners, 2)
    colours: Floats | None  # (vertices, 3) in sRGB
    materials: tuple[str, ...]  # in the order of first use
    face_materials: Ints  # (faces,)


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
        self._faces, _ = _parse(path, text)
        self._face_text = None if VERTEX.search(tail) else tail
        return positions, self._faces


def read_appearance(path: Path) -> ObjAppearance:
    return _parse(path, _text(path))[1]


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
        _parse(path, text)  # which names the line
        raise RestrideError(f"'{path}' has a vertex that is not three numbers: {error}") from error


def _parse(path: Path, text: str) -> tuple[Faces, ObjAppearance]:
    vertices: list[list[float]] = []
    uvs: list[list[float]] = []
    corners: list[tuple[int, int]] = []
    sizes, face_materials, material = [], [], ""
    materials: dict[str, int] = {}
    for number, line in enumerate(text.split("\n")):
        kind, *words = line.partition("#")[0].split() or [""]
        try:
            if len(words) < LEAST_WORDS.get(kind, 0):
                raise ValueError(line)
            if kind == "v":
                vertices.append([float(word) for word in words])
            elif kind == "vt":
                uvs.append([float(words[0]), float(words[1]) if len(words) > 1 else 0.0])
            elif kind == "usemtl":
                material = " ".join(words)
            elif kind == "f":
                corners += [_corner(word, len(vertices), len(uvs)) for word in words]
                sizes.append(len(words))
                face_materials.append(materials.setdefault(material, len(materials)) if material else 0)
        except ValueError:
            raise RestrideError(
                f"Cannot read line {number} of '{path}': \"{line.strip()[:60]}\". Export that frame again."
            ) from None
    vertex_at, uv_at = np.array(corners, int).reshape(-1, 2).T
    if ((vertex_at < 0) | (vertex_at >= len(vertices))).any():
        raise RestrideError(f"'{path}' has a face with a vertex that it does not list. Export it again.")
    has_uvs = len(uvs) and (uv_at >= 0).any() and (uv_at < len(uvs)).all()
    has_colours = all(len(vertex) >= 6 for vertex in vertices)
    uvs.append([0, 0])  # for the corners that have none, whose index is -1
    return Faces(len(vertices), vertex_at, np.array(sizes, int)), ObjAppearance(
        uvs=np.array(uvs)[np.maximum(uv_at, -1)] if has_uvs else None,
        colours=np.array([vertex[3:6] for vertex in vertices]) if has_colours else None,
        materials=tuple(materials),
        face_materials=np.array(face_materials, int),
    )


def _corner(word: str, vertices: int, uvs: int) -> tuple[int, int]:
    """The vertex and the UV, from 0; -1 for no UV. Negative numbers count back from the last one so far."""
    parts = word.split("/")
    vertex = int(parts[0])
    uv = int(parts[1]) if len(parts) > 1 and parts[1] else 0
    if max(abs(vertex), abs(uv)) >= 2**31:
        raise ValueError(word)
    return vertex - 1 if vertex >= 0 else vertices + vertex, uv - 1 if uv >= 0 else uvs + uv
