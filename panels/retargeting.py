"""The Bone Map panel."""

from bpy.types import Context, UILayout

from ..scene.properties.retarget import own_ends, used_maps
from ..scene.properties.rows import Group, rows
from ..scene.selection import active_character
from .base import CharacterPanel


def _span(top: str, end: str) -> str:
    top, end = (name.rpartition(":")[2] for name in (top, end))
    return f"{top} … {end}" if top != end else top or "none"


class RESTRIDE_PT_bone_map(CharacterPanel):
    bl_label = "Bone Map"
    bl_parent_id = "RESTRIDE_PT_character"
    bl_order = 2
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(used_maps(active_character(context)))

    def draw(self, context: Context) -> None:
        for entry in used_maps(active_character(context)):
            row = self.layout.row()
            row.label(text=f"From {entry.name}", icon="ARMATURE_DATA", translate=False)
            row.operator("restride.redo_clips", text="", icon="FILE_REFRESH").skeleton = entry.name
            has_arms = any(chain.top for chain in rows(entry.chains) if chain.name.endswith("Arm"))
            # A chain that neither skeleton has gets a row only where detection may have missed it.
            for chain in rows(entry.chains):
                is_finger = chain.name.endswith(("Thumb", "Finger"))
                if not is_finger or (has_arms and (chain.source_top or chain.use_source)):
                    _draw_chain(self.layout, entry, chain)


def _draw_chain(layout: UILayout, entry: Group, chain: Group) -> None:
    column = layout.column(align=True)
    icon = "GREASEPENCIL" if chain.use_source or chain.use_own else "BONE_DATA"
    button: Group = column.operator("restride.map_chain", text=chain.name, icon=icon)
    button.skeleton, button.chain = entry.name, chain.name
    if chain.top or chain.source_top:
        lines = column.column(align=True)
        lines.scale_y, lines.active = 0.8, bool(chain.top and chain.source_top)
        lines.label(text=_span(chain.source_top, chain.source_end), icon="BLANK1", translate=False)
        lines.label(text=_span(*own_ends(entry, chain)), icon="FORWARD", translate=False)
