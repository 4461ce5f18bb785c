"""Which character and which result the user means. Light enough for every redraw."""

from typing import Any

from bpy.types import Collection, Context, Object

from .settings import playing_result, record_of, settings_of

live_refusals: dict[int, str] = {}  # by a character's session id: why its result is not following just now


def owner_of(obj: Object, everyone: Any) -> Object | None:
    if obj.type == "CURVE":
        return next((each for each in everyone if settings_of(each).curve == obj), None)
    if obj.type == "MESH" and not settings_of(obj).clips:
        if record_of(obj).format:
            makers = (
                each for each in everyone if any(link.object == obj for link in settings_of(each).results)
            )
            return next(makers, obj)
        held = obj.parent if obj.parent and obj.parent.type == "ARMATURE" else None
        return obj.find_armature() or held or obj
    return obj if obj.type in ("ARMATURE", "MESH") else None


def characters(context: Context) -> list[Object]:
    """Those in the scene that have clips.

    Asking first keeps settings from being made on every other object.
    """
    return [
        obj for obj in context.scene.objects if obj.is_property_set("restride") and settings_of(obj).clips
    ]


def active_character(context: Context) -> Object | None:
    """The active object, or the character that it is the skin, the curve or a result of; else a selected
    one.
    """
    objects = context.view_layer.objects
    if objects.active and objects.active.type == "ARMATURE":
        return objects.active
    everyone = characters(context)
    owners = (owner_of(obj, everyone) for obj in (objects.active, *objects.selected) if obj)
    return next((owner for owner in owners if owner), everyone[0] if len(everyone) == 1 else None)


def chosen_curve(context: Context, obj: Object) -> Object | None:
    """The character's curve, unless it was deleted; else the selected one."""
    own = settings_of(obj).curve
    if own and own.users_collection:
        return own
    return next((each for each in context.view_layer.objects.selected if each.type == "CURVE"), None)


def ground_of(obj: Object) -> Object | Collection | None:
    """The character's ground, unless it was deleted."""
    settings = settings_of(obj)
    ground = settings.ground_collection if settings.use_ground_collection else settings.ground
    return None if isinstance(ground, Object) and not ground.users_collection else ground


def has_motion(obj: Object) -> bool:
    moving_mesh = obj.type == "MESH" and (obj.modifiers or obj.data.shape_keys)
    return bool(settings_of(obj).clips or obj.animation_data or moving_mesh)


def live_result(obj: Object) -> Any:
    """The result that should follow edits to the character's curve, if there is one."""
    settings, result = settings_of(obj), playing_result(obj)
    following = result and record_of(result).request and not record_of(result).kept
    return (
        result if following and settings.live and settings.curve and settings.curve.users_collection else None
    )


def watched_objects(obj: Object) -> set[Object]:
    """What a character's live result depends on."""
    settings, ground = settings_of(obj), ground_of(obj)
    scenery = ground.all_objects if isinstance(ground, Collection) else [ground]
    return {obj, settings.curve, *scenery, *(hold.target for hold in settings.holds)} - {None}
