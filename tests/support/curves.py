"""Curve objects to walk along. Points are (n, 2) on the floor, or (n, 3)."""

import bpy
import numpy as np

from . import evaluated


def poly(points, *, closed=False, name="Poly"):
    return _through_points("POLY", points, closed, name)


def nurbs(points, *, closed=False, name="NURBS"):
    """A cubic with these control points. An open one starts and ends on the first and last."""
    obj = _through_points("NURBS", points, closed, name)
    spline = obj.data.splines[0]
    spline.order_u, spline.use_endpoint_u = min(4, len(points)), not closed
    return obj


def bezier(points, *, closed=False, name="Bezier"):
    """Through the points, with automatic handles."""
    obj, spline = _new("BEZIER", closed, name)
    spline.bezier_points.add(len(points) - 1)
    for point, place in zip(spline.bezier_points, _in_space(points), strict=True):
        point.co = place
    for point in spline.bezier_points:
        point.handle_left_type = point.handle_right_type = "AUTO"
    return obj


def arc_points(length, radius, *, count=200):
    """(count, 3) from the origin along +X, turning left, or right for a negative radius."""
    angle = np.linspace(0, length / radius, count)
    return _in_space(radius * np.column_stack([np.sin(angle), 1 - np.cos(angle)]))


def s_curve_points(length, *, swing=np.pi / 3, count=200):
    """(count, 3) from the origin: one wave about +X, heading up to `swing` radians to either side."""
    heading = swing * np.cos(2 * np.pi * (np.arange(count - 1) + 0.5) / (count - 1))
    steps = length / (count - 1) * np.column_stack([np.cos(heading), np.sin(heading)])
    return _in_space(np.vstack([[0, 0], np.cumsum(steps, axis=0)]))


def arc(length, radius, *, kind=poly, count=200):
    """An object along `arc_points`. `kind` is `poly`, `bezier` or `nurbs`."""
    return kind(arc_points(length, radius, count=count), name="Arc")


def s_curve(length, *, swing=np.pi / 3, kind=poly, count=200):
    """An object along `s_curve_points`."""
    return kind(s_curve_points(length, swing=swing, count=count), name="S-curve")


def dense_points(obj, count=2000):
    """(count, 3), evenly spaced in world space along a one-spline curve as Blender itself evaluates it."""
    corners = evaluated.vertices(obj, [bpy.context.scene.frame_current])[0]
    if obj.data.splines[0].use_cyclic_u:
        corners = np.vstack([corners, corners[:1]])
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))]
    return np.column_stack([np.interp(np.linspace(0, along[-1], count), along, axis) for axis in corners.T])


def length_of(points):
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _new(kind, closed, name):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new(kind)
    spline.use_cyclic_u, spline.resolution_u = closed, 32
    obj = bpy.data.objects.new(name, curve)
    bpy.context.scene.collection.objects.link(obj)
    return obj, spline


def _through_points(kind, points, closed, name):
    obj, spline = _new(kind, closed, name)
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, _in_space(points), strict=True):
        point.co = (*place, 1)
    return obj


def _in_space(points):
    points = np.asarray(points, dtype=float)
    return np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
