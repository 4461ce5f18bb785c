"""Creatures with any number of legs and leg bones, walking in place."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from . import storing

STRIDE, PERIOD, STANCE, HEIGHT = 0.5, 24, 0.65, 0.6


def _chain(top, foot, bones, outwards):
    """Joints from `top` to `foot`: a bent two-part leg, with each part cut into straight bones."""
    along = foot - top
    side = outwards - (outwards @ along) / (along @ along) * along
    knee = top + along / 2 + side / np.linalg.norm(side) * np.sqrt(0.42**2 - along @ along / 4)
    return np.vstack(
        [np.linspace(top, knee, bones // 2 + 1)[:-1], np.linspace(knee, foot, bones - bones // 2 + 1)]
    )


def creature(legs, bones):
    """Gives the armature, and the names of the bones whose tails are its toes."""
    sprawl = 0.35 if legs > 4 else 0.0
    pairs = np.linspace(-0.4, 0.4, legs // 2) if legs > 2 else [0.0]
    places = [(x, side) for x in pairs for side in (1, -1)]

    def pose(frame):
        laps, segments = frame / PERIOD, {"body": (np.array([-0.1, 0, HEIGHT]), np.array([0.4, 0, HEIGHT]))}
        segments["head"] = (np.array([0.4, 0, HEIGHT]), np.array([0.6, 0, HEIGHT + 0.2]))
        for leg, (x, side) in enumerate(places):
            share = (laps + (leg // 2 + leg % 2) / 2) % 1
            swing = np.clip((share - STANCE) / (1 - STANCE), 0, 1)
            ahead = STRIDE * (STANCE / 2 - share + swing * swing * (3 - 2 * swing))
            foot = np.array([x + ahead, side * (0.15 + sprawl), 0.1 * np.sin(np.pi * swing) ** 2])
            joints = _chain(
                np.array([x, 0.15 * side, HEIGHT]),
                foot,
                bones,
                np.array([1 - 2.5 * sprawl, side * sprawl * 3, 0]),
            )
            segments |= {f"{leg}.{bone}": joints[bone : bone + 2] for bone in range(bones)}
        return segments

    obj = bpy.data.objects.new("Creature", bpy.data.armatures.new("Creature"))
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (head, tail) in pose(0).items():
        bone = obj.data.edit_bones.new(name)
        bone.head, bone.tail = head, tail
        leg, _, link = name.partition(".")
        if link not in ("", "0"):
            bone.parent = obj.data.edit_bones[f"{leg}.{int(link) - 1}"]
        elif name != "body":
            bone.parent = obj.data.edit_bones["body"]
    bpy.ops.object.mode_set(mode="OBJECT")

    keys = {}
    for frame in range(PERIOD + 1):
        posed = {}
        for name, (head, tail) in pose(frame).items():
            bone = obj.pose.bones[name]
            rest = bone.bone.matrix_local
            turn = rest.col[1].xyz.rotation_difference(Vector(tail - head)) @ rest.to_quaternion()
            posed[name] = Matrix.LocRotScale(head, turn, None)
            above = (
                posed[bone.parent.name] @ bone.parent.bone.matrix_local.inverted()
                if bone.parent
                else Matrix()
            )
            keys.setdefault(bone.path_from_id("rotation_quaternion"), []).append(
                ((above @ rest).inverted() @ posed[name]).to_quaternion()
            )
    storing.key(obj, keys, 1.0 + np.arange(PERIOD + 1))
    return obj, [f"{leg}.{bones - 1}" for leg in range(legs)]
