"""Other files and formats, and data that is renamed, copied or deleted behind Restride's back."""

import json

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, games, grounds, measures, rigs, session
from support.snapshot import unchanged


def shown_meshes():
    return [
        obj for obj in bpy.data.objects if obj.type == "MESH" and (obj.find_armature() or obj.data.shape_keys)
    ]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("who", [0, 2], ids=["rig", "mesh"])
def test_an_exported_result_moves_the_same(tmp_path, who, suffix):
    obj = api.add_sample_scene()[who]
    result = api.follow_path(obj, curves.s_curve(3))
    frames = np.array(evaluated.frames_of(result)[::9])
    wanted = evaluated.vertices(obj.children[0] if who == 0 else result.object, frames)
    with unchanged():
        api.export_result(obj, tmp_path / f"walk{suffix}")
    games.read_back(tmp_path / f"walk{suffix}")
    [mesh] = shown_meshes()
    back = evaluated.vertices(mesh, frames - (suffix == ".glb"))  # glTF starts at time zero
    for extreme in (np.min, np.max):  # glTF splits vertices
        assert extreme(back, axis=1) == pytest.approx(extreme(wanted, axis=1), abs=0.003)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_files_of_one_clip_each_become_one_character(tmp_path, suffix):
    paths = {"Walk": tmp_path / f"Stroll{suffix}", "Run": tmp_path / f"Jog{suffix.upper()}"}
    for number, (clip, path) in enumerate(paths.items()):
        session.reset().render.fps = 24
        obj = cast.person()
        api.make_loop(obj, clip)
        for bone in obj.data.bones:
            bone.name = f"download{number}:{bone.name}"
        api.export_result(obj, path.with_suffix(suffix))
        path.with_suffix(suffix).rename(path)
    scene = session.reset()
    obj = api.import_clips(paths.values())
    assert (obj.restride.clips.keys(), scene.render.fps) == (["Stroll", "Jog"], 30)
    assert (len(bpy.data.armatures), len(shown_meshes())) == (1, 1)
    obj.restride.slow_for_turns = 0
    for clip, speed in (("Stroll", 1.25), ("Jog", 3)):
        walk = cast.motion(api.follow_path(obj, curves.s_curve(9), clip))
        assert walk.speed == pytest.approx(speed, rel=0.04)
        assert walk.slide() < 2


def test_gltf_files_are_written_and_read_with_no_other_scene_as_the_windows_owner(tmp_path):
    """Blender 4.3 writes into that owner, and crashes later if it has been freed."""
    obj, other, path = cast.only(cast.person(), "Walk"), bpy.data.scenes.new("Other"), tmp_path / "walk.glb"
    api.follow_path(obj, curves.s_curve(1))
    for job in (lambda: api.export_result(obj, path), lambda: api.import_clips(path)):
        with bpy.context.temp_override(scene=other):
            assert bpy.context.tool_settings == other.tool_settings
        job()
        assert bpy.context.window.id_data != other


def test_a_file_that_is_no_model_is_refused_by_name(tmp_path):
    (tmp_path / "broken.glb").write_bytes(b"glTF not really")
    with unchanged(), pytest.raises(api.RestrideError, match=r"broken\.glb"):
        api.import_clips(tmp_path / "broken.glb")


def test_one_click_adds_the_actions_that_fit():
    cast.dog()
    obj = cast.person()
    api.make_loop(obj)
    obj.restride.clips.clear()
    assert bpy.ops.restride.add_actions() == {"FINISHED"}
    assert sorted(obj.restride.clips.keys()) == sorted(
        f"Person {name}" for name in cast.samples.biped().clips
    )


@pytest.mark.parametrize(("name", "clip", "legs", "pace"), rigs.DOWNLOADED)
def test_a_downloaded_rig_with_all_its_actions(data, name, clip, legs, pace):
    obj = api.import_clips(data / "rigs" / name)
    walk = min((each for each in obj.restride.clips.keys() if clip in each), key=len)  # noqa: SIM118
    result = api.follow_path(obj, curves.s_curve(4 * pace), walk)
    assert len(obj.restride.legs) == legs
    assert (
        measures.sole_speed(rigs.skin(obj, evaluated.frames_of(result)), 30, obj.restride.size) < 0.1 * pace
    )


def test_renaming_and_deleting():
    obj, curve = cast.person(), curves.s_curve(5)
    wanted = cast.motion(api.follow_path(obj, curve)).joints
    obj.name, curve.name, obj.restride.clips["Walk"].action.name = "Hero", "Route", "Take 7"
    assert np.array_equal(cast.motion(api.follow_path(obj, curve)).joints, wanted)
    bpy.data.actions.remove(obj.restride.clips["Idle"].action)
    bpy.data.actions.remove(obj.animation_data.action)
    assert np.abs(cast.motion(api.follow_path(obj, curve)).joints - wanted).max() < 0.005
    bpy.data.objects.remove(curve)
    assert api.update_live(obj) is None
    assert not bpy.ops.restride.follow_path.poll()


def test_a_duplicate_and_an_appended_character_work_on_their_own(tmp_path):
    obj = cast.person()
    result = api.follow_path(obj, curves.s_curve(5))
    wanted = cast.motion(result).joints
    obj.select_set(True)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    api.follow_path(twin, curves.arc(5, 2))
    assert np.array_equal(cast.motion(result).joints, wanted)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cast.blend"))
    session.reset()
    bpy.ops.wm.append(
        directory=str(tmp_path / "cast.blend" / "Object"), files=[{"name": "Person"}, {"name": "Person Skin"}]
    )
    obj = bpy.data.objects["Person"]
    assert np.abs(cast.motion(api.follow_path(obj, obj.restride.curve)).joints - wanted).max() < 1e-4


def test_a_gltf_holds_this_character_alone_from_time_zero(scene, tmp_path):
    obj, elsewhere = cast.person(), bpy.data.scenes.new("Elsewhere")
    stranger = bpy.data.objects.new("Stranger", obj.children[0].data)
    elsewhere.collection.objects.link(stranger)
    stranger.select_set(True, view_layer=elsewhere.view_layers[0])
    obj.restride.start_frame = 1001
    api.make_loop(obj)
    skins = grounds.collection(obj.children[0])
    obj.children[0].hide_select = skins.hide_select = True
    with unchanged():
        api.export_result(obj, tmp_path / "walk.gltf")
    gltf = json.loads((tmp_path / "walk.gltf").read_text())
    [animation], names = gltf["animations"], [node["name"] for node in gltf["nodes"]]
    assert (animation["name"], gltf["accessors"][animation["samplers"][0]["input"]]["min"]) == (
        "Walk Loop",
        [0],
    )
    assert ("Person Skin" in names, "Stranger" in names) == (True, False)
