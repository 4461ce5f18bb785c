"""What moves a mesh object, and over which frames."""

from typing import NamedTuple

import bpy
from bpy.types import ID, Action, Key, MeshCacheModifier, Object

from ...core.errors import RestrideError
from ...core.formats.pointcache import PC2, frames_in
from .. import session
from ..blocks import compat
from ..blocks.checksums import (
    SIMULATIONS,
    Content,
    cache_path,
    checksum,
    content_of,
    deep_checksum,
    influences,
    read_content,
)
from ..blocks.evaluation import Subtyped
from ..blocks.playing import active_action, live_strips
from ..kinds import rig_of
from ..properties.result import is_result
from ..rig.channels import fitting_slot, keyed_paths, standing_of
from ..rig.structure import cued_content
from .imported import MARK, is_stored


class FrameRange(NamedTuple):
    first: float
    last: float


def modifiers_of(obj: Object, *kinds: str) -> list[Subtyped]:
    return [each for each in obj.modifiers if each.show_viewport and each.type in kinds]


def main_action(obj: Object) -> Action | None:
    """The one action that a clip can be tied to, so that it stays the same when another one plays."""
    if is_stored(obj.data) or modifiers_of(obj, *SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE"):
        return None
    for owner in filter(None, (rig_of(obj), obj.data.shape_keys)):
        if live_strips(owner):
            return None
        if action := active_action(owner):
            return action
    return None


def fitting_owner(obj: Object, action: Action) -> tuple[Object | Key, int]:
    """The armature or the shape keys that `action` can play on, and its slot for that."""
    armature, keys = rig_of(obj), obj.data.shape_keys
    if armature and (slot := fitting_slot(armature, action)) is not None:
        return armature, slot
    if keys and active_action(keys) == action:
        return keys, compat.slot_of(keys.animation_data)
    paths = set(_shape_paths(keys)) if keys else set()
    for slot in compat.slots(action):
        if paths & keyed_paths(action, slot):
            return keys, slot
    raise RestrideError(
        f"Action '{action.name}' keys neither the armature nor the shape keys of '{obj.name}'."
    )


def _cache_range(obj: Object, modifier: MeshCacheModifier) -> FrameRange | None:
    try:
        with cache_path(modifier).open("rb") as file:
            count = frames_in(file.read(PC2.size), modifier.cache_format)
    except OSError as error:
        raise RestrideError(
            f"Cannot read '{modifier.filepath}', the Mesh Cache of '{obj.name}': {error.strerror}."
        ) from error
    if modifier.play_mode != "SCENE" or modifier.time_mode != "FRAME" or modifier.frame_scale <= 0:
        return None
    start, scale = modifier.frame_start, modifier.frame_scale
    return FrameRange(start / scale, (start + count - 1) / scale)


def _action_ranges(owner: ID) -> list[FrameRange]:
    """The scene frames of each action that the owner plays."""
    if not hasattr(owner, "animation_data"):
        return []
    ranges = [FrameRange(strip.frame_start, strip.frame_end) for strip in live_strips(owner)]
    action = active_action(owner)
    return [*ranges, FrameRange(*action.frame_range)] if action else ranges


def frame_range_of(obj: Object, action: Action | None) -> FrameRange | None:
    """The first and last frame of the motion. None if only the scene's range can tell."""
    if is_stored(obj):
        return FrameRange(1, obj[MARK])
    if action:
        return FrameRange(*action.frame_range)
    caches = [_cache_range(obj, modifier) for modifier in modifiers_of(obj, "MESH_CACHE")]
    if None in caches or modifiers_of(obj, *SIMULATIONS, "MESH_SEQUENCE_CACHE"):
        return None
    ranges = caches or [each for owner in influences([obj]) for each in _action_ranges(owner)]
    if not ranges:
        return None
    return FrameRange(min(each.first for each in ranges), max(each.last for each in ranges))


def shows_basis(obj: Object, action: Action | None, frame: float) -> bool:
    """Whether `action` keys the object's shape keys, and has all of them off on this frame."""
    if action is None:
        return False
    owner, slot = fitting_owner(obj, action)
    is_relative = isinstance(owner, Key) and owner.use_relative
    return is_relative and not any(curve.evaluate(frame) for curve in compat.fcurves(action, slot))


def _shape_paths(keys: Key) -> list[str]:
    return ["eval_time", *(key.path_from_id("value") for key in keys.key_blocks)]


def keyed_shapes(keys: Key) -> list[str]:
    """The data paths of the shape keys' values that some action keys."""
    session.watches(session.CONTENTS)
    keyed = set().union(*(keyed_paths(action, None) for action in bpy.data.actions if not is_result(action)))
    return [path for path in _shape_paths(keys) if path in keyed]


def motion_checksum(obj: Object, action: Action | None, holder: Object | None) -> int:
    """The checksum of all that moves the vertices of `obj`, with this action or with the mesh of `holder`."""

    def read() -> int:
        replaced: dict[ID, Content] = {obj: read_content(obj, data=holder.data)} if holder else {}
        if action is None:
            return deep_checksum([obj], replaced)
        owner, slot = fitting_owner(obj, action)
        posed = []
        if isinstance(owner, Object):
            replaced[owner] = cued_content(owner)
            keyed = keyed_paths(action, slot)
            posed = [(path, value) for path, value in standing_of(owner).posed.items() if path not in keyed]
        else:
            replaced[owner] = read_content(owner, keyed_shapes(owner))
        return checksum(deep_checksum([obj], replaced), content_of(action).checksum, slot, posed)

    return session.reading(("motion", *(each and each.session_uid for each in (obj, action, holder))), read)
