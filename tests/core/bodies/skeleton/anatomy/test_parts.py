"""Spine, neck, head, arms, tail and symmetry, with no names to go by."""

import pytest

from support import animals, libraries
from support.animals import DOG, PERSON, WALK, Shape

ARMS = [[f"{part}.{side}" for part in ("arm", "forearm", "hand")] for side in "LR"]
TAIL = ["tail0", "tail1", "tail2"]


@pytest.mark.parametrize(
    "variant", [animals.renamed, animals.other_axes, lambda made: animals.reparented(made, "foot")]
)
@pytest.mark.parametrize(
    ("shape", "arms", "tail"),
    [
        (PERSON, ARMS, []),
        (DOG, [], TAIL),
        (Shape(arms=0.7, tail=0.3), ARMS, TAIL),
        (Shape(3, sprawl=0.6), [], []),
    ],
)
def test_each_part_is_found(shape, arms, tail, variant):
    made = animals.animal(shape, a=WALK)
    body = libraries.body_of(variant(made))[0]

    def names(bones):
        return [made.bones[bone] for bone in bones]

    parts = body.parts
    assert [names(each) for each in (parts.spine, parts.neck, [parts.head])] == [
        ["hips", "chest"],
        ["neck"],
        ["head"],
    ]
    assert [names([*arm.upper, *arm.lower, arm.hand]) for arm in parts.arms] == arms
    assert names(parts.tail) == tail
    assert names(body.symmetry.partners) == [name.translate(str.maketrans("LR", "RL")) for name in made.bones]
