"""Downloaded game characters, through Blender's own importers."""

import bpy
import numpy as np

from . import evaluated

# File, its walk, legs, and the mean speed of its stance feet in units per second.
DOWNLOADED = [
    ("Fox.glb", "Walk", 4, 126),
    ("Husky.glb", "Walk", 4, 2.7),
    ("Knight.glb", "Walking_A", 2, 0.76),
    ("horse-animations.glb", "Walk", 4, 1.55),
    ("AnimationLibrary_Godot_Standard.gltf", "Walk_Loop", 2, 1.05),
    ("Animated Human.fbx", "Walk", 2, 5.2),
]


def download(path):
    """Import a glTF or FBX file, and return its armature."""
    before = set(bpy.data.objects)
    (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    return next(obj for obj in set(bpy.data.objects) - before if obj.type == "ARMATURE")


def action_like(name):
    """The action with the shortest name that holds `name`, since importers decorate it."""
    return min((each for each in bpy.data.actions if name in each.name), key=lambda each: len(each.name))


def clip_like(obj, name):
    """The shortest of the character's clip names that holds `name`."""
    return min((clip.name for clip in obj.restride.clips if name in clip.name), key=len)


def skins(armature):
    """The mesh objects that an armature deforms."""
    return [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.find_armature() == armature]


def skin(armature, frames):
    """(frames, vertices, 3) of all the meshes that an armature deforms."""
    return np.concatenate([evaluated.vertices(obj, frames) for obj in skins(armature)], axis=1)
