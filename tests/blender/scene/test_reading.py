"""A clip worked out from its keys, against the same as Blender plays it; and which clips are surveyed."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride.core.steps import finish
from bl_ext.user_default.restride.scene.kinds import character_of
from bl_ext.user_default.restride.scene.rig import reading
from bl_ext.user_default.restride.scene.rig.channels import standing_of
from support import cast, session


def curve_of(obj, ending, axis=1):
    curves = cast.fcurves(obj.restride.clips["Walk"].action)
    return next(each for each in curves if each.data_path.endswith(ending) and each.array_index == axis)


def thigh(obj):
    return curve_of(obj, '"thigh.L"].rotation_quaternion')


def placed(obj):
    obj.parent = session.empty("Parent", (1, 2, 3))
    obj.parent.scale, obj.rotation_euler, obj.delta_location = (2, 2, 2), (0.1, 0.2, 0.3), (0, 1, 0)


def sparse_and_cyclic(obj):
    keys = thigh(obj).keyframe_points
    while len(keys) > 3:
        keys.remove(keys[1])
    keys[0].interpolation = "BEZIER"
    curve_of(obj, "location").modifiers.new("NOISE")


def muted(obj):
    thigh(obj).mute = curve_of(obj, '"thigh.R"].rotation_quaternion').group.mute = True


def constrained(obj):
    obj.pose.bones["thigh.L"].constraints.new("DAMPED_TRACK").target = session.empty("Target")


def with_a_keyed_delta(obj):
    thigh(obj).data_path = "delta_location"


def with_no_turn(obj):
    for axis in range(4):
        curve_of(obj, '"thigh.L"].rotation_quaternion', axis).keyframe_points[5].co.y = 0


CHANGES = {
    "plain": (lambda obj: None, True),
    "placed": (placed, True),
    "sparse": (sparse_and_cyclic, True),
    "muted": (muted, False),
    "half keyed": (lambda obj: setattr(thigh(obj), "data_path", '["nothing"]'), True),
    "constrained": (constrained, False),
    "delta": (with_a_keyed_delta, False),
    "no turn": (with_no_turn, False),
    "another mode": (lambda obj: setattr(obj.pose.bones["thigh.L"], "rotation_mode", "XYZ"), False),
    "not inherited": (lambda obj: setattr(obj.data.bones["thigh.L"], "use_inherit_rotation", False), False),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_clip_is_read_as_blender_plays_it(name, monkeypatch):
    obj, (change, is_worked_out) = cast.only(cast.person(), "Walk"), CHANGES[name]
    change(obj)
    bpy.context.view_layer.update()
    source = character_of(obj).source("Walk")
    with reading.player(obj) as stage:
        reading.cue(stage, obj, source.action, reading.slot_of(obj, source), standing_of(obj))
        played = finish(reading.evaluate(stage, obj, reading.clip_frames(obj, source), "Walk"))
    if is_worked_out:
        monkeypatch.delattr(reading, "player")
    read = finish(reading.read_take(obj, source, standing_of(obj))).matrices
    assert np.abs(read - played).max() < 2e-5


def test_one_more_clip_seldom_changes_the_survey_of_a_long_library():
    walk = character_of(cast.person()).source("Walk")

    def surveys(seconds):
        listed = [replace(walk, number=at, frames=(0, seconds * walk.fps)) for at in range(80)]
        return [tuple(each.number for each in reading.surveyed(listed[:count])) for count in range(20, 81)]

    assert len(set(surveys(8))) <= 5
    assert all(survey[-1] > 0.6 * count for count, survey in enumerate(surveys(8), 20))
    assert all(survey[-1] == count - 1 for count, survey in enumerate(surveys(1), 20))
