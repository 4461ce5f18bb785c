"""A character's holds, with their targets' places over the frames of a result."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.holds import Hold
from . import compat
from .character import Character
from .keys import checksum, fingerprint
from .settings import settings_of
from .staging import stand_in


def _movers(target: Object) -> list[Object]:
    """The target and its ancestors, if any of them is animated or constrained."""
    line = _lineage(target)
    return line if any(each.animation_data or each.constraints for each in line) else []


def _lineage(obj: Object | None) -> list[Object]:
    return [obj, *_lineage(obj.parent)] if obj else []


def _places(target: Object, frames: range) -> Floats:
    if not _movers(target):
        return np.tile(np.array(target.matrix_world.translation), (len(frames), 1))
    with stand_in(target) as (scene, copy):
        places: list[tuple[float, ...]] = []
        for frame in frames:
            scene.frame_set(frame)
            places.append(tuple(copy.evaluated_get(scene.view_layers[0].depsgraph).matrix_world.translation))
    return np.array(places)


def _complete(obj: Object) -> list[Any]:
    return [each for each in settings_of(obj).holds if each.target and each.target.users_collection]


def read_holds(character: Character, count: int) -> tuple[Hold, ...]:
    """Those that fall within a result of `count` frames."""
    first, holds = bpy.context.scene.frame_start, []
    for each in _complete(character.obj):
        if each.end < each.start:
            raise RestrideError(
                f"The hold on '{each.target.name}' ends at frame {each.end}, before it starts."
            )
        frames = range(max(each.start, first), min(each.end + 1, first + count))
        if frames:
            foot, part = character.held_part(each.bone, each.foot)
            holds.append(Hold(foot, part, frames.start - first, _places(each.target, frames)))
    return tuple(holds)


def holds_checksum(obj: Object) -> int:
    def motion(target: Object) -> Any:
        actions = [each.animation_data.action for each in _movers(target) if each.animation_data]
        return [
            fingerprint(compat.fcurves(each)) for each in actions if each
        ] or target.matrix_world.translation[:]

    return checksum(
        [(each.bone, each.foot, each.start, each.end, motion(each.target)) for each in _complete(obj)]
    )
