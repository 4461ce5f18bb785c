"""Bones in Axis Angle mode, between frames."""

import numpy as np
import pytest
from mathutils import Matrix

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, storing


def as_axis_angles(bones):
    for bone in bones:
        bone.rotation_mode = "AXIS_ANGLE"


def directions(obj, frames):
    along = evaluated.tails(obj, frames) - evaluated.heads(obj, frames)
    return along / np.linalg.norm(along, axis=-1, keepdims=True)


def test_a_result_is_as_smooth_as_with_quaternions():
    """The curve goes round more than twice, and the paws flick from their rest pose."""
    obj, curve = cast.only(cast.dog(), "Walk"), curves.arc(7, 0.5)
    frames = np.arange(1, api.follow_path(obj, curve).frame_end, 0.7)
    wanted = directions(obj, frames)
    as_axis_angles(obj.pose.bones)
    api.follow_path(obj, curve)
    assert np.degrees(np.linalg.norm(directions(obj, frames) - wanted, axis=-1)).max() < 1


@pytest.mark.parametrize("facing", [0, 180])
def test_a_source_whose_axes_flip_is_read_smoothly(monkeypatch, facing):
    """Blender's own keys flip the axis at no turn and at half a turn. The trim falls between them."""

    def read(pose):
        obj = storing.build(pose=pose)
        keys = cast.key_values(obj.animation_data.action)
        api.add_clip(obj, obj, frames=(1.5, 64.5))
        assert cast.key_values(obj.restride.clips[0].action) == keys
        return cast.recorded(obj).joints

    turn = np.array(Matrix.Rotation(np.radians(facing), 4, "Z"))
    wanted = read(None) @ turn[:3, :3].T
    monkeypatch.setattr(storing, "POSES", turn @ storing.POSES)
    assert np.abs(read(as_axis_angles) - wanted).max() < 0.005
