"""Buttons of the Result and Holds panels."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Action, Context, Event, Operator

from ..core.steps import Steps
from ..scene.blocks import compat
from ..scene.kinds import has_bones
from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import Group, Groups
from ..scene.selection import active_character, playing_result
from .base import (
    CharacterOperator,
    JobOperator,
    api,
    lengthen_scene,
    missing,
    no_bones,
    no_result,
    with_format,
)
from .rows import AddOrRemoveRowOperator

NEW_HOLD_SECONDS = 0.5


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
    obstacle = staticmethod(no_result)

    def run(self, context: Context) -> None:
        lengthen_scene(context, record_of(playing_result(active_character(context))).frame_end)


class RESTRIDE_OT_keep_as_strip(CharacterOperator):
    """Push the result onto an NLA track of its own, where Restride never replaces it"""

    bl_idname = "restride.keep_as_strip"
    bl_label = "Keep as Strip"
    obstacle = staticmethod(no_result)

    def run(self, context: Context) -> None:
        self.report({"INFO"}, f"Kept as strip '{api().keep_as_strip(active_character(context)).name}'")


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
        return no_result(context) or no_bones(context)

    def work(self, context: Context) -> Steps[object]:
        self._original = playing_result(active_character(context))
        return api().reduce_keys.steps(active_character(context), tolerance=self.tolerance or None)

    def done(self, context: Context, result: Action) -> None:
        before, after = _key_count(self._original), _key_count(result)
        self.report({"INFO"}, f"'{result.name}' has {after:,} keys, from {before:,}")


def _key_count(action: Action) -> int:
    return sum(len(curve.keyframe_points) for curve in compat.fcurves(action))


class RESTRIDE_OT_edit_holds(AddOrRemoveRowOperator):
    """Hold the active bone on the other selected object from this frame on"""

    bl_idname = "restride.edit_holds"
    bl_label = "Edit Holds"
    row_name = "hold"

    def edited_list(self, context: Context) -> Groups:
        return settings_of(active_character(context)).holds

    def fill(self, context: Context, row: Group) -> None:
        obj, scene = active_character(context), context.scene
        bone = obj.data.bones.active if has_bones(obj) else None
        others = (each for each in context.selected_objects if obj not in (each, each.parent))
        row.bone = bone.name if bone else ""
        row.target = next(others, None)
        row.start = scene.frame_current
        row.end = scene.frame_current + int(NEW_HOLD_SECONDS * scene.render.fps)


class RESTRIDE_OT_add_root_bone(CharacterOperator):
    """Add a bone at the origin above all the others, to carry the travel. No clip changes"""

    bl_idname = "restride.add_root_bone"
    bl_label = "Add Root Bone"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context, motion=False):
            return reason
        obj = active_character(context)
        is_local = not (obj.data.library or obj.data.override_library)
        editable = has_bones(obj) and obj.visible_get() and is_local
        return None if editable else "This needs a visible armature whose bones belong to this file"

    def run(self, context: Context) -> None:
        api().add_root_bone(active_character(context))


class RESTRIDE_OT_export_result(CharacterOperator):
    """Write the result and its meshes to glTF or FBX, with the settings that keep all of its animation"""

    bl_idname = "restride.export_result"
    bl_label = "Export"
    bl_options = set()
    obstacle = staticmethod(no_result)

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.glb;*.gltf;*.fbx", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: EnumProperty(
        name="Format", description="The kind of file", items=((".glb", "glTF", ""), (".fbx", "FBX", ""))
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.filepath = bpy.path.clean_name(playing_result(active_character(context)).name) + self.suffix
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        before, self.filepath = self.filepath, with_format(self.filepath, self.suffix)
        return bool(self.filepath != before)

    def run(self, context: Context) -> None:
        api().export_result(active_character(context), self.filepath)
