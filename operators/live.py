"""Live results. The action is derived data: whenever it may disagree with its curve, it is checked.

Solving waits for a timer, so that it never holds up a mouse move, and so that it runs after undo has
finished putting data back. It makes no undo step of its own.
"""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..core.errors import RestrideError
from ..scene import cache, settings
from ..scene.selection import characters, live_refusals, live_result, watched_objects
from ..scene.staging import jobs_running
from .base import api, show_all


def refresh() -> float | None:
    context = bpy.context
    if jobs_running or bpy.app.is_job_running("RENDER"):
        return 0.2
    live_refusals.clear()
    modal = (each.bl_idname for window in context.window_manager.windows for each in window.modal_operators)
    dragging, waiting = any(name.startswith(("TRANSFORM_OT", "RESTRIDE_OT")) for name in modal), False
    for obj in characters(context):
        if live_result(obj) is None:
            continue
        waiting |= dragging  # the release makes no update of its own, and a graph's result is searched then
        if dragging and obj.type == "MESH":  # too slow to follow the mouse, so it waits for the release
            continue
        try:
            if result := api().update_live(obj, dragging=dragging):
                show_all(context, result)
        except RestrideError as error:
            live_refusals[obj.session_uid] = str(error)
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()
    return 0.2 if waiting else None


def schedule() -> None:
    if not bpy.app.timers.is_registered(refresh):
        bpy.app.timers.register(refresh)


@persistent
def after_update(_scene: Any, depsgraph: Any) -> None:
    if any(
        isinstance(each.id, bpy.types.Action) and not settings.record_of(each.id.original).format
        for each in depsgraph.updates
    ):
        cache.doubt()
    moved = {
        each.id.original
        for each in depsgraph.updates
        if each.is_updated_geometry or each.is_updated_transform
    }
    if moved and any(moved & watched_objects(obj) for obj in characters(bpy.context)):
        schedule()


@persistent
def after_undo(*_: Any) -> None:
    cache.doubt()
    schedule()


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, after_update),
    (bpy.app.handlers.undo_post, after_undo),
    (bpy.app.handlers.redo_post, after_undo),
    (settings.listeners, schedule),
)


def register() -> None:
    for handlers, handler in HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    for handlers, handler in HANDLERS:
        handlers.remove(handler)
    if bpy.app.timers.is_registered(refresh):
        bpy.app.timers.unregister(refresh)
    live_refusals.clear()
