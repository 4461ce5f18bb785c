"""The Crowd panel's buttons, and Route Round."""

import bpy

from bl_ext.user_default.restride import api
from support import cast, crowds, curves, grounds


def walkers():
    return [obj for obj in bpy.data.collections["Person Crowd"].objects if obj.type == "ARMATURE"]


def test_scatter_take_out_and_route_round(window):
    settings = cast.only(cast.person(), "Walk").restride_crowd
    settings.area, settings.count, settings.frames = grounds.box((-5, -5, -0.1), (5, 5, 0)), 3, 120
    settings.obstacle_collection = grounds.collection(crowds.post(4.8, 4.8))
    yield from window.open_tab(only=["crowd"])
    yield from window.look_at((1, 2, 0), 18, tilt=55)
    yield from window.press("restride.scatter_crowd")
    yield from window.wait_for_jobs()
    assert len(walkers()) == 3

    bpy.context.view_layer.objects.active = hero = walkers()[0]
    with window.override():
        bpy.ops.restride.take_out()
    assert hero not in walkers()

    drawn, [post] = hero.restride.curve, settings.obstacle_collection.objects
    post.location.xy = api.path_points(drawn, 3)[1, :2] - 4.8
    yield from window.open_tab(only=["path"])
    yield from window.wait_until(lambda: hero.animation_data.action.restride_result.unmet, 60)
    yield from window.wait_for_jobs()
    yield from window.press("restride.route_round")
    yield from window.wait_for_jobs()
    assert (hero.restride.curve != drawn, len(hero.animation_data.action.restride_result.unmet)) == (True, 0)


def test_lanes_are_drawn_and_walked_and_the_characters_own_shot_stays(window, shots):
    person = cast.only(cast.person(), "Walk")
    own = curves.poly([(-2, 3), (2, 3)])
    api.follow_path(person, own)
    own.select_set(False)
    yield from window.open_tab(only=["crowd"])
    yield from window.look_at((1.5, 0, 0), 11, tilt=55)
    for lane in ([(-2, 0, 0), (2, 0, 0)], [(2, -1, 0), (-2, -1, 0)]):
        yield from window.press("restride.draw_lane")
        yield from window.drag(*map(window.to_screen, lane))
        yield from window.wait_for_jobs()
    yield from window.press("restride.synthesize_crowd")
    yield from window.wait_for_jobs()
    assert (len(walkers()), person.restride.curve) == (2, own)
    bpy.context.view_layer.objects.active = walkers()[0]
    yield from window.open_tab(only=["shot", "crowd"])
    yield from window.screenshot(shots / "crowd.png")
    assert (yield from window.find_button("restride.take_out"))
