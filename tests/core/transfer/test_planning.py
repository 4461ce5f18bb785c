"""Whole transfers between the sample bodies."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.errors import RestrideError
from restride.core.maths.signals import runs
from restride.core.motion.route import as_recorded
from restride.core.transfer.costs import FASTEST, SLOWEST
from support.transfers import FPS, clip_of, repertoire, transfer


def rates(plan):
    own = np.array([clip.fps for clip in plan.clips])[plan.clip[1:]]
    return (np.diff(plan.row, axis=0) * FPS / own)[np.diff(plan.piece) == 0]


def landings(plan, foot=0):
    starts = runs(plan.contacts()[:, foot])[:, 0]
    return starts[starts > 0]


@pytest.mark.parametrize("name", ["Start and Stop", "Walk to Run", "Turn Left"])
def test_left_lands_with_left_unless_the_sides_are_swapped(name):
    person, dog = repertoire("biped"), repertoire("quadruped")
    recorded = as_recorded(clip_of(person, name), FPS)
    for swapped in (False, True):
        ours = landings(transfer(person, name, dog, swap_sides=swapped).plan)
        theirs = landings(recorded, foot=int(swapped))
        assert np.median(np.abs(ours[:, None] - theirs).min(axis=0)) <= 2.5


@given(
    st.floats(0.35, 3),
    st.sampled_from(["Start and Stop", "Walk to Run"]),
    st.sampled_from(["SCALED", "SAME"]),
)
def test_at_any_tempo_the_target_is_never_in_slow_motion_and_ends_with_the_source(pace, name, travel):
    person, dog = repertoire("biped", pace=round(pace, 1)), repertoire("quadruped")
    plan, recorded = (
        transfer(person, name, dog, travel=travel).plan,
        as_recorded(clip_of(person, name), FPS),
    )
    assert len(plan) == len(recorded)
    assert SLOWEST - 1e-6 <= rates(plan).min() <= rates(plan).max() <= FASTEST + 1e-6
    scale = dog.body.size / person.body.size if travel == "SCALED" else 1
    gone = [each.track.position[-1, :2] - each.track.position[0, :2] for each in (plan, recorded)]
    assert np.linalg.norm(gone[0] - scale * gone[1]) < 0.2 * dog.body.size


@pytest.mark.parametrize("scale", [0.01, 100])
def test_the_unit_scale_changes_nothing(scale):
    usual = transfer(repertoire("biped"), "Start and Stop", repertoire("quadruped")).plan
    source, target = repertoire("biped", scale=scale), repertoire("quadruped", scale=scale)
    scaled = transfer(source, "Start and Stop", target).plan
    assert scaled.feet() / scale == pytest.approx(usual.feet(), abs=2e-3)


def test_a_giant_stands_through_a_path_that_is_far_shorter_than_its_step():
    done = transfer(repertoire("biped"), "Start and Stop", repertoire("quadruped", scale=100), travel="SAME")
    assert not done.going.any()
    assert "same units" in done.plan.warnings[0]


def test_a_target_that_cannot_travel_is_refused():
    with pytest.raises(RestrideError, match="none of the target's clips"):
        transfer(repertoire("biped"), "Walk", repertoire("quadruped", ("Idle",)))
