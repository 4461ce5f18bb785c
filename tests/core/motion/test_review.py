"""Each fault that is put into a good performance gets its own warning, and no other."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.adjust.pipeline import adjust
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.motion.review import review
from restride.core.path.editing import Fitting
from restride.core.path.following import follow
from restride.core.steps import finish
from support import animals, libraries, searches

PERSON = animals.animal(animals.PERSON, a=animals.WALK)
HEIGHT = 2.05


def performed(made, bare=False):
    body, clips = libraries.body_of(made, bare=bare)
    course = Course(body.size, 30, path=make_path(searches.winding(8, 0.4), body.size))
    plan = adjust(finish(follow(body, clips["a"], course, "FILL", Fitting())).plan, course)
    return body, finish(body.perform(plan, lock_feet=True))


@cache
def good():
    return performed(PERSON)


def warnings(body, performance):
    return [trouble.message for trouble in review(body, performance, 101)]


def shifted(offsets, bones=slice(None), frames=slice(None)):
    """The warnings, with these bones moved in the track's space."""
    body, performance = good()
    heads = performance.frames.heads.copy()
    heads[frames, bones] += np.array(offsets, np.float32)
    return warnings(body, replace(performance, frames=replace(performance.frames, heads=heads)))


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("shape", [animals.PERSON, animals.DOG], ids=["person", "dog"])
def test_a_good_walk_has_no_warning(shape, bare):
    assert warnings(*performed(animals.animal(shape, a=animals.WALK), bare)) == []


def test_faults_that_nobody_would_see_have_none():
    assert shifted([0, 0, 0.015 * HEIGHT]) == shifted([0, 0, -0.015 * HEIGHT]) == []


def test_depth_and_hover_are_given_with_their_size():
    (sinks,), (hovers,) = shifted([0, 0, -0.08]), shifted([0, 0, 0.08])
    assert sinks.startswith("The body is 0.08")
    assert hovers.startswith("The body hovers 0.0")
    assert "Floor" in sinks
    assert "Floor" in hovers


@pytest.mark.parametrize(("share", "count"), [(0.05, 0), (0.15, 1)])
def test_skating_is_a_share_of_the_speed(share, count):
    frames = np.arange(len(good()[1].plan))
    to_and_fro = np.abs(frames % 20 - 10) * share * animals.WALK.speed / 30
    found = shifted(to_and_fro[:, None, None] * [1, 0, 0])
    assert [each.startswith("The feet skate at 1") for each in found] == [True] * count


def test_a_crouch_is_told_from_the_clips_own_height():
    upper = [bone for bone, name in enumerate(PERSON.bones) if not name.startswith(("foot", "shin"))]
    assert shifted([0, 0, -0.07], upper) == []
    (crouches,) = shifted([0, 0, -0.2], upper)
    assert crouches.startswith("The body crouches by 1")


def test_a_pop_is_given_with_its_frame_in_the_scene():
    (pops,) = shifted([0.12, 0, 0], PERSON.bones.index("head"), 50)
    assert pops.startswith("The pose pops at frame 151")


def test_a_foot_that_hardly_steps_or_stands_in_the_air_limps():
    body, performance = good()
    clip = performance.plan.clips[0]
    short = replace(clip, feet=clip.feet * [[0.3, 1, 1], [1, 1, 1]])
    assert (
        "Foot 0 hardly steps"
        in warnings(body, replace(performance, plan=replace(performance.plan, clips=(short,))))[-1]
    )
    raised = performance.soles + np.array([[0, 0, 0.2], [0, 0, 0]])[:, None]
    assert warnings(body, replace(performance, soles=raised))[0].startswith(
        "One foot stands 0.2 units higher"
    )
