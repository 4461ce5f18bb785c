"""What a path allows: on paper, and as the sample characters keep to it."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.maths.polyline import make_path
from restride.core.path.limits import braked, curvature_of, within_rate
from support import paper, weight
from support.courses import CORNER, GRAVITY, HAIRPIN, bend, go


@given(paper.generators)
def test_within_rate_is_the_lowest_of_the_cones_on_all_samples(random):
    values, (rises, falls) = random.uniform(0, 5, 30), random.uniform(0, 1, (2, 29))
    up, down = (np.append(0, np.cumsum(each)) for each in (rises, falls))
    cones = values + np.maximum(up[:, None] - up, down - down[:, None])
    assert within_rate(values, rises, falls) == pytest.approx(cones.min(axis=1))


def test_braking_for_a_halt_follows_the_square_root_of_the_distance():
    path = make_path(weight.polyline((0, 0), (9, 0)), 1)
    speeds = np.append(np.full(len(path.points) - 1, 4.0), 0)
    wanted = np.minimum(np.sqrt(2 * 2.0 * (path.length - path.along)), 4)
    assert braked(speeds, np.full(len(speeds), 2.0), path) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize("side", [1, -1])
def test_the_curvature_of_an_arc_is_one_over_its_radius(side):
    curvature = curvature_of(make_path(bend(2) * [1, side, 1], 1), 1)
    assert curvature[[0, len(curvature) // 2]] == pytest.approx([0, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("clip", "radius", "grip", "push"), [("Walk", 0.6, 0.15, 0.1), ("Run", 1, 0.5, 0.25)]
)
def test_a_bend_is_taken_at_the_gaits_own_grip(clip, radius, grip, push):
    change = weight.acceleration(go(clip, bend(radius)).at("hips")) / GRAVITY
    assert np.median(change.imag[change.imag > grip / 2]) == pytest.approx(grip, rel=0.15)
    assert np.abs(change.real).max() < push * 1.1


@pytest.mark.parametrize(("clip", "push"), [("Walk", 0.14), ("Run", 0.38)])
def test_a_hairpin_is_braked_for_as_hard_as_the_gait_does(clip, push):
    assert go(clip, HAIRPIN).grip == pytest.approx(push, rel=0.15)


@pytest.mark.parametrize(("kind", "rate"), [("biped", 2.4), ("quadruped", 2.0)])
def test_a_hairpin_is_a_pivot_of_some_steps(kind, rate):
    walk = go("Walk", HAIRPIN, kind)
    assert np.abs(np.diff(walk.plan.track.yaw)).max() * 30 == pytest.approx(rate, rel=0.2)
    assert sum(walk.speeds[frame] < 0.4 for frame, _ in walk.plants()) >= 2
    assert walk.slide < 0.01
    assert not walk.complaints


def test_on_a_bend_the_inner_stride_shortens_rather_than_the_outer_one_growing():
    walk = go("Walk", bend(0.5, angle=1.5 * np.pi), "quadruped")
    feet, middle = walk.performance.feet, len(walk.plan) // 2
    outer = [frame for frame, foot in walk.plants() if foot == 1]
    strides = np.linalg.norm(np.diff(feet[outer, 1], axis=0), axis=1)
    assert 0.95 < strides[np.searchsorted(outer, middle) - 1] / strides[1] < 1.09


@pytest.mark.parametrize(("grade", "stride"), [(0.02, 1), (0.3, 0.84), (-0.3, 0.84)])
def test_a_slope_shortens_the_strides_and_keeps_the_cadence(grade, stride):
    walk = go("Walk", weight.polyline((0, 0, 0), (9, 0, 9 * grade)))
    assert np.median(walk.speeds) == pytest.approx(1.25 * stride, rel=0.01)
    assert np.median(np.diff(walk.plan.row[:, 0])) == pytest.approx(1)


def test_the_unit_scale_changes_nothing():
    metres, others = (go("Run", CORNER, scale=scale).joints / scale for scale in (1.0, 100.0))
    assert others == pytest.approx(metres, abs=2e-3)
