"""What a result stores about itself."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup

from .settings import RESTRIDE_PG_companion, RESTRIDE_PG_line


class RESTRIDE_PG_span(PropertyGroup):
    """A clip, in `name`, playing or blending into another."""

    frames: FloatVectorProperty(size=2)
    clip_frames: FloatVectorProperty(size=2)
    into: StringProperty()
    cost: FloatProperty()


class RESTRIDE_PG_trouble(PropertyGroup):
    """Its message is in `name`."""

    first: IntProperty()
    last: IntProperty()
    worst: IntProperty()


class RESTRIDE_PG_result(PropertyGroup):
    """Kept on the result itself, so that undo can never part the two.

    Arrays for the overlay are custom properties.
    """

    format: IntProperty()
    key: StringProperty(description="Which job made it, and from what")
    clip: StringProperty()
    clip_number: IntProperty()
    kept: BoolProperty(
        name="Keep", description="Never replace this result; running the job again makes another"
    )
    fingerprint: StringProperty(description="Of the result as it was made, to notice edits by hand")
    request: StringProperty(description="Of the curve and settings that a live result answers")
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
    spans: CollectionProperty(type=RESTRIDE_PG_span)
    span_index: IntProperty(name="Stretch", description="The selected stretch of the result")


CLASSES = (RESTRIDE_PG_span, RESTRIDE_PG_trouble, RESTRIDE_PG_result)
ATTACHED = ((Object, "restride_result", RESTRIDE_PG_result), (Action, "restride_result", RESTRIDE_PG_result))
