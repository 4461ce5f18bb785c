"""Cues, arrows and footprints, dragged in the viewport and the timeline."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.panels.colours import RED
from support import cast, curves, evaluated
from support.directing import Director


@pytest.fixture
def director(window):
    """Of a walk along 8 m of X, with a marker, a stop and a speed."""
    obj = cast.only(cast.person(), "Idle", "Walk", "Run")
    bpy.data.batch_remove(obj.children)  # a skin makes every redraw slow
    asked = {"markers": [(0.25, 55)], "behaviours": [(0.5, "idle", 1)], "speeds": [(0.625, 1.1)]}
    api.synthesize(obj, curves.poly([(0, 0), (4, 0), (8, 0)]), **asked)
    with window.override():
        bpy.ops.ed.undo_push(message="Shot")
    return Director(window)


def state(director):
    obj = director.character
    return api.listed_request(obj) | {"curve": None}, [step.offset[:] for step in obj.restride_notes.steps]


def poses(director):
    return evaluated.heads(director.character, range(1, 260, 12))


def drags(director):
    """For each handle: where to grab it, where to let go, and a check of what that does."""
    at, handle = director.window.to_screen, director.handle
    step = director.plants[np.abs(director.plants[:, 3] - 7.3).argmin(), 3:]
    return {
        "stop": (
            handle("MOVE", "STOP"),
            handle("MOVE", "STOP") + np.subtract(at((3.4, 0, 0)), at((4, 0, 0))),
            lambda: director.place("STOP") == pytest.approx([3.4, 0, 0], abs=0.03),
        ),
        "facing": (
            handle("FACE", "STOP"),
            at((4, 2, 0)),
            lambda: director.cue("STOP").row.facing_point[:] == pytest.approx([4, 2, 0], abs=0.03),
        ),
        "speed": (
            handle("SPEED", "SPEED"),
            at((5.8, 0, 0)),
            lambda: director.cue("SPEED").row.speed == pytest.approx(0.8, abs=0.03),
        ),
        "step": (
            at(step),
            at(step + [0, 0.15, 0]),
            lambda: np.linalg.norm(director.plants[:, 3:] - step - [0, 0.15, 0], axis=1).min() < 0.03,
        ),
        "frame": (
            handle("FRAME", "MARKER"),
            handle("FRAME", "MARKER") + director.frames_wide(10),
            lambda: director.cue("MARKER").row.frame == 65,
        ),
        "length": (
            handle("LENGTH", "STOP"),
            handle("LENGTH", "STOP") + director.frames_wide(15),
            lambda: director.cue("STOP").row.seconds == pytest.approx(1.5),
        ),
    }


def test_each_drag_is_previewed_and_is_one_undo_step_and_esc_takes_it_back(window, director):
    yield from window.look_at((4, 0, 0), 10, tilt=30)
    before, first_poses = state(director), poses(director)
    for name in drags(director):
        for ending in ("ESC", "release"):
            start, end, is_done = drags(director)[name]
            yield from window.hold([start, np.add(start, end) / 2, end])
            yield from window.wait_until(lambda: director.record.request.endswith("draft"))
            assert np.abs(poses(director) - first_poses).max() > 0.01, name
            if ending == "ESC":
                yield from window.key("ESC")
            yield from window.release()
            yield from director.rest()
            if ending == "release":
                assert is_done(), name
                assert not director.record.request.endswith("draft")
                yield from window.undo()
                yield from director.rest()
            assert state(director) == before, (name, ending)
            assert poses(director) == pytest.approx(first_poses, abs=1e-3), (name, ending)


def test_a_click_beside_the_handles_still_selects(window, director):
    yield from window.look_at((4, 0, 0), 10, tilt=30)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(4, -2, 0))
    bpy.context.view_layer.objects.active = None
    yield from window.click(window.to_screen((4, -2, 0.5)))
    assert (bpy.context.object.name, director.character.name) == ("Cube", "Person")


def test_a_marker_that_cannot_be_met_is_red_until_it_is_undone(window, director, shots):
    def red(pixels):
        x, y = np.rint(director.handle("MOVE", "MARKER")).astype(int)
        return bool(np.abs(pixels[::-1][y, x, :3] / 255 - RED[:3]).max() < 0.1)

    yield from window.open_tab(only=["shot"])
    yield from window.look_at((6, 0, 0), 13, tilt=30)
    start = director.handle("FRAME", "MARKER")
    yield from director.drag(start, start - director.frames_wide(50))
    assert red((yield from window.screenshot(shots / "unmet.png")))
    yield from window.undo()
    yield from director.rest()
    assert not red((yield from window.screenshot()))


def test_a_gesture_is_chosen_from_a_menu_and_esc_leaves_no_cue(window):
    obj, director = cast.only(cast.person(), "Idle", "Walk", "Wave"), Director(window)
    bpy.data.batch_remove(obj.children)
    obj.restride.curve = curves.poly([(0, 0), (4, 0)])
    api.survey_clips(obj)
    yield from window.look_at((2, 0, 0), 7, tilt=30)
    for is_cancelled in (True, False):
        with window.override():
            bpy.ops.wm.call_menu(name="RESTRIDE_MT_add_gesture")
        yield from window.settle()
        yield from window.key("DOWN_ARROW")
        yield from window.key("RET")
        yield from window.hold([window.to_screen((3, 0, 0))])
        if is_cancelled:  # while the graph is being built
            yield from window.key("ESC")
            assert (len(obj.restride_graph.stretches), obj.restride.source) == (0, "ONE")
            assert not obj.restride.clips["Wave"].behaviour
        yield from window.release()
        yield from director.rest()
    assert director.place("GESTURE") == pytest.approx([3, 0, 0], abs=0.03)
    assert "Wave" in {span.name for span in director.record.spans}
