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


def test_an_axis_stays_while_its_angle_passes_zero():
    angles = np.linspace(-1, 8, 91)
    values = rotations.to_axis_angles(rotations.about_z(angles))
    assert values[:, :1] * values[:, 1:] == pytest.approx(np.outer(angles, [0, 0, 1]), abs=1e-6)
