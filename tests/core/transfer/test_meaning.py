"""Postures, leaps, restlessness and pairs, between the sample bodies."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.analysis.acts.postures import PostureKind
from restride.core.maths.signals import runs
from restride.core.motion.clip import Track
from restride.core.steps import finish
from restride.core.transfer.meaning.wants import Pair
from restride.core.transfer.repertoire import Repertoire
from restride.core.transfer.shots import read_shot
from support import libraries
from support.acts import cast, joined, leaping, lying, part
from support.transfers import FPS, backwards, clip_of, played, repertoire, transfer


def heights(done, body):
    """(frames,): of the hips, in body sizes."""
    return body.posed_points(finish(body.perform(done.plan, lock_feet=True)))[:, 0, 2] / body.size


def postures_of(kind, clip):
    own = cast(kind, clip)
    return set(own.styles[own.clips[-1]].posture)


def test_postures_are_judged_for_each_body_and_need_no_names():
    crouch = replace(libraries.skeleton("biped")[1]["Crouch"], name="Take 1")
    assert postures_of("biped", crouch) == {PostureKind.STAND, PostureKind.SIT}
    for kind in ("biped", "quadruped"):
        assert postures_of(kind, lying(kind, 1, 5)) == {PostureKind.STAND, PostureKind.LIE}


def test_the_dog_lies_down_and_gets_up_with_the_person_by_its_own_ways():
    dog = cast("quadruped", lying("quadruped", 2, 4.5))
    done = transfer(cast("biped", lying("biped", 1.5, 7, seconds=9)), "Rest", dog)
    down = np.flatnonzero(heights(done, dog.body) < 0.7) / FPS
    assert (down[0], down[-1]) == pytest.approx((1.5, 7), abs=0.3)
    assert np.diff(down).max() < 0.1
    assert not done.plan.weight[[round(1.5 * FPS), 7 * FPS]].any()
    assert done.plan.warnings == ()


def test_a_posture_that_the_clips_only_reach_is_held_and_a_missing_way_is_said():
    dog = cast("quadruped", lying("quadruped", 1.5, 99, seconds=2.1))
    done = transfer(cast("biped", lying("biped", 1.5, 7, seconds=9)), "Rest", dog)
    assert np.ptp(heights(done, dog.body)[3 * FPS : 6 * FPS]) < 0.02
    assert "no clip that goes from lying to standing" in done.plan.warnings[0]


def test_a_target_that_cannot_lie_sits_and_says_so():
    person = repertoire("biped")
    done = transfer(cast("quadruped", lying("quadruped", 1, 5)), "Rest", person)
    assert heights(done, person.body)[2 * FPS : 4 * FPS].max() < 0.68
    assert any("no clip in which it lies." in warning for warning in done.plan.warnings)


def test_a_death_is_the_way_to_lie_only_if_there_is_no_other():
    source, death = cast("biped", lying("biped", 1.5, 99)), lying("quadruped", 1.5, 99, name="Death")
    assert "Death" in played(transfer(source, "Rest", cast("quadruped", death)))
    asleep = lying("quadruped", -9, 99, name="Asleep")
    assert played(transfer(source, "Rest", cast("quadruped", death, asleep))) == {"Idle", "Asleep"}


def test_a_label_of_its_own_keeps_a_posture_for_pairs_and_the_warning_knows_it():
    source = cast("biped", lying("biped", 1, 5))
    dog = cast("quadruped", lying("quadruped", 1, 5), labels=[("Rest", "play dead")])
    done = transfer(source, "Rest", dog)
    assert "Rest" not in played(done)
    assert any("needs a pair" in warning for warning in done.plan.warnings)


def test_the_top_of_a_leap_meets_the_sources_and_no_walk_gets_one():
    source = cast("biped", leaping("biped", (2.4,)))
    dog = cast("quadruped", leaping("quadruped", (1.3,), 0.3, name="Skip"), leaping("quadruped", (1.5,)))
    done = transfer(source, "Bound", dog)
    lowest = finish(dog.body.perform(done.plan, lock_feet=True)).feet[..., 2].min(axis=1) / dog.body.size
    assert lowest.argmax() / FPS == pytest.approx(2.4, abs=0.07)
    assert lowest.max() > 0.45
    assert transfer(source, "Walk", dog).plan.feet()[..., 2].min(axis=1).max() < 0.1 * dog.body.size
    assert any("leaps" in each for each in transfer(source, "Bound", repertoire("quadruped")).plan.warnings)


def test_flights_that_come_with_every_stride_are_a_gait_and_no_leaps():
    hopping = leaping("quadruped", tuple(np.arange(0.5, 4, 0.7)), 0.3, name="Walk")
    own = cast("quadruped", hopping, names=("Idle",))
    assert not own.styles[clip_of(own, "Walk")].air.any()


def test_a_restless_source_gets_a_restless_stand_or_a_warning():
    source = cast("biped", names=("Idle", "Walk", "Wave"))
    assert "Wave" in played(transfer(source, "Wave", source))
    assert played(transfer(source, "Idle", source)) == {"Idle"}
    assert any("restless" in each for each in transfer(source, "Wave", cast("quadruped")).plan.warnings)


def test_a_paired_gesture_plays_whole():
    person = repertoire("biped")
    done = transfer(person, "Wave", person, pairs=(Pair("wave", "crouch"),))
    hips = heights(done, person.body)
    assert hips.argmin() / FPS == pytest.approx(1.5, abs=0.4)
    assert min(hips[[0, -1]]) > 0.95 > 0.65 > hips.min()


@pytest.mark.parametrize(
    ("clip", "pair", "answer"),
    [("Crouch", Pair("sit", "lie"), "Rest"), ("Walk", Pair("walk", "run"), "Run")],
)
def test_a_detected_behaviour_can_be_paired(clip, pair, answer):
    dog = cast("quadruped", lying("quadruped", 1.5, 4.5), names=("Idle", "Walk", "Run"))
    assert answer not in played(transfer(repertoire("biped"), clip, dog))
    assert answer in played(transfer(repertoire("biped"), clip, dog, pairs=(pair,)))


def test_a_pair_that_would_stop_the_travel_is_left_out_and_said():
    done = transfer(repertoire("biped"), "Walk", cast("quadruped"), pairs=(Pair("walk", "idle"),))
    assert played(done) == {"Walk"}
    assert any("only on the spot" in warning for warning in done.plan.warnings)


def test_steps_that_the_target_has_are_never_said_to_be_missing():
    source = cast("biped", backwards(libraries.skeleton("biped")[1]["Walk"]))
    lacking = "the target has no such steps"
    assert any(lacking in each for each in transfer(source, "Backwards", cast("quadruped")).plan.warnings)
    dog = cast("quadruped", backwards(libraries.skeleton("quadruped")[1]["Walk"]))
    warnings = transfer(source, "Backwards", dog, pairs=(Pair("backwards", "walk"),)).plan.warnings
    assert not any(lacking in each for each in warnings + transfer(source, "Backwards", dog).plan.warnings)


def test_a_fall_is_no_way_to_sit_down():
    crouch = libraries.skeleton("biped")[1]["Crouch"]
    person = cast("biped", replace(crouch, name="Collapse"))
    done = transfer(repertoire("biped"), "Crouch", person)
    assert played(done) == {"Idle"}
    assert any("except in a fall" in warning for warning in done.plan.warnings)
    fall = joined("Death", part(crouch, slice(45)), part(lying("biped", -9, 99), slice(30)))
    assert postures_of("biped", fall) == {PostureKind.STAND, PostureKind.LIE}


def test_a_lone_clip_that_mostly_crouches_is_judged_by_where_it_stands():
    body, clips = libraries.skeleton("biped")
    rows = np.concatenate([np.zeros(25, int), np.arange(45), np.full(200, 45)])
    [style] = libraries.repertoire(body, [part(clips["Crouch"], rows, "Take 1")]).styles.values()
    assert (style.posture[0], style.posture[-1]) == (PostureKind.STAND, PostureKind.SIT)


def test_a_shot_that_crouches_throughout_is_judged_by_how_its_library_stands():
    person = repertoire("biped")
    shot = part(clip_of(person, "Crouch"), np.full(60, 45))
    assert finish(read_shot(person, person.body, shot, [])).styles[shot].posture.all()


def test_a_leap_that_loops_plays_once():
    jump = part(leaping("quadruped", (0.4,), clip="Idle"), np.append(np.arange(22), 0), "Jump")
    dog = cast("quadruped", replace(jump, cyclic=True))
    slow = Repertoire(dog.body, dog.styles, replace(dog.stats, stride=3.0))  # whose run-up is long
    source = cast("biped", leaping("biped", (2.4,)))
    done = transfer(source, "Bound", slow)
    assert len(runs(done.plan.feet()[..., 2].min(axis=1) > 0.2 * dog.body.size)) == 1


def test_a_cycle_has_a_track_in_any_lap():
    walk = replace(libraries.skeleton("biped")[1]["Walk"], cyclic=True)
    lap = walk.track.position[-1] - walk.track.position[0]
    for laps in (-4, 4):
        start = walk.track_at(np.array([laps * walk.last], float)).position[0]
        assert start == pytest.approx(walk.track.position[0] + laps * lap, abs=0.2)


def test_a_step_down_is_no_leap():
    """On stairs the track is a ramp, so a foot that only steps down rises above it."""
    bound = leaping("biped", (2.4,), 0.3)
    above = np.clip(np.arange(bound.last + 1) / FPS - 2.15, 0, 0.25) / 0.25
    position = bound.track.position - np.outer(above, [0, 0, 0.45])
    own = cast("biped", replace(bound, track=Track(position, bound.track.yaw)))
    assert not own.styles[own.clips[-1]].air.any()


def test_a_lively_idle_loop_is_the_plain_stand_from_end_to_end():
    wave = libraries.skeleton("biped")[1]["Wave"]
    rows = np.concatenate([np.zeros(120, int), np.arange(wave.last), [0]])
    lively = cast("biped", replace(part(wave, rows, "Idle"), cyclic=True), names=("Walk",))
    assert not lively.styles[clip_of(lively, "Idle")].distance.any()
    assert transfer(lively, "Idle", cast("quadruped")).plan.warnings == ()


def test_a_calm_source_gets_a_calm_stand_even_if_a_busy_one_has_the_plainer_pose():
    person = cast("biped", part(libraries.skeleton("biped")[1]["Idle"], np.arange(90), "Take 1"))
    idle, busy = (person.styles[clip_of(person, name)] for name in ("Idle", "Take 1"))
    styles = person.styles | {
        clip_of(person, "Idle"): idle._replace(distance=idle.distance + 0.25),
        clip_of(person, "Take 1"): busy._replace(distance=0 * busy.distance, restless=busy.gait >= 0),
    }
    person = Repertoire(person.body, styles, person.stats)
    assert played(transfer(repertoire("quadruped"), "Idle", person)) == {"Idle"}


def test_a_target_that_runs_to_keep_time_with_a_walk_says_so():
    body, clips = libraries.skeleton("quadruped")
    paces = {"Idle": 1, "Walk": 0.03, "Run": 0.5}
    slowed = [replace(clips[name], fps=FPS * pace) for name, pace in paces.items()]
    slow = libraries.repertoire(body, slowed, [("Walk", "walk"), ("Run", "run")])
    done = transfer(repertoire("biped"), "Walk", slow)
    assert played(done) == {"Run"}
    assert any("the source walks and the target runs" in warning for warning in done.plan.warnings)
