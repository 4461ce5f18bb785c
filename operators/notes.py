"""Buttons that lock what is approved, and move single steps."""

from bpy.props import BoolProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ..core.steps import Steps
from ..scene.properties.notes import notes_of
from ..scene.properties.rows import Groups
from ..scene.selection import active_character
from .base import CharacterOperator, JobOperator, api, no_result
from .rows import RemoveRowOperator


class RESTRIDE_OT_lock_range(CharacterOperator):
    """Keep the motion as it is up to the playhead, whatever you change. What follows joins on to it"""

    bl_idname = "restride.lock_range"
    bl_label = "Lock to Playhead"
    obstacle = staticmethod(no_result)

    frame: IntProperty(name="Frame", description="The last frame that is kept", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        api().lock_range(active_character(context), **self.given(frame=context.scene.frame_current))


class RESTRIDE_OT_unlock_range(CharacterOperator):
    """Let all of the motion follow your edits again"""

    bl_idname = "restride.unlock_range"
    bl_label = "Unlock"

    def run(self, context: Context) -> None:
        api().lock_range(active_character(context), None)


class RESTRIDE_OT_move_step(JobOperator):
    """Move the step that a foot has on the current frame. You can also drag its footprint"""

    bl_idname = "restride.move_step"
    bl_label = "Move Step"
    obstacle = staticmethod(no_result)

    frame: IntProperty(name="Frame", description="A frame on which the foot is down", options={"SKIP_SAVE"})
    foot: StringProperty(name="Foot", description="A bone of the foot, or its number from 0", default="0")
    offset: FloatVectorProperty(name="Offset", description="How far, in the world", subtype="TRANSLATION")
    ask: BoolProperty(description="Show these settings first", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.ask:
            return super().invoke(context, event)
        self.given(frame=context.scene.frame_current)
        return set(context.window_manager.invoke_props_dialog(self))

    def work(self, context: Context) -> Steps[object]:
        self.given(frame=context.scene.frame_current)
        foot = int(self.foot) if self.foot.isdecimal() else self.foot
        return api().move_step.steps(active_character(context), self.frame, foot, self.offset[:])


class RESTRIDE_OT_reset_step(RemoveRowOperator):
    """Put this step back where it was"""

    bl_idname = "restride.reset_step"
    bl_label = "Reset Step"
    row_name = "moved step"

    def edited_list(self, context: Context) -> Groups:
        return notes_of(active_character(context)).steps
