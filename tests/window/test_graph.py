"""The Graph panel, clicked through."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, graphs
from support.snapshot import unchanged


def record():
    return bpy.data.objects["Person"].animation_data.action.restride_result


def pixels_near(picture, colour):
    return (np.abs(picture[..., :3] - 255 * np.array(colour)).max(axis=-1) < 40).sum()


def test_stretches_a_ban_and_a_drag(window, shots):
    obj = graphs.only(cast.person(), "Idle", "Walk", "Run")
    curve = obj.restride.curve = curves.s_curve(16, kind=curves.nurbs, count=6)
    yield from window.open_tab(only=["result", "spans", "advanced", "graph"])
    yield from window.look_at((8.5, 0, 0), 21, tilt=45)
    plain = yield from window.screenshot()
    obj.restride.source = "ALL"
    with window.override():
        bpy.ops.restride.add_stretch()
        bpy.ops.restride.add_stretch()
    assert api.listed_request(obj)["behaviours"] == [(0, "walk", 0), (0.5, "run", 0)]
    coloured = yield from window.screenshot()
    for colour in ((0.2, 0.8, 0.35), (1.0, 0.55, 0.05)):
        assert pixels_near(coloured, colour) > pixels_near(plain, colour) + 500

    yield from window.press("restride.synthesize")
    yield from window.wait_for_jobs()
    assert {span.name for span in record().spans} == {"Walk", "Run"}
    yield from window.press("restride.ban_transition")
    yield from window.wait_for_jobs()
    yield from window.screenshot(shots / "graph-result.png")
    assert len(obj.restride_graph.bans) == 1

    frames, end = record().frame_end, api.path_points(curve, 2)[1]
    with window.override():
        bpy.ops.restride.drag_path("INVOKE_DEFAULT")
    yield from window.drag(window.to_screen(end), window.to_screen(np.add(end, [0.5, 3, 0])))
    yield from window.wait_for_jobs()
    yield from window.wait_until(lambda: record().frame_end > frames + 10)
    hips = evaluated.heads(obj, [record().frame_end], ["hips"])[0, 0]
    assert hips[:2] == pytest.approx(api.path_points(curve, 2)[1, :2], abs=0.1)


def test_esc_cancels_a_build(window):
    cast.person()
    with unchanged():
        with window.override():
            assert bpy.ops.restride.build_graph("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        yield from window.key("ESC")
        yield from window.wait_for_jobs()


def test_every_part_of_the_panel_draws_and_the_costs_open(window, shots):
    obj = graphs.only(cast.person(), "Idle", "Walk", "Run", "Wave")
    api.label_clip(obj, "Wave", "wave", (10, 80))
    obj.restride_graph.ignored.add().name = "head"
    api.build_graph(obj)
    asked = {
        "behaviours": [(0, "walk"), (0.3, "wave"), (0.5, "run")],
        "markers": [(0.2, 70)],
        "poses": [(1, "Walk", 1)],
    }
    api.synthesize(obj, curves.s_curve(14), **asked)
    for name in ("RESTRIDE_PT_graph_labels", "RESTRIDE_PT_graph_building"):
        with window.override():
            bpy.ops.wm.call_panel(name=name)
        yield from window.settle()
        yield from window.key("ESC")
    yield from window.open_tab()
    yield from window.screenshot(shots / "graph-lists.png")
    with window.override():
        bpy.ops.restride.show_costs()
    yield from window.settle(5)
    [area] = bpy.context.window_manager.windows[-1].screen.areas
    assert area.spaces.active.image == obj.restride_graph.image
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[-1]):
        bpy.ops.wm.window_close()
    yield from window.settle()
