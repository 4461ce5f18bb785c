"""Lists of settings. A library override cannot drop its library's rows, so it marks them as removed."""

from collections.abc import Iterable, Mapping
from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup, bpy_prop_array, bpy_struct

from ..session import edited

# These are `Any` because the stubs cannot see properties that are registered at run time.
Group = Any  # an instance of one of Restride's property groups
Groups = Any  # a collection of them
Owner = Any  # a data-block that such groups are attached to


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


def store(group: bpy_struct, **values: object) -> None:
    """Set only what differs: setting a property tells Blender that its owner has changed."""
    for name, value in values.items():
        if _plain(getattr(group, name)) != value:
            setattr(group, name, value)


def _plain(value: object) -> object:
    return tuple(value) if isinstance(value, bpy_prop_array) else value


def rows(items: Groups) -> list[Group]:
    """The entries that are not marked as removed."""
    return [item for item in items if not item.removed]


def indexed_rows(items: Groups) -> list[tuple[int, Group]]:
    """`rows`, each with its index in the whole list."""
    return [(index, item) for index, item in enumerate(items) if not item.removed]


def values_of(items: Groups, *names: str) -> list[tuple[Any, ...]]:
    return [tuple(_plain(getattr(item, name)) for name in names) for item in rows(items)]


def remove_row(items: Groups, index: int) -> None:
    try:
        items.remove(index)
    except TypeError:  # the row is the library's
        items[index].removed = True
    edited(items)


def set_rows(items: Groups, wanted: Iterable[Mapping[str, object]]) -> None:
    """Give the list these rows. It reuses its own, so a list that stays the same is not touched."""
    wanted = list(wanted)
    for index in reversed(range(len(wanted), len(items))):
        if not items[index].removed:
            remove_row(items, index)
    for index, values in enumerate(wanted):
        store(items[index] if index < len(items) else items.add(), removed=False, **values)


def lines_of(lines: Groups) -> list[str]:
    return [line.name for line in rows(lines)]


def set_lines(lines: Groups, texts: Iterable[str]) -> None:
    """Give the list these lines, as new rows: an override finds its library's rows by their names."""
    if (texts := list(texts)) != lines_of(lines):
        for index in reversed(range(len(lines))):
            remove_row(lines, index)
        for text in texts:
            lines.add().name = text
