"""Walking on ground meshes."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, grounds, rigs
from support.snapshot import unchanged


def clearances(walk, height):
    above = walk.toes[..., 2] - height(walk.toes[..., 0], walk.toes[..., 1])
    return 100 * above / walk.size, 100 * above[1:][walk.planted] / walk.size


def test_a_captured_walk_on_a_rolling_slope(data):
    obj = api.import_clips([data / "accad-male1/Male1_B3_Walk.bvh"])
    source = cast.recorded(obj)
    height = grounds.rolling(100)
    walk = cast.motion(api.follow_path(obj, curves.s_curve(2000), ground=grounds.landscape(height, 100)))
    every, planted = clearances(walk, height)
    print(
        f"slide {walk.slide():.2f}, planted {walk.planted.mean():.2f}, spread {planted.std():.2f}, "
        f"lowest {every.min():.2f}, pop {walk.pop / source.pop:.2f}"
    )
    assert walk.slide() < 3
    assert walk.planted.mean() > 0.35
    assert planted.std() < 1.5
    assert every.min() > -1


@pytest.mark.parametrize(("make", "pitch"), [(cast.person, -0.06), (cast.dog, np.arctan(0.25))])
def test_feet_and_a_long_body_tilt_with_a_slope_and_a_biped_tips_into_it(make, pitch):
    obj, line = make(), curves.poly([(0, 0), (5, 0)])
    poses = []
    for grade in (0, 0.25):
        ground = grounds.landscape(lambda x, y, grade=grade: grade * x + 0.1 * grade * y - 2)
        result = api.follow_path(obj, line, ground=ground)
        walk, frames = cast.motion(result), evaluated.frames_of(result)
        toe = obj.restride.legs[0].toe
        spine = np.diff(evaluated.heads(obj, frames, ["hips", "neck"]), axis=1)[:, 0]
        foot = (evaluated.tails(obj, frames, [toe]) - evaluated.heads(obj, frames, [toe]))[1:, 0][
            walk.planted[:, 0]
        ]
        poses.append([np.median(np.arctan2(each[:, 2], each[:, 0])) for each in (spine, foot)])
        skin = rigs.skin(obj, frames)
        lowest = (skin[..., 2] - grade * skin[..., 0] - 0.1 * grade * skin[..., 1] + 2).min(axis=1)
        assert np.abs(lowest).max() < 0.015
        assert walk.support() < 1
    assert np.diff(poses, axis=0)[0] == pytest.approx([pitch, np.arctan(0.25)], abs=0.04)


@pytest.mark.parametrize("upwards", [True, False])
def test_stairs(upwards):
    obj = cast.person()
    flight, height = grounds.stairs(steps=10, rise=0.16, run=0.32)
    ends = [(-2.5, 0), (5.5, 0)]
    result = api.follow_path(obj, curves.poly(ends if upwards else ends[::-1]), ground=flight)
    walk = cast.motion(result)
    planted = clearances(walk, height)[1]
    skin = rigs.skin(obj, evaluated.frames_of(result))
    assert walk.support() < 2
    assert planted.std() < 2.5
    assert np.mean(skin[..., 2] < height(skin[..., 0], skin[..., 1]) - 0.02, axis=1).max() < 0.01
    assert np.ptp(walk.hips[:, 2]) == pytest.approx(1.6, abs=0.12)


@pytest.mark.parametrize(("curve_height", "floor"), [(0.4, 0), (2.6, 3.2)])
def test_the_ground_is_the_surface_nearest_the_curve(curve_height, floor):
    scenery = grounds.collection(grounds.landscape(lambda x, y: 0 * x), grounds.box((-9, -9, 3), (9, 9, 3.2)))
    obj = cast.person()
    scenery.objects.link(obj.children[0])
    walk = cast.motion(
        api.follow_path(obj, curves.poly([(0, 0, curve_height), (5, 0, curve_height)]), ground=scenery)
    )
    assert walk.toes[..., 2].min() == pytest.approx(floor, abs=0.04)


def test_a_climbing_curve_needs_no_ground():
    obj = cast.person()
    walk = cast.motion(api.follow_path(obj, curves.poly([(0, 0, 0), (8, 0, 1.2)])))
    assert clearances(walk, lambda x, y: 0.15 * x)[1].std() < 1.5
    assert walk.support() < 1


def test_ground_that_runs_out_is_reported_and_ground_elsewhere_is_refused():
    obj, slab = cast.person(), grounds.box((-1, -1, 0), (3, 1, 0.5))
    result = api.follow_path(obj, curves.poly([(0, 0), (6, 0)]), ground=slab)
    assert "no ground under frames" in result.warnings[0]
    assert cast.motion(result).toes[-20:, :, 2].min() == pytest.approx(0.5, abs=0.05)
    away = curves.poly([(0, 9), (6, 9)])
    with unchanged(), pytest.raises(api.RestrideError, match="nowhere above or below"):
        api.follow_path(obj, away, ground=slab)


def test_a_live_result_follows_its_ground():
    obj, slab = cast.dog(), grounds.box((-2, -2, -1), (9, 2, 0))
    api.follow_path(obj, curves.poly([(0, 0), (3, 0)]), ground=slab)
    slab.location.z = 0.3
    bpy.context.view_layer.update()
    assert cast.motion(api.update_live(obj)).toes[..., 2].min() == pytest.approx(0.3, abs=0.03)
