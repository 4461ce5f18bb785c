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
