"""Buttons of the Character panel."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.kinds import has_bones
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.rows import remove_row
from ..scene.selection import active_character
from ..scene.session import edited
from .base import CharacterOperator, JobOperator, activate, api, missing


class RESTRIDE_OT_add_actions(JobOperator):
    """Add every action in the file that fits this rig"""

    bl_idname = "restride.add_actions"
    bl_label = "Add All Actions"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        reason = missing(context, motion=False)
        return reason or (None if has_bones(active_character(context)) else "This needs an armature")

    def work(self, context: Context) -> Steps[Any]:
        return api().add_actions.steps(active_character(context))

    def done(self, context: Context, result: Any) -> None:
        self.report({"INFO"}, f"Added {len(result)} clip(s)")


class RESTRIDE_OT_add_sample_scene(JobOperator):
    """Add sample characters, each with idle, walk, run and turn clips, and a curve to follow"""

    bl_idname = "restride.add_sample_scene"
    bl_label = "Add Sample Scene"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None

    def work(self, context: Context) -> Steps[Any]:
        return api().add_sample_scene.steps()

    def done(self, context: Context, result: Any) -> None:
        activate(context, result[0])


class RESTRIDE_OT_detect(JobOperator):
    """Find the hips, legs, size, floor and foot plants of the selected clip"""

    bl_idname = "restride.detect"
    bl_label = "Detect"

    def work(self, context: Context) -> Steps[Any]:
        return api().detect.steps(active_character(context))

    def done(self, context: Context, result: Any) -> None:
        """The panel shows what was found."""


class ListedClipOperator(CharacterOperator):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        reason = missing(context, motion=False)
        return reason or (None if selected_clip(active_character(context)) else "The list has no clips")


class RESTRIDE_OT_play_clip(ListedClipOperator):
    """Let the character play the selected clip as it was recorded"""

    bl_idname = "restride.play_clip"
    bl_label = "Play Clip"

    def execute(self, context: Context) -> set[str]:
        try:
            api().play_clip(active_character(context))
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}


class RESTRIDE_OT_remove_clip(ListedClipOperator):
    """Take the selected clip off the list. Its action stays in the file"""

    bl_idname = "restride.remove_clip"
    bl_label = "Remove Clip"

    def execute(self, context: Context) -> set[str]:
        obj = active_character(context)
        settings, entry = settings_of(obj), selected_clip(obj)
        if entry.action and not entry.action.library:
            entry.action.use_fake_user = True
        try:
            settings.clips.remove(list(settings.clips).index(entry))
        except TypeError:
            return self.refuse(
                RestrideError(f"Clip '{entry.name}' is linked from another file. Remove it there.")
            )
        edited(settings)
        settings.clip_index = max(0, min(settings.clip_index, len(settings.clips) - 1))
        return {"FINISHED"}


class RESTRIDE_OT_edit_legs(CharacterOperator):
    """Add a leg to the list, or remove this one"""

    bl_idname = "restride.edit_legs"
    bl_label = "Edit Legs"
    bl_options = {"UNDO", "INTERNAL"}

    remove: IntProperty(description="The leg to remove; -1 adds one", default=-1, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        legs = settings_of(active_character(context)).legs
        if self.remove < 0:
            edited(legs.add())
        else:
            remove_row(legs, self.remove)
        return {"FINISHED"}


class RESTRIDE_OT_rename_keys(CharacterOperator):
    """Point the clips' keys at the bones that have been renamed since the clips were added"""

    bl_idname = "restride.rename_keys"
    bl_label = "Rename Keys"

    def execute(self, context: Context) -> set[str]:
        try:
            api().rename_keys(active_character(context))
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}
