"""Characters with no armature: trees of parented objects, and their animations. Light enough for a redraw."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bpy.types import Action, Object

from ...blocks import compat
from ...blocks.compat import Animated
from ...blocks.keys import NEUTRAL
from ...blocks.playing import active_action, live_strips, unanimated_values
from ...properties.result import is_result

NUMBER_SUFFIX = re.compile(r"\.\d{3,}$")  # which Blender adds to a name that is taken
FBX_LAYER = re.compile(r"\|[^|]*layer[^|]*$", re.IGNORECASE)
UNNAMED_TRACKS = ("NlaTrack", "[Action Stash]")

Transform = dict[str, tuple[float, ...]]  # an object's location, rotation and scale, by data path


@dataclass(frozen=True)
class Animation:
    """Actions that play together, each on one of a tree's objects or on a mesh's shape keys."""

    name: str
    players: dict[Animated, tuple[Action, int]] = field(default_factory=dict)  # with the action's slot
    is_playing: bool = False  # it is whatever the objects show now, NLA strips included


@dataclass(frozen=True)
class Tree:
    name: str
    objects: list[Object]  # each after its parent
    standing: dict[Object, Transform]  # what each holds while an animation does not key it
    animations: list[Animation]


def family_of(obj: Object) -> list[Object]:
    """The object's topmost parent and all below it, each after its own parent."""
    while obj.parent:
        obj = obj.parent
    return [obj, *obj.children_recursive]


def is_moving(obj: Object) -> bool:
    animation = obj.animation_data
    return bool(obj.constraints or (animation and (animation.action or animation.nla_tracks)))


def is_jointed(objects: list[Object]) -> bool:
    """Whether these objects have no armature, and two or more of them move meshes by themselves."""
    movers = set()
    for obj in objects:
        if obj.type == "ARMATURE":
            return False
        mover = obj if obj.type == "MESH" else None
        while mover and not is_moving(mover):
            mover = mover.parent
        movers.add(mover)
    return len(movers - {None}) > 1


def needs_rig(obj: Object | None) -> bool:
    """Whether the object is a part of a character that is made of parented objects."""
    return obj is not None and obj.type != "ARMATURE" and is_jointed(family_of(obj))


def rig_first(obj: Object) -> str:
    """The refusal for an object that `needs_rig`."""
    return (
        f"'{obj.name}' is a part of a character that is made of parented objects. "
        "Press Make Rigged Copy in the Character panel, or call rig_objects, and use the copy"
    )


def plain_name(name: str) -> str:
    return NUMBER_SUFFIX.sub("", name)


def transform_of(obj: Object) -> Transform:
    return {name: tuple(getattr(obj, name)) for name in NEUTRAL}


def tree_in_scene(obj: Object, actions: Iterable[Action]) -> Tree:
    """The tree that an object of the user's is in. One of `actions` may belong to it without being on it."""
    objects = family_of(obj)
    standing = {each: transform_of(each) | unanimated_values(each, NEUTRAL.__contains__) for each in objects}
    # An unused action for one object alone is more likely a leftover than an animation of them all.
    animations = _animations(objects, actions, fewest_players=2)
    return Tree(plain_name(objects[0].name), objects, standing, animations)


def tree_in_file(name: str, standing: dict[Object, Transform], actions: list[Action]) -> Tree:
    """The character among a file's objects, without its cameras and lights, and any floor that it is on."""
    families = [family_of(obj) for obj in standing if obj.parent is None]
    families = [each for each in families if not _is_camera_or_light(each)]
    if any(map(is_jointed, families)):
        families = [each for each in families if any(map(is_moving, each))]
    objects = [obj for family in families for obj in family]
    name = plain_name(objects[0].name) if len(families) == 1 else name
    return Tree(name, objects, standing, _animations(objects, actions, fewest_players=1))


def _is_camera_or_light(family: list[Object]) -> bool:
    kinds = {obj.type for obj in family}
    return "MESH" not in kinds and not kinds.isdisjoint(("CAMERA", "LIGHT"))


def _animations(objects: list[Object], actions: Iterable[Action], fewest_players: int) -> list[Animation]:
    """Those on muted NLA tracks, those that only names tie to the objects, and any other that plays now."""
    shapes = (getattr(obj.data, "shape_keys", None) for obj in objects)
    owners: list[Animated] = list(dict.fromkeys([*objects, *filter(None, shapes)]))
    found = _stashed(owners)
    stashed = {action for each in found for action, _ in each.players.values()}
    loose = _named_after(owners, (each for each in actions if each not in stashed and not is_result(each)))
    found += [each for each in loose if len(each.players) >= fewest_players]

    active = {
        owner: (action, compat.slot_of(owner.animation_data))
        for owner in owners
        if (action := active_action(owner))
    }
    is_known = any(active.items() <= each.players.items() for each in found)
    if any(map(live_strips, objects)) or (active and not is_known):
        found.append(Animation(plain_name(objects[0].name), active, is_playing=True))
    return found


def _stashed(owners: list[Animated]) -> list[Animation]:
    """The glTF importer gives each object a muted track for each animation, under that one's name."""
    found: dict[str, Animation] = {}
    for owner in owners:
        tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
        for track in reversed(tracks):
            if track.mute and len(track.strips) == 1 and (action := track.strips[0].action):
                is_shared = len(compat.slots(action)) > 1
                label = action.name if is_shared else track.name
                name = action.name if is_shared or label.startswith(UNNAMED_TRACKS) else label
                animation = found.setdefault(label, Animation(plain_name(name)))
                animation.players[owner] = action, compat.slot_of(track.strips[0])
    return list(found.values())


def _named_after(owners: list[Animated], actions: Iterable[Action]) -> list[Animation]:
    """The FBX importers make an action with a slot for each object, or actions called "object|take"."""
    by_name = {(owner.id_type, owner.name): owner for owner in owners}
    longest_first = sorted(owners, key=lambda owner: -len(owner.name))
    found: dict[str, Animation] = {}

    def add(label: str, owner: Animated, action: Action, slot: int) -> None:
        name = FBX_LAYER.sub("", plain_name(label))
        found.setdefault(label, Animation(name)).players[owner] = action, slot

    for action in actions:
        slots = compat.slots(action)
        named = next((each for each in longest_first if action.name.startswith(f"{each.name}|")), None)
        if named and len(slots) == 1:
            add(action.name.removeprefix(f"{named.name}|"), named, action, slots[0])
            continue
        for kind in ("OBJECT", "KEY"):
            for slot in compat.slots(action, kind):
                if owner := by_name.get((kind, compat.slot_name(action, slot))):
                    add(action.name, owner, action, slot)
    return list(found.values())
