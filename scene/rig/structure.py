"""An armature's bones and the meshes that they move."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.bodies.skeleton.rig import Rig
from ...core.errors import RestrideError
from .. import session
from ..blocks.checksums import Content, checksum, content_of, deep_checksum, read_content, weights_checksum
from ..blocks.evaluation import exists, positions
from ..blocks.keys import NEUTRAL
from ..blocks.playing import unanimated_values
from .channels import standing_of
from .placing import ancestors, basis_matrices, standing_place

SKIN_SAMPLES = 3000  # vertices per mesh; as many again are taken from its lowest part
POINTS_PER_BONE = 300  # the most that are kept of its skin
LEAST_WEIGHT = 0.02  # a bone with no greater weight on any vertex does not count as deforming


def matrices_of(bones: Any, name: str) -> Floats:
    """(bones, 4, 4). Blender hands matrices over column by column."""
    values = np.empty(16 * len(bones), np.float32)
    bones.foreach_get(name, values)
    return values.reshape(-1, 4, 4).transpose(0, 2, 1)


def rest_matrices(obj: Object) -> Floats:
    """(bones, 4, 4) in armature space, in the order of `pose.bones`."""
    order = [obj.data.bones.find(bone.name) for bone in obj.pose.bones]
    return matrices_of(obj.data.bones, "matrix_local")[order].astype(float)


def rest_extent(obj: Object) -> float:
    """The longest side of the box around the bones' heads at rest, in armature space."""
    return float(np.ptp(rest_matrices(obj)[:, :3, 3], axis=0).max())


def parents_of(obj: Object) -> Any:
    """(bones,): the index of each pose bone's parent, or -1."""
    index = {bone.name: number for number, bone in enumerate(obj.pose.bones)}
    return np.array([index[bone.parent.name] if bone.parent else -1 for bone in obj.pose.bones])


def inherits_all(bone: Any) -> bool:
    """Whether a bone's pose is simply its parent's, its rest offset and its keys, multiplied."""
    inherits = not bone.parent or (bone.use_inherit_rotation and bone.inherit_scale == "FULL")
    return bool(inherits and bone.use_local_location)


def moved_meshes(obj: Object) -> list[Object]:
    """The rig's skins, and the meshes that hang from its bones."""

    def is_moved(mesh: Any) -> bool:
        deformed = any(each.type == "ARMATURE" and each.object == obj for each in mesh.modifiers)
        return deformed or (mesh.parent == obj and mesh.parent_type in ("BONE", "ARMATURE"))

    def read() -> list[Object]:
        session.watches(session.CONTENTS)
        session.uses(obj)
        users: Any = bpy.data.user_map(subset=[obj], value_types={"OBJECT"})[obj]
        meshes = [each for each in users if each.type == "MESH" and not session.is_scratch(each)]
        meshes = [each for each in meshes if is_moved(each) and exists(each)]
        for mesh in meshes:
            session.uses(mesh)
        return sorted(meshes, key=lambda mesh: (content_of(mesh.data).checksum, mesh.name))

    return session.reading(("moved meshes", obj.session_uid), read)


def rest_offset(obj: Object, mesh: Object) -> Floats:
    """(4, 4) from a mesh's space to its armature's, with nothing animated and the bones at rest."""
    shared = set(ancestors(obj)) & set(ancestors(mesh))
    ours, theirs = (
        _product([each for each in ancestors(one) if each not in shared], obj) for one in (obj, mesh)
    )
    constraints: Any = mesh.constraints
    for each in constraints:  # which may stand in for parenting
        if each.type in ("CHILD_OF", "COPY_TRANSFORMS") and each.target == obj and not each.subtarget:
            return np.array(each.inverse_matrix) @ theirs if each.type == "CHILD_OF" else np.eye(4)
    return np.linalg.pinv(ours) @ theirs


def _product(line: list[Object], rig: Object) -> Floats:
    """Of the local matrices of an object and some of its ancestors."""
    product = np.eye(4)
    for each in line:
        values = {name: tuple(getattr(each, name)) for name in NEUTRAL}
        values |= unanimated_values(each, NEUTRAL.__contains__)
        local = basis_matrices(each, values)[0]
        if each.parent:
            local = np.array(each.matrix_parent_inverse) @ local
        bone = (
            rig.data.bones.get(each.parent_bone) if (each.parent, each.parent_type) == (rig, "BONE") else None
        )
        if bone and not bone.use_relative_parent:
            local = np.array(bone.matrix_local @ Matrix.Translation((0, bone.length, 0))) @ local
        product = local @ product
    return product


def carrying_bone(obj: Object, carried: Object) -> str:
    """The rig's bone that an object hangs from, by its parents or their constraints; "" if none."""
    for each in ancestors(carried):
        holders = [(each.parent, each.parent_bone if each.parent_type == "BONE" else "")]
        holders += [(getattr(own, "target", None), getattr(own, "subtarget", "")) for own in each.constraints]
        for holder, bone in holders:
            if holder == obj and bone in obj.pose.bones:
                return str(bone)
    return ""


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


def cued_content(obj: Object) -> Content:
    """The armature object apart from what it plays."""
    return session.reading(("cued", obj.session_uid), lambda: read_content(obj, standing_of(obj).values))


def structure_checksum(obj: Object) -> int:
    """Changes when the same action would move the bones or the skin differently."""
    if not obj.pose or not obj.pose.bones:
        raise RestrideError(f"Armature '{obj.name}' has no bones.")

    def read() -> int:
        skins = [
            (
                content_of(mesh.data).checksum,
                weights_checksum(mesh.data),
                mesh.vertex_groups.keys(),
                mesh.parent_type == "BONE" and mesh.parent_bone,
                (rest_offset(obj, mesh).round(4) + 0).tolist(),
            )
            for mesh in moved_meshes(obj)
        ]
        return checksum(deep_checksum([obj], {obj: cued_content(obj)}), skins)

    return session.reading(("structure", obj.session_uid), read)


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
    """Of a sample of the vertices: the (points,) bone that moves each most, its (points, 3) place in that
    bone's space, and all the bones that have weight on any.
    """
    vertices = mesh.data.vertices
    in_armature = np.column_stack([positions(mesh.data), np.ones(len(vertices))]) @ rest_offset(obj, mesh).T
    heights = in_armature @ standing_place(obj, standing_of(obj))[2]
    lowest = np.argsort(heights, kind="stable")[: len(vertices) // 10]
    everywhere = np.arange(0, len(vertices), len(vertices) // SKIN_SAMPLES + 1)
    sample = np.union1d(everywhere, lowest[:: len(lowest) // SKIN_SAMPLES + 1])
    if mesh.parent == obj and mesh.parent_type == "BONE" and mesh.parent_bone in names:
        bone = names.index(mesh.parent_bone)
        into_bone = np.linalg.inv(rest_matrices(obj)[bone])
        return np.full(len(sample), bone), (in_armature[sample] @ into_bone.T)[:, :3], [bone]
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
        used.update(bone for weight, bone in pulls if weight > LEAST_WEIGHT)
        if pulls and max(pulls)[0] > 0:
            owners[row] = max(pulls)[1]
    sample, owners = sample[owners >= 0], owners[owners >= 0]
    local = np.einsum("vij,vj->vi", np.linalg.inv(rest_matrices(obj))[owners], in_armature[sample])
    return owners, local[:, :3], sorted(used)
