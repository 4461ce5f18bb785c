"""Mesh characters in a real window."""

import bpy
import numpy as np

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from support import curves, evaluated, meshes


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def test_blend_poses_is_one_undo_step(window):
    bar, faces = meshes.tube()
    select(meshes.mesh_object("A", bar, faces), meshes.mesh_object("B", meshes.bent(bar, 180), faces))
    with window.override():
        bpy.ops.ed.undo_push(message="Bars")
    yield from window.open_tab(only=["advanced", "surface"])
    yield from window.press("restride.blend_poses")
    yield from window.wait_until(lambda: "A to B 0.5" in bpy.context.scene.objects)
    assert (
        meshes.rigid_gap(evaluated.vertices(bpy.data.objects["A to B 0.5"], [1])[0], meshes.bent(bar, 90))
        < 0.01
    )
    yield from window.undo()
    assert sorted(bpy.data.objects.keys()) == ["A", "B"]


def test_esc_cancels_a_long_mesh_job(window, tmp_path):
    person = samples.biped()
    folder = meshes.write_folder(tmp_path / "walk", person.skin(person.clips["Walk"]), person.faces, ".ply")
    obj = api.import_clips(folder)
    obj.restride.curve = curves.poly(np.array([[0, 0], [600, 0]]))
    select(obj)
    before = set(bpy.data.objects.keys())
    with window.override():
        assert bpy.ops.restride.follow_path("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from window.key("ESC")
    yield from window.wait_until(lambda: not window.window.modal_operators)
    assert set(bpy.data.objects.keys()) == before
    assert len(bpy.data.scenes) == 1
