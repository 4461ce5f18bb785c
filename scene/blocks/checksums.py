"""Checksums of all that decides how a data-block evaluates, followed through all that it depends on.

They are taken from the user's own data, and not from what Blender evaluates. Values that animation sets are
left out, and their keys count instead. So names, the selection, visibility and the current frame never
change a checksum, and it is the same after the file is saved and opened.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Action, Collection, FCurve, Mesh, MeshCacheModifier, Object

from .. import session
from . import compat
from .keys import is_muted, keys_checksum

WEIGHT_SAMPLES = 3000  # vertices of a mesh whose weights are compared
SIMULATIONS = ("CLOTH", "SOFT_BODY")
TIMED = (*SIMULATIONS, "MESH_CACHE", "MESH_SEQUENCE_CACHE", "NODES", "WAVE", "OCEAN")  # modifiers

TRANSFORM = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
OBJECT = (
    *TRANSFORM, "rotation_mode", "delta_location", "delta_rotation_euler", "delta_rotation_quaternion",
    "delta_scale", "parent", "instance_type", "instance_collection", "use_instance_vertices_rotation",
    "use_instance_faces_scale", "instance_faces_scale",
)  # fmt: skip
PARENTING = ("parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse")
BONE = (
    "name", "length", "use_deform", "use_connect", "use_inherit_rotation", "inherit_scale",
    "use_local_location", "use_relative_parent",
)  # fmt: skip
SHAPE_KEY = ("value", "mute", "slider_min", "slider_max", "vertex_group", "interpolation")
SPLINE = ("type", "use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u", "resolution_u")
LAYERING = ("action_influence", "action_blend_type", "action_extrapolation", "use_nla")
STRIP = (
    "action", "mute", "frame_start", "frame_end", "action_frame_start", "action_frame_end", "repeat",
    "blend_type", "blend_in", "blend_out", "extrapolation", "use_reverse",
)  # fmt: skip
# Settings that only the interface reads, and pointers that lead back up.
COSMETIC = ("show_", "open_", "bl_", "select", "active", "is_active", "hide", "use_pin_to_last", "rna_type")
FILE_PATHS = ("filepath", "bake_directory")  # which saving elsewhere rewrites
# The lists within a struct that are settings too. Others, such as particles, are what it computes.
LISTS = (
    "targets", "variables", "inputs", "outputs", "points", "curves", "elements", "control_points",
)  # fmt: skip
ATTRIBUTE_FIELDS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}


@dataclass(frozen=True)
class Content:
    """One data-block by itself."""

    checksum: int
    needs: tuple[ID, ...] = ()  # the data-blocks that it depends on directly
    moves: bool = False  # whether it can differ from frame to frame
    custom: Mapping[str, Any] = field(default_factory=dict)  # its custom properties, by data path
    drivers_read: tuple[tuple[ID, str], ...] = ()  # those of them, here or elsewhere, that count


def checksum(*parts: Any, start: int = 0) -> int:
    """Of arrays by their bytes, and of anything else by its `repr`."""
    for part in parts:
        data = np.ascontiguousarray(part) if isinstance(part, np.ndarray) else repr(part).encode()
        start = zlib.crc32(data, start)
    return start


def influences(blocks: Iterable[ID], replaced: Mapping[ID, Content] | None = None) -> dict[ID, Content]:
    """These data-blocks and all that they depend on. `replaced` gives the content of some of them."""
    found: dict[ID, Content] = {}
    waiting = list(blocks)
    for block in waiting:
        if block not in found:
            found[block] = replaced[block] if replaced and block in replaced else content_of(block)
            waiting += found[block].needs
    return found


def deep_checksum(blocks: Iterable[ID], replaced: Mapping[ID, Content] | None = None) -> int:
    """One checksum of the `influences` of these data-blocks, and of how they depend on each other."""
    found = influences(blocks, replaced)
    numbers = {block: number for number, block in enumerate(found)}
    total = 0
    for content in found.values():
        read = [found[block].custom.get(path) for block, path in content.drivers_read]
        total = checksum(content.checksum, [numbers[need] for need in content.needs], read, start=total)
    return total


def is_animated(*blocks: ID) -> bool:
    """Whether these data-blocks, or any that they depend on, can differ from frame to frame."""
    return any(content.moves for content in influences(blocks).values())


def content_of(block: ID) -> Content:
    return session.reading(("content", block.session_uid), lambda: read_content(block))


def read_content(block: Any, cued: Iterable[str] | None = None, *, data: ID | None = None) -> Content:
    """The block's content. `data` takes the place of an object's own.

    With `cued`, its actions and these data paths are left out: a stand-in that plays a clip sets them itself.
    """
    session.uses(block)
    reader = _Reader(block, cued)
    if isinstance(block, Object):
        _read_object(reader, block, data or block.data)
    else:
        READERS.get(block.id_type, _read_nothing)(reader, block)
    total = checksum(reader.values, start=reader.bulk)
    return Content(total, tuple(reader.needs), reader.moves, reader.custom_values, tuple(reader.drivers_read))


class _Reader:
    """Gathers the values of one data-block."""

    def __init__(self, block: Any, cued: Iterable[str] | None) -> None:
        self.values: list[Any] = []
        self.bulk = 0  # the checksum of its arrays
        self.needs: list[ID] = []
        self.moves = False
        self.custom_values: dict[str, Any] = {}
        self.drivers_read: list[tuple[ID, str]] = []
        self._seen: set[tuple[int, str]] = set()
        self._masked_names: set[str] = set()  # the settings that may be cued or keyed somewhere in the block
        self._cued = set(cued or ())
        self._keyed: dict[str, set[int]] = defaultdict(set)  # the animated indices of each data path
        animation = getattr(block, "animation_data", None)
        if animation:
            self._read_animation(animation, with_actions=cued is None)
        self._masked_names = {path.rpartition(".")[2] for path in (*self._cued, *self._keyed)}

    def _read_animation(self, animation: Any, *, with_actions: bool) -> None:
        tracks = animation.nla_tracks if with_actions else ()
        strips = [strip for track in tracks for strip in track.strips]
        players = [each for each in (animation, *strips) if with_actions and each.action]
        if players:
            self.named(animation, ("action", *LAYERING))
            self.values.append([(track.mute, track.is_solo, len(track.strips)) for track in tracks])
        for strip in strips:
            self.named(strip, STRIP)
            for curve in strip.fcurves:
                self.curve(curve)
            is_keyed = any(curve.keyframe_points for curve in strip.fcurves)
            self.values.append(strip.use_animated_influence and not is_keyed and strip.influence)
        curves = list(animation.drivers)
        for curve in curves:
            self.curve(curve)
            self.struct(curve.driver)
            targets = (target for variable in curve.driver.variables for target in variable.targets)
            self.drivers_read += [(each.id, each.data_path) for each in targets if each.id and each.data_path]
        for player in players:
            self.values.append(compat.slot_of(player))
            curves += compat.fcurves(player.action, compat.slot_of(player))
        for curve in curves:
            self._keyed[curve.data_path].add(curve.array_index)
        self.moves = bool(curves)

    def curve(self, curve: FCurve) -> None:
        self.values += (curve.data_path, curve.array_index, is_muted(curve), curve.extrapolation)
        self.bulk = keys_checksum(curve, self.bulk)
        for modifier in curve.modifiers:
            self.struct(modifier)

    def array(self, items: Any, name: str, width: int, dtype: Any = np.float32) -> None:
        values = np.empty(len(items) * width, dtype)
        items.foreach_get(name, values)
        self.bulk = checksum(values, start=self.bulk)

    def named(self, struct: Any, names: Iterable[str], path: str | None = None) -> None:
        """These settings of a struct, whose data path in the block may be known already."""
        for name in names:
            if name in self._masked_names:
                path = _path_of(struct) if path is None else path
                self.masked(f"{path}.{name}" if path else name, getattr(struct, name))
            else:
                self.value(getattr(struct, name))

    def custom(self, struct: Any, path: str = "") -> None:
        """A custom property counts only where a driver reads it."""
        for name, value in struct.items():
            own = _item_path(path, name)
            if own not in self._cued and own not in self._keyed:
                is_number = isinstance(value, float | int)
                self.custom_values[own] = value if is_number else getattr(value, "to_list", list)()

    def masked(self, path: str, value: Any) -> None:
        """The value, less the elements that are cued or keyed."""
        if path in self._cued:
            return
        if path not in self._keyed:
            self.value(value)
        elif hasattr(value, "__len__") and not isinstance(value, str):
            self.values.append([each for axis, each in enumerate(value) if axis not in self._keyed[path]])

    def value(self, value: Any) -> None:
        if value is None or isinstance(value, float | int | str):
            self.values.append(value)
        elif isinstance(value, ID):
            self.needs.append(value)
            self.values.append(value.id_type)
        elif isinstance(value, bpy.types.bpy_struct):
            self.struct(value)
        else:
            for each in sorted(value) if isinstance(value, set) else value:
                self.value(each)

    def struct(self, struct: Any, path: str | None = None) -> None:
        """All its settings, and those of the structs within it."""
        identity = (struct.as_pointer(), struct.bl_rna.identifier)
        if identity not in self._seen:
            self._seen.add(identity)
            self.values.append(struct.bl_rna.identifier)
            self.named(struct, _setting_names(struct), path)


def _item_path(path: str, name: str) -> str:
    return f'{path}["{bpy.utils.escape_identifier(name)}"]'


def _path_of(struct: Any) -> str:
    with suppress(ValueError):  # no path leads to it, so no F-curve does either
        return "" if isinstance(struct, ID) else str(struct.path_from_id())
    return "?"


def _setting_names(struct: Any) -> list[str]:
    inherited = (kind for kind in (bpy.types.ID, bpy.types.Node) if isinstance(struct, kind))
    skipped = {*FILE_PATHS, "name", "node", "animation_data"}.union(*map(_names_in, inherited))
    names = (each.identifier for each in struct.bl_rna.properties if _is_setting(each))
    return [name for name in names if name not in skipped]


def _is_setting(prop: Any) -> bool:
    if prop.identifier.startswith(COSMETIC) and prop.identifier != "show_viewport":
        return False
    if prop.type == "COLLECTION":
        return prop.identifier in LISTS
    return prop.type == "POINTER" or not prop.is_readonly


@cache
def _names_in(kind: Any) -> frozenset[str]:
    return frozenset(kind.bl_rna.properties.keys()) - {"mute", "inputs", "outputs"}


def _read_object(reader: _Reader, obj: Any, data: Any) -> None:
    reader.named(obj, (*OBJECT, *(PARENTING if obj.parent else ())))
    reader.value(data)
    reader.custom(obj)
    for constraint in obj.constraints:
        reader.struct(constraint)
    for bone in obj.pose.bones if obj.pose else ():
        path = bone.path_from_id()
        ik_settings = _ik_settings() if bone.is_in_ik_chain else ()
        reader.named(bone, (*TRANSFORM, "rotation_mode", *ik_settings), path)
        reader.custom(bone, path)
        for each in bone.constraints:
            reader.struct(each, _item_path(f"{path}.constraints", each.name))
    if obj.instance_type in ("VERTS", "FACES"):
        reader.value(obj.children)
    for modifier in obj.modifiers:
        _read_modifier(reader, modifier)
    if obj.modifiers and isinstance(data, Mesh):
        by_nodes = any(each.type in ("NODES", "DISPLACE") for each in obj.modifiers)
        weights = weights_checksum(data) if obj.vertex_groups else 0
        reader.values += (obj.vertex_groups.keys(), weights, by_nodes and _attributes_checksum(data))


@cache
def _ik_settings() -> tuple[str, ...]:
    return tuple(each.identifier for each in bpy.types.PoseBone.bl_rna.properties if "ik_" in each.identifier)


def cache_path(modifier: MeshCacheModifier) -> Path:
    return Path(bpy.path.abspath(modifier.filepath, library=modifier.id_data.library))


def _read_modifier(reader: _Reader, modifier: Any) -> None:
    reader.struct(modifier)
    reader.moves |= modifier.show_viewport and modifier.type in TIMED
    if modifier.type == "NODES" and not hasattr(modifier, "properties"):  # before Blender 5.2
        for name, value in modifier.items():
            reader.masked(_item_path(modifier.path_from_id(), name), value)
    elif modifier.type == "MESH_CACHE":
        file = cache_path(modifier)
        reader.values.append(file.is_file() and (file.name, file.stat().st_size))
    elif modifier.type in SIMULATIONS:
        session.watches(session.CONTENTS)
        forces = (each for each in bpy.data.objects if each.field and each.field.type != "NONE")
        colliders = (each for each in bpy.data.objects if any(m.type == "COLLISION" for m in each.modifiers))
        reader.value([modifier.point_cache.is_baked, *((each, each.field) for each in forces), *colliders])


def weights_checksum(mesh: Any) -> int:
    """Of the weights of an even sample of the vertices. Python can only read them one at a time."""

    def read() -> int:
        session.uses(mesh)
        vertices = mesh.vertices
        sample = (vertices[index] for index in range(0, len(vertices), len(vertices) // WEIGHT_SAMPLES + 1))
        return checksum(np.array([(each.group, each.weight) for vertex in sample for each in vertex.groups]))

    return session.reading(("weights", mesh.session_uid), read)


def _attributes_checksum(mesh: Any) -> int:
    def read() -> int:
        session.uses(mesh)
        reader = _Reader(None, None)
        for attribute in (each for each in mesh.attributes if not each.is_internal and len(each.data)):
            value = attribute.data[0].bl_rna.properties[1]  # the first is `rna_type`
            if dtype := ATTRIBUTE_FIELDS.get(value.type):
                reader.array(attribute.data, value.identifier, max(value.array_length, 1), dtype)
        return reader.bulk

    return session.reading(("attributes", mesh.session_uid), read)


def _read_action(reader: _Reader, action: Action) -> None:
    reader.values.append(action.use_frame_range and action.frame_range[:])
    for slot in compat.slots(action):
        reader.values.append(slot)
        for curve in compat.fcurves(action, slot):
            reader.curve(curve)


def _read_armature(reader: _Reader, armature: Any) -> None:
    reader.custom(armature)
    reader.array(armature.bones, "matrix_local", 16)
    for bone in armature.bones:
        reader.named(bone, BONE)
        reader.values.append(bone.parent and bone.parent.name)


def _read_mesh(reader: _Reader, mesh: Any) -> None:
    reader.value(mesh.shape_keys)
    if mesh.is_editmode:
        edited = bmesh.from_edit_mesh(mesh)
        edited.verts.index_update()
        points = np.array([vertex.co[:] for vertex in edited.verts], np.float32)
        reader.bulk = checksum(points, start=reader.bulk)
        corners = np.array([vertex.index for face in edited.faces for vertex in face.verts], np.int32)
        reader.bulk = checksum(corners, start=reader.bulk)
        return
    if mesh.vertices:
        reader.array(mesh.attributes["position"].data, "vector", 3)
    if mesh.loops:
        reader.array(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)


def _read_shape_keys(reader: _Reader, keys: Any) -> None:
    reader.named(keys, ("use_relative", "eval_time"))
    for key in keys.key_blocks:
        reader.named(key, SHAPE_KEY, _item_path("key_blocks", key.name))
        reader.values += (key.name, key.relative_key.name)
        if len(key.points):
            reader.array(key.points, "co", 3)
        else:  # a curve's
            reader.value([point.co for point in key.data])


def _read_curve(reader: _Reader, curve: Any) -> None:
    unrelated = ("texspace", "restride", "cycles")
    reader.named(curve, (name for name in _setting_names(curve) if not name.startswith(unrelated)))
    for spline in curve.splines:
        reader.named(spline, SPLINE)
        reader.array(spline.points, "co", 4)
        for points, name in product((spline.points, spline.bezier_points), ("tilt", "radius")):
            reader.array(points, name, 1)
        for part in ("handle_left", "co", "handle_right"):
            reader.array(spline.bezier_points, part, 3)


def _read_lattice(reader: _Reader, lattice: Any) -> None:
    reader.named(lattice, ("shape_keys", *(f"interpolation_type_{axis}" for axis in "uvw")))
    reader.array(lattice.points, "co_deform", 3)


def _read_node_tree(reader: _Reader, tree: Any) -> None:
    for node in tree.nodes:
        reader.struct(node)
    for link in tree.links:
        ends = [(each.node.name, each.identifier) for each in (link.from_socket, link.to_socket)]
        reader.values += (ends, link.is_muted)


def _read_collection(reader: _Reader, collection: Collection) -> None:
    reader.value([collection.instance_offset, *collection.objects, *collection.children])


def _read_nothing(_reader: _Reader, _block: ID) -> None:
    """Materials, lights and the like move nothing."""


READERS: dict[str, Callable[[_Reader, Any], None]] = {
    "ACTION": _read_action,
    "ARMATURE": _read_armature,
    "CACHEFILE": _Reader.struct,
    "COLLECTION": _read_collection,
    "CURVE": _read_curve,
    "KEY": _read_shape_keys,
    "LATTICE": _read_lattice,
    "MESH": _read_mesh,
    "NODETREE": _read_node_tree,
    "SCENE": _Reader.custom,
    "TEXTURE": _Reader.struct,
}
