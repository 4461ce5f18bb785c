"""Buttons of the Path panel that run a job."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Object

from ..core.steps import Steps
from ..scene.properties.character import TIES, TIMINGS, settings_of
from ..scene.selection import active_character, chosen_curve, ground_of
from .base import JobOperator, api, clip_property, missing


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

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        usual = settings_of(obj).fitting
        options = self.given(smoothness=usual.smoothness, tie=usual.tie)
        return api().fit_path.steps(obj, self.clip or None, **options)

    def done(self, context: Context, result: Object) -> None:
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
    speed: FloatProperty(
        name="Speed",
        description="For Fill. Zero: the clip's own",
        unit="VELOCITY",
        min=0,
        options={"SKIP_SAVE"},
    )
    lock_feet: BoolProperty(
        name="Lock Feet", description="Hold planted feet still", default=True, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, curve=True)

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        curve = bpy.data.objects.get(self.curve, self.curve) if self.curve else chosen_curve(context, obj)
        settings = settings_of(obj)
        options = self.given(timing=settings.timing, speed=settings.speed, lock_feet=settings.lock_feet)
        options["speed"] = self.speed if self.timing == "FILL" and self.speed else None
        return api().follow_path.steps(obj, curve, self.clip or None, ground=ground_of(obj), **options)
