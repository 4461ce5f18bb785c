"""An armature's anatomy in its settings. Each field shows what was detected, until the user takes it over."""

from bpy.types import Object

from ...core.bodies.skeleton.anatomy.detection import Overrides
from ...core.bodies.skeleton.body import Skeleton
from ...core.bodies.skeleton.diagram import diagram_of
from ..diagram import store_diagram
from ..properties.character import CHOSEN_BONES, settings_of
from ..properties.graph import graph_settings
from ..properties.rows import lines_of, rows, set_rows, store, values_of


def overrides_of(obj: Object) -> Overrides:
    settings = settings_of(obj)
    return Overrides(
        hips=settings.hips if settings.use_hips else None,
        legs=tuple(values_of(settings.legs, "top", "toe")) if settings.use_legs else None,
        size=settings.size if settings.use_size else None,
        facing=settings.facing,
        ignored=tuple(filter(None, lines_of(graph_settings(obj).ignored))),
        chest=settings.chest if settings.use_chest else None,
        head=settings.head if settings.use_head else None,
        hands=tuple(row.bone for row in rows(settings.hands) if row.bone) if settings.use_hands else None,
        tail=settings.tail if settings.use_tail else None,
    )


def store_anatomy(obj: Object, body: Skeleton) -> None:
    """Let the fields show the body's overrides and, where it has none, what was detected."""
    settings, names, parts, overrides = settings_of(obj), body.rig.names, body.parts, body.overrides
    stated = overrides_of(obj)
    tail = parts.tail[-1] if parts.tail else None
    for field, bone in zip(CHOSEN_BONES, (body.anatomy.hips, parts.spine[-1], parts.head, tail), strict=True):
        own, found = getattr(overrides, field), "" if bone is None else names[bone]
        store(settings, **{f"use_{field}": own is not None, field: found if own is None else own})

    # Rows that the user has written stay as they are, also one that is still empty.
    if overrides.legs is None or overrides.legs != stated.legs:
        found_legs = [(names[leg.chain[0]], names[leg.toe]) for leg in body.anatomy.legs]
        legs = found_legs if overrides.legs is None else overrides.legs
        set_rows(settings.legs, ({"top": top, "toe": toe} for top, toe in legs))
    if overrides.hands is None or overrides.hands != stated.hands:
        hands = [names[arm.bones[-1]] for arm in parts.arms] if overrides.hands is None else overrides.hands
        set_rows(settings.hands, ({"bone": hand} for hand in hands))
    store(settings, use_legs=overrides.legs is not None, use_hands=overrides.hands is not None)
    store_diagram(obj, diagram_of(body))
