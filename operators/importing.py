"""Buttons that bring in clips from files, actions and other objects."""

from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object, OperatorFileListElement

from ..core.errors import RestrideError
from ..core.formats.folders import SUFFIXES
from ..core.steps import Steps
from ..scene.blocks.playing import active_action
from ..scene.properties.character import settings_of
from ..scene.properties.rows import Group
from ..scene.selection import active_character
from .base import BrowsingOperator, activate, api, counted, missing, no_obstacle, survey_next

UP_AXES = (
    ("AUTO", "Automatic", "Found for each BVH file; Y for OBJ, Z for PLY"),
    *((axis, axis, f"The file's {axis} axis points up") for axis in ("X", "Y", "Z", "-X", "-Y", "-Z")),
)


def _clip_path(picked: Path) -> Path:
    """Picking any frame of a sequence means its folder."""
    return picked.parent if picked.suffix.lower() in SUFFIXES else picked


class FileOperator(BrowsingOperator):
    """Asks for BVH files or a folder of frames."""

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", "HIDDEN"})
    files: CollectionProperty(type=OperatorFileListElement, options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf;*.obj;*.ply", options={"HIDDEN"})
    fps: FloatProperty(name="Frame Rate", description="Frames per second. 0 takes the source's own", min=0)

    def paths(self) -> list[Path]:
        chosen = [Path(self.directory, file.name) for file in self.files]
        return list(dict.fromkeys(map(_clip_path, chosen or [Path(self.filepath or self.directory)])))


class RESTRIDE_OT_import_clips(FileOperator):
    """Make a character from BVH, FBX or glTF files, or from folders of OBJ or PLY frames"""

    bl_idname = "restride.import_clips"
    bl_label = "Import Clips"
    bl_options = {"UNDO"}
    obstacle = staticmethod(no_obstacle)

    scale: FloatProperty(
        name="Scale",
        description="Proposed from the size of the selected file's character",
        default=1,
        min=1e-6,
        precision=4,
    )
    up: EnumProperty(name="Up", description="The file's axis that points up", items=UP_AXES)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.filepath or self.directory:
            return super().invoke(context, event)
        self._proposed_for, self._proposal = Path(), self.scale
        return self.browse(context)

    def check(self, context: Context) -> bool:
        """Propose a scale for each file that is clicked, until the user types one."""
        path = _clip_path(Path(self.filepath))
        if getattr(self, "_proposed_for", path) == path or self.scale != self._proposal:
            return False
        self._proposed_for = path
        try:
            self.scale = api().propose_scale(path)
        except RestrideError:
            return False  # importing will say what is wrong with it
        self._proposal = self.scale
        return True

    def work(self, context: Context) -> Steps[object]:
        up = None if self.up == "AUTO" else self.up
        return api().import_clips.steps(self.paths(), scale=self.scale, up=up, fps=self.fps or None)

    def done(self, context: Context, result: Object) -> None:
        activate(context, result)
        settings_of(result).show_anatomy = True
        clips = counted(len(settings_of(result).clips), "clip")
        self.report({"INFO"}, f"Imported {clips} as '{result.name}'")
        survey_next()


class RESTRIDE_OT_add_clip(FileOperator):
    """Add a clip to the character"""

    bl_idname = "restride.add_clip"
    bl_label = "Add Clip"
    bl_options = {"UNDO"}

    source: EnumProperty(
        items=(
            ("ACTION", "Action", "Add one of this file's actions as a clip"),
            ("OBJECT", "Object", "Add what another object is playing as a clip"),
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
    def description(cls, context: Context, properties: Group) -> str:
        return str(properties.bl_rna.properties["source"].enum_items[properties.source].description)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.action or self.object or self.filepath or self.directory:
            return super().invoke(context, event)
        if self.source == "FILE":
            return self.browse(context)
        playing = active_action(active_character(context))
        self.action = playing.name if playing and self.source == "ACTION" else ""
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, context: Context) -> None:
        if self.source != "FILE":
            self.layout.prop_search(self, self.source.lower(), bpy.data, f"{self.source.lower()}s")
        self.layout.prop(self, "fps")

    def work(self, context: Context) -> Steps[list[str]]:
        if self.filepath or self.directory:
            sources = self.paths()
        else:
            sources = [bpy.data.objects.get(self.object) or bpy.data.actions.get(self.action)]
        return api().add_clips.steps(active_character(context), sources, fps=self.fps or None)

    def done(self, context: Context, result: list[str]) -> None:
        self.report({"INFO"}, f"Added {', '.join(result)}")
        survey_next()
