"""Folders of frames as people name them."""

import pytest

from restride.core.errors import RestrideError
from restride.core.formats.folders import list_frames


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
