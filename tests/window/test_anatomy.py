"""The anatomy in the viewport, and correcting it with the mouse."""

import bpy
import numpy as np

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.panels.anatomy_overlay import STYLES, choosing
from support import cast, evaluated

ANSWERS = {"FOOT": "TWO", "NOT_LEG": "THREE"}  # a menu's items have the number keys


def person():
    return bpy.data.objects["Person"]


def has_colour(pixels, window, point, part):
    x, y = np.rint(window.to_screen(point)).astype(int)
    around = pixels[::-1][y - 3 : y + 4, x - 3 : x + 4, :3] / 255
    return bool((np.abs(around - STYLES[part][1][:3]).max(axis=-1) < 0.12).any())


def middle_of(bone):
    frame = [bpy.context.scene.frame_current]
    return (evaluated.heads(person(), frame, [bone]) + evaluated.tails(person(), frame, [bone]))[0, 0] / 2


def test_a_hidden_rig_is_shown_and_corrected_through_its_skin(window, shots):
    obj = cast.only(cast.person(), "Walk")
    api.detect(obj)
    bpy.context.scene.frame_set(9)
    shin, hips = middle_of("shin.L"), middle_of("hips")
    obj.hide_set(True)
    bpy.context.view_layer.objects.active = obj.children[0]
    yield from window.open_tab()
    yield from window.look_at(hips + [0.4, 0, -0.1], 3.6, tilt=80)
    assert not has_colour((yield from window.screenshot()), window, shin, "leg")
    yield from window.press("show_anatomy")
    assert has_colour((yield from window.screenshot()), window, shin, "leg")
    header = (window.region("UI").x + 90, window.mouse[1])
    yield from window.click(header)
    yield from window.press("restride.pick_parts")
    tool = window.mouse

    def say(answer):
        yield from window.move(np.add(window.to_screen(shin), 1))
        yield from window.click(window.to_screen(shin))
        yield from window.key(ANSWERS[answer])
        yield from window.wait_until(lambda: len(window.window.modal_operators) == 1)

    yield from window.move(window.to_screen(shin))
    assert choosing.bone == "shin.L"
    yield from window.screenshot(shots / "anatomy.png")
    yield from say("NOT_LEG")
    assert [leg.toe for leg in person().restride.legs] == ["toe.R"]
    yield from window.move(window.to_screen(hips + [-0.9, 0, 0]))
    assert choosing.bone is None
    assert not has_colour((yield from window.screenshot()), window, shin, "leg")
    yield from say("FOOT")
    assert len(person().restride.legs) == 2

    yield from window.undo()
    assert (len(person().restride.legs), choosing.is_on) == (1, True)
    yield from window.key("RIGHTMOUSE")
    assert not window.window.modal_operators
    yield from window.undo()
    assert (len(person().restride.legs), person().restride.use_legs) == (2, False)
    yield from window.redo()

    yield from window.click(tool)
    yield from window.click(np.add(tool, [0, -21]))  # Back to Detected, which is now under it
    yield from window.wait_until(lambda: not person().restride.use_legs)
    assert choosing.is_on
    yield from window.key("ESC")
    assert not window.window.modal_operators
    yield from window.click(header)
