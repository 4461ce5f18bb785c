"""The Behaviours panel, and the one that builds the graph."""

from bpy.types import Context

from ..scene.kinds import has_bones
from ..scene.properties.character import selected_clip
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import lines_of
from ..scene.selection import active_character
from .base import CharacterPanel, paragraph, removable_rows

MOST_PROBLEMS = 8


class RESTRIDE_PT_graph_labels(CharacterPanel):
    bl_label = "Behaviours"
    bl_parent_id = "RESTRIDE_PT_graph"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        paragraph(context, layout, "Idle, walk and run are detected. A label of your own wins.")
        if clip := selected_clip(obj):
            layout.prop(clip, "behaviour", text=clip.name, translate=False)
        for row, label in removable_rows(layout, graph_settings(obj), "labels"):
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
        if has_bones(obj):  # a mesh has its vertex group in the Mesh panel
            for row, bone in removable_rows(layout, settings, "ignored"):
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
