"""Copies of a character, for a crowd."""

from typing import Any

import bpy
from bpy.types import Object

from ..settings import settings_of
from ..staging import link
from .settings import graph_settings
from .storage import forget_graph


def find_double(obj: Object, curve: Object) -> Object | None:
    """The copy that walked this curve before, unless it was deleted."""
    entries = (each for each in graph_settings(obj).doubles if each.curve == curve and each.object)
    return next((each.object for each in entries if each.object.users_collection), None)


def make_double(obj: Object, name: str) -> Object:
    """The object and all that it moves, copied, sharing their data. The graph stays with the original."""
    skins = [
        each for each in bpy.context.scene.objects if each.type == "MESH" and each.find_armature() == obj
    ]
    copies = {each: each.copy() for each in dict.fromkeys([obj, *obj.children_recursive, *skins])}
    for original, copy in copies.items():
        for collection in original.users_collection:
            if not (collection.library or collection.override_library):
                collection.objects.link(copy)
        if not copy.users_collection:
            link(copy)
        _retarget(copy, copies)
    double = copies[obj]
    double.name = name
    settings_of(double).results.clear()
    graph_settings(double).doubles.clear()
    forget_graph(double)
    return double


def note_double(obj: Object, curve: Object, double: Object) -> None:
    entries = graph_settings(obj).doubles
    entry = next((each for each in entries if each.curve == curve), None) or entries.add()
    entry.curve, entry.object = curve, double


def _retarget(copy: Object, copies: dict[Object, Object]) -> None:
    """Whatever pointed at an original points at its copy."""
    if copy.parent in copies:
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.matrix_parent_inverse = inverse
    constraints = [
        *copy.constraints,
        *(each for bone in (copy.pose.bones if copy.pose else ()) for each in bone.constraints),
    ]
    drivers = copy.animation_data.drivers if copy.animation_data else ()
    users: list[Any] = [
        *copy.modifiers,
        *constraints,
        *(target for each in constraints for target in getattr(each, "targets", ())),
        *(target for curve in drivers for variable in curve.driver.variables for target in variable.targets),
    ]
    for user in users:
        for name in ("object", "target", "pole_target", "id"):
            if isinstance(value := getattr(user, name, None), Object) and value in copies:
                setattr(user, name, copies[value])
