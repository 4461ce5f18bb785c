"""The user's labels for a character's clips."""

from ...core.graph.behaviours import Tag
from ..character import Character
from .settings import graph_settings


def tags_of(character: Character) -> tuple[Tag, ...]:
    """Those of whole clips, and then those of ranges of frames, which win over them."""
    tags = [Tag(source.name, source.behaviour) for source in character.sources]
    ranges = graph_settings(character.obj).labels
    tags += [Tag(each.clip, each.behaviour, tuple(each.frames)) for each in ranges]
    return tuple(tag for tag in tags if tag.label.strip())
