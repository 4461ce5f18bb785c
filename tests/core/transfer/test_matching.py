"""The untrained phase and the matcher, on the sample bodies."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.adjust.pipeline import adjust
from restride.core.errors import RestrideError
from restride.core.maths.signals import runs
from restride.core.motion.course import Course
from restride.core.motion.route import as_recorded
from restride.core.steps import finish
from restride.core.transfer.costs import FASTEST, SLOWEST
from restride.core.transfer.footfalls import peaks, rising, stride_phase
from restride.core.transfer.planning import TransferOptions, plan_transfer
from restride.core.transfer.tempo import CHANGE, _cheapest_sequence
from support import libraries, measures
from support.libraries import skeleton

FPS = 30


@cache
def repertoire(kind, names=None, scale=1.0, pace=1.0):
    body, clips = skeleton(kind, scale)
    chosen = [
        replace(clip, fps=clip.fps * pace) for name, clip in clips.items() if not names or name in names
    ]
    return libraries.repertoire(body, chosen)


def clip_of(source, name):
    return next(clip for clip in source.clips if clip.name == name)


def transfer(source, name, target, **wishes):
    course = Course(target.body.size, FPS)
    done = finish(plan_transfer(source, clip_of(source, name), target, course, TransferOptions(**wishes)))
    return replace(done, plan=adjust(done.plan, course))


def rates(plan):
    own = np.array([clip.fps for clip in plan.clips])[plan.clip[1:]]
    return (np.diff(plan.row, axis=0) * FPS / own)[np.diff(plan.piece) == 0]


def landings(plan, foot=0):
    starts = runs(plan.contacts()[:, foot])[:, 0]
    return starts[starts > 0]


@given(st.lists(st.floats(14, 34), min_size=3, max_size=8))
def test_the_phase_is_whole_at_every_footfall_however_the_tempo_changes(periods):
    falls = 10 + np.cumsum([0, *periods])
    samples = np.arange(int(falls[-1]) + 10)
    truth = np.interp(samples, [falls[0] - 20, *falls, falls[-1] + 20], np.arange(len(falls) + 2))
    phase = stride_phase(0.3 * np.cos(2 * np.pi * truth)[:, None], samples >= 0, 24)
    found = np.interp(falls, samples, phase)
    assert found - np.rint(found[0]) == pytest.approx(np.arange(len(falls)), abs=0.03)


@given(st.integers(0, 2**31))
def test_the_phase_rises_on_any_signal(seed):
    random = np.random.default_rng(seed)
    count = random.integers(3, 200)
    going = np.repeat(random.random(count) < 0.6, random.integers(1, 20))[:count]
    phase = stride_phase(random.normal(0, 0.1, (count, random.integers(1, 5))).cumsum(axis=0), going, 24)
    assert np.isfinite(phase).all()
    assert (np.diff(phase) > 0).all()


def test_jitter_is_no_footfall_and_a_rising_phase_is_left_alone():
    assert not len(peaks(0.01 * np.sin(np.arange(100.0))))
    assert rising(np.arange(5.0)) == pytest.approx(np.arange(5.0))


@given(st.integers(0, 2**31))
def test_the_sequence_of_ratios_is_the_cheapest_of_all(seed):
    costs = 3 * np.random.default_rng(seed).random((5, 3))
    every = np.indices([3] * 5).reshape(5, -1).T
    totals = costs[np.arange(5), every].sum(axis=1) + CHANGE * (np.diff(every) != 0).sum(axis=1)
    assert _cheapest_sequence(costs) == every[totals.argmin()].tolist()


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


@pytest.mark.parametrize(("source_pace", "target_pace", "strides"), [(0.7, 1, 2), (0.7, 2, 3), (3, 0.7, 0.5)])
def test_tempos_far_apart_take_whole_numbers_of_strides(source_pace, target_pace, strides):
    source = repertoire("biped", ("Walk",), pace=source_pace)
    target = repertoire("quadruped", ("Walk",), pace=target_pace)
    done = transfer(source, "Walk", target)
    assert np.ptp(done.phase) == pytest.approx(4 * strides, abs=0.1)
    assert any("of the source's" in warning for warning in done.plan.warnings)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_the_unit_scale_changes_nothing(scale):
    usual = transfer(repertoire("biped"), "Start and Stop", repertoire("quadruped")).plan
    source, target = repertoire("biped", scale=scale), repertoire("quadruped", scale=scale)
    scaled = transfer(source, "Start and Stop", target).plan
    assert scaled.feet() / scale == pytest.approx(usual.feet(), abs=2e-3)


def test_a_standing_source_never_gets_a_crouch_though_the_library_is_mostly_that():
    done = transfer(repertoire("quadruped"), "Idle", repertoire("biped", ("Crouch", "Wave", "Walk", "Idle")))
    assert {clip.name for clip in done.plan.clips} == {"Idle"}
    assert done.plan.warnings == ()


def test_the_plain_stand_wins_over_the_commoner_ones_that_hold_something():
    body, clips = skeleton("biped")
    idle, wave = clips["Idle"], clips["Wave"]
    raised = wave.poses[wave.last // 2] - wave.poses[0]
    holding = [replace(idle, name=f"Holding {n}", poses=idle.poses + 0.1 * n * raised) for n in (6, 7, 8, 9)]
    target = libraries.repertoire(body, [*holding, idle, clips["Walk"]])
    oddness = {clip.name: own.oddness.mean() for clip, own in target.gaits.items() if clip.name != "Walk"}
    assert oddness.pop("Idle") + 0.03 < min(oddness.values())
    assert {clip.name for clip in transfer(repertoire("quadruped"), "Idle", target).plan.clips} == {"Idle"}


def test_a_giant_stands_through_a_path_that_is_far_shorter_than_its_step():
    done = transfer(repertoire("biped"), "Start and Stop", repertoire("quadruped", scale=100), travel="SAME")
    assert not done.going.any()
    assert "same units" in done.plan.warnings[0]


def test_labels_choose_how_the_target_stands():
    body, clips = skeleton("biped")
    target = libraries.repertoire(
        body,
        list(clips.values()),
        [("Crouch", "idle"), *((name, "busy") for name in ("Idle", "Wave", "Start and Stop"))],
    )
    assert {clip.name for clip in transfer(repertoire("quadruped"), "Idle", target).plan.clips} == {"Crouch"}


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


def test_a_target_that_cannot_travel_is_refused():
    with pytest.raises(RestrideError, match="none of the target's clips"):
        transfer(repertoire("biped"), "Walk", repertoire("quadruped", ("Idle",)))


def test_a_target_that_only_walks_forwards_turns_round_for_a_source_that_backs_away():
    body, clips = skeleton("biped")
    walk = clips["Start and Stop"]
    backwards = replace(
        walk,
        track=walk.track[::-1],
        poses=walk.poses[::-1],
        feet=walk.feet[::-1],
        contacts=walk.contacts[::-1],
    )
    done = transfer(
        (libraries.repertoire(body, [backwards, clips["Walk"]])), walk.name, repertoire("quadruped")
    )
    track = done.plan.track
    assert (
        track[len(track) // 2 :].to_local(track.position[[-1]].repeat(len(track) - len(track) // 2, 0))[0, 0]
        > 0.5
    )
    assert any("backwards" in warning for warning in done.plan.warnings)


def test_a_body_with_no_feet_keeps_time_by_its_sway():
    body, clips = skeleton("quadruped")
    footless = [
        replace(clip, feet=clip.feet[:, :0], contacts=clip.contacts[:, :0]) for clip in clips.values()
    ]
    target = libraries.repertoire(body, footless)
    assert target.habits.stride == pytest.approx(20 / 30, abs=0.02)
    assert np.ptp(transfer(repertoire("biped"), "Walk", target).phase) == pytest.approx(4, abs=0.1)
