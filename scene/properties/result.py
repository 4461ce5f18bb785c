"""What a result stores about itself."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Action, Object, PropertyGroup

from ..session import edited
from .character import RESTRIDE_PG_companion
from .rows import Group, Owner, RESTRIDE_PG_clip_link, RESTRIDE_PG_line, Row


class RESTRIDE_PG_span(PropertyGroup):
    """A clip, in `name`, playing or blending into another."""

    frames: FloatVectorProperty(size=2)
    clip_frames: FloatVectorProperty(size=2)
    name_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    into: StringProperty()
    into_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    cost: FloatProperty()


class RESTRIDE_PG_trouble(Row, PropertyGroup):
    """Its message is in `name`."""

    first: IntProperty()
    last: IntProperty()
    worst: IntProperty()


class RESTRIDE_PG_unmet_cue(Row, PropertyGroup):
    """An `UnmetCue`. Its message is in `name`."""

    kind: StringProperty(
        description="GAIT, SPEED, MARKER, FACING, STEP, NO_STEP, LOCK, OBSTACLE or CHARACTER"
    )
    share: FloatProperty(description="Of the curve, as the cue was given; below zero if it is not on it")
    place: FloatVectorProperty(description="In the world")


class RESTRIDE_PG_result(PropertyGroup):
    """Kept on the result itself, so that undo can never part the two. `name` is the one that it was given."""

    format: IntProperty()
    key: StringProperty(description="The job that made it, and the numbers of its clips")
    clip: StringProperty(description="The name that its first clip had")
    clip_number: IntProperty()
    maker: StringProperty(description="The name that its character had, to tell that one from its duplicates")
    options: StringProperty(description="What the job was asked, beyond what the sidebar shows, as JSON")
    request: StringProperty(description="The checksum of all that it was made from")
    kept: BoolProperty(
        name="Keep",
        description="Never replace this result; animating again makes another",
        update=edited,
    )
    channels: StringProperty(
        description="Of an action: the curves that Restride wrote and their checksums, as JSON"
    )
    fingerprint: StringProperty(description="Of a mesh: the shape keys that Restride wrote, to notice edits")
    standing: StringProperty(description="Of an action: what its channels held before it played, as JSON")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")
    frame_start: IntProperty()
    frame_end: IntProperty()
    slide: FloatProperty()
    gap: FloatProperty()
    worst_frame: IntProperty()
    warnings: CollectionProperty(type=RESTRIDE_PG_line)
    companions: CollectionProperty(type=RESTRIDE_PG_companion)
    choices: CollectionProperty(type=RESTRIDE_PG_line, description="The loops that there were to choose from")
    rank: IntProperty()
    troubles: CollectionProperty(type=RESTRIDE_PG_trouble)
    unmet: CollectionProperty(type=RESTRIDE_PG_unmet_cue)
    spans: CollectionProperty(type=RESTRIDE_PG_span)
    span_index: IntProperty(name="Part", description="The selected part of the result")


ATTACHED = ((Object, "restride_result", RESTRIDE_PG_result), (Action, "restride_result", RESTRIDE_PG_result))


def record_of(result: Owner) -> Group:
    return result.restride_result


def is_result(block: ID) -> bool:
    """Whether it is a result, or an action of one. Asking leaves no record on other data-blocks."""
    return bool(block.is_property_set("restride_result") and record_of(block).format)


def job_of(keyed: Group) -> str:
    """The name of the job, from a result's record or from a link to the result."""
    return str(keyed.key.partition(":")[0])
