"""An armature's bones and the meshes that they move."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.errors import RestrideError
from ...core.skeleton.rig import Rig
from .. import compat
from ..keys import checksum, fingerprint, plain_values

SKIN_SAMPLES = 3000  # vertices per mesh; as many again are taken from its lowest part
POINTS_PER_BONE = 300


def matrices_of(bones: Any, name: str) -> Floats:
    """(bones, 4, 4). Blender hands matrices over column by column."""
    values = np.empty(16 * len(bones), np.float32)
    bones.foreach_get(name, values)
    return values.reshape(-1, 4, 4).transpose(0, 2, 1)


def rest_matrices(obj: Object) -> Floats:
    """(bones, 4, 4) in armature space, in the order of `pose.bones`."""
    return matrices_of(obj.data.bones, "matrix_local")[
        [obj.data.bones.find(bone.name) for bone in obj.pose.bones]
    ].astype(float)


def parents_of(obj: Object) -> Any:
    index = {bone.name: number for number, bone in enumerate(obj.pose.bones)}
    return np.array([index[bone.parent.name] if bone.parent else -1 for bone in obj.pose.bones])


def moved_meshes(obj: Object) -> list[Object]:
    return [
        mesh
        for mesh in bpy.data.objects
        if mesh.type == "MESH"
        and mesh.users_collection
        and (
            (mesh.parent == obj and mesh.parent_type in ("BONE", "ARMATURE"))
            or any(
                each.type == "ARMATURE" and getattr(each, "object", None) == obj for each in mesh.modifiers
            )
        )
    ]


def driver_owners(obj: Object) -> set[str]:
    """The data paths of the bones and constraints that have a driver on one of their own settings."""
    paths = (curve.data_path for curve in (obj.animation_data.drivers if obj.animation_data else ()))
    return {path.rpartition(".")[0] for path in paths if "bbone" not in path.rpartition(".")[2]}


def active_constraints(bone: Any, drivers: set[str]) -> list[Any]:
    """One whose influence has a driver may act at any time."""
    return [
        each
        for each in bone.constraints
        if each.enabled and (each.influence > 0 or each.path_from_id() in drivers)
    ]


def structure_checksum(obj: Object, animated: frozenset[str]) -> int:
    """Changes when the same action would move the bones differently."""
    if not obj.pose or not obj.pose.bones:
        raise RestrideError(f"Armature '{obj.name}' has no bones.")
    bones = [
        (
            (
                bone.name,
                bone.parent and bone.parent.name,
                bone.bone.length,
                bone.bone.use_deform,
                bone.rotation_mode,
            ),
            (
                bone.bone.use_connect,
                bone.bone.use_inherit_rotation,
                bone.bone.inherit_scale,
                bone.bone.use_local_location,
            ),
            [(each.name, each.enabled, getattr(each, "subtarget", "")) for each in bone.constraints],
        )
        for bone in obj.pose.bones
    ]
    meshes = [
        (mesh.session_uid, len(mesh.data.vertices), len(mesh.vertex_groups)) for mesh in moved_meshes(obj)
    ]
    drivers = fingerprint(obj.animation_data.drivers) if obj.animation_data else 0
    holders = [plain_values(each) for each in obj.constraints]
    holders += [
        (key, value)
        for bone in obj.pose.bones
        for key, value in bone.items()
        if isinstance(value, float | int)
        and f'{bone.path_from_id()}["{bpy.utils.escape_identifier(key)}"]' not in animated
    ]
    above = obj.parent.animation_data.action if obj.parent and obj.parent.animation_data else None
    return checksum(
        bones, meshes, drivers, holders, above and fingerprint(compat.fcurves(above)), rest_matrices(obj)
    )


def read_rig(obj: Object) -> Rig:
    bones = obj.pose.bones
    names = tuple(bone.name for bone in bones)
    could_deform = np.array([bone.bone.use_deform for bone in bones])
    owners, points, weighted = [np.zeros(0, int)], [np.zeros((0, 3))], np.zeros(len(bones), bool)
    for mesh in moved_meshes(obj):
        own, local, used = _skin(obj, mesh, names, could_deform)
        owners.append(own)
        points.append(local)
        weighted[used] = True
    owner, point = np.concatenate(owners), np.concatenate(points)
    skin = (point[owner == bone] for bone in range(len(bones)))
    drivers = driver_owners(obj)
    return Rig(
        names=names,
        parents=parents_of(obj),
        lengths=np.array([bone.bone.length for bone in bones]),
        deforms=next(flags for flags in (weighted, could_deform, np.ones(len(bones), bool)) if flags.any()),
        driven=np.array([bool(bone.constraints) or bone.path_from_id() in drivers for bone in bones]),
        skin=tuple(each[:: len(each) // POINTS_PER_BONE + 1] for each in skin),
        rest=rest_matrices(obj),
    )


def _skin(
    obj: Object, mesh: Object, names: tuple[str, ...], could_deform: Any
) -> tuple[Any, Floats, list[int]]:
    """For a sample of vertices, the bone that moves each most and its place in that bone's space; all bones
    used.
    """
    vertices = mesh.data.vertices
    points = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", points)
    world = np.column_stack([points.reshape(-1, 3), np.ones(len(vertices))]) @ np.array(mesh.matrix_world).T
    in_armature = world @ np.linalg.pinv(np.array(obj.matrix_world)).T
    lowest = np.argsort(world[:, 2], kind="stable")[: len(world) // 10]
    sample = np.union1d(*(each[:: len(each) // SKIN_SAMPLES + 1] for each in (np.arange(len(world)), lowest)))
    if mesh.parent == obj and mesh.parent_type == "BONE" and mesh.parent_bone in names:
        bone = names.index(mesh.parent_bone)
        posed = np.linalg.pinv(np.array(obj.pose.bones[bone].matrix))
        return np.full(len(sample), bone), (in_armature[sample] @ posed.T)[:, :3], [bone]
    bone_of = {
        group.index: names.index(group.name)
        for group in mesh.vertex_groups
        if group.name in names and could_deform[names.index(group.name)]
    }
    owners, used = np.full(len(sample), -1), set[int]()
    for row, vertex in enumerate(sample.tolist()):
        pulls = [
            (each.weight, bone_of[each.group]) for each in vertices[vertex].groups if each.group in bone_of
        ]
        used.update(bone for weight, bone in pulls if weight > 0.02)
        if pulls and max(pulls)[0] > 0:
            owners[row] = max(pulls)[1]
    sample, owners = sample[owners >= 0], owners[owners >= 0]
    local = np.einsum("vij,vj->vi", np.linalg.inv(rest_matrices(obj))[owners], in_armature[sample])
    return owners, local[:, :3], sorted(used)
