"""The sample person's walk, stored in each of the ways that production rigs store one."""

import bpy
import numpy as np
from mathutils import Matrix

from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.scene.blocks.keys import Channel, write_channels

from . import cast

PERSON = samples.biped()
POSES = PERSON.clips["Walk"][:65]  # two strides
TRAVEL = np.tile(np.eye(4), (len(POSES), 1, 1))
TRAVEL[:, 1, 3] = -1.25 / 30 * np.arange(len(POSES))
LEGS = [bone for bone in PERSON.bones if bone.startswith(("thigh", "shin", "foot", "toe"))]


def build(*, world=None, travel="hips", edit=None, pose=None, frames=None, names=None, stretch=None):
    """An armature that shows POSES in the world, keyed with Blender's own `matrix` setter.

    `world` is the object's matrix. `travel` is "hips", "root", "object" or None. `edit` and `pose` are called
    with the edit bones and the pose bones. `stretch` scales the bones of these names by (x, y, z).
    """
    world = np.eye(4) if world is None else np.array(world)
    into, unit = np.linalg.inv(world), np.diag([*np.linalg.norm(world[:3, :3], axis=0), 1])
    obj = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(obj)
    obj.matrix_world = Matrix(world.tolist())
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    bones = obj.data.edit_bones
    for name, rest, length in zip(
        ("root", *PERSON.bones), (np.eye(4), *PERSON.rest), (0.3, *PERSON.lengths), strict=True
    ):
        bone = bones.new(name)
        bone.tail, bone.matrix = (0, length / unit[0, 0], 0), Matrix((into @ rest @ unit).tolist())
    for name, parent in zip(PERSON.bones, PERSON.parents, strict=True):
        bones[name].parent = bones[PERSON.bones[parent] if parent >= 0 else "root"]
    bones["root"].use_deform = False
    if edit:
        edit(bones)
    bpy.ops.object.mode_set(mode="OBJECT")
    if pose:
        pose(obj.pose.bones)

    frames = 1.0 + np.arange(len(POSES)) if frames is None else frames
    back = np.linalg.inv(TRAVEL) if travel in (None, "object") else np.tile(np.eye(4), (len(POSES), 1, 1))
    keys = {}
    for row in range(len(POSES)):
        wanted = {name: back[row] @ POSES[row, index] for index, name in enumerate(PERSON.bones)}
        wanted |= {"root": TRAVEL[row] if travel == "root" else np.eye(4)}
        wanted = {
            name: Matrix((into @ own @ unit @ np.diag([*(stretch or {}).get(name, (1, 1, 1)), 1])).tolist())
            for name, own in wanted.items()
        }
        for bone in obj.pose.bones:
            if bone.name in wanted:
                parent = bone.parent and {
                    "parent_matrix": wanted[bone.parent.name],
                    "parent_matrix_local": bone.parent.bone.matrix_local,
                }
                bone.matrix_basis = bone.bone.convert_local_to_pose(
                    wanted[bone.name], bone.bone.matrix_local, invert=True, **(parent or {})
                )
                turn = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
                    bone.rotation_mode, "rotation_euler"
                )
                for name in ("location", turn, "scale"):
                    keys.setdefault(bone.path_from_id(name), []).append(tuple(getattr(bone, name)))
        if travel == "object":
            keys.setdefault("location", []).append((TRAVEL[row] @ world)[:3, 3])
    key(obj, keys, frames)
    for old, new in (names or {}).items():
        obj.data.bones[old].name = new
    return obj


def key(owner, values, frames, name="Walk"):
    """A new action from {data path: (frames, axes)}."""
    action = bpy.data.actions.new(name)
    columns = ((path, np.array(rows, float).reshape(len(frames), -1)) for path, rows in values.items())
    write_channels(
        action,
        owner,
        [Channel(path, axis, "", own, frames) for path, rows in columns for axis, own in enumerate(rows.T)],
        0,
    )
    cast.compat.assign(owner, action)
    return action
