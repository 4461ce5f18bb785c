"""Clips that a character shares with a duplicate, or has from a library. It redoes copies of those."""

import bpy
from bpy.types import Action, Object

from ...blocks import compat
from ...properties.character import settings_of
from ...properties.rows import store
from ...selection import original_of
from ...staging import made


def shared_actions(obj: Object) -> set[Action]:
    """Those on the lists of other characters, but for its own crowd, and those of other files."""
    others = [each for each in bpy.data.objects if each != obj and each.is_property_set("restride")]
    listed = [entry for each in others if original_of(each) != obj for entry in settings_of(each).clips]
    return {entry.action for entry in listed} | {each for each in bpy.data.actions if each.library}


def own_copy(obj: Object, action: Action) -> Action:
    """A copy that takes the action's place wherever this object lists or plays it."""
    copy: Action = made(action.copy())
    copy.use_fake_user = True
    for entry in (entry for entry in settings_of(obj).clips if entry.action == action):
        store(entry, action=copy)
    if animation := obj.animation_data:
        for strip in (strip for track in animation.nla_tracks for strip in track.strips):
            if strip.action == action:
                strip.action = copy
        if animation.action == action and not animation.use_tweak_mode:
            compat.assign(obj, copy, compat.slot_of(animation))
    return copy
