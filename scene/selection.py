"""Which character and which result the user means. Light enough for every redraw."""

from itertools import chain
from types import SimpleNamespace

import bpy
from bpy.types import Action, Collection, Context, Object, Scene

from . import session
from .blocks.evaluation import exists
from .blocks.playing import active_action
from .kinds import has_bones, has_vertices, rig_of
from .properties.character import settings_of
from .properties.crowd import crowd_settings
from .properties.graph import graph_settings
from .properties.notes import has_notes, notes_of
from .properties.result import is_result
from .properties.rows import Group

# These change a mesh's shape, and do not move it over time.
STILL_MODIFIERS = {
    *("ARRAY", "BEVEL", "BOOLEAN", "COLLISION", "DECIMATE", "DISPLACE", "EDGE_SPLIT", "MIRROR", "MULTIRES"),
    *("REMESH", "SCREW", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WEIGHTED_NORMAL", "WELD", "WIREFRAME"),
}
TARGET_LISTS = ("holds", "stretches", "looks")  # of a character's settings: their rows have a `target`

_last = SimpleNamespace(name="", uid=0)  # the character that was shown last; undo frees the object itself


def has_clips(obj: Object) -> bool:
    """Whether it has a list of clips. Asking leaves no settings on an object that has none."""
    return obj.is_property_set("restride") and bool(settings_of(obj).clips)


def is_copy(obj: Object) -> bool:
    """Whether it was copied from another character for a crowd, and has not been taken out of that."""
    return obj.is_property_set("restride_graph") and graph_settings(obj).original is not None


def original_of(double: Object) -> Object | None:
    """The character that a crowd's rig is a copy of. A duplicate of either has no part in the crowd."""
    original: Object | None = graph_settings(double).original
    is_listed = exists(original) and any(each.object == double for each in graph_settings(original).doubles)
    return original if is_listed else None


def characters(scene: Scene | None = None) -> list[Object]:
    """The objects that have clips: those of a scene, or of the whole file."""

    def read() -> list[Object]:
        session.watches(session.CONTENTS)
        found = [obj for obj in (scene or bpy.data).objects if has_clips(obj)]
        return [obj for obj in found if not session.is_scratch(obj) and exists(obj)]

    with session.trusting():
        found = session.reading(("characters", scene and scene.session_uid), read)
    return [obj for obj in found if not session.is_deleted(obj) and has_clips(obj)]


def owner_of(obj: Object, everyone: list[Object]) -> Object | None:
    """The character that `obj` is, or is the curve, the skin or a result of."""
    if obj.type == "CURVE":
        return next((each for each in everyone if settings_of(each).curve == obj), None)
    if not (has_bones(obj) or has_vertices(obj)):
        return None
    if has_clips(obj):
        return obj
    if is_result(obj):
        makers = (each for each in everyone if any(link.object == obj for link in settings_of(each).results))
        return next(makers, obj)
    return owner_of(rig_of(obj), everyone) if has_vertices(obj) and rig_of(obj) else obj


def active_character(context: Context) -> Object | None:
    """The character of the active object, or else of a selected one, or else the last one.

    So the sidebar stays with a character while the user works on its ground or on a prop. It goes to a
    crowd's walker only if that, or its curve, is the active object.
    """
    objects, everyone = context.view_layer.objects, characters(context.scene)
    named: Object | None = context.scene.objects.get(_last.name)
    last = named if named and named.session_uid == _last.uid else None
    # Where several share a curve or a ground, it is the last one's.
    ordered = sorted(everyone, key=lambda each: each != last)
    prop = None  # the first selected mesh that is still, and that no character uses
    for obj in chain(filter(None, [objects.active]), objects.selected):
        owner = owner_of(obj, ordered)
        is_plain_mesh = has_vertices(owner) and not has_clips(owner) and not is_result(owner)
        if is_plain_mesh and owner != last:
            users = (each for each in ordered if each == last or not is_copy(each))
            user = next((each for each in users if _is_in_shot(owner, each)), None)
            if not user and not _could_perform(owner):
                prop = prop or owner
                continue
            owner = user or owner
        if owner and (obj == objects.active or owner == last or not is_copy(owner)):
            return choose_character(owner)
    return last or (everyone[0] if len(everyone) == 1 else prop)


def choose_character(obj: Object) -> Object:
    """Stay with this one until another character is selected."""
    _last.name, _last.uid = obj.name, obj.session_uid
    return obj


def _could_perform(mesh: Object) -> bool:
    """Whether a mesh with no clips has motion of its own, so that it may be meant as a character."""
    moving = any(each.type not in STILL_MODIFIERS for each in mesh.modifiers)
    return bool(moving or mesh.animation_data or mesh.data.shape_keys)


def _is_in_shot(mesh: Object, obj: Object) -> bool:
    """Whether the character walks on it, avoids it, or has it as any kind of target."""
    names = (each.identifier for each in obj.bl_rna.properties if each.identifier.startswith("restride"))
    groups = [getattr(obj, name) for name in names if obj.is_property_set(name)]
    lists = (getattr(group, name, ()) for group in groups for name in TARGET_LISTS)
    avoided = has_notes(obj) and notes_of(obj).no_step
    is_target = any(getattr(row, "target", None) == mesh for items in lists for row in items)
    return is_target or is_walked_on(mesh, obj) or bool(avoided and mesh.name in avoided.all_objects)


def is_walked_on(mesh: Object, obj: Object) -> bool:
    ground = ground_of(obj)
    return mesh.name in ground.all_objects if isinstance(ground, Collection) else ground == mesh


def is_part_of(mesh: Object, obj: Object) -> bool:
    """Whether it is the character, its skin or one of its results."""
    return owner_of(mesh, [obj]) == obj


def chosen_curve(context: Context, obj: Object) -> Object | None:
    """The character's curve, unless it was deleted; else the selected one."""
    if exists(own := settings_of(obj).curve):
        return own
    return next((each for each in context.view_layer.objects.selected if each.type == "CURVE"), None)


def ground_of(obj: Object) -> Object | Collection | None:
    """The character's ground, unless it was deleted."""
    settings = settings_of(obj)
    return existing_ground(settings.ground_collection if settings.use_ground_collection else settings.ground)


def obstacles_of(obj: Object) -> Object | Collection | None:
    """The character's obstacles, unless they were deleted. Asking leaves no settings on one that has none."""
    if not obj.is_property_set("restride_crowd"):
        return None
    settings = crowd_settings(obj)
    return existing_ground(
        settings.obstacle_collection if settings.use_obstacle_collection else settings.obstacle
    )


def existing_ground(ground: Object | Collection | None) -> Object | Collection | None:
    return ground if isinstance(ground, Collection) or exists(ground) else None


def has_motion(obj: Object) -> bool:
    moving_mesh = has_vertices(obj) and (obj.modifiers or obj.data.shape_keys)
    # A control rig has animation data for its drivers alone.
    data = obj.animation_data
    is_animated = data and (
        has_vertices(obj)
        or data.action
        or any(strip.action for track in data.nla_tracks for strip in track.strips)
    )
    return bool(has_clips(obj) or is_animated or moving_mesh)


def result_of(link: Group) -> Action | Object | None:
    """The action or the object that a link leads to. None if it was deleted."""
    return link.action or (link.object if exists(link.object) else None)


def current_link(obj: Object) -> Group:
    """The link to the character's take: its last result if that is an object, else the playing action."""
    links = list(settings_of(obj).results)
    last = max(links, key=lambda link: link.serial, default=None)
    if last and last.serial and exists(last.object):
        return last
    action = active_action(obj)
    return next((link for link in links if action and link.action == action), None)


def playing_result(obj: Object) -> Action | Object | None:
    """The result that `obj` is, plays or made last. None if there is none."""
    if is_result(obj):
        return obj
    link, action = current_link(obj), active_action(obj)
    if link:
        return result_of(link)
    if action and is_result(action):
        return action
    return next((link.object for link in reversed(settings_of(obj).results) if exists(link.object)), None)


def shown_by(obj: Object, result: Action | Object | None = None) -> Object:
    """The object that shows a result of this character, by default the playing one."""
    result = result or playing_result(obj)
    return result if isinstance(result, Object) else obj
