"""The graph's motion at the speed of its course, from an idle, a walk and a run alone."""

import numpy as np
import pytest

from restride.core.adjust.pipeline import adjust
from restride.core.graph.search.composing import compose
from restride.core.graph.search.laying import lay
from restride.core.graph.search.request import Marker, Pin, SearchRequest, Stretch
from restride.core.maths.polyline import make_path
from restride.core.maths.signals import runs
from restride.core.motion.course import Course
from restride.core.steps import finish
from support import libraries, paper, weight
from support.courses import CORNER, HAIRPIN, WEIGHTLESS, Outing
from support.searches import GAITS, library, playing, solve

RUN = (Stretch(0, "run"),)


def travel(points, **asked):
    return Outing(libraries.skeleton("biped")[0], solve(library(*GAITS), points, **asked)[0])


def test_a_start_and_a_stop_take_shortening_steps_with_the_feet_in_turn():
    stretches = (Stretch(0, "idle"), *RUN, Stretch(1, "idle"))
    run, abrupt = (
        travel(weight.polyline((0, 0), (12, 0)), stretches=stretches, **each)
        for each in ({}, {"weight": WEIGHTLESS})
    )
    frames, feet = np.array(run.plants()).T
    steps = np.diff(run.performance.feet[frames, feet, 0])
    assert run.grip < 0.46 < abrupt.grip
    assert steps[1] < 0.8 * steps[2] < 0.8 * steps.max()
    assert steps[-2] < steps[-3] < 0.9 * np.median(steps)
    assert np.diff(feet[2:-2]).all()
    assert run.slide < 0.01


def test_a_corner_is_run_within_the_grip_with_more_strides_and_none_longer():
    run = travel(CORNER, stretches=RUN)
    assert set(playing(run.plan)) == {"Run"}
    assert run.grip < 0.55
    assert run.speeds.max() < 1.06 * 3
    assert np.abs(weight.flat(run.at("hips")[run.speeds.argmin()]) - 6) < 0.5
    assert not run.plan.warnings


def test_a_change_of_gait_is_half_way_at_its_place():
    moved = travel(
        weight.polyline((0, 0), (30, 0)), stretches=(Stretch(1 / 3, "run"), Stretch(2 / 3, "walk"))
    )
    assert moved.at("hips")[moved.speeds > 2, 0][[0, -1]] == pytest.approx([10, 20], abs=0.5)


@pytest.mark.parametrize(("points", "angle"), [(CORNER, np.pi / 2), (HAIRPIN, np.pi)])
def test_at_a_stop_it_faces_the_way_it_came_and_then_steps_round(points, angle):
    walk = travel(points, stretches=(Stretch(0.5, "idle", 2),))
    yaw, apart = np.abs(walk.yaw("hips")), np.abs(weight.flat(walk.at("hips")) - 6)
    standing, turning = playing(walk.plan) == "Idle", (yaw > 0.2 * angle) & (yaw < 0.8 * angle)
    assert yaw[standing].max() < 0.2
    assert apart[standing | turning].max() < 0.2
    assert not walk.performance.contacts[turning].all()
    assert yaw[-1] == pytest.approx(angle, abs=0.15)
    assert walk.slide < 0.01
    assert not walk.complaints


def test_markers_and_pins_keep_their_frames_beyond_a_corner():
    walk = travel(HAIRPIN, markers=(Marker(0.75, 260),), pins=(Pin(100, "Walk", 5),))
    assert walk.at("hips")[259, 0] == pytest.approx(2.95, abs=0.1)
    assert walk.plan.row[99, 0] % 32 == pytest.approx(4)


def test_a_marker_that_leaves_no_time_to_slow_down_is_met_all_the_same():
    run = travel(HAIRPIN, stretches=RUN, markers=(Marker(1, 100),))
    assert run.at("hips")[99, 0] == pytest.approx(0, abs=0.1)


def test_stairs_get_a_step_on_each_tread():
    walk = travel(weight.polyline((-3, 0), (6, 0)), terrain=paper.stairs(0.17, 0.28, 10))
    treads = [int(walk.performance.feet[frame, foot, 0] // 0.28) for frame, foot in walk.plants()]
    assert [tread for tread in treads if 0 <= tread < 9] == list(range(9))


def test_a_draft_keeps_its_frames_and_its_stop_and_slows_for_a_new_bend():
    graph = library(*GAITS)
    line, bent = (
        Course(graph.size, 30, path=make_path(points, graph.size))
        for points in (weight.polyline((0, 0), (16, 0)), weight.polyline((0, 0), (10, 0), (10, 6)))
    )
    composition = finish(compose(graph, SearchRequest(30, stretches=(*RUN, Stretch(0.25, "idle"))), line))
    plan = lay(composition, bent)
    places = plan.bending.path.at(plan.bending.distance)
    assert len(plan) == len(composition.plan)
    assert np.median(places[playing(plan) == "Idle", 0]) == pytest.approx(4, abs=0.05)
    assert weight.grip(places, 9.81) < 0.7
    assert places[-1] == pytest.approx([10, 6, 0], abs=0.05)


def test_a_corner_beside_a_stop_does_not_pull_the_stop_off_its_place():
    moved = travel(CORNER, stretches=(*RUN, Stretch(0.64, "idle", 1)))
    assert moved.at("hips")[playing(moved.plan) == "Idle"][-15, :2] == pytest.approx([6, 1.65], abs=0.1)


@pytest.mark.parametrize("first", [0, 3])
def test_a_stop_one_step_before_a_facing_keeps_its_own_facing_and_its_place(first):
    graph, shares = library(*GAITS), (first / 15, (first + 1.1) / 15)
    request = SearchRequest(30, stretches=tuple(Stretch(share, "idle", 2) for share in shares))
    path, facings = (
        make_path(weight.polyline((0, 0), (15, 0)), graph.size),
        ((shares[1], np.array([4, 50, 0])),),
    )
    course = Course(graph.size, 30, path=path, facings=facings)
    plan = adjust(lay(finish(compose(graph, request, course)), course), course)
    before, faced = (plan.track[start + 10 : stop - 10] for start, stop in runs(plan.staying))
    assert np.ptp(before.position, axis=0).max() < 0.08
    assert (before.yaw.mean(), faced.yaw.mean()) == pytest.approx((0, np.pi / 2), abs=0.15)
