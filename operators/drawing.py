"""Drawing and dragging a path in the viewport."""

from functools import partial
from typing import TYPE_CHECKING

import bpy
from bpy.props import FloatProperty, FloatVectorProperty
from bpy.types import Context, Event, Object
from mathutils import Vector

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..panels.shapes import STROKE_COLOUR, draw_line
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import store
from ..scene.selection import active_character, chosen_curve, ground_of, has_motion
from ..scene.session import is_deleted
from .base import (
    NAVIGATION,
    CharacterOperator,
    PointingOperator,
    activate,
    api,
    in_a_crowd,
    missing,
    operator_call,
)
from .crowd import crowd_leader
from .live import note_refusal
from .pointer import Pointer, is_left_mouse, outside_viewport

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import Result

GRAB_POINTS = 1000  # along the curve, of which a drag takes the nearest


class StrokeOperator(PointingOperator):
    """A job that first asks for a freehand stroke on the character's floor or ground."""

    bl_options = {"UNDO"}

    @property
    def stroke(self) -> list[Vector]:
        return getattr(self, "_stroke", [])

    def invoke(self, context: Context, event: Event) -> set[str]:
        obj = active_character(context)
        try:
            self._floor, ground = api().floor_height(obj), ground_of(obj)
            self._ground = api().ground_tree(ground) if ground else None
        except RestrideError as error:
            return self.refuse(error)
        self._stroke: list[Vector] = []
        self._drawing = False
        hint = "Drag to draw the path on the floor. Esc cancels"
        preview = partial(draw_line, self._stroke, STROKE_COLOUR, 4)
        return self.ask(context, Pointer(context, "PAINT_BRUSH", hint), preview, "POST_VIEW")

    def point(self, context: Context, event: Event, pointer: Pointer) -> set[str]:
        if not self._drawing and (event.type in NAVIGATION or event.type.startswith("NUMPAD")):
            return {"PASS_THROUGH"}
        self._drawing |= is_left_mouse(event, "PRESS")
        if not self._drawing:
            return {"RUNNING_MODAL"}
        ground = self._ground
        point = pointer.on_ground(event, ground) if ground else pointer.on_level(event, self._floor)
        if point:
            self._stroke.append(point)
            pointer.area.tag_redraw()
        if not is_left_mouse(event, "RELEASE"):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if not self._stroke:
            message = "The stroke missed the floor. Look at it from above, and draw again."
            return self.refuse(RestrideError(message))
        return self.start(context)


class RESTRIDE_OT_draw_path(StrokeOperator):
    """Draw a path freehand on the floor, and the character follows it. The shot keeps its cues"""

    bl_idname = "restride.draw_path"
    bl_label = "Draw Path"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        is_rig = has_bones(active_character(context))
        return missing(context, motion=not is_rig) or in_a_crowd(context) or outside_viewport(context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not has_motion(active_character(context)):
            operator_call("add_basic_clips")("INVOKE_DEFAULT", True, then_draw=True)
            return {"CANCELLED"}
        return super().invoke(context, event)

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        yield from api().draw_path.steps(obj, self.stroke)
        if settings_of(obj).source == "ALL":
            store(graph_settings(obj), use_curve=True)
        try:
            return (yield from api().animate.steps(obj))
        except RestrideError as error:  # the drawing is still worth keeping
            note_refusal(obj, error)
            self.warn(str(error))
            return None

    def done(self, context: Context, result: "Result | None") -> None:
        if result:
            super().done(context, result)


class RESTRIDE_OT_draw_lane(StrokeOperator):
    """Draw a curve for one walker, and add it to the selection. The character's own path stays as it is"""

    bl_idname = "restride.draw_lane"
    bl_label = "Draw Lane"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or outside_viewport(context)

    def work(self, context: Context) -> Steps[object]:
        return api().draw_lane.steps(crowd_leader(context), self.stroke)

    def done(self, context: Context, result: Object) -> None:
        if result.visible_get():
            result.select_set(True)


class RESTRIDE_OT_drag_path(CharacterOperator):
    """Grab any point of the curve and pull it. The control points move as little as they can"""

    bl_idname = "restride.drag_path"
    bl_label = "Drag Path"
    bl_options = {"UNDO"}

    at: FloatProperty(name="At", description="The spline parameter of the point", min=0, max=1)
    offset: FloatVectorProperty(
        name="Offset", description="How far to move it, in the world", subtype="TRANSLATION"
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, motion=False, curve=True)

    def run(self, context: Context) -> None:
        api().drag_path(chosen_curve(context, active_character(context)), self.at, self.offset)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self._curve: Object = chosen_curve(context, active_character(context))
        try:
            if reason := outside_viewport(context):
                raise RestrideError(reason)
            self._points = api().path_points(self._curve, GRAB_POINTS)
        except RestrideError as error:
            return self.refuse(error)
        self._grabbed: Vector | None = None
        self._pointer = Pointer(context, "HAND", "Drag any point of the curve. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type in ("ESC", "RIGHTMOUSE") or is_deleted(self._curve):
            self.cancel(context)
            return {"CANCELLED"}
        if self._grabbed is None:
            pressed = is_left_mouse(event, "PRESS")
            if pressed and (index := self._pointer.nearest(event, self._points)) is not None:
                self.at, self.offset = index / (len(self._points) - 1), (0, 0, 0)
                self._grabbed = self._pointer.on_level(event, self._points[index, 2])
            return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}
        if point := self._pointer.on_level(event, self._grabbed.z):
            self._pull(point - self._grabbed)
        if is_left_mouse(event, "RELEASE"):
            self._pointer.close()
            return {"FINISHED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._grabbed is not None and not is_deleted(self._curve):
            self._pull(Vector())
        self._pointer.close()

    def _pull(self, offset: Vector) -> None:
        if offset != self.offset:
            api().drag_path(self._curve, self.at, offset - self.offset)
            self.offset = offset


class RESTRIDE_OT_edit_path(CharacterOperator):
    """Edit the curve's control points, or go back to the character"""

    bl_idname = "restride.edit_path"
    bl_label = "Edit Points"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context, motion=False, curve=True):
            return reason
        curve = chosen_curve(context, active_character(context))
        return None if curve.visible_get() else "The curve is hidden"

    def run(self, context: Context) -> None:
        obj = active_character(context)
        curve = settings_of(obj).curve = chosen_curve(context, obj)
        was_editing = curve.mode == "EDIT"
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        activate(context, obj if was_editing else curve)
        if not was_editing:
            bpy.ops.object.mode_set(mode="EDIT")
