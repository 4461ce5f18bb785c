"""What names say about clips."""

import pytest

from restride.core.analysis.names import name_hints, names_a_fall, short_names


@pytest.mark.parametrize(
    ("name", "gait", "is_other"),
    [
        ("Armature|WalkCycle", "walk", False),
        ("rat_RUN.001", "run", False),
        ("Trot", "run", False),
        ("Standing", "idle", False),
        ("Gallop_Jump", "run", True),
        ("Death01", "", True),
        ("WalkToRun", "", False),
        ("Catwalk", "", False),
        ("歩く", "", False),
    ],
)
def test_a_name_is_read_word_by_word(name, gait, is_other):
    assert name_hints([name])[0][:2] == (gait, is_other)


@pytest.mark.parametrize(
    "names",
    [
        ["Walk_Loop", "Walking_B", "Stroll", "Walk_Tall", "Walk_Tall_Hurt"],
        ["Run", "Gallop", "Jog", "Trot", "Sprint"],
    ],
)
def test_the_plainest_name_has_the_fewest_extras(names):
    extras = [name_hints([name])[0].extras for name in names]
    assert extras[0] == 0
    assert extras == sorted(set(extras))


def test_the_characters_own_name_says_nothing():
    hints = name_hints(["Fly_Walk", "Fly_Run", "Fly_Idle", "Fly_Walk_Slow"])
    assert [(hint.is_other, hint.extras) for hint in hints] == [(False, 0)] * 3 + [(False, 1)]


def test_a_fall_is_named_by_a_whole_word():
    assert [names_a_fall(name) for name in ("Rat_Death", "FallBack", "Soldier", "Footfalls")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["Male1_A1_Stand", "Male1_A10_Walk"], ["A1_Stand", "A10_Walk"]),
        (["set_walk_normal_001", "set_run_active_001"], ["walk_normal", "run_active"]),
        (["Walk", "Wave"], ["Walk", "Wave"]),
        (["Walk", "Walk Back"], ["Walk", "Walk Back"]),
        (["Dog Walk"], ["Dog Walk"]),
        (["a_", "a_b"], ["a_", "a_b"]),
    ],
)
def test_a_short_name_is_the_words_that_differ(names, short):
    assert short_names(names) == short
