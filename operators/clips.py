"""Buttons of the Character panel."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, OperatorFileListElement

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.selection import active_character
from ..scene.settings import changed, selected_clip, settings_of
from .base import BrowsingOperator, CharacterOperator, JobOperator, activate, api, missing

UP_AXES = (
    ("AUTO", "Usual", "Y for BVH and OBJ, Z for PLY"),
    *((axis, axis, f"The file's {axis} axis points up") for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")),
)


class FileOperator(BrowsingOperator):
    """Asks for BVH files or a folder of frames."""

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf;*.obj;*.ply", options={"HIDDEN"})
    fps: FloatProperty(name="Frame Rate", description="Frames per second. 0 takes the source's own", min=0)

    def paths(self) -> list[Path]:
        """Picking any frame of a sequence means its folder."""
        chosen = [Path(self.directory, file.name) for file in self.files] or [
            Path(self.filepath or self.directory)
        ]
        return list(
            dict.fromkeys(path.parent if path.suffix.lower() in (".obj", ".ply") else path for path in chosen)
        )


class RESTRIDE_OT_import_clips(FileOperator):
    """Make a character from BVH, FBX or glTF files, or from folders of OBJ or PLY frames"""

    bl_idname = "restride.import_clips"
    bl_label = "Import Clips"
    bl_options = {"UNDO"}

    scale: FloatProperty(
        name="Scale",
        description="Proposed from the size of the selected file's character",
        default=1,
        min=1e-6,
        precision=4,
    )
    up: EnumProperty(name="Up", description="The file's axis that points up", items=UP_AXES)

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath or self.directory:
            return super().invoke(context, event)
        self._proposed_for, self._proposal = Path(), self.scale
        return self.browse(context)

    def check(self, context: Context) -> bool:
        """Propose a scale for each file that is clicked, until the user types one."""
        path = (
            Path(self.filepath).parent
            if Path(self.filepath).suffix.lower() in (".obj", ".ply")
            else Path(self.filepath)
        )
        if getattr(self, "_proposed_for", path) == path or self.scale != self._proposal:
            return False
        self._proposed_for = path
        try:
            self.scale = api().propose_scale(path)
        except RestrideError:
            return False  # importing will say what is wrong with it
        self._proposal = self.scale
        return True

    def work(self, context: Context) -> Steps[Any]:
        up = None if self.up == "AUTO" else self.up
        return api().import_clips.steps(self.paths(), scale=self.scale, up=up, fps=self.fps or None)

    def done(self, context: Context, result: Any) -> None:
        activate(context, result)
        self.report({"INFO"}, f"Imported {len(settings_of(result).clips)} clip(s) as '{result.name}'")


class RESTRIDE_OT_add_clip(FileOperator):
    """Add a clip to the character"""

    bl_idname = "restride.add_clip"
    bl_label = "Add Clip"
    bl_options = {"UNDO"}

    source: EnumProperty(
        items=(
            ("ACTION", "Action", "Add one of this file's actions as a clip"),
            ("OBJECT", "Object", "Add what another object of the same build is playing as a clip"),
            ("FILE", "Files", "Add BVH, FBX or glTF files, or a folder of frames, as clips"),
        ),
        options={"HIDDEN", "SKIP_SAVE"},
    )
    action: StringProperty(name="Action", description="The action to add", options={"HIDDEN", "SKIP_SAVE"})
    object: StringProperty(
        name="Object", description="The object whose motion to add", options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context, motion=False)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return str(properties.bl_rna.properties["source"].enum_items[properties.source].description)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.action or self.object or self.filepath or self.directory:
            return super().invoke(context, event)
        if self.source == "FILE":
            return self.browse(context)
        animation = active_character(context).animation_data
        self.action = (
            animation.action.name if self.source == "ACTION" and animation and animation.action else ""
        )
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, context: Context) -> None:
        if self.source != "FILE":
            self.layout.prop_search(self, self.source.lower(), bpy.data, f"{self.source.lower()}s")
        self.layout.prop(self, "fps")

    def work(self, context: Context) -> Steps[Any]:
        if self.filepath or self.directory:
            sources = self.paths()
        else:
            sources = [bpy.data.objects.get(self.object) or bpy.data.actions.get(self.action)]
        return api().add_clips.steps(active_character(context), sources, fps=self.fps or None)

    def done(self, context: Context, result: Any) -> None:
        self.report({"INFO"}, f"Added {', '.join(result)}")


class RESTRIDE_OT_add_actions(JobOperator):
    """Add every action in the file that fits this rig"""

    bl_idname = "restride.add_actions"
    bl_label = "Add All Actions"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        reason = missing(context, motion=False)
        return reason or (None if active_character(context).type == "ARMATURE" else "This needs an armature")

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
        settings.clips.remove(list(settings.clips).index(entry))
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
        legs.add() if self.remove < 0 else legs.remove(self.remove)
        changed(self, context)
        return {"FINISHED"}


CLASSES = (
    RESTRIDE_OT_import_clips,
    RESTRIDE_OT_add_clip,
    RESTRIDE_OT_add_actions,
    RESTRIDE_OT_add_sample_scene,
    RESTRIDE_OT_detect,
    RESTRIDE_OT_play_clip,
    RESTRIDE_OT_remove_clip,
    RESTRIDE_OT_edit_legs,
)
