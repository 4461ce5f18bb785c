"""Warnings about motion that the target lacks."""

from restride.core.steps import finish
from support import measures
from support.transfers import FPS, repertoire, transfer


def test_one_clip_is_enough_and_what_it_lacks_is_said():
    person, dog = repertoire("biped"), repertoire("quadruped", ("Walk",))
    done = transfer(person, "Start and Stop", dog)
    assert any("holds one pose" in warning for warning in done.plan.warnings)
    performed = finish(dog.body.perform(done.plan, lock_feet=True))
    assert measures.ground_speed(performed.feet[-10:], FPS).max() < 0.06 * dog.body.size
    assert any(
        "no clip in which it runs" in warning for warning in transfer(person, "Run", dog).plan.warnings
    )
    assert any("low down" in warning for warning in transfer(person, "Crouch", dog).plan.warnings)
