"""Rigs with no motion of their own, other ways of building them, and the figures of a retargeted clip."""

import random
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from bl_ext.user_default.restride import api

from . import evaluated, measures
from .rigs import skins

# The joints of the arms and legs, from the top down, with {} for the side.
PERSON = ("upper_arm.{}", "forearm.{}", "hand.{}", "thigh.{}", "shin.{}", "foot.{}")


def joints(pattern, sides=("L", "R")):
    """The bones' names of `pattern` for the left side, and then for the right."""
    return [name.format(side) for side in sides for name in pattern]


def stripped(rig):
    """The rig, with its actions deleted. It stays in the pose that it was in."""
    actions = {clip.action for clip in rig.restride.clips}
    if animation := rig.animation_data:
        actions |= {
            animation.action,
            *(strip.action for track in animation.nla_tracks for strip in track.strips),
        }
    rig.restride.clips.clear()
    bpy.data.batch_remove(actions - {None})
    bpy.context.view_layer.objects.active = rig
    return rig


def at_rest(rig):
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    bpy.context.view_layer.update()
    return rig


def edit(rig, change):
    """Call `change` on each edit bone."""
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        change(bone)
    bpy.ops.object.mode_set(mode="OBJECT")


def disguise(rig, seed=0):
    """Give the bones meaningless names and random rolls."""
    dice = random.Random(seed)
    edit(rig, lambda bone: setattr(bone, "roll", dice.uniform(-3, 3)))
    for bone in list(rig.data.bones):
        bone.name = f'b"{dice.randrange(10**9)}'


def make_rest(rig):
    """Let the present pose be the rest pose, of the skin too."""
    bpy.context.view_layer.update()
    for skin in skins(rig):
        with evaluated.mesh_of(skin) as mesh:
            points = evaluated.read(mesh.vertices, "co", 3)
        skin.data.vertices.foreach_set("co", points.ravel())
        skin.data.update()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.armature_apply()
    bpy.ops.object.mode_set(mode="OBJECT")


def raise_arms(rig, upper_arms, degrees):
    """Raise these bones sideways in the rest pose of a rig that faces -Y."""
    for name in upper_arms:
        bone = rig.pose.bones[name]
        axis = rig.matrix_world.inverted().to_3x3() @ Vector(
            (0, -np.sign((rig.matrix_world @ bone.head).x), 0)
        )
        about = Matrix.Translation(bone.head)
        bone.matrix = about @ Matrix.Rotation(np.radians(degrees), 4, axis) @ about.inverted() @ bone.matrix
    make_rest(rig)


def frames_of(rig, clip):
    """The clip's own frames at 30 a second. It plays afterwards."""
    api.play_clip(rig, clip)
    entry = rig.restride.clips[clip]
    first, last = entry.action.frame_range
    return np.arange(first, last + 1e-6, entry.fps / 30)


def _limbs(points):
    return np.diff(points.reshape(len(points), -1, 3, 3), axis=2).reshape(len(points), -1, 3)


def limb_error(theirs, own):
    """The mean degrees between two bodies' limbs, from their `joints`, after the best turn about Z."""
    a, b = (_limbs(each) / np.linalg.norm(_limbs(each), axis=-1, keepdims=True) for each in (theirs, own))
    cross, dot = (a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]).sum(), (a[..., :2] * b[..., :2]).sum()
    turn = np.array(Matrix.Rotation(np.arctan2(cross, dot), 3, "Z"))
    return float(np.degrees(np.arccos(np.clip((a @ turn.T * b).sum(axis=-1), -1, 1))).mean())


class Figures(NamedTuple):
    limbs: float  # degrees
    stretch: float  # the worst change of a limb's length, in hundredths
    slide: float  # on the source's plants, in hundredths of the hip height a second
    pop: float  # over the source's, each for its own height


def compare(source, their_joints, target, own_joints, clip):
    """The `Figures` of the target's clip against the source's of the same name. Both have two legs."""
    frames, seen = frames_of(target, clip), []
    for rig, names in ((source, their_joints), (target, own_joints)):
        api.play_clip(rig, clip)
        found = rig.restride
        points = evaluated.heads(
            rig, frames, [*names, found.hips, found.head, *(leg.toe for leg in found.legs)]
        )
        limbs, hips, head, toes = points[:, : len(names)], points[:, -4], points[:, -3], points[:, -2:]
        height = np.median(head[:, 2] - toes[..., 2].min(axis=1))
        seen.append((limbs, hips, toes, measures.pop(points, hips, 30) / height))
    (theirs, their_hips, their_toes, their_pop), (own, _, toes, pop) = seen
    rest = np.array([target.matrix_world @ target.data.bones[name].head_local for name in own_joints])[None]
    stretch = np.linalg.norm(_limbs(own), axis=-1) / np.linalg.norm(_limbs(rest), axis=-1)
    planted = measures.plants(their_toes, their_hips, 30, source.restride.size)
    slide = 100 * measures.slide(toes, planted, 30) / target.restride.size
    return Figures(limb_error(theirs, own), 100 * float(np.abs(stretch - 1).max()), slide, pop / their_pop)
