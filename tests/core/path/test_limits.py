"""What a path allows: on paper, and as the sample characters keep to it."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.maths.polyline import make_path, path_through
from restride.core.path.editing import Fitting, along, split
from restride.core.path.limits import ability_of, braked, curvature_of, within_rate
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


@pytest.mark.parametrize(("clip", "radius", "grip"), [("Walk", 0.9, 0.19), ("Run", 1.4, 0.51)])
def test_a_bend_is_taken_at_the_gaits_own_grip(clip, radius, grip):
    """The sample's cadence is that of a gravity a little stronger than the Earth's."""
    leftwards = weight.acceleration(
        go(clip, bend(radius), speed=1.6 if clip == "Walk" else None).at("hips")
    ).imag
    assert np.median(leftwards[leftwards > leftwards.max() / 2]) / GRAVITY == pytest.approx(grip, rel=0.08)


def test_what_a_clip_does_itself_is_allowed_a_little_before_and_after():
    made = paper.walk()
    surge = 0.25 * np.exp(-(((np.arange(len(made.centre)) - 60) / 8) ** 2))
    source = split(paper.plan(made._replace(centre=made.centre + surge[:, None] * [1, 1, 0])), 1, Fitting())
    ability = ability_of(along(source, source.path, source.distance), 1)
    for own in (ability.grip, ability.push, ability.stopping):
        assert own[[53, 60, 67]].min() > 1.4 * own[0]


def test_one_bump_or_one_kink_is_no_slope_and_no_bend():
    kerb = go("Walk", weight.polyline((-3, 0), (3, 0)), terrain=paper.stairs(0.1, 1, 1))
    assert kerb.plan.stride.min() > 0.93
    line = path_through(weight.polyline((0, 0), (3, 0), (6, 0.1)))
    assert curvature_of(line, 1).max() < 0.2 * curvature_of(line, 1, easing=0).max()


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
