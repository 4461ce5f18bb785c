"""Everything that differs between Blender versions.

Actions have slots from 4.4 on. A slot is known by its handle, which survives renaming it. Before 4.4 every
action counts as having one slot, with the handle 0.
"""

from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, FCurve, Key, NlaStrip, Object

SLOTTED = bpy.app.version >= (4, 4, 0)

Animated = Object | Key  # what plays an action
AnyAction = Any  # an action or a channel bag of any version: the stubs know only the newest


def slots(action: Action, id_type: str | None = None) -> list[int]:
    """All of an action's slots, or those that could animate this type of data-block."""
    if not SLOTTED:
        return [0]
    return [
        slot.handle for slot in action.slots if not id_type or slot.target_id_type in (id_type, "UNSPECIFIED")
    ]


def _slot(action: Action, handle: int) -> "bpy.types.ActionSlot | None":
    return next((slot for slot in action.slots if slot.handle == handle), None)


def slot_name(action: Action, handle: int) -> str:
    return _slot(action, handle).name_display if SLOTTED else ""


def slot_with_identifier(action: Action, identifier: str) -> int:
    """The handle of that slot; 0 if there is none."""
    slot = action.slots.get(identifier) if SLOTTED else None
    return slot.handle if slot else 0


def slot_of(player: AnimData | NlaStrip) -> int:
    """The slot that an `AnimData` or an NLA strip plays."""
    return player.action_slot_handle if SLOTTED else 0


def fcurves(action: AnyAction, slot: int | None = None) -> list[FCurve]:
    """The F-curves of one slot, or of all."""
    if not SLOTTED:
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags if slot in (None, bag.slot_handle) for curve in bag.fcurves]


def channels_for(action: AnyAction, owner: ID) -> AnyAction:
    """What holds `fcurves` and `groups` in an action of ours, which has a slot for each type of `owner`."""
    if not SLOTTED:
        if action.id_root != owner.id_type:
            action.id_root = owner.id_type  # else Blender sets it when a job first reads the action
        return action
    own = slots(action, owner.id_type)
    slot = _slot(action, own[0]) if own else action.slots.new(id_type=owner.id_type, name=owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action.layers[0].strips[0].channelbag(slot, ensure=True)


def assign(owner: Animated, action: Action | None, slot: int | None = None) -> None:
    """Make `action` the active one. Blender picks no slot by itself if the owner's name is new to it."""
    animation = owner.animation_data_create()
    animation.action = action
    if SLOTTED and action is not None and (fitting := slots(action, owner.id_type)):
        animation.action_slot = _slot(action, slot or fitting[0])


def push_down(animation: AnimData) -> NlaStrip:
    """Move the active action onto a new NLA track, and give its strip."""
    action, track = animation.action, animation.nla_tracks.new()
    track.name, strip = action.name, track.strips.new(action.name, int(action.frame_range[0]), action)
    if SLOTTED:
        strip.action_slot = animation.action_slot
    strip.blend_type, strip.extrapolation = animation.action_blend_type, animation.action_extrapolation
    if animation.action_influence < 1:
        strip.influence = animation.action_influence
        strip.use_animated_influence = True  # which keys the influence that the strip has
    animation.action = None
    return strip


def import_fbx(path: str) -> None:
    """Import with the importer of Blender's own menu, which since 5.0 reads ASCII files too."""
    importer = bpy.ops.wm.fbx_import if bpy.app.version >= (5, 0, 0) else bpy.ops.import_scene.fbx
    importer(filepath=path)


def mend_context() -> None:
    """Keep the glTF importer and exporter from writing into a scene that has been freed.

    In Blender 4.3, reading `bpy.context.tool_settings` or `layer_collection` makes the scene the owner of
    `bpy.context.window` for good, also after another file is opened. Both add-ons set that window's scene,
    which tags its owner. Reading one of the two again makes the present scene the owner.
    """
    _ = bpy.context.tool_settings
