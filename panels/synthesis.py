"""The Graph panel, with its pins, and the bans in the Result panel."""

from bpy.types import Context

from ..operators.shown_cues import cue_curve
from ..scene.properties.graph import graph_settings
from ..scene.properties.rows import rows
from ..scene.selection import active_character
from .base import CharacterPanel, removable_rows


class RESTRIDE_PT_graph(CharacterPanel):
    bl_label = "Graph"
    bl_parent_id = "RESTRIDE_PT_advanced"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = graph_settings(obj)
        layout.prop(settings, "use_curve")
        if cue_curve(context, obj) is None:  # there is nothing to click on, and a share is one of the time
            for row, stretch in removable_rows(layout, settings, "stretches"):
                row.prop(stretch, "share", text="From")
                row.prop(stretch, "behaviour", text="")
            layout.operator("restride.add_stretch", icon="ADD")
        for row, pin in removable_rows(layout, settings, "pins"):
            row.label(icon="PINNED")
            fields = row.split(factor=0.25, align=True)
            fields.prop(pin, "frame", text="")
            fields = fields.split(factor=0.62, align=True)
            fields.prop(pin, "clip", text="")
            fields.prop(pin, "clip_frame", text="")
        layout.operator("restride.pin_pose", icon="PINNED")
        row = layout.row(align=True)
        row.prop(settings, "frames")
        row.prop(settings, "seed")
        layout.operator("restride.synthesize", icon="PLAY")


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
