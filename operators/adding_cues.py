"""Adding a cue with a click on the path."""

from contextlib import ExitStack

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object

from ..core.analysis.names import name_hints, short_names
from ..core.errors import RestrideError
from ..core.steps import Steps
from ..panels.shapes import STROKE_COLOUR, draw_dot
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.graph import GAITS, graph_settings
from ..scene.properties.rows import Group, remove_row, rows, store
from ..scene.selection import active_character, chosen_curve
from .base import NAVIGATION, PointingOperator, api, in_a_crowd, missing
from .live import note_refusal
from .pointer import Pointer, is_left_mouse, outside_viewport, project
from .shown_cues import KINDS, cue_line, cues_of

NO_LINE = "There is no path to click on. Draw one, or turn on Along the Curve under Advanced > Graph."
STOP_SECONDS = 2.0
STROLL = 1.3  # body sizes a second: a new speed cue's, if the selected clip's is not known


def gesture_choices(obj: Object) -> dict[str, str]:
    """The user's own labels, and then the clips that may be gestures: each with its text for a menu."""
    clips = list(settings_of(obj).clips)
    labels = (each.behaviour.strip().lower() for each in (*clips, *rows(graph_settings(obj).labels)))
    choices = {label: label for label in labels if label and label not in GAITS}
    names = tuple(clip.name for clip in clips)
    for clip, hint, text in zip(clips, name_hints(names), short_names(names), strict=True):
        if not (clip.behaviour or clip.speed or hint.gait):
            choices[clip.name] = text
    return choices


def _gesture_label(obj: Object, name: str) -> str:
    """A clip that has no label yet gets its name as one."""
    clips = settings_of(obj).clips
    if name not in clips:
        return name
    if not clips[name].behaviour:
        clips[name].behaviour = short_names(tuple(clips.keys()))[clips.find(name)].lower()
    return str(clips[name].behaviour)


class RESTRIDE_OT_add_cue(PointingOperator):
    """Add a cue where you click on the path"""

    bl_idname = "restride.add_cue"
    bl_label = "Add Cue"
    bl_options = {"UNDO"}

    kind: EnumProperty(name="Cue", items=[(key, kind.name, kind.description) for key, kind in KINDS.items()])
    behaviour: StringProperty(
        name="Behaviour", description="A gait, or a gesture's label or clip", options={"SKIP_SAVE"}
    )
    share: FloatProperty(
        name="At", description="The share of the curve's length", min=0, max=1, options={"SKIP_SAVE"}
    )
    _under: float | None = None  # the share that the mouse is on

    @classmethod
    def description(cls, context: Context, properties: Group) -> str:
        return f"{KINDS[properties.kind].description}. Click here, and then on the path"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, curve=True) or in_a_crowd(context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.properties.is_property_set("share"):
            return super().invoke(context, event)
        self._line = cue_line(context, active_character(context))
        if reason := outside_viewport(context):
            return self.refuse(RestrideError(reason))
        if self._line is None:
            return self.refuse(RestrideError(NO_LINE))
        hint = f"{KINDS[self.kind].description}. Click on the path. Esc cancels"
        return self.ask(context, Pointer(context, "CROSSHAIR", hint), self._draw, "POST_PIXEL")

    def _draw(self) -> None:
        if self._under is not None and bpy.context.region == self._pointer.region:
            draw_dot(project(self._pointer.region, self._line.at([self._under]))[0], 7, STROKE_COLOUR)

    def point(self, context: Context, event: Event, pointer: Pointer) -> set[str]:
        if event.type in NAVIGATION or event.type.startswith("NUMPAD"):
            return {"PASS_THROUGH"}
        self._under = pointer.share_under(event, self._line)
        pointer.area.tag_redraw()
        if not is_left_mouse(event, "PRESS") or self._under is None:
            return {"RUNNING_MODAL"}
        self.share = self._under
        self.cancel(context)
        return self.start(context)

    def work(self, context: Context) -> Steps[object]:
        """A cue that cannot be met stays, in red. Only Esc takes it away again."""
        obj = active_character(context)
        settings, items = settings_of(obj), getattr(graph_settings(obj), KINDS[self.kind].rows)
        with ExitStack() as undo:
            undo.callback(store, settings, source=settings.source)
            if self.kind == "GESTURE" and (clip := settings.clips.get(self.behaviour)):
                undo.callback(store, clip, behaviour=clip.behaviour)
            values = self._values(context, obj)
            store(settings, curve=chosen_curve(context, obj), source="ALL")
            undo.callback(remove_row, items, len(items))
            row = items.add()
            store(row, **values)
            row.share = self.share
            try:
                result = yield from api().animate.steps(obj)
            except RestrideError as error:
                note_refusal(obj, error)
                self.warn(str(error))
                result = None
            undo.pop_all()
        return result

    def done(self, context: Context, result: object) -> None:
        if result:
            super().done(context, result)

    def _values(self, context: Context, obj: Object) -> dict[str, object]:
        if self.kind == "MARKER":
            return {"frame": context.scene.frame_current}
        before = [cue for cue in cues_of(context, obj) if cue.kind == self.kind and cue.share < self.share]
        if self.kind == "SPEED":  # after another, it goes back to the usual speed
            clip = selected_clip(obj)
            usual = (clip and clip.speed) or STROLL * settings_of(obj).size
            return {"speed": 0.0 if before and before[-1].row.speed else usual}
        if self.kind == "STOP":
            return {"behaviour": "idle", "seconds": STOP_SECONDS}
        if self.kind == "GESTURE":
            if not self.behaviour:
                raise RestrideError("A gesture needs a behaviour: a clip's name, or a label.")
            return {"behaviour": _gesture_label(obj, self.behaviour), "is_gesture": True}
        is_running = before and before[-1].row.behaviour == "run"
        return {"behaviour": self.behaviour or ("walk" if is_running else "run")}
