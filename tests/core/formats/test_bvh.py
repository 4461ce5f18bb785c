"""The BVH reader, on a two-joint file whose answer can be worked out on paper."""

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.formats.bvh import read_bvh

FILE = """HIERARCHY
ROOT hips
{{
  OFFSET 0 0 0
  CHANNELS {channels}
  JOINT head
  {{
    OFFSET 0 2 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {{
      OFFSET 0 1 0
    }}
  }}
}}
MOTION
Frames: 2
{rate}
{rows}
"""
CHANNELS = "6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
SCALED = "9 Xposition Yposition Zposition Xscale Yscale Zscale Zrotation Xrotation Yrotation"
# On the second frame the hips have moved 1 along X, and turned a quarter about Z.
ROWS = ("0 5 0  0 0 0  0 0 0", "1 5 0  90 0 0  0 0 0")
HEADS = np.array([[[0, 5, 0], [0, 7, 0]], [[1, 5, 0], [-1, 5, 0]]])


@pytest.fixture
def write(tmp_path):
    def write(channels=CHANNELS, rate="Frame Time: 0.0083333", rows=ROWS):
        path = tmp_path / "nod.bvh"
        path.write_text(FILE.format(channels=channels, rate=rate, rows="\n".join(rows)), encoding="utf-8")
        return path

    return write


def heads(bvh):
    return bvh.matrices(slice(None))[..., :3, 3]


def test_a_plain_file_has_its_own_rate_and_no_notes(write):
    bvh = read_bvh(write(), assumed_fps=25)
    assert heads(bvh) == pytest.approx(HEADS)
    assert (bvh.joints, bvh.fps, bvh.notes) == (("hips", "head"), 120, ())


@pytest.mark.parametrize(
    ("scale", "notes"),
    [("1 1 1", ()), ("1 3 1", ("'nod' scales 1 of its joints, first 'hips'. Scale is left out.",))],
)
def test_scale_channels_are_left_out_with_a_note_if_that_changes_the_motion(write, scale, notes):
    bvh = read_bvh(write(SCALED, rows=("0 5 0  1 1 1  0 0 0  0 0 0", f"1 5 0  {scale}  90 0 0  0 0 0")))
    assert bvh.matrices(slice(None)) == pytest.approx(read_bvh(write()).matrices(slice(None)))
    assert bvh.notes == notes


@pytest.mark.parametrize(
    ("endings", "words"),
    [
        ((" 7", " 7"), "in 2 of its rows, first on line 19"),
        (("", " 7 ;"), "in 1 of its rows, first on line 20"),
    ],
)
def test_spare_values_at_the_end_of_a_row_are_left_out_with_a_note(write, endings, words):
    bvh = read_bvh(write(rows=[row + ending for row, ending in zip(ROWS, endings, strict=True)]))
    assert heads(bvh) == pytest.approx(HEADS)
    [note] = bvh.notes
    assert words in note


@pytest.mark.parametrize("rate", ["Frame Time: 0", "Frame Time:\t0.000000", "Frame Time:", ""])
def test_a_missing_rate_is_assumed_with_a_note(write, rate):
    path = write(rate=rate)
    for bvh, fps in ((read_bvh(path), 30), (read_bvh(path, assumed_fps=60), 60)):
        assert heads(bvh) == pytest.approx(HEADS)
        assert bvh.fps == fps
        [note] = bvh.notes
        assert f"{fps} fps is assumed" in note


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rate": "Frame Time: -0.03"}, "frame time is -0.03"),
        ({"rate": "Frame Time: nan"}, "frame time is nan"),
        ({"rate": "", "rows": ()}, "no frames"),
        ({"rows": ("0 5 0", ROWS[1])}, "line 19 has 3 values for 9 channels"),
        ({"rows": (ROWS[0], "1 5")}, "line 20 .* cut off"),
        ({"channels": CHANNELS.replace("Yrotation", "Ytwist")}, "'Ytwist' is not a"),
    ],
)
def test_what_would_need_a_guess_at_the_motion_is_refused_by_name_and_cause(write, change, cause):
    with pytest.raises(RestrideError, match=rf"nod\.bvh.*{cause}"):
        read_bvh(write(**change))
