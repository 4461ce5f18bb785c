"""Rigify and other rigs with constraints."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures, rigify, rigs


def keyed_bones(action):
    return {curve.data_path.split('"')[1] for curve in cast.fcurves(action) if '"' in curve.data_path}


@pytest.mark.parametrize(
    ("kind", "fk", "in_place"),
    [
        ("human", False, False),
        ("human", False, True),
        ("human", True, False),
        ("quadruped", False, True),
        ("quadruped", True, False),
    ],
)
def test_rigify_keeps_the_controls_that_the_animator_used(kind, fk, in_place):
    rig = rigify.generate(kind)
    pace = 30 * rigify.key_walk(rig, kind, in_place=in_place, fk=fk)
    used, curve = keyed_bones(rig.animation_data.action), curves.s_curve(6 * pace)
    rig.restride.slow_for_turns = 0
    result = api.follow_path(rig, curve)
    walk = cast.motion(result)
    assert (result.object, result.warnings) == (rig, ())
    assert len(rig.restride.legs) == len(rigify.WALKS[kind][0])
    assert used <= keyed_bones(rig.animation_data.action) <= used | {"root"}
    assert walk.speed == pytest.approx(pace, rel=0.05)
    assert walk.planted.mean() > 0.5
    assert walk.slide() < 1.5
    assert walk.end_miss(curve) < 5

    # The result is still the animator's to edit.
    control = "torso"
    lift = next(
        each
        for each in cast.fcurves(rig.animation_data.action)
        if f'"{control}"].location' in each.data_path and each.array_index == 2
    )
    lift.keyframe_points[20].co.y -= 0.05
    assert evaluated.heads(rig, [21], [rig.restride.hips])[0, 0, 2] == pytest.approx(
        walk.hips[20, 2] - 0.05, abs=0.01
    )


def test_rigify_takes_the_travel_on_its_root_and_loops():
    rig = rigify.generate("human")
    rigify.key_walk(rig, "human")
    curve = curves.arc(4, 2)
    wanted = cast.motion(api.follow_path(rig, curve))
    rig.restride.travel = "ROOT"
    result = api.follow_path(rig, curve)
    assert np.abs(cast.motion(result).toes - wanted.toes).max() < 0.005 * wanted.size
    assert (
        np.abs(evaluated.heads(rig, evaluated.frames_of(result), ["root"])[:, 0] - wanted.hips)[:, :2].max()
        < 0.05
    )
    assert len(evaluated.frames_of(api.make_loop(rig))) == rigify.PERIOD


def test_a_bone_under_a_constraint_is_not_keyed():
    obj = cast.person()
    copy = obj.pose.bones["hand.L"].constraints.new("COPY_ROTATION")
    copy.target, copy.subtarget = obj, "forearm.L"
    result = api.follow_path(obj, curves.s_curve(4))
    assert "hand.L" in keyed_bones(obj.restride.clips["Walk"].action)
    assert "hand.L" not in keyed_bones(obj.animation_data.action)
    assert cast.motion(result).support() < 1


def test_a_rig_that_cannot_be_driven_gets_a_baked_copy():
    """Its every bone follows another armature, as when a capture is retargeted with constraints."""
    driver, obj = cast.person(), cast.person()
    for bone in obj.pose.bones:
        copy = bone.constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = driver, bone.name
    obj.restride.clips.clear()
    curve = curves.s_curve(6)
    for _ in range(2):
        result = api.follow_path(obj, curve)
    frames = evaluated.frames_of(result)
    assert "baked copy" in result.warnings[-1]
    assert result.object not in (obj, driver)
    assert len(bpy.data.armatures) == 3
    assert not any(bone.constraints for bone in result.object.pose.bones)
    assert measures.sole_speed(rigs.skin(result.object, frames), 30, 1) < 0.02
    end = evaluated.heads(result.object, frames[-1:], ["hips"])[0, 0]
    assert end[:2] == pytest.approx(curves.dense_points(curve)[-1, :2], abs=0.06)
