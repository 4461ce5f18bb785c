"""Motion from one code."""

import numpy as np
import pytest

from restride.core.manifold.retrieval import plan_retrieval
from restride.core.steps import finish
from support import libraries
from support.animals import FLYER
from support.transfers import FPS, played, repertoire


@pytest.fixture
def dog(coded):
    return coded(repertoire("quadruped", ("Idle", "Walk", "Run")), {"Idle": 0, "Walk": 1, "Run": 2})


def test_the_code_is_played_at_the_frequency_even_if_another_was_recorded_at_it(dog):
    done = finish(plan_retrieval(dog, 2, 1 / dog.stats.stride, 3, FPS))
    assert played(done) == {"Run"}
    assert np.ptp(done.phase) == pytest.approx(3, abs=0.05)
    assert len(done.plan) == round(3 * dog.stats.stride * FPS) + 1


def test_a_code_with_no_strides_plays_at_its_own_pace(dog):
    done = finish(plan_retrieval(dog, 0, 9.0, 9, FPS))
    assert np.diff(done.plan.row[:, 0]) % done.plan.clips[0].last == pytest.approx(1)
    assert "own pace" in done.plan.warnings[0]


def test_a_code_with_a_beat_is_played_at_the_frequency(coded):
    body, clips = libraries.body_of(FLYER)
    flyer = coded(libraries.repertoire(body, clips.values()), {"Idle": 0, "Walk": 1, "Wings": 2})
    done = finish(plan_retrieval(flyer, 2, 2.0, 5, FPS))
    assert (played(done), done.plan.warnings) == ({"Wings"}, ())
    assert np.ptp(done.phase) == pytest.approx(5, abs=0.05)
