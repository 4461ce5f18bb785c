"""How a character follows another in a transfer: where it keeps, and what it answers each behaviour with."""

from bpy.props import CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ..selection import active_character
from ..session import edited
from .graph import graph_settings
from .rows import Group, Owner, Row, rows

SIDES = (
    ("AUTO", "Auto", "On the left, or with several targets on both sides in turn", 0),
    ("LEFT", "Left", "On the source's left", 1),
    ("RIGHT", "Right", "On the source's right", 2),
)
DETECTED = ("idle", "walk", "run", "sit", "lie", "leap", "beat", "restless")
LONGEST_DELAY = 60.0  # seconds


def _behaviours(obj: Owner) -> list[str]:
    """What is detected on any body, the character's labels, and its clips."""
    clips = obj.restride.clips if obj else ()
    ranges = rows(graph_settings(obj).labels) if obj else ()
    labels = (row.behaviour for row in (*clips, *ranges) if row.behaviour)
    return list(dict.fromkeys([*DETECTED, *labels, *(clip.name for clip in clips)]))


def _of_source(_row: Group, context: Context, _text: str) -> list[str]:
    return _behaviours(active_character(context))


def _of_target(row: Group, _context: Context, _text: str) -> list[str]:
    return _behaviours(row.id_data)


class RESTRIDE_PG_pair(Row, PropertyGroup):
    source: StringProperty(
        name="Source", description="A behaviour or a clip of the source", search=_of_source, update=edited
    )
    target: StringProperty(
        name="Target",
        description="The behaviour or the clip that the target answers it with",
        search=_of_target,
        update=edited,
    )


class RESTRIDE_PG_following(PropertyGroup):
    side: EnumProperty(
        name="Side", description="Where it keeps beside the source", items=SIDES, update=edited
    )
    distance: FloatProperty(
        name="Distance",
        description="How far it keeps from the source's path. Zero: a distance that suits their sizes",
        unit="LENGTH",
        min=0,
        update=edited,
    )
    delay: FloatProperty(
        name="Delay",
        description="Seconds by which it is behind the source",
        subtype="TIME_ABSOLUTE",
        min=0,
        soft_max=2,
        max=LONGEST_DELAY,
        update=edited,
    )
    pairs: CollectionProperty(type=RESTRIDE_PG_pair)


ATTACHED = ((Object, "restride_following", RESTRIDE_PG_following),)


def following_of(obj: Owner) -> Group:
    return obj.restride_following


def has_following(obj: Owner) -> bool:
    """Asking leaves no settings on an object that has none."""
    return bool(obj.is_property_set("restride_following"))
