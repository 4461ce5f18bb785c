"""OBJ files and folders as people save them."""

import numpy as np
import pytest

from restride.core.bodies.surface.faces import Faces, check_size
from restride.core.errors import RestrideError
from restride.core.formats.folders import list_frames
from restride.core.formats.objfile import ObjReader, read_look

CLEAN = "v 0 0 0\nv 1.5 0 0\nv 1 1 0\nv 0 1 -0.25\nv 7 7 7\nf 1 2 3 4\nf 3 2 1\n"
VARIANTS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "tabs": CLEAN.replace(" ", "\t").encode(),
    "indented with blank lines": CLEAN.replace("\n", "  \n\n  ").encode(),
    "exponents": CLEAN.replace("1.5", "+1.5E+00").replace("-0.25", "-2.5e-1").encode(),
    "latin-1 comments": ("# d\xe9j\xe0\n" + CLEAN.replace("\n", " # v 1\n")).encode("latin-1"),
    "no last line break": CLEAN.strip().encode(),
    "continued line": CLEAN.replace("2 3 4", "2 \\\n3 4").encode(),
    "negative indices": CLEAN.replace("f 3 2 1", "f -3 -4 -5").encode(),
    "normals and groups": CLEAN.replace("f 3 2 1", "vn 0 0 1\no B\ng C\ns 1\nf 3//1 2//1 1//1").encode(),
    "vertices after faces": (CLEAN.replace("v 7 7 7\n", "") + "v 7 7 7\n").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_spelling_reads_the_same(tmp_path, variant):
    path, reader = tmp_path / "кадр 1.OBJ", ObjReader()
    path.write_bytes(VARIANTS[variant])
    for _ in range(2):  # the second time, the faces are known
        points, faces = reader.frame(path)
        assert points.tolist() == [[0, 0, 0], [1.5, 0, 0], [1, 1, 0], [0, 1, -0.25], [7, 7, 7]]
        assert (faces.corners.tolist(), faces.sizes.tolist()) == ([0, 1, 2, 3, 2, 1, 0], [4, 3])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no vertices"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("1.5", "1,5").encode(), "line 2"),
        (CLEAN.replace("v 1 1 0", "v 1 1").encode(), "line 3"),
        (CLEAN.replace("v 1 1 0", "v ").encode(), "line 3"),
        (CLEAN[:-4].encode(), "line 7"),
        (CLEAN.replace("f 3", "f 9").encode(), "does not list"),
    ],
)
def test_a_damaged_file_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "bad.obj").write_bytes(content)
    with pytest.raises(RestrideError, match=cause) as refusal:
        ObjReader().frame(tmp_path / "bad.obj")
    assert "bad.obj" in str(refusal.value)


def test_uvs_colours_and_materials(tmp_path):
    (tmp_path / "a.obj").write_text(
        "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nvt 0.5 0.25\nvt 1\n"
        "usemtl Red hat\nf 1/2 2/1 3/-1\nusemtl Skin\nf 3 2 1\n"
    )
    look = read_look(tmp_path / "a.obj")
    assert look.uvs.tolist() == [[1, 0], [0.5, 0.25], [1, 0], [0, 0], [0, 0], [0, 0]]
    assert np.array_equal(look.colours, np.eye(3))
    assert (look.materials, look.face_materials.tolist()) == (("Red hat", "Skin"), [0, 1])


def folder_of(path, *names):
    for name in names:
        (path / name).touch()
    return path


def test_frames_come_in_number_order_and_gaps_are_told(tmp_path):
    names = ["t2_8.obj", "T2_9.OBJ", "t2_10.obj", "t2_13.obj"]
    listing = list_frames(folder_of(tmp_path, *names, "t2_8.mtl", "._t2_8.obj", ".DS_Store", "rest.obj"))
    assert [file.name for file in listing.files] == names
    assert "rest.obj" in listing.notes[0]
    assert "t2_10.obj and t2_13.obj" in listing.notes[1]


def test_an_even_step_is_no_gap(tmp_path):
    assert list_frames(folder_of(tmp_path, "0.ply", "5.ply", "10.ply")).notes == ()


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.mtl"], "no OBJ or PLY"),
        (["1.obj", "2.ply"], "both OBJ and PLY"),
        (["walk1.obj", "walk2.obj", "run1.obj", "run2.obj"], "more than one sequence"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, cause):
    with pytest.raises(RestrideError, match=cause):
        list_frames(folder_of(tmp_path, *names))


def test_faces_may_come_in_any_order_but_must_be_the_same():
    def faces(*corners):
        return Faces(4, np.array(corners), np.array([3, 3]))

    assert not faces(0, 1, 2, 0, 2, 3).difference(faces(2, 3, 0, 1, 2, 0))
    assert "other faces" in faces(0, 1, 2, 0, 2, 3).difference(faces(0, 1, 3, 1, 2, 3))


def test_the_size_limit_counts_the_clips_that_a_character_has():
    check_size("Take", 2000, 50_000)
    with pytest.raises(RestrideError, match="limit for that mesh is 3,000 frames"):
        check_size("Take", 2000, 50_000, held=1001)
