"""Which of a rig's transform channels its actions key, and what the others hold."""

from typing import Any

import bpy
from bpy.types import Action, Object

from .. import compat

NEUTRAL = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
ROTATION_MODES = {
    "rotation_quaternion": "QUATERNION",
    "rotation_axis_angle": "AXIS_ANGLE",
    "rotation_euler": "XYZ",
}


def rotation_channel(mode: str) -> str:
    return next((name for name, own in ROTATION_MODES.items() if own == mode), "rotation_euler")


def bone_paths(obj: Object) -> dict[str, Any]:
    """Pose bones by their data path, in which Blender has escaped the name."""
    return {bone.path_from_id(): bone for bone in obj.pose.bones}


def keyed_paths(action: Action, slot: str) -> set[str]:
    return {curve.data_path for curve in compat.fcurves(action, slot)}


def fits(paths: set[str], bones: dict[str, Any]) -> bool:
    """Whether most of the bones that these data paths key are among `bones`."""
    keyed = {path.rpartition(".")[0] for path in paths if path.startswith("pose.bones[") and path[-1] != "]"}
    return 2 * len(keyed & bones.keys()) > len(keyed)


def fitting_slot(obj: Object, action: Action) -> str | None:
    """The slot of `action` that animates this armature: the one that it plays, bears its name, or fits."""
    if (
        obj.animation_data
        and obj.animation_data.action == action
        and keyed_paths(action, compat.playing_slot(obj))
    ):
        return compat.playing_slot(obj)
    bones = bone_paths(obj)
    slots = [slot for slot in compat.slots(action) if fits(keyed_paths(action, slot), bones)]
    return next((slot for slot in slots if slot[2:] == obj.name), slots[0] if slots else None)


def animated_paths(obj: Object) -> frozenset[str]:
    """Every data path that some action for this rig keys.

    Such a channel holds whatever was played last. Any other holds what the user set, and is left alone.
    """
    bones = bone_paths(obj)
    every = (keyed_paths(action, slot) for action in bpy.data.actions for slot in compat.slots(action))
    return frozenset(path for paths in every if fits(paths, bones) for path in paths)


def standing_values(obj: Object, animated: frozenset[str]) -> dict[str, tuple[float, ...]]:
    """By data path, what each bone channel holds while no action keys it."""
    return {
        f"{path}.{name}": neutral if f"{path}.{name}" in animated else tuple(getattr(bone, name))
        for path, bone in bone_paths(obj).items()
        for name, neutral in NEUTRAL.items()
    }
