"""The vertices of binary PLY frames.

Blender's importer builds a whole mesh of each file. The frames of a capture usually differ only in their
table of vertices, so that alone is read here.
"""

import re
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

TYPES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
END = re.compile(rb"\nend_header\r?\n")
COLOURS = ("red", "green", "blue", "alpha")


class PlyFrame(NamedTuple):
    points: Floats  # (vertices, 3) float32
    colours: bytes
    layout: tuple[list[list[str]], bytes]  # the header's words without comments, and all after the vertices


def read_binary_ply(path: Path) -> PlyFrame | None:
    """None unless the file is binary, and begins with a whole table of vertices."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    if not (end := END.search(content)):
        return None
    lines = (line.split() for line in content[: end.start()].decode("ascii", "replace").splitlines())
    header = [words for words in lines if words and words[0] not in ("comment", "obj_info")]
    try:
        _, (_, encoding, _), (_, element, count), *rest = header
        columns = takewhile(lambda words: words[0] == "property", rest)
        row = np.dtype([(name, BYTE_ORDERS[encoding] + TYPES[kind]) for _, kind, name in columns])
        table = np.frombuffer(content, row, int(count), end.end())
        with np.errstate(over="ignore", invalid="ignore"):  # a vertex that is no number is refused later
            points = np.column_stack([table[axis] for axis in "xyz"]).astype(np.float32)
    except (ValueError, KeyError, IndexError):
        return None
    colours = b"".join(table[name].tobytes() for name in COLOURS if name in (row.names or ()))
    layout = header, content[end.end() + table.nbytes :]
    return PlyFrame(points, colours, layout) if element == "vertex" else None
