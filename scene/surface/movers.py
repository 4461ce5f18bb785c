"""What moves a mesh object, and over which frames."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import RestrideError
from ...core.formats.pointcache import PC2, frames_in
from .. import session
from ..blocks import compat
from ..blocks.checksums import (
    SIMULATIONS,
    Content,
    checksum,
    content_of,
    deep_checksum,
    influences,
    read_content,
)
from ..kinds import rig_of
from ..properties.result import is_result
from ..rig.channels import fitting_slot, keyed_paths, standing_of
from ..rig.structure import cued_content
from .imported import MARK, is_stored


def modifiers_of(obj: Object, *kinds: str) -> list[Any]:
    return [each for each in obj.modifiers if each.show_viewport and each.type in kinds]


def _actions(owner: Any) -> list[tuple[Action, tuple[float, float]]]:
    """What the owner plays, each with its frames in the scene."""
    animation = getattr(owner, "animation_data", None)
    if animation is None:
        return []
    strips = [s for track in animation.nla_tracks if not track.mute for s in track.strips if not s.mute]
    played = [(s.action, (s.frame_start, s.frame_end)) for s in strips if s.action and animation.use_nla]
    return played + ([(animation.action, animation.action.frame_range[:])] if animation.action else [])


def main_action(obj: Object) -> Action | None:
    """The one action that a clip can be tied to, so that it stays the same when another one plays."""
    if is_stored(obj.data) or modifiers_of(obj, *SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE"):
        return None
    for owner in filter(None, (rig_of(obj), obj.data.shape_keys)):
        if played := _actions(owner):
            return owner.animation_data.action if len(played) == 1 else None
    return None


def fitting_owner(obj: Object, action: Action) -> tuple[Any, int]:
    """The armature or the shape keys that `action` can play on, and its slot for that."""
    armature, keys = rig_of(obj), obj.data.shape_keys
    if armature and (slot := fitting_slot(armature, action)) is not None:
        return armature, slot
    if keys and keys.animation_data and keys.animation_data.action == action:
        return keys, compat.slot_of(keys.animation_data)
    paths = {"eval_time", *(key.path_from_id("value") for key in keys.key_blocks)} if keys else set()
    for slot in compat.slots(action):
        if paths & keyed_paths(action, slot):
            return keys, slot
    raise RestrideError(
        f"Action '{action.name}' keys neither the armature nor the shape keys of '{obj.name}'."
    )


def cache_path(modifier: Any) -> Path:
    return Path(bpy.path.abspath(modifier.filepath, library=modifier.id_data.library))


def _cache_span(obj: Object, modifier: Any) -> tuple[float, float] | None:
    try:
        with cache_path(modifier).open("rb") as file:
            count = frames_in(file.read(PC2.size), modifier.cache_format)
    except OSError as error:
        raise RestrideError(
            f"Cannot read '{modifier.filepath}', the Mesh Cache of '{obj.name}': {error.strerror}."
        ) from error
    if modifier.play_mode != "SCENE" or modifier.time_mode != "FRAME" or modifier.frame_scale <= 0:
        return None
    return modifier.frame_start / modifier.frame_scale, (
        modifier.frame_start + count - 1
    ) / modifier.frame_scale


def span_of(obj: Object, action: Action | None) -> tuple[float, float] | None:
    """The first and last frame of the motion. None if only the scene's range can tell."""
    if is_stored(obj):
        return 1, obj[MARK]
    if action:
        return action.frame_range[0], action.frame_range[1]
    caches = [_cache_span(obj, modifier) for modifier in modifiers_of(obj, "MESH_CACHE")]
    if None in caches or modifiers_of(obj, *SIMULATIONS, "MESH_SEQUENCE_CACHE"):
        return None
    spans = [*filter(None, caches)] or [span for each in influences([obj]) for _, span in _actions(each)]
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None


def shows_basis(obj: Object, action: Action | None, frame: float) -> bool:
    """Whether `action` keys the object's shape keys, and has all of them off on this frame."""
    keys = obj.data.shape_keys
    owner, slot = fitting_owner(obj, action) if action else (None, 0)
    if action is None or owner != keys or not keys.use_relative:
        return False
    return not any(curve.evaluate(frame) for curve in compat.fcurves(action, slot))


def keyed_shapes(keys: Any) -> list[str]:
    """The data paths of the shape keys' values that some action keys."""
    session.watches(session.CONTENTS)
    keyed = frozenset().union(
        *(keyed_paths(action, None) for action in bpy.data.actions if not is_result(action))
    )
    return [
        path
        for path in ("eval_time", *(key.path_from_id("value") for key in keys.key_blocks))
        if path in keyed
    ]


def motion_checksum(obj: Object, action: Action | None, holder: Object | None) -> int:
    """Of all that moves the vertices of `obj`, with this action or with the mesh of `holder`."""

    def read() -> int:
        replaced: dict[Any, Content] = {obj: read_content(obj, data=holder.data)} if holder else {}
        if action is None:
            return deep_checksum([obj], replaced)
        owner, slot = fitting_owner(obj, action)
        posed = []
        if isinstance(owner, Object):
            replaced[owner] = cued_content(owner)
            posed = [
                each for each in standing_of(owner).posed.items() if each[0] not in keyed_paths(action, slot)
            ]
        else:
            replaced[owner] = read_content(owner, keyed_shapes(owner))
        return checksum(deep_checksum([obj], replaced), content_of(action).checksum, slot, posed)

    return session.reading(("motion", *(each and each.session_uid for each in (obj, action, holder))), read)
