"""The Graph panel."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Context

from ..scene.properties.character import selected_clip
from ..scene.properties.graph import graph_settings, is_stop
from ..scene.properties.rows import lines_of
from ..scene.selection import active_character, chosen_curve
from .base import CharacterPanel, paragraph, shown_rows
from .graph_overlay import colour_of

MOST_PROBLEMS = 8


def rows(layout: Any, settings: Any, name: str) -> Iterator[tuple[Any, Any]]:
    """A row for each entry of a list, to fill; its Remove button comes after."""
    column = layout.column(align=True)
    for index, entry in shown_rows(getattr(settings, name)):
        row = column.row(align=True)
        yield row, entry
        button = row.operator("restride.remove_row", text="", icon="REMOVE")
        button.rows, button.index = name, index


class RESTRIDE_PT_graph(CharacterPanel):
    bl_label = "Graph"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = graph_settings(obj)
        along = settings.use_curve and chosen_curve(context, obj) is not None
        layout.prop(settings, "use_curve")
        for row, stretch in rows(layout, settings, "stretches"):
            row.template_node_socket(color=colour_of(stretch.behaviour))
            fields = row.split(factor=0.3, align=True)
            fields.prop(stretch, "share", text="")
            timed = along and is_stop(obj, stretch.behaviour)
            fields = fields.split(factor=0.64 if timed else 1, align=True)
            fields.prop(stretch, "behaviour", text="")
            if timed:
                fields.prop(stretch, "seconds", text="")
        for row, marker in rows(layout, settings, "markers") if along else ():
            row.label(icon="MARKER_HLT")
            row.prop(marker, "share", text="")
            row.prop(marker, "frame")
        for row, pin in rows(layout, settings, "pins"):
            row.label(icon="PINNED")
            fields = row.split(factor=0.25, align=True)
            fields.prop(pin, "frame", text="")
            fields = fields.split(factor=0.62, align=True)
            fields.prop(pin, "clip", text="")
            fields.prop(pin, "clip_frame", text="")
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator("restride.add_stretch", text="Stretch", icon="ADD")
        marking = row.row(align=True)
        marking.enabled = along
        marking.operator("restride.add_marker", text="Marker", icon="MARKER_HLT")
        column.operator("restride.pin_pose", icon="PINNED")
        row = layout.row(align=True)
        row.prop(settings, "frames")
        row.prop(settings, "seed")
        column = layout.column(align=True)
        row = column.row()
        row.scale_y = 1.4
        row.operator("restride.synthesize", icon="PLAY")
        column.operator("restride.synthesize_crowd", icon="COMMUNITY")


class RESTRIDE_PT_graph_labels(CharacterPanel):
    bl_label = "Behaviours"
    bl_parent_id = "RESTRIDE_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        paragraph(context, layout, "Idle, walk and run are detected. A label of your own wins.")
        if clip := selected_clip(obj):
            layout.prop(clip, "behaviour", text=clip.name, translate=False)
        for row, label in rows(layout, graph_settings(obj), "labels"):
            fields = row.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            fields.prop(label, "clip", text="")
            fields.prop(label, "behaviour", text="")
            for index, text in enumerate(("From", "To")):
                fields.prop(label, "frames", index=index, text=text)
        layout.operator("restride.add_label", icon="ADD")


class RESTRIDE_PT_graph_building(CharacterPanel):
    bl_label = "Build and Report"
    bl_parent_id = "RESTRIDE_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        if problems := lines_of(graph_settings(active_character(context)).problems):
            self.layout.label(text=f"{len(problems)}  ", icon="ERROR")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = graph_settings(obj)
        row = layout.row()
        row.prop(settings, "alpha")
        row.prop(settings, "mirror")
        if obj.pose:  # a mesh has its vertex group in the Mesh panel
            for row, bone in rows(layout, settings, "ignored"):
                row.prop_search(bone, "name", obj.data, "bones", text="")
            layout.operator("restride.ignore_bones", icon="BONE_DATA")
        row = layout.row(align=True)
        row.operator("restride.build_graph", icon="NODETREE")
        row.operator("restride.show_costs", icon="IMAGE_DATA")
        problems = lines_of(settings.problems)
        for line in lines_of(settings.summary):
            paragraph(context, layout, line)
        for line in problems[:MOST_PROBLEMS]:
            paragraph(context, layout, line, "ERROR")
        if len(problems) > MOST_PROBLEMS:
            layout.label(text=f"And {len(problems) - MOST_PROBLEMS} more")


CLASSES = (RESTRIDE_PT_graph, RESTRIDE_PT_graph_labels, RESTRIDE_PT_graph_building)
