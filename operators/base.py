"""What operators share: polls that say why, and running a job with progress and Esc."""

import time
from collections.abc import Callable
from operator import attrgetter
from types import ModuleType
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Header, Object, Operator

from ..core.errors import RestrideError
from ..core.steps import Steps, finish
from ..scene.crowds import is_walker
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.rig.trees.finding import needs_rig, rig_first
from ..scene.selection import active_character, chosen_curve, has_motion, playing_result
from ..scene.staging import select_only
from ..scene.units import in_scene_units
from .pointer import Pointer

SLICE = 0.15  # seconds of work between redraws
TIMER_STEP = 0.01  # seconds between slices
MOST_REPORTED = 3  # warnings in the status bar; the panels list them all
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


def api() -> ModuleType:
    """Imported on first use, since it brings SciPy with it."""
    from .. import api as module

    return module


def operator_call(name: str) -> Callable[..., set[str]]:
    """`bpy.ops.restride.<name>`, which the stubs cannot know."""
    return attrgetter(f"restride.{name}")(bpy.ops)


def missing(context: Context, *, motion: bool = True, curve: bool = False) -> str | None:
    """Why a job cannot start, if it cannot."""
    obj = active_character(context)
    if (obj is None or (motion and not has_motion(obj))) and needs_rig(context.view_layer.objects.active):
        return rig_first(context.view_layer.objects.active)
    if obj is None:
        return "Select an armature or an animated mesh, or import clips"
    if obj.mode == "EDIT":
        return f"'{obj.name}' is in Edit Mode"
    if motion and not has_motion(obj):
        return f"'{obj.name}' has no clips: add one in the Character panel"
    if curve and chosen_curve(context, obj) is None:
        return "There is no curve: draw a path, or choose a curve object"
    return None


def no_result(context: Context) -> str | None:
    if reason := missing(context, motion=False):
        return reason
    return None if playing_result(active_character(context)) else "No result is playing"


def in_a_crowd(context: Context) -> str | None:
    """For an operator that directs the character by hand."""
    obj = active_character(context)
    return f"'{obj.name}' is in a crowd. Take it out first" if is_walker(obj) else None


def no_clips(context: Context, reason: str) -> str | None:
    return None if settings_of(active_character(context)).clips else reason


def no_bones(context: Context) -> str | None:
    return None if has_bones(active_character(context)) else "This needs an armature"


def no_obstacle(_context: Context) -> str | None:
    """For an operator that needs no character."""
    return None


def counted(count: int, noun: str) -> str:
    """Such as "1 clip" or "3 clips"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def lengthen_scene(context: Context, last_frame: int) -> None:
    if context.scene.frame_end < last_frame:
        context.scene.frame_end = last_frame


def activate(context: Context, obj: Object) -> None:
    if context.mode == "OBJECT":
        select_only([obj])
        context.view_layer.objects.active = obj


class CharacterOperator(Operator):
    """Its button is greyed out while there is an `obstacle`, and a refusal in `run` becomes an error."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Context, /) -> str | None:
        return missing(context)

    @classmethod
    def poll(cls, context: Context) -> bool:
        reason = cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            self.run(context)
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def given(self, **defaults: object) -> dict[str, object]:
        """The properties that the caller set, and for the others `defaults`."""
        for name, value in defaults.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)  # so that Adjust Last Operation shows what was used
        return {name: getattr(self, name) for name in defaults}

    def refuse(self, error: RestrideError) -> set[str]:
        self.report({"ERROR"}, in_scene_units(str(error)))
        return {"CANCELLED"}

    def warn(self, message: str) -> None:
        self.report({"WARNING"}, in_scene_units(message))


class JobOperator(CharacterOperator):
    """A click works in slices, with progress in the status bar, until the job is done or Esc cancels it."""

    slice = SLICE
    _steps: Steps[object] | None = None

    def work(self, context: Context) -> Steps[object]:
        raise NotImplementedError

    def done(self, context: Context, result: Any) -> None:
        """Show the user what `work` gave, whose type is the subclass's to say."""
        lengthen_scene(context, result.frame_end)
        for warning in result.warnings:
            self.warn(warning)

    def run(self, context: Context) -> None:
        self.done(context, finish(self.work(context)))

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self.launch(context)

    def launch(self, context: Context, *, defer: bool = False) -> set[str]:
        """Start the job, and take Blender's events until it ends. With no window it runs to its end."""
        if bpy.app.background:
            return self.execute(context)
        state = self.start(context, defer=defer)
        if state == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return state

    def start(self, context: Context, *, defer: bool = False) -> set[str]:
        """Work the first slice now or, with `defer`, on the timer's first event."""
        try:
            self._steps = self.work(context)
        except RestrideError as error:
            return self.refuse(error)
        self._timer = context.window_manager.event_timer_add(TIMER_STEP, window=context.window)
        return {"RUNNING_MODAL"} if defer else self._advance(context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled; nothing was changed")
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._advance(context)
        # Any edit now would pull data from under the job.
        return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._steps is None:  # it was still asking for a file, or for its settings
            return
        self._steps.close()
        self._steps = None
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()

    def _advance(self, context: Context) -> set[str]:
        until = time.perf_counter() + self.slice
        try:
            progress = next(self._steps)
            while time.perf_counter() < until:
                progress = next(self._steps)
        except StopIteration as finished:
            self.cancel(context)
            self.done(context, finished.value)
            return {"FINISHED"}
        except BaseException as error:
            self.cancel(context)
            if isinstance(error, RestrideError):
                return self.refuse(error)
            raise

        def draw(header: Header, _context: Context) -> None:
            row = header.layout.row()
            row.ui_units_x = 20
            row.progress(factor=progress.share, text=progress.label)
            header.layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)
        return {"RUNNING_MODAL"}


class PointingOperator(JobOperator):
    """A job that first asks for the mouse in a viewport, and draws a preview meanwhile."""

    _pointer: Pointer | None = None

    def ask(self, context: Context, pointer: Pointer, draw: Callable[[], None], stage: Any) -> set[str]:
        """`stage` is that of a draw handler. Events then go to `point`, until it calls `cancel`."""
        self._pointer = pointer
        self._preview = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def point(self, context: Context, event: Event, pointer: Pointer) -> set[str]:
        raise NotImplementedError

    def modal(self, context: Context, event: Event) -> set[str]:
        if self._pointer is None:
            return super().modal(context, event)
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        return self.point(context, event, self._pointer)

    def cancel(self, context: Context) -> None:
        if self._pointer is None:
            super().cancel(context)
            return
        bpy.types.SpaceView3D.draw_handler_remove(self._preview, "WINDOW")
        self._pointer.close()
        self._pointer = None


class BrowsingOperator(JobOperator):
    """A job that first asks for a file."""

    from_browser: BoolProperty(description="The file browser is closing", options={"HIDDEN", "SKIP_SAVE"})
    _browsing = False

    def invoke(self, context: Context, event: Event) -> set[str]:
        # The file browser makes an undo step as it closes, which must not hold half a job.
        return self.launch(context, defer=self.from_browser)

    def browse(self, context: Context) -> set[str]:
        self._browsing = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        return False

    def execute(self, context: Context) -> set[str]:
        if not self._browsing:
            return super().execute(context)
        self.check(context)
        # The file browser can only execute. A second call runs the job in slices, and makes the undo step.
        values = self.as_keywords() | {"from_browser": True}
        if "files" in values:
            values["files"] = [{"name": file.name} for file in values["files"]]
        try:
            operator_call(self.bl_idname.partition("_OT_")[2])("INVOKE_DEFAULT", True, **values)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        return {"CANCELLED"}


def _clip_names(_operator: Operator, context: Context, _text: str) -> list[str]:
    obj = active_character(context)
    return [clip.name for clip in settings_of(obj).clips] if obj else []


def clip_property(name: str = "Clip", description: str = "Empty: the selected clip") -> object:
    return StringProperty(name=name, description=description, search=_clip_names, options={"SKIP_SAVE"})


def survey_next() -> None:
    """After adding clips in a window: go on to measure them, for the list. Esc skips that."""
    survey: Any = operator_call("survey_clips")
    if not bpy.app.background and survey.poll():
        survey("INVOKE_DEFAULT")


def with_format(path: str, suffix: str) -> str:
    """An export's path, ending as the chosen format does."""
    if suffix == ".glb" and path.endswith(".gltf"):  # the same format, in separate files
        return path
    return path.removesuffix(".glb").removesuffix(".fbx") + suffix
