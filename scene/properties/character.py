"""A character's clips and settings, and a fitted curve's."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Action, Collection, Context, Curve, Key, Object, PropertyGroup

from ..session import edited
from .links import link_to_clip, show_linked_names
from .rows import Group, Owner, RESTRIDE_PG_clip_link, RESTRIDE_PG_line, Row, store
from .timing import move_shot

# Numbered, because a .blend stores the number and not the name.
TIMINGS = (
    ("FILL", "Fill", "Keep the speed, and add or drop strides to end at the curve's end", 0),
    ("KEEP_SPEED", "Keep Speed", "Keep the clip's frames and speed, wherever on the curve that ends", 1),
    ("STRETCH", "Stretch", "Cover the whole curve in the clip's frames, with longer or shorter strides", 2),
    (
        "PARAMETER",
        "Parameter",
        "Keep the clip's frames, and go slower where the curve's control points are closer together",
        3,
    ),
)
TIES = (
    ("TIME", "By Time", "Each frame belongs to the point of the path at its own time", 0),
    ("CLOSEST", "By Closest Point", "Each frame belongs to the point of the path that is nearest to it", 1),
)

SOURCES = (
    ("ONE", "One Clip", "Bend the selected clip along the path. It uses no cues", 0),
    ("ALL", "All Clips", "Choose among all the clips, to walk, run, turn and stop as the cues ask", 1),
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

CHOSEN_BONES = ("hips", "chest", "head", "tail")  # the settings that name one bone each


def frame_property(name: str, description: str) -> object:
    """A clip's own frame, which may be fractional."""
    return FloatProperty(name=name, description=description, step=100, precision=1, update=edited)


def frame_range_property(description: str, precision: int) -> object:
    return FloatVectorProperty(
        name="Frames", description=description, size=2, step=100, precision=precision, update=edited
    )


def _is_curve(_owner: Group, obj: Object) -> bool:
    return obj.type == "CURVE"


def is_mesh(_owner: Group, obj: Object) -> bool:
    return obj.type == "MESH"


def _clip_renamed(entry: Group, _context: Context) -> None:
    show_linked_names(entry.id_data)


def _action_chosen(entry: Group, _context: Context) -> None:
    store(entry, slot_handle=0)
    edited(entry)


def _curve_chosen(settings: Group, _context: Context) -> None:
    if settings.id_data.is_property_set("restride_graph"):
        from ..cues import carry_cues  # it brings SciPy with it

        carry_cues(settings.id_data)
    edited(settings)


def _start_frame(settings: Group) -> int:
    return int(settings.own_start if settings.has_start else bpy.context.scene.frame_start)


def _set_start_frame(settings: Group, frame: int) -> None:
    if settings.has_start and settings.results:  # before that there is no shot to move
        move_shot(settings.id_data, frame - settings.own_start)
    settings.own_start, settings.has_start = frame, True


class RESTRIDE_PG_plant(Row, PropertyGroup):
    foot: IntProperty(name="Foot", description="Which foot, counted from 0", min=0, update=edited)
    start: frame_property("Start", "The clip's frame on which it lands")
    end: frame_property("End", "The clip's last frame before it lifts")


class RESTRIDE_PG_companion(Row, PropertyGroup):
    shape_keys: PointerProperty(type=Key)
    action: PointerProperty(type=Action)
    slot_handle: IntProperty(description="Of the action's slot; 0 if it was chosen before actions had slots")
    slot: StringProperty(description="The slot's name, in format 1")


class RESTRIDE_PG_clip(PropertyGroup):
    name: StringProperty(name="Name", description="What the clip is called", update=_clip_renamed)
    first_name: StringProperty(description="The name that it was added with, which may tell its gait")
    # The source is one of these three.
    action: PointerProperty(
        name="Action", description="The action that holds this clip", type=Action, update=_action_chosen
    )
    object: PointerProperty(
        name="Object", description="The moving mesh that holds this clip", type=Object, update=edited
    )
    folder: StringProperty(name="Folder", description="The folder of this clip's frames", subtype="DIR_PATH")
    slot_handle: IntProperty(description="Of the action's slot; 0 for whichever fits")
    slot: StringProperty(description="The slot's name, in format 1")
    number: IntProperty(description="Stays the same when the clip is renamed, and is never given to another")
    scene_range: IntVectorProperty(
        description="The scene's frames when the clip was added, for a source with no range of its own",
        size=2,
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames per second at which the clip was made. Results come out at the scene's rate",
        default=30,
        min=0.1,
        max=10_000,
        update=edited,
    )
    behaviour: StringProperty(
        name="Behaviour",
        description="What the whole clip shows, such as walk or sneak. Empty: detect it",
        update=edited,
    )
    gait: StringProperty(description="What fills most of it: idle, walk, run or other. Empty: not measured")
    speed: FloatProperty(description="Its usual speed while it travels", unit="VELOCITY")
    use_frames: BoolProperty(
        name="Trim", description="Use only a range of the source's frames", update=edited
    )
    frames: frame_range_property("The first and last frame to use", precision=1)
    use_floor: BoolProperty(name="Own Floor", description="Set the floor's height yourself", update=edited)
    floor: FloatProperty(
        name="Floor", description="The height of the ground in this clip", unit="LENGTH", update=edited
    )
    use_plants: BoolProperty(name="Own Plants", description="Edit the foot plants yourself", update=edited)
    plants: CollectionProperty(type=RESTRIDE_PG_plant)
    plant_index: IntProperty(name="Plant", description="The selected foot plant")
    companions: CollectionProperty(type=RESTRIDE_PG_companion)
    file_notes: CollectionProperty(type=RESTRIDE_PG_line)
    findings: CollectionProperty(type=RESTRIDE_PG_line)


class RESTRIDE_PG_leg(Row, PropertyGroup):
    top: StringProperty(name="Top", description="The leg's first bone, such as the thigh", update=edited)
    toe: StringProperty(name="Toe", description="The leg's last bone", update=edited)


class RESTRIDE_PG_hand(Row, PropertyGroup):
    bone: StringProperty(
        name="Hand", description="An arm's hand, or its forearm if it has none", update=edited
    )


class RESTRIDE_PG_hold(Row, PropertyGroup):
    bone: StringProperty(name="Bone", description="The hand or foot that is held", update=edited)
    foot: IntProperty(name="Foot", description="The foot that is held, counted from 0", min=0, update=edited)
    target: PointerProperty(name="Target", description="The object to hold it on", type=Object, update=edited)
    start: IntProperty(name="Start", description="The first scene frame of the hold", update=edited)
    end: IntProperty(name="End", description="The last scene frame of the hold", update=edited)


class RESTRIDE_PG_result_link(PropertyGroup):
    """The result that a job updates when it is run again on the same clips."""

    key: StringProperty(description="The job, and the numbers of its clips")
    partner: PointerProperty(description="A transfer's source, or the curve of a crowd's member", type=Object)
    ground: PointerProperty(description="Of a result that does not walk on the character's own", type=ID)
    obstacles: PointerProperty(description="Likewise", type=ID)
    crowd: PointerProperty(description="Of a crowd's member: the crowd's collection", type=Collection)
    serial: IntProperty(description="Higher for a later take; 0 for a result that stands beside the takes")
    action: PointerProperty(type=Action)
    object: PointerProperty(type=Object)


class RESTRIDE_PG_fitting(PropertyGroup):
    fitted: BoolProperty(description="This curve was fitted to a clip with these settings")
    smoothness: FloatProperty(
        name="Smoothness",
        description="Seconds between the points of the clip's own path. Anything quicker stays as sway",
        default=1,
        min=0.05,
        soft_min=0.2,
        soft_max=5,
        update=edited,
    )
    tie: EnumProperty(
        name="Tie Frames",
        description="Which point of the clip's own path each frame moves with",
        items=TIES,
        update=edited,
    )


def _amount(name: str, description: str) -> object:
    return FloatProperty(
        name=name, description=description, default=1, min=0, max=1, subtype="FACTOR", update=edited
    )


class RESTRIDE_PG_character(PropertyGroup):
    format: IntProperty(description="The version of the stored format; 0 until something is stored")
    clips: CollectionProperty(type=RESTRIDE_PG_clip)
    clip_index: IntProperty(name="Clip", description="The clip that the buttons work on")
    implicit: BoolProperty(description="The list holds only what the object was playing when a job ran")
    bone_names: StringProperty(description="As JSON, when the clips' keys last matched them")
    last_clip_number: IntProperty()
    results: CollectionProperty(type=RESTRIDE_PG_result_link)
    import_scale: FloatProperty(default=1)
    import_up: StringProperty()

    # Each of these shows what was detected, until the user takes it over.
    use_hips: BoolProperty(name="Own Hips", description="Choose the hips yourself", update=edited)
    hips: StringProperty(
        name="Hips", description="The pelvis: the bone that follows the curve", update=edited
    )
    use_legs: BoolProperty(name="Own Legs", description="List the legs yourself", update=edited)
    legs: CollectionProperty(type=RESTRIDE_PG_leg)
    use_chest: BoolProperty(name="Own Chest", description="Choose the chest yourself", update=edited)
    chest: StringProperty(name="Chest", description="The last bone of the spine", update=edited)
    use_head: BoolProperty(name="Own Head", description="Choose the head yourself", update=edited)
    head: StringProperty(name="Head", description="The bone of the head. Empty: it has none", update=edited)
    use_tail: BoolProperty(name="Own Tail", description="Choose the tail's tip yourself", update=edited)
    tail: StringProperty(name="Tail", description="The tail's last bone. Empty: it has none", update=edited)
    use_hands: BoolProperty(name="Own Hands", description="List the arms' hands yourself", update=edited)
    hands: CollectionProperty(type=RESTRIDE_PG_hand)
    use_size: BoolProperty(name="Own Size", description="Set the hip height yourself", update=edited)
    size: FloatProperty(
        name="Hip Height",
        description="Standing hip height. Every speed and distance is judged against it",
        unit="LENGTH",
        min=0,
        update=edited,
    )
    facing: FloatProperty(
        name="Turn Facing",
        description="Corrects which way the character is taken to face. A positive angle turns that left",
        subtype="ANGLE",
        update=edited,
    )
    diagram: StringProperty(description="The lines that show the anatomy, as JSON")
    diagram_of: StringProperty(description="The user's corrections that the diagram shows, as JSON")
    show_anatomy: BoolProperty(name="Show Body", description="Draw what was detected on the character")

    source: EnumProperty(name="From", description="What Animate makes the motion from", items=SOURCES)
    start_frame: IntProperty(
        name="Start Frame",
        description="The scene frame on which the shot starts. Its cues, holds and layers move with it",
        min=-500_000,
        max=500_000,
        get=_start_frame,
        set=_set_start_frame,
        update=edited,
    )
    has_start: BoolProperty(description="Until the first result, the start frame is the scene's")
    own_start: IntProperty()
    curve: PointerProperty(
        name="Curve", description="The curve to follow", type=Object, poll=_is_curve, update=_curve_chosen
    )
    ground: PointerProperty(
        name="Ground",
        description="A mesh to walk on. With none, the curve's own height is the ground",
        type=Object,
        poll=is_mesh,
        update=edited,
    )
    ground_collection: PointerProperty(
        name="Ground", description="Meshes to walk on", type=Collection, update=edited
    )
    use_ground_collection: BoolProperty(
        name="Collection", description="Walk on all the meshes of a collection", update=edited
    )
    fitting: PointerProperty(type=RESTRIDE_PG_fitting)
    timing: EnumProperty(
        name="Timing", description="How the clip is laid along the curve", items=TIMINGS, update=edited
    )
    speed: FloatProperty(
        name="Speed",
        description="How quickly Fill goes along the curve. Zero: at the clip's own speed",
        unit="VELOCITY",
        min=0,
        update=edited,
    )
    lock_feet: BoolProperty(
        name="Lock Feet", description="Hold planted feet still", default=True, update=edited
    )
    slow_for_turns: _amount("Slow for Turns", "Shorten the strides for bends, slopes, starts and stops")
    lean: _amount("Lean", "Lean into turns and into acceleration, and tip forward on a climb")
    look_ahead: _amount("Look Ahead", "Lead a turn with the head, and hold the head level")
    spine_and_tail: _amount("Spine and Tail", "Bend a four-legged back to the path, and let the tail trail")
    live: BoolProperty(
        name="Live",
        description="Update the result when you edit what it was made from",
        default=True,
        update=edited,
    )
    travel: EnumProperty(
        name="Travel On",
        description="What carries the root motion: the hips, a root bone or the object",
        items=TRAVELS,
        update=edited,
    )
    bake_copy: BoolProperty(
        name="Baked Copy",
        description="Put results on a new armature of the deforming bones alone, with no constraints",
    )
    holds: CollectionProperty(type=RESTRIDE_PG_hold)
    join_into: StringProperty(
        name="Into",
        description="The clip that the selected one is joined to",
        update=link_to_clip("join_into"),
    )
    join_into_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    show_overlay: BoolProperty(
        name="Overlay", description="Show the cues and the footprints, and let you drag them", default=True
    )


ATTACHED = (
    (Object, "restride", RESTRIDE_PG_character),
    (Curve, "restride", RESTRIDE_PG_fitting),
)


def settings_of(block: Owner) -> Group:
    """A character's settings, or a curve's fitting."""
    return block.restride


def selected_clip(obj: Object) -> Group:
    """The entry of the list that the buttons work on; None if the list is empty."""
    settings = settings_of(obj)
    clips = settings.clips
    return clips[min(max(settings.clip_index, 0), len(clips) - 1)] if clips else None
