"""Keying a tweak layer under Live, and exporting loops through the file browser."""

import json

import bpy
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.live import why_out_of_date
from support import cast, curves, session


def person():
    return bpy.data.objects["Person"]


def key_frames():
    return {key[0] for keys in cast.key_values(person().animation_data.action).values() for key in keys}


def test_a_key_set_in_pose_mode_leaves_live_running(window, shots):
    obj = cast.only(cast.person(), "Walk", "Wave")
    api.add_look(obj, session.empty("Door", (3, 2, 1.5)), 10, 50)
    api.add_upper_body(obj, "Wave", 20, 80)
    api.follow_path(obj, curves.s_curve(4))
    bpy.context.scene.frame_set(40)
    yield from window.open_tab(only=["shot", "layers"])
    yield from window.press("restride.add_tweak_layer")
    obj.select_set(True)
    with window.override():
        bpy.ops.object.mode_set(mode="POSE")
        bpy.ops.pose.select_all(action="DESELECT")
        head = person().pose.bones["head"]
        (head if hasattr(head, "select") else head.bone).select = True
        bpy.ops.transform.rotate(value=0.6, orient_axis="Z")
    yield from window.move(window.centre())
    yield from window.key("I")
    yield from window.wait_for_jobs()
    assert (key_frames(), why_out_of_date(person())) == ({40}, None)
    turn = person().pose.bones["head"].rotation_quaternion[:]
    person().restride.start_frame = 61
    with window.override():
        bpy.ops.ed.undo_push(message="Start Frame")
    yield from window.wait_for_jobs()
    bpy.context.scene.frame_set(100)
    assert key_frames() == {100}
    assert person().pose.bones["head"].rotation_quaternion[:] == pytest.approx(turn, abs=1e-4)
    yield from window.screenshot(shots / "layers.png")
    yield from window.undo()
    yield from window.wait_for_jobs()
    assert (key_frames(), why_out_of_date(person())) == ({40}, None)


def test_loops_are_ticked_in_the_file_browser(window, tmp_path):
    cast.only(cast.person(), "Walk", "Run", "Idle")
    with window.override():
        bpy.ops.restride.export_loops("INVOKE_DEFAULT")
    windows = bpy.context.window_manager.windows
    yield from window.wait_until(lambda: len(windows) > 1)
    yield from window.settle(5)
    area = windows[1].screen.areas[0]
    space = area.spaces.active
    space.params.directory, space.active_operator.clips["Run"].use = bytes(tmp_path), True
    yield from window.settle(5)
    region = next(each for each in area.regions if each.type == "WINDOW")
    with bpy.context.temp_override(window=windows[1], area=area, region=region):
        bpy.ops.file.execute()
    yield from window.wait_until((tmp_path / "Person.glb").exists)
    yield from window.wait_for_jobs()
    data = (tmp_path / "Person.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    assert sorted(each["name"] for each in gltf["animations"]) == ["Run", "Walk"]
