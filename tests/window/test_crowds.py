"""The Crowd panel's buttons, and Route Round."""

import bpy

from bl_ext.user_default.restride import api
from support import cast, crowds, grounds


def rest(window):
    yield from window.settle(4)
    yield from window.wait_until(lambda: not window.window.modal_operators, 60)


def walkers():
    return [obj for obj in bpy.data.collections["Person Crowd"].objects if obj.type == "ARMATURE"]


def test_scatter_take_out_and_route_round(window):
    settings = cast.only(cast.person(), "Walk").restride_crowd
    settings.area, settings.count, settings.frames = grounds.box((-5, -5, -0.1), (5, 5, 0)), 3, 120
    settings.obstacle_collection = grounds.collection(crowds.post(4.8, 4.8))
    yield from window.open_tab(only=["crowd"])
    yield from window.look_at((1, 2, 0), 18, tilt=55)
    yield from window.press("restride.scatter_crowd")
    yield from rest(window)
    assert len(walkers()) == 3

    bpy.context.view_layer.objects.active = hero = walkers()[0]
    with window.override():
        bpy.ops.restride.take_out()
    assert hero not in walkers()

    drawn, [post] = hero.restride.curve, settings.obstacle_collection.objects
    post.location.xy = api.path_points(drawn, 3)[1, :2] - 4.8
    yield from window.open_tab(only=["path"])
    yield from window.wait_until(lambda: hero.animation_data.action.restride_result.unmet, 60)
    yield from rest(window)
    yield from window.press("restride.route_round")
    yield from rest(window)
    assert (hero.restride.curve != drawn, len(hero.animation_data.action.restride_result.unmet)) == (True, 0)
