"""FBX and glTF files, through Blender's own importers and exporters."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Object

from ..core.errors import RestrideError
from .blocks import compat
from .blocks.playing import active_action
from .delaying import delayed
from .kinds import has_bones, has_vertices
from .rig.trees.finding import Transform, Tree, is_jointed, transform_of, tree_in_file
from .staging import importing, object_mode, scene_rate, select_only

SUFFIXES = (".fbx", ".glb", ".gltf")


def is_model(path: Any) -> bool:
    return isinstance(path, Path) and path.suffix.lower() in SUFFIXES


@contextmanager
def _scene_kept() -> Iterator[Any]:
    scene = bpy.context.scene
    frames, now = (scene.frame_start, scene.frame_end), scene.frame_current
    rate = scene.render.fps, scene.render.fps_base
    try:
        with object_mode():
            yield scene
    finally:
        scene.render.fps, scene.render.fps_base = rate
        scene.frame_start, scene.frame_end = frames
        if scene.frame_current != now:
            scene.frame_set(now)  # assigning it would stop at frame 0


@dataclass(frozen=True)
class ModelFile:
    """An imported file."""

    character: Object | None  # an armature, or a mesh with shape keys; with neither, `tree` needs a rig
    tree: Tree
    actions: list[Action]
    fps: float  # of the actions
    blocks: list[ID]  # all that came with it


@contextmanager
def _own_transforms() -> Iterator[dict[Object, Transform]]:
    """The transforms that a file gives the objects that are imported in the block.

    The importers let the first animation play, and Blender writes over them as soon as it evaluates that.
    They are what any other animation shows in the channels that it does not key.
    """
    done, found = {obj.session_uid for obj in bpy.data.objects}, dict[int, Transform]()

    def note(*_: object) -> None:
        for obj in bpy.data.objects:
            if obj.session_uid not in done:
                found[obj.session_uid] = transform_of(obj)
                if active_action(obj):
                    done.add(obj.session_uid)

    transforms: dict[Object, Transform] = {}
    bpy.app.handlers.depsgraph_update_pre.append(note)
    try:
        yield transforms
    finally:
        bpy.app.handlers.depsgraph_update_pre.remove(note)
    note()
    transforms |= {obj: found[obj.session_uid] for obj in bpy.data.objects if obj.session_uid in found}


def import_model(path: Path) -> ModelFile:
    with importing() as made, _scene_kept(), _own_transforms() as transforms:
        try:
            if path.suffix.lower() == ".fbx":
                compat.import_fbx(str(path))
            else:
                compat.mend_context()
                bpy.ops.import_scene.gltf(filepath=str(path))
        except (RuntimeError, AttributeError) as error:  # the second: that importer's add-on is off
            raise RestrideError(f"Cannot import '{path}': {str(error).strip().splitlines()[-1]}") from error
        rate = scene_rate()  # the FBX importer sets the scene's to the file's
    objects, actions = list(transforms), [block for block in made if isinstance(block, Action)]
    tree = tree_in_file(path.stem, transforms, actions)
    rigs = sorted((obj for obj in objects if has_bones(obj)), key=lambda obj: -len(obj.data.bones))
    morphing = [obj for obj in objects if has_vertices(obj) and obj.data.shape_keys]
    characters = rigs or ([] if is_jointed(tree.objects) else morphing)
    return ModelFile(characters[0] if characters else None, tree, actions, rate, made)


@contextmanager
def _selectable(objects: list[Object]) -> Iterator[None]:
    """The exporters take what is selected, and a skin or its collection may not be selectable."""
    collections = [each for each in bpy.data.collections if each.hide_select]
    locked: list[Any] = [*(obj for obj in objects if obj.hide_select), *collections]
    try:
        for each in locked:
            each.hide_select = False
        bpy.context.view_layer.update()
        select_only(objects)
        yield
    finally:
        for each in locked:
            each.hide_select = True


def export_path(path: str | os.PathLike[str]) -> Path:
    """The absolute path of a file that can be exported."""
    if not isinstance(path, str | os.PathLike):
        raise RestrideError(f"path is {path!r}, and must be a file's path.")
    target = Path(bpy.path.abspath(os.fspath(path)))
    if not is_model(target):
        raise RestrideError(f"'{target.name}' must end in one of {', '.join(SUFFIXES)}.")
    return target


def export_model(objects: list[Object], path: Path, name: str, first: int, last: int) -> None:
    """Only what the objects play, as one animation of this name. A glTF file's starts at time zero."""
    delay = max(-first, 0)
    with _scene_kept() as scene, _selectable(objects), delayed(objects, delay):
        scene.frame_start, scene.frame_end, own_name = first + delay, last + delay, scene.name
        try:
            scene.name = name  # both exporters name the animation after the scene
            _export_selected(path, by_track=False)
        finally:
            scene.name = own_name


def export_tracks(copies: dict[Object, Object], path: Path) -> None:
    """Each NLA track of the copies as an animation from time zero. They go by their originals' names."""
    with _scene_kept(), _selectable(list(copies.values())), ExitStack() as undo:
        for original, copy in copies.items():
            copy.hide_viewport = False
            if not (original.library or original.override_library):
                _swap_names(original, copy)
                undo.callback(_swap_names, original, copy)
        undo.enter_context(_noticing_unmuted_tracks(copies.values()))
        _export_selected(path, by_track=True)


@contextmanager
def _noticing_unmuted_tracks(objects: Iterable[Object]) -> Iterator[None]:
    """The glTF exporter unmutes one track at a time. On shape keys, Blender 5.2 then plays none of them."""
    shapes = (obj.data.shape_keys for obj in objects if has_vertices(obj))
    animations = [each.animation_data for each in shapes if each and each.animation_data]

    def notice(*_: object) -> None:
        for each in animations:
            each.use_nla = True  # which has Blender evaluate the tracks on this frame

    bpy.app.handlers.frame_change_pre.append(notice)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_pre.remove(notice)


def _swap_names(one: ID, other: ID) -> None:
    names = one.name, other.name
    one.name = "Restride scratch"
    other.name, one.name = names


def _export_selected(path: Path, *, by_track: bool) -> None:
    try:
        if path.suffix.lower() == ".fbx":
            bpy.ops.export_scene.fbx(
                filepath=str(path),
                use_selection=True,
                add_leaf_bones=False,
                # With either of these on, shape keys move only on the frames of their object's strips.
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=by_track,
                bake_anim_simplify_factor=0,
            )
        else:
            compat.mend_context()
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB" if path.suffix.lower() == ".glb" else "GLTF_SEPARATE",
                use_selection=True,
                use_active_scene=True,
                # Blender 4.3 gets "ACTIVE_ACTIONS" wrong for armatures.
                export_animation_mode="NLA_TRACKS" if by_track else "SCENE",
                export_anim_scene_split_object=False,
                export_anim_slide_to_zero=True,
                export_morph_normal=False,
            )
    except (RuntimeError, AttributeError) as error:
        cause = str(error).strip().split("\nLocation: ")[0].strip().splitlines()[-1]
        raise RestrideError(f"Cannot write '{path}': {cause}") from error
