"""An armature for a tree of objects: a bone for each, which carries a copy of it.

An object's world matrix is its bone's times a constant *offset*. The offset holds the object's scale at
rest, which a bone cannot have, and the turn that lets the bone point along the object.
"""

from collections import Counter

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Floats
from ....core.formats.bvh import unique_bone_name
from ....core.maths.rotations import from_axes, norm
from ...blocks.evaluation import point_at_copies, positions
from ...blocks.keys import NEUTRAL
from ...properties.rows import store
from ...staging import link, made
from ..building import new_armature
from .finding import Tree, plain_name

PART, OFFSET = "restride_part", "restride_offset"  # custom properties of the bones
SHORTEST_BONE = 0.05  # of the extent of the tree's origins
EVEN = 1e-4  # the share by which the axes of an even scale may differ
NO_SCALE = 1e-9


def part_names(tree: Tree) -> list[str]:
    """A name for each object that is the same in every import of its file, whatever names were taken."""
    seen, names = Counter[str](), {}
    for obj in sorted(tree.objects, key=lambda obj: obj.session_uid):  # the order in which they were made
        name = plain_name(obj.name)
        names[obj] = f"{name} {seen[name]}"
        seen[name] += 1
    return [names[obj] for obj in tree.objects]


def origin_of(tree: Tree, rest: Floats) -> Floats:
    """(3,): the point at height zero under the tops of the tree, from its (objects, 4, 4) at rest."""
    tops = [obj.parent is None for obj in tree.objects]
    return rest[tops, :3, 3].mean(axis=0) * [1, 1, 0]


def rig_tree(tree: Tree, rest: Floats) -> tuple[Object, dict[Object, Object]]:
    """A new armature, and the copies that it carries, by their originals. `rest` is (objects, 4, 4)."""
    objects, origin = tree.objects, origin_of(tree, rest)
    numbers = {obj: number for number, obj in enumerate(objects)}
    parents = np.array([numbers.get(obj.parent, -1) for obj in objects])
    shortest = SHORTEST_BONE * (np.ptp(rest[:, :3, 3], axis=0).max() or 1)
    offsets, lengths = np.tile(np.eye(4), (len(objects), 1, 1)), np.empty(len(objects))
    for number, obj in enumerate(objects):
        children = np.flatnonzero(parents == number)
        scale = _rest_scale(rest[number], [objects[child] for child in children])
        reach = scale * _reach(obj, rest[number], rest[children, :3, 3])
        lengths[number] = max(np.abs(reach).max(), shortest)
        upwards = rest[number, 2, :3] / scale
        offsets[number, :3, :3] = _pointing(reach if lengths[number] > shortest else upwards).T * scale

    bones = rest @ np.linalg.inv(offsets)
    axes = from_axes(bones[:, :3, 0], bones[:, :3, 1])
    bones[:, :3, :3] = np.where(np.linalg.det(axes)[:, None, None] > 0.5, axes, np.eye(3))
    bones[:, :3, 3] -= origin
    names = _bone_names(objects)
    rig = new_armature(f"{tree.name} Rig", names, parents, bones, lengths)
    rig.location, rig.data.display_type = origin.tolist(), "STICK"
    copies = {}
    for obj, name, part, offset in zip(objects, names, part_names(tree), offsets, strict=True):
        bone = rig.data.bones[name]
        bone[PART], bone[OFFSET] = part, offset.ravel()
        if obj.data or obj.instance_collection:
            copies[obj] = _carried_copy(obj, rig, name, offset)
    for copy in copies.values():
        point_at_copies(copy, copies)
    return rig, copies


def _rest_scale(matrix: Floats, children: list[Object]) -> Floats:
    """(3,): what goes into the offset. An uneven scale that shears a child has to stay on the bone."""
    scale = norm(matrix[:3, :3].T) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
    if np.abs(scale).min() < NO_SCALE:
        return np.ones(3)
    for child in children:
        stretches = np.linalg.svd(scale[:, None] * np.array(child.matrix_parent_inverse)[:3, :3])[1]
        if np.ptp(stretches) > EVEN * stretches[0]:
            return np.full(3, np.cbrt(scale.prod()))
    return scale


def _reach(obj: Object, matrix: Floats, children: Floats) -> Floats:
    """(3,) in the object's space: the far end of its mesh, or the middle of its children's origins."""
    if obj.type == "MESH" and len(points := positions(obj.data)):
        return points.min(axis=0) + points.max(axis=0)
    if not len(children):
        return np.zeros(3)
    return np.linalg.pinv(matrix[:3, :3]) @ (children.mean(axis=0) - matrix[:3, 3])


def _pointing(direction: Floats) -> Floats:
    """(3, 3): the quarter turns that take Y to the axis that is nearest to `direction`."""
    axis = int(np.abs(direction).argmax())
    return from_axes(np.eye(3)[int(axis == 0)], np.eye(3)[axis] * (-1 if direction[axis] < 0 else 1))


def _bone_names(objects: list[Object]) -> list[str]:
    """Each object's, without a number that is there only because the name was taken."""
    counts, names = Counter(plain_name(obj.name) for obj in objects), list[str]()
    for obj in objects:
        plain = plain_name(obj.name)
        names.append(unique_bone_name(plain if counts[plain] == 1 else obj.name, names))
    return names


def _carried_copy(obj: Object, rig: Object, bone: str, offset: Floats) -> Object:
    """It shares its data, unless that has shape keys, which clips animate."""
    copy: Object = made(obj.copy())
    if getattr(obj.data, "shape_keys", None):
        copy.data = made(obj.data.copy())
    copy.animation_data_clear()
    copy.constraints.clear()
    store(copy, **{f"delta_{name}": value for name, value in NEUTRAL.items() if "axis" not in name})
    copy.parent, copy.parent_type, copy.parent_bone = rig, "BONE", bone
    # A bone carries its children at its tail.
    copy.matrix_parent_inverse = Matrix.Translation((0, -rig.data.bones[bone].length, 0))
    copy.matrix_basis = Matrix(offset.tolist())
    link(copy)
    return copy
