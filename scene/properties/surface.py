"""What only mesh characters store."""

from bpy.props import FloatProperty, StringProperty
from bpy.types import Object, PropertyGroup

from ..session import edited
from .rows import Group, Owner


class RESTRIDE_PG_surface(PropertyGroup):
    tolerance: FloatProperty(
        name="Tolerance",
        description="How far a result's vertices may be from their true places, in percent of the height. "
        "More gives fewer shape keys",
        subtype="PERCENTAGE",
        default=0.1,
        min=0.001,
        max=5,
        soft_max=1,
        precision=3,
        update=edited,
    )
    ignored: StringProperty(
        name="Ignore",
        description="A vertex group, such as hair or a cape, that does not count when poses are compared",
        update=edited,
    )


ATTACHED = ((Object, "restride_surface", RESTRIDE_PG_surface),)


def surface_settings(obj: Owner) -> Group:
    return obj.restride_surface
