"""Buttons that search the graph, and steer the search."""

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object

from ..core.steps import Steps
from ..scene.properties.character import settings_of
from ..scene.properties.graph import graph_settings
from ..scene.selection import active_character, ground_of
from .base import CharacterOperator, JobOperator, api


def sidebar_request(obj: Object) -> dict[str, object]:
    """The keyword arguments of `synthesize`, as the sidebar has them."""
    return api().listed_request(obj) | {"lock_feet": settings_of(obj).lock_feet, "ground": ground_of(obj)}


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

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        settings, asked = graph_settings(obj), sidebar_request(obj)
        asked |= self.given(frames=settings.frames, seed=settings.seed)
        if self.curve:
            asked["curve"] = bpy.data.objects.get(self.curve, self.curve)
        asked["frames"] = asked["frames"] or None
        return api().synthesize.steps(obj, **asked)


class RESTRIDE_OT_ban_transition(JobOperator):
    """Never use this transition, and solve again without it"""

    bl_idname = "restride.ban_transition"
    bl_label = "Ban Transition"
    bl_options = {"UNDO"}

    frame: IntProperty(name="Frame", description="A scene frame within the transition")

    def work(self, context: Context) -> Steps[object]:
        return api().ban_transition.steps(active_character(context), self.frame)


class RESTRIDE_OT_pin_pose(CharacterOperator):
    """Pin the pose that shows now to this frame. Then set the pin's frame to when it should be met"""

    bl_idname = "restride.pin_pose"
    bl_label = "Pin This Pose"

    def run(self, context: Context) -> None:
        api().pin_pose(active_character(context), context.view_layer.objects.active)
