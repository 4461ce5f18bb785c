"""A job updates its own keys and shapes, and nothing else that the user has put on the result."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.live import why_out_of_date
from support import cast, curves, evaluated, session, storing
from support.snapshot import unchanged


def walker(kind):
    obj = cast.only(cast.capture() if kind == "mesh" else cast.person(), "Walk")
    obj.restride.bake_copy = kind == "copy"
    curve = curves.s_curve(2.5, kind=curves.nurbs, count=6)
    return obj, curve, api.follow_path(obj, curve).object


def both_updates(obj, curve):
    """Live, and then the job again, each after a pull. Gives the last result."""
    api.drag_path(curve, 1, (1.5, 0.5))
    assert api.update_live(obj)
    api.drag_path(curve, 1, (-2, 0))
    return api.follow_path(obj, curve)


def reaches_the_end(result, curve, offset=(0, 0, 0)):
    return (
        np.linalg.norm((cast.shown(result, 1)[-1].mean(axis=0) - offset - api.path_points(curve, 2)[-1])[:2])
        < 0.25
    )


@pytest.mark.parametrize("kind", ["rig", "copy", "mesh"])
def test_what_the_user_builds_on_a_result_stays(kind):
    obj, curve, shown = walker(kind)
    action, animation, count = shown.animation_data.action, shown.animation_data, len(bpy.data.objects)
    child, camera = session.empty("Child"), session.empty("Camera")
    child.parent, camera.constraints.new("TRACK_TO").target = shown, shown
    shown.driver_add("hide_render")
    shown["mood"] = 1.0
    shown.keyframe_insert('["mood"]', frame=9)
    noisy = cast.fcurves(action)[0]
    noisy.modifiers.new("NOISE").strength = 1e-4
    layer = animation.nla_tracks.new()
    layer.strips.new("Layer", 1, bpy.data.actions.new("Layer")).blend_type = "ADD"
    animation.action_blend_type, animation.action_extrapolation = "COMBINE", "HOLD_FORWARD"
    result = both_updates(obj, curve)
    assert (result.object, animation.action, len(bpy.data.objects)) == (shown, action, count + 2)
    assert (child.parent, camera.constraints[0].target, len(animation.drivers)) == (shown, shown, 1)
    assert cast.key_values(action)['["mood"]', 0] == [[9, 1]]
    assert [len(each.modifiers) for each in cast.fcurves(action)].count(1) == 1
    assert (animation.action_blend_type, animation.action_extrapolation) == ("COMBINE", "HOLD_FORWARD")
    assert layer.strips[0].blend_type == "ADD"
    assert reaches_the_end(result, curve)


def test_paint_modifiers_and_own_shape_keys_stay_on_a_mesh():
    obj, curve, shown = walker("mesh")
    mesh = shown.data
    mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT").data[3].color = (0.25, 0, 0, 1)
    mesh.materials[0] = bpy.data.materials.new("Red")
    shown.vertex_groups.new(name="Hat").add([5], 0.5, "REPLACE")
    shown.modifiers.new("Smooth", "SMOOTH").show_viewport = False
    smile = shown.shape_key_add(name="Smile", from_mix=False)
    smile.value, smile.points[7].co.z = 0, 9
    own = [evaluated.read(key.points, "co", 3) for key in (smile, smile.relative_key)]
    obj.restride.facing = 0.2  # which changes every pose
    result = both_updates(obj, curve)
    assert (result.object, shown.data, mesh.materials[0].name, len(shown.modifiers)) == (
        shown,
        mesh,
        "Red",
        1,
    )
    assert (mesh.color_attributes["Dirt"].data[3].color[0], shown.vertex_groups["Hat"].weight(5)) == (
        0.25,
        0.5,
    )
    smile = mesh.shape_keys.key_blocks["Smile"]
    assert np.array_equal([evaluated.read(key.points, "co", 3) for key in (smile, smile.relative_key)], own)
    updated = cast.shown(result)
    session.delete(shown)
    assert np.abs(cast.shown(api.follow_path(obj, curve)) - updated).max() < 1e-5


def test_a_baked_copy_keeps_its_place_its_constraints_and_its_extra_bones():
    obj, curve, copy = walker("copy")
    copy.location.y += 3
    copy.pose.bones["head"].constraints.new("LIMIT_SCALE")
    bpy.context.view_layer.objects.active = copy
    bpy.ops.object.mode_set(mode="EDIT")
    hat = copy.data.edit_bones.new("hat")
    hat.head, hat.tail, hat.parent = (0, 0, 1.8), (0, 0, 1.9), copy.data.edit_bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")
    result = both_updates(obj, curve)
    assert (result.object, len(copy.pose.bones["head"].constraints)) == (copy, 1)
    assert not any("hat" in path for path, _ in cast.key_values(copy.animation_data.action))
    assert reaches_the_end(result, curve, (0, 3, 0))


def first_curve(shown):
    return cast.fcurves(shown.animation_data.action)[0]


def share_the_action(shown):
    session.empty("Other").animation_data_create().action = shown.animation_data.action


EDITS = {
    "edited its keys": lambda shown: setattr(first_curve(shown).keyframe_points[0].co, "y", 0.77),
    "locked": lambda shown: setattr(first_curve(shown), "lock", True),
    "used elsewhere": share_the_action,
}


@pytest.mark.parametrize("kind", ["rig", "copy", "mesh"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_result_is_out_of_date_and_a_new_take_leaves_it_alone(kind, edit):
    obj, curve, shown = walker(kind)
    action = shown.animation_data.action
    EDITS[edit](shown)
    bpy.context.view_layer.update()
    assert why_out_of_date(obj) is None
    api.drag_path(curve, 1, (1, 0))
    with unchanged():
        assert api.update_live(obj) is None
    assert edit in why_out_of_date(obj)
    keys = cast.key_values(action)
    take = api.new_take(obj)
    assert take.object.animation_data.action != action
    assert (cast.key_values(action), shown.name in bpy.context.scene.objects) == (keys, True)
    assert reaches_the_end(take, curve)
    assert why_out_of_date(obj) is None


def test_a_sculpted_shape_key_is_an_edit():
    obj, curve, shown = walker("mesh")
    shown.data.shape_keys.key_blocks["Pose 1"].points[3].co.z += 0.5
    api.drag_path(curve, 1, (1, 0))
    with unchanged():
        assert api.update_live(obj) is None
    assert api.follow_path(obj, curve).object != shown


def test_a_curve_of_the_users_is_never_taken_over():
    obj, curve, _ = walker("rig")
    action = obj.animation_data.action
    obj.keyframe_insert("location", frame=5)
    obj.restride.travel = "OBJECT"
    with unchanged():
        assert api.update_live(obj) is None
    api.follow_path(obj, curve)
    assert obj.animation_data.action != action
    assert cast.key_values(action)["location", 0] == [[5, 0]]


@pytest.mark.parametrize(
    ("kind", "mode"), [("mesh", "SCULPT"), ("mesh", "EDIT"), ("mesh", "WEIGHT_PAINT"), ("copy", "EDIT")]
)
def test_nothing_is_written_into_an_object_that_is_being_edited(kind, mode):
    obj, curve, shown = walker(kind)
    bpy.context.view_layer.objects.active = shown
    bpy.ops.object.mode_set(mode=mode)
    api.drag_path(curve, 1, (1, 0))
    keys = cast.key_values(shown.animation_data.action)
    assert api.update_live(obj) is None
    with pytest.raises(api.RestrideError, match=r"Mode\. Leave"):
        api.follow_path(obj, curve)
    assert cast.key_values(shown.animation_data.action) == keys
    bpy.ops.object.mode_set(mode="OBJECT")
    assert api.update_live(obj).object == shown


def test_live_waits_while_a_bone_is_being_posed():
    obj, _, _ = walker("rig")
    bpy.ops.object.mode_set(mode="POSE")
    obj.pose.bones["head"].scale = (1.2, 1.2, 1.2)
    assert api.update_live(obj) is None
    assert "posing" in why_out_of_date(obj)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert api.update_live(obj)


@pytest.mark.parametrize("kind", ["copy", "mesh"])
@pytest.mark.parametrize(
    "delete", [session.delete, lambda obj: bpy.data.batch_remove([obj])], ids=["X", "script"]
)
def test_a_deleted_result_stays_deleted_and_no_older_one_moves(kind, delete):
    obj, curve, older = walker(kind)
    delete(api.make_loop(obj).object)
    api.drag_path(curve, 1, (1, 0))
    obj.restride.start_frame = 9
    with unchanged():
        assert api.update_live(obj) is None
    assert api.follow_path(obj, curve).object == older


def test_the_users_own_layer_keeps_its_blend_mode_under_a_first_take():
    obj = cast.only(cast.person(), "Walk")
    animation = obj.animation_data
    animation.action = None
    obj.pose.bones["head"].keyframe_insert("scale")
    layer = animation.action
    animation.action_blend_type, animation.action_influence = "COMBINE", 0.5
    curve = curves.s_curve(2.5)
    assert reaches_the_end(api.follow_path(obj, curve), curve)
    [strip] = animation.nla_tracks[0].strips
    assert (strip.action, strip.blend_type, strip.influence) == (layer, "COMBINE", 0.5)


def add_jaw(obj):
    bpy.ops.object.mode_set(mode="EDIT")
    jaw = obj.data.edit_bones.new("jaw")
    jaw.head, jaw.tail, jaw.parent = (0, 0, 1.6), (0, -0.1, 1.6), obj.data.edit_bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj.pose.bones["jaw"]


@pytest.mark.parametrize("before_the_take", [False, True])
def test_a_layer_on_a_bone_that_no_clip_keys_goes_on_showing(before_the_take):
    obj, curve = cast.only(cast.person(), "Walk"), curves.s_curve(2.5, kind=curves.nurbs, count=6)
    jaw = add_jaw(obj)
    if not before_the_take:
        api.follow_path(obj, curve)
    playing = obj.animation_data.action
    storing.key(obj, {jaw.path_from_id("location"): [(0, 0, 0), (0, 0, 1)]}, np.array([1.0, 41]), "Talk")
    cast.compat.push_down(obj.animation_data)
    cast.compat.assign(obj, playing)
    api.follow_path(obj, curve)
    both_updates(obj, curve)
    bpy.context.scene.frame_set(21)
    assert jaw.location.z == pytest.approx(0.5)


def test_keying_another_character_leaves_this_ones_pose_alone():
    other = cast.only(cast.person(), "Walk")
    theirs, obj = add_jaw(other), cast.only(cast.person(), "Walk")
    add_jaw(obj).location.z = 0.25
    curve = curves.s_curve(2.5, kind=curves.nurbs, count=6)
    api.follow_path(obj, curve)
    theirs.keyframe_insert("location")
    assert api.update_live(obj) is None
    both_updates(obj, curve)
    assert obj.pose.bones["jaw"].location.z == 0.25


def test_renaming_a_bone_is_no_edit_to_the_result():
    obj, curve, _ = walker("rig")
    action, obj.data.bones["head"].name = obj.animation_data.action, "skull"
    api.rename_keys(obj)
    assert both_updates(obj, curve).object.animation_data.action == action


def test_a_duplicated_mesh_character_leaves_the_original_its_result():
    obj, curve, shown = walker("mesh")
    bpy.context.scene.collection.objects.link(twin := obj.copy())
    assert both_updates(obj, curve).object == shown
    assert api.follow_path(twin, curve).object != shown


def test_a_crowds_member_keeps_its_start_and_its_original():
    obj, paths = cast.only(cast.person(), "Walk"), [curves.s_curve(2)]
    member = api.synthesize_crowd(obj, paths)[0].object
    member.restride.start_frame = 40
    assert api.synthesize_crowd(obj, paths)[0].frame_start == 40
    bpy.context.scene.collection.objects.link(twin := obj.copy())
    twin.name, twin.restride.clips[0].fps = "A twin", 20
    assert api.update_live(member) is None
    assert api.synthesize_crowd(twin, paths)[0].object != member


def test_a_face_is_updated_in_place_and_a_crowd_gets_faces_of_its_own():
    obj, curve = cast.person(), curves.s_curve(6)
    keys = cast.with_a_face(obj).id_data
    api.follow_path(obj, curve)
    face = keys.animation_data.action
    result = both_updates(obj, curve)
    assert (keys.animation_data.action, face.frame_range[1]) == (face, result.frame_end)
    before = cast.key_values(face)
    for member in api.synthesize_crowd(obj, [curves.arc(2, 3), curves.arc(3, 3)]):
        own = member.object.children[0].data.shape_keys.animation_data.action
        assert own.frame_range[1] == member.frame_end
    assert (keys.animation_data.action, cast.key_values(face)) == (face, before)
    api.drag_path(curve, 1, (1, 0))
    assert api.update_live(obj)


def test_duplicating_a_character_does_not_end_its_live():
    obj, curve, _ = walker("rig")
    twin = obj.copy()
    bpy.context.scene.collection.objects.link(twin)
    api.play_clip(twin)
    action = obj.animation_data.action
    assert api.follow_path(twin, curves.arc(2, 3)).object.animation_data.action != action
    api.drag_path(curve, 1, (1, 0))
    assert api.update_live(obj).object.animation_data.action == action
