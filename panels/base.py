"""What the sidebar's panels share."""

import textwrap
from collections.abc import Iterator

from bpy.types import Armature, Context, Panel, UILayout

from ..scene.properties.rows import Group, indexed_rows
from ..scene.selection import active_character
from ..scene.units import in_scene_units

LETTER_WIDTH = 6.2  # pixels, on average
MARGIN, MARGIN_WITH_ICON, SHORTEST_LINE = 9, 13, 12  # letters


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Restride"


class CharacterPanel(SidebarPanel):
    """Shown once there is a character."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_character(context) is not None


def paragraph(context: Context, layout: UILayout, text: str, icon: str = "NONE") -> None:
    """Text wrapped to the sidebar's width, which Blender's labels do not do, and in the scene's units."""
    width = context.region.width / context.preferences.system.ui_scale / LETTER_WIDTH
    letters = width - (MARGIN if icon == "NONE" else MARGIN_WITH_ICON)
    indent = "NONE" if icon == "NONE" else "BLANK1"
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(in_scene_units(text), max(int(letters), SHORTEST_LINE))):
        column.label(text=line, icon=icon if number == 0 else indent, translate=False)


def overridable(layout: UILayout, group: Group, name: str, armature: Armature | None = None) -> None:
    """A detected value, greyed out until its checkbox hands it to the user."""
    row = layout.row(align=True)
    row.prop(group, f"use_{name}", text="")
    field = row.row(align=True)
    field.enabled = getattr(group, f"use_{name}")
    if armature is None:
        field.prop(group, name)
    else:
        field.prop_search(group, name, armature, "bones")


def removable_rows(layout: UILayout, settings: Group, name: str) -> Iterator[tuple[UILayout, Group]]:
    """A row for each entry of a list, to fill; its Remove button comes after."""
    column = layout.column(align=True)
    for index, entry in indexed_rows(getattr(settings, name)):
        row = column.row(align=True)
        yield row, entry
        button: Group = row.operator("restride.remove_row", text="", icon="REMOVE")
        button.rows, button.index = name, index
