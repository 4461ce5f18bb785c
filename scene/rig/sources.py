"""Clips for an armature: from an action, from what the NLA plays, from another armature or from a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, NlaStrip, Object

from ...core.bodies.skeleton.retarget.origins import bvh_origin
from ...core.errors import RestrideError
from ...core.formats.bvh import USUAL_FPS, read_bvh
from ...core.steps import Steps
from ..blocks import compat
from ..blocks.evaluation import scratch_scene
from ..blocks.keys import Address, Channel, by_address, channel_value, write_channels
from ..blocks.playing import replaces_nla
from ..clips import ClipSource
from ..properties.character import settings_of
from ..properties.layers import is_tweak_layer
from ..properties.result import is_result
from ..staging import made, scene_rate
from . import building, reading
from .channels import fitting_slot, standing_of
from .extras import find_companions
from .structure import parents_of, rest_matrices

OWN_BONES = 0.85  # the share of the bones that an action keys which a rig must have, to be offered it


def from_action(obj: Object, action: Action, fps: float | None) -> ClipSource:
    slot = fitting_slot(obj, action)
    if slot is None:
        raise RestrideError(f"Action '{action.name}' does not key the bones of '{obj.name}'.")
    return ClipSource(action.name, fps or scene_rate(), action, slot, companions=find_companions(obj, action))


def fitting_actions(obj: Object) -> list[Action]:
    """Those that key this rig's bones, other than results. A dog and a person may share half their names."""
    return [
        each
        for each in bpy.data.actions
        if not (is_result(each) or is_tweak_layer(each)) and fitting_slot(obj, each, OWN_BONES) is not None
    ]


def playing(obj: Object) -> ClipSource | None:
    """The active action or, if the NLA has a say, all that it plays, baked into a new action."""
    animation = obj.animation_data
    if animation is None:
        return None
    solo = [track for track in animation.nla_tracks if track.is_solo]
    tracks = solo or [track for track in animation.nla_tracks if not track.mute]
    strips = [strip for track in tracks for strip in track.strips if strip.action and not strip.mute]
    has_strips = animation.use_nla and strips
    hides_strips = animation.use_tweak_mode or (replaces_nla(animation) and not solo)
    if animation.action and (hides_strips or not has_strips):
        return from_action(obj, animation.action, None)
    return from_action(obj, _baked(obj, strips), None) if has_strips else None


def _baked(obj: Object, strips: list[NlaStrip]) -> Action:
    """A new action with a key on each frame of the strips, for all that they and the active action key."""
    curves = [curve for strip in strips for curve in compat.fcurves(strip.action, compat.slot_of(strip))]
    if obj.animation_data.action:
        curves += compat.fcurves(obj.animation_data.action, compat.slot_of(obj.animation_data))
    values: dict[Address, list[Any]] = {address: [] for address in sorted(by_address(curves))}
    first = round(min(strip.frame_start for strip in strips))
    last = round(max(strip.frame_end for strip in strips))
    with scratch_scene([obj]) as stage:
        for frame in range(first, last + 1):
            stage.go_to(frame)
            shown = stage.evaluated(obj)
            for address, own in values.items():
                own.append(channel_value(shown, *address))
    numbers = {address: own for address, own in values.items() if isinstance(own[0], float | int)}
    channels = [Channel(*address, "", np.array(own)) for address, own in numbers.items()]
    action: Action = made(bpy.data.actions.new(f"{obj.name} NLA"))
    write_channels(action, obj, channels, first)
    return action


def from_bvh(obj: Object, path: Path, fps: float | None) -> Steps[ClipSource]:
    bvh, settings = read_bvh(path, fps or USUAL_FPS), settings_of(obj)
    bvh = replace(bvh, fps=fps or bvh.fps)
    source = ClipSource(bvh.name, bvh.fps, notes=bvh.notes)
    match = building.match_of(obj, bvh.joints, bvh.parents, bvh.rest()[0], settings.import_scale)
    if match is None:
        up = settings.import_up or building.up_axis_of(bvh)
        return replace(source, origin=bvh_origin(bvh, building.upright(up)))
    action = yield from building.bvh_action(obj, bvh, match)
    return replace(source, action=action, slot=compat.slots(action)[0])


def match_with(obj: Object, other: Object) -> building.SkeletonMatch | None:
    return building.match_of(obj, other.pose.bones.keys(), parents_of(other), rest_matrices(other)[:, :3, 3])


def copied(
    obj: Object, other: Object, theirs: ClipSource, match: building.SkeletonMatch
) -> Steps[ClipSource]:
    take = yield from reading.read_take(other, theirs, standing_of(other))
    action = yield from building.copied_action(obj, other, take, match)
    return replace(theirs, action=action, slot=compat.slots(action)[0], plants=None, companions=())
