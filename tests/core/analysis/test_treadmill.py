"""The pace and the way of cycles in place, keyed well or badly."""

import numpy as np
import pytest

from restride.core.analysis.plants import read_footfalls
from restride.core.analysis.treadmill import belt_steps
from restride.core.maths.rotations import turned
from support import paper

PACE = 1.2


def in_place(**options):
    """(rows, feet, points, 3) of a walk along +X, seen from its hips."""
    walk = paper.walk(**{"seconds": 1} | options)
    return walk.soles - walk.centre[:, None, None] * [1, 1, 0]


def centre_of(soles, height=1.0):
    return np.zeros((len(soles), 3)) + np.outer(np.ones(len(soles)) * height, [0, 0, 1])


def velocity(soles, height=1.0, yaw=0.0):
    """Of the body over the belt. None if it does not walk."""
    facing = None if yaw is None else np.full(len(soles), yaw)
    steps = belt_steps(soles, centre_of(soles, height), facing, paper.FPS, 1.0)
    return steps if steps is None else -steps.mean(axis=0) * paper.FPS


def swung(ahead, up, feet=paper.BIPED, seconds=1):
    """Soles whose feet go `ahead` and `up` by functions of their phase in radians."""
    x, left, phase = np.array(feet, float).T
    angle = 2 * np.pi * (np.linspace(0, seconds, 30 * seconds + 1)[:, None] + phase)
    return np.stack(np.broadcast_arrays(x + ahead(angle), left, up(angle)), axis=-1)[:, :, None] + paper.SOLE


@pytest.mark.parametrize("way", [0, 0.6, np.pi / 2, np.pi])
@pytest.mark.parametrize("yaw", [0.0, None])
def test_a_body_goes_the_way_that_its_feet_push_whichever_way_it_faces(way, yaw):
    assert velocity(turned(in_place(), way), yaw=yaw) == pytest.approx(
        turned(np.array([PACE, 0]), way), abs=0.02
    )


@pytest.mark.parametrize(("speed", "period", "stance"), [(0.1, 4, 0.8), (4, 0.6, 0.3)])
def test_a_giants_plod_and_a_sprint_get_their_pace(speed, period, stance):
    soles = in_place(seconds=period, speed=speed, period=period, stance=stance)
    assert velocity(soles) == pytest.approx([speed, 0], abs=0.02 * speed)


def test_a_swing_through_the_floor_does_not_turn_the_walk_round():
    soles = in_place(lift=0.06)
    soles[..., 2] = np.where(soles[..., 2] > 0.04, 0.2 - 4 * soles[..., 2], soles[..., 2])
    assert velocity(soles) == pytest.approx([PACE, 0], abs=0.05)


def test_feet_that_splay_outwards_do_not_turn_the_body():
    soles = in_place()
    soles[..., 1] += 0.35 * soles[..., :1, 0] * [[1], [-1]]
    assert velocity(soles) == pytest.approx([PACE, 0], abs=0.05)


def test_eased_stances_get_their_mean_pace_and_not_their_quickest():
    soles = swung(lambda angle: 0.3 * np.cos(angle), lambda angle: 0.12 * np.maximum(-np.sin(angle), 0))
    assert velocity(soles) == pytest.approx([0.6 / 0.5, 0], abs=0.05)


def test_pairs_of_feet_that_disagree_share_a_pace_and_are_all_planted():
    soles = in_place(feet=paper.QUADRUPED)
    soles[:, :2, :, 0] *= 1.3
    found = read_footfalls(soles, centre_of(soles), paper.FPS, 1.0, 0.0, np.zeros(len(soles)))
    assert 0.97 * PACE < found.travel[-1, 0] < 1.3 * PACE
    assert found.contacts.mean(axis=0) == pytest.approx(0.63, abs=0.1)


def test_a_long_take_on_a_treadmill_may_change_its_pace():
    soles = in_place(seconds=10)
    soles[..., 0] = (
        paper.SOLE[:, 0] + (soles[..., 0] - paper.SOLE[:, 0]) * np.repeat([1, 1.5], [150, 151])[:, None, None]
    )
    steps = belt_steps(soles, centre_of(soles), np.zeros(len(soles)), paper.FPS, 1.0)
    assert -steps[[60, 240], 0] * paper.FPS == pytest.approx([PACE, 1.5 * PACE], rel=0.05)


def test_a_hand_that_never_comes_down_has_no_say():
    soles = in_place()
    hand = soles[:, :1] * [-3, 1, 1] + [0, 0, 0.5]
    assert velocity(np.concatenate([soles, hand], axis=1)) == pytest.approx([PACE, 0], abs=0.02)


def test_a_hop_on_both_feet_travels_if_the_body_rises():
    soles = in_place(feet=((0, 0.1, 0), (0, -0.1, 0)), lift=0.3)
    assert velocity(soles, 1 + soles[:, 0, 0, 2]) == pytest.approx([PACE, 0], abs=0.05)
    assert velocity(soles) is None


NO_WALKS = {
    "a stand": in_place(speed=0, lift=0),
    "marching on the spot": in_place(speed=0.1),
    "a kick": in_place() * np.array([[1, 1, 1], [0.1, 1, 0]])[:, None],
    "half a stride": in_place(seconds=0.5),
    "a sway": swung(lambda angle: 0.2 * np.cos(angle), np.zeros_like, feet=((0, 0.1, 0), (0, -0.1, 0))),
    "a lunge and a wait": in_place()[[*range(31), *[30] * 20]],
    "pedalling on its back": in_place() + [0, 0, 1.2],
}


@pytest.mark.parametrize("soles", NO_WALKS.values(), ids=NO_WALKS)
def test_what_is_no_walk_gets_no_travel(soles):
    assert velocity(soles) is None


def test_a_clip_that_travels_by_itself_has_no_belt():
    soles = in_place()
    centre = centre_of(soles) + np.outer(np.linspace(0, 0.8, len(soles)), [1, 0, 0])
    assert belt_steps(soles, centre, None, paper.FPS, 1.0) is None
