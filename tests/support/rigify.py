"""Generated Rigify rigs with a walk keyed on their controls, as an animator would key it."""

import addon_utils
import bpy
import numpy as np
from mathutils import Matrix, Vector

# For each metarig: its feet's IK controls with the phase at which each lands, and the stride in metres.
WALKS = {
    "human": ({"foot_ik.L": 0, "foot_ik.R": 0.5}, 0.9),
    "quadruped": ({"foot_ik.L": 0, "front_foot_ik.L": 0.25, "foot_ik.R": 0.5, "front_foot_ik.R": 0.75}, 0.45),
}
PERIOD, STANCE = 30, 0.62  # frames, and the share of them that a foot is down


def generate(kind):
    addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_basic_{kind}_metarig_add")()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    rig = bpy.context.object
    bpy.data.objects.remove(metarig)
    return rig


def _key(bone, frame):
    bone.keyframe_insert("location", frame=frame)
    bone.keyframe_insert(
        "rotation_quaternion" if bone.rotation_mode == "QUATERNION" else "rotation_euler", frame=frame
    )


def key_walk(rig, kind, *, in_place=False, fk=False):
    """Key two strides towards -Y. Gives the speed in metres a frame."""
    (feet, stride), bones = WALKS[kind], rig.pose.bones
    frames = range(1, 2 * PERIOD + 2)

    for bone in bones:
        if bone.name.startswith("upper_arm_parent"):
            bone["IK_FK"] = 1.0  # or the hands would stay behind

    def place(name, offset, frame):
        bone = bones[name]
        bone.location = (
            offset
            if not bone.bone.use_local_location
            else Matrix(bone.bone.matrix_local).to_3x3().inverted() @ offset
        )
        _key(bone, frame)

    for frame in frames:
        laps = (frame - 1) / PERIOD
        treadmill = stride * laps if in_place else 0.0
        place(
            "torso",
            Vector((0, treadmill - stride * laps, stride * (0.012 * np.cos(4 * np.pi * laps) - 0.1))),
            frame,
        )
        for name, phase in feet.items():
            steps, share = divmod(laps - phase, 1)
            swing = np.clip((share - STANCE) / (1 - STANCE), 0, 1)
            ahead = steps + phase + STANCE / 2 + swing * swing * (3 - 2 * swing)
            place(
                name,
                Vector((0, treadmill - stride * ahead, 0.12 * stride * np.sin(np.pi * swing) ** 2)),
                frame,
            )
    if fk:
        _snap_to_fk(rig, feet, frames)
    return stride / PERIOD


def _snap_to_fk(rig, feet, frames):
    bones, scene = rig.pose.bones, bpy.context.scene
    parts = ("thigh_fk.", "shin_fk.", "foot_fk.", "toe_fk.", "toe.")
    chain = [bone for bone in bones if bone.name.removeprefix("front_").startswith(parts)]
    shown = {}
    for frame in frames:
        scene.frame_set(frame)
        shown[frame] = [bones["ORG-" + bone.name.replace("_fk", "")].matrix.copy() for bone in chain]
    for name in feet:
        for path in ("location", "rotation_quaternion"):
            for frame in frames:
                bones[name].keyframe_delete(path, frame=frame)
        bones[name].location = (0, 0, 0)
        bones[name.replace("foot_ik", "thigh_parent")]["IK_FK"] = 1.0
    rig.update_tag()
    bpy.context.view_layer.update()
    for frame in frames:
        scene.frame_set(frame)
        for bone, matrix in 2 * list(zip(chain, shown[frame], strict=True)):  # they lean on each other
            bone.matrix = matrix
            bpy.context.view_layer.update()
            _key(bone, frame)
