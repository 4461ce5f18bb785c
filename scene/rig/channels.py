"""Which of a rig's channels its actions key, and what the others hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action, Object

from .. import session
from ..blocks import compat
from ..blocks.keys import NEUTRAL, channel_value, set_channel_value, written_addresses
from ..blocks.playing import active_action, active_slot, live_strips, stored_standing, unanimated_values
from ..properties.character import settings_of
from ..properties.layers import tweak_action
from ..properties.result import is_result

ROTATION_MODES = {
    "rotation_quaternion": "QUATERNION",
    "rotation_axis_angle": "AXIS_ANGLE",
    "rotation_euler": "XYZ",
}
MOVING = ("pose.bones[", "constraints[", '["', "delta_", *NEUTRAL)  # how data paths that can move bones start


def rotation_channel(mode: str) -> str:
    return next((name for name, own in ROTATION_MODES.items() if own == mode), "rotation_euler")


def bone_paths(obj: Object) -> dict[str, Any]:
    """Pose bones by their data path, in which Blender has escaped the name."""
    return {bone.path_from_id(): bone for bone in obj.pose.bones}


def keyed_paths(action: Action, slot: int | None) -> frozenset[str]:
    def read() -> frozenset[str]:
        session.watches(action.session_uid)
        return frozenset(curve.data_path for curve in compat.fcurves(action, slot))

    return session.reading(("keyed paths", action.session_uid, slot), read)


def fits(paths: Iterable[str], bones: Iterable[str], share: float = 0.5) -> bool:
    """Whether more than this share of the bones that these data paths key are among `bones`."""
    keyed = {path.rpartition(".")[0] for path in paths if path.startswith("pose.bones[") and path[-1] != "]"}
    return len(keyed.intersection(bones)) > share * len(keyed)


def fitting_slot(obj: Object, action: Action, share: float = 0.5) -> int | None:
    """The slot of `action` that animates this armature: the one that it plays, bears its name, or fits."""
    if active_action(obj) == action and keyed_paths(action, active_slot(obj)):
        return active_slot(obj)
    bones = bone_paths(obj)
    slots = [slot for slot in compat.slots(action) if fits(keyed_paths(action, slot), bones, share)]
    named = (slot for slot in slots if compat.slot_name(action, slot) == obj.name)
    return next(named, slots[0] if slots else None)


@dataclass(frozen=True)
class Standing:
    """What a rig's channels hold while no action keys them. It is the same on every frame.

    A bone's transform that some action keys holds whatever was played last, so it counts as neutral. Any
    other channel holds what the user set, or what it held before a result took it over. All sets are of data
    paths.
    """

    values: dict[str, Any]  # every transform, and every other channel that is keyed
    posed: dict[str, Any]  # those of them that are neither driven nor a bone's neutral transform
    animated: frozenset[str]  # keyed by its clips and results: a result keys them too, or they would stay
    stray: frozenset[str] = frozenset()  # keyed by other actions of the file, which it may have played
    layered: frozenset[str] = frozenset()  # keyed by the user's own NLA layers

    def restore(self, obj: Object, paths: Iterable[str]) -> None:
        for path in self.values.keys() & paths:
            set_channel_value(obj, path, self.values[path])


def neutral_transforms(bones: Iterable[str]) -> dict[str, Any]:
    return {f"{path}.{name}": neutral for path in bones for name, neutral in NEUTRAL.items()}


def standing_of(obj: Object) -> Standing:
    return session.reading(("standing", obj.session_uid), lambda: _read_standing(obj))


def _read_standing(obj: Object) -> Standing:
    session.uses(obj)
    bones, settings, playing = bone_paths(obj), settings_of(obj), active_action(obj)
    clips = [entry.action for entry in settings.clips if entry.action]
    own = dict.fromkeys([*(link.action for link in settings.results), playing])
    results = [each for each in own if each and is_result(each) and each not in clips]
    by_clips = _keyed_by([*clips, *([playing] if playing and playing not in results else [])], bones)
    by_results = _keyed_by(results, bones)
    by_layers = _keyed_by([strip.action for strip in live_strips(obj)], bones)
    # A pose that a result has noted is the user's, whatever other actions have come to key since.
    earlier = {path: value for each in results for path, value in stored_standing(each).items()}
    stray = _keyed_for(frozenset(bones)) - earlier.keys()

    neutral = neutral_transforms(bones)
    values: dict[str, Any] = {
        f"{path}.{name}": tuple(getattr(bone, name)) for path, bone in bones.items() for name in NEUTRAL
    }
    values |= {path: earlier.get(path, neutral[path]) for path in by_results & neutral.keys()}
    values |= {path: neutral[path] for path in (by_clips | by_layers | stray) & neutral.keys()}
    others = {path for path in by_clips | by_results | by_layers if path.startswith(MOVING)} | NEUTRAL.keys()
    unanimated = unanimated_values(obj, lambda path: path in others and path not in neutral)
    for path in sorted(others - neutral.keys()):
        if isinstance(value := unanimated.get(path, channel_value(obj, path)), tuple | float | int):
            values[path] = value
    # What a tweak layer keys is no part of the pose that the result is solved from.
    tweaked = _keyed_by(filter(None, [tweak_action(obj)]), bones) - by_clips - by_layers
    for path in tweaked & values.keys():
        values[path] = earlier.get(path, neutral.get(path, values[path]))
    driven = {curve.data_path for curve in obj.animation_data.drivers} if obj.animation_data else set()
    posed = {
        path: value for path, value in values.items() if value != neutral.get(path) and path not in driven
    }
    animated = by_clips.union(path for each in results for path, _ in written_addresses(each))
    return Standing(values, posed, animated, stray - animated, by_layers - animated)


def _keyed_by(actions: Iterable[Action], bones: Iterable[str]) -> frozenset[str]:
    """The data paths that these actions key. Of several slots, only those that fit these bones count."""
    keyed = set[frozenset[str]]()
    for action in actions:
        slots = [keyed_paths(action, slot) for slot in compat.slots(action, "OBJECT")]
        keyed.update(paths for paths in slots if len(slots) == 1 or fits(paths, bones))
    return frozenset().union(*keyed)


def _keyed_for(bones: frozenset[str]) -> frozenset[str]:
    """Every data path that an action for these bones keys, other than Restride's results."""

    def read() -> frozenset[str]:
        session.watches(session.CONTENTS)
        actions = (each for each in bpy.data.actions if not is_result(each) and not session.is_scratch(each))
        every = (keyed_paths(action, slot) for action in actions for slot in compat.slots(action))
        return frozenset().union(*(paths for paths in set(every) if fits(paths, bones)))

    return session.reading(("keyed for", bones), read)
