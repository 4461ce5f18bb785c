"""Buttons of the Result and Holds panels."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Operator

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene.blocks import compat
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import remove_row
from ..scene.selection import active_character, playing_result
from .base import CharacterOperator, JobOperator, api, missing, no_result, show_all


class RESTRIDE_OT_jump(Operator):
    """Go to this frame"""

    bl_idname = "restride.jump"
    bl_label = "Jump to Frame"
    bl_options = {"INTERNAL"}

    frame: IntProperty(name="Frame", description="The scene frame to show")

    def execute(self, context: Context) -> set[str]:
        context.scene.frame_set(self.frame)
        return {"FINISHED"}


class RESTRIDE_OT_fit_range(CharacterOperator):
    """Lengthen the scene's range so that all of the result plays"""

    bl_idname = "restride.fit_range"
    bl_label = "Lengthen the Scene"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_result(context)

    def execute(self, context: Context) -> set[str]:
        show_all(context, record_of(playing_result(active_character(context))))
        return {"FINISHED"}


class RESTRIDE_OT_keep_as_strip(CharacterOperator):
    """Push the result onto an NLA track of its own, where no job replaces it"""

    bl_idname = "restride.keep_as_strip"
    bl_label = "Keep as Strip"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_result(context)

    def execute(self, context: Context) -> set[str]:
        try:
            self.report({"INFO"}, f"Kept as strip '{api().keep_as_strip(active_character(context)).name}'")
        except RestrideError as error:
            return self.refuse(error)
        return {"FINISHED"}


class RESTRIDE_OT_reduce_keys(JobOperator):
    """Make a copy of the result with few Bezier keys, to edit by hand. Planted feet stay put"""

    bl_idname = "restride.reduce_keys"
    bl_label = "Reduce Keys"

    tolerance: FloatProperty(
        name="Tolerance",
        description="How far a bone may stray; a planted foot gets a quarter of it. 0: 1% of the hip height",
        unit="LENGTH",
        min=0,
        precision=4,
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return no_result(context) or (
            None if has_bones(active_character(context)) else "This needs an armature"
        )

    def work(self, context: Context) -> Steps[Any]:
        self._before = _key_count(playing_result(active_character(context)))
        return api().reduce_keys.steps(active_character(context), tolerance=self.tolerance or None)

    def done(self, context: Context, result: Any) -> None:
        self.report({"INFO"}, f"'{result.name}' has {_key_count(result):,} keys, from {self._before:,}")


def _key_count(result: Any) -> int:
    return (
        sum(len(curve.keyframe_points) for curve in compat.fcurves(result))
        if result.id_type == "ACTION"
        else 0
    )


class RESTRIDE_OT_edit_holds(CharacterOperator):
    """Hold the active bone on the other selected object from this frame on, or remove this hold"""

    bl_idname = "restride.edit_holds"
    bl_label = "Edit Holds"
    bl_options = {"UNDO", "INTERNAL"}

    remove: IntProperty(description="The hold to remove; -1 adds one", default=-1, options={"SKIP_SAVE"})

    def execute(self, context: Context) -> set[str]:
        obj, scene = active_character(context), context.scene
        holds = settings_of(obj).holds
        if self.remove >= 0:
            remove_row(holds, self.remove)
            return {"FINISHED"}
        hold, bone = holds.add(), obj.data.bones.active if has_bones(obj) else None
        hold.bone, hold.start, hold.end = (
            bone.name if bone else "",
            scene.frame_current,
            scene.frame_current + scene.render.fps // 2,
        )
        hold.target = next(
            (each for each in context.selected_objects if each != obj and each.parent != obj), None
        )
        return {"FINISHED"}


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
            has_bones(obj) and obj.visible_get() and not (obj.data.library or obj.data.override_library)
        )
        return None if editable else "This needs a visible armature whose bones belong to this file"

    def execute(self, context: Context) -> set[str]:
        api().add_root_bone(active_character(context))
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
