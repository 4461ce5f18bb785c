"""When Live runs in a real window, and when it must not."""

from pathlib import Path

import bpy
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.live import why_out_of_date
from bl_ext.user_default.restride.scene.properties.result import record_of
from support import cast, curves, session


def call(window, operator, **properties):
    with window.override():
        operator("EXEC_DEFAULT", True, **properties)
    yield from window.wait_for_jobs()


def walking(window, obj, *, bake_copy=False):
    cast.only(obj, "Walk").restride.curve = curves.s_curve(3, kind=curves.nurbs, count=6)
    obj.restride.bake_copy = bake_copy
    yield from call(window, bpy.ops.restride.follow_path)


def all_keys():
    return {action.name: cast.key_values(action) for action in bpy.data.actions}


def activate(name):
    bpy.context.view_layer.objects.active = obj = bpy.data.objects[name]
    obj.select_set(True)


def has_hold_keys():
    """Whether the mesh result has the shape keys that keep its feet still."""
    return any("Hold" in key.name for key in bpy.data.objects["Walk on Path"].data.shape_keys.key_blocks)


def test_a_mesh_result_in_sculpt_mode_survives_lock_feet_and_undo(window):
    yield from walking(window, cast.capture())
    activate("Walk on Path")
    yield from call(window, bpy.ops.object.mode_set, mode="SCULPT")
    yield from window.open_tab(only=["advanced"])
    keys = all_keys()
    yield from window.press("lock_feet")
    yield from window.wait_for_jobs()
    assert "Sculpt Mode" in why_out_of_date(bpy.data.objects["Capture"])
    assert all_keys() == keys
    assert has_hold_keys()
    yield from window.undo()
    yield from window.wait_for_jobs()
    bpy.data.objects["Capture"].restride.lock_feet = False
    yield from call(window, bpy.ops.object.mode_set, mode="OBJECT")
    assert not has_hold_keys()


def test_a_baked_copy_in_edit_mode_survives_another_rate_and_undo(window):
    yield from walking(window, cast.person(), bake_copy=True)
    activate("Walk on Path")
    yield from call(window, bpy.ops.object.mode_set, mode="EDIT")
    keys = all_keys()
    bpy.context.scene.render.fps = 60
    yield from call(window, bpy.ops.ed.undo_push, message="Rate")
    assert all_keys() == keys
    for _ in range(2):
        yield from window.undo()
        yield from window.wait_for_jobs()
    assert "Walk on Path" in bpy.data.objects


@pytest.mark.parametrize("name", ["format_1_results.blend", "stale"])
def test_opening_selecting_and_the_render_range_solve_nothing(window, tmp_path, name):
    if name == "stale":
        yield from walking(window, cast.person())
        api.drag_path(bpy.data.objects["S-curve"], 1, (2, 0))
        session.reopen(tmp_path)
    else:
        bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "blender" / name), load_ui=False)
    keys = all_keys()
    yield from call(window, bpy.ops.ed.undo_push, message="Opened")
    yield from call(window, bpy.ops.object.select_all, action="SELECT")
    yield from window.undo()
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.frame_current = 20, 30, 25
    curve = bpy.data.objects["Person"].restride.curve
    curve.hide_viewport = True
    yield from window.wait_for_jobs()
    assert all_keys() == keys
    api.drag_path(curve, 1, (1, 0))
    yield from window.wait_for_jobs()
    assert all_keys() != keys
    assert (scene.frame_start, scene.frame_end) == (20, 30)


def test_choosing_an_older_result_does_not_move_it(window):
    obj = cast.only(cast.person(), "Walk", "Run")
    curve = curves.s_curve(5, kind=curves.nurbs, count=6)
    older = api.follow_path(obj, curve, "Run").object.animation_data.action
    api.follow_path(obj, curve, "Walk")
    keys = all_keys()
    api.drag_path(curve, 1, (2, 0))  # before Live has seen the new result
    yield from window.wait_for_jobs()
    assert all_keys()["Walk on Path"] != keys["Walk on Path"]
    cast.compat.assign(obj, older)
    yield from window.wait_for_jobs()
    assert all_keys()["Run on Path"] == keys["Run on Path"]
    assert why_out_of_date(obj)


def test_the_panel_offers_a_new_take_of_an_edited_result(window, shots):
    obj = cast.person()
    yield from walking(window, obj)
    cast.fcurves(obj.animation_data.action)[0].keyframe_points[0].co.y += 0.1
    api.drag_path(obj.restride.curve, 1, (2, 0))
    keys = all_keys()
    yield from window.wait_for_jobs()
    yield from window.open_tab()
    button = yield from window.find_button("restride.new_take")
    yield from window.screenshot(shots / "out-of-date.png")
    yield from window.click(button)
    yield from window.wait_for_jobs()
    assert obj.animation_data.action.name == "Walk on Path.001"
    assert all_keys()["Walk on Path"] == keys["Walk on Path"]
    assert why_out_of_date(obj) is None


def test_two_characters_that_hold_on_to_each_other_come_to_rest(window):
    pair = [cast.only(cast.person(), "Walk") for _ in range(2)]
    for index, (obj, other) in enumerate((pair, pair[::-1])):
        hand = session.empty("Hand")
        hand.parent, hand.parent_type, hand.parent_bone = other, "BONE", f"hand.{'LR'[index]}"
        api.add_hold(obj, f"hand.{'RL'[index]}", hand, 20, 30)
        api.follow_path(obj, curves.poly([(0, -0.8 * index), (3, -0.8 * index)]))
    undragged = all_keys()
    api.drag_path(pair[0].restride.curve, 1, (0, 0.1))
    for _ in range(4):
        yield from window.wait_for_jobs()
    keys = all_keys()
    yield from window.wait_for_jobs()
    assert all_keys() == keys != undragged


def test_cancelling_the_import_browser_raises_nothing(window):
    with window.override():
        bpy.ops.restride.import_clips("INVOKE_DEFAULT")
    windows = bpy.context.window_manager.windows
    yield from window.wait_until(lambda: len(windows) == 2)
    yield from window.settle(10)
    with bpy.context.temp_override(window=windows[1], area=windows[1].screen.areas[0]):
        bpy.ops.file.cancel()
    yield from window.wait_until(lambda: len(windows) == 1)
    assert not bpy.data.objects


def test_a_mesh_follows_its_curve_in_mid_drag_and_is_solved_on_release(window):
    yield from walking(window, cast.capture())
    made, curve = bpy.data.objects["Walk on Path"], bpy.data.objects["Capture"].restride.curve
    bpy.ops.object.select_all(action="DESELECT")
    activate(curve.name)
    yield from window.look_at((1, 0, 0), 8, tilt=30)
    yield from window.grab(window.to_screen((0, 0, 0)), window.to_screen((0, -1, 0)), finish=None)
    yield from window.settle(10)
    assert record_of(made).request.endswith("draft")
    assert curve.location.length > 0.5
    assert made.matrix_world.translation[:2] == pytest.approx(curve.location[:2], abs=0.1)
    yield from window.key("LEFTMOUSE")
    yield from window.wait_until(lambda: not record_of(made).request.endswith("draft"), 60)
    assert why_out_of_date(bpy.data.objects["Capture"]) is None
