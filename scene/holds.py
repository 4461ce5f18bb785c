"""A character's holds, with their targets' places over the frames of a result."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.motion.holds import Hold
from . import session
from .blocks.checksums import influences, is_animated
from .blocks.evaluation import exists, scratch_scene, world_matrix
from .character import Character
from .properties.character import settings_of
from .properties.rows import values_of


class HoldSetting(NamedTuple):
    """A row of the character's list."""

    bone: str
    foot: int
    target: Object
    start: int
    end: int


def listed_holds(obj: Object) -> tuple[HoldSetting, ...]:
    """Those that have a target."""
    holds = (HoldSetting(*row) for row in values_of(settings_of(obj).holds, *HoldSetting._fields))
    return tuple(hold for hold in holds if exists(hold.target))


def read_holds(character: Character, listed: Iterable[HoldSetting], result_frames: range) -> tuple[Hold, ...]:
    """Those that fall within these scene frames."""
    holds = []
    for each in listed:
        if each.end < each.start:
            raise RestrideError(
                f"The hold on '{each.target.name}' ends at frame {each.end}, before it starts."
            )
        frames = range(max(each.start, result_frames.start), min(each.end + 1, result_frames.stop))
        if frames:
            foot, part = character.held_part(each.bone, each.foot)
            carried = character.obj in influences([each.target]) and character.carried_places(
                each.target, frames
            )
            carrier, places = carried or (None, _places(each.target, frames))
            holds.append(Hold(foot, part, frames.start - result_frames.start, places, carrier))
    return tuple(holds)


def _places(target: Object, frames: range) -> Floats:
    """(frames, 3) in the world."""

    def read() -> Floats:
        if not is_animated(target):
            return np.tile(np.array(world_matrix(target).translation), (len(frames), 1))
        places = []
        with scratch_scene([target]) as stage:
            for frame in frames:
                stage.go_to(frame)
                places.append(stage.evaluated(target).matrix_world.translation[:])
        return np.array(places)

    return session.reading(("places", target.session_uid, frames), read)
