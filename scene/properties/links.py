"""Settings that name a clip. Beside such a text `field` is `field_link`, which survives renaming the clip."""

from collections.abc import Callable, Iterator
from typing import Any

from ...core.identity import MIRRORED, ClipId
from ..session import edited
from .rows import store


def find_clip(obj: Any, name: str) -> tuple[int, bool]:
    """The number of the clip with this name, or 0, and whether the name is that of its mirror image."""
    clips = obj.restride.clips
    mirrored = name not in clips and name.endswith(MIRRORED)
    entry = clips.get(name.removesuffix(MIRRORED) if mirrored else name)
    return (entry.number, mirrored) if entry else (0, False)


def linked_id(group: Any, field: str) -> ClipId:
    link = getattr(group, f"{field}_link")
    return ClipId(link.number, link.mirrored)


def linked_name(obj: Any, group: Any, field: str) -> str | None:
    """What the clip is called now. None if it has left the list."""
    link = getattr(group, f"{field}_link")
    if not link.number:
        return str(getattr(group, field))
    entry = next((each for each in obj.restride.clips if each.number == link.number), None)
    return entry.name + MIRRORED * link.mirrored if entry else None


def set_link(obj: Any, group: Any, field: str) -> None:
    """Link the field to the clip that it names."""
    link, name = getattr(group, f"{field}_link"), getattr(group, field)
    if not link.number or linked_name(obj, group, field) != name:
        number, mirrored = find_clip(obj, name)
        store(link, number=number, mirrored=mirrored)


def link_to_clip(field: str) -> Callable[[Any, Any], None]:
    """The `update` of such a field."""

    def update(group: Any, _context: Any) -> None:
        set_link(group.id_data, group, field)
        edited(group)

    return update


def clip_fields(obj: Any) -> Iterator[tuple[Any, str]]:
    """All such fields of a character, each with its group."""
    graph = obj.restride_graph
    yield obj.restride, "join_into"
    yield from ((row, "clip") for row in (*graph.labels, *graph.pins))
    yield from ((row, field) for row in graph.bans for field in ("source", "target"))


def show_linked_names(obj: Any) -> None:
    for group, field in clip_fields(obj):
        if name := linked_name(obj, group, field):
            store(group, **{field: name})


def link_named_clips(obj: Any) -> None:
    """A field may have been filled in before its clip was on the list."""
    for group, field in clip_fields(obj):
        if not getattr(group, f"{field}_link").number:
            set_link(obj, group, field)
