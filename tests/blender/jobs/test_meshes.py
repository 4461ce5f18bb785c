"""What mesh jobs leave in the file."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.core.bodies.surface import shapes
from support import curves, evaluated, measures, meshes, session
from support.snapshot import unchanged

PERSON = samples.biped()
WALK = PERSON.skin(PERSON.clips["Walk"])
BAR, BAR_FACES = meshes.tube()


@pytest.fixture
def walker(tmp_path):
    return meshes.cached_object('Walker "A"]', WALK, PERSON.faces, tmp_path / "walk.pc2")


def played(result):
    return evaluated.vertices(result.object, evaluated.frames_of(result))


def counts():
    return [len(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.actions, bpy.data.scenes)]


def test_the_sample_capture_follows_its_curve():
    obj = api.add_sample_scene()[2]
    points = played(api.follow_path(obj, obj.restride.curve))
    curve = curves.dense_points(obj.restride.curve)
    assert measures.sole_speed(points, 30, obj.restride.size) < 0.015
    assert measures.curve_gap(points.mean(axis=1), curve, 30) < 0.05
    assert np.linalg.norm(points[-1].mean(axis=0)[:2] - curve[-1, :2]) < 0.15


def test_a_result_keeps_uvs_materials_and_attributes(walker):
    mesh = walker.data
    uvs = np.random.default_rng(0).random((len(mesh.loops), 2), np.float32)
    mesh.uv_layers.new(name="Skin").data.foreach_set("uv", uvs.ravel())
    mesh.attributes.new("wear", "FLOAT", "POINT").data[7].value = 0.5
    mesh.materials.append(bpy.data.materials.new("Cloth"))
    made = api.make_loop(walker).object
    assert np.array_equal(evaluated.read(made.data.uv_layers["Skin"].data, "uv", 2), uvs)
    assert made.data.attributes["wear"].data[7].value == 0.5
    assert list(made.data.materials) == [bpy.data.materials["Cloth"]]
    assert made.data.shape_keys.use_relative
    assert not made.modifiers


def test_running_again_updates_the_result_unless_it_was_edited(walker):
    name, before = api.make_loop(walker).object.name, counts()
    made = api.make_loop(walker).object
    assert (made.name, made.data.name, counts()) == (name, name, before)
    made.data.shape_keys.key_blocks[1].data[0].co.x += 0.1
    assert api.make_loop(walker).object != made


def test_a_live_update_makes_no_new_data(walker):
    curve = curves.poly([(0, 0), (3, 0)])
    name, before = api.follow_path(walker, curve).object.name, counts()
    curve.data.splines[0].points[1].co.y = 2
    bpy.context.view_layer.update()
    result = api.update_live(walker)
    assert (result.object.name, counts()) == (name, before)
    assert played(result)[-1].mean(axis=0)[:2] == pytest.approx([3, 2], abs=0.15)


def test_a_wider_tolerance_gives_fewer_keys(walker):
    def pose_keys():
        return sum("Pose" in key.name for key in api.make_loop(walker).object.data.shape_keys.key_blocks)

    fine = pose_keys()
    walker.restride_surface.tolerance = 3
    assert pose_keys() < 0.7 * fine


def test_running_out_of_keys_is_a_warning(walker, monkeypatch):
    assert api.make_loop(walker).warnings == ()
    monkeypatch.setattr(shapes, "MOST_KEYS", 3)
    assert "more detail than 3 shape keys" in api.make_loop(walker).warnings[0]


def test_cancelling_at_any_stage_leaves_the_file_as_it_was(tmp_path):
    folder = meshes.write_folder(tmp_path / "walk", WALK[::2], PERSON.faces)
    obj, curve = api.import_clips(folder, fps=15), curves.s_curve(3)
    api.follow_path(obj, curve)
    for job, arguments in ((api.import_clips, [folder]), (api.follow_path, [obj, curve])):
        obj.restride.facing += 0.01  # so that the clip is read again
        for last in {
            progress.label: number for number, progress in enumerate(job.steps(*arguments))
        }.values():
            obj.restride.facing += 0.01
            with unchanged():
                steps = job.steps(*arguments)
                for _ in range(last + 1):
                    next(steps)
                steps.close()


def test_a_result_survives_gltf_with_default_settings(walker, tmp_path):
    result = api.follow_path(walker, curves.s_curve(3))
    wanted, frames = played(result)[::7], evaluated.frames_of(result)[::7]
    bpy.data.objects.remove(walker)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "walk.glb"))
    scene = session.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "walk.glb"))
    [obj] = (obj for obj in scene.objects if obj.type == "MESH" and obj.data.shape_keys)
    got = evaluated.vertices(obj, frames)
    same = np.linalg.norm(got[0, :, None] - wanted[0], axis=-1).argmin(axis=1)  # glTF splits vertices
    assert np.abs(got - wanted[:, same]).max() < 1e-3


def test_a_cache_plays_the_same_and_never_replaces_a_source(walker, tmp_path, scene):
    scene.frame_start = 10
    result = api.follow_path(walker, curves.s_curve(3))
    cached = api.write_cache(result.object, tmp_path / "out.pc2")
    assert np.abs(evaluated.vertices(cached, evaluated.frames_of(result)) - played(result)).max() < 1e-5
    for path in (tmp_path / "walk.pc2", tmp_path / "missing" / "out.pc2"):
        with unchanged(), pytest.raises(api.RestrideError, match=path.name):
            api.write_cache(result.object, path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.pc2", "walk.pc2"]


@pytest.mark.parametrize(("deform", "degrees"), [(meshes.twisted, 300), (meshes.bent, 360)])
def test_half_a_twist_and_half_a_ring(deform, degrees):
    a, b = meshes.mesh_object("A", BAR, BAR_FACES), meshes.mesh_object("B", deform(BAR, degrees), BAR_FACES)
    assert meshes.rigid_gap(played(api.blend_poses(a, b))[0], deform(BAR, degrees / 2)) < 0.015


def test_the_ends_of_a_blend_are_the_shapes_as_shown():
    a = meshes.keyed_object("A", np.array([BAR, meshes.bent(BAR, 90)]), BAR_FACES)
    b = meshes.mesh_object("B", meshes.twisted(BAR, 200), BAR_FACES)
    a.rotation_euler.x, a.scale, b.location = 1, (1, 2, 1), (5, 0, 0)
    bpy.context.scene.frame_set(2)
    for weight, obj in enumerate((a, b)):
        assert np.abs(played(api.blend_poses(a, b, weight)) - evaluated.vertices(obj, [2])).max() < 1e-4


def test_blending_refuses_other_faces_and_bad_weights():
    a, b = meshes.mesh_object("A", BAR, BAR_FACES), meshes.mesh_object("B", BAR, BAR_FACES[1:])
    bpy.context.view_layer.update()
    for arguments, cause in (((a, b), "'B' has"), ((a, a, 1.5), "weight"), ((a, None), "mesh objects")):
        with unchanged(), pytest.raises(api.RestrideError, match=cause):
            api.blend_poses(*arguments)


def test_the_cache_button_writes_the_last_result(walker, tmp_path):
    result = api.make_loop(walker)
    bpy.context.view_layer.objects.active = walker
    assert bpy.ops.restride.write_cache(filepath=str(tmp_path / "loop")) == {"FINISHED"}
    assert (tmp_path / "loop.pc2").stat().st_size == 32 + played(result).size * 4


def test_a_four_legged_mesh_climbs_a_ramp_on_its_soles():
    dog = samples.quadruped()
    obj = meshes.keyed_object("Dog", dog.skin(dog.clips["Walk"]), dog.faces)
    ramp = meshes.mesh_object("Ramp", [(-3, -3, -0.6), (9, -3, 1.8), (9, 3, 1.8), (-3, 3, -0.6)], [range(4)])
    result = api.follow_path(obj, curves.poly([(0, 0, 0), (4, 0, 0.8)]), ground=ramp)
    points = played(result)
    assert np.abs((points[..., 2] - 0.2 * points[..., 0]).min(axis=1)).max() < 0.01
    assert result.object.rotation_euler.y < -0.1


def test_a_drag_plays_the_same_shapes_on_the_new_path_and_the_release_solves_it(walker):
    curve = curves.s_curve(8, kind=curves.nurbs, count=8)
    made = api.follow_path(walker, curve).object
    keys = [evaluated.read(key.points, "co", 3) for key in made.data.shape_keys.key_blocks]
    for pull in (1.0, 0.5):
        api.drag_path(curve, 0.5, (0, pull))
        draft = api.update_live(walker, dragging=True)
    assert draft.object == made
    now = (evaluated.read(key.points, "co", 3) for key in made.data.shape_keys.key_blocks)
    assert all(np.array_equal(*both) for both in zip(keys, now, strict=True))
    shown = played(draft)
    solved = played(api.update_live(walker))
    assert np.linalg.norm(shown - solved, axis=-1).mean(axis=1).max() < 0.05  # half a frame of a swing
    assert np.array_equal(played(api.follow_path(walker, curve)), solved)


def test_a_drag_that_needs_new_poses_works_them_out(walker):
    curve = curves.poly([(0, 0), (0.6, 0)])
    api.follow_path(walker, curve)
    api.drag_path(curve, 1.0, (4, 0))
    shown = played(api.update_live(walker, dragging=True))
    assert np.abs(shown - played(api.update_live(walker))).max() < 1e-3


def test_a_drag_shows_on_the_current_frame(walker, scene):
    curve = curves.s_curve(8, kind=curves.nurbs, count=8)
    made = api.follow_path(walker, curve).object
    scene.frame_set(100)
    api.drag_path(curve, 0.0, (-0.4, 1))
    api.update_live(walker, dragging=True)
    shown = made.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, place = evaluated.read(shown.data.vertices, "co", 3), np.array(shown.matrix_world)
    assert np.allclose(
        points @ place[:3, :3].T + place[:3, 3], evaluated.vertices(made, [99, 100])[1], atol=1e-5
    )
