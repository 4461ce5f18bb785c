"""A character's part of a manifold, and its choices in the Transfer panel: plain values and arrays."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, Object, PropertyGroup

from ..selection import has_clips
from ..storage import FORMAT, read_arrays
from .rows import Group, Owner, RESTRIDE_PG_arrays

TRAVELS = (
    ("BESIDE", "Beside", "To one side of the source, in whichever gait keeps up", 2),
    ("SCALED", "Scaled", "The source's path, scaled to the target's size", 0),
    ("SAME", "Same", "The source's own path, at its own size", 1),
)
PRESETS = (
    (
        "QUICK",
        "Guided",
        "Learns from the footfalls, beats, gaits and postures that were found in the clips",
        0,
    ),
    (
        "PAPER",
        "Unsupervised",
        "Learns from the poses alone, with no footfalls or labels, as WalkTheDog does",
        1,
    ),
)


def _may_be_target(owner: Group, obj: Object) -> bool:
    return obj != owner.id_data and has_clips(obj)


def _redraw(_owner: Group, context: Context) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def _take_frequency(owner: Group, context: Context) -> None:
    frequencies = read_arrays(owner.atlas).get("frequency", ())
    if owner.code < len(frequencies) and frequencies[owner.code]:
        owner.frequency = frequencies[owner.code]
    _redraw(owner, context)


class RESTRIDE_PG_chart(PropertyGroup):
    """A clip's code and phase over time."""

    clip_number: IntProperty()
    shapes: StringProperty(description="The arrays' names and shapes, as JSON")


class RESTRIDE_PG_phase(PropertyGroup):
    format: IntProperty(description="The version of the stored format; 0 until something is stored")
    manifold: StringProperty(description="Equal for the characters that were trained together")
    summary: StringProperty()
    model: PointerProperty(type=RESTRIDE_PG_arrays)
    atlas: PointerProperty(type=RESTRIDE_PG_arrays)
    charts: CollectionProperty(type=RESTRIDE_PG_chart)

    target: PointerProperty(
        name="Target",
        description="The character that performs this one's motion. Other selected characters do so too",
        type=Object,
        poll=_may_be_target,
    )
    travel: EnumProperty(name="Travel", description="Where the target goes", items=TRAVELS, default="BESIDE")
    use_selected_clip: BoolProperty(
        name="Selected Clip", description="Perform the selected clip, and not what this character is playing"
    )
    swap_sides: BoolProperty(
        name="Swap Sides", description="The target's right foot keeps time with the source's left"
    )
    preset: EnumProperty(name="Preset", description="What the manifold learns from", items=PRESETS)
    seed: IntProperty(name="Seed", description="The same seed learns the same manifold", min=0)

    show: BoolProperty(
        name="Show in Viewport",
        description="Draw the manifold and the clip's phase in the viewport",
        update=_redraw,
    )
    follow: BoolProperty(
        name="Follow Playback",
        description="Show the average poses at the playing frame's point, and not at the chosen one",
        default=True,
        update=_redraw,
    )
    code: IntProperty(
        name="Code",
        description="Which learned kind of motion to use: one ellipse of the manifold",
        min=0,
        update=_take_frequency,
    )
    phase: FloatProperty(
        name="Phase",
        description="How far through the cycle, from 0 to 1. The left foot lands at 0",
        min=0,
        max=1,
        subtype="FACTOR",
        update=_redraw,
    )
    frequency: FloatProperty(
        name="Frequency", description="Cycles per second", default=1, min=0.01, soft_max=5
    )
    cycles: IntProperty(name="Cycles", description="How many cycles to make", default=4, min=1, soft_max=50)


ATTACHED = (
    (Object, "restride_phase", RESTRIDE_PG_phase),
    (Object, "restride_chart", RESTRIDE_PG_arrays),
    (Action, "restride_chart", RESTRIDE_PG_arrays),
)


def phase_of(obj: Owner) -> Group:
    return obj.restride_phase


def chart_of(result: Owner) -> Group:
    return result.restride_chart


def manifold_of(obj: Object) -> str:
    """The id of the character's manifold. Empty if it has none that this version can read."""
    known = obj.is_property_set("restride_phase") and 0 < phase_of(obj).format <= FORMAT
    return phase_of(obj).manifold if known else ""
