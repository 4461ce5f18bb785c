"""OBJ files as people save them."""

import pytest

from restride.core.errors import RestrideError
from restride.core.formats.objfile import ObjReader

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
