"""A character's layers: its looks, its upper-body clips and its tweak layer."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object, PropertyGroup

from ..session import edited
from .links import clip_property
from .rows import Group, Owner, RESTRIDE_PG_clip_link, Row

USUAL_FADE = 0.4  # seconds


class FadedRow(Row):
    """What every layer over a range of frames has."""

    start: IntProperty(name="Start", description="The layer's first scene frame", update=edited)
    end: IntProperty(name="End", description="The layer's last scene frame", update=edited)
    fade: FloatProperty(
        name="Fade",
        description="Seconds that the layer takes to fade in, and to fade out",
        subtype="TIME_ABSOLUTE",
        default=USUAL_FADE,
        min=0,
        soft_max=3,
        update=edited,
    )


class RESTRIDE_PG_look(FadedRow, PropertyGroup):
    target: PointerProperty(name="Target", description="The object to look at", type=Object, update=edited)


class RESTRIDE_PG_upper_body(FadedRow, PropertyGroup):
    clip: clip_property("The clip whose arms and chest play")
    clip_link: PointerProperty(type=RESTRIDE_PG_clip_link)
    in_step: BoolProperty(
        name="In Step",
        description="A clip that walks or runs keeps in step with the feet. Off: it plays from its start",
        default=True,
        update=edited,
    )


class RESTRIDE_PG_layers(PropertyGroup):
    looks: CollectionProperty(type=RESTRIDE_PG_look)
    upper_bodies: CollectionProperty(type=RESTRIDE_PG_upper_body)
    tweaks: PointerProperty(description="The action of the tweak layer", type=Action)


class RESTRIDE_PG_tweaks(PropertyGroup):
    """Kept on a tweak layer's action, so that undo can never part it from the keys."""

    is_layer: BoolProperty(description="While it is the active action, the result plays beneath it")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")


ATTACHED = ((Object, "restride_layers", RESTRIDE_PG_layers), (Action, "restride_tweaks", RESTRIDE_PG_tweaks))


def layers_of(obj: Owner) -> Group:
    return obj.restride_layers


def has_layers(obj: Owner) -> bool:
    """Asking leaves no settings on an object that has none. Shape keys never have any."""
    return isinstance(obj, Object) and obj.is_property_set("restride_layers")


def tweak_action(obj: Owner) -> Action | None:
    """That of its tweak layer, also while a clip or a loop plays in the place of the shot."""
    return layers_of(obj).tweaks if has_layers(obj) else None


def tweak_record(action: Owner) -> Group:
    return action.restride_tweaks


def is_tweak_layer(action: Owner) -> bool:
    return bool(action and action.is_property_set("restride_tweaks") and tweak_record(action).is_layer)
