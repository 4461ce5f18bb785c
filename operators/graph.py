"""Buttons of the Graph panel that run a job."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.properties.character import settings_of
from ..scene.properties.graph import USUAL_ALPHA, graph_settings
from ..scene.selection import active_character, ground_of
from .base import CharacterOperator, JobOperator, api, missing, show_all

MOST_REPORTED = 3  # warnings in the status bar; the panels list them all


def _request(obj: Any) -> dict[str, Any]:
    asked: dict[str, Any] = api().listed_request(obj)
    return asked | {"lock_feet": settings_of(obj).lock_feet, "ground": ground_of(obj)}


class RESTRIDE_OT_build_graph(JobOperator):
    """Find the best transitions among all the clips. Synthesize does this itself when it has to"""

    bl_idname = "restride.build_graph"
    bl_label = "Build Graph"

    alpha: FloatProperty(
        name="Alpha",
        description="What a frame of duration costs beside deformation",
        default=USUAL_ALPHA,
        min=0,
        soft_max=1,
        options={"SKIP_SAVE"},
    )
    mirror: BoolProperty(
        name="Mirror", description="Add each clip with left and right swapped", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        settings = graph_settings(obj)
        return api().build_graph.steps(obj, **self.given(alpha=settings.alpha, mirror=settings.mirror))

    def done(self, context: Context, result: Any) -> None:
        for problem in result.problems[:MOST_REPORTED]:
            self.report({"WARNING"}, problem)
        self.report({"INFO"}, result.summary[0])


class RESTRIDE_OT_synthesize(JobOperator):
    """Make new motion from all the clips: along the curve, through the pins, or with neither, varied"""

    bl_idname = "restride.synthesize"
    bl_label = "Synthesize"

    curve: StringProperty(
        description="The name of a curve object. Empty: the character's", options={"SKIP_SAVE", "HIDDEN"}
    )
    frames: IntProperty(
        name="Frames", description="The result's length. Zero: what is needed", min=0, options={"SKIP_SAVE"}
    )
    seed: IntProperty(
        name="Seed", description="Another seed gives another choice of clips", min=0, options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        settings, asked = graph_settings(obj), _request(obj)
        asked |= self.given(frames=settings.frames, seed=settings.seed)
        if self.curve:
            asked["curve"] = bpy.data.objects.get(self.curve, self.curve)
        return api().synthesize.steps(obj, **asked | {"frames": asked["frames"] or None})


def selected_curves(context: Context) -> list[Any]:
    return sorted(
        (each for each in context.view_layer.objects.selected if each.type == "CURVE"),
        key=lambda each: each.name,
    )


class RESTRIDE_OT_synthesize_crowd(JobOperator):
    """Put a copy of the character on each selected curve, each with a seed of its own"""

    bl_idname = "restride.synthesize_crowd"
    bl_label = "Crowd on Selected Curves"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or (
            None if selected_curves(context) else "Select some curves, and then the character"
        )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        asked = {name: value for name, value in _request(obj).items() if name not in ("curve", "poses")}
        return api().synthesize_crowd.steps(obj, selected_curves(context), **asked)

    def done(self, context: Context, result: Any) -> None:
        for each in result:
            show_all(context, each)
        warnings = [f"{each.object.name}: {warning}" for each in result for warning in each.warnings]
        for warning in warnings[:MOST_REPORTED]:
            self.report({"WARNING"}, warning)


class RESTRIDE_OT_ban_transition(JobOperator):
    """Never use this transition, and solve again without it"""

    bl_idname = "restride.ban_transition"
    bl_label = "Ban Transition"
    bl_options = {"UNDO"}

    frame: IntProperty(name="Frame", description="A scene frame within the transition")

    def work(self, context: Context) -> Steps[Any]:
        return api().ban_transition.steps(active_character(context), self.frame)


class RESTRIDE_OT_pin_pose(CharacterOperator):
    """Pin the pose that shows now to this frame. Then set the pin's frame to when it should be met"""

    bl_idname = "restride.pin_pose"
    bl_label = "Pin This Pose"

    def execute(self, context: Context) -> set[str]:
        try:
            api().pin_pose(active_character(context), context.view_layer.objects.active)
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}


CLASSES = (
    RESTRIDE_OT_build_graph,
    RESTRIDE_OT_synthesize,
    RESTRIDE_OT_synthesize_crowd,
    RESTRIDE_OT_ban_transition,
    RESTRIDE_OT_pin_pose,
)
