"""The Detected Body panel."""

from bpy.types import Armature, Context, UILayout

from ..operators.base import counted
from ..scene.diagram import is_out_of_date
from ..scene.kinds import has_bones
from ..scene.properties.character import CHOSEN_BONES, settings_of
from ..scene.properties.rows import Group, indexed_rows, rows
from ..scene.selection import active_character
from .anatomy_overlay import choosing
from .base import CharacterPanel, overridable


class RESTRIDE_PT_body(CharacterPanel):
    bl_label = "Detected Body"
    bl_parent_id = "RESTRIDE_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        settings = settings_of(active_character(context))
        row, legs = self.layout.row(align=True), rows(settings.legs)
        row.label(text=counted(len(legs), "leg") if legs else "")
        icon = "HIDE_OFF" if settings.show_anatomy else "HIDE_ON"
        row.prop(settings, "show_anatomy", text="", icon=icon, emboss=False)

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_character(context)
        settings = settings_of(obj)
        if not settings.diagram or is_out_of_date(obj):
            layout.operator("restride.detect", icon="VIEWZOOM")
        if has_bones(obj):
            column = layout.column(align=True)
            column.operator("restride.pick_parts", icon="EYEDROPPER", depress=choosing.is_on)
            if any(getattr(settings, f"use_{name}") for name in (*CHOSEN_BONES, "legs", "hands")):
                column.operator("restride.reset_parts", icon="LOOP_BACK")
        overridable(layout, settings, "size")
        layout.prop(settings, "facing")
        if has_bones(obj):
            column = layout.column(align=True)
            for name in CHOSEN_BONES:
                overridable(column, settings, name, obj.data)
            _bone_list(layout, settings, obj.data, "legs", ("top", "toe"), "Add Leg")
            _bone_list(layout, settings, obj.data, "hands", ("bone",), "Add Hand")


def _bone_list(
    layout: UILayout, settings: Group, armature: Armature, name: str, fields: tuple[str, ...], adding: str
) -> None:
    """Detected rows of bones, greyed out until their checkbox hands them to the user."""
    layout.prop(settings, f"use_{name}")
    column = layout.column(align=True)
    column.enabled = getattr(settings, f"use_{name}")
    for index, entry in indexed_rows(getattr(settings, name)):
        row = column.row(align=True)
        for field in fields:
            row.prop_search(entry, field, armature, "bones", text="")
        if column.enabled:
            button: Group = row.operator(f"restride.edit_{name}", text="", icon="X")
            button.remove = index
    if column.enabled:
        column.operator(f"restride.edit_{name}", text=adding, icon="ADD")
