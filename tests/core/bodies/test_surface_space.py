"""The maths of the pose space: gradients, blends and the Poisson solve."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.linalg import expm, logm, polar
from scipy.spatial.transform import Rotation

from restride.core.bodies.surface import gradients, shapes
from restride.core.bodies.surface.faces import Faces
from restride.core.bodies.surface.space import PoseSpace
from restride.core.bodies.surface.topology import read_topology
from restride.core.errors import RestrideError
from restride.core.steps import finish
from support import measures, meshes

BAR, BAR_FACES = meshes.tube()
seeds, weights = st.integers(0, 2**32 - 1), st.floats(0, 1)


def faces_of(count, faces):
    return Faces(count, np.concatenate(faces), np.array([len(face) for face in faces]))


def space_of(faces, *poses):
    return PoseSpace(read_topology("Mesh", faces_of(len(poses[0]), faces), np.array(poses)))


def wild_pose(random):
    pose = meshes.bent(meshes.twisted(BAR, random.uniform(-200, 200)), random.uniform(1, 200))
    turn = Rotation.from_rotvec(random.normal(size=3))
    return turn.apply(pose + random.normal(0, 0.002, BAR.shape)) + random.normal(0, 5, 3)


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
    assert abs(gradients.turns_between(a, b)[[1, 2, 3, 0], 0] @ turn.as_quat()) == pytest.approx(1, abs=1e-6)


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


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
@pytest.mark.parametrize(
    ("deform", "degrees"),
    [(meshes.twisted, 180), (meshes.twisted, 300), (meshes.twisted, 450), (meshes.bent, 360)],
)
def test_large_turns_go_half_way_without_a_tear(deform, degrees, scale):
    a, b = scale * BAR, scale * deform(BAR, degrees)
    middle = space_of(BAR_FACES, a, b).blend(a, b, 0.5) / scale
    assert meshes.rigid_gap(middle, deform(BAR, degrees / 2)) < 0.015


def test_a_few_crumpled_triangles_do_not_turn_a_limb_the_wrong_way():
    b, random = meshes.twisted(BAR, 300), np.random.default_rng(1)
    crumpled = random.choice(len(BAR), 12, replace=False)
    b[crumpled] += random.normal(0, 0.08, (12, 3))
    middle = space_of(BAR_FACES, BAR).blend(BAR, b, 0.5)
    whole = np.setdiff1d(np.arange(len(BAR)), crumpled)
    assert meshes.rigid_gap(middle[whole], meshes.twisted(BAR, 150)[whole]) < 0.1


def test_seams_stay_shut_and_change_nothing():
    old, faces = meshes.split_faces(BAR_FACES)
    b = meshes.bent(BAR, 200)
    middle = space_of(faces, BAR[old], b[old]).blend(BAR[old], b[old], 0.5)
    assert np.array_equal(middle, middle[np.unique(old, return_index=True)[1]][old])
    assert middle == pytest.approx(space_of(BAR_FACES, BAR, b).blend(BAR, b, 0.5)[old], abs=1e-5)


def test_a_seam_that_opens_in_an_unseen_pose_still_opens():
    old, faces = meshes.split_faces(BAR_FACES)
    b = BAR[old]
    b[faces[-1]] += [0, 0, 0.3]
    assert np.abs(space_of(faces, BAR[old]).blend(BAR[old], b, 1) - b).max() < 1e-5


def test_loose_pieces_and_a_loose_vertex_stay_together():
    ring, faces = meshes.tube(rings=3, length=0.18)
    rings = [ring + np.array([0, 0, 0.2 * number]) for number in range(20)]
    a = np.vstack([*rings, [[0.2, 0, 2]]])
    faces = [[index + number * len(ring) for index in face] for number in range(20) for face in faces[:-2]]
    b = meshes.bent(a, 300)
    assert meshes.rigid_gap(space_of(faces, a, b).blend(a, b, 0.5), meshes.bent(a, 150)) < 0.02


@pytest.mark.parametrize("collapsed", ["first", "second", "both"])
@pytest.mark.parametrize("gap", [0, 1e-4])
def test_slivers_and_collapsed_triangles_do_no_harm(collapsed, gap):
    flawed = BAR.copy()
    flawed[12 * 30 : 12 * 31, 2] = flawed[12 * 29, 2] + gap
    flawed[[100, 101, 112, 113]] = flawed[100]
    a, b = (
        (BAR if collapsed == "second" else flawed),
        meshes.bent(BAR if collapsed == "first" else flawed, 120),
    )
    space = space_of(BAR_FACES, a, b)
    assert np.abs(space.blend(a, b, 1) - b).max() < 1e-4
    assert meshes.rigid_gap(space.blend(a, b, 0.5)[130:], meshes.bent(BAR, 60)[130:]) < 0.08


def test_points_are_refused():
    with pytest.raises(RestrideError, match="'Mesh' has no faces with any area"):
        space_of(BAR_FACES, 0 * BAR)


@given(seeds)
def test_the_schur_update_equals_a_constrained_solve(seed):
    vertices, faces = meshes.tube(rings=8, sides=5)
    space, random = space_of(faces, vertices), np.random.default_rng(seed)
    patches = np.zeros((4, 40))
    patches[np.arange(4)[:, None], random.permutation(40)[:12].reshape(4, 3)] = 1 / 3
    laplacian = np.zeros((40, 40))
    for triangle, (base, along, height) in zip(space.topology.triangles, space.topology.rest.T, strict=True):
        gradient = np.linalg.inv([[1, 0, 0], [1, base, 0], [1, along, height]])[1:]
        laplacian[np.ix_(triangle, triangle)] += base * height / 2 * gradient.T @ gradient
    system = np.block([[laplacian, patches.T], [patches, np.zeros((4, 4))]])
    wanted = np.linalg.solve(system, np.eye(44)[:, 40:])[:40]
    assert space.poisson.influence(sparse.csr_matrix(patches)) == pytest.approx(wanted, abs=1e-8)


@given(seeds, st.integers(1, 150), st.floats(1e-3, 1))
def test_shapes_keep_their_tolerance_with_weights_from_zero_to_one(seed, frames, tolerance):
    random = np.random.default_rng(seed)
    poses = np.tensordot(
        random.normal(size=(frames, 30)) / np.arange(1, 31), random.normal(size=(30, 50, 3)), 1
    )
    found = finish(shapes.compress(poses.__getitem__, frames, np.full(50, tolerance), ""))
    played = np.tile(found.base, (frames, 1, 1))
    for offsets, shares in found.one_sided():
        assert 0 <= shares.min() <= shares.max() <= 1
        played += shares[:, None, None] * offsets()
    error = np.linalg.norm(played - poses, axis=-1).max()
    assert error <= tolerance + 1e-4
    assert error == pytest.approx(found.error, abs=1e-4)
    assert len(found.keys) <= 30


def test_shapes_stay_few_when_the_travel_dwarfs_the_tolerance():
    random, time = np.random.default_rng(0), np.linspace(0, 1, 200)
    poses = np.tensordot(np.sin(np.outer(time, [20, 50, 90])), random.normal(0, 0.1, (3, 40_000, 3)), 1)
    poses[..., 1] += 80 * time[:, None]
    found = finish(shapes.compress(poses.__getitem__, 200, np.full(40_000, 2e-4), ""))
    assert len(found.keys) <= 6
    assert np.abs(found.poses(slice(None, None, 9)) - poses[::9]).max() < 3e-4


def test_shapes_say_how_far_they_miss_when_keys_run_out(monkeypatch):
    monkeypatch.setattr(shapes, "MOST_KEYS", 5)
    poses = np.random.default_rng(0).normal(size=(20, 50, 3))
    found = finish(shapes.compress(poses.__getitem__, 20, np.full(50, 0.01), ""))
    assert len(found.keys) == 5
    assert found.error == pytest.approx(np.linalg.norm(found.poses() - poses, axis=-1).max(), rel=1e-4)


def test_far_apart_poses_of_an_open_mesh(data):
    (a, faces), (b, _) = (meshes.read_obj(data / "horse-poses" / f"{number}.obj") for number in (8, 9))
    middle = space_of(faces, a, b).blend(a, b, 0.5)
    assert measures.edge_error(middle, a, b, faces)[0] < measures.edge_error((a + b) / 2, a, b, faces)[0] / 10
