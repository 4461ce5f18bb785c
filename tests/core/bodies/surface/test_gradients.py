"""The closed forms, beside SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import logm, polar
from scipy.spatial.transform import Rotation

from restride.core.bodies.surface import gradients
from support.surfaces import seeds


@given(seeds)
def test_the_closed_form_is_the_polar_decomposition(seed):
    points = np.random.default_rng(seed).normal(size=(3, 3))
    axes, strain = gradients.decompose(points.T, np.arange(3)[:, None], np.array([[2.0], [0.5], [1.5]]))
    gradient = (points[1:] - points[0]).T @ np.linalg.inv([[2, 0.5], [0, 1.5]])
    rotation, stretch = polar(gradient)
    mean, lean, shear = strain[:, 0]
    assert pytest.approx(rotation, abs=1e-7) == axes[:2, :, 0].T
    assert np.linalg.det(axes[..., 0]) == pytest.approx(1)
    wanted = logm(stretch + gradients.SOFTENING * np.eye(2))
    assert np.array([[mean + lean, shear], [shear, mean - lean]]) == pytest.approx(wanted, abs=1e-7)
    assert np.hstack(gradients.stretched(*axes[:2], strain)) == pytest.approx(gradient, abs=1e-7)


@given(seeds, st.sampled_from([0.0, 1.0, 3.1, np.pi]))
def test_relative_turns_agree_with_scipy_up_to_a_half_turn(seed, angle):
    random = np.random.default_rng(seed)
    start, axis = Rotation.from_rotvec(random.normal(size=3)), random.normal(size=3)
    turn = Rotation.from_rotvec(angle * axis / np.linalg.norm(axis))
    a, b = (each.as_matrix().T[..., None].astype(np.float32) for each in (start, turn * start))
    assert abs(gradients.rotations_between(a, b)[[1, 2, 3, 0], 0] @ turn.as_quat()) == pytest.approx(
        1, abs=1e-6
    )
