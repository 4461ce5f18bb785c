"""A character's holds, and the places of targets over the frames of a result."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.errors import RestrideError
from ..core.motion.holds import Hold, TargetPlaces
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


def frames_within(what: str, start: int, end: int, result_frames: range) -> range:
    """Those of the frames `start` to `end` that the result has. `what` starts a refusal."""
    if end < start:
        raise RestrideError(f"{what} ends at frame {end}, before it starts.")
    return range(max(start, result_frames.start), min(end + 1, result_frames.stop))


def read_holds(character: Character, listed: Iterable[HoldSetting], result_frames: range) -> tuple[Hold, ...]:
    """Those that fall within these scene frames."""
    holds = []
    for each in listed:
        if frames := frames_within(f"The hold on '{each.target.name}'", each.start, each.end, result_frames):
            target = read_target(character, each.target, frames, result_frames.start)
            holds.append(Hold(*character.held_part(each.bone, each.foot), target))
    return tuple(holds)


def read_target(character: Character, obj: Object, frames: range, first_frame: int) -> TargetPlaces:
    """One that hangs from the character, or from a result of it, goes with the motion that is solved."""
    movers, start = influences([obj]), frames.start - first_frame
    for holder in (*(link.object for link in character.settings.results), character.obj):
        if holder in movers and (carried := character.carried_target(holder, obj, frames, start)):
            return carried
    return TargetPlaces(start, _places(obj, frames))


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
