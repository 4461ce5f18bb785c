"""Keeping time with no footfalls."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.steps import finish
from restride.core.transfer.meaning.wants import Pair
from support import libraries
from support.animals import FLYER, IDLE, WALK, WINGS, Shape, animal
from support.measures import stride_lock
from support.transfers import FPS, clip_of, played, repertoire, retimed, transfer

TIME = np.arange(8 * FPS) / FPS
TEMPOS = {
    "swelling": 1 + 0.3 * np.sin(2 * np.pi * TIME / 3),
    "rising": np.linspace(0.7, 1.3, len(TIME)),
    "switching": np.where(TIME % 2.4 < 1.2, 0.7, 1.3),
}


@cache
def flyer():
    return libraries.body_of(FLYER)


@cache
def bird(frames=14, label=None):
    body, clips = libraries.body_of(
        animal(Shape(arms=1.5), Walk=WALK, Idle=IDLE, Up=replace(WINGS, frames=frames))
    )
    return libraries.repertoire(body, clips.values(), [("Up", label)] if label else [])


def source_with(*more, labels=()):
    body, clips = flyer()
    return libraries.repertoire(body, [*clips.values(), *more], labels)


def take(tempo):
    body, clips = flyer()
    return retimed(body, clips["Wings"], tempo)


def beating(source, name):
    return finish(source.phase_track(clip_of(source, name))).traits.beating


def laps(done):
    """Of the cycle that plays, from the plan's own rows."""
    [clip] = done.plan.clips
    return np.unwrap(done.plan.row[:, 0] / clip.last, period=1)


@pytest.mark.parametrize("tempo", TEMPOS)
def test_wings_follow_a_changing_tempo_and_go_down_together(tempo):
    clip, phase = take(TEMPOS[tempo])
    done = transfer(source_with(clip), "Take", bird())
    assert played(done) == {"Up"}
    assert stride_lock(phase, laps(done)) > 0.95
    assert abs(np.angle(np.exp(2j * np.pi * (phase - laps(done))).mean())) < 0.4
    assert np.ptp(done.plan.track.position, axis=0).max() < 0.01
    assert done.plan.warnings == ()


def test_the_target_stands_before_and_after_the_beat():
    tempo = np.concatenate([np.zeros(90), np.ones(120), np.zeros(90)])
    clip, phase = take(tempo)
    done = transfer(source_with(clip), "Take", bird())
    assert not done.beating[np.r_[:60, -60:0]].any()
    assert stride_lock(phase[100:200], done.phase[100:200]) > 0.95


def test_a_beat_is_answered_at_once_after_a_moments_rest():
    clip, _ = take(np.repeat([0, 1.0], [15, 150]))
    assert transfer(source_with(clip, labels=[("Idle", "idle")]), "Take", bird()).beating[25:].all()


def test_wings_that_would_go_through_the_floor_beat_above_it():
    body, clips = flyer()
    sunk = replace(body.airborne(clips["Wings"], -0.5), contacts=clips["Wings"].contacts, flies=False)
    assert body.underside(sunk).min() == pytest.approx(-0.5, abs=0.05)
    [flight] = transfer(source_with(), "Wings", libraries.repertoire(body, [clips["Walk"], sunk])).plan.clips
    assert body.underside(flight).min() == pytest.approx(0, abs=1e-3)
    assert not flight.contacts.any()


def test_a_beat_that_is_far_too_slow_gets_several_to_each():
    clip, phase = take(np.full(360, 0.35))
    done = transfer(source_with(clip), "Take", bird(frames=10))
    assert stride_lock(2 * phase, laps(done)) > 0.95
    assert done.plan.warnings == ("On frames 1 to 360 the target takes 2 beats to each of the source's.",)


def test_a_target_with_no_beat_says_so():
    [warning] = transfer(source_with(), "Wings", repertoire("quadruped", ("Idle", "Walk"))).plan.warnings[:1]
    assert "the source has a beat, and the target has no such motion" in warning


def test_a_labelled_beat_plays_only_when_it_is_paired_and_then_keeps_time():
    clip, phase = take(TEMPOS["swelling"])
    source, target = source_with(clip), bird(label="fly")
    assert played(transfer(source, "Take", target)) == {"Idle"}
    assert stride_lock(phase, laps(transfer(source, "Take", target, pairs=(Pair("beat", "fly"),)))) > 0.95


def test_strides_breathing_and_a_brief_shake_are_no_beats():
    source = source_with(take(np.repeat([0, 3.0, 0], [40, 24, 40]))[0])
    assert [clip.name for clip in source.clips if beating(source, clip.name).any()] == ["Wings"]


def test_a_gesture_is_no_beat_unless_it_is_named_or_labelled_as_one():
    body, clips = flyer()
    held = replace(take(np.zeros(30))[0], name="Guard")
    assert not beating(source_with(held), "Wings").any()  # it sets out from a rest
    assert beating(source_with(held, labels=[("Wings", "beat")]), "Wings").all()
    for name, is_beat in (("Hover", True), ("Attack", False)):
        renamed = [replace(clips["Wings"], name=name), clips["Walk"], *[held] * is_beat]
        assert beating(libraries.repertoire(body, renamed), name).any() == is_beat


def test_a_gait_label_turns_a_beat_off():
    assert not beating(source_with(labels=[("Wings", "idle")]), "Wings").any()


def test_a_movement_that_rests_between_its_repeats_is_no_beat():
    assert not beating(source_with(take(np.tile(np.repeat([1.0, 0], 24), 5))[0]), "Take").any()


def test_a_flight_along_a_path_counts_its_wing_beats():
    clip, phase = take(TEMPOS["swelling"])
    track = replace(clip.track, position=clip.track.position + np.outer(TIME, [0, -2, 0]))
    source = source_with(replace(clip, track=track, contacts=np.zeros_like(clip.contacts)))
    found = finish(source.phase_track(clip_of(source, "Take")))
    assert found.traits.going.all()
    assert stride_lock(np.interp(found.rows, np.arange(len(phase)), phase), found.phase) > 0.95
