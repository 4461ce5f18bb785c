"""Looks, upper-body clips and the tweak layer, and the start frame that moves them all."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.kinds import character_of
from support import cast, curves, evaluated, rigify, session, storing
from support.snapshot import unchanged

STOP = [(0, "walk"), (0.5, "idle", 2), (0.5, "walk")]


def line(length=6):
    return curves.poly([(0, 0), (length, 0)])


def fronts(obj, frames, bone):
    """(frames, 3): where the side of a bone points that faces -Y at rest."""
    front, found = obj.data.bones[bone].matrix_local.to_3x3().inverted() @ Vector((0, -1, 0)), []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append((obj.matrix_world @ obj.pose.bones[bone].matrix).to_3x3() @ front)
    return np.array(found)


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def look_miss(obj, frames, place, head="head"):
    return degrees(fronts(obj, frames, head), place - evaluated.heads(obj, frames, [head])[:, 0])


@pytest.mark.parametrize(("place", "chest_turn"), [((6, 2, 2.5), (0, 1)), ((2.3, -2, 1), (25, 50))])
def test_the_head_looks_at_a_target_and_the_chest_helps_if_need_be(place, chest_turn):
    obj = cast.only(cast.person(), "Walk")
    free = cast.motion(api.follow_path(obj, line()))
    chest = fronts(obj, range(52, 70), obj.restride.chest)
    api.add_look(obj, session.empty("Door", place), 40, 80)
    result = api.update_live(obj)
    looking = cast.motion(result)
    assert result.warnings == ()
    assert look_miss(obj, range(52, 70), place).max() < 5
    assert (
        chest_turn[0] <= degrees(fronts(obj, range(52, 70), obj.restride.chest), chest).max() < chest_turn[1]
    )
    assert np.abs(looking.joints - free.joints)[np.r_[:39, 80:140]].max() < 1e-5
    assert np.abs(looking.toes - free.toes).max() < 1e-5
    head = fronts(obj, range(36, 85), "head")
    assert degrees(head[1:], head[:-1]).max() < 15, "it fades"


def test_a_head_gives_up_on_a_target_that_passes_behind_it():
    obj = cast.only(cast.person(), "Walk")
    api.add_look(obj, session.empty("Lamp", (2, 0.4, 1.6)), 1, 140)
    result = api.follow_path(obj, line())
    head, chest = (fronts(obj, range(1, 141), bone) for bone in ("head", obj.restride.chest))
    assert look_miss(obj, [1], (2, 0.4, 1.6)) < 5, "no fade at the shot's start"
    assert degrees(head, chest).max() < 80
    assert degrees(head[1:], head[:-1]).max() < 12
    assert degrees(head[-1], chest[-1]) < 20
    assert "cannot turn all the way to 'Lamp'" in result.warnings[0]


def test_a_head_neither_snaps_after_a_target_nor_tips_over():
    obj, bird = cast.only(cast.person(), "Walk"), session.empty("Bird", (0, 0, 0))
    places = [(2, 9, 1.6), (2, 9, 1.6), (-20, 1, 1.6), (-20, 1, 1.6), (5, 0, 30)]
    storing.key(bird, {"location": places}, np.array([1.0, 30, 31, 60, 70]))
    api.add_look(obj, bird, 1, 200)
    api.follow_path(obj, line(4))
    head = fronts(obj, [*range(20, 45), 85], "head")
    assert degrees(head[1:-1], head[:-2]).max() < 25
    assert np.degrees(np.arcsin(head[-1, 2])) == pytest.approx(60, abs=5)


def test_a_dog_looks_with_its_neck_at_a_moving_target():
    obj, ball = cast.only(cast.dog(), "Walk"), session.empty("Ball", (4, -2, 0))
    free = cast.motion(api.follow_path(obj, line(3)))
    ball.keyframe_insert("location", frame=40)
    ball.location.y = 2
    ball.keyframe_insert("location", frame=70)
    api.add_look(obj, ball, 20, 90)
    assert np.abs(cast.motion(api.update_live(obj)).toes - free.toes).max() < 1e-5
    assert max(look_miss(obj, [40], (4, -2, 0)), look_miss(obj, [70], (4, 2, 0))) < 8


def test_a_look_keys_controls_that_no_clip_does():
    rig, place = rigify.generate("human"), (1.5, -3, 1.6)
    rigify.key_walk(rig, "human")
    api.add_look(rig, session.empty("Door", place), 1, 200)
    result = api.follow_path(rig, line(3))
    assert (result.object, result.warnings) == (rig, ())
    assert look_miss(rig, [10, 40, 70], place, rig.restride.head).max() < 5


def test_a_head_that_the_rig_will_not_turn_gives_a_baked_copy():
    obj = cast.only(cast.person(), "Walk")
    copy = obj.pose.bones["head"].constraints.new("COPY_ROTATION")
    copy.target, copy.subtarget = obj, obj.pose.bones["head"].parent.name
    obj.restride.use_head, obj.restride.head = True, "head"
    api.add_look(obj, session.empty("Door", (4, 4, 1.6)), 1, 200)
    result = api.follow_path(obj, line(2))
    assert "miss bone 'head' by" in result.warnings[0]
    assert look_miss(result.object, [30], (4, 4, 1.6)) < 10, (
        "the constraint also tilts the head's usual front"
    )


def hands_on_chest(obj, frames):
    """(frames, 2, 3) in the chest's own space."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        bones = obj.pose.bones
        found.append(
            [bones[obj.restride.chest].matrix.inverted() @ bones[f"hand.{side}"].head for side in "LR"]
        )
    return np.array(found)


def test_a_wave_plays_over_a_walk_and_through_its_stop():
    obj = cast.only(cast.person(), "Walk", "Idle", "Wave")
    api.detect(obj)
    api.play_clip(obj, "Wave")
    wave = hands_on_chest(obj, range(20, 70))
    free = cast.motion(api.synthesize(obj, line(), behaviours=STOP))
    api.add_upper_body(obj, "Wave", 41, 150)
    waving = cast.motion(api.update_live(obj))
    speeds = np.linalg.norm(np.diff(free.hips[59:109], axis=0), axis=1) * 30
    assert speeds.min() < 0.1 < 1 < speeds.max()
    assert np.abs(hands_on_chest(obj, range(60, 110)) - wave).max() < 0.002
    assert np.abs(waving.joints - free.joints)[np.r_[:40, 150 : len(free.hips)]].max() < 1e-5
    assert np.abs(waving.toes - free.toes).max() < 1e-5
    obj.restride.clips["Wave"].name = "Greet"
    assert obj.restride_layers.upper_bodies[0].clip == "Greet"
    assert api.update_live(obj) is None


def test_a_travelling_clips_arms_keep_in_step_and_rest_in_a_stop():
    obj = cast.only(cast.person(), "Walk", "Idle", "Run")
    result = api.synthesize(obj, line(10), behaviours=STOP)
    free, frames = cast.motion(result), evaluated.frames_of(result)
    chest = fronts(obj, frames, obj.restride.chest)
    api.add_upper_body(obj, "Run", 1, 1000)
    api.update_live(obj)
    hands = evaluated.heads(obj, frames, ["hand.L", "hand.R"])
    speeds = np.linalg.norm(np.gradient(free.hips, axis=0), axis=1) * 30
    swing, step = hands[:, 0, 0] - hands[:, 1, 0], free.toes[:, 1, 0] - free.toes[:, 0, 0]
    assert np.corrcoef(swing[speeds > 1], step[speeds > 1])[0, 1] > 0.85
    resting = np.flatnonzero(speeds < 0.5)
    jolts = np.abs(np.diff(swing, 2))
    assert jolts[resting[0] - 5 : resting[-1] + 5].max() < 2 * jolts[10:60].max()
    middle = int(np.median(np.flatnonzero(speeds < 0.1)))
    assert np.ptp(swing[middle - 8 : middle + 8]) < 0.03
    assert (fronts(obj, frames, obj.restride.chest) - chest)[:, 2].mean() < -0.03, "a runner leans forward"


def test_layers_that_cannot_be_are_refused_or_named():
    obj, door = cast.only(cast.person(), "Walk", "Wave"), session.empty("Door", (1, 1, 1))
    mesh, gone = obj.children[0], session.empty("Gone", (0, 0, 0))
    bpy.data.objects.remove(gone)
    refusals = [
        (lambda: api.add_look(obj, gone, 1, 9), "needs a target"),
        (lambda: api.add_hold(obj, "hand.L", gone, 1, 9), "needs a target"),
        (lambda: api.add_look(obj, None, 1, 9), "needs a target"),
        (lambda: api.add_look(obj, door, 9, 1), "not before the first"),
        (lambda: api.add_look(obj, door, 1, 9, fade=-1), "fade is -1"),
        (lambda: api.add_look(mesh, door, 1, 9), "needs an armature"),
        (lambda: api.add_upper_body(obj, "Swim", 1, 9), "no clip 'Swim'"),
        (lambda: api.add_tweak_layer(obj), "not playing a result"),
        (lambda: api.remove_tweak_layer(obj), "no tweak layer"),
    ]
    with unchanged():
        for call, reason in refusals:
            with pytest.raises(api.RestrideError, match=reason):
                call()
    api.add_upper_body(obj, "Wave", 500, 600)
    assert "'Wave' is outside the result's frames" in api.follow_path(obj, line(3)).warnings[0]
    obj.restride.clips.remove(obj.restride.clips.find("Wave"))
    with pytest.raises(api.RestrideError, match="'Wave' is no longer on the list"):
        api.follow_path(obj, line(3), "Walk")


def key_head(obj, turns):
    """Turn the head from where it is, by so many radians on each frame, and key it as a user does."""
    head = obj.pose.bones["head"]
    poses = {}
    for frame, angle in turns.items():
        bpy.context.scene.frame_set(frame)
        poses[frame] = head.rotation_quaternion @ Quaternion((0, 1, 0), angle)
    for frame, pose in poses.items():
        bpy.context.scene.frame_set(frame)
        head.rotation_quaternion = pose
        head.keyframe_insert("rotation_quaternion")


def key_frames(action):
    return sorted({key[0] for keys in cast.key_values(action).values() for key in keys})


def head_turn(obj, frames):
    return degrees(*(fronts(obj, frames, bone) * [1, 1, 0] for bone in ("head", obj.restride.chest)))


def test_the_base_goes_on_solving_beneath_the_users_keys(tmp_path):
    obj, curve = cast.only(cast.person(), "Walk"), line()
    free = cast.motion(api.follow_path(obj, curve))
    base = obj.animation_data.action
    layer = api.add_tweak_layer(obj)
    assert api.add_tweak_layer(obj) == layer == obj.animation_data.action
    key_head(obj, {30: 0, 45: 0.8, 60: 0})
    keys = cast.key_values(layer)
    assert api.update_live(obj) is None
    curve.data.splines[0].points[1].co.x = 9
    result = api.update_live(obj)
    longer = cast.motion(result)
    assert (longer.hips[-1, 0], longer.slide() < 1) == (pytest.approx(9, abs=0.1), True)
    assert np.abs(longer.hips[:60] - free.hips[:60]).max() < 0.05
    assert head_turn(obj, [10, 45, 150]) == pytest.approx([0, 46, 0], abs=7)
    assert cast.key_values(layer) == keys
    assert [strip.action for track in obj.animation_data.nla_tracks for strip in track.strips] == [base]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    frames = evaluated.frames_of(result)[::11]
    wanted = evaluated.tails(obj, frames), fronts(obj, frames, "head")
    session.disable()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    obj = bpy.data.objects["Person"]
    shown = evaluated.tails(obj, frames), fronts(obj, frames, "head")
    session.enable()
    assert all(map(np.array_equal, shown, wanted))


def test_keys_move_with_their_footsteps_and_come_back_exactly():
    obj, curve = cast.only(cast.person(), "Walk"), line(10)
    before = cast.motion(api.follow_path(obj, curve))
    layer = api.add_tweak_layer(obj)
    key_head(obj, {150: 0, 160: 0.8, 175: 0})
    keys = cast.key_values(layer)
    for speed in (0.8, 1.6):
        after = cast.motion(api.follow_path(obj, curve, speed=speed))
        frames = np.array(key_frames(layer), int)
        assert frames.tolist() == key_frames(layer)
        assert abs(after.hips[frames[0] - 1, 0] - before.hips[149, 0]) < 0.7, "within half a stride"
        # How far the left foot is ahead of the right tells the moment of the stride.
        old, new = (np.diff(each.toes[..., 0], axis=1)[:, 0] for each in (before, after))
        assert new[frames - 1] / np.ptp(new) == pytest.approx(old[[149, 159, 174]] / np.ptp(old), abs=0.1)
        assert head_turn(obj, [frames[1]]) == pytest.approx(46, abs=7)
    api.follow_path(obj, curve)
    assert cast.key_values(layer) == keys


def test_the_layer_is_for_the_shot_and_not_for_clips_loops_or_crowds():
    obj, curve = cast.only(cast.person(), "Walk"), line(3)
    api.follow_path(obj, curve)
    layer = api.add_tweak_layer(obj)
    key_head(obj, {20: 0.8})
    obj.pose.bones["head"].scale = obj.scale = (1.5, 1.5, 1.5)
    obj.keyframe_insert("scale")
    obj.pose.bones["head"].keyframe_insert("scale")
    assert api.update_live(obj) is None
    for other in (api.play_clip, api.make_loop):
        other(obj)
        assert (head_turn(obj, [20]) < 8, obj.scale.x, obj.pose.bones["head"].scale.x) == (True, 1, 1)
        assert not obj.animation_data.nla_tracks
        api.synthesize(obj, curve)
        assert head_turn(obj, [20]) == pytest.approx(46, abs=7)
    assert head_turn(api.synthesize_crowd(obj, [line(4)])[0].object, [20]) < 8
    api.reduce_keys(obj)
    assert head_turn(obj, [20]) == pytest.approx(46, abs=7)
    assert layer not in character_of(obj).fitting_actions()
    assert api.remove_tweak_layer(obj) == layer
    assert (head_turn(obj, [20]) < 8, layer.use_fake_user) == (True, True)


@pytest.mark.parametrize("baked", [False, True])
def test_a_tweaked_result_goes_to_the_nla_whole(baked):
    obj, curve = cast.only(cast.person(), "Walk"), line(3)
    obj.restride.bake_copy = baked
    shown = api.follow_path(obj, curve).object
    api.add_tweak_layer(obj)
    key_head(shown, {20: 0, 30: 0.8})
    obj.restride.start_frame = -9
    assert api.update_live(obj).object == shown
    wanted = fronts(shown, [-5, 10, 20, 50], "head")
    assert degrees(wanted[1], wanted[2]) > 35
    api.keep_as_strip(obj)
    assert shown.animation_data.action is None
    assert fronts(shown, [-5, 10, 20, 50], "head") == pytest.approx(wanted, abs=1e-5)


def test_a_duplicate_moves_keys_of_its_own():
    obj = cast.only(cast.person(), "Walk")
    api.follow_path(obj, line(3))
    layer = api.add_tweak_layer(obj)
    key_head(obj, {20: 0.8})
    bpy.context.scene.collection.objects.link(twin := obj.copy())
    twin.restride.start_frame = 11
    api.follow_path(twin, line(3))
    assert (key_frames(layer), key_frames(twin.animation_data.action)) == ([20], [30])


def test_the_start_frame_moves_the_whole_shot():
    obj = cast.only(cast.person(), "Walk", "Idle", "Wave")
    api.add_hold(obj, "hand.L", session.empty("Rail", (1.3, 0.3, 1.1)), 35, 40)
    api.add_look(obj, session.empty("Door", (5, 3, 1.6)), 50, 90)
    api.add_upper_body(obj, "Wave", 80, 140)
    result = api.synthesize(obj, line(), markers=[(0.5, 90)], poses=[(1, "Walk", 5)])
    api.add_tweak_layer(obj)
    key_head(obj, {10: 0, 20: 0.8, 30: 0})
    frames = np.array(evaluated.frames_of(result)[::3]).tolist()
    wanted = evaluated.tails(obj, frames), fronts(obj, frames, "head")
    obj.restride.start_frame += 60
    assert api.update_live(obj).frame_end == result.frame_end + 60
    later = [frame + 60 for frame in frames]
    assert evaluated.tails(obj, later) == pytest.approx(wanted[0], abs=1e-4)
    assert fronts(obj, later, "head") == pytest.approx(wanted[1], abs=1e-4)


def test_the_buttons(scene):
    obj, door = cast.only(cast.person(), "Walk", "Wave"), session.empty("Door", (5, 3, 1.6))
    api.follow_path(obj, line())
    door.select_set(True)
    scene.frame_set(20)
    bpy.ops.restride.add_look()
    bpy.ops.restride.add_upper_body(clip="Wave", frame_start=30)
    bpy.ops.restride.add_tweak_layer()
    api.update_live(obj)
    assert look_miss(obj, [60], (5, 3, 1.6)) < 5
    assert evaluated.heads(obj, [70], ["hand.R", "hand.L"])[..., 2].max() > 1.4
    bpy.ops.restride.remove_layer(rows="looks", index=0)
    bpy.ops.restride.remove_tweak_layer()
    api.update_live(obj)
    assert look_miss(obj, [60], (5, 3, 1.6)) > 30
    assert obj.animation_data.action.name == "Walk on Path"


def test_a_key_in_a_stop_stays_in_it_when_the_stop_and_the_walk_to_it_change():
    obj = cast.only(cast.person(), "Walk", "Idle")

    def standing(result):
        still = np.linalg.norm(np.gradient(cast.motion(result).hips, axis=0), axis=1) * 30 < 0.1
        return np.flatnonzero(still)[[0, -1]] + 1

    curve = line(8)
    first, last = standing(api.synthesize(obj, curve, behaviours=STOP))
    layer = api.add_tweak_layer(obj)
    key_head(obj, {first - 30: 0, (first + last) // 2: 0.8, last + 30: 0})
    curve.data.splines[0].points[0].co.x = -2
    first, last = standing(
        api.synthesize(obj, curve, behaviours=[(0, "walk"), (0.6, "idle", 5), (0.6, "walk")])
    )
    assert key_frames(layer) == pytest.approx([first - 30, (first + last) / 2, last + 30], abs=17)


def test_layers_carry_on_through_a_lock():
    obj, curve = cast.only(cast.person(), "Walk", "Run"), line()
    api.add_look(obj, session.empty("Door", (7, 3, 1.6)), 30, 110)
    api.add_upper_body(obj, "Run", 20, 120)
    api.follow_path(obj, curve)
    api.add_tweak_layer(obj)
    key_head(obj, {10: 0, 20: 0.8, 30: 0})
    api.lock_range(obj, 70)
    before = evaluated.tails(obj, range(1, 91))
    curve.data.splines[0].points[1].co.x = 8
    api.update_live(obj)
    after = evaluated.tails(obj, range(1, 91))
    assert np.array_equal(after[:70], before[:70])
    assert np.abs(np.diff(after[65:], 2, axis=0)).max() < 1.2 * np.abs(np.diff(before[40:], 2, axis=0)).max()
    assert look_miss(obj, [72, 90], (7, 3, 1.6)).max() < 5


def test_a_result_in_the_nla_is_never_taken_for_the_layers_base():
    obj, curve = cast.only(cast.person(), "Walk"), line(3)
    api.follow_path(obj, curve)
    kept = api.keep_as_strip(obj).action
    api.follow_path(obj, curve)
    layer, tracks = api.add_tweak_layer(obj), obj.animation_data.nla_tracks
    tracks.remove(tracks[-1])
    api.follow_path(obj, curve)
    assert len(tracks) == 2
    assert (tracks[0].strips[0].action, obj.animation_data.action) == (kept, layer)


def test_live_goes_on_after_the_tweak_layers_action_is_deleted():
    obj, curve = cast.only(cast.person(), "Walk"), line(3)
    api.follow_path(obj, curve)
    bpy.data.actions.remove(api.add_tweak_layer(obj))
    curve.scale.x = 2
    result = api.update_live(obj)
    assert evaluated.heads(obj, [result.frame_end], [obj.restride.hips])[0, 0, 0] == pytest.approx(6, abs=0.1)
    assert not obj.animation_data.nla_tracks
