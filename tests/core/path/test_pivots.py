"""Stops at corners."""

import numpy as np
import pytest

from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.pivots import find_way, step_round
from support import weight
from support.courses import CORNER, WEIGHTLESS


def course(points, **more):
    return Course(1, 30, path=make_path(points, 1), **more)


def test_a_corner_is_cut_unless_a_stop_or_a_marker_is_there():
    ways = [find_way(course(CORNER), *kept) for kept in (([0.2], []), ([0.5], []), ([], [0.5]))]
    misses = [np.abs(weight.flat(way.path.at(way.distance(np.array([0.5])))) - 6)[0] for way in ways]
    assert misses == pytest.approx([0.4, 0.06, 0.06], abs=0.04)


def test_the_turn_at_a_stop_is_taken_out_of_the_guide():
    way = find_way(course(CORNER), [0.2, 0.5], [])
    assert way.pivots == pytest.approx([0, np.pi / 2], abs=0.08)
    assert np.ptp(way.guide.heading(way.guide.along)) < 0.1


def test_a_slight_turn_and_a_weightless_body_make_no_pivot():
    assert find_way(course(weight.polyline((0, 0), (6, 0), (12, 2))), [0.49], []).pivots == (0,)
    assert find_way(course(CORNER, weight=WEIGHTLESS), [0.5], []).pivots == (0,)


def test_the_turn_waits_for_the_first_step_and_the_travel_for_the_turn():
    speeds = np.interp(np.arange(150), [20, 30, 50, 70], [1, 0.05, 0.05, 1])
    yaw, travel = step_round([-2.0], [40], speeds, 30, rate=2.0)
    assert yaw[[58, -1]].tolist() == [0, -2]
    assert np.abs(np.diff(yaw)).max() * 30 == pytest.approx(2, rel=0.01)
    assert travel[[39, -1]].tolist() == [1, 1]
    assert 0 < travel[40:][yaw[40:] > -1.5].min() <= travel[40:][yaw[40:] > -1.5].max() < 0.05


def test_a_turn_is_over_before_the_next_stop():
    speeds = np.interp(np.arange(150), [40, 41, 60, 61], [0, 1, 1, 0])
    yaw, _ = step_round([2.0, 0.0], [20, 100], speeds, 30, rate=1.0)
    assert yaw[[40, 61]].tolist() == [0, 2]
