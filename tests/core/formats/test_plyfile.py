"""The table of vertices in a binary PLY file."""

import numpy as np
import pytest

from restride.core.formats.plyfile import read_binary_ply
from support import meshes

POINTS, FACES = meshes.tube(rings=3, sides=4)
PLAIN = meshes.ply_bytes(POINTS, FACES)


def read(folder, content):
    (folder / "frame.ply").write_bytes(content)
    return read_binary_ply(folder / "frame.ply")


def test_only_other_faces_make_another_layout(tmp_path):
    plain = read(tmp_path, PLAIN)
    moved = read(tmp_path, meshes.ply_bytes(2 * POINTS, FACES).replace(b"ply\n", b"ply\ncomment 2\n", 1))
    assert np.array_equal(moved.points, np.float32(2 * POINTS))
    assert moved.layout == plain.layout
    assert read(tmp_path, meshes.ply_bytes(POINTS, FACES[::-1])).layout != plain.layout
    assert read(tmp_path, PLAIN[:-1]).layout != plain.layout


def test_big_endian_doubles_among_colours(tmp_path):
    table = np.array([(7, 3, 1, 2)], [("red", "u1"), ("z", ">f8"), ("x", ">f8"), ("y", ">f8")])
    columns = "property uchar red\r\nproperty double z\r\nproperty double x\r\nproperty float64 y\r\n"
    header = f"ply\r\nformat binary_big_endian 1.0\r\nelement vertex 1\r\n{columns}end_header\r\n"
    frame = read(tmp_path, header.encode() + table.tobytes())
    assert (frame.points.tolist(), frame.colours) == ([[1, 2, 3]], b"\7")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"ply\nend_header\n",
        PLAIN[:250],
        PLAIN.replace(b"binary_little_endian", b"ascii"),
        PLAIN.replace(b"float z", b"list uchar float z"),
        PLAIN.replace(b"float z", b"float w"),
        PLAIN.replace(b"element vertex", b"element camera"),
    ],
    ids=["empty", "no elements", "cut short", "text", "a list", "no z", "other elements first"],
)
def test_any_other_file_is_left_to_blender(tmp_path, content):
    assert read(tmp_path, content) is None
