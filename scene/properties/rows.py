"""Lists of settings. A library override cannot drop its library's rows, so it marks them as removed."""

from collections.abc import Iterable, Mapping
from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ..session import edited


class Row:
    """What every entry of a list has."""

    removed: BoolProperty()


class RESTRIDE_PG_line(Row, PropertyGroup):
    """A line of text, in `name`."""


class RESTRIDE_PG_clip_link(PropertyGroup):
    """Which clip a name stands for, so that the clip can be renamed."""

    number: IntProperty(description="The clip's own; 0 if no clip had the name")
    mirrored: BoolProperty()


class RESTRIDE_PG_arrays(PropertyGroup):
    """Named arrays: see `storage`."""

    shapes: StringProperty(description="The arrays' names and shapes, as JSON")


def store(group: Any, **values: Any) -> None:
    """Set only what differs: setting a property tells Blender that its owner has changed."""
    for name, value in values.items():
        if _plain(getattr(group, name)) != value:
            setattr(group, name, value)


def _plain(value: Any) -> Any:
    return tuple(value) if type(value).__name__ == "bpy_prop_array" else value


def rows(items: Any) -> list[Any]:
    return [item for item in items if not item.removed]


def values_of(items: Any, *names: str) -> list[tuple[Any, ...]]:
    return [tuple(_plain(getattr(item, name)) for name in names) for item in rows(items)]


def remove_row(items: Any, index: int) -> None:
    try:
        items.remove(index)
    except TypeError:  # the row is the library's
        items[index].removed = True
    edited(items)


def set_rows(items: Any, wanted: Iterable[Mapping[str, Any]]) -> None:
    """Rows are reused, so a list that stays the same is not touched."""
    wanted = list(wanted)
    for index in reversed(range(len(wanted), len(items))):
        if not items[index].removed:
            remove_row(items, index)
    for index, values in enumerate(wanted):
        store(items[index] if index < len(items) else items.add(), removed=False, **values)


def lines_of(lines: Any) -> list[str]:
    return [line.name for line in rows(lines)]


def set_lines(lines: Any, texts: Iterable[str]) -> None:
    """An override knows its library's rows by name, so those cannot be reused."""
    if (texts := list(texts)) != lines_of(lines):
        for index in reversed(range(len(lines))):
            remove_row(lines, index)
        for text in texts:
            lines.add().name = text
