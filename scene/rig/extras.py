"""Channels that are not solved, such as custom properties and face shape keys, played at the result's
timing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Key, Object

from ...core.arrays import Floats
from ...core.clip import Clip
from ...core.plan import Plan
from .. import compat
from ..clips import ClipSource, Companion
from ..keys import Channel, channel_value
from .channels import NEUTRAL
from .structure import moved_meshes


def find_companions(obj: Object, action: Action) -> tuple[Companion, ...]:
    """The animation of the meshes' shape keys that belongs with one of the armature's actions."""
    animation = obj.animation_data
    tracks = (
        {track.name for track in animation.nla_tracks if any(each.action == action for each in track.strips)}
        if animation
        else set()
    )
    found = []
    for keys in dict.fromkeys(mesh.data.shape_keys for mesh in moved_meshes(obj) if mesh.data.shape_keys):
        own = keys.animation_data
        # A slot of the same action; a track of the same name, as importers make; or what plays alongside it.
        slots = [
            slot
            for slot in compat.slots(action)
            if slot.startswith("KE") and _keys_fit(keys, compat.fcurves(action, slot))
        ]
        options = [(action, slot) for slot in sorted(slots, key=lambda slot: slot[2:] != keys.name)]
        strips = (
            [strip for track in own.nla_tracks if track.name in tracks for strip in track.strips]
            if own
            else []
        )
        options += [(strip.action, compat.slot_of(strip)) for strip in strips if strip.action]
        if (
            own
            and own.action
            and animation
            and animation.action == action
            and not own.action.restride_result.format
        ):
            options.append((own.action, compat.slot_of(own)))
        found += [Companion(keys, *option) for option in options[:1]]
    return tuple(found)


def _keys_fit(keys: Key, curves: list[FCurve]) -> bool:
    return any(channel_value(keys, curve.data_path, curve.array_index) is not None for curve in curves)


def retimed(owner: Any, plan: Plan, curves_of: Callable[[Clip], list[FCurve]]) -> list[Channel]:
    """Each of the clips' curves on `owner`, as the plan plays it.

    A clip that lacks one holds its present value.
    """
    curves = {
        clip: {
            (each.data_path, each.array_index): each
            for each in curves_of(clip)
            if not each.mute and len(each.keyframe_points)
        }
        for clip in plan.clips
    }
    channels = []
    for (path, axis), example in {
        key: curve for own in curves.values() for key, curve in own.items()
    }.items():
        present = channel_value(owner, path, axis)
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


def other_channels(
    obj: Object, plan: Plan, curves: dict[Clip, list[FCurve]], solved: frozenset[str]
) -> list[Channel]:
    """All that the clips key on the armature, beyond the `solved` data paths and the object's transform."""
    skipped = solved | NEUTRAL.keys()
    channels = retimed(
        obj, plan, lambda clip: [each for each in curves[clip] if each.data_path not in skipped]
    )
    # The travel that the object's deltas and constraints gave a clip is in the solve, so they are held still.
    return [
        each._replace(values=np.array([channel_value(obj, each.path, each.axis)], float))
        if each.path.startswith(("constraints[", "delta_"))
        else each
        for each in channels
    ]


def shape_key_channels(plan: Plan, source_of: Callable[[Clip], ClipSource]) -> dict[Key, list[Channel]]:
    def curves_for(keys: Key) -> Callable[[Clip], list[FCurve]]:
        return lambda clip: [
            curve
            for each in source_of(clip).companions
            if each.keys == keys
            for curve in compat.fcurves(each.action, each.slot)
        ]

    owners = dict.fromkeys(each.keys for clip in plan.clips for each in source_of(clip).companions)
    return {keys: retimed(keys, plan, curves_for(keys)) for keys in owners if not keys.library}
