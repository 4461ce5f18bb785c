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


NUMBERED = {
    "shortest seconds": [f"{round(frame / 25, 3)}" for frame in range(24)],
    "seconds, whole ones without a point": [f"t_{frame / 24:g}s" for frame in range(60)],
    "seconds rounded to hundredths": [f"{frame / 60:.2f}" for frame in range(70)],
    "seconds with a comma": [f"{frame / 25:g}".replace(".", ",") for frame in range(30)],
    "seconds with an exponent": [f"{frame * 2e-5:g}" for frame in range(12)],
    "seconds through zero": [f"walk{frame / 25:g}" for frame in range(-30, 9)],
    "rounded milliseconds": [f"{round(frame * 1000 / 30)}" for frame in range(20)],
    "a dot after a version": [f"walk_v2.{frame}" for frame in range(1, 25)],
    "a dot after a version, on odd frames": [f"v2.{frame}" for frame in range(1, 15, 2)],
    "a dot before padded numbers": [f"take1.{frame:03}" for frame in range(995, 1005)],
    "signs alone": [f"{frame}" for frame in range(-12, 12)],
    "signs after a word": [f"walk{frame}" for frame in range(-12, 12)],
    "one sign after a word": [f"walk{frame}" for frame in range(-1, 12)],
    "padded signs": [f"walk_{frame:04}" for frame in range(-12, 12)],
    "hyphens": [f"walk-{frame}" for frame in range(12)],
    "hyphens in a date": [f"2024-05-17-{frame:03}" for frame in range(1, 12)],
    "hyphens and then signs": [f"walk-{frame}" for frame in range(-12, 12)],
    "hyphens before seconds": [f"walk-{frame / 25:g}" for frame in range(30)],
}


@pytest.mark.parametrize("stems", NUMBERED.values(), ids=NUMBERED)
def test_every_numbering_keeps_its_order_and_shows_its_gaps(tmp_path, stems):
    names = [f"{stem}.obj" for stem in stems]
    listing = list_frames(folder_of(tmp_path, *names))
    assert ([file.name for file in listing.files], listing.notes) == (names, ())
    for name in names[2:4]:
        (tmp_path / name).unlink()
    listing = list_frames(tmp_path)
    assert [file.name for file in listing.files] == names[:2] + names[4:]
    assert f"{names[1]} and {names[4]}." in listing.notes[0]


def test_a_sequence_that_is_all_negative_says_so(tmp_path):
    names = ["a_-10.ply", "a_-9.ply", "a_-8.ply"]
    listing = list_frames(folder_of(tmp_path, *names))
    assert [file.name for file in listing.files] == names
    assert "a_-10.ply comes first" in listing.notes[0]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.mtl"], "no OBJ or PLY"),
        (["1.obj", "2.ply"], "both OBJ and PLY"),
        (["walk1.obj", "walk2.obj", "run1.obj", "run2.obj"], "more than one sequence"),
        (["a-1.obj", "a-2.obj", "b-1.obj", "b-2.obj"], "more than one sequence"),
    ],
)
def test_an_unclear_folder_is_refused(tmp_path, names, cause):
    with pytest.raises(RestrideError, match=cause):
        list_frames(folder_of(tmp_path, *names))
