"""Everything that differs between Blender versions. Actions have slots from 4.4 on."""

from typing import Any

import bpy
from bpy.types import ID, Action, FCurve

SLOTTED = bpy.app.version >= (4, 4, 0)


def slots(action: Action) -> list[str]:
    """The identifiers of an action's slots. Before 4.4 every action has one, with no name."""
    return [slot.identifier for slot in action.slots] if SLOTTED else [""]


def slot_of(user: Any) -> str:
    """The slot that an `AnimData` or an NLA strip plays."""
    slot = user.action_slot if SLOTTED else None
    return slot.identifier if slot else ""


def _channels(action: Any, slot: str) -> Any:
    if not SLOTTED:
        return action
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return next((bag for bag in bags if bag.slot and bag.slot.identifier == slot), None)


def fcurves(action: Action, slot: str | None = None) -> list[FCurve]:
    """Those of one slot, or of all."""
    bags = (_channels(action, each) for each in (slots(action) if slot is None else [slot]))
    return [curve for bag in bags if bag is not None for curve in bag.fcurves]


def channels_for(action: Any, owner: ID) -> Any:
    """What holds `fcurves` and `groups` in an action of ours, which has a slot for each type of `owner`."""
    if not SLOTTED:
        action.id_root = owner.id_type  # or the first job to read it would leave this as a mark
        return action
    own = (slot for slot in action.slots if slot.target_id_type == owner.id_type)
    slot = next(own, None) or action.slots.new(id_type=owner.id_type, name=owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action.layers[0].strips[0].channelbag(slot, ensure=True)


def assign(owner: Any, action: Action | None, slot: str | None = None) -> None:
    """Make `action` the active one. Blender picks no slot by itself if the owner's name is new to it."""
    animation = owner.animation_data_create()
    animation.action = action
    if SLOTTED and action is not None and len(action.slots):
        animation.action_slot = action.slots[slot or 0]


def replace_action(owner: Any, action: Action, slot: str) -> None:
    """Let `action` have the last word over the NLA, and keep the one before it in the file."""
    animation = owner.animation_data_create()
    if animation.action == action and slot_of(animation) == slot:
        return
    animation.use_tweak_mode = False
    if animation.action and animation.action.users == 1 and not animation.action.library:
        animation.action.use_fake_user = True
    assign(owner, action, slot)
    animation.action_influence, animation.action_blend_type, animation.action_extrapolation = (
        1,
        "REPLACE",
        "HOLD",
    )
    for track in animation.nla_tracks:
        if track.is_solo:
            track.is_solo = False


def push_down(animation: Any) -> Any:
    """Move the active action onto a new NLA track, and give its strip."""
    action, track = animation.action, animation.nla_tracks.new()
    track.name, strip = action.name, track.strips.new(action.name, int(action.frame_range[0]), action)
    if SLOTTED:
        strip.action_slot = animation.action_slot
    animation.action = None
    return strip
