"""Buttons of the Path panel that run a job."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context

from ..core.steps import Steps
from ..scene.properties.character import TIES, TIMINGS, selected_clip, settings_of
from ..scene.selection import active_character, chosen_curve, ground_of
from .base import JobOperator, api, missing


def clip_names(_operator: Any, context: Context, _text: str) -> list[str]:
    obj = active_character(context)
    return [clip.name for clip in settings_of(obj).clips] if obj else []


def clip_property(name: str = "Clip", description: str = "Empty: the selected clip") -> Any:
    return StringProperty(name=name, description=description, search=clip_names, options={"SKIP_SAVE"})


class RESTRIDE_OT_fit_path(JobOperator):
    """Make a curve from the clip's own path. Until you edit it, following it changes nothing"""

    bl_idname = "restride.fit_path"
    bl_label = "Fit Path"

    clip: clip_property()
    smoothness: FloatProperty(
        name="Smoothness",
        description="Seconds between control points",
        default=1,
        min=0.05,
        soft_max=5,
        options={"SKIP_SAVE"},
    )
    tie: EnumProperty(
        name="Tie Frames", description="How frames are tied to the path", items=TIES, options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        usual = settings_of(obj).fitting
        return api().fit_path.steps(
            obj, self.clip or None, **self.given(smoothness=usual.smoothness, tie=usual.tie)
        )

    def done(self, context: Context, result: Any) -> None:
        self.report({"INFO"}, f"Made '{result.name}'")


class RESTRIDE_OT_follow_path(JobOperator):
    """Play the selected clip along the curve, as a new result"""

    bl_idname = "restride.follow_path"
    bl_label = "Follow Path"

    curve: StringProperty(
        description="The name of a curve object. Empty: the character's", options={"SKIP_SAVE", "HIDDEN"}
    )
    clip: clip_property()
    timing: EnumProperty(
        name="Timing",
        description="How the clip is laid along the curve",
        items=TIMINGS,
        options={"SKIP_SAVE"},
    )
    lock_feet: BoolProperty(
        name="Lock Feet", description="Hold planted feet still", default=True, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, curve=True)

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        curve = bpy.data.objects.get(self.curve, self.curve) if self.curve else chosen_curve(context, obj)
        options = self.given(timing=settings_of(obj).timing, lock_feet=settings_of(obj).lock_feet)
        return api().follow_path.steps(obj, curve, self.clip or None, ground=ground_of(obj), **options)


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

    def work(self, context: Context) -> Steps[Any]:
        return api().make_loop.steps(
            active_character(context), self.clip or None, in_place=self.in_place, rank=self.rank
        )

    def done(self, context: Context, result: Any) -> None:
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
        return missing(context) or (
            None if selected_clip(active_character(context)) else "Add the two clips first"
        )

    def work(self, context: Context) -> Steps[Any]:
        obj = active_character(context)
        first = self.first or selected_clip(obj).name
        settings = settings_of(obj)
        second = self.second or settings.join_into or first
        return api().join_clips.steps(obj, first, second, lock_feet=settings.lock_feet, ground=ground_of(obj))


CLASSES = (RESTRIDE_OT_fit_path, RESTRIDE_OT_follow_path, RESTRIDE_OT_make_loop, RESTRIDE_OT_join_clips)
