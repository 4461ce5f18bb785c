"""The window harness, on a panel of its own."""

import bpy
import numpy as np
import pytest

from support import curves


class PROBE_PT_buttons(bpy.types.Panel):
    bl_label = bl_category = "Probe"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context):
        row = self.layout.row()
        row.operator("object.empty_add", text="Cube").type = "CUBE"
        row.operator("object.empty_add", text="Cone").type = "CONE"
        self.layout.prop(context.scene, "use_gravity")
        for _ in range(40):
            self.layout.label(text="Far enough to need scrolling")
        self.layout.operator("mesh.primitive_cube_add")


@pytest.fixture
def panel():
    bpy.utils.register_class(PROBE_PT_buttons)
    yield
    bpy.utils.unregister_class(PROBE_PT_buttons)


def test_buttons_are_found_clicked_and_undone(window, panel, tmp_path):
    yield from window.open_tab("Probe")
    before = yield from window.screenshot()
    yield from window.press("mesh.primitive_cube_add")
    assert [obj.type for obj in bpy.data.objects] == ["MESH"]
    after = yield from window.screenshot(tmp_path / "screen.png")
    x, y = map(round, window.to_screen((0, 0, 0.7)))
    assert (before[-y, x] != after[-y, x]).any()

    yield from window.undo()
    assert not bpy.data.objects
    yield from window.redo()
    assert len(bpy.data.objects) == 1

    yield from window.press("object.empty_add(type='CONE'")
    assert bpy.context.object.empty_display_type == "CONE"
    yield from window.press("use_gravity")
    assert not bpy.context.scene.use_gravity


def test_a_missing_button_is_an_error_that_lists_the_others(window, panel):
    yield from window.open_tab("Probe")
    with pytest.raises(LookupError, match=r"use_gravity.*primitive_cube_add"):
        yield from window.find_button("mesh.primitive")


def test_a_stroke_and_a_grab_land_where_they_are_aimed(window):
    bpy.context.view_layer.objects.active = path = curves.poly([(0, 0), (1, 0)])
    path.data.splines.clear()
    path.data.dimensions = "2D"
    path.select_set(True)
    yield from window.look_at((0, 0, 0), 12)
    yield from window.key("TAB")
    with window.override():
        bpy.ops.curve.draw("INVOKE_DEFAULT", wait_for_input=True)
    aimed = curves.arc_points(3, 2, count=12)
    yield from window.stroke([window.to_screen(point) for point in aimed])
    yield from window.key("TAB")
    np.testing.assert_allclose(curves.dense_points(path, 12), aimed, atol=0.1)

    yield from window.grab(window.to_screen((0, 0, 0)), window.to_screen((-2, 1, 0)))
    np.testing.assert_allclose(path.location, (-2, 1, 0), atol=0.05)

    yield from window.key("F2")
    yield from window.type("Trail 2")
    yield from window.key("RET")
    assert path.name == "Trail 2"
