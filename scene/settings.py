"""What Restride stores in the .blend: plain properties on the character and its curves."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Collection, Curve, Key, Object, PropertyGroup

FORMAT = 1

# Numbered, because a .blend stores the number and not the name.
TIMINGS = (
    ("FILL", "Fill", "Keep the speed, and add or drop strides to end at the curve's end", 0),
    ("KEEP_SPEED", "Keep Speed", "The same frames over the same distance", 1),
    ("STRETCH", "Stretch", "The same frames over the whole curve, with longer or shorter strides", 2),
    (
        "PARAMETER",
        "Parameter",
        "The same frames at the same spline parameter: close control points slow it",
        3,
    ),
)
TIES = (
    ("TIME", "By Time", "Each frame belongs to the point of the path at its own time", 0),
    ("CLOSEST", "By Closest Point", "Each frame belongs to the point of the path that is nearest to it", 1),
)

TRAVELS = (
    ("AUTO", "As in the Clip", "A root bone moves if it does in the clip, or if the clip runs in place", 0),
    ("HIPS", "Hips", "The object and any root bone stay put", 1),
    (
        "ROOT",
        "Root Bone",
        "The topmost bone above the hips glides along the ground, as game engines expect",
        2,
    ),
    ("OBJECT", "Object", "The object glides along the ground, and the bones run in place", 3),
)

# Called when the user changes something that a live result depends on.
listeners: list[Callable[[], None]] = []


def changed(_owner: Any, _context: Any) -> None:
    for listener in listeners:
        listener()


def is_curve(_owner: Any, obj: Object) -> bool:
    return obj.type == "CURVE"


def is_mesh(_owner: Any, obj: Object) -> bool:
    return obj.type == "MESH"


class RESTRIDE_PG_line(PropertyGroup):
    """A line of text, in `name`."""


class RESTRIDE_PG_plant(PropertyGroup):
    foot: IntProperty(name="Foot", description="Which foot, counted from 0", min=0, update=changed)
    start: FloatProperty(
        name="Start", description="The clip's frame on which it lands", step=100, precision=1, update=changed
    )
    end: FloatProperty(
        name="End", description="The clip's last frame before it lifts", step=100, precision=1, update=changed
    )


class RESTRIDE_PG_companion(PropertyGroup):
    shape_keys: PointerProperty(type=Key)
    action: PointerProperty(type=Action)
    slot: StringProperty()


class RESTRIDE_PG_clip(PropertyGroup):
    # The source is one of these three.
    action: PointerProperty(name="Action", description="The action that holds this clip", type=Action)
    object: PointerProperty(name="Object", description="The moving mesh that holds this clip", type=Object)
    folder: StringProperty(name="Folder", description="The folder of this clip's frames", subtype="DIR_PATH")
    slot: StringProperty()
    number: IntProperty(description="Stays the same when the clip is renamed")
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames per second at which the clip was made. Results come out at the scene's rate",
        default=30,
        min=0.1,
        max=10_000,
        update=changed,
    )
    behaviour: StringProperty(name="Behaviour", description="A label for the whole clip. Empty: detect it")
    use_frames: BoolProperty(
        name="Trim", description="Use only a range of the source's frames", update=changed
    )
    frames: FloatVectorProperty(
        name="Frames",
        description="The first and last frame to use",
        size=2,
        step=100,
        precision=1,
        update=changed,
    )
    use_floor: BoolProperty(name="Own Floor", description="Set the floor's height yourself", update=changed)
    floor: FloatProperty(
        name="Floor", description="The height of the ground in this clip", unit="LENGTH", update=changed
    )
    use_plants: BoolProperty(name="Own Plants", description="Edit the foot plants yourself", update=changed)
    plants: CollectionProperty(type=RESTRIDE_PG_plant)
    plant_index: IntProperty(name="Plant", description="The selected foot plant")
    companions: CollectionProperty(type=RESTRIDE_PG_companion)
    file_notes: CollectionProperty(type=RESTRIDE_PG_line)
    findings: CollectionProperty(type=RESTRIDE_PG_line)


class RESTRIDE_PG_leg(PropertyGroup):
    top: StringProperty(name="Top", description="The leg's first bone, such as the thigh", update=changed)
    toe: StringProperty(name="Toe", description="The leg's last bone", update=changed)


class RESTRIDE_PG_hold(PropertyGroup):
    bone: StringProperty(name="Bone", description="The hand or foot whose head is held", update=changed)
    foot: IntProperty(name="Foot", description="The foot that is held, counted from 0", min=0, update=changed)
    target: PointerProperty(
        name="Target", description="The object to hold it on", type=Object, update=changed
    )
    start: IntProperty(name="Start", description="The first scene frame of the hold", update=changed)
    end: IntProperty(name="End", description="The last scene frame of the hold", update=changed)


class RESTRIDE_PG_result_link(PropertyGroup):
    """`name` says which job made the result, and from what."""

    action: PointerProperty(type=Action)
    object: PointerProperty(type=Object)


class RESTRIDE_PG_fitting(PropertyGroup):
    fitted: BoolProperty(description="This curve was fitted to a clip with these settings")
    smoothness: FloatProperty(
        name="Smoothness",
        description="Seconds between the path's control points. Anything quicker stays as detail",
        default=1,
        min=0.05,
        soft_min=0.2,
        soft_max=5,
        update=changed,
    )
    tie: EnumProperty(
        name="Tie Frames", description="How frames are tied to the path", items=TIES, update=changed
    )


class RESTRIDE_PG_character(PropertyGroup):
    format: IntProperty(description="The version of the stored format; 0 until something is stored")
    clips: CollectionProperty(type=RESTRIDE_PG_clip)
    clip_index: IntProperty(name="Clip", description="The clip that the buttons work on")
    implicit: BoolProperty(description="The list holds only what the object was playing when a job ran")
    bone_names: StringProperty(description="As JSON, when the clips' keys last matched them")
    results: CollectionProperty(type=RESTRIDE_PG_result_link)
    import_scale: FloatProperty(default=1)
    import_up: StringProperty()

    # Each of these shows what was detected, until the user takes it over.
    use_hips: BoolProperty(name="Own Hips", description="Choose the hips yourself", update=changed)
    hips: StringProperty(name="Hips", description="The bone that follows the curve", update=changed)
    use_legs: BoolProperty(name="Own Legs", description="List the legs yourself", update=changed)
    legs: CollectionProperty(type=RESTRIDE_PG_leg)
    use_size: BoolProperty(name="Own Size", description="Set the size yourself", update=changed)
    size: FloatProperty(
        name="Hip Height",
        description="Standing hip height. Every speed and distance is judged against it",
        unit="LENGTH",
        min=0,
        update=changed,
    )
    facing: FloatProperty(
        name="Turn Facing",
        description="Added to the detected facing, to the left",
        subtype="ANGLE",
        update=changed,
    )

    curve: PointerProperty(
        name="Curve", description="The curve to follow", type=Object, poll=is_curve, update=changed
    )
    ground: PointerProperty(
        name="Ground",
        description="A mesh to walk on. With none, the curve's own height is the ground",
        type=Object,
        poll=is_mesh,
        update=changed,
    )
    ground_collection: PointerProperty(
        name="Ground", description="Meshes to walk on", type=Collection, update=changed
    )
    use_ground_collection: BoolProperty(
        name="Collection", description="Walk on all the meshes of a collection", update=changed
    )
    fitting: PointerProperty(type=RESTRIDE_PG_fitting)
    timing: EnumProperty(
        name="Timing", description="How the clip is laid along the curve", items=TIMINGS, update=changed
    )
    lock_feet: BoolProperty(
        name="Lock Feet", description="Hold planted feet still", default=True, update=changed
    )
    live: BoolProperty(
        name="Live", description="Update the result while the curve is edited", default=True, update=changed
    )
    travel: EnumProperty(
        name="Travel On", description="Where the travel is keyed", items=TRAVELS, update=changed
    )
    bake_copy: BoolProperty(
        name="Baked Copy",
        description="Put results on a new armature of the deforming bones alone, with no constraints",
    )
    holds: CollectionProperty(type=RESTRIDE_PG_hold)
    join_into: StringProperty(name="Into", description="The clip that the selected one is joined to")
    show_overlay: BoolProperty(
        name="Overlay", description="Show the path and the plants in the viewport", default=True
    )


CLASSES = (
    RESTRIDE_PG_line,
    RESTRIDE_PG_plant,
    RESTRIDE_PG_companion,
    RESTRIDE_PG_clip,
    RESTRIDE_PG_leg,
    RESTRIDE_PG_hold,
    RESTRIDE_PG_result_link,
    RESTRIDE_PG_fitting,
    RESTRIDE_PG_character,
)
ATTACHED = (
    (Object, "restride", RESTRIDE_PG_character),
    (Curve, "restride", RESTRIDE_PG_fitting),
)


def settings_of(block: Any) -> Any:
    """A character's settings, or a curve's fitting."""
    return block.restride


def record_of(result: Any) -> Any:
    return result.restride_result


def selected_clip(obj: Object) -> Any:
    """The entry of the list that the buttons work on; None if the list is empty."""
    settings = settings_of(obj)
    return (
        settings.clips[min(max(settings.clip_index, 0), len(settings.clips) - 1)] if settings.clips else None
    )


def playing_result(obj: Object) -> Any:
    """The result that `obj` is or plays, or, for a mesh character, made last. None if there is none."""
    action = obj.animation_data.action if obj.animation_data else None
    made = [link.object for link in settings_of(obj).results]
    return next((each for each in (obj, action, *reversed(made)) if each and record_of(each).format), None)


def set_lines(lines: Any, texts: list[str] | tuple[str, ...]) -> None:
    lines.clear()
    for text in texts:
        lines.add().name = text


def store_array(group: Any, name: str, values: Any) -> None:
    """As a flat custom property. Blender 5.2 corrupts memory if one is assigned over with another length."""
    group.pop(name, None)
    group[name] = np.ravel(values)


def store(group: Any, **values: Any) -> None:
    """Set only what differs: setting a property tells Blender that its owner has changed."""
    for name, value in values.items():
        if getattr(group, name) != value:
            setattr(group, name, value)
