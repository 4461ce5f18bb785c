"""Buttons of the Character panel."""

from bpy.types import Context, Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.kinds import has_vertices
from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.rows import store
from ..scene.rig.trees.finding import needs_rig
from ..scene.selection import active_character, choose_character
from ..scene.session import edited
from .base import (
    CharacterOperator,
    JobOperator,
    activate,
    api,
    counted,
    missing,
    no_bones,
    no_clips,
    survey_next,
)


class RESTRIDE_OT_add_actions(JobOperator):
    """Add every action in the file that fits this rig"""

    bl_idname = "restride.add_actions"
    bl_label = "Add All Actions"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, motion=False) or no_bones(context)

    def work(self, context: Context) -> Steps[object]:
        return api().add_actions.steps(active_character(context))

    def done(self, context: Context, result: list[str]) -> None:
        self.report({"INFO"}, f"Added {counted(len(result), 'clip')}")
        survey_next()


class RESTRIDE_OT_rig_objects(JobOperator):
    """Make an armature that carries copies of these parented objects, with their animations as clips"""

    bl_idname = "restride.rig_objects"
    bl_label = "Make Rigged Copy"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if needs_rig(context.view_layer.objects.active):
            return None
        return "Select a part of a character that is made of animated, parented objects"

    def work(self, context: Context) -> Steps[object]:
        return api().rig_objects.steps(context.view_layer.objects.active)

    def done(self, context: Context, result: Object) -> None:
        activate(context, result)
        clips = counted(len(settings_of(result).clips), "clip")
        self.report({"INFO"}, f"'{result.name}' has {clips}. The originals are unchanged: hide them")


class RESTRIDE_OT_choose_character(CharacterOperator):
    """Work on this mesh as a character, although it does not move yet"""

    bl_idname = "restride.choose_character"
    bl_label = "Use as Character"
    bl_options = {"INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if has_vertices(context.view_layer.objects.active) else "Select a mesh"

    def run(self, context: Context) -> None:
        choose_character(context.view_layer.objects.active)


class RESTRIDE_OT_split_takes(JobOperator):
    """Make a clip of each take in the selected clip, where it holds several one after another"""

    bl_idname = "restride.split_takes"
    bl_label = "Split Takes"

    def work(self, context: Context) -> Steps[object]:
        return api().split_takes.steps(active_character(context))

    def done(self, context: Context, result: list[str]) -> None:
        self.report({"INFO"}, f"Split into {len(result)} clips")


class RESTRIDE_OT_detect(JobOperator):
    """Find the hips, legs, size, floor and foot plants of the selected clip"""

    bl_idname = "restride.detect"
    bl_label = "Detect"

    def work(self, context: Context) -> Steps[object]:
        return api().detect.steps(active_character(context))

    def done(self, context: Context, result: None) -> None:
        store(settings_of(active_character(context)), show_anatomy=True)


class ListedClipOperator(CharacterOperator):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, motion=False) or no_clips(context, "The list has no clips")


class RESTRIDE_OT_play_clip(ListedClipOperator):
    """Let the character play the selected clip as it was recorded"""

    bl_idname = "restride.play_clip"
    bl_label = "Play Clip"

    def run(self, context: Context) -> None:
        api().play_clip(active_character(context))


class RESTRIDE_OT_remove_clip(ListedClipOperator):
    """Take the selected clip off the list. Its action stays in the file"""

    bl_idname = "restride.remove_clip"
    bl_label = "Remove Clip"

    def run(self, context: Context) -> None:
        obj = active_character(context)
        settings, entry = settings_of(obj), selected_clip(obj)
        if entry.action and not entry.action.library:
            entry.action.use_fake_user = True
        try:
            settings.clips.remove(list(settings.clips).index(entry))
        except TypeError:
            raise RestrideError(
                f"Clip '{entry.name}' is linked from another file. Remove it there."
            ) from None
        edited(settings)
        settings.clip_index = max(0, min(settings.clip_index, len(settings.clips) - 1))


class RESTRIDE_OT_rename_keys(CharacterOperator):
    """Point the clips' keys at the bones that have been renamed since the clips were added"""

    bl_idname = "restride.rename_keys"
    bl_label = "Rename Keys"

    def run(self, context: Context) -> None:
        api().rename_keys(active_character(context))


class RESTRIDE_OT_survey_clips(JobOperator):
    """Read all the clips, to show the gait and the speed of each"""

    bl_idname = "restride.survey_clips"
    bl_label = "Measure Clips"
    bl_options = set()  # it stores only what can be worked out again

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_clips(context, "The list has no clips")

    def work(self, context: Context) -> Steps[object]:
        return api().survey_clips.steps(active_character(context))

    def done(self, context: Context, result: None) -> None:
        """The list shows it."""

    def refuse(self, error: RestrideError) -> set[str]:
        """It follows on from adding clips, which has worked."""
        self.warn(str(error))
        return {"CANCELLED"}
