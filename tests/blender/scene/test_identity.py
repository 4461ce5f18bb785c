"""Clips and slots are known by identity, also on library overrides."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.properties.rows import lines_of
from support import cast, curves, evaluated, session


def test_labels_pins_and_bans_go_with_a_clip_when_two_swap_names():
    obj = cast.only(cast.person(), "Idle", "Walk", "Run")
    clips, graph = obj.restride.clips, obj.restride_graph
    api.label_clip(obj, "Run", "flee", (1, 60))
    obj.restride.join_into, graph.mirror = "Run", True
    result = api.synthesize(obj, behaviours=[(0, "walk"), (0.5, "flee")], poses=[(130, "Run (mirrored)", 20)])
    blend = next(span for span in result.sources if span.into)
    before = cast.shown(api.ban_transition(obj, blend.frame_start))
    walk, run, action, ban = clips["Walk"], clips["Run"], obj.animation_data.action, graph.bans[0].source
    walk.name = "Run"
    run.name = "Walk"
    assert (graph.labels[0].clip, graph.pins[0].clip, obj.restride.join_into) == (
        "Walk",
        "Walk (mirrored)",
        "Walk",
    )
    assert graph.bans[0].source != ban
    assert api.update_live(obj) is None
    cast.forget()
    assert np.array_equal(cast.shown(api.synthesize(obj, **api.listed_request(obj))), before)
    assert obj.animation_data.action == action
    bpy.context.scene.frame_set(130)
    assert api.pin_pose(obj)[1] == "Walk (mirrored)"


def test_a_renamed_clip_updates_the_same_result():
    obj, curve = cast.person(), curves.s_curve(3)
    action = api.follow_path(obj, curve).object.animation_data.action
    obj.restride.clips["Walk"].name = "Stroll"
    assert api.follow_path(obj, curve).clip == "Stroll"
    assert obj.animation_data.action == action


def test_a_new_clip_does_not_inherit_from_one_that_was_removed():
    obj = cast.only(cast.person(), "Walk")
    api.add_clip(obj, obj.restride.clips["Walk"].action, name="Extra")
    api.label_clip(obj, "Extra", "limp", (1, 60))
    assert bpy.ops.restride.remove_clip() == {"FINISHED"}
    api.add_clip(obj, obj.restride.clips["Walk"].action, name="Extra")
    assert "limp" not in api.build_graph(obj).behaviours


def test_a_clip_whose_name_starts_like_anothers_keeps_its_own_channels():
    obj = cast.only(cast.person(), "Walk", "Run")
    obj.restride.clips["Run"].name = "Walk (mirrored) fast"
    obj["mood"] = 0.25
    obj.keyframe_insert('["mood"]', frame=1)
    api.build_graph(obj, mirror=True)
    api.synthesize(obj, poses=[(1, "Walk (mirrored)", 10)], frames=5)
    assert cast.key_values(obj.animation_data.action)['["mood"]', 0] == [[1, 0.25]]


def test_a_broken_clip_is_left_out_of_a_library_with_a_warning():
    person, dog = cast.only(cast.person(), "Walk", "Run"), cast.only(cast.dog(), "Walk")
    bpy.data.actions.remove(person.restride.clips["Run"].action)
    for result in (api.synthesize(person, frames=20), api.transfer(dog, person)):
        assert any("Left out 'Run'" in warning for warning in result.warnings)
    with pytest.raises(api.RestrideError, match="'Run' was deleted"):
        api.synthesize(person, poses=[(9, "Run", 1)])


@pytest.mark.skipif(not cast.compat.SLOTTED, reason="This Blender has no action slots.")
def test_a_renamed_slot_is_still_the_clips():
    obj, curve = cast.person(), curves.s_curve(3)
    keys = cast.with_a_face(obj).id_data
    walk = obj.restride.clips["Walk"].action
    before = cast.shown(api.follow_path(obj, curve))
    face = cast.key_values(keys.animation_data.action)
    for action in bpy.data.actions:
        for slot in action.slots:
            slot.name_display = "Renamed"
    decoy = walk.layers[0].strips[0].channelbag(walk.slots.new("OBJECT", "Person"), ensure=True)
    for bone in obj.pose.bones:
        decoy.fcurves.new(bone.path_from_id("location")).keyframe_points.insert(1, 0)
    assert np.abs(cast.shown(api.follow_path(obj, curve)) - before).max() < 1e-4
    assert cast.key_values(keys.animation_data.action) == face


def override_of(path):
    session.reset()
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.collections = ["Asset"]
    group = wanted.collections[0].override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    return next(obj for obj in group.objects if obj.type == "ARMATURE")


def test_an_override_of_a_used_asset_keeps_its_own_lists_through_saving(tmp_path):
    obj = cast.only(cast.person(), "Idle", "Walk", "Run")
    asset = bpy.data.collections.new("Asset")
    bpy.context.scene.collection.children.link(asset)
    for each in (obj, *obj.children):
        asset.objects.link(each)
    api.add_hold(obj, "hand.L", session.empty("Rail", (1, 1, 1)), 20, 22)
    api.follow_path(obj, curves.s_curve(4))
    api.synthesize(
        obj, obj.restride.curve, behaviours=[(0, "walk"), (0.5, "run"), (1, "idle")], markers=[(0.2, 22)]
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "asset.blend"))

    rig, curve = override_of(tmp_path / "asset.blend"), curves.arc(5, 4)
    bpy.context.view_layer.objects.active = rig
    assert bpy.ops.restride.edit_holds(remove=0) == {"FINISHED"}
    with pytest.raises(RuntimeError, match="linked from another file"):
        bpy.ops.restride.remove_clip()
    rig.restride.start_frame, rig.restride.clips["Walk"].use_frames = 5, True
    rig.restride.clips["Walk"].frames = (1, 70)
    api.follow_path(rig, curve, "Walk")
    api.label_clip(rig, "Run", "flee", (1, 80))
    before = cast.shown(api.synthesize(rig, curve, behaviours=[(0, "flee")]))
    asked, findings = api.listed_request(rig), lines_of(rig.restride.clips["Walk"].findings)
    assert (len(asked["behaviours"]), asked["markers"]) == (1, [])
    for _ in range(2):
        session.reopen(tmp_path)
        rig = bpy.data.objects["Person", None]
        assert api.listed_request(rig) | {"curve": None} == asked | {"curve": None}
        assert lines_of(rig.restride.clips["Walk"].findings) == findings
        assert api.update_live(rig) is None
        count = len(bpy.data.actions)
        assert np.array_equal(cast.shown(api.synthesize(rig, **api.listed_request(rig))), before)
        assert len(bpy.data.actions) == count


def test_an_overrides_lock_outlives_the_session(tmp_path):
    obj, asset = cast.only(cast.person(), "Walk"), bpy.data.collections.new("Asset")
    bpy.context.scene.collection.children.link(asset)
    for each in (obj, *obj.children):
        asset.objects.link(each)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "asset.blend"))
    rig = override_of(tmp_path / "asset.blend")
    api.follow_path(rig, curves.s_curve(4))
    before, name = evaluated.heads(rig, range(1, 31)), rig.name
    api.lock_range(rig, 30)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = bpy.data.objects[name, None]
    api.drag_path(rig.restride.curve, 1, (1, 1))
    assert api.update_live(rig)
    assert np.array_equal(evaluated.heads(rig, range(1, 31)), before)
