"""Buttons that make loops and joins."""

from typing import TYPE_CHECKING

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context

from ..core.steps import Steps
from ..scene.properties.character import selected_clip, settings_of
from ..scene.selection import active_character, ground_of
from .base import JobOperator, api, clip_property, missing, no_clips

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import Result


class RESTRIDE_OT_make_loop(JobOperator):
    """Make one seamless cycle of the selected clip"""

    bl_idname = "restride.make_loop"
    bl_label = "Make Loop"

    clip: clip_property()
    in_place: BoolProperty(
        name="In Place", description="Take the travel out, as for a game", options={"SKIP_SAVE"}
    )
    rank: IntProperty(
        name="Rank", description="0 is the best loop, 1 the next, and so on", min=0, options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        return api().make_loop.steps(obj, self.clip or None, in_place=self.in_place, rank=self.rank)

    def done(self, context: Context, result: "Result") -> None:
        super().done(context, result)
        self.report({"INFO"}, f"The loop is frames {result.frame_start} to {result.frame_end}")


class RESTRIDE_OT_join_clips(JobOperator):
    """Play the selected clip into another, through the transition that deforms the body least"""

    bl_idname = "restride.join_clips"
    bl_label = "Join Clips"

    first: clip_property("First")
    second: clip_property("Second", "Empty: the clip chosen beside the button")

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_clips(context, "Add the two clips first")

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        first = self.first or selected_clip(obj).name
        settings = settings_of(obj)
        second = self.second or settings.join_into or first
        return api().join_clips.steps(obj, first, second, lock_feet=settings.lock_feet, ground=ground_of(obj))
