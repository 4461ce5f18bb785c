"""Buttons of the Result and Holds panels."""

from typing import Any

from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Operator

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene import compat
from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.properties.rows import remove_row
from ..scene.selection import active_character, playing_result
from .base import CharacterOperator, JobOperator, api, no_result, show_all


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
            None if active_character(context).type == "ARMATURE" else "This needs an armature"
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
        hold, bone = holds.add(), obj.data.bones.active if obj.type == "ARMATURE" else None
        hold.bone, hold.start, hold.end = (
            bone.name if bone else "",
            scene.frame_current,
            scene.frame_current + scene.render.fps // 2,
        )
        hold.target = next(
            (each for each in context.selected_objects if each != obj and each.parent != obj), None
        )
        return {"FINISHED"}


CLASSES = (
    RESTRIDE_OT_jump,
    RESTRIDE_OT_fit_range,
    RESTRIDE_OT_keep_as_strip,
    RESTRIDE_OT_reduce_keys,
    RESTRIDE_OT_edit_holds,
)
