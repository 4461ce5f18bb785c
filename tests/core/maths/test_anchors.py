"""Finding a cue's place again on an edited curve."""

import numpy as np
import pytest

from restride.core.maths.anchors import DrawnLine


def line(*corners):
    """A poly curve."""
    corners, at = np.array(corners, float), np.linspace(0, len(corners) - 1, 120 * (len(corners) - 1) + 1)
    flat = [np.interp(at, np.arange(len(corners)), axis) for axis in corners.T]
    return DrawnLine(np.column_stack([*flat, 0 * at]), len(corners))


def place(before, share, after):
    return after.at([after.find(before.anchor(share))])[0, :2].tolist()


CORNER = line((0, 0), (4, 0), (4, 4))


def test_an_unchanged_curve_gives_the_very_share():
    anchor = CORNER.anchor(0.3137)
    assert CORNER.find(anchor._replace(point=anchor.point + 1e-6)) == 0.3137


@pytest.mark.parametrize(
    "edited",
    [
        line((0, 0), (4, 0), (9, 7)),
        line((-5, 0), (4, 0), (4, 4)),
        line((0, 0), (4, 0), (4, 4), (0, 9)),
        line((0, 0), (1, 0), (4, 0), (4, 4)),
    ],
    ids=["end moved", "start moved", "extended", "subdivided"],
)
def test_a_cue_stays_where_the_curve_still_passes(edited):
    assert place(CORNER, 0.25, edited) == pytest.approx([2, 0], abs=1e-6)


def test_a_cue_goes_with_the_part_that_is_moved_and_the_ends_keep_theirs():
    assert place(CORNER, 0.5, line((0, 0), (6, -2), (4, 4))) == pytest.approx([6, -2])
    assert place(CORNER, 1, line((0, 0), (4, 0), (4, 9))) == pytest.approx([4, 9])
    assert place(CORNER, 0, line((-3, 0), (4, 0), (4, 4))) == pytest.approx([-3, 0])


def test_a_cue_does_not_jump_as_the_curve_is_pulled_away():
    path = np.array(
        [place(CORNER, 0.5, line((0, 0), (4 + d, -d / 5), (4, 4))) for d in np.arange(0, 1, 0.005)]
    )
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.05


@pytest.mark.parametrize("share", [2 / 14, 12 / 14])
def test_at_a_crossing_a_cue_keeps_to_its_own_pass(share):
    """The second pass is a little nearer to the first one's point, and the first to the second's."""
    corners = [(0, 0), (4, 0), (4, 3), (2, 3)]
    before, after = line(*corners, (2, -2)), line(*np.add(corners, (0.01, 0.02)), (2.01, -3))
    assert after.find(before.anchor(share)) * 15 == pytest.approx(share * 14, abs=0.05)


def test_on_another_curve_a_cue_takes_the_nearest_place_or_far_away_its_share():
    assert place(CORNER, 0.25, line((-9, 0.7), (9, 0.7))) == pytest.approx([2, 0.7])
    assert place(CORNER, 0.25, line((20, 5), (28, 5))) == pytest.approx([22, 5])
