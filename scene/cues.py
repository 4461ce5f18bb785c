"""A shot's cues, each anchored to a place on the character's curve.

A row keeps the share at which it was put, and the point that this was. Its share now is worked out from
the curve whenever it is read, so editing the curve writes nothing, and undo has nothing to put right.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.errors import RestrideError
from ..core.maths.anchors import Anchor, DrawnLine
from . import session
from .blocks.checksums import is_animated
from .blocks.evaluation import exists, transformed, world_matrix
from .curves import read_path
from .properties.character import settings_of
from .properties.graph import cue_rows, graph_settings, travels
from .properties.rows import Group, Groups, rows, set_rows, store

Facing = tuple[float, Object | tuple[float, ...]]  # a stop's share, and what it faces


def drawn_line(curve: Object) -> DrawnLine:
    """In the world, on the current frame."""

    def read() -> DrawnLine:
        spline = read_path(curve)
        return DrawnLine(spline.sampled(), len(spline.controls))

    return read() if is_animated(curve) else session.reading(("line", curve.session_uid), read)


def _still_line(curve: Object | None) -> DrawnLine | None:
    """None for a curve that has no places: one that is animated, broken or missing."""
    with suppress(RestrideError):
        if curve and not is_animated(curve):
            return drawn_line(curve)
    return None


def _anchor_of(row: Group, curve: Object) -> Anchor:
    point = transformed(world_matrix(curve), np.array([row.point]))[0]
    return Anchor(row.share, point, row.parameter, row.controls)


def share_of(row: Group, curve: Object | None) -> float:
    """Where a cue is now, as a share of the curve's length, in single precision."""
    is_anchored = row.controls and curve == graph_settings(row.id_data).anchored_on
    line = _still_line(curve) if is_anchored else None
    return float(np.float32(line.find(_anchor_of(row, curve))) if line else row.share)


def anchor(row: Group) -> None:
    """Tie a cue to the place that its share is at now."""
    settings = graph_settings(row.id_data)
    if not settings.anchored_on and settings_of(row.id_data).curve:
        settings.anchored_on = settings_of(row.id_data).curve
    if line := _still_line(settings.anchored_on):
        _, point, row.parameter, row.controls = line.anchor(row.share)
        row.point = transformed(np.linalg.pinv(np.array(world_matrix(settings.anchored_on))), point[None])[0]
    else:
        store(row, controls=0)


def carry_cues(obj: Object) -> None:
    """Move the cues onto the character's curve, each to where that passes the cue's old place.

    Cues with no anchor, such as those of format 1, get one at their shares.
    """
    settings, curve = graph_settings(obj), settings_of(obj).curve
    if curve is None:  # they wait on the old one
        return
    old, cues = settings.anchored_on, cue_rows(obj)
    if old == curve:
        for row in (row for row in cues if not row.controls):
            anchor(row)
        return
    shares = [share_of(row, old) for row in cues]
    before, after = _still_line(old), _still_line(curve)
    if before and after and settings.use_curve:
        found = [after.find(before.anchor(share)._replace(controls=0)) for share in shares]
        # A cue that overtook another would change the story, and markers could no longer be met.
        ranks = np.argsort(np.argsort(shares, kind="stable"))
        shares = np.sort(found)[ranks].tolist()
    settings.anchored_on = curve
    for row, share in zip(cues, shares, strict=True):
        row.share = share


def placed_values(items: Groups, curve: Object | None, *names: str) -> list[tuple[Any, ...]]:
    """For each cue of a list: its share now, and these properties."""
    return [(share_of(row, curve), *(getattr(row, name) for name in names)) for row in rows(items)]


def set_cues(items: Groups, wanted: Iterable[Mapping[str, object]]) -> None:
    """`set_rows`, with each cue anchored at its share of the curve as that is now."""
    set_rows(items, wanted)
    for row in rows(items):
        anchor(row)


def facing_of(row: Group) -> Object | tuple[float, ...] | None:
    """The object or the point that a stop faces, if the user has chosen one."""
    if exists(row.target):
        target: Object = row.target
        return target
    return tuple(row.facing_point) if row.use_facing_point else None


def listed_facings(obj: Object, curve: Object | None) -> list[Facing]:
    """What each stop faces. One that the user has turned into a gait keeps its facing, and is left out."""
    faced = ((row, facing_of(row)) for row in rows(graph_settings(obj).stretches) if not travels(row))
    return [(share_of(row, curve), target) for row, target in faced if target]


def list_facings(obj: Object, curve: Object, facings: Iterable[Facing], reach: float) -> None:
    """Give each facing to its nearest stop within `reach` along the curve, and take it from the others."""
    stretches = rows(graph_settings(obj).stretches)
    stops = [row for row in stretches if row.behaviour.strip().lower() not in ("", "walk", "run")]
    for row in stops:
        store(row, target=None, use_facing_point=False)
    for share, target in facings if stops else ():
        row = stops[int(np.argmin([abs(share_of(each, curve) - share) for each in stops]))]
        if abs(share_of(row, curve) - share) * drawn_line(curve).length >= reach:
            continue  # the result names it as unmet
        row.is_gesture |= travels(row)  # the graph that knows it may not be stored yet
        if isinstance(target, Object):
            row.target = target
        else:
            row.use_facing_point, row.facing_point = True, target
