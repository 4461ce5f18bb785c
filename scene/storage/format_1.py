"""The checksum by which format 1 noticed edits to a result. Only migrating needs it."""

from typing import Any

import numpy as np
from bpy.types import Action, FCurve, Object

from ..blocks import compat
from ..blocks.checksums import checksum
from ..blocks.evaluation import positions
from ..blocks.keys import LINEAR, is_muted, key_points, keyframes
from ..properties.result import record_of


def was_untouched(result: Any, actions: list[Action]) -> bool:
    """`actions` are those that play it."""
    curves = [compat.fcurves(action) for action in actions]
    if any(
        (keyframes(curve)["interpolation"] != LINEAR).any() or curve.modifiers
        for own in curves
        for curve in own
    ):
        return False
    keys = [sum(map(_curve_checksum, own)) for own in curves]
    is_mesh = isinstance(result, Object) and result.type == "MESH"
    return bool(
        record_of(result).fingerprint == f"{_mesh_checksum(result, keys) if is_mesh else sum(keys):08x}"
    )


def _curve_checksum(curve: FCurve) -> int:
    """Of one with a linear key on every frame, or a single key."""
    settings = (curve.data_path, curve.array_index, is_muted(curve), curve.extrapolation)
    return checksum(settings, key_points(curve), "LINEAR")


def _mesh_checksum(obj: Any, keys: list[int]) -> int:
    mesh = obj.data
    dressing = (
        [each.type for each in (*obj.modifiers, *obj.constraints)],
        [slot.material and slot.material.name for slot in obj.material_slots],
        obj.vertex_groups.keys(),
        [
            name
            for owner in (obj, mesh)
            for name, _ in owner.items()
            if not name.startswith(("restride", "cycles"))
        ],
        [each.name for each in mesh.attributes if not each.is_internal],
        obj.parent is None,
        obj.scale[:],
        None if keys else (obj.location[:], obj.rotation_euler[:]),
    )
    total = checksum(dressing, positions(mesh), keys)
    arrays = [(layer.uv, "vector", 2) for layer in mesh.uv_layers]
    arrays += [(key.points, "co", 3) for key in (mesh.shape_keys.key_blocks if mesh.shape_keys else ())]
    for items, name, width in arrays:
        values = np.empty(width * len(items), np.float32)
        items.foreach_get(name, values)
        total = checksum(values, start=total)
    return total
