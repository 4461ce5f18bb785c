"""Flights of steps."""

from functools import cache

import numpy as np
import pytest

from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.stairs import find_flights
from support import paper, weight
from support.courses import go

STEPS = {"steps": 10, "rise": 0.17, "run": 0.28}
LINE = weight.polyline((-3, 0), (5.5, 0))


@cache
def climb(clip, way):
    return go(clip, LINE[::way], terrain=paper.stairs(**STEPS))


def plants_on_the_flight(outing):
    """(plants, 2): the tip and the heel of each, in treads from the first riser."""
    soles = np.array([outing.performance.soles[frame, foot, 1:3, 0] for frame, foot in outing.plants()])
    return soles[np.abs(soles.mean(axis=1) / STEPS["run"] - 4.5) < 4.5] / STEPS["run"]


@pytest.mark.parametrize(
    ("rise", "run", "count"),
    [(0.17, 0.28, 1), (0.03, 0.28, 0), (0.6, 0.5, 0), (0.17, 0.09, 0), (0.17, 1.5, 0)],
)
def test_only_steps_that_a_foot_would_take_one_by_one_are_a_flight(rise, run, count):
    path = make_path(
        weight.polyline((-2, 0, 0), (0, 0, 0), (4 * run, 0, 4 * rise), (4 * run + 2, 0, 4 * rise)), 1
    )
    flights = find_flights(path, Course(1, 30, terrain=paper.stairs(rise, run, 4)))
    assert len(flights) == count
    for flight in flights:
        assert flight.risers == pytest.approx(2 + run * np.arange(4), abs=0.03)
        assert flight.rise == pytest.approx(rise)


@pytest.mark.parametrize("way", [1, -1])
def test_a_walk_puts_one_whole_foot_on_each_tread(way):
    walk = climb("Walk", way)
    on_its_tread = plants_on_the_flight(walk)[::way] - np.arange(9)[:, None]
    # The foot is nearly as long as the tread. What does not fit hangs over the edge, and not into the riser.
    assert -0.15 < on_its_tread.min() <= on_its_tread.max() < 0.95
    skin = walk.plan.track.to_world(walk.body.skin(walk.performance, np.arange(len(walk.plan))))
    assert weight.depth_in_stairs(skin, **STEPS).max() < 0.0125
    assert weight.knee_bend(*map(walk.at, ("thigh.L", "shin.L", "foot.L"))).max() < 110
    assert walk.pop < 1.4 * go("Walk", LINE).pop
    assert walk.grip < 0.15
    assert not walk.complaints


def test_stairs_are_walked_at_a_slower_cadence():
    walk = climb("Walk", 1)
    assert np.median(np.diff(walk.plan.row[walk.plan.stairs == 1, 0])) == pytest.approx(0.85, abs=0.01)


def test_a_runner_takes_two_treads_at_a_time():
    treads = plants_on_the_flight(climb("Run", 1))[:, 0]
    assert len(treads) >= 3
    assert np.diff(treads) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(("way", "lowest", "highest"), [(1, -0.15, 0.1), (-1, 0.15, 0.4)])
def test_a_foot_lands_flat_going_up_and_toe_first_going_down(way, lowest, highest):
    walk = climb("Walk", way)
    landing = np.diff(walk.performance.contacts[:, 0].astype(int), append=0) == 1
    toes_down = np.arcsin(walk.turn("foot.L")[landing & (np.abs(walk.plan.stairs) == 1), 2, 1])
    assert lowest < toes_down.min() <= toes_down.max() < highest


@pytest.mark.parametrize("run", [0.85, 0.115])
def test_treads_that_no_stride_fits_leave_it_near_its_own_length(run):
    strides = go("Walk", weight.polyline((-3, 0), (8, 0)), terrain=paper.stairs(0.07, run, 8)).plan.stride
    assert 0.6 < strides.min() <= strides.max() < 1.1
