"""Curves, grounds, targets and rigs are read as the user sees them."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, grounds, nodes, session
from support.snapshot import unchanged


def disable(objects):
    for obj in objects:
        obj.hide_viewport = True


def exclude(objects):
    group = grounds.collection()
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        group.objects.link(obj)
    bpy.context.view_layer.layer_collection.children[group.name].exclude = True


def key_as_hidden(objects):
    for obj in objects:
        obj.hide_viewport = True
        obj.keyframe_insert("hide_viewport", frame=1)


@pytest.mark.parametrize("hide", [disable, exclude, key_as_hidden])
def test_hidden_inputs_give_the_same_keys_after_opening_the_file(hide, tmp_path):
    obj, curve, ground = (
        cast.only(cast.person(), "Walk"),
        curves.s_curve(3),
        grounds.box((-9, -9, -1), (9, 9, 0)),
    )
    target, stage = session.empty("Rail", (1.3, 0.9, 1.6)), session.empty("Stage", (4, 2, 1))
    stage.rotation_euler.z = 0.7
    for each in (obj, curve, ground, target):
        each.parent = stage
    nodes.move(ground, (0, 0, 0.5))
    nodes.move(curve, (0, 0.2, 0))
    api.add_hold(obj, "hand.L", target, 30, 34)
    api.follow_path(obj, curve, ground=ground)
    wanted = cast.key_values(obj.animation_data.action)
    api.play_clip(obj)
    hide([*bpy.context.scene.objects])
    session.reopen(tmp_path)
    obj = bpy.data.objects["Person"]
    api.follow_path(obj, obj.restride.curve, ground=obj.restride.ground)
    again = cast.key_values(obj.animation_data.action)
    assert max(np.abs(np.subtract(again[address], keys)).max() for address, keys in wanted.items()) < 1e-4


def edit(obj):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")


def as_tube(curve):
    nodes.feed(*nodes.chain(curve, "CurveToMesh"), "Profile Curve", "CurvePrimitiveCircle")


def with_a_prop(curve):
    move, join = nodes.chain(curve, "Transform", "JoinGeometry")
    move.inputs["Translation"].default_value = (0, 4, 0)
    nodes.feed(join, 0, "MeshCube")


def displace(curve):
    target = grounds.mesh_object("Wall", [(-9, 4, -9), (9, 4, -9), (9, 4, 9), (-9, 4, 9)], [(0, 1, 2, 3)])
    curve.modifiers.new("Wrap", "SHRINKWRAP").target = target


def hook(curve):
    modifier = curve.modifiers.new("Hook", "HOOK")
    modifier.vertex_indices_set([0, 1])
    modifier.object = session.empty("Hook")
    modifier.object.location.y = 4


DRESSED = {
    "nodes": lambda curve: nodes.move(curve, (0, 4, 0)),
    "shrinkwrap": displace,
    "hook": hook,
    "nodes and a bevel": lambda curve: (
        nodes.move(curve, (0, 4, 0)),
        setattr(curve.data, "bevel_depth", 0.1),
    ),
    "nodes, then a tube": lambda curve: (nodes.move(curve, (0, 4, 0)), as_tube(curve)),
    "nodes that add a prop": with_a_prop,
}


@pytest.mark.parametrize("editing", [False, True], ids=["Object Mode", "Edit Mode"])
@pytest.mark.parametrize("dress", DRESSED.values(), ids=DRESSED)
def test_the_path_is_the_line_that_shows(dress, editing):
    curve = curves.poly([(0, 0), (5, 0)])
    dress(curve)
    if editing:
        for modifier in curve.modifiers:
            modifier.show_in_editmode = True
        edit(curve)
    curve.data.splines[0].points[1].co.x = 6
    bpy.context.view_layer.update()
    assert api.path_points(curve, 2) == pytest.approx(np.array([[0, 4, 0], [6, 4, 0]]), abs=1e-3)
    assert len(bpy.data.scenes) == 1


def test_a_closed_curve_under_nodes_stays_closed_and_keeps_its_direction():
    curve = curves.poly([(0, 0), (4, 0), (4, 4), (0, 4)], closed=True)
    nodes.move(curve, (1, 0, 0))
    assert api.path_points(curve, 5)[:, :2] == pytest.approx(
        np.array([[1, 0], [5, 0], [5, 4], [1, 4], [1, 0]]), abs=1e-6
    )


def test_a_curve_whose_line_cannot_be_known_is_refused():
    obj, curve = cast.person(), curves.poly([(0, 0), (5, 0)])
    move, tube = nodes.chain(curve, "Transform", "CurveToMesh")
    move.inputs["Translation"].default_value = (0, 4, 0)
    nodes.feed(tube, "Profile Curve", "CurvePrimitiveCircle")
    with unchanged(), pytest.raises(api.RestrideError, match="its line is not known"):
        api.follow_path(obj, curve)
    curve.modifiers.clear()
    curve.modifiers.new("Twice", "ARRAY").relative_offset_displace = (2, 0, 0)
    with pytest.raises(api.RestrideError, match="2 separate splines"):
        api.follow_path(obj, curve)


def test_a_ground_is_followed_while_it_is_edited():
    obj, ground = cast.person(), grounds.box((-9, -9, -1), (9, 9, 0))
    ground.modifiers.new("Bevel", "BEVEL")
    api.follow_path(obj, curves.s_curve(3), ground=ground)
    edit(ground)
    assert api.update_live(obj) is None
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 2))
    assert cast.motion(api.update_live(obj)).toes[..., 2].min() == pytest.approx(2, abs=0.05)


def test_a_rig_in_edit_mode_is_read_with_its_edits():
    obj, curve = cast.only(cast.person(), "Walk"), curves.s_curve(3)
    api.follow_path(obj, curve)
    edit(obj)
    for bone in obj.data.edit_bones:
        bone.roll += 0.1 * bone.name.startswith("thigh")
    assert api.update_live(obj) is None
    result = api.follow_path(obj, curve)
    bpy.ops.object.mode_set(mode="OBJECT")
    while_editing = cast.shown(result)
    cast.forget()
    assert np.abs(cast.shown(api.follow_path(obj, curve)) - while_editing).max() < 1e-4


def scattered(count):
    """A ground of `count` squared instances of a grid of 20,000 triangles."""
    ground = grounds.mesh_object("Field", [], [])
    [scatter] = nodes.chain(ground, "InstanceOnPoints")
    for socket, side, points in (("Points", count - 1, count), ("Instance", 1, 101)):
        grid = nodes.feed(scatter, socket, "MeshGrid")
        for axis in "XY":
            grid.inputs[f"Size {axis}"].default_value, grid.inputs[f"Vertices {axis}"].default_value = (
                side,
                points,
            )
    ground.location.z = 1
    return ground


def test_instances_are_ground_also_when_hidden():
    obj, ground = cast.person(), scattered(3)
    ground.hide_viewport = True
    result = api.follow_path(obj, curves.poly([(-1, 0), (1, 0)]), ground=ground)
    assert evaluated.heads(obj, [result.frame_end], ["hips"])[0, 0, 2] > 1.8


def test_too_many_instances_are_refused_before_they_are_multiplied_out():
    import tracemalloc

    obj, ground = cast.person(), scattered(100)
    tracemalloc.start()
    try:
        with pytest.raises(api.RestrideError, match="more than 20,000,000 triangles"):
            api.follow_path(obj, curves.s_curve(3), ground=ground)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
