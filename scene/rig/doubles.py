"""Copies of a rig, for a crowd."""

from dataclasses import replace
from typing import Any

from bpy.types import Action, Object

from ..blocks import compat
from ..blocks.evaluation import exists, point_at_copies
from ..blocks.keys import claim_channels, edit_of, written_addresses
from ..blocks.playing import lift_layer
from ..clips import ClipSource
from ..notes import forget_notes
from ..properties.character import settings_of
from ..properties.graph import graph_settings
from ..properties.layers import layers_of, tweak_action
from ..properties.rows import store
from ..staging import link, made
from ..storage.graphs import copy_graph, forget_graph
from .baking import hang_from
from .channels import Standing
from .placing import ancestors
from .structure import moved_meshes, rest_offset

COPY = "restride_copy"  # marks the objects that were made for a walker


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
        link(copy)
        copy[COPY] = True
        if has_face(original):
            copy.data = made(original.data.copy())
        point_at_copies(copy, copies)
        if obj not in ancestors(original) and original not in ancestors(obj):  # it must take the rig's size
            hang_from(copy, copies[obj], rest_offset(obj, original))
    double = copies[obj]
    double.name = f"{obj.name} on {curve.name}"
    if tweak_action(double):  # those keys are for the character's own footsteps
        lift_layer(double)
        layers_of(double).tweaks = None
    forget_notes(double)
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


def at_scale(standing: Standing, factor: float) -> Standing:
    """For a result that keys the object's scale, so that the copy itself need not change with its size."""
    scale = tuple(factor * each for each in standing.values["scale"])
    return replace(
        standing, values=standing.values | {"scale": scale}, animated=standing.animated | {"scale"}
    )


def release_double(obj: Object, double: Object, result: Action | Object, factor: float) -> None:
    """The copy leaves its crowd. Its size goes from its result's keys to its delta scale, for its clips."""
    entries = graph_settings(obj).doubles
    for index in reversed([index for index, each in enumerate(entries) if each.object == double]):
        entries.remove(index)
    store(graph_settings(double), original=None)
    copy_graph(obj, double)
    if factor == 1:
        return
    double.delta_scale = factor * double.delta_scale
    if isinstance(result, Action):
        is_untouched, addresses = not edit_of(result), written_addresses(result)
        for curve in (each for each in compat.fcurves(result) if each.data_path == "scale"):
            for key in curve.keyframe_points:
                key.co.y /= factor
            curve.update()
        if is_untouched:
            claim_channels(result, addresses)
