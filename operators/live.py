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
from ..scene.staging import jobs_running, scene_rate
from .base import api, show_all

_timing: list[float] = []  # the scene's rate and first frame, when last seen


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
def doubt_edited(scene: Any, depsgraph: Any) -> None:
    """Also after a change of frame, which takes up the edits that no update has reported yet."""
    if scene != bpy.context.scene:  # a scratch scene's first update reports every action
        return
    actions = [each.id.original for each in depsgraph.updates if isinstance(each.id, bpy.types.Action)]
    # A result may be on a list of clips too, but a live one is rewritten all the time, on the same channels.
    by_hand = any(not settings.record_of(action).format for action in actions)
    cache.doubt({action.session_uid for action in actions}, summaries=by_hand)


@persistent
def after_update(_scene: Any, depsgraph: Any) -> None:
    moved = {
        each.id.original
        for each in depsgraph.updates
        if each.is_updated_geometry or each.is_updated_transform
    }
    timing = [scene_rate(), bpy.context.scene.frame_start]
    if timing != _timing or (moved and any(moved & watched_objects(obj) for obj in characters(bpy.context))):
        _timing[:] = timing
        schedule()


@persistent
def after_undo(*_: Any) -> None:
    cache.doubt()
    schedule()


HANDLERS = (
    (bpy.app.handlers.depsgraph_update_post, doubt_edited),
    (bpy.app.handlers.frame_change_post, doubt_edited),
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
