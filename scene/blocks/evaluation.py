"""Objects as the user sees them, also those that are disabled, excluded or in another scene."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Mesh, Object, Scene, bpy_prop_collection
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import RestrideError
from .. import session
from ..staging import Block, remove, scratch
from . import compat
from .checksums import TRANSFORM, influences, is_animated
from .playing import unanimated_values

Subtyped = Any  # a modifier, attribute or editor: the stubs give only its base class


class Evaluated(NamedTuple):
    obj: Object
    depsgraph: Depsgraph


@dataclass(frozen=True)
class ScratchScene:
    """Stand-ins for some objects, in a scene of their own.

    Stepping through it leaves the user's frame and poses alone, and evaluates nothing that hangs from them.
    """

    scene: Scene
    stand_ins: dict[Object, Object]  # by their originals
    blocks: list[ID]  # all that goes with the scene

    def own(self, block: Block) -> Block:
        """Remove this data-block with the scene."""
        self.blocks.append(scratch(block))
        return block

    def keep_visible(self, copy: Object) -> None:
        """Unhide the copy, against drivers and keys too: Blender does not evaluate what is hidden."""
        copy.driver_remove("hide_viewport")
        animation = copy.animation_data
        action, slot = (animation.action, compat.slot_of(animation)) if animation else (None, 0)
        if action and "hide_viewport" in (curve.data_path for curve in compat.fcurves(action, slot)):
            compat.assign(copy, self.own(action.copy()), slot)
            for curve in compat.fcurves(animation.action, slot):
                curve.mute |= curve.data_path == "hide_viewport"
        copy.hide_viewport = False

    def go_to(self, frame: float | None) -> None:
        """Evaluate the stand-ins on `frame`, or for None on the user's current frame."""
        frame = bpy.context.scene.frame_current_final if frame is None else frame
        # Not `view_layer.update()`: that makes the graph an active one, which writes poses back to the file.
        set_frame(self.scene, round(frame, 4))

    @property
    def depsgraph(self) -> Depsgraph:
        return self.scene.view_layers[0].depsgraph

    def evaluated(self, original: Object) -> Object:
        return self.stand_ins[original].evaluated_get(self.depsgraph)


def set_frame(scene: Scene, frame: float) -> None:
    scene.frame_set(math.floor(frame), subframe=frame % 1)


@contextmanager
def scratch_scene(objects: Iterable[Object], *, recast: Object | None = None) -> Iterator[ScratchScene]:
    """A scene with a stand-in for each of these objects, for the length of the block.

    `recast` is the object whose stand-in will play another action, by default the first. Whatever carries
    its motion to the others gets a stand-in too, such as an IK target that hangs from a rig.
    """
    if session.is_glancing():
        raise RestrideError("What is hidden cannot be read while Blender draws.")
    objects = list(objects)
    recast = recast or objects[0]
    between = [
        each for each in influences(objects) if isinstance(each, Object) and recast in influences([each])
    ]
    stage = ScratchScene(scratch(bpy.data.scenes.new("Restride scratch")), {}, [])
    try:
        for name in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
            setattr(stage.scene.render, name, getattr(bpy.context.scene.render, name))
        for obj in dict.fromkeys([*objects, *between]):
            stage.stand_ins[obj] = stage.own(obj.copy())
        for copy in stage.stand_ins.values():
            point_at_copies(copy, stage.stand_ins)
            stage.keep_visible(copy)
            stage.scene.collection.objects.link(copy)
        yield stage
    finally:
        remove([stage.scene, *stage.blocks])


def point_at_copies(copy: Object, copies: Mapping[Object, Object]) -> None:
    """Whatever on `copy` points at an original now points at that one's copy."""
    if copy.parent in copies:
        kind, bone, inverse = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kind, bone, inverse
    bones = copy.pose.bones if copy.pose and len(copies) > 1 else ()
    constraints = [*copy.constraints, *(each for bone in bones for each in bone.constraints)]
    drivers = copy.animation_data.drivers if copy.animation_data and len(copies) > 1 else ()
    users: list[object] = [
        *copy.modifiers,
        *constraints,
        *(target for each in constraints for target in getattr(each, "targets", ())),
        *(target for curve in drivers for variable in curve.driver.variables for target in variable.targets),
    ]
    for user in users:
        for name in ("object", "target", "pole_target", "space_object", "id"):
            if isinstance(value := getattr(user, name, None), Object) and value in copies:
                setattr(user, name, copies[value])


def is_on_screen(obj: Object, frame: float | None = None) -> bool:
    """Whether the user's own scene has evaluated it as it is on `frame`, by default the current one."""
    now = frame is None or frame == bpy.context.scene.frame_current_final
    return obj.visible_get() and (now or not is_animated(obj))


@contextmanager
def as_shown(obj: Object, frame: float | None = None) -> Iterator[Evaluated]:
    """The object as it is on `frame`, by default the current one. On screen, unkeyed changes count."""
    if is_on_screen(obj, frame):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        yield Evaluated(obj.evaluated_get(depsgraph), depsgraph)
        return
    with scratch_scene([obj]) as stage:
        stage.go_to(frame)
        yield Evaluated(stage.evaluated(obj), stage.depsgraph)


def is_carried(obj: Object) -> bool:
    """Whether anything but its own keys can move the object from frame to frame."""
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    driven = any(curve.data_path in TRANSFORM for curve in drivers)
    return bool(obj.constraints or driven or (obj.parent and is_animated(obj.parent)))


def hangs_simply(obj: Object) -> bool:
    """Whether it has no parent, or only takes its parent's matrix: no bone, vertex or path carries it."""
    return not obj.parent or (obj.parent_type == "OBJECT" and obj.parent.type != "CURVE")


def world_matrix(obj: Object, frame: float | None = None) -> Matrix:
    """Its true matrix: `matrix_world` is the identity if the object was hidden when its file was opened."""
    if hangs_simply(obj) and not (is_carried(obj) or unanimated_values(obj, TRANSFORM.__contains__)):
        above = world_matrix(obj.parent, frame) @ obj.matrix_parent_inverse if obj.parent else Matrix()
        return above @ obj.matrix_basis
    with as_shown(obj, frame) as shown:
        return shown.obj.matrix_world.copy()


def exists(obj: Object | None) -> bool:
    """Whether the user still has it. Deleting an object that a setting points to only unlinks it."""
    if obj is None or session.is_deleted(obj):
        return False

    def read() -> bool:
        session.watches(session.CONTENTS)
        # `users_collection` lists every object of every collection, so it comes last.
        return (
            obj.visible_get() or bpy.context.scene.objects.get(obj.name) == obj or bool(obj.users_collection)
        )

    with session.trusting():
        return session.reading(("exists", obj.session_uid), read)


def describe(value: object) -> str:
    """For a refusal: a data-block's name, or any other value as Python writes it."""
    if session.is_deleted(value):
        return "a deleted one"
    return f"'{value.name}'" if hasattr(value, "name") else repr(value)


def transformed(matrix: Matrix | Floats, points: Floats) -> Floats:
    """(..., 3) points through a 4 x 4 matrix."""
    array = np.array(matrix, float)
    return points @ array[:3, :3].T + array[:3, 3]


def positions(mesh: Mesh) -> Floats:
    """(vertices, 3) float32"""
    if not len(mesh.vertices):  # then it has no such attribute
        return np.zeros((0, 3), np.float32)
    position: Subtyped = mesh.attributes["position"]
    return get_floats(position.data, "vector", 3)


def get_floats(items: bpy_prop_collection, name: str, width: int) -> Floats:
    """(items, width) float32: one property of all the items."""
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def set_floats(items: bpy_prop_collection, name: str, values: Floats) -> None:
    """Set one property of all the items, from (items, width). Any other type than float32 is far slower."""
    items.foreach_set(name, np.ascontiguousarray(values, np.float32).ravel())
