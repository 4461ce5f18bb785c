"""Reading an action that has an axis and an angle on every frame.

Blender's own keys flip the axis at no turn and at half a turn. Nobody sees that on whole frames, but a clip
is read between them too, where the bone would spin round.
"""

import numpy as np
from bpy.types import Action, FCurve

from ...core.maths.rotations import about_axis, axis_angle_keys, unit
from ..blocks import compat
from ..blocks.evaluation import ScratchScene, set_floats
from ..blocks.keys import LINEAR, by_address, key_points
from .channels import keyed_paths

LONGEST_GAP = 1.01  # frames: between keys that are further apart, the animator has seen what plays


def without_flips(stage: ScratchScene, action: Action, slot: int | None) -> Action:
    """The action, or a copy with the same poses that takes the shortest turn from each to the next."""
    paths = [path for path in keyed_paths(action, slot) if path.endswith("rotation_axis_angle")]
    if not paths:
        return action
    copy: Action = stage.own(action.copy())
    curves = by_address(compat.fcurves(copy, slot))
    for path in paths:
        if all((path, axis) in curves for axis in range(4)):
            _rekey([curves[path, axis] for axis in range(4)])
    return copy


def _rekey(curves: list[FCurve]) -> None:
    keys = [key_points(curve).astype(float) for curve in curves]
    frames = keys[0][:, 0]
    is_dense = len(frames) > 1 and np.diff(frames).max() < LONGEST_GAP
    if not is_dense or not all(np.array_equal(each[:, 0], frames) for each in keys):
        return
    values = np.column_stack([each[:, 1] for each in keys])
    angles = np.where(values[:, 1:].any(axis=1), values[:, 0], 0)  # Blender takes no axis for no turn
    rows, values = axis_angle_keys(about_axis(unit(values[:, 1:]), angles))
    frames = np.interp(rows, np.arange(len(frames)), frames)
    for curve, own in zip(curves, values.T, strict=True):
        points = curve.keyframe_points
        points.add(len(frames) - len(points))
        set_floats(points, "co", np.column_stack([frames, own]))
        points.foreach_set("interpolation", np.full(len(frames), LINEAR, np.int32))
        curve.update()
