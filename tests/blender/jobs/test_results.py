"""What a job may change, and what it must leave."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, session
from support.snapshot import unchanged


def test_sources_mode_selection_and_frame_are_left_alone(scene):
    obj, curve = cast.person(), curves.s_curve(6)
    sources = [cast.key_values(clip.action) for clip in obj.restride.clips]
    bpy.ops.object.mode_set(mode="POSE")
    curve.select_set(True)
    scene.frame_set(17)
    selected = bpy.context.selected_objects
    api.fit_path(obj)
    api.follow_path(obj, curve)
    api.add_sample_scene()
    assert (bpy.context.mode, bpy.context.object, scene.frame_current) == ("POSE", obj, 17)
    assert bpy.context.selected_objects == selected
    assert [cast.key_values(clip.action) for clip in obj.restride.clips] == sources
    assert len(bpy.data.scenes) == 1


def test_a_job_replaces_only_its_own_result():
    obj, curve = cast.person(), curves.s_curve(6)
    sources = set(bpy.data.actions.keys())
    for _ in range(2):
        api.follow_path(obj, curve)
        api.make_loop(obj)
        api.follow_path(obj, curve, "Run")
    assert set(bpy.data.actions.keys()) - sources == {"Walk on Path", "Walk Loop", "Run on Path"}


def edit_a_key(obj, action):
    cast.fcurves(action)[0].keyframe_points[0].co.y += 0.1


KEEPING = {
    "pinned": lambda obj, action: setattr(action.restride_result, "kept", True),
    "renamed": lambda obj, action: setattr(action, "name", "Shot 4"),
    "edited": edit_a_key,
    "in the NLA": lambda obj, action: obj.animation_data.nla_tracks.new().strips.new("Strip", 1, action),
    "stepped": lambda obj, action: setattr(
        cast.fcurves(action)[0].keyframe_points[9], "interpolation", "CONSTANT"
    ),
    "marked": lambda obj, action: action.pose_markers.new("Contact"),
    "trimmed": lambda obj, action: setattr(action, "frame_end", 50),
    "an asset": lambda obj, action: action.asset_mark(),
    "made a clip": api.add_clip,
    "on a copy": lambda obj, action: bpy.context.scene.collection.objects.link(obj.copy()),
}


@pytest.mark.parametrize("keep", KEEPING.values(), ids=KEEPING)
def test_a_result_that_the_user_kept_survives(keep):
    obj, curve = cast.person(), curves.s_curve(6)
    api.follow_path(obj, curve)
    first = obj.animation_data.action
    keep(obj, first)
    keys = cast.key_values(first)
    api.drag_path(curve, 0.5, (1, 1))
    api.update_live(obj)
    api.follow_path(obj, curve, "Walk")
    assert obj.animation_data.action != first
    assert cast.key_values(first) == keys


def test_the_action_that_was_playing_is_still_saved(tmp_path):
    obj = cast.person()
    obj.animation_data.action = None
    obj.pose.bones["head"].keyframe_insert("scale")
    obj.animation_data.action.name = "Mine"
    api.follow_path(obj, curves.s_curve(6))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert "Mine" in bpy.data.actions


def test_a_saved_result_plays_without_the_extension_and_its_settings_come_back(tmp_path):
    obj, path = cast.dog(), str(tmp_path / "shot.blend")
    result = api.follow_path(obj, curves.s_curve(3), timing="STRETCH")
    frames, clips = evaluated.frames_of(result)[::10], obj.restride.clips.keys()
    wanted = evaluated.heads(obj, frames)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    session.disable()
    bpy.ops.wm.open_mainfile(filepath=path)
    assert np.array_equal(evaluated.heads(bpy.data.objects["Dog"], frames), wanted)
    bpy.ops.wm.save_as_mainfile(filepath=path)
    session.enable()
    bpy.ops.wm.open_mainfile(filepath=path)
    obj, count = bpy.data.objects["Dog"], len(bpy.data.actions)
    assert (obj.restride.clips.keys(), obj.restride.timing, obj.restride.curve.name) == (
        clips,
        "STRETCH",
        "S-curve",
    )
    assert api.update_live(obj) is None
    api.follow_path(obj, obj.restride.curve)
    assert len(bpy.data.actions) == count


def test_a_live_update_is_the_same_as_the_job():
    obj, curve = cast.person(), curves.s_curve(8, kind=curves.nurbs, count=8)
    api.follow_path(obj, curve)
    action = obj.animation_data.action
    for pull in (3, -2):
        api.drag_path(curve, 1, (pull, 0))
        live = cast.motion(api.update_live(obj)).joints
        assert obj.animation_data.action == action
    assert np.array_equal(cast.motion(api.follow_path(obj, curve)).joints, live)


CHANGES = {
    "the rig moved": lambda obj, scene: setattr(obj, "location", (2, 1, 0)),
    "another rate": lambda obj, scene: setattr(scene.render, "fps", 60),
    "the source edited": lambda obj, scene: edit_a_key(obj, obj.restride.clips["Walk"].action),
    "the clip renamed, and the curve moved": lambda obj, scene: (
        setattr(obj.restride.clips["Walk"], "name", "Stroll"),
        api.drag_path(obj.restride.curve, 1, (1, 0)),
    ),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_live_result_never_goes_stale(scene, change):
    obj, curve = cast.person(), curves.s_curve(6, kind=curves.nurbs, count=8)
    api.follow_path(obj, curve)
    change(obj, scene)
    bpy.context.view_layer.update()
    walk = cast.motion(api.update_live(obj))
    assert walk.end_miss(curve) < 6
    assert walk.speed == pytest.approx(1.25, rel=0.05)
    assert api.update_live(obj) is None


def test_with_no_list_of_its_own_a_rig_uses_what_it_was_last_given():
    obj, curve = cast.person(), curves.s_curve(6)
    obj.restride.clips.clear()
    for name in ("Person Walk", "Person Run", "Person Walk"):
        cast.compat.assign(obj, bpy.data.actions[name])
        assert [api.follow_path(obj, curve).clip for _ in range(2)] == [name, name]


def test_keys_follow_a_renamed_bone_on_request():
    obj, curve = cast.person(), curves.s_curve(4)
    wanted = cast.motion(api.follow_path(obj, curve)).joints
    obj.data.bones["thigh.L"].name = 'left "thigh"'
    with unchanged(), pytest.raises(api.RestrideError, match=r"'thigh\.L', which is now called"):
        api.follow_path(obj, curve)
    assert bpy.ops.restride.rename_keys() == {"FINISHED"}
    assert np.abs(cast.motion(api.follow_path(obj, curve)).joints - wanted).max() < 1e-4


def nan_key(obj):
    cast.fcurves(obj.restride.clips["Walk"].action)[4].keyframe_points[9].co.y = np.nan


def second_spline(curve):
    spline = curve.data.splines.new("POLY")
    spline.points.add(1)
    spline.points[1].co = (1, 1, 0, 1)


REFUSALS = {
    "goes nowhere": (None, lambda obj, curve: api.follow_path(obj, curve, "Idle")),
    "'Wave' goes nowhere": (None, lambda obj, curve: api.fit_path(obj, "Wave")),
    "no clip 'Fly'": (None, lambda obj, curve: api.follow_path(obj, curve, "Fly")),
    "one of FILL": (None, lambda obj, curve: api.follow_path(obj, curve, timing="fast")),
    "curve object": (None, lambda obj, curve: api.follow_path(obj, obj)),
    "armature or a mesh": (None, lambda obj, curve: api.follow_path(curve, curve)),
    "above zero": (None, lambda obj, curve: api.add_clip(obj, bpy.data.actions[0], fps=-1)),
    "2 finite": (None, lambda obj, curve: api.add_clip(obj, bpy.data.actions[0], frames=5)),
    "outside its keys": (
        None,
        lambda obj, curve: api.add_clip(obj, bpy.data.actions[0], frames=(5000, 6000)),
    ),
    "n by 3 or n by 2": (None, lambda obj, curve: api.draw_path(obj, [1, 2, 3])),
    "offset is 1": (None, lambda obj, curve: api.drag_path(curve, 0.5, 1)),
    "visible armature": (None, lambda obj, curve: api.add_root_bone(curve)),
    "no file or folder": (None, lambda obj, curve: api.add_clip(obj, "//nothing.bvh")),
    "has no length": (lambda obj, curve: curve.data.splines.clear(), api.follow_path),
    "is 0 units long": (lambda obj, curve: setattr(curve, "scale", (0, 0, 1)), api.follow_path),
    "the limit is 200,000": (lambda obj, curve: setattr(curve, "scale", (3e3, 3e3, 1)), api.follow_path),
    "check the units": (lambda obj, curve: setattr(curve, "scale", (1e9, 1e9, 1)), api.follow_path),
    "2 separate splines": (lambda obj, curve: second_spline(curve), api.follow_path),
    "not a number.*at frame 10": (lambda obj, curve: nan_key(obj), api.follow_path),
    "'Walk' was deleted": (
        lambda obj, curve: bpy.data.actions.remove(bpy.data.actions["Person Walk"]),
        api.follow_path,
    ),
    "newer Restride": (lambda obj, curve: setattr(obj.restride, "format", 99), api.follow_path),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_says_why_and_changes_nothing(message):
    obj, curve = cast.person(), curves.s_curve(6)
    api.follow_path(obj, curve)
    spoil, job = REFUSALS[message]
    if spoil:
        spoil(obj, curve)
    with unchanged(), pytest.raises(api.RestrideError, match=message):
        job(obj, curve)


def test_a_rig_with_no_legs_follows_and_says_so():
    bpy.ops.object.armature_add(location=(0, 0, 1))
    obj = bpy.context.object
    for frame, x in ((1, 0), (60, 4)):
        obj.pose.bones[0].location.x = x
        obj.pose.bones[0].keyframe_insert("location", frame=frame)
    curve = curves.arc(4, 3)
    result = api.follow_path(obj, curve, timing="STRETCH")
    assert evaluated.heads(obj, [result.frame_end])[0, 0, :2] == pytest.approx(
        curves.dense_points(curve)[-1, :2], abs=0.15
    )
    assert "No legs" in result.warnings[0]


def test_operators_do_the_same_and_report_refusals():
    obj = cast.person()
    assert not bpy.ops.restride.follow_path.poll()
    assert bpy.ops.restride.fit_path(smoothness=2) == {"FINISHED"}
    assert bpy.ops.restride.drag_path(at=1, offset=(3, -3, 0)) == {"FINISHED"}
    assert bpy.ops.restride.follow_path() == {"FINISHED"}
    keys = cast.key_values(obj.animation_data.action)
    api.follow_path(obj, obj.restride.curve)
    assert cast.key_values(obj.animation_data.action) == keys
    with pytest.raises(RuntimeError, match="goes nowhere"):
        bpy.ops.restride.follow_path(clip="Idle")


def test_every_button_and_setting_has_a_tooltip():
    names = dir(bpy.ops.restride)
    assert {"import_clips", "add_clip", "fit_path", "follow_path", "make_loop"} <= set(names)
    assert [name for name in names if not getattr(bpy.ops.restride, name).get_rna_type().description] == []
    named = [
        each
        for each in cast.person().restride.bl_rna.properties
        if each.is_runtime and each.name != each.identifier
    ]
    assert [each.identifier for each in named if not each.description] == []
