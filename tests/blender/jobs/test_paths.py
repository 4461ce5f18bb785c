"""Following a curve, on the sample characters."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures

TIMINGS = ["FILL", "KEEP_SPEED", "STRETCH", "PARAMETER"]


@pytest.mark.parametrize("tie", ["TIME", "CLOSEST"])
@pytest.mark.parametrize("clip", ["Turn Left", "Start and Stop"])
def test_a_clip_on_its_own_path_is_unchanged(clip, tie):
    obj = cast.person()
    api.play_clip(obj, clip)
    frames = range(1, int(obj.animation_data.action.frame_range[1]) + 1)
    source = evaluated.tails(obj, frames[::5])
    curve = api.fit_path(obj, clip, tie=tie, smoothness=0.7)
    for timing in TIMINGS:
        result = api.follow_path(obj, curve, clip, timing=timing, lock_feet=False)
        assert evaluated.frames_of(result) == frames
        assert np.abs(evaluated.tails(obj, frames[::5]) - source).max() < 5e-4


def test_smoothness_sets_the_number_of_control_points():
    obj = cast.person()
    counts = [len(api.fit_path(obj, smoothness=each).data.splines[0].points) for each in (0.5, 1, 4)]
    assert counts == [12, 7, 4]  # 4.3 s in spans of that length, and three more points than spans


def test_moving_the_curve_moves_the_motion_rigidly():
    obj = cast.dog()
    curve = api.fit_path(obj, "Turn Right")
    before = cast.motion(api.follow_path(obj, curve, "Turn Right")).joints
    home = np.array(curve.matrix_world)
    curve.location, curve.rotation_euler.z = (5, -3, 2), 2.5
    after = cast.motion(api.follow_path(obj, curve, "Turn Right")).joints
    move = np.array(curve.matrix_world) @ np.linalg.inv(home)
    assert np.abs(before @ move[:3, :3].T + move[:3, 3] - after).max() < 1e-3


@pytest.mark.parametrize("make", [cast.person, cast.dog])
def test_fill_keeps_the_pace_and_ends_at_the_end(make):
    obj = make()
    source = cast.recorded(obj)
    curve = curves.s_curve(20 * source.size)
    result = api.follow_path(obj, curve)
    walk = cast.motion(result)
    assert walk.speed == pytest.approx(source.speed, rel=0.05)
    assert walk.support() < 1
    assert walk.gap(curve) < 3
    assert walk.end_miss(curve) < 6
    assert walk.pop < 1.5 * source.pop
    assert np.ptp([lap[..., 2].min() for lap in np.array_split(walk.toes, 4)]) < 0.003
    assert result.quality.slide < 0.005
    assert not result.warnings


def test_locking_is_what_holds_the_feet():
    obj = cast.person()
    planted, curve = cast.recorded(obj).planted, curves.arc(6, 1.5)
    loose, locked = (
        cast.motion(api.follow_path(obj, curve, timing="KEEP_SPEED", lock_feet=lock))
        for lock in (False, True)
    )
    assert loose.slide(planted) > 8
    assert locked.slide(planted) < 1
    # The heel still rises about the planted toe.
    rise = [np.ptp(each.ankles[1:, 0, 2][planted[:, 0]]) for each in (loose, locked)]
    assert rise[1] == pytest.approx(rise[0], abs=0.01)
    assert rise[1] > 0.04


@pytest.mark.parametrize("length", [3.0, 5.2, 15.0])
def test_fill_keeps_the_clips_own_start_and_stop(length):
    obj = cast.person()
    source, curve = cast.recorded(obj, "Start and Stop"), curves.arc(length, 8)
    walk = cast.motion(api.follow_path(obj, curve, "Start and Stop"))
    speeds, usual = (measures.ground_speed(each.hips, 30) for each in (walk, source))
    assert speeds[:5].max() < 0.1
    assert speeds[-5:].max() < 0.1
    assert np.percentile(speeds, 90) == pytest.approx(np.percentile(usual, 90), rel=0.15)
    assert walk.end_miss(curve) < 12
    assert walk.support() < 1.5


@pytest.mark.parametrize("length", [0.1, 0.4, 1.0])
def test_a_very_short_curve_is_walked_to_its_end(length):
    curve = curves.poly([(0, 0), (length, 0)])
    assert cast.motion(api.follow_path(cast.person(), curve, "Start and Stop")).end_miss(curve) < 12


def test_the_timings_that_keep_the_frames():
    obj = cast.person()
    source = cast.recorded(obj)
    length = np.linalg.norm(source.hips[-1] - source.hips[0])
    curve = curves.poly([(0, 0), (0.4 * length, 0), (1.2 * length, 0)])
    gone = {
        timing: cast.motion(api.follow_path(obj, curve, timing=timing)).hips[:, 0] / length
        for timing in TIMINGS[1:]
    }
    assert {len(each) for each in gone.values()} == {len(source.hips)}
    middle = len(source.hips) // 2
    assert gone["KEEP_SPEED"][[middle, -1]] == pytest.approx([0.5, 1], abs=0.02)
    assert gone["STRETCH"][[middle, -1]] == pytest.approx([0.6, 1.2], abs=0.02)
    assert gone["PARAMETER"][[middle, -1]] == pytest.approx([0.4, 1.2], abs=0.02)


def test_long_strides_lower_the_hips_and_never_straighten_a_knee():
    obj = cast.person()
    source = cast.recorded(obj)
    curve = curves.poly([(0, 0), (1.4 * np.linalg.norm(source.hips[-1] - source.hips[0]), 0)])
    result = api.follow_path(obj, curve, timing="STRETCH")
    walk = cast.motion(result)
    assert walk.slide(source.planted) < 1
    assert walk.hips[:, 2].mean() < source.hips[:, 2].mean() - 0.02
    thigh, shin = np.diff(
        evaluated.heads(obj, evaluated.frames_of(result), ["thigh.L", "shin.L", "foot.L"]), axis=1
    ).swapaxes(0, 1)
    assert np.cross(thigh, shin)[:, 1].min() > 0.01  # walking along +X, a forward knee bends about +Y
    assert "140%" in result.warnings[0]


@pytest.mark.parametrize("clip", ["Start and Stop", "Crouch", "Wave"])
def test_standing_does_not_spin_the_character(clip):
    obj = cast.person()
    result = api.follow_path(obj, curves.poly([(0, 0), (0, 20)]), clip, timing="KEEP_SPEED")
    assert np.abs(np.cos(cast.heading(obj, evaluated.frames_of(result)))).max() < 0.3


def test_a_backward_walk_stays_backward():
    obj = cast.person()
    action = obj.restride.clips["Walk"].action.copy()
    for curve in cast.fcurves(action):
        keys = evaluated.read(curve.keyframe_points, "co", 2)
        keys[:, 1] = keys[::-1, 1]
        curve.keyframe_points.foreach_set("co", keys.ravel())
    result = api.follow_path(obj, curves.poly([(0, 0), (9, 0)]), api.add_clip(obj, action).clip)
    assert np.cos(cast.heading(obj, evaluated.frames_of(result))).max() < -0.95
    assert cast.motion(result).support() < 1


@pytest.mark.parametrize("slow", [0, 1])
def test_a_sharp_corner_is_stepped_through_or_else_reported(slow):
    obj = cast.person()
    obj.restride.slow_for_turns = slow
    result = api.follow_path(obj, curves.poly([(0, 0), (4, 0), (2, 3)]))
    assert np.abs(np.diff(cast.heading(obj, evaluated.frames_of(result)))).max() < (0.12 if slow else 0.3)
    assert not result.warnings if slow else "too tight" in result.warnings[0]


def test_a_closed_curve_is_one_lap_or_as_many_as_the_clip_takes():
    obj = cast.dog()
    bpy.ops.curve.primitive_bezier_circle_add(radius=1.5)
    circle = bpy.context.object
    lap = cast.motion(api.follow_path(obj, circle))
    assert np.linalg.norm(lap.hips[-1] - lap.hips[0]) < 0.05
    circle.scale = (0.5, 0.5, 0.5)
    laps = cast.motion(api.follow_path(obj, circle, "Walk to Run", timing="KEEP_SPEED"))
    assert np.linalg.norm(laps.hips[:, :2], axis=1) == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(("fps", "base"), [(24, 1), (30, 1.001), (60, 1)])
def test_results_come_at_the_scenes_rate_from_its_start(scene, fps, base):
    obj = cast.person()
    scene.render.fps, scene.render.fps_base, scene.frame_start = fps, base, 101
    result = api.follow_path(obj, curves.s_curve(10))
    assert result.frame_start == 101
    assert cast.motion(result).speed == pytest.approx(1.25, rel=0.03)


def test_the_unit_scale_changes_nothing():
    walks = [
        cast.motion(api.follow_path(cast.dog(scale), curves.s_curve(6 * scale))).joints / scale
        for scale in (1, 100, 0.01)
    ]
    assert np.abs(walks[1] - walks[0]).max() < 1e-3
    assert np.abs(walks[2] - walks[0]).max() < 1e-3


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE"])
def test_keys_are_in_each_bones_mode_and_smooth_between_frames(mode):
    obj, curve = cast.person(), curves.arc(15, 1.5)
    wanted = cast.motion(api.follow_path(obj, curve)).joints
    for bone in obj.pose.bones:
        bone.rotation_mode = mode
    result = api.follow_path(obj, curve)
    assert np.abs(cast.motion(result).joints - wanted).max() < 1e-3
    assert {bone.rotation_mode for bone in obj.pose.bones} == {mode}
    joints = evaluated.tails(obj, np.arange(1, result.frame_end + 0.1, 0.5))
    assert np.linalg.norm(joints[1::2] - (joints[:-1:2] + joints[2::2]) / 2, axis=-1).max() < 0.04


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("make", "clip", "period"),
    [(cast.person, "Walk", 32), (cast.dog, "Run", 14), (cast.person, "Turn Left", 32)],
)
def test_a_loop_is_one_seamless_cycle(make, clip, period, in_place):
    result = api.make_loop(make(), clip, in_place=in_place)
    loop = cast.motion(result)
    assert len(loop.hips) == pytest.approx(period, abs=1)
    poses = loop.joints - loop.hips[:, None] * [1, 1, 0]
    steps = np.linalg.norm(poses - np.roll(poses, 1, axis=0), axis=-1).mean(axis=1)
    assert 0.7 * steps[1:].min() < steps[0] < 1.1 * steps[1:].max()
    assert (np.linalg.norm(loop.hips[-1] - loop.hips[0]) < 0.05) == in_place


def test_an_in_place_loop_gets_its_speed_back_from_the_feet():
    obj = cast.dog()
    api.make_loop(obj, in_place=True)
    name = api.add_clip(obj, obj.animation_data.action).clip
    walk = cast.motion(api.follow_path(obj, curves.s_curve(5), name))
    assert walk.speed == pytest.approx(0.75, rel=0.04)
    assert walk.support() < 1


def test_a_job_holds_no_error_state_of_numpys_between_its_slices():
    usual = np.geterr()
    assert all(np.geterr() == usual for _ in api.follow_path.steps(cast.person(), curves.s_curve(2)))
