"""Each term decides a choice. A decoy comes first among the clips, so that it would win a tie."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.analysis.gaits import Gait
from restride.core.steps import finish
from restride.core.transfer.costs import gait_cost, manner_cost, travel_cost
from restride.core.transfer.database import make_database
from restride.core.transfer.matching import MatchQuery, match
from support import libraries
from support.libraries import skeleton
from support.transfers import backwards, clip_of, holding, played, repertoire, transfer


def test_a_turn_is_answered_with_a_turn_and_needs_little_bending():
    done = transfer(repertoire("biped"), "Turn Left", repertoire("quadruped"))
    assert "Turn Left" in played(done)
    assert np.degrees(np.ptp(done.plan.turn)) < 30


def test_backward_steps_are_answered_with_backward_steps():
    body, clips = skeleton("biped")
    person = libraries.repertoire(body, [clips["Walk"], backwards(clips["Walk"])])
    # The dog's two walks have one speed and one mean pose.
    body, clips = skeleton("quadruped")
    dog = libraries.repertoire(body, [clips["Walk"], backwards(clips["Walk"])], [("Backwards", "walk")])
    assert [played(transfer(person, name, dog)) for name in ("Walk", "Backwards")] == [
        {"Walk"},
        {"Backwards"},
    ]


def phase_track(name, **traits):
    """The sample person's, with these traits at the given value throughout."""
    person = repertoire("biped")
    own = finish(person.phase_track(clip_of(person, name)))
    changed = {key: np.full(len(own.phase), value) for key, value in traits.items()}
    return replace(own, traits=replace(own.traits, **changed))


def owners(source, candidates, cost=lambda own, rate, wanted: 0 * own.speed):
    """The index of the candidate that each period of the phase track `source` is answered with."""
    person = repertoire("biped")
    database = finish(make_database(person.body, person.stats.stride, candidates))

    def query_cost(frames, places, rate):
        return cost(database.traits[places], rate, source.traits[frames])

    query = MatchQuery(source.sample_rate, source.phase, source.traits.going, database.stride, query_cost)
    return database.owner_at(np.array([each.start for each in finish(match(query, database))])).tolist()


@pytest.mark.parametrize(
    ("name", "wanted", "decoy"),
    [
        pytest.param("Walk", {"speed": 1.3}, {"speed": 1.0}, id="too slow"),
        pytest.param("Walk", {"speed": 1.3}, {"speed": 1.6}, id="too fast"),
        pytest.param("Walk", {"style_distance": 0.0}, {"style_distance": 0.1}, id="odd style"),
        pytest.param("Walk", {"plant": 0.2}, {"plant": 0.1}, id="fleeting plants"),
        pytest.param("Idle", {"lowered": 0.0}, {"lowered": 0.1}, id="crouching unasked"),
        pytest.param("Idle", {"raised": 0.0}, {"raised": 0.1}, id="reaching unasked"),
        pytest.param("Idle", {"lowered": 0.3}, {"lowered": 0.0}, id="staying up"),
        pytest.param("Idle", {"restlessness": 0.1}, {"restlessness": 0.5}, id="restless"),
        pytest.param("Idle", {"restlessness": 0.1}, {"restlessness": 0.0}, id="frozen"),
    ],
)
def test_of_two_clips_that_differ_in_one_trait_the_one_like_the_source_wins(name, wanted, decoy):
    source = phase_track(name, **wanted)

    def cost(own, rate, theirs):
        return travel_cost(own, rate, theirs, 1.0) + manner_cost(own, theirs, 1.0)

    chosen = owners(source, [phase_track(name, **decoy), source], cost)
    assert set(chosen) == {1}


def test_a_walk_is_answered_with_a_walk():
    source, decoy = phase_track("Walk"), phase_track("Walk", gait=Gait.RUN)
    assert set(owners(source, [decoy, source], lambda own, _, wanted: gait_cost(own, 1, wanted, 1))) == {1}


def test_a_brisk_walk_is_answered_with_a_brisk_walk_and_not_a_stroll_played_faster():
    body, clips = skeleton("biped")
    stroll = clips["Walk"]
    brisk = replace(stroll, name="Brisk", fps=1.3 * stroll.fps)
    # The target is quicker at everything: its stroll has the tempo and the speed of the source's brisk walk.
    source = libraries.repertoire(body, [stroll, stroll, brisk])
    target = libraries.repertoire(body, [replace(clip, fps=1.3 * clip.fps) for clip in source.clips])
    assert played(transfer(source, "Brisk", target)) == {"Brisk"}


def test_a_stride_that_keeps_time_only_at_its_ends_loses():
    source = phase_track("Walk")
    limping = replace(source, phase=source.phase + 0.2 * np.sin(np.pi * source.phase) ** 2)
    assert set(owners(source, [limping, source])) == {1}


def test_a_stride_that_needs_no_retiming_wins():
    source = phase_track("Walk")
    quicker = replace(source, clip=replace(source.clip, fps=1.3 * source.clip.fps))
    assert set(owners(source, [quicker, source])) == {1}


@pytest.mark.parametrize(("gain", "clips"), [(0.05, 1), (1.0, 2)])
def test_a_cut_between_equal_poses_is_made_only_for_a_real_gain(gain, clips):
    candidates = [phase_track("Walk", raised=value) for value in (0.0, 1.0)]
    chosen = owners(
        raised_half_way(), candidates, lambda own, _, wanted: gain * (own.raised != wanted.raised)
    )
    assert len(set(chosen)) == clips


def raised_half_way():
    walk = phase_track("Walk", raised=0.0)
    walk.traits.raised[len(walk.phase) // 2 :] = 1
    return walk


def test_a_cut_goes_to_the_nearest_pose():
    before, after = phase_track("Walk", raised=0.0), phase_track("Walk", raised=1.0)
    far = replace(after, clip=holding(after.clip, 0.5))
    chosen = owners(
        raised_half_way(), [before, far, after], lambda own, _, wanted: 9.0 * (own.raised != wanted.raised)
    )
    assert (chosen[0], chosen[-1]) == (0, 2)
