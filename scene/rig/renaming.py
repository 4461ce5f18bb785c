"""Bones that were renamed after their clips were added. Blender updates only the action that is playing."""

import json

import bpy
from bpy.types import FCurve, Object

from ...core.errors import RestrideError
from ..blocks import compat
from ..clips import ClipSource, listed
from ..properties.character import settings_of
from ..properties.rows import store


def note_names(obj: Object) -> None:
    store(settings_of(obj), bone_names=json.dumps(obj.pose.bones.keys()))


def renamed_bones(obj: Object) -> dict[str, str]:
    """New names by old ones. A bone keeps its place in the list when it is renamed."""
    before, now = json.loads(settings_of(obj).bone_names or "[]"), obj.pose.bones.keys()
    if len(before) != len(now):
        return {}
    return {old: new for old, new in zip(before, now, strict=True) if old not in now}


def _prefix(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


def _stale(obj: Object, sources: list[ClipSource]) -> list[tuple[ClipSource, FCurve, str, str]]:
    """Each curve that keys a renamed bone: its clip, the curve, and the bone's old and new name."""
    return [
        (source, curve, old, new)
        for old, new in renamed_bones(obj).items()
        for source in sources
        if source.action
        for curve in compat.fcurves(
            source.action, source.slot if source.slot in compat.slots(source.action) else None
        )
        if curve.data_path.startswith(_prefix(old))
    ]


def check_names(obj: Object, sources: list[ClipSource]) -> None:
    if stale := _stale(obj, sources):
        source, _, old, new = stale[0]
        raise RestrideError(
            f"Clip '{source.name}' keys bone '{old}', which is now called '{new}'. "
            "Press Rename Keys in the Character panel, or give the bone its name back."
        )


def rename_keys(obj: Object) -> None:
    """Point the clips' keys at the bones that have been renamed since."""
    stale = _stale(obj, listed(obj))
    for source, _, old, _ in stale:
        if source.action.library:
            raise RestrideError(
                f"Clip '{source.name}' is linked from another file. Call the bone '{old}' again."
            )
    for _, curve, old, new in stale:
        curve.data_path = _prefix(new) + curve.data_path.removeprefix(_prefix(old))
        if curve.group and curve.group.name == old:
            curve.group.name = new
    note_names(obj)
