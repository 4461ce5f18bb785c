"""Curve objects as splines in the world, and back."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Curve, Modifier, Object
from mathutils import Matrix

from ..core.arrays import Ints
from ..core.errors import RestrideError
from ..core.maths.spline import Spline
from . import session
from .blocks.checksums import influences, is_animated
from .blocks.evaluation import as_shown, describe, get_floats, set_floats, transformed, world_matrix
from .blocks.modified_curves import check_one_line, shown_line
from .staging import link, made

BEZIER_PARTS = ("handle_left", "co", "handle_right")


@dataclass(frozen=True)
class SceneCurve:
    spline: Spline  # in the world
    index: int  # among the object's splines
    groups: Ints  # controls that move together


def check_curve(obj: object) -> None:
    if not isinstance(obj, Object) or session.is_deleted(obj) or obj.type != "CURVE":
        raise RestrideError(f"A path is a Bezier, NURBS or poly curve object, and {describe(obj)} is not.")


def read_path(obj: Object, frame: float | None = None) -> Spline:
    """The line that a curve object shows on `frame`, in the world: after its shape keys and modifiers."""
    check_curve(obj)
    if not is_animated(obj):
        frame = None
    elif frame is None:
        frame = bpy.context.scene.frame_current_final
    return session.reading(("path", obj.session_uid, frame), lambda: _read_path(obj, frame))


def _read_path(obj: Object, frame: float | None) -> Spline:
    influences([obj])  # an edit to any of these drops the reading
    modifiers = [each for each in obj.modifiers if each.show_viewport]
    if not modifiers and (not obj.data.shape_keys or obj.data.is_editmode):
        return _only_spline(obj, obj.data, world_matrix(obj, frame)).spline
    with as_shown(obj, frame) as (shown, depsgraph):
        world = shown.matrix_world.copy()
        if all(map(_moves_control_points, modifiers)) and not obj.data.is_editmode:
            return _only_spline(obj, shown.to_curve(depsgraph, apply_modifiers=True), world).spline
        points, closed = shown_line(obj, shown, frame)
    order = np.arange(len(points) + 1 if closed else len(points)) % len(points)
    knots = np.concatenate([[0.0], np.arange(len(order)), [len(order) - 1.0]])
    return Spline(transformed(world, points), 1, knots, order, np.ones(len(points)))


def _moves_control_points(modifier: Modifier) -> bool:
    """Whether it moves the control points. Others move the points that Blender puts between them."""
    return modifier.type in ("HOOK", "SOFT_BODY", "MESH_DEFORM") or (
        modifier.use_apply_on_spline and modifier.type != "NODES"
    )


def read_controls(obj: Object) -> SceneCurve:
    """The spline that the user edits, before shape keys and modifiers."""
    check_curve(obj)
    return _only_spline(obj, obj.data, world_matrix(obj))


def _only_spline(obj: Object, data: Curve, world: Matrix) -> SceneCurve:
    found = []
    for index, each in enumerate(data.splines):
        if max(len(each.bezier_points), len(each.points)) < 2:
            continue
        spline = _bezier(each) if each.type == "BEZIER" else _nurbs(each)
        controls = spline.controls * ([1, 1, 0] if data.dimensions == "2D" else 1)
        if not np.isfinite(controls).all():
            raise RestrideError(f"Curve '{obj.name}' has a point that is not a number. Delete that point.")
        if np.ptp(controls, axis=0).any():
            groups = np.arange(len(controls)) // (3 if each.type == "BEZIER" else 1)
            found.append(SceneCurve(replace(spline, controls=transformed(world, controls)), index, groups))
    check_one_line(obj, len(found))
    return found[0]


def _bezier(spline: bpy.types.Spline) -> Spline:
    parts = [get_floats(spline.bezier_points, part, 3) for part in BEZIER_PARTS]
    controls, count = np.hstack(parts, dtype=float).reshape(-1, 3), len(spline.bezier_points)
    spans = count if spline.use_cyclic_u else count - 1
    knots = np.concatenate([[0.0], np.repeat(np.arange(spans + 1.0), 3), [spans]])
    return Spline(controls, 3, knots, np.arange(1, 3 * spans + 2) % len(controls), np.ones(len(controls)))


def _nurbs(spline: bpy.types.Spline) -> Spline:
    """A NURBS or poly spline. The knots follow Blender's own, for its Endpoint and Bezier options."""
    points = get_floats(spline.points, "co", 4).astype(float)
    count, cyclic, poly = len(points), spline.use_cyclic_u, spline.type == "POLY"
    degree = 1 if poly else min(spline.order_u, count) - 1
    clamped, bezier = spline.use_endpoint_u and not poly, spline.use_bezier_u and not poly
    # How many times each whole number is a knot.
    multiplicities = np.full(count + 2 * degree + 2, degree if bezier else 1)
    if not clamped:
        multiplicities[0] = min(2, multiplicities[0])
    elif cyclic:
        multiplicities[:2] = 1, degree
    else:
        multiplicities[0] = degree + 1
    numbers = np.repeat(np.arange(len(multiplicities), dtype=float), multiplicities)
    if cyclic:  # the gaps between knots come round again with the points
        gaps = np.diff(numbers[: count + 1])
        knots = np.concatenate([[0], np.cumsum(np.resize(gaps, count + 2 * degree))])
    else:
        knots = numbers[: count + degree + 1]
        if clamped:
            knots[count:] = knots[count - 1] + 1
    weights = np.ones(count) if poly else np.maximum(points[:, 3], 1e-9)
    return Spline(points[:, :3], degree, knots, np.arange(len(knots) - degree - 1) % count, weights)


def move_controls(obj: Object, curve: SceneCurve, spline: Spline) -> None:
    """Give the object's spline the control points of `spline`, which has the same layout as `curve`'s."""
    inverse = np.linalg.pinv(np.array(world_matrix(obj)))
    local = transformed(inverse, spline.controls)
    target = obj.data.splines[curve.index]
    if target.type == "BEZIER":
        for offset, part in enumerate(BEZIER_PARTS):
            set_floats(target.bezier_points, part, local[offset::3])
    else:
        weights = get_floats(target.points, "co", 4)[:, 3]
        set_floats(target.points, "co", np.column_stack([local, weights]))
    obj.data.update_tag()


def new_curve(name: str, spline: Spline) -> Object:
    """A curve object, with its origin at its start, for a uniform cubic: a plain NURBS of order four."""
    data = made(bpy.data.curves.new(name, "CURVE"))
    data.dimensions = "3D"
    start = spline.at(np.zeros(1))[0].astype(np.float32)
    target = data.splines.new("NURBS")
    target.points.add(len(spline.controls) - 1)
    set_floats(target.points, "co", np.column_stack([spline.controls - start, np.ones(len(spline.controls))]))
    target.order_u = 4
    obj = made(bpy.data.objects.new(name, data))
    obj.matrix_world.translation = obj.location = start.tolist()
    link(obj)
    return obj
