"""What moves a mesh object, and over which frames."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import RestrideError
from ...core.surface.pointcache import PC2, frames_in
from .. import compat
from ..keys import checksum, fingerprint, plain_values
from ..rig.channels import fitting_slot, keyed_paths
from .meshes import positions
from .shapekeys import key_points_of
from .storage import MARK, is_stored

SIMULATIONS = ("CLOTH", "SOFT_BODY")
TIMED = (*SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE", "NODES", "WAVE", "OCEAN")


def armature_of(obj: Object) -> Object | None:
    return obj.find_armature() or (obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None)


def modifiers_of(obj: Object, *kinds: str) -> list[Any]:
    return [each for each in obj.modifiers if each.show_viewport and each.type in kinds]


def influences(obj: Object) -> list[Any]:
    """The object, its shape keys, and the objects and shape keys that it hangs from or is deformed by."""
    found: list[Any] = [obj]
    for each in found:
        if isinstance(each, Object):
            parts = (*each.modifiers, *each.constraints)
            others = [getattr(part, name, None) for part in parts for name in ("object", "target")]
            others += [each.parent, getattr(each.data, "shape_keys", None)]
            found += [other for other in dict.fromkeys(others) if other and other not in found]
    return found


def _actions(owner: Any) -> list[tuple[Action, tuple[float, float]]]:
    """What the owner plays, each with its frames in the scene."""
    animation = owner.animation_data
    if animation is None:
        return []
    strips = [s for track in animation.nla_tracks if not track.mute for s in track.strips if not s.mute]
    played = [(s.action, (s.frame_start, s.frame_end)) for s in strips if s.action and animation.use_nla]
    return played + ([(animation.action, animation.action.frame_range[:])] if animation.action else [])


def moves(obj: Object) -> bool:
    driven = (
        each.animation_data and (_actions(each) or each.animation_data.drivers) for each in influences(obj)
    )
    return any(driven) or bool(modifiers_of(obj, *TIMED))


def main_action(obj: Object) -> Action | None:
    """The one action that a clip can be tied to, so that it stays the same when another one plays."""
    if is_stored(obj.data) or modifiers_of(obj, *SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE"):
        return None
    for owner in filter(None, (armature_of(obj), obj.data.shape_keys)):
        if played := _actions(owner):
            return owner.animation_data.action if len(played) == 1 else None
    return None


def fitting_owner(obj: Object, action: Action) -> tuple[Any, str]:
    """The armature or the shape keys that `action` can play on, and its slot for that."""
    armature, keys = armature_of(obj), obj.data.shape_keys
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
    spans = [*filter(None, caches)] or [span for each in influences(obj) for _, span in _actions(each)]
    return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None


def shows_basis(obj: Object, action: Action | None, frame: float) -> bool:
    """Whether `action` keys the object's shape keys, and has all of them off on this frame."""
    keys = obj.data.shape_keys
    owner, slot = fitting_owner(obj, action) if action else (None, "")
    if action is None or owner != keys or not keys.use_relative:
        return False
    return not any(curve.evaluate(frame) for curve in compat.fcurves(action, slot))


def motion_checksum(obj: Object, action: Action | None) -> int:
    """Of the keys, shapes, modifiers and cache files behind a clip."""
    owner = action and fitting_owner(obj, action)[0]
    actions = [played for each in influences(obj) if each != owner for played in _actions(each)]
    actions += [(action, (action.frame_range[0], action.frame_range[1]))] if action else []
    total = checksum(
        positions(obj.data), [(fingerprint(compat.fcurves(each)), span) for each, span in actions]
    )
    for points in key_points_of(obj.data):
        total = checksum(points, start=total)
    files = [cache_path(modifier) for modifier in modifiers_of(obj, "MESH_CACHE")]
    simulations = [
        (
            plain_values(getattr(each, "settings", each)),
            plain_values(each.point_cache),
            each.point_cache.is_baked,
        )
        for each in modifiers_of(obj, *SIMULATIONS)
    ]
    stamps = [file.stat().st_mtime_ns for file in files if file.exists()]
    return checksum(list(map(plain_values, obj.modifiers)), simulations, stamps, start=total)
