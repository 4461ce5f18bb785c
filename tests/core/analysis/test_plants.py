"""Plants, floor and travel, of walks for which they are known."""

import numpy as np
import pytest

from restride.core.analysis.floor import floor_heights
from restride.core.analysis.plants import read_footfalls
from restride.core.maths.rotations import turned
from support import paper


def read(walk, fps=paper.FPS, size=1.0):
    return read_footfalls(size * walk.soles, size * walk.centre, fps, size, 0.0)


@pytest.mark.parametrize(("fps", "size"), [(30, 1), (120, 100), (24, 0.01)])
@pytest.mark.parametrize("feet", [paper.BIPED, paper.QUADRUPED])
def test_plants_are_found_at_any_rate_and_size(fps, size, feet):
    walk = paper.walk(fps=fps, feet=feet)
    found = read(walk, fps, size)
    assert (found.contacts == walk.planted).mean() > 0.95
    assert not found.on_treadmill
    assert found.floor == pytest.approx(0, abs=1e-3 * size)


@pytest.mark.parametrize("heading", [0, 2.0])
def test_a_walk_in_place_gets_its_travel_from_the_feet(heading):
    walk = paper.walk(seconds=1)
    soles = turned(walk.soles - walk.centre[:, None, None] * [1, 1, 0], heading)
    found = read(walk._replace(soles=soles, centre=walk.centre * [0, 0, 1]))
    assert found.travel[-1] == pytest.approx(turned(np.array([1.2, 0, 0]), heading), abs=0.02)
    assert (found.contacts == walk.planted).mean() > 0.95


def test_a_stand_is_planted_throughout_and_goes_nowhere():
    found = read(paper.walk(speed=0, lift=0))
    assert found.contacts.all()
    assert not found.on_treadmill


def test_the_floor_follows_a_capture_that_drifts_upwards():
    walk = paper.walk(seconds=8)
    walk.soles[..., 2] += 0.01 * walk.soles[..., 0]
    assert read(walk).floor[30:-30] == pytest.approx(0.01 * walk.centre[30:-30, 0], abs=0.005)


def test_one_paw_of_four_that_is_carried_for_a_while_does_not_move_the_floor():
    rows = np.arange(200)
    lowest, flat = np.zeros((200, 4)), np.tile(rows[:, None] % 20 < 8, 4)
    lowest[50:, 1] = 0.3
    assert floor_heights(lowest, flat, rows / 20) == pytest.approx(0, abs=1e-3)


def test_a_foot_that_is_still_in_the_air_is_not_planted():
    walk = paper.walk(speed=0, lift=0)
    walk.soles[50:62, 0, :, 2] += 0.15
    assert not read(walk).contacts[51:61, 0].any()


def test_a_foot_that_slides_over_the_floor_is_not_planted():
    walk = paper.walk(speed=0, lift=0)
    walk.soles[:, 0, :, 0] += np.interp(np.arange(121), [30, 45, 60, 110], [0, 0.5, 0.5, 0])[:, None]
    assert read(walk).contacts[[10, 38, 80], 0].tolist() == [True, False, False]


def test_a_foot_that_eases_off_the_floor_in_a_slow_walk_still_has_its_swings():
    walk = paper.walk(seconds=16, speed=0.1, period=4, lift=0.02)
    assert (read(walk).contacts == walk.planted).mean() > 0.85


def test_sloppy_feet_are_planted_although_they_slip():
    walk = paper.walk()
    walk.soles[..., 0] += 0.4 * (walk.centre[:, None, None, 0] - walk.soles[..., 0])
    assert (read(walk).contacts == walk.planted).mean() > 0.85


def test_a_flicker_splits_no_plant_and_makes_none():
    walk = paper.walk()
    walk.soles[39, 0, :, 2] += 0.1
    walk.soles[54:56, 0] = walk.soles[54, 0] * [1, 1, 0]
    contacts = read(walk, fps=60).contacts[:, 0]
    assert contacts[35:45].all()
    assert not contacts[52:58].any()


@pytest.mark.parametrize(("drift", "undone"), [(0.01, 0), (0.2, 0.2), (2, 0)])
def test_a_stands_slow_drift_is_undone(drift, undone):
    walk, offsets = paper.walk(speed=0, lift=0), np.outer(np.linspace(0, drift, 121), [1, 0, 0])
    found = read(walk._replace(soles=walk.soles + offsets[:, None, None], centre=walk.centre + offsets))
    assert found.travel[-1] == pytest.approx([-undone, 0, 0], abs=1e-3)


def test_the_feet_of_a_body_on_its_back_do_not_show_the_floor():
    walk = paper.walk(speed=0, lift=0)
    found = read_footfalls(walk.soles + [0, 0, 0.2], walk.centre, 30, 1.0, 0.0, underside=np.zeros(121))
    assert found.floor == pytest.approx(0)


def test_a_run_in_place_keeps_a_low_flight_between_exact_plants():
    walk = paper.walk(seconds=2 / 3, speed=3.2, period=2 / 3, stance=0.35, lift=0.2)
    found = read(
        walk._replace(
            soles=walk.soles - walk.centre[:, None, None] * [1, 1, 0], centre=walk.centre * [0, 0, 1]
        )
    )
    assert not found.contacts.any(axis=1).all()
    assert found.travel[-1, 0] == pytest.approx(3.2 * 2 / 3, rel=0.02)


def test_a_walk_in_place_always_has_a_foot_to_bear_it():
    """Its feet go round in flat ellipses, and touch the floor only for a moment."""
    angle = 2 * np.pi * (np.linspace(0, 1, 31)[:, None] + [0, 0.5])
    places = np.stack(
        np.broadcast_arrays(0.3 * np.cos(angle), [0.1, -0.1], 0.08 * (1 - np.sin(angle))), axis=-1
    )
    found = read_footfalls(places[:, :, None] + paper.SOLE, np.tile([0, 0, 1.0], (31, 1)), 30, 1.0, 0.0)
    assert found.contacts.any(axis=1).all()
    assert found.travel[-1, 0] == pytest.approx(1.2, abs=0.05)
