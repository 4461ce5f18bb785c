"""Properties of the rotations, filters, splines, IK and warps."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from restride.core.bodies.skeleton.ik import flatten, reach_for
from restride.core.bodies.skeleton.poses import pack, track_matrices, unpack
from restride.core.maths import rotations, signals
from restride.core.maths.polyline import make_path
from restride.core.maths.reduction import needed_keys
from restride.core.maths.spline import fit_spline, uniform_cubic
from restride.core.motion.clip import Track
from restride.core.motion.terrain import Terrain
from restride.core.motion.transitions import STEPS, trace_warp, warp_sums

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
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


@given(generators)
def test_smoothing_and_resampling_keep_a_straight_line(random):
    start, slope, rows = random.normal(size=3), random.normal(size=3), random.uniform(0, 19, 7)
    line = start + np.outer(np.arange(20), slope)
    assert signals.smooth(line, random.uniform(0.5, 9)) == pytest.approx(line)
    assert signals.resample(line, rows) == pytest.approx(start + np.outer(rows, slope))


@given(generators)
def test_a_fade_is_the_least_squares_solution(random):
    count, reach = 30, random.uniform(1, 5)
    values, fixed = random.normal(size=(count, 2)), random.permutation(count) < 8
    eye = np.eye(count)
    energy = np.vstack([eye, 2**0.5 * reach * np.diff(eye, axis=0), reach**2 * np.diff(eye, 2, axis=0)])
    wanted = values.copy()
    wanted[~fixed] = np.linalg.lstsq(energy[:, ~fixed], -energy[:, fixed] @ values[fixed], rcond=None)[0]
    assert signals.fade(values, fixed, reach) == pytest.approx(wanted, abs=1e-8)


@given(generators, st.integers(1, 8))
def test_a_fit_finds_the_spline_that_made_the_points(random, spans):
    spline, at = (
        uniform_cubic(np.cumsum(random.normal(1, 0.3, (spans + 3, 3)), axis=0)),
        np.linspace(0, 1, 60 * spans),
    )
    assert fit_spline(spline.at(at), at, spans).at(at) == pytest.approx(spline.at(at), abs=0.08)


@given(generators)
def test_a_drag_is_the_smallest_change_that_gets_there(random):
    spline, at, offset = uniform_cubic(random.normal(size=(7, 3))), random.random(), random.normal(size=3)
    least = np.linalg.lstsq(spline.basis(np.array([at])).toarray(), offset[None], rcond=None)[0]
    assert spline.dragged(at, offset).controls - spline.controls == pytest.approx(least, abs=1e-9)


@given(st.floats(1.5, 50), st.floats(0.01, 100))
def test_a_path_along_an_arc_knows_its_length_and_heading(radius, size):
    angles = np.linspace(0, 2, 2000) ** 2
    path = make_path(size * radius * np.column_stack([np.sin(angles), 1 - np.cos(angles), 0 * angles]), size)
    assert path.length == pytest.approx(4 * radius * size, rel=2e-3)
    assert path.heading(np.array([3 * radius * size]))[0] == pytest.approx(3, abs=0.01)


@given(generators, st.integers(2, 7))
def test_ik_reaches_and_keeps_lengths_and_knees(random, bones):
    bends = random.uniform(0.4, 0.9, bones - 1) * (-1) ** np.arange(bones - 1)
    angles, lengths, turn = np.cumsum([0, *bends]), random.uniform(0.7, 1.3, bones), turns(random, 1)[0]
    joints = turn.apply(
        signals.running_sum(lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    )
    limb = flatten(np.tile(joints, (3, 1, 1)), np.tile(turn.apply([0, 0, 1]), (3, 1)), bends)
    swung = Rotation.from_rotvec(0.3 * rotations.unit(random.normal(size=3))).apply(joints[-1])
    targets = np.array([joints[-1], random.uniform(0.75, 1) * swung, 3 * swung])
    moves, solved = reach_for(limb, targets)
    assert solved[0] == pytest.approx(joints, abs=1e-4)
    assert solved[1, -1] == pytest.approx(targets[1], abs=1e-3)
    segments = np.diff(solved, axis=1)
    assert np.linalg.norm(segments, axis=-1) == pytest.approx(np.tile(lengths, (3, 1)))
    knees = rotations.dot(
        np.cross(segments[:, :-1], segments[:, 1:]), rotations.apply(moves[:, :1], turn.apply([0, 0, 1]))
    )
    assert (knees * np.sign(bends) > 0.02).all()  # also for the target that is far out of reach


@given(generators)
def test_poses_hold_any_matrices(random):
    matrices = np.tile(np.eye(4), (3, 5, 1, 1))
    matrices[..., :3, :] = random.normal(size=(3, 5, 3, 4))  # with shear and mirroring
    parents, track = np.array([2, -1, 1, 0, -1]), Track(random.normal(size=(3, 3)), random.normal(size=3))
    back = track_matrices(track)[:, None] @ unpack(pack(matrices, parents, track), parents).matrices()
    assert back == pytest.approx(matrices, abs=1e-4)


@given(generators)
def test_the_warp_is_the_cheapest_of_all(random):
    cells = random.random((6, 7))

    def cheapest(p, q):
        if (p, q) == (0, 0):
            return 0
        ways = [
            (p - down, q - across, (down + across) / 4) for down, across in STEPS if p >= down and q >= across
        ]
        return min(
            (cheapest(a, b) + (cells[a, b] + cells[p, q]) * share for a, b, share in ways), default=np.inf
        )

    sums = warp_sums(cells)
    assert sums == pytest.approx(np.array([[cheapest(p, q) for q in range(7)] for p in range(6)]))
    warp = trace_warp(cells, sums, (5, 6))
    assert {tuple(step) for step in np.diff(warp, axis=0)} <= set(STEPS)
    along = cells[warp[:, 0], warp[:, 1]]
    assert (along[1:] + along[:-1]) @ np.diff(warp.sum(axis=1)) / 4 == pytest.approx(sums[5, 6])


@given(generators)
def test_fewer_keys_stay_within_the_tolerance(random):
    values, tolerance = signals.smooth(random.normal(size=(200, 3)), 8), random.uniform(0.005, 0.02, 200)
    rows, slopes = needed_keys(values, tolerance)
    assert len(rows) < 60
    assert (
        rotations.norm(CubicHermiteSpline(rows, values[rows], slopes)(np.arange(200)) - values) <= tolerance
    ).all()


@given(generators, st.booleans())
def test_terrain_heights_on_a_tilted_plane_facing_either_way(random, flipped):
    gradient, spots = random.normal(0, 0.5, 2), random.uniform(-9, 9, (20, 3))
    corners = np.array([[[-10, -10], [10, -10], [10, 10]], [[-10, -10], [10, 10], [-10, 10.0]]])[
        :, :: -1 if flipped else 1
    ]
    terrain = Terrain(np.concatenate([corners, corners @ gradient[:, None]], axis=-1))
    assert terrain.heights(spots, 1) == pytest.approx(spots[:, :2] @ gradient)
    assert np.isnan(terrain.heights(spots + 30, 1)).all()
