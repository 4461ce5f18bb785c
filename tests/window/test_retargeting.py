"""A rig with no motion walks a drawn path in three clicks, and its bone map can be corrected."""

import bpy
import numpy as np

from support import cast
from support.retargets import at_rest, disguise, stripped


def rig():
    return bpy.data.objects["Person"]


def test_draw_path_offers_basic_clips_and_the_map_opens_a_dialog(window, shots):
    disguise(at_rest(stripped(cast.person())))
    with window.override():
        bpy.ops.ed.undo_push(message="Rig")
    yield from window.open_tab()
    yield from window.look_at((1.5, 0, 0.5), 8, tilt=50)
    yield from window.press("restride.draw_path")
    yield from window.screenshot(shots / "basic-clips.png")
    assert not rig().restride.clips
    yield from window.key("RET")
    yield from window.wait_until(lambda: rig().restride.clips and window.window.modal_operators, 60)
    yield from window.stroke([window.to_screen((x, 0.3 * np.sin(x), 0)) for x in np.linspace(-1, 2.5, 12)])
    yield from window.wait_until(lambda: rig().restride.results and not window.window.modal_operators, 60)
    assert rig().animation_data.action.name == "Walk on Path"

    yield from window.move(window.centre())
    with window.override():
        bpy.ops.restride.map_chain("INVOKE_DEFAULT", True, chain="Left Arm")
    yield from window.screenshot(shots / "bone-map.png")
    yield from window.key("ESC")
    with window.override():
        bpy.ops.restride.map_chain(
            "EXEC_DEFAULT", True, chain="Left Arm", use_source=True, source_top="", source_end=""
        )
    assert rig().restride_retarget.maps[0].chains["Left Arm"].use_source
    yield from window.wait_for_jobs()
    yield from window.undo()
    assert not rig().restride_retarget.maps[0].chains["Left Arm"].use_source
