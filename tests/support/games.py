"""Exported loops, read back by Blender's own importers."""

import bpy

from . import cast, session


def read_back(path):
    """The file's armature, if it has one, and its mesh."""
    session.reset()
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    objects = bpy.context.scene.objects
    mesh = next((obj for obj in objects if obj.type == "MESH" and (obj.parent or obj.data.shape_keys)), None)
    return next((obj for obj in objects if obj.type == "ARMATURE"), None), mesh


def play(owner, name):
    """Let an imported object or its shape keys play the animation of this name. Gives its frames."""
    animation = owner.animation_data_create()
    strips = [each.strips[0] for each in animation.nla_tracks if each.name == name]
    if strips:
        action, slot = strips[0].action, cast.compat.slot_of(strips[0])
    else:
        named = (each for each in bpy.data.actions if name in each.name.split("|"))
        is_shape = owner.id_type == "KEY"
        action = next(each for each in named if ("key_blocks" in cast.fcurves(each)[0].data_path) == is_shape)
        slot = None
    animation.use_nla = False
    cast.compat.assign(owner, action, slot)
    first, last = map(round, action.frame_range)
    return range(first, last + 1)
