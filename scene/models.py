"""FBX and glTF files, through Blender's own importers and exporters."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ..core.errors import RestrideError
from .staging import all_blocks, object_mode, scene_rate, select_only

SUFFIXES = (".fbx", ".glb", ".gltf")


def is_model(path: Any) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in SUFFIXES


@contextmanager
def _scene_kept() -> Iterator[Any]:
    scene = bpy.context.scene
    times, rate = (
        (scene.frame_start, scene.frame_end, scene.frame_current),
        (scene.render.fps, scene.render.fps_base),
    )
    try:
        with object_mode():
            yield scene
    finally:
        scene.render.fps, scene.render.fps_base = rate
        scene.frame_start, scene.frame_end, scene.frame_current = times


def import_model(path: Path) -> tuple[Object, list[Action], float, list[Any]]:
    """The file's character, its actions, their frame rate, and every data-block that came with them."""
    before = set(all_blocks())
    with _scene_kept():
        try:
            importer = (
                bpy.ops.import_scene.fbx if path.suffix.lower() == ".fbx" else bpy.ops.import_scene.gltf
            )
            importer(filepath=str(path))
        except (RuntimeError, AttributeError) as error:  # the second: that importer's add-on is off
            raise RestrideError(f"Cannot import '{path}': {str(error).strip().splitlines()[-1]}") from error
        rate = scene_rate()  # the FBX importer sets the scene's to the file's
    made = [block for block in all_blocks() if block not in before]
    objects = [block for block in made if isinstance(block, Object)]
    rigs = sorted((obj for obj in objects if obj.type == "ARMATURE"), key=lambda obj: -len(obj.data.bones))
    morphing = [obj for obj in objects if obj.type == "MESH" and obj.data.shape_keys]
    if not rigs and not morphing:
        raise RestrideError(f"'{path}' holds no armature and no mesh with shape keys.")
    return (rigs or morphing)[0], [block for block in made if isinstance(block, Action)], rate, made


def export_model(objects: list[Object], path: Path, first: int, last: int) -> None:
    """Only what the objects play. With its defaults the FBX exporter drops the animation of shape keys."""
    with _scene_kept() as scene:
        scene.frame_start, scene.frame_end = first, last
        select_only(objects)
        try:
            if path.suffix.lower() == ".fbx":
                bpy.ops.export_scene.fbx(
                    filepath=str(path),
                    use_selection=True,
                    add_leaf_bones=False,
                    bake_anim_use_all_actions=False,
                    bake_anim_use_nla_strips=False,
                    bake_anim_simplify_factor=0,
                )
            else:
                bpy.ops.export_scene.gltf(
                    filepath=str(path),
                    export_format="GLB" if path.suffix.lower() == ".glb" else "GLTF_SEPARATE",
                    use_selection=True,
                    export_animation_mode="SCENE",  # Blender 4.3 gets "ACTIVE_ACTIONS" wrong for armatures
                    export_anim_scene_split_object=False,
                    export_morph_normal=False,
                )
        except (RuntimeError, AttributeError) as error:
            raise RestrideError(f"Cannot write '{path}': {str(error).strip().splitlines()[-1]}") from error
