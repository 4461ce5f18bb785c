"""A character's obstacles, the settings of the Crowd panel, and what a crowd's collection stores."""

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Object, PropertyGroup

from ...core.crowd.variety import Variety
from ..session import edited
from .character import is_mesh
from .rows import Group, Owner, Row

USUAL = Variety()


def _weight_property() -> object:
    description = "How many of the walkers are this character, against the others of the cast"
    return FloatProperty(name="Weight", description=description, default=1, min=0, step=10, precision=1)


def _range_property(name: str, description: str, default: tuple[float, float], least: float) -> object:
    return FloatVectorProperty(name=name, description=description, size=2, default=default, min=least, step=5)


def _is_character(row: Group, obj: Object) -> bool:
    return obj != row.id_data and obj.is_property_set("restride") and bool(obj.restride.clips)  # type: ignore[attr-defined]


class RESTRIDE_PG_cast_member(Row, PropertyGroup):
    character: PointerProperty(
        name="Character", description="A character with clips", type=Object, poll=_is_character
    )
    weight: _weight_property()


class RESTRIDE_PG_crowd_settings(PropertyGroup):
    obstacle: PointerProperty(
        name="Obstacles",
        description="A mesh that the path must keep clear of",
        type=Object,
        poll=is_mesh,
        update=edited,
    )
    obstacle_collection: PointerProperty(
        name="Obstacles",
        description="Meshes that the path must keep clear of",
        type=Collection,
        update=edited,
    )
    use_obstacle_collection: BoolProperty(
        name="Collection",
        description="Keep clear of all the meshes of a collection",
        default=True,
        update=edited,
    )
    weight: _weight_property()
    cast: CollectionProperty(type=RESTRIDE_PG_cast_member, description="The others of the cast")
    pace: _range_property("Pace", "The slowest and the quickest walker, against its clips", USUAL.paces, 0.1)
    delay: _range_property(
        "Delay", "The least and the most seconds before a walker sets off", USUAL.delays, 0
    )
    size: _range_property(
        "Size", "The smallest and the largest walker, against its character", USUAL.scales, 0.1
    )
    area: PointerProperty(
        name="Area", description="The mesh to scatter walkers on", type=Object, poll=is_mesh
    )
    count: IntProperty(
        name="Count", description="How many walkers to scatter", default=20, min=1, soft_max=500
    )
    frames: IntProperty(name="Frames", description="How long they walk. Zero: to the scene's end", min=0)


class RESTRIDE_PG_crowd(PropertyGroup):
    """On a crowd's collection. Its walkers are the results whose links lead to it."""

    area: PointerProperty(description="Of a scattered crowd: the mesh that it is on", type=Object)
    shots: StringProperty(description="The other characters' shots that it avoids, with checksums, as JSON")


ATTACHED = (
    (Object, "restride_crowd", RESTRIDE_PG_crowd_settings),
    (Collection, "restride_crowd", RESTRIDE_PG_crowd),
)


def crowd_settings(block: Owner) -> Group:
    """A character's, or those of a crowd's collection."""
    return block.restride_crowd
