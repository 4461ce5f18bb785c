"""Mesh data as arrays, and back."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Flags, Floats
from ...core.bodies.surface.faces import Faces
from ...core.errors import RestrideError
from ..blocks.evaluation import positions, transformed
from ..staging import made


def set_positions(mesh: Any, points: Floats) -> None:
    mesh.attributes["position"].data.foreach_set("vector", np.ascontiguousarray(points, np.float32).ravel())
    mesh.update()


def faces_of(mesh: Any) -> Faces:
    corners, starts = np.empty(len(mesh.loops), np.int32), np.empty(len(mesh.polygons), np.int32)
    if len(corners):
        mesh.attributes[".corner_vert"].data.foreach_get("value", corners)
    mesh.polygons.foreach_get("loop_start", starts)
    return Faces(len(mesh.vertices), corners, np.diff(starts, append=len(corners)))


def world_shape(shown: Any) -> tuple[Floats, Faces]:
    """An evaluated object's (vertices, 3) in the world, and its faces."""
    return transformed(shown.matrix_world, positions(shown.data)), faces_of(shown.data)


def check_frame(what: str, points: Floats, faces: Faces, wanted: Faces, model: str) -> None:
    """`what` names the frame, and `model` what it has to match."""
    if difference := wanted.difference(faces):
        raise RestrideError(
            f"{what} {difference}, unlike {model}. All frames must be one mesh, with the same faces: "
            "track or re-mesh the sequence first."
        )
    if not np.isfinite(points).all():
        raise RestrideError(f"{what} has a vertex that is not a number. Repair or leave out that frame.")


def new_mesh(name: str, points: Floats, faces: Faces) -> Mesh:
    mesh: Any = made(bpy.data.meshes.new(name))
    mesh.vertices.add(len(points))
    mesh.loops.add(len(faces.corners))
    mesh.polygons.add(len(faces.sizes))
    mesh.loops.foreach_set("vertex_index", faces.corners.astype(np.int32))
    mesh.polygons.foreach_set("loop_start", faces.starts.astype(np.int32))
    mesh.update(calc_edges=True)
    set_positions(mesh, points)
    return mesh


def frozen(name: str, shown: Any, graph: Any) -> Mesh:
    """A new mesh with an evaluated object's faces, UVs, materials and attributes, and no shape keys."""
    mesh = made(bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph))
    mesh.name = name
    for index, slot in enumerate(shown.material_slots):
        if slot.link == "OBJECT" and index < len(mesh.materials):
            mesh.materials[index] = slot.material and slot.material.original
    for key in list(mesh.keys()):
        del mesh[key]
    return mesh


def group_members(obj: Object, mesh: Any, name: str) -> Flags:
    """(vertices,): those with a weight of a half or more in the object's group."""
    group: Any = obj.vertex_groups.get(name)
    if group is None:
        raise RestrideError(f"'{obj.name}' has no vertex group '{name}'. Choose another to ignore, or none.")
    return np.array(
        [any(g.group == group.index and g.weight >= 0.5 for g in v.groups) for v in mesh.vertices]
    )


def new_object(name: str, mesh: Mesh) -> Object:
    """Not in any scene until it is complete, so that Blender does not evaluate it after every key."""
    mesh.name = name
    return made(bpy.data.objects.new(name, mesh))
