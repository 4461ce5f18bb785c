"""Characters and clips from files."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Mesh, Object

from ..core.analysis.names import shared_start
from ..core.errors import RestrideError
from ..core.maths.signals import standard_rate
from ..core.steps import Progress, Steps
from ..scene.character import Character
from ..scene.clips import ClipSource
from ..scene.kinds import as_rig, character_of, has_bones, has_vertices, kind_of_file
from ..scene.models import ModelFile, import_model, is_model
from ..scene.rig.trees.clips import is_from_tree, tree_clips
from ..scene.rig.trees.reading import read_tree
from ..scene.rig.trees.rigging import rig_tree
from ..scene.staging import made, remove
from .job import Job, check_choice, check_positive
from .retargeting import retarget_new
from .starting import start_character

AnyPath = str | os.PathLike[str]
AXES = ("X", "Y", "Z", "-X", "-Y", "-Z")
FILE_UNITS = (1, 0.01, 0.001)  # in metres: metres, centimetres and millimetres
SMALLEST, LARGEST = 0.45, 5.5  # metres: the extent of a believable character
PERSON = 1.6  # metres: the extent that a character in any other unit is given


def _own_clips(obj: Object, actions: list[Action], fps: float, path: Path) -> Steps[list[ClipSource]]:
    """The clips of a model file's own character. Single poses are left out, unless there is nothing else."""
    character, sources = character_of(obj), []
    fitting: list[ID] = [each for each in character.fitting_actions() if each in actions]
    for action in fitting or [obj]:
        sources.append((yield from character.source_from(action, fps)))
    moving = [each for each in sources if not _is_pose(each.action)]
    return _named_for_file(moving or sources, path)


def _is_pose(action: Action | None) -> bool:
    return action is not None and action.frame_range[1] <= action.frame_range[0] + 1


def _named_for_file(sources: list[ClipSource], path: Path) -> list[ClipSource]:
    """The clips, renamed: a file's only one after the file, and "Armature|Walk" to "Walk"."""
    return [
        replace(each, name=path.stem if len(sources) == 1 else each.name.rpartition("|")[2])
        for each in sources
    ]


def _rigged_model(model: ModelFile, path: Path, fps: float) -> Steps[tuple[Object, list[ClipSource]]]:
    """An armature in the place of a file's parented objects, and its clips."""
    tree = model.tree
    if not any(map(has_vertices, tree.objects)):
        raise RestrideError(f"'{path}' holds no armature and no mesh. Import the character's own file first.")
    rest, recordings = yield from read_tree(tree)
    rig, copies = rig_tree(tree, rest)
    sources = yield from tree_clips(rig, tree, rest, recordings, fps)
    names = {copy: obj.name for obj, copy in copies.items()}
    played = [action for each in tree.animations for action, _ in each.players.values()]
    remove([*tree.objects, *(set(played) - _face_actions(sources))])
    remove([block for block in model.blocks if isinstance(block, Mesh) and not block.users])
    for copy, name in names.items():
        copy.name = name
    return rig, _named_for_file(sources, path)


def _face_actions(sources: list[ClipSource]) -> set[Action]:
    return {each.action for source in sources for each in source.companions}


def first_model(path: Path, scale: float, fps: float | None) -> Steps[tuple[Object, list[ClipSource]]]:
    """The file's character, with its meshes, and its clips."""
    model = import_model(path)
    if (obj := model.character) is None:
        obj, sources = yield from _rigged_model(model, path, fps or model.fps)
    else:
        sources = (yield from _own_clips(obj, model.actions, fps or model.fps, path)) if model.actions else []
    if scale != 1:  # on a parent, since the file's actions may key the object's own scale
        top, holder = obj, made(bpy.data.objects.new(f"{obj.name} Scale", None))
        while top.parent:
            top = top.parent
        top.users_collection[0].objects.link(holder)
        top.parent, holder.scale = holder, (scale,) * 3
    bpy.context.view_layer.update()
    return obj, sources


def model_clips(character: Character, path: Path, fps: float | None) -> Steps[list[ClipSource]]:
    """The file's clips, for a character. Nothing else of the file stays."""
    model, obj = import_model(path), character.obj
    other = model.character
    if not has_bones(other) and is_from_tree(obj) and model.tree.animations:
        rest, recordings = yield from read_tree(model.tree)
        sources = yield from tree_clips(obj, model.tree, rest, recordings, fps or model.fps)
        remove(list(set(model.blocks) - _face_actions(sources)))
        return _named_for_file(sources, path)
    if not has_bones(obj) or not has_bones(other) or not model.actions:
        raise RestrideError(f"'{path}' holds no armature's animation to add to '{obj.name}'.")
    yield Progress(f"Importing {path.name}", 0)
    theirs = yield from _own_clips(other, model.actions, fps or model.fps, path)
    copies = yield from as_rig(character).sources_from(as_rig(character_of(other)), theirs)
    remove(model.blocks)
    for copy in (each for each in copies if each.action):
        copy.action.name = copy.name
    return copies


def absolute_path(path: AnyPath) -> Path:
    return Path(bpy.path.abspath(os.fspath(path)))


def take_on(character: Character, source: Any, fps: float | None, **changes: Any) -> Steps[list[ClipSource]]:
    """The source's clips. They join the character's `sources`, and are not yet stored on its object."""
    if is_model(source):
        found = yield from model_clips(character, source, fps)
    else:
        found = [(yield from character.source_from(source, fps))]
    return [character.add_source(replace(each, **changes)) for each in found]


def checked_rate(fps: float | None) -> float | None:
    check_positive("fps", fps)
    return fps and standard_rate(fps)


def _metres_per_unit(extent: float) -> float:
    if extent < SMALLEST:  # no smaller unit would make it more believable
        return 1.0
    for unit in FILE_UNITS:
        if SMALLEST < extent * unit < LARGEST:
            return unit
    return float(f"{PERSON / extent:.2g}")


def propose_scale(path: AnyPath) -> float:
    """The scale that gives a file's character a believable size in this scene."""
    file = absolute_path(path)
    if is_model(file):  # these state their unit
        return 1.0
    metres = _metres_per_unit(kind_of_file(file).extent_in(file))
    return metres / bpy.context.scene.unit_settings.scale_length


def _library_name(files: list[Path]) -> str:
    """What the files' names start with, or else the name of their folder: "Male1" for "Male1_A1_Stand"."""
    shared = shared_start([path.stem for path in files]).strip("_ .|:-")
    return shared if any(map(str.isalpha, shared)) else files[0].parent.name or files[0].stem


@Job
def import_clips(
    paths: AnyPath | Iterable[AnyPath], *, scale: float = 1.0, up: str | None = None, fps: float | None = None
) -> Steps[Object]:
    """Make one character from BVH, FBX or glTF files, or from folders of OBJ or PLY frames.

    It plays its plainest walk, or else another clip that travels, or else the first.
    """
    files = [absolute_path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not files:
        raise RestrideError("No files were given to import.")
    check_positive("scale", scale)
    if up is not None:
        check_choice("up", up, AXES)
    kinds = {kind_of_file(path) for path in files}
    if len(kinds) > 1:
        raise RestrideError(
            "BVH, FBX or glTF files and folders of frames cannot be one character. Import them separately."
        )
    if is_model(files[0]):
        obj, own = yield from first_model(files.pop(0), scale, checked_rate(fps))
    else:
        obj, own = (yield from kinds.pop().from_files(files[0], scale, up)), []
        if len(files) > 1:
            obj.name = obj.data.name = _library_name(files)
    character = character_of(obj)
    for source in own:
        character.add_source(source)
    for index, path in enumerate(files):
        yield Progress(f"Importing {path.name}", index / len(files))
        yield from take_on(character, path, checked_rate(fps))
    retargeted = yield from retarget_new(character, list(character.sources))
    retargeted.store_maps()
    yield from start_character(obj, character.sources)
    return obj
