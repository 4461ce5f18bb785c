"""One foot's corrections, on a walk whose plants are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from restride.core.adjust.bending import bend
from restride.core.adjust.footing import hold_still
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import norm, turned
from restride.core.maths.signals import runs
from restride.core.motion.body import bearing_steps
from restride.core.motion.course import Course
from restride.core.path.editing import Fitting, along, split
from support import paper, weight

WALK = paper.walk()
PLAN, SOLE, PLANTED = paper.plan(WALK), WALK.soles[:, 0], WALK.planted[:, 0]
ON_THE_TOE = np.tile([1.0, 0, 0], (len(PLAN), 1))
DRIFT = np.linspace(0, 1, len(PLAN))[:, None, None] * [0.8, 0.3, 0]


def held(sole, plan=PLAN, **options):
    return hold_still(plan, sole, ON_THE_TOE, PLANTED, 1.0, **options).moved(sole)


def test_a_foot_that_stands_still_is_left_alone():
    assert held(SOLE) == pytest.approx(SOLE, abs=1e-9)


def test_a_sliding_foot_is_held_at_the_middle_of_its_slide():
    sliding = SOLE + DRIFT
    for start, stop in runs(PLANTED):
        middle = sliding[start:stop].mean(axis=0)
        assert np.abs(held(sliding)[start:stop] - middle).max() < 1e-9


def test_the_correction_fades_through_the_swing_without_a_jump():
    correction = (held(SOLE + DRIFT) - SOLE - DRIFT)[:, 0]
    assert norm(np.diff(correction, axis=0)).max() < 0.35 * norm(correction).max()


def test_a_pinned_frame_keeps_its_place_and_the_plant_joins_it():
    start, stop = runs(PLANTED)[1]
    sole = held(SOLE + DRIFT, replace(PLAN, pinned=np.arange(len(PLAN)) == start + 2))
    assert np.abs(sole[start:stop] - (SOLE + DRIFT)[start + 2]).max() < 1e-9


def test_a_planted_foot_does_not_turn_with_the_path():
    turn = np.linspace(0, 2, len(PLAN))
    sole = held(SOLE[:, :1] + turned(SOLE - SOLE[:, :1], turn[:, None]), replace(PLAN, turn=turn))
    for start, stop in runs(PLANTED):
        assert np.ptp(sole[start:stop], axis=0).max() < 1e-9


@given(paper.generators)
def test_no_foot_stays_under_the_floor(random):
    sunk = SOLE - [0, 0, 1] * random.uniform(0, 0.1, (len(PLAN), 1, 1))
    assert held(sunk)[..., 2].min() > -1e-9


def test_a_planted_foot_that_hovers_is_set_down():
    assert held(SOLE + [0, 0, 0.05], rests_at=0.0)[PLANTED, :, 2] == pytest.approx(0, abs=1e-9)


def test_a_planted_foot_lies_on_a_slope():
    sloping = PLAN.raised(0.3 * PLAN.track.position[:, 0])
    plan = replace(sloping, slope=np.tile([0.3, 0], (len(PLAN), 1)))
    sole = held(SOLE + plan.lift[:, None, None] * [0, 0, 1], plan)[PLANTED]
    assert sole[..., 2] == pytest.approx(0.3 * sole[..., 0], abs=1e-6)


def test_rolling_from_heel_to_toe_is_not_a_step():
    sole = np.zeros((4, 2, 3))
    sole[:, 0, 0], sole[:, 1, 0] = [0, 0, 0, 0.05], [0.15, 0.2, 0.2, 0.2]  # heel, toe
    bearing = np.array([[1, 0], [1, 0], [0, 1], [0, 1.0]])
    assert not bearing_steps(sole, bearing).any()
    assert bearing_steps(sole, bearing[::-1])[:, 0] == pytest.approx([0.05, 0, 0.05])


def test_shorter_strides_shorten_the_swing_and_lower_only_a_high_one():
    def swing(lift):
        made = paper.walk(lift=lift)
        source = split(paper.plan(made), 1, Fitting())
        path = make_path(weight.polyline((0, 0), (2.4, 0)), 1)
        plan = bend(along(source, path, source.distance / 2), Course(1, 30))
        sole = plan.track.to_world(paper.clip(made).poses[:, 0])
        footing = hold_still(plan, sole, ON_THE_TOE, PLANTED, 1.0)
        toe = plan.track.to_local(footing.moved(sole))[30:-30, 0]
        return np.ptp(toe[:, 0]), toe[:, 2].max() / lift

    recorded = np.ptp(paper.clip().feet[:, 0, 0])
    assert swing(0.04) == pytest.approx((recorded / 2, 1), rel=0.03)
    assert swing(0.5)[1] == pytest.approx(0.79, abs=0.02)
