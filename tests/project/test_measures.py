"""The quality figures, on cases worked out on paper."""

import numpy as np
import pytest

from support import measures, weight

FPS = 30


def stepping(creep=0.0):
    """One toe that stands for 20 frames, creeping at this speed, then flies for 10, four times; and hips."""
    flying = np.arange(120) % 30 >= 20
    x = np.cumsum(np.where(flying, 0.1, creep / FPS))
    toe = np.column_stack([x, 0 * x, 0.1 * flying])
    return toe[:, None], np.column_stack([np.arange(120) / FPS, 0 * x, 0 * x + 1])


def test_plants_and_their_slide():
    toes, hips = stepping(creep=0.05)
    planted = measures.plants(toes, hips, FPS, size=1)
    assert measures.runs(planted[:, 0]) == [(0, 19), (30, 49), (60, 79), (90, 109)]
    assert measures.slide(toes, planted, FPS) == pytest.approx(0.05)
    assert not measures.plants(*stepping(creep=0.5), FPS, size=1).any()


def test_support_and_sole_speed_follow_the_slowest_low_point():
    points = np.arange(5)[:, None, None] * np.array([(0.1, 0, 0), (0.1, 0, 0), (0, 0.3, 0), (0, 0, 0)])
    points[:, 3, 2] = 1
    assert measures.support_speed(points[:, :3], FPS) == pytest.approx(3)
    assert measures.sole_speed(points, FPS, size=1) == pytest.approx(3)


def test_pop_ignores_what_the_hips_do():
    hips = np.random.default_rng(0).normal(size=(9, 3))
    joints = hips[:, None].copy()
    joints[4, 0, 2] += 0.01
    assert measures.pop(joints, hips, FPS) == pytest.approx(0.02 * FPS**2)


def test_curve_gap_keeps_an_offset_and_cancels_sway():
    time = np.arange(90) / FPS
    hips = np.column_stack([time, 0.07 + 0.2 * np.sin(2 * np.pi * time), time])
    assert measures.curve_gap(hips, np.outer(time, (1, 0, 0)), FPS) == pytest.approx(0.07)


def test_a_blend_that_shrinks_by_a_tenth():
    shape, faces = np.vstack([np.zeros(3), np.eye(3)]), np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    assert measures.edge_error(0.9 * shape, shape, shape + 5, faces) == pytest.approx((0.1, 0.1))
    assert measures.volume_error(0.9 * shape, shape, shape + 5, faces) == pytest.approx(1 - 0.9**3)


def test_stride_lock_forgives_a_lag_but_not_a_drift():
    phase = measures.stride_phase(measures.plants(*stepping(), FPS, size=1)[:, 0], FPS)
    assert np.flatnonzero(np.isfinite(phase)).tolist() == list(range(30, 90))
    assert phase[45] == 0.5
    assert measures.stride_lock(phase, (phase + 0.3) % 1) == pytest.approx(1)
    assert measures.stride_lock(phase, 2 * phase % 1) == pytest.approx(0, abs=1e-12)


def test_a_body_that_runs_round_a_circle_has_the_grip_and_the_lean_of_its_speed():
    radius, speed, gravity = 8, 4, 10
    angle = speed / radius * np.arange(120) / FPS
    hips = radius * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    top = hips * (1 - 0.1 / radius) + [0, 0, 1]  # a tenth of its height towards the middle
    assert weight.grip(hips, gravity) == pytest.approx(0.2, rel=0.01)
    assert weight.leans(top, hips, hips, gravity)[:, 60] == pytest.approx(
        np.degrees(np.arctan([0.2, 0.1])), rel=0.01
    )


def test_a_knee_a_stair_and_a_seam():
    hip, knee, ankle = np.array([(0, 0, 2), (1, 0, 1), (0, 0, 0)])
    assert weight.knee_bend(hip, knee, ankle) == pytest.approx(90)
    above, under_a_tread, behind_a_riser = (0.5, 0, 0.6), (0.5, 0, 0.4), (1.2, 0, 0.6)
    depths = weight.depth_in_stairs(
        np.array([above, under_a_tread, behind_a_riser]), steps=3, rise=0.5, run=1
    )
    assert depths == pytest.approx([0, 0.1, 0.2])
    assert weight.seam(np.outer(np.arange(4), [1, 0, 0])[:, None]) == pytest.approx(3)
