"""Sources that hold several takes, and the clip that a new character starts on."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.rig import reading
from support import cast, curves, evaluated, measures, meshes, session, storing
from support.snapshot import unchanged

PERSON = storing.PERSON
IDLE, WALK, RUN = (PERSON.clips[name] for name in ("Idle", "Walk", "Run"))
AWAY = np.eye(4) + np.outer([2, 1, 0, 0], [0, 0, 0, 1])
TAKES = np.concatenate([AWAY @ IDLE[:20], WALK[:80], RUN[:15]])
RANGES = {"All": (21, 100), "All Take 1": (1, 20), "All Take 3": (101, 115)}


def ranges(obj):
    return {clip.name: clip.frames[:] for clip in obj.restride.clips if clip.use_frames}


def rig_with_takes(tmp_path):
    """It plays them, and has no list."""
    obj = api.import_clips(cast.write_bvh(tmp_path / "All.bvh", PERSON, TAKES), scale=0.01)
    obj.restride.clips.clear()
    return obj


def assert_walks(obj):
    result = api.follow_path(obj, curves.s_curve(6))
    assert measures.ground_speed(cast.shown(result, 1).mean(axis=1), 30).max() < 2
    assert not any("takes" in warning for warning in result.warnings)


def test_an_imported_file_is_split_and_starts_on_its_walk(tmp_path):
    obj = api.import_clips(cast.write_bvh(tmp_path / "All.bvh", PERSON, TAKES), scale=0.01)
    assert ranges(obj) == RANGES
    assert len(bpy.data.actions) == 1
    assert_walks(obj)


@pytest.mark.parametrize("route", ["action", "all actions", "object", "file"])
def test_every_way_of_adding_splits(tmp_path, route):
    obj = rig_with_takes(tmp_path)
    if route == "all actions":
        assert api.add_actions(obj) == list(RANGES)
    elif route == "file":
        assert api.add_clips(obj, [tmp_path / "All.bvh"]) == list(RANGES)
    else:
        source = obj.animation_data.action if route == "action" else rig_with_takes(tmp_path)
        result = api.add_clip(obj, source, name="All")
        assert (result.clip, result.frame_start, result.frame_end) == ("All", 21, 100)
    assert ranges(obj) == RANGES


def test_takes_in_a_gltf_at_another_rate(tmp_path):
    rig_with_takes(tmp_path)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "All.glb"))
    session.reset().render.fps = 24
    found = ranges(api.import_clips(tmp_path / "All.glb"))
    assert np.array(list(found.values())) == pytest.approx(0.8 * np.array(list(RANGES.values())), abs=0.01)


def test_takes_held_on_twos_before_frame_zero(tmp_path):
    obj = rig_with_takes(tmp_path)
    for curve in cast.fcurves(obj.animation_data.action):
        keys = evaluated.read(curve.keyframe_points, "co", 2) * [2, 1] - [150, 0]
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.keyframe_points.foreach_set("interpolation", [0] * len(keys))
        curve.update()
    api.add_clip(obj, obj, fps=60)
    assert sorted(ranges(obj).values()) == [(-148, -109), (-108, 51), (52, 80)]


def test_the_takes_of_a_mesh():
    obj = meshes.keyed_object("All", PERSON.skin(TAKES), PERSON.faces)
    api.add_clip(obj, obj)
    assert ranges(obj) == RANGES
    assert_walks(obj)


def test_the_button_splits_what_only_played_and_keeps_the_users_settings(tmp_path):
    obj = rig_with_takes(tmp_path)
    bpy.context.view_layer.objects.active = obj
    assert "Split Takes" in api.follow_path(obj, curves.s_curve(4)).warnings[0]
    clip = obj.restride.clips[0]
    clip.use_plants, clip.use_floor, clip.floor = True, True, 0.01
    assert bpy.ops.restride.split_takes() == {"FINISHED"}
    assert ranges(obj) == RANGES
    settings = [(clip.use_floor, clip.use_plants) for clip in obj.restride.clips]
    assert settings == [(True, True), (True, False), (True, False)]
    assert_walks(obj)
    with unchanged(), pytest.raises(api.RestrideError, match="'All' has no cut"):
        api.split_takes(obj)


STARTS = {
    "the plainest walk": ({"Idle": IDLE, "Run": RUN, "Walk_Tall": WALK, "Walk": WALK}, "Walk"),
    "a run before a fall": ({"Fall": WALK, "Idle": IDLE, "Jog": RUN}, "Jog"),
    "motion over names": ({"Walk": IDLE, "Take 1": IDLE, "Take 2": WALK}, "Take 2"),
    "a whole stride": ({"a": WALK[:18], "b": WALK}, "b"),
    "nothing travels": ({"a": IDLE, "b": IDLE}, "a"),
}


@pytest.mark.parametrize(("clips", "start"), STARTS.values(), ids=STARTS)
def test_an_import_starts_on_a_clip_that_travels(tmp_path, clips, start):
    paths = [cast.write_bvh(tmp_path / f"{name}.bvh", PERSON, poses[:80]) for name, poses in clips.items()]
    obj = api.import_clips(paths)
    chosen = obj.restride.clips[obj.restride.clip_index]
    assert (chosen.name, obj.animation_data.action) == (start, chosen.action)


def test_a_library_is_not_read_through_to_find_its_one_walk(tmp_path, monkeypatch):
    read, original = [], reading.read_take
    monkeypatch.setattr(reading, "read_take", lambda *given: read.append(given[1].name) or original(*given))
    takes = [IDLE[:30]] * 14 + [WALK[:80]]
    obj = api.import_clips(
        cast.write_bvh(tmp_path / f"{n}.bvh", PERSON, each) for n, each in enumerate(takes)
    )
    assert obj.restride.clip_index == 14
    assert len(read) < 8
