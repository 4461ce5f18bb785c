"""Buttons that change a rig or its keys, and that export."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from ..core.errors import RestrideError
from ..scene.selection import active_character, playing_result
from .base import CharacterOperator, api, missing, no_result


class RESTRIDE_OT_add_root_bone(CharacterOperator):
    """Add a bone at the origin above all the others, to carry the travel. No clip changes"""

    bl_idname = "restride.add_root_bone"
    bl_label = "Add Root Bone"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context, motion=False):
            return reason
        obj = active_character(context)
        editable = (
            obj.type == "ARMATURE"
            and obj.visible_get()
            and not (obj.data.library or obj.data.override_library)
        )
        return None if editable else "This needs a visible armature whose bones belong to this file"

    def execute(self, context: Context) -> set[str]:
        api().add_root_bone(active_character(context))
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


class RESTRIDE_OT_export_result(CharacterOperator):
    """Write the result and its meshes to glTF or FBX, with the settings that keep all of its animation"""

    bl_idname = "restride.export_result"
    bl_label = "Export"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.glb;*.gltf;*.fbx", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: EnumProperty(
        name="Format", description="The kind of file", items=((".glb", "glTF", ""), (".fbx", "FBX", ""))
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_result(context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.filepath = bpy.path.clean_name(playing_result(active_character(context)).name) + self.suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        before = self.filepath
        self.filepath = before.removesuffix(".glb").removesuffix(".fbx") + self.suffix
        return bool(self.filepath != before)

    def execute(self, context: Context) -> set[str]:
        try:
            api().export_result(active_character(context), self.filepath)
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}


CLASSES = (RESTRIDE_OT_rename_keys, RESTRIDE_OT_add_root_bone, RESTRIDE_OT_export_result)
