"""Buttons of the Result panel."""

from bpy.props import IntProperty
from bpy.types import Context, Operator


class RESTRIDE_OT_jump(Operator):
    """Go to this frame"""

    bl_idname = "restride.jump"
    bl_label = "Jump to Frame"
    bl_options = {"INTERNAL"}

    frame: IntProperty(name="Frame", description="The scene frame to show")

    def execute(self, context: Context) -> set[str]:
        context.scene.frame_set(self.frame)
        return {"FINISHED"}


CLASSES = (RESTRIDE_OT_jump,)
