"""The tests' own instruments."""

import bpy
import numpy as np
import pytest

from support import curves, evaluated, sheets, snapshot


@pytest.fixture
def rig():
    """One upright bone of length 2, carried from x = 0 on frame 1 to x = 10 on frame 11."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.scale = (2, 2, 2)
    for frame in (1, 11):
        rig.location.x = frame - 1
        rig.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(3)
    return rig


def test_points_are_in_world_space_and_the_frame_is_put_back(rig, scene):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.parent = rig
    np.testing.assert_allclose(evaluated.heads(rig, [1, 11]), [[(0, 0, 0)], [(10, 0, 0)]], atol=1e-6)
    np.testing.assert_allclose(evaluated.tails(rig, [5.5, 6.5], ["Bone"]).mean(0), [(5, 0, 2)], atol=1e-5)
    np.testing.assert_allclose(evaluated.vertices(bpy.context.object, [11])[0].max(0), (12, 2, 0), atol=1e-6)
    assert scene.frame_current == 3


@pytest.mark.parametrize("kind", [curves.poly, curves.bezier, curves.nurbs])
def test_curves_have_the_length_asked_for(kind):
    arc = curves.dense_points(curves.arc(5, 2, kind=kind))
    assert curves.length_of(arc) == pytest.approx(5, rel=1e-3)
    np.testing.assert_allclose(np.linalg.norm(arc - (0, 2, 0), axis=1), 2, rtol=1e-3)
    assert curves.length_of(curves.dense_points(curves.s_curve(20, kind=kind))) == pytest.approx(20, rel=1e-3)
    ring = curves.dense_points(kind(curves.arc_points(2 * np.pi, 1, count=61)[:-1], closed=True))
    assert curves.length_of(ring) == pytest.approx(2 * np.pi, rel=5e-3)


def _rekey(rig):
    rig.location.y = 1
    rig.keyframe_insert("location", frame=11)
    bpy.context.scene.frame_set(1)


CHANGES = {
    "a key": _rekey,
    "a new action": lambda rig: bpy.data.actions.new("Left behind"),
    "the action playing": lambda rig: setattr(rig.animation_data, "action", None),
    "a pose": lambda rig: setattr(rig.pose.bones[0], "location", (0, 0, 1)),
    "a rotation mode": lambda rig: setattr(rig.pose.bones[0], "rotation_mode", "XYZ"),
    "a custom property": lambda rig: rig.__setitem__("note", {"values": [1.0, 2.0]}),
    "a vertex": lambda rig: setattr(bpy.data.meshes[0].vertices[2], "co", (9, 9, 9)),
    "a shape key": lambda rig: setattr(bpy.data.shape_keys[0].key_blocks[0].data[2], "co", (9, 9, 9)),
    "a control point": lambda rig: setattr(bpy.data.curves[0].splines[0].points[0], "co", (9, 9, 9, 1)),
    "the selection": lambda rig: rig.select_set(True),
    "the active object": lambda rig: setattr(bpy.context.view_layer.objects, "active", rig),
    "the mode": lambda rig: bpy.ops.object.mode_set(mode="EDIT"),
    "the frame": lambda rig: bpy.context.scene.frame_set(2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_snapshot_notices(change, rig, scene):
    curves.poly([(0, 0), (1, 0)])
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.shape_key_add()
    scene.frame_set(1)
    with snapshot.unchanged():
        evaluated.heads(rig, [7])
    with pytest.raises(AssertionError, match="The file changed"), snapshot.unchanged():
        CHANGES[change](rig)


def test_a_contact_sheet_shows_the_character_in_every_view(rig, tmp_path):
    path = curves.poly([(0, 0), (10, 0)])
    with snapshot.unchanged():
        pixels = sheets.contact_sheet(
            tmp_path / "a.png", [rig, path], range(1, 12), close_ups=2, columns=2, width=400
        )
    assert bpy.data.images.load(str(tmp_path / "a.png")).size[:] == (400, 600)
    red, green, blue = np.moveaxis(pixels.astype(int), 2, 0)
    orange = (red > green + 15) & (green > blue + 15)
    assert all(view.sum() > 50 for view in (orange[:400], orange[400:, :200], orange[400:, 200:]))
