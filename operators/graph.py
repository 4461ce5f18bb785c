"""Buttons that label clips, build the graph and show its costs."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context

from ..core.steps import Steps
from ..scene.properties.character import selected_clip
from ..scene.properties.graph import USUAL_ALPHA, graph_settings
from ..scene.properties.rows import lines_of, store
from ..scene.selection import active_character
from ..scene.session import edited
from .base import MOST_REPORTED, CharacterOperator, JobOperator, api, missing, no_clips

if TYPE_CHECKING:  # it brings SciPy with it
    from ..api import GraphReport


class RESTRIDE_OT_build_graph(JobOperator):
    """Find the best transitions among all the clips. Animate does this itself when it has to"""

    bl_idname = "restride.build_graph"
    bl_label = "Build Graph"

    alpha: FloatProperty(
        name="Alpha",
        description="More keeps more transitions, for quicker changes and a slower build",
        default=USUAL_ALPHA,
        min=0,
        soft_max=1,
        options={"SKIP_SAVE"},
    )
    mirror: BoolProperty(
        name="Mirror", description="Add each clip with left and right swapped", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Steps[object]:
        obj = active_character(context)
        settings = graph_settings(obj)
        return api().build_graph.steps(obj, **self.given(alpha=settings.alpha, mirror=settings.mirror))

    def done(self, context: Context, result: "GraphReport") -> None:
        for problem in result.problems[:MOST_REPORTED]:
            self.warn(problem)
        self.report({"INFO"}, result.summary[0])


class RESTRIDE_OT_add_label(CharacterOperator):
    """Give a range of the selected clip a behaviour, from the current frame on"""

    bl_idname = "restride.add_label"
    bl_label = "Label a Range"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return missing(context) or no_clips(context, "Add a clip first")

    def run(self, context: Context) -> None:
        obj, frame = active_character(context), context.scene.frame_current
        clip = selected_clip(obj)
        store(graph_settings(obj).labels.add(), clip=clip.name, frames=(frame, frame + round(clip.fps)))


class RESTRIDE_OT_ignore_bones(CharacterOperator):
    """Leave the selected bones, and those below them, out when poses are compared"""

    bl_idname = "restride.ignore_bones"
    bl_label = "Ignore Bones"

    def run(self, context: Context) -> None:
        obj = active_character(context)
        ignored = graph_settings(obj).ignored
        names = [bone.name for bone in context.selected_pose_bones or () if bone.id_data == obj]
        # With none selected, an empty row lets the user pick one.
        for name in [each for each in names if each not in lines_of(ignored)] or [""]:
            ignored.add().name = name
        edited(ignored)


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

    def run(self, context: Context) -> None:
        image = graph_settings(active_character(context)).image
        areas = (area for window in context.window_manager.windows for area in window.screen.areas)
        area = next((each for each in areas if each.ui_type == "IMAGE_EDITOR"), None)
        if area is None:
            bpy.ops.wm.window_new()
            area = context.window_manager.windows[-1].screen.areas[0]
            area.ui_type = "IMAGE_EDITOR"
        store(area.spaces.active, image=image)
