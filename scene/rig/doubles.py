"""Copies of a rig, for a crowd."""

from typing import Any

from bpy.types import Object

from ..blocks.evaluation import exists, point_at_copies
from ..blocks.playing import lift_layer
from ..clips import ClipSource
from ..notes import store_lock, store_steps
from ..properties.character import settings_of
from ..properties.graph import graph_settings
from ..properties.layers import layers_of, tweak_action
from ..properties.notes import has_notes
from ..properties.rows import store
from ..staging import link, made
from ..storage.graphs import forget_graph
from .structure import moved_meshes


def double_for(obj: Object, curve: Object, sources: list[ClipSource]) -> Object:
    """The copy that walked this curve before or, if there is none, a new one.

    It has copies of all that the rig moves. They share their data, unless clips animate its shape keys.
    """
    faces = {each.keys for source in sources for each in source.companions}

    def has_face(mesh: Any) -> bool:
        return mesh.type == "MESH" and mesh.data.shape_keys in faces

    for each in graph_settings(obj).doubles:
        if (
            each.curve == curve
            and exists(each.object)
            and graph_settings(each.object).original in (obj, None)
        ):
            return each.object
    originals = dict.fromkeys([obj, *filter(exists, obj.children_recursive), *moved_meshes(obj)])
    copies: dict[Object, Any] = {each: made(each.copy()) for each in originals}
    for original, copy in copies.items():
        collections = [
            each for each in original.users_collection if not (each.library or each.override_library)
        ]
        for collection in collections:
            collection.objects.link(copy)
        if not collections:
            link(copy)
        if has_face(original):
            copy.data = made(original.data.copy())
        point_at_copies(copy, copies)
    double = copies[obj]
    double.name = f"{obj.name} on {curve.name}"
    if tweak_action(double):  # those keys are for the character's own footsteps
        lift_layer(double)
        layers_of(double).tweaks = None
    if has_notes(double):  # and so are these
        store_lock(double, 0, {}, None)
        store_steps(double, ())
    settings_of(double).results.clear()
    graph_settings(double).doubles.clear()
    forget_graph(double)
    return double


def note_double(obj: Object, curve: Object, double: Object) -> None:
    entries = graph_settings(obj).doubles
    entry = next((each for each in entries if each.curve == curve), None) or entries.add()
    if entry.object != double:
        entry.curve, entry.object = curve, double
    store(graph_settings(double), original=obj)


def original_of(double: Object) -> Object | None:
    """The character that a crowd's rig is a copy of. A duplicate of either has no part in the crowd."""
    original = graph_settings(double).original
    return (
        original
        if exists(original) and any(each.object == double for each in graph_settings(original).doubles)
        else None
    )
