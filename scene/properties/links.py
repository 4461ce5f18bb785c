"""Settings that name a clip. Each such `field` has a `field_link`, which survives renaming the clip."""

from collections.abc import Callable, Iterator

from bpy.props import StringProperty
from bpy.types import Context

from ...core.identity import MIRRORED, ClipId
from ..session import edited
from .rows import Group, Owner, store


def find_clip(obj: Owner, name: str) -> ClipId:
    """The clip, or the mirror image, with this name. Its number is 0 if there is none."""
    clips = obj.restride.clips
    mirrored = name not in clips and name.endswith(MIRRORED)
    entry = clips.get(name.removesuffix(MIRRORED) if mirrored else name)
    return ClipId(entry.number, mirrored) if entry else ClipId()


def linked_id(group: Group, field: str) -> ClipId:
    link = getattr(group, f"{field}_link")
    return ClipId(link.number, link.mirrored)


def linked_name(obj: Owner, group: Group, field: str) -> str | None:
    """What the clip is called now. None if it has left the list."""
    link = getattr(group, f"{field}_link")
    if not link.number:
        return str(getattr(group, field))
    entry = next((each for each in obj.restride.clips if each.number == link.number), None)
    suffix = MIRRORED if link.mirrored else ""
    return entry.name + suffix if entry else None


def set_link(obj: Owner, group: Group, field: str) -> None:
    """Link the field to the clip that it names."""
    link, name = getattr(group, f"{field}_link"), getattr(group, field)
    if not link.number or linked_name(obj, group, field) != name:
        number, mirrored = find_clip(obj, name)
        store(link, number=number, mirrored=mirrored)


def link_to_clip(field: str) -> Callable[[Group, Context], None]:
    """The `update` of such a field."""

    def update(group: Group, _context: Context) -> None:
        set_link(group.id_data, group, field)
        edited(group)

    return update


def _clip_names(row: Group, _context: Context, _text: str) -> list[str]:
    return [clip.name for clip in row.id_data.restride.clips]


def clip_property(description: str) -> object:
    """A row's `clip` field, which offers the names of the character's clips."""
    return StringProperty(
        name="Clip", description=description, search=_clip_names, update=link_to_clip("clip")
    )


def _clip_fields(obj: Owner) -> Iterator[tuple[Group, str]]:
    """All such fields of a character, each with its group."""
    graph = obj.restride_graph
    yield obj.restride, "join_into"
    yield from ((row, "clip") for row in (*graph.labels, *graph.pins))
    if obj.is_property_set("restride_layers"):
        yield from ((row, "clip") for row in obj.restride_layers.upper_bodies)
    yield from ((row, field) for row in graph.bans for field in ("source", "target"))


def show_linked_names(obj: Owner) -> None:
    for group, field in _clip_fields(obj):
        if name := linked_name(obj, group, field):
            store(group, **{field: name})


def link_named_clips(obj: Owner) -> None:
    """Link the fields that were filled in before their clips were on the list."""
    for group, field in _clip_fields(obj):
        if not getattr(group, f"{field}_link").number:
            set_link(obj, group, field)
