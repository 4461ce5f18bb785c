"""A result's figures are those of the evaluated scene, also where they are bad."""

import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures, session


def test_a_good_result_reports_little_slide():
    result = api.follow_path(cast.person(), curves.s_curve(6))
    assert max(result.quality.slide, cast.motion(result).slide() / 100) < 0.01
    assert not result.warnings


def test_unlocked_feet_report_their_slide():
    obj = cast.person()
    planted = cast.recorded(obj).planted
    result = api.follow_path(obj, curves.s_curve(9), timing="STRETCH", lock_feet=False)
    assert result.quality.slide == pytest.approx(
        measures.slide(cast.motion(result).toes, planted, 30), rel=0.2
    )
    assert result.quality.slide > 0.5


@pytest.mark.parametrize("make", [cast.person, cast.capture])
def test_feet_that_skate_with_no_plants_report_it(make):
    obj = make()
    api.detect(obj)
    obj.restride.clips["Walk"].use_plants = True
    obj.restride.clips["Walk"].plants.clear()
    result = api.follow_path(obj, curves.poly([(0, 0), (14, 0)]), timing="STRETCH")
    skating = 14 / (result.frame_end - 1) * 30 - 1.25
    assert skating > 1.5
    assert result.quality.slide == pytest.approx(skating, rel=0.2)


@pytest.mark.parametrize("travel", ["AUTO", "OBJECT"])
def test_keys_too_far_away_to_be_precise_report_it(travel):
    obj, curve = cast.person(), curves.s_curve(6)
    obj.restride.travel = travel
    planted = cast.motion(api.follow_path(obj, curve)).planted
    curve.location = (1e5, 1e5, 0)
    result = api.follow_path(obj, curve)
    seen = measures.slide(cast.motion(result).toes, planted, 30)
    assert seen > 0.04
    assert 0.5 * seen < result.quality.slide < 2 * seen
    assert any("far from the origin" in warning for warning in result.warnings)


def test_a_mesh_too_far_away_reports_it():
    curve = curves.s_curve(3)
    curve.location = (1e5, 1e5, 0)
    assert api.follow_path(cast.capture(), curve).quality.slide > 0.04


def test_a_mesh_result_that_the_user_has_scaled_reports_its_skating():
    obj, curve = cast.capture(), curves.s_curve(6)
    api.follow_path(obj, curve).object.scale = (2, 2, 2)
    assert api.follow_path(obj, curve).quality.slide == pytest.approx(1.25, rel=0.2)


def test_a_constraint_that_drags_the_feet_is_reported():
    obj, curve = cast.person(), curves.s_curve(6)
    obj.restride.bake_copy = True
    copy = api.follow_path(obj, curve).object
    pull = copy.pose.bones["hips"].constraints.new("COPY_LOCATION")
    pull.target, pull.influence = session.empty("Anchor", (0, 0, 0.9)), 0.2
    assert api.follow_path(obj, curve).quality.slide == pytest.approx(0.2 * 1.25, rel=0.25)


def test_a_loop_in_place_is_judged_against_its_treadmill():
    assert api.make_loop(cast.person(), in_place=True).quality.slide < 0.01


def test_the_gap_is_the_hips_distance_from_the_curve():
    obj, curve = cast.person(), curves.poly([(0, 0), (9, 0)])
    assert api.follow_path(obj, curve).quality.gap < 0.01
    obj.restride.fitting.smoothness = 5  # so that the turn counts as detail, and stays
    result = api.follow_path(obj, curve, "Turn Left", timing="KEEP_SPEED")
    hips = evaluated.heads(obj, evaluated.frames_of(result), ["hips"])[:, 0]
    seen = measures.curve_gap(hips, curves.dense_points(curve), 30)
    assert seen > 0.02
    assert result.quality.gap == pytest.approx(seen, rel=0.35)


def test_the_worst_frame_is_where_a_foot_cannot_reach():
    obj = cast.person()
    obj.restride.start_frame = 101
    api.add_hold(obj, "foot.L", session.empty("Far", (2, 3, 0)), 150, 152)
    assert 150 <= api.follow_path(obj, curves.poly([(0, 0), (6, 0)])).quality.worst_frame <= 152


def test_the_worst_frame_is_where_a_foot_slides_fastest():
    obj, corner = cast.person(), curves.poly([(0, 0), (3, 0), (3, 3)])
    result = api.follow_path(obj, corner, lock_feet=False)
    hips = evaluated.heads(obj, [result.quality.worst_frame], ["hips"])[0, 0]
    assert np.linalg.norm(hips[:2] - (3, 0)) < 0.6


@pytest.mark.parametrize("make", [cast.person, cast.dog])
def test_a_clean_run_gets_no_warning(make):
    assert api.follow_path(make(), curves.poly([(0, 0), (12, 0)]), "Run").warnings == ()
