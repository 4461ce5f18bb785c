"""What a crowd's jobs read and change: the others' trails, the collection, and walkers that are left over."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Object

from ..core.crowd.outline import SHOULDERS, Outline
from ..core.crowd.traffic import Trail
from . import session
from .blocks.checksums import deep_checksum
from .blocks.playing import active_action
from .crowds import Member, shots
from .kinds import character_of
from .properties.character import settings_of
from .properties.graph import graph_settings
from .properties.result import is_result, record_of
from .results import why_kept
from .rig.doubles import COPY
from .selection import characters, owner_of
from .staging import made, remove
from .storage import read_arrays

LANE = "restride_lane"  # on a curve that was made for a walker: its name and its checksum then


def read_shots(without: Iterable[ID | None]) -> list[Trail]:
    """The trails of all the results that the scene shows, but for these."""
    trails, everyone = [], characters(bpy.context.scene)
    for result, shown in shots(without).items():
        arrays = read_arrays(record_of(result))
        if len(trail := arrays.get("trail", np.zeros((0, 4)))):
            if "outline" in arrays:
                outline = Outline(*arrays["outline"].tolist())
            else:  # a result of format 1
                outline = Outline(SHOULDERS * settings_of(owner_of(shown, everyone)).size)
            yaw = arrays.get("trail yaw", np.zeros(len(trail)))
            frames, hips = trail[:, 0].astype(float), trail[:, 1:].astype(float)
            trails.append(Trail(shown.name, frames, hips, yaw, outline))
    return trails


def new_crowd(name: str) -> Collection:
    crowd: Collection = made(bpy.data.collections.new(name))
    bpy.context.scene.collection.children.link(crowd)
    return crowd


def _stamp_of(curve: Object) -> str:
    return f"{curve.name} {deep_checksum([curve]):08x}"


def claim_lane(curve: Object) -> None:
    """Note a curve, as it is now, as Restride's own."""
    curve[LANE] = _stamp_of(curve)


def is_own_lane(curve: Object | None) -> bool:
    return bool(curve and curve.get(LANE) and curve[LANE] == _stamp_of(curve))


def is_untouched(member: Member) -> bool:
    """Whether the walker is all as Restride made it, so that it may be removed."""
    obj, link = member
    lane, own = link.partner, _objects_of(member)
    is_copy = member.leader != obj
    if lane and lane.get(LANE) and not is_own_lane(lane):
        return False
    if is_copy and (len(settings_of(obj).results) > 1 or record_of(member.result).maker != obj.name):
        return False
    is_bare = all(each.get(COPY) or is_result(each) for each in own)
    return is_bare and not why_kept(character_of(obj), member.result)


def _objects_of(member: Member) -> list[Object]:
    tops = [member.link.object, member.obj if member.leader != member.obj else None]
    return [each for top in filter(None, tops) for each in (top, *top.children_recursive)]


def remove_walkers(members: list[Member]) -> None:
    """With all that only they use, and with the lanes that were made for them."""
    objects = [obj for member in members for obj in _objects_of(member)]
    objects += [member.link.partner for member in members if is_own_lane(member.link.partner)]
    data: list[Any] = [obj.data for obj in objects if obj.data and obj.data.users == 1]
    animated = [*objects, *filter(None, (getattr(each, "shape_keys", None) for each in data))]
    actions = [action for action in map(active_action, animated) if action and is_result(action)]
    actions += [member.link.action for member in members if member.link.action]
    leaders = {member.leader for member in members}
    remove([*objects, *data, *actions])
    for leader in leaders:
        doubles, links = graph_settings(leader).doubles, settings_of(leader).results
        for index in reversed([index for index, each in enumerate(doubles) if not each.object]):
            doubles.remove(index)
        for index in reversed([index for index, each in enumerate(links) if each.crowd and not each.object]):
            links.remove(index)
    session.invalidate([session.CONTENTS])
