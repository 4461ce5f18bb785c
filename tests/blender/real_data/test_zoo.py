"""Downloaded characters of several kinds, with no setting changed. Lengths are shares of the height."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import curves, evaluated, measures, rigs


def skin(obj, frames):
    meshes = [each for each in obj.children_recursive if each.type == "MESH" and each.visible_get()]
    return np.concatenate([evaluated.vertices(mesh, frames) for mesh in meshes], axis=1)


def height_of(obj):
    """A long body counts as higher than it is."""
    extent = np.ptp(skin(obj, [bpy.context.scene.frame_current])[0], axis=0)
    return max(extent[2], 0.6 * extent[:2].max())


@pytest.mark.parametrize(
    ("file", "legs"),
    [
        ("beetle_bot.glb", 6),
        ("m2m_dragon.glb", 4),
        ("mech_Leela.glb", 2),
        ("godot_enemy.glb", 4),
        ("kenney_character.glb", 2),
    ],
)
def test_it_walks_on_its_own_legs_with_no_warning(data, file, legs):
    obj = api.import_clips(data / "zoo" / file)
    height = height_of(obj)
    result = api.follow_path(obj, curves.s_curve(4 * height, swing=0.3))
    points = skin(obj, evaluated.frames_of(result)[:90])
    lowest = points[..., 2].min(axis=1) / height
    down = np.flatnonzero(np.maximum(lowest[1:], lowest[:-1]) < 0.02)
    sole = np.mean([measures.sole_speed(points[at : at + 2], 30, height / 2) for at in down])
    assert len(obj.restride.legs) == legs
    assert sole < 0.1 * 4 * height * 30 / result.frame_end
    assert np.percentile(lowest, [0, 10]) == pytest.approx(0, abs=0.03)
    assert not result.warnings


@pytest.mark.parametrize("file", ["Rat.glb", "Trex.glb"])
def test_it_walks_runs_and_falls(data, file):
    obj = api.import_clips(data / "zoo" / file)
    clips = [rigs.clip_like(obj, name) for name in ("Walk", "Run", "Death")]
    height = height_of(obj)
    api.label_clip(obj, clips[2], "die")
    result = api.synthesize(
        obj, curves.s_curve(16 * height, swing=0.3), behaviours=[(0, "walk"), (0.4, "run"), (1, "die")]
    )
    played = list(dict.fromkeys(span.clip for span in result.sources if not span.into))
    assert [*played[:2], played[-1]] == clips
    assert skin(obj, evaluated.frames_of(result)[-20:])[..., 2].min() > -0.04 * height


def test_a_capture_with_z_up_stands_upright(data):
    obj = api.import_clips(data / "zoo" / "makehuman_walk.bvh")
    extent = np.ptp(evaluated.heads(obj, [10])[0], axis=0)
    assert extent[2] > 2 * extent[:2].min()
    assert extent.argmax() == 2


def test_skin_that_is_weighted_to_an_unkeyed_root_is_not_left_behind(data):
    obj = api.import_clips(data / "zoo" / "Trex.glb")
    [mesh] = (each for each in obj.children_recursive if each.type == "MESH" and each.find_armature())
    result = api.follow_path(obj, curves.s_curve(8 * obj.restride.size))
    edges = evaluated.read(mesh.data.edges, "vertices", 2).astype(int)
    points = evaluated.vertices(mesh, [result.frame_start, result.frame_end])
    first, last = np.linalg.norm(points[:, edges[:, 0]] - points[:, edges[:, 1]], axis=2).max(axis=1)
    assert last < 1.2 * first
