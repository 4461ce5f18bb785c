"""A rigged copy of a character that is made of parented objects."""

import bpy
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.blocks.evaluation import describe
from ..scene.kinds import character_of, has_bones, has_vertices
from ..scene.rig.trees.clips import tree_clips
from ..scene.rig.trees.finding import tree_in_scene
from ..scene.rig.trees.reading import read_tree
from ..scene.rig.trees.rigging import rig_tree
from ..scene.session import is_deleted
from ..scene.staging import scene_rate
from .job import Job
from .starting import start_character


@Job
def rig_objects(obj: Object) -> Steps[Object]:
    """A new armature for `obj`, its topmost parent and all below that. The originals stay as they are.

    Its bones carry copies of the objects, and each of their animations is a clip.
    """
    if not isinstance(obj, Object) or is_deleted(obj):
        raise RestrideError(f"A rigged copy is made of objects, and {describe(obj)} is not one.")
    tree = tree_in_scene(obj, bpy.data.actions)
    for each in tree.objects:
        if has_bones(each):
            raise RestrideError(f"'{tree.name}' has an armature already. Use '{each.name}' as the character.")
        if each.mode == "EDIT":
            raise RestrideError(f"'{each.name}' is in Edit Mode. Leave Edit Mode first.")
    if not any(map(has_vertices, tree.objects)) or not tree.animations:
        raise RestrideError(f"'{tree.name}' holds no meshes with keys on them or on their parents.")
    rest, recordings = yield from read_tree(tree)
    rig, _ = rig_tree(tree, rest)
    character = character_of(rig)
    for source in (yield from tree_clips(rig, tree, rest, recordings, scene_rate())):
        character.add_source(source)
    yield from start_character(rig, character.sources)
    return rig
