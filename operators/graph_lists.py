"""Buttons that edit the Graph panel's lists, and the one that shows the cost matrix."""

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context

from ..scene.properties.character import selected_clip, settings_of
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import lines_of, remove_row, rows, store
from ..scene.selection import active_character
from ..scene.session import edited
from .base import CharacterOperator, missing


class RESTRIDE_OT_add_stretch(CharacterOperator):
    """Add a stretch of the curve with a behaviour of its own, or a stop"""

    bl_idname = "restride.add_stretch"
    bl_label = "Add Stretch"

    def execute(self, context: Context) -> set[str]:
        stretches = graph_settings(active_character(context)).stretches
        last = max(rows(stretches), key=lambda each: each.share, default=None)
        share = 0.0 if last is None else (last.share + 1) / 2
        behaviour = "run" if last and last.behaviour == "walk" else "walk"
        store(stretches.add(), share=share, behaviour=behaviour)
        return {"FINISHED"}


class RESTRIDE_OT_add_marker(CharacterOperator):
    """Be at a point of the curve on the current frame"""

    bl_idname = "restride.add_marker"
    bl_label = "Add Marker"

    def execute(self, context: Context) -> set[str]:
        markers, frame = graph_settings(active_character(context)).markers, context.scene.frame_current
        before = max((each.share for each in rows(markers) if each.frame < frame), default=0.0)
        after = min((each.share for each in rows(markers) if each.frame > frame), default=1.0)
        share = 0.0 if frame <= settings_of(active_character(context)).start_frame else (before + after) / 2
        store(markers.add(), share=share, frame=frame)
        return {"FINISHED"}


class RESTRIDE_OT_add_label(CharacterOperator):
    """Give a range of the selected clip a behaviour, from the current frame on"""

    bl_idname = "restride.add_label"
    bl_label = "Label a Range"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or (None if selected_clip(active_character(context)) else "Add a clip first")

    def execute(self, context: Context) -> set[str]:
        obj, frame = active_character(context), context.scene.frame_current
        clip = selected_clip(obj)
        store(graph_settings(obj).labels.add(), clip=clip.name, frames=(frame, frame + round(clip.fps)))
        return {"FINISHED"}


class RESTRIDE_OT_ignore_bones(CharacterOperator):
    """Leave the selected bones, and those below them, out when poses are compared"""

    bl_idname = "restride.ignore_bones"
    bl_label = "Ignore Bones"

    def execute(self, context: Context) -> set[str]:
        obj = active_character(context)
        ignored = graph_settings(obj).ignored
        names = [bone.name for bone in context.selected_pose_bones or () if bone.id_data == obj]
        # With none selected, an empty row lets the user pick one.
        for name in [each for each in names if each not in lines_of(ignored)] or [""]:
            ignored.add().name = name
        edited(ignored)
        return {"FINISHED"}


class RESTRIDE_OT_remove_row(CharacterOperator):
    """Remove this entry"""

    bl_idname = "restride.remove_row"
    bl_label = "Remove"
    bl_options = {"UNDO", "INTERNAL"}

    rows: StringProperty(description="The name of the list")
    index: IntProperty(description="Which entry of it", min=0)

    def execute(self, context: Context) -> set[str]:
        items = getattr(graph_settings(active_character(context)), self.rows, ())
        if not (hasattr(items, "remove") and self.index < len(items)):
            return {"CANCELLED"}
        remove_row(items, self.index)
        return {"FINISHED"}


class RESTRIDE_OT_show_costs(CharacterOperator):
    """Open the cost matrix in a window. Dark is near, and orange marks the kept transitions"""

    bl_idname = "restride.show_costs"
    bl_label = "Show Costs"
    bl_options = {"REGISTER"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := missing(context):
            return reason
        if not graph_settings(active_character(context)).image:
            return "Press Build Graph first"
        return "There is no window" if bpy.app.background else None

    def execute(self, context: Context) -> set[str]:
        image = graph_settings(active_character(context)).image
        areas = (area for window in context.window_manager.windows for area in window.screen.areas)
        area = next((each for each in areas if each.ui_type == "IMAGE_EDITOR"), None)
        if area is None:
            bpy.ops.wm.window_new()
            area = context.window_manager.windows[-1].screen.areas[0]
            area.ui_type = "IMAGE_EDITOR"
        area.spaces.active.image = image  # type: ignore[attr-defined]
        return {"FINISHED"}


CLASSES = (
    RESTRIDE_OT_add_stretch,
    RESTRIDE_OT_add_marker,
    RESTRIDE_OT_add_label,
    RESTRIDE_OT_ignore_bones,
    RESTRIDE_OT_remove_row,
    RESTRIDE_OT_show_costs,
)
