"""What counts as a fall, and what may follow one."""

import numpy as np
import pytest

from support import animals, libraries

MADE = animals.animal(animals.PERSON, Walk=animals.WALK)


def analysed(**clips):
    body, read = libraries.body_of(MADE.with_clips(**clips))
    return libraries.analysed(body, read.values(), [(name, name) for name in clips])


@pytest.mark.parametrize(
    ("name", "angle", "falls"),
    [("a", 1.57, True), ("bow", 0.95, False), ("death", 0.95, True), ("death", 0.3, False)],
)
def test_a_fall_ends_on_the_floor_or_low_with_a_name_that_says_so(name, angle, falls):
    found = analysed(**{name: animals.fall(MADE, angle)}).behaviours[name]
    assert found.falls == falls
    assert not (falls and found.pace)


def test_a_fall_leads_only_to_lying_or_getting_up():
    fall = animals.fall(MADE, frames=90)
    analysis = analysed(fall=fall, rise=fall[::-1])
    walk, down, up = analysis.nodes.first
    pairs = {
        (walk, down): True,
        (down + 35, up + 5): True,
        (down + 88, down + 70): True,
        (down + 88, walk): False,
        (down + 88, down + 25): False,
        (down + 40, down + 30): False,
    }
    assert analysis.behaviours.falls.allows(*np.array(list(pairs)).T).tolist() == list(pairs.values())
