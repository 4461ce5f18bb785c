"""The graph's settings and the request that Synthesize answers, as plain properties on the character."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Image, Object, PropertyGroup

from ..session import edited
from .character import frame_property, frame_range_property, settings_of
from .links import clip_property, link_to_clip
from .rows import Group, Owner, RESTRIDE_PG_clip_link, RESTRIDE_PG_line, Row, lines_of, rows

USUAL_ALPHA = 0.1
GAITS = ("idle", "walk", "run")
CUE_LISTS = ("stretches", "speeds", "markers")


def _label_names(item: Group, _context: Context, _text: str) -> list[str]:
    obj = item.id_data
    own = [each.behaviour for each in (*settings_of(obj).clips, *rows(graph_settings(obj).labels))]
    return [name for name in dict.fromkeys([*GAITS, *(label.strip().lower() for label in own)]) if name]


def _share_set(row: Group, _context: Context) -> None:
    from ..cues import anchor  # it brings SciPy with it

    anchor(row)
    edited(row)


class PlacedRow(Row):
    """What every cue on the curve has. `scene/cues.py` works out where it is now."""

    share: FloatProperty(
        name="At",
        description="How far along the curve the cue was put. With no curve, how far through the shot",
        subtype="FACTOR",
        min=0,
        max=1,
        precision=2,
        update=_share_set,
    )
    point: FloatVectorProperty(description="The place that this was, in the curve's own space")
    parameter: FloatProperty(description="The spline's parameter there")
    controls: IntProperty(description="How many control points the spline had; 0 if there was no curve")


class RESTRIDE_PG_stretch(PlacedRow, PropertyGroup):
    """A change of gait, a stop or a gesture."""

    behaviour: StringProperty(
        name="Behaviour",
        description="What to do from here on. Idle, or anything else that does not travel, is a stop. "
        "Empty: walk, or run to be on time",
        search=_label_names,
        update=edited,
    )
    seconds: FloatProperty(
        name="Seconds",
        description="How long a stop lasts. Zero: two seconds of idling, or a gesture once",
        subtype="TIME_ABSOLUTE",
        min=0,
        soft_max=30,
        precision=1,
        update=edited,
    )
    is_gesture: BoolProperty(description="It was added as a gesture, which no graph may have confirmed yet")
    target: PointerProperty(name="Face", description="An object to face here", type=Object, update=edited)
    use_facing_point: BoolProperty(
        name="Face a Point", description="Face where the arrow was dragged to", update=edited
    )
    facing_point: FloatVectorProperty(description="In the world", subtype="TRANSLATION", update=edited)


class RESTRIDE_PG_marker(PlacedRow, PropertyGroup):
    frame: IntProperty(name="Frame", description="The scene frame on which to be there", update=edited)


class RESTRIDE_PG_speed(PlacedRow, PropertyGroup):
    speed: FloatProperty(
        name="Speed",
        description="How fast to go from here on. Zero: at the gait's own speed",
        unit="VELOCITY",
        min=0,
        step=5,
        update=edited,
    )


class RESTRIDE_PG_pin(Row, PropertyGroup):
    frame: IntProperty(name="Frame", description="The scene frame on which to be in the pose", update=edited)
    clip: clip_property("The clip that holds the pose")
    clip_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    clip_frame: frame_property("Clip Frame", "The pose's frame in that clip")


class RESTRIDE_PG_label(Row, PropertyGroup):
    clip: clip_property("The clip that gets the label")
    clip_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    behaviour: StringProperty(
        name="Behaviour",
        description="What these frames show, such as wave or sneak",
        search=_label_names,
        update=edited,
    )
    frames: frame_range_property("The clip's first and last frame that get the label", precision=0)


class RESTRIDE_PG_ban(Row, PropertyGroup):
    """A banned transition: the frame on which it `leaves` one clip, and on which it `arrives` in another."""

    source: StringProperty(update=link_to_clip("source"))
    source_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    leaves: FloatProperty()
    target: StringProperty(update=link_to_clip("target"))
    target_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    arrives: FloatProperty()


class RESTRIDE_PG_double(PropertyGroup):
    """A copy of the character that plays its result for one curve of a crowd."""

    curve: PointerProperty(type=Object)
    object: PointerProperty(type=Object)


class RESTRIDE_PG_stored_graph(PropertyGroup):
    layout: StringProperty(description="A checksum of alpha, the node rate and the clips' lengths")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")


class RESTRIDE_PG_graph(PropertyGroup):
    format: IntProperty(description="The version of the stored format; 0 until something is stored")
    alpha: FloatProperty(
        name="Alpha",
        description="Higher keeps more transitions, which gives quicker changes and a slower build",
        default=USUAL_ALPHA,
        min=0,
        soft_min=0.01,
        soft_max=1,
        step=1,
        update=edited,
    )
    mirror: BoolProperty(
        name="Mirror", description="Add each clip with left and right swapped", update=edited
    )
    ignored: CollectionProperty(type=RESTRIDE_PG_line, description="Bones left out of the pose distance")
    labels: CollectionProperty(type=RESTRIDE_PG_label)
    bans: CollectionProperty(type=RESTRIDE_PG_ban)

    use_curve: BoolProperty(
        name="Along the Curve", description="Follow the curve of the Path panel", default=True, update=edited
    )
    stretches: CollectionProperty(type=RESTRIDE_PG_stretch)
    markers: CollectionProperty(type=RESTRIDE_PG_marker)
    speeds: CollectionProperty(type=RESTRIDE_PG_speed)
    anchored_on: PointerProperty(description="The curve that holds the cues' places", type=Object)
    pins: CollectionProperty(type=RESTRIDE_PG_pin)
    frames: IntProperty(
        name="Frames",
        description="The result's length. Zero: what the curve or the pins need, or else the scene's",
        min=0,
        update=edited,
    )
    seed: IntProperty(
        name="Seed", description="Another seed gives another choice of clips", min=0, update=edited
    )

    graph: PointerProperty(type=RESTRIDE_PG_stored_graph)
    summary: CollectionProperty(type=RESTRIDE_PG_line)
    problems: CollectionProperty(type=RESTRIDE_PG_line)
    stops: CollectionProperty(
        type=RESTRIDE_PG_line, description="The behaviours that were found not to travel"
    )
    image: PointerProperty(
        name="Costs",
        description="How well each pose blends into each other one, with the transitions that were kept",
        type=Image,
    )
    original: PointerProperty(
        description="Of a crowd's member: the character that it is a copy of", type=Object
    )
    doubles: CollectionProperty(type=RESTRIDE_PG_double)


ATTACHED = ((Object, "restride_graph", RESTRIDE_PG_graph),)


def graph_settings(obj: Owner) -> Group:
    return obj.restride_graph


def cue_rows(obj: Object) -> list[Group]:
    """All the cues that have a place. Asking leaves no settings on an object that has none."""
    if not obj.is_property_set("restride_graph"):
        return []
    return [row for name in CUE_LISTS for row in rows(getattr(graph_settings(obj), name))]


def travels(stretch: Group) -> bool:
    """Whether it is a change of gait, as far as the last graph knew. If not it is a stop or a gesture."""
    label = stretch.behaviour.strip().lower()
    if label in ("", *GAITS):
        return bool(label != "idle")
    return not (stretch.is_gesture or label in lines_of(graph_settings(stretch.id_data).stops))
