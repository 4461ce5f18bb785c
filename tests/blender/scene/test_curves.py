"""Curves as Restride reads them, against Blender's own evaluation."""

import itertools

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated

POINTS = [
    (0, 0, 0),
    (2, 1, 0),
    (4, -1, 0.3),
    (6, 2, 0),
    (5, 5, 0.2),
    (2, 6, 0),
    (0, 4, 0),
    (-2, 5, 0),
    (-3, 2, 0),
]


def assert_same_as_blender(obj):
    obj.data.splines[0].resolution_u = 200
    obj.location, obj.rotation_euler, obj.scale = (3, -2, 1), (0.1, 0, 2), (2, -0.5, 1)
    bpy.context.view_layer.update()
    ours, theirs = api.path_points(obj, 20_000), curves.dense_points(obj, 20_000)
    assert KDTree(ours).query(theirs)[0].max() < 0.02
    assert KDTree(theirs).query(ours)[0].max() < 0.02
    assert np.linalg.norm(ours[0] - theirs[0]) < 1e-3


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("kind", [curves.poly, curves.bezier])
def test_poly_and_bezier(kind, closed):
    assert_same_as_blender(kind(POINTS, closed=closed))


@pytest.mark.parametrize(
    ("closed", "endpoint", "bezier", "order"),
    list(itertools.product([False, True], [False, True], [False, True], [2, 3, 4])),
)
def test_nurbs(closed, endpoint, bezier, order):
    obj = curves.nurbs(POINTS[: 6 if closed else 7 + (bezier and not endpoint) * 2], closed=closed)
    spline = obj.data.splines[0]
    spline.order_u, spline.use_endpoint_u, spline.use_bezier_u = order, endpoint, bezier
    spline.points[2].co.w = 2.5
    assert_same_as_blender(obj)


def test_a_hook_bends_the_path_and_a_bevel_does_not():
    obj, handle = curves.nurbs(POINTS), bpy.data.objects.new("Handle", None)
    bpy.context.scene.collection.objects.link(handle)
    hook = obj.modifiers.new("Hook", "HOOK")
    hook.object, hook.use_apply_on_spline = handle, True
    hook.vertex_indices_set([3])
    handle.location = (2, 2, 0)
    assert_same_as_blender(obj)
    plain = api.path_points(obj, 50)
    obj.data.bevel_depth = 0.5
    assert api.path_points(obj, 50) == pytest.approx(plain)


@pytest.mark.parametrize("kind", [curves.poly, curves.bezier, curves.nurbs])
def test_dragging_moves_that_point_and_not_the_far_end(kind):
    obj = kind(POINTS)
    obj.scale, obj.rotation_euler.z = (2, 2, 2), 1
    bpy.context.view_layer.update()
    before = api.path_points(obj, 11)
    api.drag_path(obj, 0.3, (0.5, -0.25))
    moved = api.path_points(obj, 11) - before
    assert moved[3] == pytest.approx([0.5, -0.25, 0], abs=1e-4)
    assert moved[-1] == pytest.approx(0, abs=1e-4)


def test_a_shaky_stroke_becomes_a_smooth_curve():
    true = curves.s_curve_points(12, count=300)
    curve = api.draw_path(
        cast.person(), true + np.random.default_rng(0).normal(0, 0.01, true.shape) * [1, 1, 0]
    )
    assert len(curve.data.splines[0].points) < 12
    assert KDTree(true).query(evaluated.vertices(curve, [1])[0])[0].max() < 0.1
