"""Which limbs are legs, and which way is forwards, however the rig was made."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from support import animals, libraries
from support.animals import DOG, IDLE, PERSON, WALK, Shape

SHAPES = {
    "person": PERSON,
    "ape": Shape(arms=1.3),
    "bird": Shape(leg="hock", tail=1.0),
    "toy": Shape(leg="stiff", arms=0.6),
    "dog": DOG,
    "lizard": Shape(pairs=2, sprawl=0.6, tail=0.04),
    "centaur": Shape(pairs=2, arms=0.5),
    "beetle": Shape(pairs=3, sprawl=0.6),
    "spider": Shape(pairs=4, sprawl=0.8),
}
FAR_AWAY = animals.moved((animals.turn("z", 2.2) * [37, 37, 37, 1])[None, None], [50, -900, 4])[0, 0]
VARIANTS = {
    "as made": lambda made: made,
    "renamed": animals.renamed,
    "feet on the root": lambda made: animals.reparented(made, "foot"),
    "legs on the root": lambda made: animals.reparented(made, "thigh"),
    "other axes": animals.other_axes,
    "turned and scaled": lambda made: animals.placed(made, FAR_AWAY),
    "squat": lambda made: animals.placed(made, np.diag([1.3, 1.2, 0.75, 1])),
    "lanky": lambda made: animals.placed(made, np.diag([0.8, 0.8, 1.3, 1])),
}


def tops(made, body):
    return [made.bones[leg.chain[0]] for leg in body.anatomy.legs]


def thighs(shape):
    """Hind legs first, left before right."""
    return [f"thigh{pair}.{side}" for pair in range(shape.pairs) for side in "LR"]


# Stiff legs swing alike both ways, so only the custom of facing -Y tells a toy's front.
CASES = [case for case in product(SHAPES, VARIANTS) if case != ("toy", "turned and scaled")]


@pytest.mark.parametrize(("name", "variant"), CASES)
def test_the_legs_and_the_front_are_found(name, variant):
    shape = SHAPES[name]
    made = animals.animal(shape, a=WALK)
    body, clips = libraries.body_of(VARIANTS[variant](made))
    assert tops(made, body) == thighs(shape)
    track = clips["a"].track
    way = track.to_local(track.position[[-1] * len(track)])[0] / body.size
    assert way[0] > 0.6
    assert way[1] == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("name", ["person", "bird", "dog", "lizard", "beetle"])
def test_a_body_that_only_stands_has_the_legs_that_come_in_pairs(name, bare):
    made = animals.animal(SHAPES[name], a=IDLE)
    body, clips = libraries.body_of(animals.placed(made, animals.turn("z", 2.0)), bare=bare)
    assert tops(made, body) == thighs(SHAPES[name])
    assert np.cos(clips["a"].track.yaw[0] + np.pi / 2 - 2.0) > 0.99


def test_lying_about_in_most_clips_does_not_make_legs_of_the_arms():
    made = animals.animal(PERSON, a=WALK)
    lying = animals.fall(made)[-1:].repeat(40, axis=0)
    assert tops(made, libraries.body_of(made.with_clips(b=lying, c=lying))[0]) == thighs(PERSON)


def test_a_clip_that_walks_backwards_does_not_turn_the_body_round():
    made = animals.animal(PERSON, a=WALK, b=animals.RUN, c=replace(WALK, speed=-0.8))
    track = libraries.body_of(made)[1]["c"].track
    assert track.yaw == pytest.approx(-np.pi / 2, abs=0.02)
    assert track.position[-1, 1] == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("make", [animals.snake, animals.hopper])
def test_a_body_with_no_legs_stands_on_its_lowest_point(make):
    body, clips = libraries.body_of(make())
    assert not body.anatomy.legs
    assert body.underside(*clips.values()).min() == pytest.approx(0, abs=0.01)


def test_a_flyer_keeps_its_height_above_its_origin():
    made = animals.hopper()
    body, clips = libraries.body_of(made.with_clips(Hop=animals.moved(made.clips["Hop"], [0, 0, 0.7])))
    assert body.underside(clips["Hop"]).min() == pytest.approx(0.7, abs=0.01)


def test_bare_bones_that_lie_level_are_a_body_with_no_legs():
    body = libraries.body_of(animals.snake(), bare=True)[0]
    assert not body.anatomy.legs
    assert body.size == pytest.approx(2, rel=0.2)
