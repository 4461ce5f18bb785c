"""The bans, in the Result panel."""

from bpy.types import Context

from ..scene.properties.graph import graph_settings
from ..scene.selection import active_character
from .base import CharacterPanel, shown_rows
from .graph import rows


class RESTRIDE_PT_graph_bans(CharacterPanel):
    bl_label = "Banned Transitions"
    bl_parent_id = "RESTRIDE_PT_result"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(shown_rows(graph_settings(active_character(context)).bans))

    def draw(self, context: Context) -> None:
        for row, ban in rows(self.layout, graph_settings(active_character(context)), "bans"):
            row.label(
                text=f"{ban.source} {ban.leaves:.0f} into {ban.target} {ban.arrives:.0f}", translate=False
            )


CLASSES = (RESTRIDE_PT_graph_bans,)
