"""Bone maps, and what retargeted clips were made from."""

import json

from bpy.props import BoolProperty, CollectionProperty, PointerProperty, StringProperty
from bpy.types import Action, Armature, Object, PropertyGroup

from .character import settings_of
from .rows import Group, Owner, Row, rows


class RESTRIDE_PG_chain(Row, PropertyGroup):
    """A row of a bone map: the first and last bone of the chain in `name`, on both skeletons."""

    source_top: StringProperty()
    source_end: StringProperty()
    use_source: BoolProperty(description="The user has chosen the source's bones")
    top: StringProperty()
    end: StringProperty()
    use_own: BoolProperty(description="The user has chosen the character's bones")


class RESTRIDE_PG_bone_map(PropertyGroup):
    """`name` is that of the skeleton which it maps from."""

    skeleton: PointerProperty(type=Armature)
    bones: StringProperty(description="The character's, as JSON, to follow those that are renamed")
    chains: CollectionProperty(type=RESTRIDE_PG_chain)


class RESTRIDE_PG_bone_maps(PropertyGroup):
    maps: CollectionProperty(type=RESTRIDE_PG_bone_map)


class RESTRIDE_PG_source_skeleton(PropertyGroup):
    """On an armature with no bones. On the character, Blender would copy its arrays with every update."""

    bones: StringProperty(description="Their names, as JSON")
    overrides: StringProperty(description="The user's corrections of its body, as JSON")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")


class RESTRIDE_PG_origin(PropertyGroup):
    """The take that an action was retargeted from."""

    skeleton: PointerProperty(type=Armature)
    facts: StringProperty(description="The take's rate and frames, and the user's floor and plants, as JSON")
    fingerprint: StringProperty(description="Of the keys that Restride wrote, to notice edits")
    shapes: StringProperty(description="The names and shapes of its arrays, as JSON")


ATTACHED = (
    (Object, "restride_retarget", RESTRIDE_PG_bone_maps),
    (Armature, "restride_skeleton", RESTRIDE_PG_source_skeleton),
    (Action, "restride_origin", RESTRIDE_PG_origin),
)


def retargeted_from(action: Owner) -> Armature | None:
    """What holds the skeleton that an action was retargeted from. Asking leaves nothing on other actions."""
    return action.restride_origin.skeleton if action and action.is_property_set("restride_origin") else None


def bone_maps(obj: Owner) -> list[Group]:
    return list(obj.restride_retarget.maps) if obj.is_property_set("restride_retarget") else []


def own_ends(entry: Group, chain: Group) -> tuple[str, str]:
    """The character's first and last bone in a row of a map, by their present names."""
    bones, ends = entry.id_data.pose.bones, (chain.top, chain.end)
    if all(name in bones for name in ends if name):
        return ends
    before = json.loads(entry.bones or "[]")  # a bone keeps its place in the list when it is renamed
    now = dict(zip(before, bones.keys(), strict=True)) if len(before) == len(bones) else {}
    return now.get(chain.top, chain.top), now.get(chain.end, chain.end)


def mapped_legs(obj: Object) -> tuple[tuple[str, str], ...]:
    """The first and last bone of each leg that retargeted clips walk on. Empty if one has been deleted."""
    maps = used_maps(obj)
    if not maps:
        return ()
    last = maps[-1]
    legs = tuple(own_ends(last, chain) for chain in rows(last.chains) if chain.name.endswith("Leg"))
    return legs if all(name in obj.pose.bones for leg in legs for name in leg) else ()


def used_maps(obj: Object) -> list[Group]:
    """Those that some clip on the character's list came through."""
    used = {retargeted_from(entry.action) for entry in settings_of(obj).clips} - {None}
    return [each for each in bone_maps(obj) if each.skeleton in used]
