"""Clips and results before frame 0 are the same as after it."""

import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, games, meshes, storing
from support.snapshot import unchanged


def walker(kind, first):
    """Two strides, keyed from this frame, with results that start there too."""
    if kind == "rig":
        obj = storing.build(frames=first + np.arange(len(storing.POSES), dtype=float))
    else:
        person = storing.PERSON
        obj = meshes.keyed_object("Walker", person.skin(storing.POSES), person.faces, first)
    obj.restride.start_frame = first
    return obj


@pytest.mark.parametrize("kind", ["rig", "mesh"])
def test_trims_plants_and_results(kind):
    def walked(first):
        obj = walker(kind, first)
        api.add_clip(obj, obj, frames=(first + 5, first + 60))
        clip = obj.restride.clips[0]
        clip.use_plants = True
        clip.plants[1].end -= 6
        result = api.follow_path(obj, curves.arc(4, 2))
        assert (result.frame_start, result.sources[0].clip_start) == (first, first + 5)
        return cast.shown(result)

    assert walked(-40) == pytest.approx(walked(1), abs=1e-4)


@pytest.mark.parametrize(("kind", "suffix"), [("rig", ".glb"), ("rig", ".fbx"), ("mesh", ".glb")])
def test_an_export_is_whole(scene, tmp_path, kind, suffix):
    obj = cast.only(cast.person(), "Walk") if kind == "rig" else walker(kind, 1)
    obj.restride.start_frame = -30
    result = api.follow_path(obj, curves.s_curve(2))
    frames = np.array(evaluated.frames_of(result)[::9])
    wanted = evaluated.vertices(obj.children[0] if kind == "rig" else result.object, frames)
    if kind == "mesh":
        api.keep_as_strip(obj)
    scene.frame_set(-7)
    with unchanged():
        api.export_result(obj, tmp_path / f"walk{suffix}")
    back = evaluated.vertices(games.read_back(tmp_path / f"walk{suffix}")[1], frames + 30)
    assert back.min(axis=1) == pytest.approx(wanted.min(axis=1), abs=0.003)
