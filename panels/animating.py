"""The main button, above all the panels, and what keeps it from giving what was asked."""

from bpy.types import Context

from ..operators.live import unmet_cues, why_out_of_date
from ..scene.crowds import is_walker
from ..scene.properties.character import settings_of
from ..scene.properties.result import record_of
from ..scene.selection import active_character, playing_result
from .base import SidebarPanel, paragraph


class RESTRIDE_PT_animate(SidebarPanel):
    bl_label = "Restride"  # with no header, Blender would put the tab before its own Item

    def draw(self, context: Context) -> None:
        obj, column = active_character(context), self.layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.6
        row.operator("restride.animate", icon="PLAY")
        if obj is None:
            return
        settings = settings_of(obj)
        row = self.layout.split(factor=0.72)
        if is_walker(obj):
            row.label(text="A walker of a crowd", icon="COMMUNITY")
        else:
            row.row(align=True).prop(settings, "source", expand=True)
        row.prop(settings, "live")
        result = playing_result(obj)
        if result and record_of(result).frame_end > context.scene.frame_end:
            self.layout.operator("restride.fit_range", icon="PREVIEW_RANGE")
        if not (reason := why_out_of_date(obj)):
            return
        box = self.layout.box()
        if any(cue.message.startswith(reason) for cue in unmet_cues(obj)):
            paragraph(context, box, "The result is out of date: see the red cue in the Shot panel.", "ERROR")
        else:
            paragraph(context, box, f"The result is out of date: {reason}.", "ERROR")
            box.operator("restride.new_take", icon="FILE_REFRESH")
