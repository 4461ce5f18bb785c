"""What a character is playing: one of its clips, or a shot. Light enough for every redraw."""

import math
from dataclasses import dataclass, field

from bpy.types import ID, Action, NlaStrip, Object

from . import session
from .blocks.playing import active_action, base_strip, live_strips, replaces_nla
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
    """What the character plays: a shot, or a clip's entry on its list. None if it has no list yet.

    If nothing plays, it is the entry of the selected clip.
    """
    session.watches(session.CONTENTS)
    selected, link = selected_clip(obj), current_link(obj)
    if selected is None:
        return None
    if link and link.object:  # the result is an object of its own
        record = record_of(link.object)
        return Shot(link.object.name, link.object, (record.frame_start, record.frame_end), link.object)
    # Several takes may share one action, so the selected one is tried first.
    entries = [selected, *settings_of(obj).clips]
    if has_bones(obj):
        return _rig_plays(obj, entries) or selected
    return next((entry for entry in entries if _mesh_plays(obj, entry)), selected)


def _rig_plays(obj: Object, entries: list[Group]) -> Shot | Group | None:
    """The first of `entries` whose action plays alone, or else a shot. None if nothing plays."""
    if base := base_strip(obj):  # a result under a tweak layer
        return _strip_shot(obj, base)
    action, strips = active_action(obj), live_strips(obj)
    if action is None:
        if len(strips) > 1:
            return Shot("NLA", obj, _whole_frames(strips), None)
        return _strip_shot(obj, strips[0]) if strips else None
    if replaces_nla(obj.animation_data):
        strips = []
    entry = next((each for each in entries if each.action == action), None)
    if entry and not strips:
        return entry
    return Shot(action.name, obj, _whole_frames(strips, action), action if is_result(action) else None)


def _strip_shot(obj: Object, strip: NlaStrip) -> Shot:
    """The shot that one strip plays. A result's record no longer fits it once it is moved or scaled."""
    has_record = is_result(strip.action) and not is_retimed(strip)
    return Shot(strip.action.name, obj, _whole_frames([strip]), strip.action if has_record else None)


def _whole_frames(strips: list[NlaStrip], action: Action | None = None) -> tuple[int, int]:
    """The first and the last whole frame on which any of these plays."""
    ranges: list[tuple[float, ...]] = [(strip.frame_start, strip.frame_end) for strip in strips]
    if action:
        ranges.append(action.frame_range[:])
    return math.ceil(min(first for first, _ in ranges)), math.floor(max(last for _, last in ranges))


def _mesh_plays(obj: Object, entry: Group) -> bool:
    """Whether the mesh shows this clip now."""
    movers = filter(None, [obj, obj.data.shape_keys, rig_of(obj)])
    actions: list[Action | None] = [None, *map(active_action, movers)]
    return bool(entry.object and entry.object.data == obj.data and entry.action in actions)
