"""A surface's performance as an object with shape keys."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.bodies.surface.body import SurfacePerformance
from ...core.bodies.surface.faces import Faces
from ...core.bodies.surface.shapes import Shapes
from ...core.steps import Steps
from ..blocks.checksums import checksum
from ..blocks.keys import Channel, edit_of, would_overwrite, written_addresses
from ..character import Destination, check_may_make, writing
from ..properties.result import record_of
from ..properties.rows import store
from .meshes import faces_of, set_positions
from .shapekeys import (
    ShapeKey,
    actions_of,
    add_key,
    animate,
    key_points,
    named_keys,
    travel_channels,
    value_path,
    write_keys,
)


def write_object(
    performance: SurfacePerformance, faces: Faces, new_object: Callable[[], Object], destination: Destination
) -> Steps[tuple[Object, Callable[[], None]]]:
    """The result, and its `commit`. `new_object` makes one that looks like the character."""
    parts = [("Pose", performance.shapes), ("Hold", performance.holds)]
    base, track = performance.shapes.base + performance.holds.base, performance.plan.track
    obj: Any = destination.earlier
    reason = _misfit(obj, faces, _keys_for(obj, base, parts)) if obj else "there is none"
    if reason:
        check_may_make(destination, reason)
        obj = new_object()
        set_positions(obj.data, base)
        add_key(obj, "Basis", base)

    def write() -> Steps[None]:
        keys = _keys_for(obj, base, parts)
        surplus = [key for key in _written_keys(obj) if key.name not in {each.name for each in keys}]
        shape = yield from write_keys(obj, keys)
        animate(obj, shape, travel_channels(track), destination.first_frame)
        _remove_keys(obj, surplus)
        obj.location, obj.rotation_euler.z = track.position[0], track.yaw[0]
        note_shapes(obj)

    return obj, (yield from writing(obj, write(), destination))


def _keys_for(obj: Any, base: Floats, parts: list[tuple[str, Shapes]]) -> list[ShapeKey]:
    """The Basis never changes, since the user's own keys are relative to it. A key stands in."""
    keys = named_keys(parts)
    basis = key_points(obj.data.shape_keys.reference_key)
    if basis.shape == base.shape and (basis != base).any():
        keys.append(ShapeKey("Base", lambda: base - basis, np.ones(1)))
    return keys


def _misfit(obj: Any, faces: Faces, keys: list[ShapeKey]) -> str:
    """Why these keys cannot be written over the earlier result; "" if they can."""
    own = faces_of(obj.data)
    if own.vertex_count != faces.vertex_count or not np.array_equal(
        *(np.bincount(each.corners) for each in (own, faces))
    ):
        return "its faces are no longer those of the character"
    shapes, written, wanted = (
        obj.data.shape_keys,
        {key.name for key in _written_keys(obj)},
        {key.name for key in keys},
    )
    if wanted & (set(shapes.key_blocks.keys()) - written):
        return "it would replace shape keys that you have added"
    driven = (
        {curve.data_path.rpartition(".")[0] for curve in shapes.animation_data.drivers}
        if shapes.animation_data
        else set()
    )
    needed = {key.relative_key.name for key in shapes.key_blocks} | {
        key.name for key in shapes.key_blocks if key.path_from_id() in driven
    }
    channels = [Channel(value_path(name), 0, "", np.zeros(0)) for name in wanted]
    channels += [
        Channel(path, axis, "", np.zeros(0)) for path in ("location", "rotation_euler") for axis in range(3)
    ]
    if needed & (written - wanted) or any(would_overwrite(action, channels) for action in actions_of(obj)):
        return "it would remove shape keys that you have built on"
    return ""


def _written_keys(obj: Any) -> list[Any]:
    paths = {path for action in actions_of(obj) for path, _ in written_addresses(action)}
    return [key for key in obj.data.shape_keys.key_blocks if value_path(key.name) in paths]


def _remove_keys(obj: Any, keys: list[Any]) -> None:
    active = getattr(obj.active_shape_key, "name", "")
    for key in keys:
        obj.shape_key_remove(key)
    store(obj, active_shape_key_index=max(obj.data.shape_keys.key_blocks.find(active), 0))


def _shapes_checksum(obj: Any) -> str:
    """A result with no action, a blend of two poses, has no keys but Restride's own."""
    shapes, total = obj.data.shape_keys, 0
    for key in [shapes.reference_key, *_written_keys(obj)] if actions_of(obj) else shapes.key_blocks:
        total = checksum(key.name, key_points(key), start=total)
    place = obj.rotation_mode if actions_of(obj) else np.array(obj.matrix_basis)
    return f"{checksum(len(actions_of(obj)), place, start=total):08x}"


def note_shapes(obj: Object) -> None:
    """Note the result's shape keys, as they are now, as Restride's own."""
    store(record_of(obj), fingerprint=_shapes_checksum(obj))


def edit_of_object(obj: Any) -> str:
    if not obj.data.shape_keys or record_of(obj).fingerprint != _shapes_checksum(obj):
        return "you have edited its shapes or its action"
    if obj.data.users > 1 + obj.data.use_fake_user:
        return "its mesh is used elsewhere"
    animations = [each.animation_data for each in (obj, obj.data.shape_keys) if each.animation_data]
    for action in actions_of(obj):
        strips = (
            strip for each in animations for track in each.nla_tracks if track.mute for strip in track.strips
        )
        own_users = sum(each.action == action for each in (*animations, *strips))
        if action.users > own_users + action.use_fake_user:
            return "its action is used elsewhere"
        if edit := edit_of(action):
            return edit
    return ""


def written_soles(obj: Object, performance: SurfacePerformance) -> Floats:
    """(frames, feet, points, 3) in the world. Blender works out keys and matrices in single precision."""
    track = performance.plan.track
    local = (track.to_local(performance.soles) * obj.scale[:] * obj.delta_scale[:]).astype(np.float32)
    axes, position = track.axes.astype(np.float32), track.position.astype(np.float32)
    return (np.einsum("nij,nfpj->nfpi", axes, local) + position[:, None, None]).astype(float)
