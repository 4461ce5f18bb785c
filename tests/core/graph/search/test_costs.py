"""What each weight is for. The test under a weight's name fails if that weight is zero."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.graph.search.costs import link_weights
from restride.core.graph.search.request import Marker, Pin, Stretch
from restride.core.motion.clip import Track
from support.searches import GAITS, clip, graph_of, library, part, playing, raised, solve, winding

SEEDS = range(3)


def striding(source, times, **changes):
    """A clip that covers so many times the ground."""
    whole = clip(source)
    return replace(whole, track=Track(times * whole.track.position, whole.track.yaw), **changes)


def blends(plan):
    """The frames of each transition."""
    return [np.flatnonzero(plan.piece == piece) for piece in np.unique(plan.piece[plan.cost > 0])]


@cache
def three_walks():
    """The user has labelled them alike, so that none is odd."""
    times = {"Slow": 0.8, "Middle": 1.0, "Fast": 1.25}
    clips = [part(striding("Walk", each, name=name), slice(50)) for name, each in times.items()]
    return graph_of(clips, [(name, "walk") for name in times])


def test_join_keeps_a_cycle_playing_as_it_was_recorded():
    assert not blends(solve(library(), winding(20, 0))[0])


def test_care_takes_a_recorded_stop_rather_than_one_poor_blend():
    plan = solve(library(), winding(20), stretches=(Stretch(0.5, "idle", 2),))[0]
    assert plan.cost.max() < 0.05


def test_stutter_repeats_a_whole_idle_and_never_its_last_moment():
    graph = graph_of([part(clip("Idle"), slice(70))])
    for seed in SEEDS:
        plan = solve(graph, frames=200, stretches=(Stretch(0, "idle"),), seed=seed)[0]
        assert min(np.ptp(plan.row[blend[0]]) for blend in blends(plan)) > 30


def test_lurch_goes_from_standing_to_a_sprint_by_way_of_a_walk():
    clips = [
        part(clip("Idle"), slice(40)),
        part(clip("Walk"), slice(50)),
        part(striding("Run", 2), slice(45)),
    ]
    plan = solve(graph_of(clips), pins=(Pin(1, "Idle", 10), Pin(90, "Run", 20)))[0]
    assert "Walk" in playing(plan)


def test_jolt_goes_round_a_glitch():
    walk = clip("Walk")
    glitched = raised(walk, 0.12 * (np.arange(walk.last + 1) == 55))
    plan = solve(graph_of([part(glitched, slice(110))]), winding(20))[0]
    assert np.abs(plan.row - 55).min() >= 1


def test_odd_idles_with_the_idle_and_not_with_a_wave():
    for seed in SEEDS:
        plan = solve(library(), winding(10), stretches=(Stretch(0.5, "idle", 8),), seed=seed)[0]
        assert "Wave" not in playing(plan)


def test_off_pace_walks_at_the_usual_speed_whatever_the_seed():
    for seed in SEEDS:
        assert set(playing(solve(three_walks(), winding(15), seed=seed)[0])) == {"Middle"}


@pytest.mark.parametrize(("frame", "name"), [(290, "Fast"), (440, "Slow")])
def test_hurry_meets_a_marker_with_a_faster_or_slower_clip(frame, name):
    plan, _, warnings = solve(three_walks(), winding(15), markers=(Marker(1, frame),))
    assert set(playing(plan)) == {name}
    assert not warnings


def test_wrong_start_keeps_a_short_first_stretch():
    stretches = (Stretch(0, "walk"), Stretch(0.05, "run"))
    plan = solve(library(*GAITS), winding(6), stretches=stretches)[0]
    assert playing(plan)[0] == "Walk"


def test_wandering_stops_with_the_clip_that_stays_in_place():
    still = clip("Idle")
    drift = Track(still.track.position + np.outer(np.arange(still.last + 1), [0.002, 0, 0]), still.track.yaw)
    clips = [part(clip("Walk"), slice(50)), still, replace(still, name="Drift", track=drift)]
    graph = graph_of(clips, [("Idle", "idle"), ("Drift", "idle")])
    for seed in range(5):
        plan = solve(graph, winding(4), stretches=(Stretch(1, "idle", 8),), seed=seed)[0]
        assert "Drift" not in playing(plan)[-120:]


def test_loitering_keeps_the_hand_up_through_a_long_wave():
    graph = graph_of([part(clip("Walk"), slice(50)), clip("Wave")], [("Wave", "wave")])
    plan = solve(graph, winding(4), stretches=(Stretch(1, "wave", 10),))[0]
    rows = plan.row[playing(plan) == "Wave", 0] % clip("Wave").last
    assert ((rows > 15) & (rows < 75)).mean() > 0.85


def test_plainness_keeps_a_labelled_clip_from_turning_up_unasked():
    walk = part(clip("Walk"), slice(50))
    graph = graph_of([walk, replace(walk, name="Sneak")], [("Sneak", "sneak")])
    for seed in SEEDS:
        assert set(playing(solve(graph, frames=200, stretches=(Stretch(0, ""),), seed=seed)[0])) == {"Walk"}


def test_variety_lets_the_seed_choose_between_like_clips():
    walk = part(clip("Walk"), slice(50))
    graph = graph_of([walk, replace(walk, name="Twin")])
    assert {playing(solve(graph, winding(8), seed=seed)[0])[0] for seed in range(8)} == {"Walk", "Twin"}


def test_link_skips_strides_rather_than_playing_them_all():
    graph = graph_of([part(clip("Walk"), slice(110))], [("Walk", "walk")])
    walk = graph.tree(link_weights(graph, graph.behaviours["walk"]), 0).walk(105)
    assert graph.seconds[walk].sum() < 2


def test_dawdling_gets_free_motion_through_most_clips_in_forty_seconds():
    counts = [len(set(playing(solve(library(), frames=1200, seed=seed)[0]))) for seed in SEEDS]
    assert np.mean(counts) > 6
