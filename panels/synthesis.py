"""The Graph panel, with its cues, and the bans in the Result panel."""

from bpy.types import Context

from ..scene.properties.graph import graph_settings, is_stop
from ..scene.properties.rows import rows
from ..scene.selection import active_character, chosen_curve
from .base import CharacterPanel, removable_rows
from .cue_overlay import colour_of


class RESTRIDE_PT_graph(CharacterPanel):
    bl_label = "Graph"

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = graph_settings(obj)
        along = settings.use_curve and chosen_curve(context, obj) is not None
        layout.prop(settings, "use_curve")
        for row, stretch in removable_rows(layout, settings, "stretches"):
            row.template_node_socket(color=colour_of(stretch.behaviour))
            fields = row.split(factor=0.3, align=True)
            fields.prop(stretch, "share", text="")
            timed = along and is_stop(obj, stretch.behaviour)
            fields = fields.split(factor=0.64 if timed else 1, align=True)
            fields.prop(stretch, "behaviour", text="")
            if timed:
                fields.prop(stretch, "seconds", text="")
        for row, marker in removable_rows(layout, settings, "markers") if along else ():
            row.label(icon="MARKER_HLT")
            row.prop(marker, "share", text="")
            row.prop(marker, "frame")
        for row, pin in removable_rows(layout, settings, "pins"):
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


class RESTRIDE_PT_graph_bans(CharacterPanel):
    bl_label = "Banned Transitions"
    bl_parent_id = "RESTRIDE_PT_result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(rows(graph_settings(active_character(context)).bans))

    def draw(self, context: Context) -> None:
        for row, ban in removable_rows(self.layout, graph_settings(active_character(context)), "bans"):
            text = f"{ban.source} {ban.leaves:.0f} into {ban.target} {ban.arrives:.0f}"
            row.label(text=text, translate=False)
