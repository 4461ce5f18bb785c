"""What the sidebar's panels share."""

import textwrap
from collections.abc import Iterator
from typing import Any

from bpy.types import Context, Panel

from ..scene.selection import active_character


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Restride"


class CharacterPanel(SidebarPanel):
    """Shown once there is a character."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_character(context) is not None


def paragraph(context: Context, layout: Any, text: str, icon: str = "NONE") -> None:
    """Blender's labels do not wrap."""
    letters = context.region.width / context.preferences.system.ui_scale / 6.2 - (9 if icon == "NONE" else 13)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(letters), 12))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


def overridable(layout: Any, group: Any, name: str, bones: Any = None) -> None:
    """A detected value, greyed out until its checkbox hands it to the user."""
    row = layout.row(align=True)
    row.prop(group, f"use_{name}", text="")
    field = row.row(align=True)
    field.enabled = getattr(group, f"use_{name}")
    if bones is None:
        field.prop(group, name)
    else:
        field.prop_search(group, name, bones, "bones")


def shown_rows(items: Any) -> list[tuple[int, Any]]:
    """A list's entries with their indices, without those that an override has marked as removed."""
    return [(index, item) for index, item in enumerate(items) if not item.removed]


def removable_rows(layout: Any, settings: Any, name: str) -> Iterator[tuple[Any, Any]]:
    """A row for each entry of a list, to fill; its Remove button comes after."""
    column = layout.column(align=True)
    for index, entry in shown_rows(getattr(settings, name)):
        row = column.row(align=True)
        yield row, entry
        button = row.operator("restride.remove_row", text="", icon="REMOVE")
        button.rows, button.index = name, index
