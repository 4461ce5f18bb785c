"""Mesh jobs on real captures and game characters, measured in the evaluated scene."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import curves, evaluated, measures, meshes, rigs


def played(result):
    return evaluated.vertices(result.object, evaluated.frames_of(result))


def pace(points, fps):
    return measures.ground_speed(points.mean(axis=1, keepdims=True), fps).mean()


def test_crane_half_way_keeps_edges_and_volume(data):
    (a, faces), (b, _) = (meshes.read_obj(data / "crane" / f"mesh_{number:04}.obj") for number in (72, 141))
    [middle] = played(api.blend_poses(meshes.mesh_object("A", a, faces), meshes.mesh_object("B", b, faces)))
    (mean, high), volume = (
        measures.edge_error(middle, a, b, faces),
        measures.volume_error(middle, a, b, faces),
    )
    print(f"edges {mean:.2%} and {high:.2%}, volume {volume:.2%}")
    assert mean <= 0.015
    assert high <= 0.06
    assert volume <= 0.015


def test_the_gallop_loops_on_its_period(data):
    result = api.make_loop(api.import_clips(data / "horse-gallop"), in_place=True)
    points = played(result)
    steps = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=-1).mean(axis=1)
    print(f"{len(points)} frames, seam {steps[-1]:.4f}, steps {steps.mean():.4f} up to {steps.max():.4f}")
    assert len(points) == 24
    assert steps[-1] <= np.percentile(steps[:-1], 90)


def test_crane_walks_an_s_curve(data, scene):
    scene.render.fps = 25
    obj, curve = api.import_clips(data / "crane", fps=25), curves.s_curve(12)
    source, result = evaluated.vertices(obj, range(1, 176)), api.follow_path(obj, curve)
    points, keys = played(result), len(result.object.data.shape_keys.key_blocks)
    sole = measures.sole_speed(points, 25, obj.restride.size)
    pop = measures.pop(points, points.mean(axis=1), 25) / measures.pop(source, source.mean(axis=1), 25)
    end = np.linalg.norm((points[-1].mean(axis=0) - curves.dense_points(curve)[-1])[:2])
    print(f"pace {pace(points, 25):.3f} of {pace(source, 25):.3f}, {sole=:.4f} {pop=:.2f} {end=:.3f} {keys=}")
    assert pace(points, 25) == pytest.approx(pace(source, 25), rel=0.25)
    assert sole <= 0.025
    assert pop <= 1.5
    assert end <= 0.25
    assert keys <= 400

    minute = api.follow_path(obj, curves.s_curve(32))
    keys = len(minute.object.data.shape_keys.key_blocks)
    print(f"{minute.frame_end / 25:.0f} s: {keys=}")
    assert minute.frame_end >= 60 * 25
    assert keys <= 400


def test_a_capture_recorded_in_a_tight_turn_is_straightened(data, scene):
    scene.render.fps = 25
    obj, curve = api.import_clips(data / "crane", fps=25), curves.s_curve(5)
    clip = obj.restride.clips[0]
    clip.use_frames, clip.frames = True, (66, 175)
    points, line = played(api.follow_path(obj, curve)), curves.dense_points(curve)
    assert measures.curve_gap(points.mean(axis=1), line, 25) <= 0.05
    assert np.linalg.norm((points[-1].mean(axis=0) - line[-1])[:2]) <= 0.25
    assert measures.sole_speed(points, 25, obj.restride.size) <= 0.03


def test_walk_into_run_does_not_slide(data):
    names = ("Male1_B3_Walk", "Male1_C03_Run")
    rig = api.import_clips([data / "accad-male1" / f"{name}.bvh" for name in names])
    result = api.join_clips(rig, *names)
    points = evaluated.heads(rig, evaluated.frames_of(result), ["Hips", "LeftToeBase", "RightToeBase"])
    [blend] = (span for span in result.sources if span.into)
    toes, planted = points[:, 1:], measures.plants(points[:, 1:], points[:, :1], 30, 100)
    planted[: blend.frame_start - 1] = planted[blend.frame_end :] = False
    share = planted.any(axis=1).sum() / (blend.frame_end - blend.frame_start + 1)
    print(f"slide {measures.slide(toes, planted, 30):.2f} cm/s, a toe planted {share:.0%} of the blend")
    assert share >= 0.3
    assert measures.slide(toes, planted, 30) <= 10


@pytest.mark.parametrize(
    ("file", "action", "feet"),
    [
        ("MorphHorse.glb", None, 4),
        ("Fox.glb", "Walk", 4),
        ("Husky.glb", "Walk", 4),
        ("AnimationLibrary_Godot_Standard.gltf", "Walk_Loop", 2),
    ],
)
def test_game_characters_walk_as_meshes(data, scene, file, action, feet):
    bpy.ops.import_scene.gltf(filepath=str(data / "rigs" / file))
    [obj] = (obj for obj in scene.objects if obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys))
    if action:
        api.add_clip(obj, rigs.action_like(action))
    height = np.ptp(evaluated.vertices(obj, [1])[0, :, 2])
    points, size = played(api.follow_path(obj, curves.s_curve(8 * height))), obj.restride.size
    grounded = np.flatnonzero(np.maximum(points[1:], points[:-1])[..., 2].min(axis=1) < 0.04 * size)
    sole = np.mean([measures.sole_speed(points[step : step + 2], 30, size) for step in grounded])
    print(f"{file}: soles at {sole / pace(points, 30):.1%} on {len(grounded)} of {len(points)} frames")
    assert len(obj.restride.legs) == feet
    assert len(grounded) > 0.4 * len(points)
    assert sole <= 0.1 * pace(points, 30)
