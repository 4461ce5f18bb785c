"""Mesh data as arrays, and back."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.arrays import Flags, Floats
from ...core.bodies.surface.faces import Faces
from ...core.errors import RestrideError
from ..blocks.evaluation import Evaluated, Subtyped, positions, set_floats, transformed
from ..staging import made


class MeshFrame(NamedTuple):
    points: Floats  # (vertices, 3)
    faces: Faces


def set_positions(mesh: Mesh, points: Floats) -> None:
    position: Subtyped = mesh.attributes["position"]
    set_floats(position.data, "vector", points)
    mesh.update()


def faces_of(mesh: Mesh) -> Faces:
    corners, starts = np.empty(len(mesh.loops), np.int32), np.empty(len(mesh.polygons), np.int32)
    if len(corners):
        attribute: Subtyped = mesh.attributes[".corner_vert"]
        attribute.data.foreach_get("value", corners)
    mesh.polygons.foreach_get("loop_start", starts)
    return Faces(len(mesh.vertices), corners, np.diff(starts, append=len(corners)))


def world_frame(shown: Evaluated) -> MeshFrame:
    return MeshFrame(transformed(shown.obj.matrix_world, positions(shown.obj.data)), faces_of(shown.obj.data))


def checked_points(what: str, frame: MeshFrame, wanted: Faces, model: str) -> Floats:
    """The frame's points, if it has the `wanted` faces. A refusal calls the two `what` and `model`."""
    if difference := wanted.difference(frame.faces):
        raise RestrideError(
            f"{what} {difference}, unlike {model}. All frames must be one mesh, with the same faces: "
            "track or re-mesh the sequence first."
        )
    if not np.isfinite(frame.points).all():
        raise RestrideError(f"{what} has a vertex that is not a number. Repair or leave out that frame.")
    return frame.points


def new_mesh(name: str, points: Floats, faces: Faces) -> Mesh:
    mesh = made(bpy.data.meshes.new(name))
    mesh.vertices.add(len(points))
    mesh.loops.add(len(faces.corners))
    mesh.polygons.add(len(faces.sizes))
    mesh.loops.foreach_set("vertex_index", faces.corners.astype(np.int32))
    mesh.polygons.foreach_set("loop_start", faces.starts.astype(np.int32))
    mesh.update(calc_edges=True)
    set_positions(mesh, points)
    return mesh


def static_copy(name: str, shown: Evaluated, *, for_world_points: bool = True) -> Object:
    """A new object with an evaluated one's faces, UVs, materials and attributes, and no shape keys."""
    obj, depsgraph = shown
    mesh = made(bpy.data.meshes.new_from_object(obj, preserve_all_data_layers=True, depsgraph=depsgraph))
    for index, slot in enumerate(obj.material_slots):
        if slot.link == "OBJECT" and index < len(mesh.materials):
            mesh.materials[index] = slot.material and slot.material.original
    for key in list(mesh.keys()):
        del mesh[key]
    if for_world_points and obj.matrix_world.is_negative:  # a mirrored object's points turn it inside out
        mesh.flip_normals()
    return new_object(name, mesh)


def group_members(obj: Object, mesh: Mesh, name: str) -> Flags:
    """(vertices,): those with a weight of a half or more in the object's group."""
    index = obj.vertex_groups.find(name)
    if index < 0:
        raise RestrideError(f"'{obj.name}' has no vertex group '{name}'. Choose another to ignore, or none.")
    return np.array([any(g.group == index and g.weight >= 0.5 for g in v.groups) for v in mesh.vertices])


def new_object(name: str, mesh: Mesh) -> Object:
    """An object in no scene yet, so that Blender does not evaluate it after every new shape key."""
    mesh.name = name
    return made(bpy.data.objects.new(name, mesh))
