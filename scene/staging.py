"""Working on the file without leaving marks: a transaction, a scratch scene, and modes that come back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

jobs_running: list[object] = []  # live updates wait while there is one


def all_blocks() -> list[Any]:
    """Every data-block that a job or an importer can make."""
    kinds = ("scenes", "objects", "collections", "actions", "armatures", "meshes", "curves")
    looks = ("materials", "images", "textures", "node_groups", "cameras", "lights")
    return [block for kind in (*kinds, *looks) for block in getattr(bpy.data, kind)]


@contextmanager
def transaction() -> Iterator[None]:
    """If the block fails or is cancelled, remove every data-block made in it.

    Jobs make all their new data first and touch what exists last, so this is all that a failure needs.
    """
    before = {block.session_uid for block in all_blocks()}
    jobs_running.append(before)
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([block for block in all_blocks() if block.session_uid not in before])
        raise
    finally:
        jobs_running.remove(before)


@contextmanager
def stand_in(obj: Object) -> Iterator[tuple[Scene, Object]]:
    """A copy of `obj`, alone in a scene of its own.

    Stepping through that scene leaves the user's frame and pose alone, evaluates no mesh that hangs from
    the object, and works when the object is hidden.
    """
    scene, copy = bpy.data.scenes.new("Restride scratch"), obj.copy()
    try:
        render = bpy.context.scene.render
        scene.render.fps, scene.render.fps_base = render.fps, render.fps_base
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        yield scene, copy
    finally:
        bpy.data.batch_remove([scene, copy])


@contextmanager
def object_mode() -> Iterator[None]:
    """Object Mode, after which the mode, the selection and the active object come back."""
    objects = bpy.context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    mode = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if objects.active and objects.active.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        select_only(selected)
        objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


@contextmanager
def editing(obj: Object) -> Iterator[None]:
    """`obj`, which must be in the view layer, alone in Edit Mode."""
    with object_mode():
        select_only([obj])
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="EDIT")
        yield


def select_only(objects: list[Object]) -> None:
    for obj in list(bpy.context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)


def link(obj: Object) -> None:
    """Into the active collection or, if that is hidden or from a library, the scene's own."""
    active = bpy.context.view_layer.active_layer_collection
    usable = active.is_visible and not (active.collection.library or active.collection.override_library)
    (active.collection if usable else bpy.context.scene.collection).objects.link(obj)


def scene_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base
