"""A character's stored diagram, and where its points are in the present pose. Light enough for a redraw."""

import json
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..core.arrays import Floats
from ..core.diagram import Diagram, Point, Stroke
from .kinds import has_bones
from .properties.character import CHOSEN_BONES, settings_of
from .properties.rows import Group, store, values_of

DIGITS = 4  # significant ones, of each stored place


def _corrections(settings: Group) -> str:
    """What the user has said about the body."""
    said = [getattr(settings, f"use_{name}") and getattr(settings, name) for name in CHOSEN_BONES]
    legs = settings.use_legs and values_of(settings.legs, "top", "toe")
    hands = settings.use_hands and values_of(settings.hands, "bone")
    return json.dumps([said, legs, hands, settings.facing])


def store_diagram(obj: Object, diagram: Diagram) -> None:
    def rounded(points: list[Point]) -> list[object]:
        return [[anchor, *(float(f"{each:.{DIGITS}g}") for each in place)] for anchor, *place in points]

    strokes = [[stroke.part, rounded(stroke.points), stroke.foot] for stroke in diagram.strokes]
    settings = settings_of(obj)
    store(settings, diagram=json.dumps([strokes, rounded(diagram.tips)]), diagram_of=_corrections(settings))


@lru_cache(maxsize=4)
def _parsed(text: str) -> Diagram:
    strokes, tips = json.loads(text or "[[], []]")
    return Diagram([Stroke(*each) for each in strokes], tips)


def stored_diagram(obj: Object) -> Diagram:
    """Empty until the body has been detected."""
    return _parsed(settings_of(obj).diagram)


def is_out_of_date(obj: Object) -> bool:
    """Whether a field has been edited, or one of its bones renamed, since the diagram was stored."""
    settings = settings_of(obj)
    lost = has_bones(obj) and any(str(name) not in obj.pose.bones for name, *_ in stored_diagram(obj).tips)
    return bool(lost or settings.diagram_of != _corrections(settings))


def places_of(obj: Object, points: list[Point]) -> Floats:
    """(points, 3) in the world, on an armature or a mesh. Empty if it lacks a bone or a vertex of theirs."""
    shown = obj.evaluated_get(bpy.context.view_layer.depsgraph)
    try:
        if has_bones(obj):
            local = [shown.pose.bones[bone].matrix @ Vector(place) for bone, *place in points]
        else:
            local = [shown.data.vertices[vertex].co for vertex, *_ in points]
    except LookupError:
        local = []
    return np.array([shown.matrix_world @ place for place in local]).reshape(-1, 3)


def bone_lines(obj: Object) -> dict[str, Floats]:
    """By name: the (2, 3) ends in the world of each bone that can be chosen as a part."""
    tips = [tip for tip in stored_diagram(obj).tips if str(tip[0]) in obj.pose.bones]
    ends = places_of(obj, [point for tip in tips for point in ((tip[0], 0, 0, 0), tip)])
    return {str(tip[0]): line for tip, line in zip(tips, ends.reshape(-1, 2, 3), strict=False)}
