"""Buttons of the Layers panel."""

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.layers import layers_of, tweak_action
from ..scene.properties.rows import Groups
from ..scene.selection import active_character, shown_by
from .base import CharacterOperator, api, clip_property, missing, no_bones, no_result
from .rows import RemoveRowOperator

USUAL_LENGTH = 3  # seconds


class RangeOperator(CharacterOperator):
    """Adds a layer, by default from the playhead on."""

    frame_start: IntProperty(name="Start", description="The layer's first frame", options={"SKIP_SAVE"})
    frame_end: IntProperty(name="End", description="The layer's last frame", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_bones(context)

    def frames(self, context: Context) -> tuple[int, int]:
        self.given(frame_start=context.scene.frame_current)
        self.given(frame_end=self.frame_start + USUAL_LENGTH * context.scene.render.fps)
        return self.frame_start, self.frame_end


class RESTRIDE_OT_add_look(RangeOperator):
    """Turn the head, and the chest if need be, to the selected object from this frame on"""

    bl_idname = "restride.add_look"
    bl_label = "Look At"

    target: StringProperty(name="Target", description="Empty: the selected object", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        obj = active_character(context)
        own = (obj, settings_of(obj).curve, settings_of(obj).ground)
        others = (
            each for each in context.selected_objects if each not in own and each.find_armature() != obj
        )
        target = bpy.data.objects.get(self.target) if self.target else next(others, None)
        if self.target and target is None:
            raise RestrideError(f"There is no object '{self.target}' to look at.")
        if target:
            api().add_look(obj, target, *self.frames(context))
        else:  # the row's own field picks it
            row = layers_of(obj).looks.add()
            row.start, row.end = self.frames(context)


class RESTRIDE_OT_add_upper_body(RangeOperator):
    """Play the selected clip's arms and chest over the result from this frame on, as to carry or to wave"""

    bl_idname = "restride.add_upper_body"
    bl_label = "Upper Body"

    clip: clip_property()

    def run(self, context: Context) -> None:
        obj = active_character(context)
        name = self.clip or getattr(selected_clip(obj), "name", None)
        api().add_upper_body(obj, name, *self.frames(context))


class RESTRIDE_OT_remove_layer(RemoveRowOperator):
    """Remove this layer"""

    bl_idname = "restride.remove_layer"
    bl_label = "Remove Layer"
    row_name = "layer"

    rows: EnumProperty(description="Its list", items=(("looks", "Looks", ""), ("upper_bodies", "Clips", "")))

    def edited_list(self, context: Context) -> Groups:
        return getattr(layers_of(active_character(context)), self.rows)


class RESTRIDE_OT_add_tweak_layer(CharacterOperator):
    """Put your own keys on a layer above the result, which goes on solving. They move with their footsteps"""

    bl_idname = "restride.add_tweak_layer"
    bl_label = "Add Tweak Layer"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_result(context) or no_bones(context)

    def run(self, context: Context) -> None:
        self.report(
            {"INFO"}, f"Your keys now go to '{api().add_tweak_layer(active_character(context)).name}'"
        )


class RESTRIDE_OT_remove_tweak_layer(CharacterOperator):
    """Let the result play without your keys. Their action stays in the file"""

    bl_idname = "restride.remove_tweak_layer"
    bl_label = "Remove Tweak Layer"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context, motion=False):
            return reason
        return None if tweak_action(shown_by(active_character(context))) else "There is no tweak layer"

    def run(self, context: Context) -> None:
        api().remove_tweak_layer(active_character(context))
