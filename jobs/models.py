"""Clips from FBX and glTF files, and results to them."""

import os
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import ID, Action, Object

from ..core.errors import RestrideError
from ..core.steps import Progress, Steps
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.kinds import character_of
from ..scene.models import SUFFIXES, export_model, import_model, is_model
from ..scene.properties.result import record_of
from ..scene.rig.structure import moved_meshes
from ..scene.selection import playing_result
from ..scene.staging import made, remove


def _own_clips(obj: Object, actions: list[Action], fps: float, path: Path) -> Steps[list[ClipSource]]:
    """A file with one clip gives it its own name."""
    character, sources = character_of(obj), []
    fitting: list[ID] = [each for each in character.fitting_actions() if each in actions]
    for action in fitting or [obj]:
        sources.append((yield from character.source_from(action, fps)))
    sources = [
        each
        for each in sources
        if each.action is None or each.action.frame_range[1] > each.action.frame_range[0] + 1
    ] or sources
    return [
        replace(each, name=path.stem if len(sources) == 1 else each.name.rpartition("|")[2])
        for each in sources
    ]


def first_model(path: Path, scale: float, fps: float | None) -> Steps[tuple[Object, list[ClipSource]]]:
    """The file's character, with its meshes, and its clips."""
    obj, actions, rate, _ = import_model(path)
    if scale != 1:  # on a parent, since the file's actions may key the object's own scale
        top, holder = obj, made(bpy.data.objects.new(f"{obj.name} Scale", None))
        while top.parent:
            top = top.parent
        top.users_collection[0].objects.link(holder)
        top.parent, holder.scale = holder, (scale,) * 3
    bpy.context.view_layer.update()
    return obj, (yield from _own_clips(obj, actions, fps or rate, path)) if actions else []


def model_clips(character: Character, path: Path, fps: float | None) -> Steps[list[ClipSource]]:
    """The file's clips, copied onto a character of the same build. Nothing else of the file stays."""
    other, actions, rate, imported = import_model(path)
    if character.obj.type != "ARMATURE" or other.type != "ARMATURE" or not actions:
        raise RestrideError(f"'{path}' holds no armature's animation to add to '{character.obj.name}'.")
    copies = []
    for source in (yield from _own_clips(other, actions, fps or rate, path)):
        yield Progress(f"Importing {path.name}", 0)
        character_of(other).play(source)
        copy = yield from character.source_from(other, source.fps)
        copy.action.name = source.name
        copies.append(replace(copy, name=source.name))
    remove(imported)
    return copies


def export_result(obj: Object, path: str | os.PathLike[str]) -> None:
    """Write the result that `obj` plays or made last, with its meshes, to a .glb, .gltf or .fbx file."""
    target, result = Path(bpy.path.abspath(os.fspath(path))), playing_result(character_of(obj).obj)
    if not is_model(target):
        raise RestrideError(f"'{target.name}' must end in one of {', '.join(SUFFIXES)}.")
    if result is None:
        raise RestrideError(f"'{obj.name}' is not playing a result.")
    shown, record = result if isinstance(result, Object) else obj, record_of(result)
    if not shown.visible_get():
        raise RestrideError(
            f"'{shown.name}' is hidden, and Blender exports only what it can select. Show it."
        )
    meshes = [each for each in moved_meshes(shown) if each.visible_get()]
    export_model([shown, *meshes], target, result.name, record.frame_start, record.frame_end)
