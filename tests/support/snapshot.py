"""The state of the open file, to show that a job left it as it was."""

import hashlib
from contextlib import contextmanager

import bpy
import numpy as np

_INTERFACE = {"window_managers", "screens", "workspaces", "all_ids"}
# Counters, caches, second views of data that is read elsewhere, and render settings that warn when read.
_IGNORED = {
    "rna_type", "original", "preview", "session_uid", "tag", "depsgraph", "tool_settings", "is_evaluated",
    "loop_triangles", "loop_triangle_polygons", "vertex_normals", "polygon_normals", "corner_normals",
    "pixels", "bound_box", "dimensions", "texspace_location", "texspace_size",
    "wireframe_color_type", "denoiser", "linear_colorspace_settings",
    "uv_layers", "uv_layer_clone", "uv_layer_stencil", "storage_type", "use_nodes",
}  # fmt: skip
_BULK = (
    "Keyframe", "MeshVertex", "MeshEdge", "MeshLoop", "MeshPolygon", "MeshUVLoop", "ShapeKeyPoint",
    "AttributeValue",
)  # fmt: skip
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool, "ENUM": np.int32}


def snapshot():
    """{path: value} for every data-block, with its keys, poses, settings and custom properties.

    The mode, the selection and the current frame are in it too. Long arrays appear as digests.
    """
    layer = bpy.context.view_layer
    layer.update()
    state = {"mode": bpy.context.mode, "selected": sorted(obj.name for obj in layer.objects.selected)}
    for kind in bpy.data.bl_rna.properties:
        if kind.type == "COLLECTION" and kind.identifier not in _INTERFACE:
            for block in getattr(bpy.data, kind.identifier):
                _record(block, f"{kind.identifier}[{block.name!r}]", state, set())
    return state


def differences(before, after):
    """One line for each thing that differs between two snapshots, shortest path first."""
    paths = [path for path in before | after if before.get(path, ...) != after.get(path, ...)]
    paths.sort(key=len)
    return [f"{path}: {before.get(path, 'absent')} -> {after.get(path, 'absent')}" for path in paths]


@contextmanager
def unchanged():
    """Assert that the block leaves the file as it was: `with unchanged(), pytest.raises(...):`."""
    before = snapshot()
    yield
    changes = differences(before, snapshot())
    if changes:
        raise AssertionError("\n".join([f"The file changed in {len(changes)} places:", *changes[:20]]))


def _record(struct, path, state, seen):
    identity = (struct.as_pointer(), struct.bl_rna.identifier)
    if identity in seen:
        state[path] = getattr(struct, "name", "seen")
        return
    seen.add(identity)
    for field in struct.bl_rna.properties:
        name = field.identifier
        if name in _IGNORED:
            continue
        value, where = getattr(struct, name), f"{path}.{name}"
        if field.type == "COLLECTION":
            _record_collection(field, value, where, state, seen)
        elif field.type == "POINTER":
            _record_pointer(value, where, state, seen)
        else:
            state[where] = _plain(value)
    if isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.Bone | bpy.types.PropertyGroup):
        for name, value in struct.items():
            if name not in struct.bl_rna.properties:  # reading a registered group creates its storage
                state[f"{path}[{name!r}]"] = _plain(value)


def _record_pointer(value, path, state, seen):
    if value is None or (isinstance(value, bpy.types.ID) and not value.is_embedded_data):
        state[path] = _plain(value)
    else:
        _record(value, path, state, seen)


def _record_collection(field, items, path, state, seen):
    state[path] = f"{len(items)} items"
    if field.srna and "active" in field.srna.properties:
        state[f"{path}.active"] = getattr(items.active, "name", None)
    if len(items) and items[0].bl_rna.identifier.endswith(_BULK):
        for column in items[0].bl_rna.properties:
            # A face's corners vary in number, and are in the loops as well.
            if column.type in _NUMBERS and (field.identifier, column.identifier) != ("polygons", "vertices"):
                values = np.empty(
                    len(items) * max(1, getattr(column, "array_length", 1)), _NUMBERS[column.type]
                )
                items.foreach_get(column.identifier, values)
                state[f"{path}[:].{column.identifier}"] = _digest(values.tobytes())
    else:
        for index, item in enumerate(items):
            _record_pointer(item, f"{path}[{index}]", state, seen)


def _plain(value):
    """A value as text, which stays valid after an undo and finds NaN equal to itself."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if hasattr(value, "items"):
        text = repr({name: _plain(item) for name, item in value.items()})
    elif isinstance(value, set):
        text = repr(sorted(value))
    elif hasattr(value, "__len__") and not isinstance(value, str | bytes):
        text = f"({', '.join(map(_plain, value.to_list() if hasattr(value, 'to_list') else value))})"
    else:
        text = repr(value)
    return text if len(text) < 100 else _digest(text.encode())


def _digest(content):
    return f"#{hashlib.sha256(content).hexdigest()[:12]}"
