"""Dragging a cue, an arrow or a footprint. Live shows drafts meanwhile, and the drag is one undo step."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Event, Object, Operator
from mathutils import Vector

from ..core.errors import RestrideError
from ..scene.blocks.evaluation import Subtyped
from ..scene.properties.character import settings_of
from ..scene.properties.notes import notes_of
from ..scene.properties.rows import Group, remove_row, store
from ..scene.selection import active_character, is_part_of, is_walked_on
from ..scene.units import length_text
from .base import api
from .handles import SPEED_SECONDS, frame_pixels, handle_at
from .pointer import Pointer, is_left_mouse
from .shown_cues import cue_line

GRAB_RADIUS, LEAST_MOVE = 11, 3  # pixels
SLOWEST = 0.1  # body sizes a second: a speed's arrow cannot be dragged shorter
ABOVE_FLOOR = 0.1  # body sizes: what the mouse points at lower than this over a stop is its floor
HINTS = {
    "MOVE": "Drag along the path",
    "FACE": "Drag to a place or onto an object, to face it",
    "SPEED": "Drag along the path: the arrow is one second long",
    "STEP": "Drag the step",
    "FRAME": "Drag to the frame on which to be there",
    "LENGTH": "Drag to make the stop longer or shorter",
}
Follow = Callable[[Event], str]  # sets a value from where the mouse is, and gives that value in words

_shortcuts: list[tuple[Any, Any]] = []  # each with its keymap


class RESTRIDE_OT_drag_handle(Operator):
    """Drag the cue, the arrow or the footprint that is under the mouse"""

    bl_idname = "restride.drag_handle"
    bl_label = "Drag Cue or Step"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not (context.area and context.region and context.region.type == "WINDOW"):
            return False
        if context.area.type != "VIEW_3D":
            return context.area.type == "DOPESHEET_EDITOR" and not context.mode.startswith("EDIT")
        space: Subtyped = context.space_data
        # In other modes a click is meant for a bone or a point.
        return context.mode == "OBJECT" and bool(space.overlay.show_overlays)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._start = np.array([event.mouse_x - context.region.x, event.mouse_y - context.region.y], float)
        if not (handle := handle_at(context, self._start, GRAB_RADIUS)):
            return {"PASS_THROUGH"}
        self._handle, self._obj = handle, active_character(context)
        self._pointer, self._undo = Pointer(context, "HAND", HINTS[handle.does]), ExitStack()
        self._follow: Follow | None = None
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        is_released = is_left_mouse(event, "RELEASE")
        if event.type in ("ESC", "RIGHTMOUSE") or (is_released and not self._follow):
            self.cancel(context)
            return {"CANCELLED"}
        if is_released:
            self._pointer.close()
            return {"FINISHED"}
        if event.type != "MOUSEMOVE":
            return {"RUNNING_MODAL"}
        try:
            if not self._follow and np.hypot(*(self._pointer.pixel(event)[:] - self._start)) >= LEAST_MOVE:
                self._follow = self._begin(context)
            if self._follow:
                self._pointer.area.header_text_set(f"{HINTS[self._handle.does]}: {self._follow(event)}")
        except RestrideError as error:
            self.cancel(context)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for area in context.screen.areas:
            area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._undo.close()
        self._pointer.close()

    def _begin(self, context: Context) -> Follow:
        """What follows the mouse, for the kind of handle that is held."""
        beginnings = {
            "MOVE": self._move,
            "FACE": self._face,
            "SPEED": self._speed,
            "STEP": self._step,
            "FRAME": self._frame,
            "LENGTH": self._length,
        }
        return beginnings[self._handle.does](context)

    def _row(self, *names: str) -> Group:
        """The cue's row. Esc puts these properties of it back, in this order."""
        row = self._handle.cue.row
        for name in reversed(names):
            value = getattr(row, name)
            self._undo.callback(setattr, row, name, value[:] if name in ("point", "facing_point") else value)
        return row

    def _move(self, context: Context) -> Follow:
        row, line = self._row("share", "point", "parameter", "controls"), cue_line(context, self._obj)
        share, lift = self._handle.cue.share, self._start - self._handle.base

        def follow(event: Event) -> str:
            nonlocal share
            row.share = share = self._pointer.slide(event, line, share, lift)
            return length_text(row.share * line.length)

        return follow

    def _speed(self, context: Context) -> Follow:
        row, line, cue = self._row("speed"), cue_line(context, self._obj), self._handle.cue
        per_share, slowest = line.length / SPEED_SECONDS, SLOWEST * settings_of(self._obj).size

        def follow(event: Event) -> str:
            tip = cue.share + row.speed / per_share
            tip = self._pointer.slide(event, line, tip, self._start - self._handle.pixel)
            row.speed = max((tip - cue.share) * per_share, slowest)
            return cue.caption

        return follow

    def _face(self, context: Context) -> Follow:
        row = self._row("target", "use_facing_point", "facing_point")
        level = cue_line(context, self._obj).at([self._handle.cue.share])[0, 2]

        def follow(event: Event) -> str:
            target, point = self._pointed_at(event, level)
            if target or point:
                store(row, target=target, use_facing_point=not target)
            if point and not target:
                row.facing_point = point
            return target.name if target else "this way"

        return follow

    def _pointed_at(self, event: Event, level: float) -> tuple[Object | None, Vector | None]:
        """The prop under the mouse, or else the point of the ground."""
        depsgraph, obj = bpy.context.evaluated_depsgraph_get(), self._obj
        found, point, _, _, hit, _ = bpy.context.scene.ray_cast(depsgraph, *self._pointer.ray(event))
        if not found or is_part_of(hit.original, obj):
            return None, self._pointer.on_level(event, level)
        is_floor = is_walked_on(hit.original, obj) or point.z < level + ABOVE_FLOOR * settings_of(obj).size
        return None if is_floor else hit.original, point

    def _step(self, context: Context) -> Follow:
        foot, frame, level = self._handle.plant
        steps = notes_of(self._obj).steps
        count = len(steps)
        row = api().step_at(self._obj, frame, foot)
        before, grabbed = row.offset.copy(), self._pointer.on_level_at(self._start, level)
        if len(steps) > count:
            self._undo.callback(remove_row, steps, count)
        self._undo.callback(setattr, row, "offset", before)

        def follow(event: Event) -> str:
            if grabbed and (point := self._pointer.on_level(event, level)):
                row.offset = before + point - grabbed
            return length_text(row.offset.length)

        return follow

    def _frames_in(self, pixels: float) -> float:
        frame_0, frame_1 = frame_pixels(self._pointer.region, np.arange(2.0))
        return pixels / float(frame_1 - frame_0)

    def _frame(self, _context: Context) -> Follow:
        row = self._row("frame")
        before = row.frame

        def follow(event: Event) -> str:
            store(row, frame=before + round(self._frames_in(self._pointer.pixel(event).x - self._start[0])))
            return self._handle.cue.caption

        return follow

    def _length(self, context: Context) -> Follow:
        row, render = self._row("seconds"), context.scene.render
        handle = self._handle
        start = self._start[0] - (handle.pixel[0] - handle.base[0])

        def follow(event: Event) -> str:
            frames = max(round(self._frames_in(self._pointer.pixel(event).x - start)), 1)
            store(row, seconds=float(np.float32(frames * render.fps_base / render.fps)))
            return handle.cue.caption

        return follow


def register() -> None:
    """Bind the drag to the left mouse button. A press that is on no handle goes on to Blender."""
    config = bpy.context.window_manager.keyconfigs.addon
    if config is None:
        return
    # In a low timeline the cues are over the frame numbers, which have a keymap of their own.
    editors = {"3D View": "VIEW_3D", "Dopesheet": "DOPESHEET_EDITOR", "Time Scrub": "EMPTY"}
    for name, editor in editors.items():
        keymap = config.keymaps.new(name, space_type=editor)
        _shortcuts.append((keymap, keymap.keymap_items.new("restride.drag_handle", "LEFTMOUSE", "PRESS")))


def unregister() -> None:
    while _shortcuts:
        keymap, item = _shortcuts.pop()
        keymap.keymap_items.remove(item)
