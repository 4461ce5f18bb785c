"""Loops for games, read back from their files."""

import json
import re

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, evaluated
from support.games import play, read_back
from support.snapshot import unchanged


def check_placing(heads, speed):
    """`heads` is (frames, 4, 3): the hips, the left and the right thigh, and the left toe."""
    hips, left, right, toe = heads.swapaxes(0, 1)
    across = (left - right).mean(axis=0)
    assert np.abs(hips[0, :2]).max() < 0.05
    assert abs(np.degrees(np.arctan2(across[1], across[0]))) < 5
    assert (hips[-1] - hips[0])[:2] * 30 / (len(hips) - 1) == pytest.approx([0, -speed], abs=0.15)
    assert toe[0, 1] < hips[0, 1] - 0.15, "the left foot is ahead"
    assert 0 < toe[:, 2].min() < 0.05


BONES = ["hips", "thigh.L", "thigh.R", "toe.L"]


@pytest.mark.parametrize(("suffix", "in_place"), [(".glb", False), (".fbx", False), (".glb", True)])
def test_exported_loops_are_placed_alike_and_close(tmp_path, suffix, in_place):
    obj, path = cast.only(cast.person(), "Walk", "Run", "Turn Left", "Idle"), tmp_path / f"set{suffix}"
    obj.location, obj.rotation_euler.z, obj.restride.start_frame = (3, 2, 0.5), 0.7, 50
    with unchanged():
        loops = api.export_loops(obj, path, {"walk": "Turn Left", "run": "Run"}, in_place=in_place)
    assert [loop.speed for loop in loops] == pytest.approx([1.25, 3], rel=0.05)
    rig, skin = read_back(path)
    assert (rig.name, skin.name, rig.pose.bones["hips"].parent.name) == ("Person", "Person Skin", "root")
    for loop in loops:
        frames = play(rig, loop.name)
        assert frames == range(round(30 * loop.seconds) + 1)
        check_placing(evaluated.heads(rig, frames, BONES), 0 if in_place else loop.speed)
        root = evaluated.heads(rig, frames, ["root"])[:, 0]
        stride = [0, 0 if in_place else -loop.speed * loop.seconds, 0]
        assert root == pytest.approx(np.linspace([0, 0, 0], stride, len(frames)), abs=1e-3)
        first, last = evaluated.vertices(skin, [frames[0], frames[-1]])
        assert np.linalg.norm(last - first - stride, axis=1).max() < 0.002


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_meshs_loops_are_exported_as_shape_keys(tmp_path, suffix):
    loops = api.export_loops(
        cast.only(cast.capture(), "Walk", "Run"), tmp_path / f"set{suffix}", ["Walk", "Run"]
    )
    _, mesh = read_back(tmp_path / f"set{suffix}")
    assert [loop.name for loop in loops] == ["Walk", "Run"]
    for loop in loops:
        play(mesh.data.shape_keys, loop.name)
        frames = play(mesh, loop.name)
        first, middle, last = evaluated.vertices(mesh, [frames[0], frames[-1] / 2, frames[-1]])
        assert np.linalg.norm(last - first + [0, loop.speed * loop.seconds, 0], axis=1).max() < 0.002
        feet = [pose[pose[:, 2] < 0.3] for pose in (first, middle)]
        assert [np.sign(each[each[:, 1].argmin(), 0]) for each in feet] == [1, -1], (
            "left foot ahead, then right"
        )


def test_the_button_exports_a_face_too(tmp_path):
    obj = cast.person()
    cast.with_a_face(obj)
    with unchanged():
        bpy.ops.restride.export_loops(
            filepath=str(tmp_path / "set.gltf"), clips=[{"name": "Walk", "use": True}]
        )
    gltf = json.loads((tmp_path / "set.gltf").read_text())
    [animation] = gltf["animations"]
    assert animation["name"] == "Walk"
    [face] = [each["sampler"] for each in animation["channels"] if each["target"]["path"] == "weights"]
    assert gltf["accessors"][animation["samplers"][face]["input"]]["count"] > 30


def test_an_export_that_fails_changes_nothing(tmp_path):
    obj = cast.only(cast.person(), "Walk")
    (tmp_path / "file").touch()
    for path, clips, reason in [
        ("set.obj", ["Walk"], "must end in"),
        ("set.glb", [], "at least one clip"),
        ("set.glb", ["Swim"], "no clip 'Swim'"),
        ("file/set.fbx", ["Walk"], "Cannot write"),
    ]:
        with unchanged(), pytest.raises(api.RestrideError, match=reason):
            api.export_loops(obj, tmp_path / path, clips)


@pytest.mark.parametrize(("clip", "speed"), [("Turn Left", 1.25), ("Run", 0)])
def test_the_make_loop_button_places_a_loop_as_the_export_does(clip, speed):
    obj = cast.only(cast.person(), "Walk", clip)
    obj.location, obj.rotation_euler.z = (3, 2, 0.5), 0.7
    bpy.ops.restride.make_loop(clip=clip, in_place=not speed)
    check_placing(
        evaluated.heads(obj, evaluated.frames_of(obj.animation_data.action.restride_result), BONES), speed
    )
    assert api.update_live(obj) is None


def test_a_path_that_cannot_be_written_is_refused_with_the_cause(tmp_path):
    obj = cast.only(cast.person(), "Walk")
    for path, cause in ((None, "must be a file's path"), (tmp_path / "gone" / "loops.fbx", "No such file")):
        with pytest.raises(api.RestrideError, match=cause):
            api.export_loops(obj, path, ["Walk"])


def test_the_export_button_warns_in_the_scenes_units(tmp_path, capfd):
    obj = bpy.context.view_layer.objects.active = cast.only(cast.person(), "Walk")
    clip = obj.restride.clips["Walk"]
    clip.use_floor, clip.floor = True, -0.3
    bpy.ops.restride.export_loops(filepath=str(tmp_path / "walk.glb"))
    assert re.search(r"Walk: The body hovers [\d.]+ cm above the floor", capfd.readouterr().out)
