"""The sidebar and the viewport, clicked through as an animator would."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, grounds
from support.snapshot import differences, snapshot


def miss_of_the_end(name="Person"):
    obj = bpy.data.objects[name]
    hips = evaluated.heads(obj, [obj.animation_data.action.frame_range[1]], ["hips"])[0, 0]
    return np.linalg.norm((hips - api.path_points(obj.restride.curve, 2)[-1])[:2])


def test_from_an_empty_file_to_a_drawn_and_dragged_path(window, shots):
    yield from window.open_tab(only=["character", "path", "export", "loops"])
    yield from window.press("restride.add_sample_scene")
    yield from window.wait_for_jobs()
    yield from window.look_at((3, -3, 0), 17, tilt=50)
    stroke = curves.s_curve_points(9, count=25) + [-4, -6, 0]
    yield from window.press("restride.draw_path")
    yield from window.stroke([window.to_screen(point) for point in stroke])
    yield from window.wait_for_jobs()
    drawn = api.path_points(bpy.data.objects["Person"].restride.curve, 2)
    assert drawn == pytest.approx(stroke[[0, -1]], abs=0.15)
    assert miss_of_the_end() < 0.1

    bpy.context.scene.frame_set(110)
    shown = yield from window.screenshot(shots / "path.png")
    yield from window.press("show_overlay")
    hidden = yield from window.screenshot()
    assert (shown != hidden).any(axis=-1)[:, : window.region("UI").x].sum() > 1000

    yield from window.press("restride.drag_path")
    yield from window.drag(window.to_screen(drawn[1]), window.to_screen(drawn[1] + [1, 2, 0]))
    yield from window.wait_for_jobs()
    assert api.path_points(bpy.data.objects["Person"].restride.curve, 2)[1] == pytest.approx(
        drawn[1] + [1, 2, 0], abs=0.2
    )
    assert miss_of_the_end() < 0.1

    yield from window.press("restride.make_loop(in_place=True")
    yield from window.wait_for_jobs()
    assert bpy.data.objects["Person"].animation_data.action.name == "Walk Loop in Place"
    yield from window.undo()
    assert "Walk Loop in Place" not in bpy.data.actions
    assert miss_of_the_end() < 0.1


def test_the_action_follows_control_points_through_undo_and_redo(window):
    cast.person()
    yield from window.open_tab(only=["path", "advanced", "fitting"])
    for button in ("fit_path", "follow_path", "edit_path"):
        yield from window.press(f"restride.{button}")
        yield from window.wait_for_jobs()
    assert bpy.context.mode == "EDIT_CURVE"
    yield from window.look_at((2, -3, 0), 16)
    for point in list(bpy.context.object.data.splines[0].points)[-3:]:
        point.select = True

    def end():
        return api.path_points(bpy.data.objects["Person"].restride.curve, 2)[-1]

    ends = [end()]
    for _ in range(2):
        yield from window.grab(window.to_screen((0, -4, 0)), window.to_screen((1.5, -4.5, 0)), finish=None)
        yield from window.settle(5)
        ends.append(end())
        assert ends[-1][0] - ends[-2][0] > 1
        assert miss_of_the_end() < 0.1  # before the move is confirmed
        yield from window.key("LEFTMOUSE")
    for step, expected in ((window.undo, 1), (window.undo, 0), (window.redo, 1)):
        yield from step()
        yield from window.settle(5)
        assert end() == pytest.approx(ends[expected], abs=1e-3)
        assert miss_of_the_end() < 0.1


def test_a_path_is_drawn_on_the_ground(window):
    obj, height = cast.person(), grounds.rolling()
    obj.restride.ground = grounds.landscape(height)
    yield from window.open_tab()
    yield from window.look_at((6, 0, 0), 16, tilt=40)
    stroke = curves.arc_points(7, 9, count=20)
    stroke[:, 2] = height(stroke[:, 0], stroke[:, 1])
    yield from window.press("restride.draw_path")
    yield from window.stroke([window.to_screen(point) for point in stroke])
    yield from window.wait_for_jobs()
    x, y, z = api.path_points(obj.restride.curve, 30).T
    assert z == pytest.approx(height(x, y), abs=0.06)
    assert miss_of_the_end() < 0.1


def test_esc_cancels_a_long_job_and_leaves_the_file_as_it_was(window):
    obj = cast.person()
    obj.restride.curve = curves.s_curve(6000, count=8)
    yield from window.open_tab()
    button = yield from window.find_button("restride.animate")
    before = snapshot()
    yield from window.click(button)
    assert window.window.modal_operators
    yield from window.key("ESC")
    assert not window.window.modal_operators
    assert differences(before, snapshot()) == []


def test_a_long_live_update_can_be_cancelled(window):
    obj, curve = cast.person(), curves.poly([(0, 0), (5, 0)])
    api.follow_path(obj, curve)
    keys = cast.key_values(obj.animation_data.action)
    curve.scale.x = 1500
    yield from window.wait_until(lambda: window.window.modal_operators)
    yield from window.key("ESC")
    yield 0.5
    assert not window.window.modal_operators
    assert cast.key_values(obj.animation_data.action) == keys


def test_importing_through_the_file_browser_proposes_a_scale(window, tmp_path):
    person = cast.samples.biped()
    path = cast.write_bvh(tmp_path / "walk.bvh", person, person.clips["Walk"])
    yield from window.open_tab()
    yield from window.press("restride.import_clips")
    windows = bpy.context.window_manager.windows
    yield from window.wait_until(lambda: len(windows) == 2)
    yield from window.settle(10)
    browser, area = windows[1], windows[1].screen.areas[0]
    area.spaces.active.params.directory = bytes(tmp_path)
    yield 0.5
    yield from window.settle(10)
    with bpy.context.temp_override(
        window=browser, area=area, region=next(each for each in area.regions if each.type == "WINDOW")
    ):
        bpy.ops.file.select_walk("INVOKE_DEFAULT", direction="DOWN")
        assert area.spaces.active.params.filename == path.name
        bpy.ops.file.execute()
    yield from window.wait_until(lambda: "walk" in bpy.data.objects)
    yield from window.wait_for_jobs()
    assert bpy.context.view_layer.objects.active.restride.size == pytest.approx(0.95, abs=0.05)
    yield from window.undo()
    assert not bpy.data.objects
