"""The director's notes on a character's motion: its lock, its moved steps and where it may not step."""

from bpy.props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup

from ..session import edited
from .character import settings_of
from .rows import Group, Owner, Row


class RESTRIDE_PG_moved_step(Row, PropertyGroup):
    foot: IntProperty(name="Foot", description="Which foot, counted from 0", min=0, update=edited)
    frame: IntProperty(description="Frames from the start to the plant, to tell two visits to a place apart")
    place: FloatVectorProperty(description="The middle of the sole before it was moved, in the world")
    offset: FloatVectorProperty(
        name="Offset", description="How far the step is moved", subtype="TRANSLATION", update=edited
    )


class RESTRIDE_PG_lock(PropertyGroup):
    """A copy of the locked motion, so that it outlives its result."""

    frames: IntProperty(description="How many frames are locked, from the start frame on; 0 for none")
    fps: FloatProperty(description="The scene's rate when they were locked")
    checksum: StringProperty(description="Of the arrays")
    channels: StringProperty(description="What the array of keys belongs to, as JSON")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")
    text: StringProperty(description="On a library override, which does not save them: the arrays in Base64")


class RESTRIDE_PG_notes(PropertyGroup):
    lock: PointerProperty(type=RESTRIDE_PG_lock)
    steps: CollectionProperty(type=RESTRIDE_PG_moved_step)
    no_step: PointerProperty(
        name="No Step",
        description="Feet do not land on the meshes of this collection",
        type=Collection,
        update=edited,
    )


ATTACHED = ((Object, "restride_notes", RESTRIDE_PG_notes),)


def notes_of(obj: Owner) -> Group:
    return obj.restride_notes


def has_notes(obj: Owner) -> bool:
    """Asking leaves no settings on an object that has none."""
    return bool(obj.is_property_set("restride_notes"))


def locked_frame(obj: Owner) -> int | None:
    """The last scene frame that is locked; None with no lock. It moves with the start frame."""
    frames = has_notes(obj) and notes_of(obj).lock.frames
    return int(settings_of(obj).start_frame + frames - 1) if frames else None
