"""Rotations, against SciPy's."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation, Slerp

from restride.core.maths import rotations
from support.paper import generators

ORDERS = ["".join(order) for order in itertools.permutations("XYZ")]


def turns(random, count):
    return Rotation.from_quat(random.normal(size=(count, 4)))


def tumbling(random):
    """Several whole turns, a few degrees at a time."""
    return Rotation.from_rotvec(
        np.outer(np.linspace(0, 15, 400), rotations.unit(random.normal(size=3)))
    ) * turns(random, 1)


@given(generators)
def test_quaternions_and_slerp_agree_with_scipy(random):
    pair, weight = turns(random, 2), random.random()
    a, b = rotations.to_quaternion(pair.as_matrix())
    assert rotations.to_matrix(np.array([a, b])) == pytest.approx(pair.as_matrix())
    between = rotations.to_matrix(rotations.slerp(a, b, np.array(weight)))
    assert between == pytest.approx(Slerp([0, 1], pair)(weight).as_matrix(), abs=1e-7)


@given(generators, st.sampled_from(ORDERS))
def test_eulers_are_exact_and_never_flip(random, order):
    spin = tumbling(random)
    angles = rotations.to_eulers(spin.as_matrix(), order)[:, ["XYZ".index(axis) for axis in order]]
    assert (Rotation.from_euler(order.lower(), angles) * spin.inv()).magnitude().max() < 1e-6
    halfway = Rotation.from_euler(order.lower(), (angles[1:] + angles[:-1]) / 2)
    assert (halfway * spin[1:].inv()).magnitude().max() < 0.05


@pytest.mark.parametrize("order", ORDERS)
def test_eulers_at_gimbal_lock(order):
    locked = Rotation.from_euler(order.lower(), [[0.3, np.pi / 2, 1.1], [0.3, -np.pi / 2, 1.1]])
    angles = rotations.to_eulers(locked.as_matrix(), order)[:, ["XYZ".index(axis) for axis in order]]
    assert (Rotation.from_euler(order.lower(), angles) * locked.inv()).magnitude().max() < 1e-6


def played_axis_angles(values):
    """As Blender evaluates them."""
    return Rotation.from_rotvec(values[:, :1] * rotations.unit(values[:, 1:]))


def test_an_axis_stays_while_its_angle_passes_zero():
    angles = np.linspace(-1, 8, 91)
    values = rotations.to_axis_angles(rotations.about_z(angles))
    assert values[:, :1] * rotations.unit(values[:, 1:]) == pytest.approx(
        np.outer(angles, [0, 0, 1]), abs=1e-6
    )


def test_a_held_turn_has_a_constant_unit_axis():
    values = rotations.to_axis_angles(rotations.about_z(np.tile([0.0, 0.5], (3, 1))))
    assert values == pytest.approx(np.tile([[0, 0, 1, 0], [0.5, 0, 0, 1]], (3, 1, 1)))


@given(generators)
def test_axis_angles_keep_to_the_shortest_turn_between_frames(random):
    """A spin of two whole turns that wobbles, and a joint that flicks in any direction from its rest."""
    wobble = Rotation.from_rotvec(0.01 * random.normal(size=(80, 3)))
    spin = Rotation.from_rotvec(np.outer(np.linspace(-7, 7, 80), [0, 0, 1])) * wobble
    flicks = Rotation.from_rotvec(0.2 * random.normal(size=(80, 3)) * (np.arange(80) % 3 == 0)[:, None])
    for motion, most_stray in ((spin, 0.3), (flicks, 0.001)):
        values = rotations.to_axis_angles(motion.as_matrix())
        assert (played_axis_angles(values) * motion.inv()).magnitude().max() < 1e-4
        steps = (motion[1:] * motion[:-1].inv()).magnitude()
        for share in (0.25, 0.5, 0.75):
            between = played_axis_angles(values[:-1] + share * np.diff(values, axis=0))
            shortest = Slerp(np.arange(80), motion)(np.arange(79) + share)
            assert ((between * shortest.inv()).magnitude() <= most_stray * steps + 1e-4).all()


@given(generators)
def test_keys_between_frames_take_up_what_still_strays(random):
    motion = Rotation.from_rotvec(0.15 * random.normal(size=(30, 3)))
    rows, values = rotations.axis_angle_keys(motion.as_matrix())
    at = np.linspace(0, 29, 900)
    played = played_axis_angles(np.column_stack([np.interp(at, rows, each) for each in values.T]))
    assert (played * Slerp(np.arange(30), motion)(at).inv()).magnitude().max() < 0.02


def test_a_hinge_needs_no_keys_between_frames():
    rows, _ = rotations.axis_angle_keys(rotations.about_z(np.linspace(-7, 7, 30)))
    assert rows.tolist() == list(range(30))
