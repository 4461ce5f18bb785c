"""Live results. The action is derived data: whenever it may disagree with its curve, it is checked.

Solving waits for a timer, so that it never holds up a mouse move, and so that it runs after undo has
finished putting data back. It makes no undo step of its own.
"""

from typing import Any, cast

import bpy
from bpy.app.handlers import persistent
from bpy.props import IntProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene import cache, settings
from ..scene.selection import characters, live_refusals, live_result, watched_objects
from ..scene.staging import jobs_running, scene_rate
from .base import JobOperator, api, show_all

_timing: list[float] = []  # the scene's rate and first frame, when last seen


class RESTRIDE_OT_update_live(JobOperator):
    """Bring a live result up to date, with progress and Esc if that takes long"""

    bl_idname = "restride.update_live"
    bl_label = "Update Live Result"
    bl_options = {"INTERNAL"}

    character: IntProperty(description="The character's session id")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None

    def work(self, context: Context) -> Steps[Any]:
        return api().update_live.steps(
            next(obj for obj in characters(context) if obj.session_uid == self.character)
        )

    def done(self, context: Context, result: Any) -> None:
        if result:
            show_all(context, result)

    def refuse(self, error: RestrideError) -> set[str]:
        live_refusals[self.character] = str(error)
        return {"CANCELLED"}


def refresh() -> float | None:
    context, operators = bpy.context, cast(Any, bpy.ops)
    windows = context.window_manager.windows
    if jobs_running or bpy.app.is_job_running("RENDER"):
        return 0.2
    live_refusals.clear()
    modal = (each.bl_idname for window in windows for each in window.modal_operators)
    dragging = any(name.startswith(("TRANSFORM_OT", "RESTRIDE_OT")) for name in modal)
    live = [obj for obj in characters(context) if live_result(obj) is not None]
    for obj in live:
        if jobs_running:  # the update before this one is taking a while
            return 0.2
        if not dragging:
            with context.temp_override(window=windows[0]):
                operators.restride.update_live("INVOKE_DEFAULT", character=obj.session_uid)
        elif obj.type != "MESH":  # a mesh is too slow to follow the mouse, and waits for the release
            try:
                if result := api().update_live(obj, dragging=True):
                    show_all(context, result)
            except RestrideError as error:
                live_refusals[obj.session_uid] = str(error)
    for area in (area for window in windows for area in window.screen.areas) if live else ():
        area.tag_redraw()
    return 0.2 if dragging and live else None  # the release makes no update of its own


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


CLASSES = (RESTRIDE_OT_update_live,)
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
