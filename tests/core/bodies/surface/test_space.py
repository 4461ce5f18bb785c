"""The pose distance and the geodesic blend."""

import numpy as np
import pytest
from hypothesis import given
from scipy.linalg import expm, logm
from scipy.spatial.transform import Rotation

from restride.core.bodies.surface import gradients
from support import measures, meshes
from support.surfaces import BAR, BAR_FACES, seeds, space_of, weights


def wild_pose(random):
    pose = meshes.bent(meshes.twisted(BAR, random.uniform(-200, 200)), random.uniform(1, 200))
    turn = Rotation.from_rotvec(random.normal(size=3))
    return turn.apply(pose + random.normal(0, 0.002, BAR.shape)) + random.normal(0, 5, 3)


@given(seeds)
def test_weights_zero_and_one_give_the_inputs_back(seed):
    random = np.random.default_rng(seed)
    a, b, space = wild_pose(random), wild_pose(random), space_of(BAR_FACES, BAR)
    assert np.abs(space.blend(a, b, 0) - a).max() < 1e-4
    assert np.abs(space.blend(a, b, 1) - b).max() < 2e-4


@given(seeds, weights)
def test_a_blend_does_not_depend_on_where_the_poses_face(seed, weight):
    random = np.random.default_rng(seed)
    a, b, space = wild_pose(random), wild_pose(random), space_of(BAR_FACES, BAR)
    moved = Rotation.from_rotvec(random.normal(size=3)).apply(b) + 7
    assert meshes.rigid_gap(space.blend(a, moved, weight), space.blend(a, b, weight)) < 1e-3


@given(seeds)
def test_distance_is_symmetric_and_blind_to_position_and_heading(seed):
    random = np.random.default_rng(seed)
    a, b, space = wild_pose(random), wild_pose(random), space_of(BAR_FACES, BAR)
    yaw = Rotation.from_rotvec([0, 0, random.uniform(-4, 4)])
    assert space.distance(a, yaw.apply(a) + 3) < 1e-3
    assert space.distance(a, yaw.apply(b) + 3) == pytest.approx(space.distance(b, a), rel=1e-3)


def test_distance_worked_out_on_paper():
    space = space_of(BAR_FACES, BAR)
    assert space.distance(BAR, Rotation.from_rotvec([0.5, 0, 0]).apply(BAR)) == pytest.approx(
        0.5 * 2**0.5, rel=1e-4
    )
    grown = np.log((2 + gradients.SOFTENING) / (1 + gradients.SOFTENING))
    assert space.distance(BAR, 2 * BAR) == pytest.approx(grown * 2**0.5, rel=1e-2)


@given(weights)
def test_stretch_follows_the_geodesic(weight):
    flat, soft = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]), gradients.SOFTENING * np.eye(2)
    stretch = np.array([[2, 0.6], [0.6, 0.7]])
    wanted = expm((1 - weight) * logm(np.eye(2) + soft) + weight * logm(stretch + soft)) - soft
    other = np.column_stack([flat[:, :2] @ stretch, flat[:, 2]])
    blend = space_of([[0, 1, 2]], flat).blend(flat, other, weight)
    assert (blend[1:] - blend[0])[:, :2] == pytest.approx(wanted, abs=1e-5)


def test_far_apart_poses_of_an_open_mesh(data):
    (a, faces), (b, _) = (meshes.read_obj(data / "horse-poses" / f"{number}.obj") for number in (8, 9))
    middle = space_of(faces, a, b).blend(a, b, 0.5)
    assert measures.edge_error(middle, a, b, faces)[0] < measures.edge_error((a + b) / 2, a, b, faces)[0] / 10
