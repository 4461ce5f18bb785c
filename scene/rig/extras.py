"""Channels that are not solved, such as custom properties and face shape keys, at the result's timing."""

from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Key, Object

from ...core.arrays import Floats
from ...core.motion.clip import Clip
from ...core.motion.plan import Plan
from ..blocks import compat
from ..blocks.keys import NEUTRAL, Channel, channel_value
from ..blocks.playing import unanimated_values
from ..clips import ClipSource, Companion
from ..properties.result import is_result
from .channels import Standing
from .structure import moved_meshes


def find_companions(obj: Object, action: Action) -> tuple[Companion, ...]:
    """The animation of the meshes' shape keys that belongs with one of the armature's actions."""
    shapes = dict.fromkeys(mesh.data.shape_keys for mesh in moved_meshes(obj) if mesh.data.shape_keys)
    found = (_companion(obj, action, keys) for keys in shapes)
    return tuple(each for each in found if each)


def _companion(obj: Object, action: Action, keys: Key) -> Companion | None:
    """A slot of the same action; a track of the same name, as importers make; or what plays with it."""
    slots = [slot for slot in compat.slots(action, "KEY") if _keys_fit(keys, compat.fcurves(action, slot))]
    if slots:
        named = [slot for slot in slots if compat.slot_name(action, slot) == keys.name]
        return Companion(keys, action, (named or slots)[0])
    of_rig, own = obj.animation_data, keys.animation_data
    if not (of_rig and own):
        return None
    names = {track.name for track in of_rig.nla_tracks if any(each.action == action for each in track.strips)}
    strips = (strip for track in own.nla_tracks if track.name in names for strip in track.strips)
    if strip := next((each for each in strips if each.action), None):
        return Companion(keys, strip.action, compat.slot_of(strip))
    if own.action and of_rig.action == action and not is_result(own.action):
        return Companion(keys, own.action, compat.slot_of(own))
    return None


def _keys_fit(keys: Key, curves: list[FCurve]) -> bool:
    return any(channel_value(keys, curve.data_path, curve.array_index) is not None for curve in curves)


def retimed(
    owner: Any, plan: Plan, curves_of: dict[Clip, list[FCurve]], standing: dict[str, Any]
) -> list[Channel]:
    """Each of the clips' curves on `owner`, as the plan plays it.

    A clip that lacks one holds its `standing` value.
    """
    curves = {
        clip: {
            (each.data_path, each.array_index): each
            for each in curves_of.get(clip, ())
            if not each.mute and len(each.keyframe_points)
        }
        for clip in plan.clips
    }
    channels = []
    examples = {address: curve for own in curves.values() for address, curve in own.items()}
    for (path, axis), example in examples.items():
        present = _standing_value(owner, standing, path, axis)
        if present is None:
            continue

        def read(
            clip: Clip, rows: Floats, key: tuple[str, int] = (path, axis), present: Any = present
        ) -> Floats:
            curve = curves[clip].get(key)
            if curve is None:
                return np.full(len(rows), present if isinstance(present, float | int) else 0, float)
            return np.array([curve.evaluate(frame) for frame in clip.frame_at(rows).tolist()])

        def switch(a: Floats, b: Floats, weight: Floats) -> Floats:
            return np.where(weight < 0.5, a, b)

        values = plan.mixed(read, None if isinstance(present, float) else switch)
        group = example.group.name if example.group else ""
        channels.append(Channel(path, axis, group, values[:1] if np.ptp(values) == 0 else values))
    return channels


def _standing_value(owner: Any, standing: dict[str, Any], path: str, axis: int) -> Any:
    value = standing.get(path, channel_value(owner, path))
    return value[min(axis, len(value) - 1)] if isinstance(value, tuple) else value


def other_channels(
    obj: Object, plan: Plan, curves: dict[Clip, list[FCurve]], solved: frozenset[str], standing: Standing
) -> list[Channel]:
    """All that the clips key on the armature, beyond the `solved` data paths and the object's transform."""
    skipped = solved | NEUTRAL.keys()
    unsolved = {clip: [each for each in own if each.data_path not in skipped] for clip, own in curves.items()}
    values = unanimated_values(obj, lambda path: path not in standing.values) | standing.values
    channels = retimed(obj, plan, unsolved, values)
    # The travel that the object's deltas and constraints gave a clip is in the solve, so they are held still.
    return [
        each._replace(values=np.array([_standing_value(obj, values, each.path, each.axis)], float))
        if each.path.startswith(("constraints[", "delta_"))
        else each
        for each in channels
    ]


def companion_curves(companion: Companion) -> list[FCurve]:
    """A clip from before there were slots takes the one that is for shape keys."""
    slots = compat.slots(companion.action, "KEY")
    slot = companion.slot if companion.slot in slots else next(iter(slots), -1)
    return compat.fcurves(companion.action, slot)


def own_companions(obj: Object, source: ClipSource) -> list[Companion]:
    """The clip's companions, on this rig's own skins. A duplicate's clips still point at its original's."""
    own = [mesh.data.shape_keys for mesh in moved_meshes(obj) if mesh.data.shape_keys]
    found: list[Companion] = []
    for each in source.companions:
        taken = [*(other.keys for other in source.companions), *(other.keys for other in found)]
        alike = (
            keys
            for keys in own
            if keys not in taken and keys.key_blocks.keys() == each.keys.key_blocks.keys()
        )
        keys = each.keys if each.keys in own else next(alike, None)
        if keys and not keys.library:
            found.append(each._replace(keys=keys))
    return found


def shape_key_channels(obj: Object, plan: Plan, sources: dict[Clip, ClipSource]) -> dict[Key, list[Channel]]:
    curves: dict[Key, dict[Clip, list[FCurve]]] = {}
    for clip, source in sources.items():
        for each in own_companions(obj, source):
            curves.setdefault(each.keys, {}).setdefault(clip, []).extend(companion_curves(each))
    return {keys: retimed(keys, plan, own, unanimated_values(keys)) for keys, own in curves.items()}
