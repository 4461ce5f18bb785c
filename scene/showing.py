"""What a character is playing: one of its clips, or a shot. Light enough for every redraw."""

import math
from dataclasses import dataclass, field

from bpy.types import ID, Action, Object

from . import session
from .blocks.playing import active_action, base_strip, live_strips
from .blocks.strips import is_retimed
from .kinds import has_bones, rig_of
from .properties.character import selected_clip, settings_of
from .properties.result import is_result, job_of, record_of
from .properties.rows import Group
from .selection import current_link

SHOT_JOBS = ("follow_path", "synthesize", "synthesize_crowd", "transfer")


@dataclass(frozen=True)
class Shot:
    """Motion that is on no list, and is read as the scene shows it."""

    name: str = field(compare=False)
    object: Object  # which shows it
    frames: tuple[int, int]  # the first and the last
    result: ID | None = field(compare=False)  # whose record says which clips play, if any does


def is_shot(block: ID | None) -> bool:
    """Whether it is a result that only plays its character's clips along a path."""
    return bool(block and is_result(block) and job_of(record_of(block)) in SHOT_JOBS)


def playing_of(obj: Object) -> Shot | Group | None:
    """A shot, or the entry of a clip: the selected one, if none plays. None if it has no list yet."""
    session.watches(session.CONTENTS)
    selected, link = selected_clip(obj), current_link(obj)
    if selected is None:
        return None
    if link and link.object:
        record = record_of(link.object)
        return Shot(link.object.name, link.object, (record.frame_start, record.frame_end), link.object)
    entries = [selected, *settings_of(obj).clips]  # several takes may share one action
    if not has_bones(obj):
        return next((entry for entry in entries if _mesh_plays(obj, entry)), selected)
    action, animation = active_action(obj), obj.animation_data
    base, strips = base_strip(obj), live_strips(obj)
    is_alone = action and not base and animation.action_blend_type == "REPLACE"
    if is_alone and animation.action_influence == 1:
        strips = []
    entry = next((each for each in entries if each.action == action), None) if action else selected
    if entry and not strips and not base:
        return entry
    ranges = [(strip.frame_start, strip.frame_end) for strip in ([base] if base else strips)]
    if action and not base:
        ranges.append(action.frame_range[:])
    frames = math.ceil(min(each[0] for each in ranges)), math.floor(max(each[1] for each in ranges))
    strip = base or (strips[0] if len(strips) == 1 and not action else None)  # the one that plays it all
    action = strip.action if strip else action
    is_recorded = action and is_result(action) and not (strip and is_retimed(strip))
    return Shot(action.name if action else "NLA", obj, frames, action if is_recorded else None)


def _mesh_plays(obj: Object, entry: Group) -> bool:
    movers = filter(None, [obj, obj.data.shape_keys, rig_of(obj)])
    actions: list[Action | None] = [None, *map(active_action, movers)]
    return bool(entry.object and entry.object.data == obj.data and entry.action in actions)
