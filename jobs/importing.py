"""Characters and clips from files."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Action, Object

from ..core.errors import RestrideError
from ..core.maths.signals import standard_rate
from ..core.steps import Progress, Steps
from ..scene.character import Character
from ..scene.clips import ClipSource, entry_for
from ..scene.kinds import character_of, has_bones, kind_of_file
from ..scene.models import import_model, is_model
from ..scene.staging import made, remove
from .delivery import open_clips
from .job import Job, check_choice, check_positive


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
    if not has_bones(character.obj) or not has_bones(other) or not actions:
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


AXES = ("X", "Y", "Z", "-X", "-Y", "-Z")


AnyPath = str | os.PathLike[str]


def absolute_path(path: AnyPath) -> Path:
    return Path(bpy.path.abspath(os.fspath(path)))


def take_on(character: Character, source: Any, fps: float | None, **changes: Any) -> Steps[list[ClipSource]]:
    """The source's clips, for this job only until they are stored."""
    if is_model(source):
        found = yield from model_clips(character, source, fps)
    else:
        found = [(yield from character.source_from(source, fps))]
    return [character.add_source(replace(each, **changes)) for each in found]


def checked_rate(fps: float | None) -> float | None:
    check_positive("fps", fps)
    return fps and standard_rate(fps)


def propose_scale(path: AnyPath) -> float:
    """The scale that gives a file's character a believable size in this scene."""
    if is_model(absolute_path(path)):  # these state their unit
        return 1.0
    extent = kind_of_file(absolute_path(path)).extent_in(absolute_path(path))
    # Metres, centimetres or millimetres. Any other unit is taken to hold a person.
    units = [unit for unit in (1, 0.01, 0.001) if 0.45 < extent * unit < 5.5 or extent < 0.45]
    metres = units[0] if units else float(f"{1.6 / extent:.2g}")
    return metres / bpy.context.scene.unit_settings.scale_length


@Job
def import_clips(
    paths: AnyPath | Iterable[AnyPath], *, scale: float = 1.0, up: str | None = None, fps: float | None = None
) -> Steps[Object]:
    """Make one character from BVH, FBX or glTF files, or from folders of OBJ or PLY frames.

    It plays the first clip.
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
            "BVH files and folders of frames cannot be one character. Import them separately."
        )
    if is_model(files[0]):
        obj, own = yield from first_model(files.pop(0), scale, checked_rate(fps))
    else:
        obj, own = (yield from kinds.pop().from_files(files[0], scale, up)), []
    character = character_of(obj)
    for source in own:
        character.add_source(source)
    for index, path in enumerate(files):
        yield Progress(f"Importing {path.name}", index / len(files))
        yield from take_on(character, path, checked_rate(fps))
    for source in character.sources:
        entry_for(obj, source)
    bpy.context.view_layer.update()
    character, [(source, clip)] = yield from open_clips(obj, None)
    character.remember(source, clip)
    character.play(source)
    return obj
