"""Operators that edit the lists of cues by shares. The sidebar adds its own with a click on the path."""

from bpy.props import StringProperty
from bpy.types import Context

from ..core.errors import RestrideError
from ..scene.properties.character import settings_of
from ..scene.properties.graph import CUE_LISTS, graph_settings
from ..scene.properties.rows import Groups, rows, store
from ..scene.selection import active_character
from .base import CharacterOperator
from .rows import RemoveRowOperator

GRAPH_LISTS = (*CUE_LISTS, "pins", "labels", "bans", "ignored")  # those that the user edits


class RESTRIDE_OT_add_stretch(CharacterOperator):
    """Add a change of gait, half way between the last one and the end"""

    bl_idname = "restride.add_stretch"
    bl_label = "Add Gait Change"

    def run(self, context: Context) -> None:
        stretches = graph_settings(active_character(context)).stretches
        last = max(rows(stretches), key=lambda each: each.share, default=None)
        share = 0.0 if last is None else (last.share + 1) / 2
        behaviour = "run" if last and last.behaviour == "walk" else "walk"
        row = stretches.add()
        row.share, row.behaviour = share, behaviour


class RESTRIDE_OT_add_marker(CharacterOperator):
    """Be at a point of the curve on the current frame"""

    bl_idname = "restride.add_marker"
    bl_label = "Add Marker"

    def run(self, context: Context) -> None:
        markers, frame = graph_settings(active_character(context)).markers, context.scene.frame_current
        before = max((each.share for each in rows(markers) if each.frame < frame), default=0.0)
        after = min((each.share for each in rows(markers) if each.frame > frame), default=1.0)
        share = 0.0 if frame <= settings_of(active_character(context)).start_frame else (before + after) / 2
        store(markers.add(), share=share, frame=frame)


class RESTRIDE_OT_remove_row(RemoveRowOperator):
    """Remove this entry"""

    bl_idname = "restride.remove_row"
    bl_label = "Remove"

    rows: StringProperty(description="The name of the list")

    def edited_list(self, context: Context) -> Groups:
        if self.rows not in GRAPH_LISTS:
            raise RestrideError(f"rows is {self.rows!r}, and must be one of {', '.join(GRAPH_LISTS)}.")
        return getattr(graph_settings(active_character(context)), self.rows)
