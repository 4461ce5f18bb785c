"""What the codes add to a transfer."""

from dataclasses import replace

import pytest

from restride.core.manifold.learned import LearnedOptions, plan_learned_transfer
from restride.core.motion.course import Course
from restride.core.steps import finish
from support import libraries
from support.transfers import FPS, played, repertoire


@pytest.fixture
def transfer(coded):
    """Of a walk with the given code, to a dog whose two equal walks have the codes 0 and 1."""
    body, clips = libraries.skeleton("quadruped")
    dog = libraries.repertoire(body, [clips["Walk"], replace(clips["Walk"], name="Twin")])

    def run(code, **options):
        source, target = (
            coded(repertoire("biped", ("Walk",)), {"Walk": code}),
            coded(dog, {"Walk": 0, "Twin": 1}),
        )
        course = Course(body.size, FPS)
        return finish(
            plan_learned_transfer(source, source.clips[0], target, course, LearnedOptions(**options))
        )

    return run


def test_the_code_decides_between_equal_clips_unless_its_weight_is_zero(transfer):
    assert (played(transfer(0)), played(transfer(1))) == ({"Walk"}, {"Twin"})
    assert played(transfer(1, code_weight=0)) == played(transfer(0, code_weight=0))


def test_a_code_that_the_target_lacks_is_named(transfer):
    assert transfer(0).plan.warnings == ()
    [warning] = transfer(2).plan.warnings
    assert warning.endswith("where the target has no motion (code 2).")
