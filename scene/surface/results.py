"""A surface's performance as an object with shape keys."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, ShapeKey

from ...core.adjust.replay import Performed, Replay
from ...core.arrays import Floats
from ...core.bodies.surface.body import SurfacePerformance
from ...core.bodies.surface.faces import Faces
from ...core.steps import Steps
from .. import session
from ..blocks.checksums import checksum
from ..blocks.keys import Channel, edit_of, would_overwrite, written_addresses
from ..character import Destination, check_may_make, writing
from ..notes import forget_notes
from ..properties.character import settings_of
from ..properties.result import record_of
from ..properties.rows import store
from ..staging import link, made
from . import shapekeys
from .meshes import faces_of, set_positions
from .shapekeys import KeyToWrite, actions_of, named_keys, shape_points, value_path


@dataclass(frozen=True)
class Written:
    """What a result's shape keys were last written for. A draft plays them again, in another order."""

    fingerprint: str
    performed: Performed
    channels: list[Channel]  # of the shape keys


def last_written(character: Object, result: Object) -> Written | None:
    """None after the file is opened, or if an undo has brought other shapes back."""
    written: Written | None = session.memo(character, "written").get(result.session_uid)
    return written if written and written.fingerprint == record_of(result).fingerprint else None


def write_replay(character: Object, result: Object, played: Replay, destination: Destination) -> None:
    """Only the curves change."""
    written = last_written(character, result)
    assert written
    shape = [
        each._replace(values=each.values[played.shown]) if len(each.values) > 1 else each
        for each in written.channels
    ]
    travel = shapekeys.travel_channels(played.plan.track)
    shapekeys.animate(result, shape, travel, destination.first_frame, draft=True)
    # In a window they would otherwise stay as they were until the frame changes.
    result.update_tag(refresh={"TIME"})
    result.data.shape_keys.update_tag()


def write_object(
    character: Object,
    performance: SurfacePerformance,
    faces: Faces,
    new_object: Callable[[], Object],
    destination: Destination,
) -> Steps[tuple[Object, Callable[[], None]]]:
    """The result, and its `commit`. `new_object` makes one that looks like the character."""
    motion = named_keys("Pose", performance.shapes) + named_keys("Hold", performance.holds)
    base, track = performance.shapes.base + performance.holds.base, performance.plan.track
    obj = destination.earlier if isinstance(destination.earlier, Object) else None
    reason = _misfit(obj, faces, _keys_for(obj, base, motion)) if obj else "there is none"
    if reason:
        check_may_make(destination, reason)
        obj = new_object()
        set_positions(obj.data, base)
        shapekeys.add_key(obj, "Basis", base)

    def write() -> Steps[None]:
        keys = _keys_for(obj, base, motion)
        surplus = [key for key in _written_keys(obj) if key.name not in {each.name for each in keys}]
        shape = yield from shapekeys.write_keys(obj, keys)
        shapekeys.animate(obj, shape, shapekeys.travel_channels(track), destination.first_frame)
        _remove_keys(obj, surplus)
        obj.location, obj.rotation_euler.z = track.position[0], track.yaw[0]
        note_shapes(obj)
        written = Written(record_of(obj).fingerprint, Performed(performance), shape)
        session.memo(character, "written")[obj.session_uid] = written

    return obj, (yield from writing(obj, write(), destination))


def _keys_for(obj: Object, base: Floats, motion: list[KeyToWrite]) -> list[KeyToWrite]:
    """The keys of the motion, and one that turns the Basis into `base` if they differ.

    The Basis itself never changes, since the user's own keys are relative to it.
    """
    basis = shape_points(obj.data.shape_keys.reference_key)
    if basis.shape == base.shape and (basis != base).any():
        return [*motion, KeyToWrite("Base", lambda: base - basis, np.ones(1))]
    return motion


def _misfit(obj: Object, faces: Faces, keys: list[KeyToWrite]) -> str:
    """Why these keys cannot be written over the earlier result; "" if they can."""
    own, shapes = faces_of(obj.data), obj.data.shape_keys
    same_valences = np.array_equal(np.bincount(own.corners), np.bincount(faces.corners))
    if own.vertex_count != faces.vertex_count or not same_valences:
        return "its faces are no longer those of the character"
    written, wanted = {key.name for key in _written_keys(obj)}, {key.name for key in keys}
    if wanted & (set(shapes.key_blocks.keys()) - written):
        return "it would replace shape keys that you have added"
    drivers = shapes.animation_data.drivers if shapes.animation_data else ()
    driven = {curve.data_path.rpartition(".")[0] for curve in drivers}
    needed = {key.relative_key.name for key in shapes.key_blocks}
    needed |= {key.name for key in shapes.key_blocks if key.path_from_id() in driven}
    addresses = [(value_path(name), 0) for name in wanted]
    addresses += [(path, axis) for path in ("location", "rotation_euler") for axis in range(3)]
    channels = [Channel(path, axis, "", np.zeros(0)) for path, axis in addresses]
    if needed & (written - wanted) or any(would_overwrite(action, channels) for action in actions_of(obj)):
        return "it would remove shape keys that you have built on"
    return ""


def _written_keys(obj: Object) -> list[ShapeKey]:
    paths = {path for action in actions_of(obj) for path, _ in written_addresses(action)}
    return [key for key in obj.data.shape_keys.key_blocks if value_path(key.name) in paths]


def _remove_keys(obj: Object, keys: list[ShapeKey]) -> None:
    active = getattr(obj.active_shape_key, "name", "")
    for key in keys:
        obj.shape_key_remove(key)
    store(obj, active_shape_key_index=max(obj.data.shape_keys.key_blocks.find(active), 0))


def _shapes_checksum(obj: Object) -> str:
    """The checksum of the keys that Restride wrote. A blend of poses has no action, and all count."""
    shapes, total = obj.data.shape_keys, 0
    keys = [shapes.reference_key, *_written_keys(obj)] if actions_of(obj) else shapes.key_blocks
    for key in keys:
        total = checksum(key.name, shape_points(key), start=total)
    place = obj.rotation_mode if actions_of(obj) else np.array(obj.matrix_basis)
    return f"{checksum(len(actions_of(obj)), place, start=total):08x}"


def note_shapes(obj: Object) -> None:
    """Note the result's shape keys, as they are now, as Restride's own."""
    store(record_of(obj), fingerprint=_shapes_checksum(obj))


def edit_of_object(obj: Object) -> str:
    """What the user has done to a result, in words; "" if nothing."""
    if not obj.data.shape_keys or record_of(obj).fingerprint != _shapes_checksum(obj):
        return "you have edited its shapes or its action"
    if obj.data.users > 1 + obj.data.use_fake_user:
        return "its mesh is used elsewhere"
    animations = [each.animation_data for each in (obj, obj.data.shape_keys) if each.animation_data]
    muted = [track for each in animations for track in each.nla_tracks if track.mute]
    strips = [strip for track in muted for strip in track.strips]
    for action in actions_of(obj):
        own_users = sum(each.action == action for each in (*animations, *strips))
        if action.users > own_users + action.use_fake_user:
            return "its action is used elsewhere"
        if edit := edit_of(action):
            return edit
    return ""


def written_soles(obj: Object, performance: SurfacePerformance) -> Floats:
    """(frames, feet, points, 3) in the world, rounded to single precision as Blender plays them."""
    track = performance.plan.track
    local = (track.to_local(performance.soles) * obj.scale[:] * obj.delta_scale[:]).astype(np.float32)
    axes, position = track.axes.astype(np.float32), track.position.astype(np.float32)
    return (np.einsum("nij,nfpj->nfpi", axes, local) + position[:, None, None]).astype(float)


def own_character(obj: Object, result: Object, scale: float) -> Object:
    """A copy of a character, so many times as large, for one of its crowd's results to belong to."""
    twin: Object = made(obj.copy())
    twin.name, twin.delta_scale = f"{result.name} Character", scale * obj.delta_scale
    settings_of(twin).results.clear()
    for entry in settings_of(twin).clips:
        if entry.object == obj:
            entry.object = twin
    forget_notes(twin)
    link(twin)
    return twin
