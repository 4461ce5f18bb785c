"""Which of a rig's transform channels its actions key, and what the others hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import bpy
from bpy.types import Action, Object
from mathutils import Euler, Matrix, Quaternion, Vector

from .. import compat
from ..cache import recalled
from ..settings import record_of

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


def keyed_paths(action: Action, slot: str | None) -> set[str]:
    return {curve.data_path for curve in compat.fcurves(action, slot)}


def fits(paths: set[str], bones: dict[str, Any], share: float = 0.5) -> bool:
    """Whether more than this share of the bones that these data paths key are among `bones`."""
    keyed = {path.rpartition(".")[0] for path in paths if path.startswith("pose.bones[") and path[-1] != "]"}
    return len(keyed & bones.keys()) > share * len(keyed)


def fitting_slot(obj: Object, action: Action, share: float = 0.5) -> str | None:
    """The slot of `action` that animates this armature: the one that it plays, bears its name, or fits."""
    if (
        obj.animation_data
        and obj.animation_data.action == action
        and keyed_paths(action, compat.slot_of(obj.animation_data))
    ):
        return compat.slot_of(obj.animation_data)
    bones = bone_paths(obj)
    slots = [slot for slot in compat.slots(action) if fits(keyed_paths(action, slot), bones, share)]
    return next((slot for slot in slots if slot[2:] == obj.name), slots[0] if slots else None)


@dataclass(frozen=True)
class Standing:
    """What the transform channels hold while no action keys them.

    A channel that some action keys holds whatever was played last, so it counts as neutral. Any other holds
    what the user set, and is left alone. The object stands where it is, or where it stood before a result
    carried it off.
    """

    animated: frozenset[str]  # every data path that some action for this rig keys
    values: dict[str, tuple[float, ...]]  # by data path

    def posed(self) -> list[tuple[str, tuple[float, ...]]]:
        """The bone channels that the user has set."""
        return [
            (path, own)
            for path, own in self.values.items()
            if own != NEUTRAL[path.rpartition(".")[2]] and path not in NEUTRAL
        ]

    def restore(self, obj: Object, paths: Iterable[str]) -> None:
        for path in self.values.keys() & paths:
            owner, _, name = path.rpartition(".")
            setattr(obj.path_resolve(owner) if owner else obj, name, self.values[path])

    def basis(self, obj: Object) -> Matrix:
        """The object's own transform."""
        own = self.values[rotation_channel(obj.rotation_mode)]
        if obj.rotation_mode == "AXIS_ANGLE":
            turn: Quaternion | Euler = Quaternion(own[1:], own[0])
        else:
            turn = (
                Quaternion(own).normalized()
                if obj.rotation_mode == "QUATERNION"
                else Euler(own, obj.rotation_mode)
            )
        location, delta_turn, scale = deltas_of(obj)
        turn = delta_turn @ turn.to_matrix().to_quaternion()
        return Matrix.LocRotScale(
            location + Vector(self.values["location"]), turn, scale * Vector(self.values["scale"])
        )


def deltas_of(obj: Object) -> tuple[Any, Any, Any]:
    """Location, quaternion and scale. Blender gives an axis and angle no delta that can be set."""
    if obj.rotation_mode in ("QUATERNION", "AXIS_ANGLE"):
        turn = (
            obj.delta_rotation_quaternion.normalized() if obj.rotation_mode == "QUATERNION" else Quaternion()
        )
    else:
        turn = Euler(obj.delta_rotation_euler[:], obj.rotation_mode).to_quaternion()
    return obj.delta_location, turn, obj.delta_scale


def standing_of(obj: Object) -> Standing:
    bones = bone_paths(obj)

    def keyed_anywhere() -> frozenset[str]:
        every = (keyed_paths(action, slot) for action in bpy.data.actions for slot in compat.slots(action))
        return frozenset(path for paths in every if fits(paths, bones) for path in paths)

    action = obj.animation_data.action if obj.animation_data else None
    playing = keyed_paths(action, compat.slot_of(obj.animation_data)) if action else set()
    animated = recalled(obj.session_uid, keyed_anywhere) | playing
    values = {
        f"{path}.{name}": neutral if f"{path}.{name}" in animated else tuple(getattr(bone, name))
        for path, bone in bones.items()
        for name, neutral in NEUTRAL.items()
    }
    home = iter(record_of(action).get("home", ()) if action else ())
    for name, neutral in NEUTRAL.items():
        stored = tuple(islice(home, len(neutral)))
        values[name] = stored if stored and name in playing else tuple(getattr(obj, name))
    return Standing(animated, values)
