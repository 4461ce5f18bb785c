"""Crowds and obstacles in Blender, on the sample characters."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.jobs import casting, graph
from bl_ext.user_default.restride.operators.shown_cues import cues_of
from bl_ext.user_default.restride.scene.crowds import report_on
from bl_ext.user_default.restride.scene.obstacles import set_obstacles
from bl_ext.user_default.restride.scene.selection import active_character
from support import cast, crowds, curves, evaluated, graphs, grounds, weight
from support.snapshot import unchanged


@pytest.fixture(autouse=True)
def _remembered_builds(monkeypatch):
    monkeypatch.setattr(graph, "build", graphs.remembered_build)


@pytest.fixture
def person():
    return cast.only(cast.person(), "Walk")


def line(y=0, length=5):
    return curves.poly([(0, y), (length, y)])


def skin(result, frames=None):
    shown = result.object.children[0] if result.object.type == "ARMATURE" else result.object
    return evaluated.vertices(shown, frames or evaluated.frames_of(result)[::10])


def test_a_street_is_clear_and_shares_its_meshes_and_follows_edits(person):
    hero = api.follow_path(person, curves.poly([(3, -3), (3, 4)]))
    lanes = [curves.poly([(0, 0), (6, 0)]), curves.poly([(6, 0.1), (0, 0.1)]), line(2, 6)]
    post, meshes = crowds.post(4.5, 2), len(bpy.data.meshes)
    results = api.synthesize_crowd(person, lanes, obstacles=post)
    seen = crowds.watch([*results, hero])
    assert (seen.closest > 0.5, seen.closest_to([(4.5, 2)]) > 0.45) == (True, True)
    assert (seen.grips.max() < 0.2, seen.slides.max() < 0.02) == (True, True)
    assert seen.speeds[:3].std() > 0.05 * seen.speeds.mean()
    collection = bpy.data.collections["Person Crowd"]
    assert set(collection.objects) == {
        part for each in results for part in (each.object, *each.object.children)
    }
    assert (len(bpy.data.meshes), report_on(collection)) == (meshes, (3, [], []))

    post.location.y = 0.6
    assert crowds.watch([api.update_live(results[2].object)]).closest_to([(4.5, 2.6)]) > 0.45
    assert api.update_live(results[2].object) is None
    hero = api.follow_path(person, curves.poly([(6, 2), (0, 2), (0, 4)]))
    assert report_on(collection).changed == ["Walk on Path"]
    results[0].object.animation_data.action.restride_result.kept = True
    again = api.update_crowd(collection)
    assert [each.object for each in again] == [each.object for each in results[1:]]
    assert crowds.watch([*again, hero]).closest > 0.5
    assert report_on(collection).changed == []


def test_a_cast_is_shared_out_by_weight_and_who_is_recast_goes(person):
    dog, lanes = cast.only(cast.dog(), "Walk"), [line(2 * y, 2) for y in range(4)]
    results = api.synthesize_crowd([person, dog], lanes, weights=[1, 3])
    assert sorted(each.object.data.name for each in results) == [dog.data.name] * 3 + [person.data.name]
    kept = next(each.object for each in results if each.object.data == dog.data)
    kept.name = "Rex"
    api.synthesize_crowd([person, dog], lanes, weights=[1, 0])
    rigs = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj.data == dog.data]
    assert (set(rigs), len(bpy.data.collections)) == ({dog, kept}, 1)


@pytest.mark.parametrize("mesh", [False, True])
def test_a_walker_of_another_size_stands_on_its_ground_and_can_be_taken_out(person, mesh):
    obj, lane = cast.only(cast.capture(), "Walk") if mesh else person, line(length=3)
    ground, height = (
        grounds.box((-5, -5, 0), (9, 5, 2)),
        np.ptp(evaluated.vertices(person.children[0], [1])[..., 2]),
    )
    if not mesh:
        person.children[0].parent = None
    [result] = api.synthesize_crowd(obj, [lane], size=1.5, pace=0.9, ground=ground)
    before = skin(result)
    assert np.ptp(before[0, :, 2]) == pytest.approx(1.5 * height, rel=0.03)
    assert before[..., 2].min(axis=1) == pytest.approx(2, abs=0.03)
    assert skin(result, [result.frame_end])[0].mean(axis=0)[:2] == pytest.approx((3, 0), abs=0.25)
    assert (result.quality.slide < 0.02, result.warnings) == (True, ())

    lane.location.y = 1
    api.update_live(obj if mesh else result.object, dragging=True)
    assert skin(result, [1])[0].mean(axis=0) - before[0].mean(axis=0) == pytest.approx((0, 1, 0), abs=0.1)
    lane.location.y = 0
    api.update_live(obj if mesh else result.object)
    own = api.take_out(result.object)
    assert not bpy.data.collections[f"{obj.name} Crowd"].objects
    assert api.update_live(own) is None
    assert np.abs(skin(result) - before).max() < 1e-4
    own.restride.curve.location.y += 1
    moved = api.update_live(own)
    assert (moved.object, moved.frame_end) == (result.object, pytest.approx(result.frame_end, abs=3))
    after = skin(moved, [1])[0]
    assert (np.ptp(after[:, 2]), after[:, 1].mean()) == pytest.approx((1.5 * height, 1), abs=0.1)


def test_a_walker_comes_to_a_stand_when_it_arrives_also_once_it_is_taken_out():
    person, lanes = cast.only(cast.person(), "Idle", "Walk"), [line(0, 2), line(2, 5)]
    early, late = api.synthesize_crowd(person, lanes)
    assert early.frame_end < late.frame_end - 30
    assert [each.sources[-1].clip for each in (early, late)] == ["Idle", "Idle"]
    assert crowds.watch([early, late]).end_misses(lanes).max() < 0.1
    own = api.take_out(early.object)
    own.restride.curve.location.y -= 1
    assert api.update_live(own).sources[-1].clip == "Idle"


def with_a_tail(person):
    """Gives the names of four new bones, half a metre apart. Each has a vertex, or it would not count."""
    bpy.ops.object.mode_set(mode="EDIT")
    bones, mesh = person.data.edit_bones, person.children[0]
    behind = Vector((0, 0.5 * np.sign(bones["foot.L"].head.y - bones["foot.L"].tail.y), 0))
    names, parent = [f"tail.{index}" for index in range(4)], bones["hips"]
    for name in names:
        bone = bones.new(name)
        bone.parent, bone.head, bone.tail = parent, parent.head + behind, parent.head + 2 * behind
        mesh.data.vertices.add(1)
        mesh.data.vertices[-1].co, parent = bone.head, bone
        mesh.vertex_groups.new(name=name).add([len(mesh.data.vertices) - 1], 1, "REPLACE")
    bpy.ops.object.mode_set(mode="OBJECT")
    return names


def test_walkers_keep_clear_of_a_long_tail(person):
    names, lanes = with_a_tail(person), [line(length=6), curves.poly([(3, -4.5), (3, 3)])]
    first, second = api.synthesize_crowd(person, lanes, pace=1)
    frames = evaluated.frames_of(first)[::3]
    tail = evaluated.heads(first.object, frames, names)
    assert np.linalg.norm(tail - evaluated.heads(second.object, frames, ["hips"]), axis=2).min() > 0.4


def test_markers_move_with_a_walkers_start_and_with_the_crowds(person):
    lanes = [line()]
    [result] = api.synthesize_crowd(person, lanes, markers=[(1, 120)])
    result.object.restride.start_frame = 41
    assert (result.frame_end, api.update_live(result.object).frame_end) == (120, 160)
    person.restride.start_frame = 11
    [again] = api.synthesize_crowd(person, lanes, markers=[(1, 130)])
    assert (again.frame_start, again.frame_end) == (51, 170)


def test_a_scattered_crowd_keeps_to_its_area_and_is_replaced(person):
    area, post = grounds.box((0, 0, 0), (7, 7, 1)), crowds.post(3.5, 3.5, 1)
    results = api.scatter_crowd(person, area, 4, frames=120, obstacles=post)
    assert {(each.frame_start, each.frame_end) for each in results} == {(1, 120)}
    seen = crowds.watch(results)
    assert (seen.closest > 0.5, seen.closest_to([(3.5, 3.5)]) > 1.3, seen.speeds.min() > 0.6) == (True,) * 3
    assert (np.abs(seen.hips[..., :2] - 3.5).max() < 3.35, seen.toes[..., 2].min() > 0.97) == (True, True)
    counts = len(bpy.data.objects), len(bpy.data.actions), len(bpy.data.curves)
    api.drag_path(results[0].object.restride.curve, 1, (0.1, 0))
    kept, others = results[0].object, api.scatter_crowd(person, area, 3, frames=120, seed=1, obstacles=post)
    assert (len(bpy.data.objects), len(bpy.data.actions), len(bpy.data.curves)) == counts
    assert kept.users_collection == others[0].object.users_collection
    assert np.abs(crowds.watch(others).hips[0] - seen.hips[0, :3]).max() > 1


def test_a_large_crowd_has_fewer_keys_and_waits_to_be_planned_again(person, monkeypatch):
    def keys_and_joints():
        [result] = api.synthesize_crowd(person, lanes)
        keys = sum(map(len, cast.key_values(result.object.animation_data.action).values()))
        return keys, evaluated.heads(result.object, evaluated.frames_of(result), ["foot.L", "hand.L"])

    lanes = [line()]
    keys, joints = keys_and_joints()
    monkeypatch.setattr(casting, "MANY", 0)
    fewer, thinned = keys_and_joints()
    assert fewer < 0.5 * keys
    assert (np.abs(thinned - joints).max(axis=(0, 2)) < (0.002, 0.01)).all()
    lanes[0].location.y, collection = 3, bpy.data.collections["Person Crowd"]
    assert api.update_live(collection.objects["Person on Poly"]) is None
    assert skin(api.update_crowd(collection)[0], [1])[..., 1].mean() == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("source", ["ONE", "ALL"])
def test_a_path_into_an_obstacle_is_marked_and_routed_round_on_a_new_curve(source):
    person, curve = cast.only(cast.person(), "Idle", "Walk"), line(length=9)
    person.restride_crowd.obstacle_collection = grounds.collection(grounds.box((2, -1.5, 0), (3, 2, 1)))
    result = (
        api.synthesize(person, curve, behaviours=[(0.8, "idle", 1)])
        if source == "ALL"
        else api.follow_path(person, curve)
    )
    assert {cue.kind for cue in result.unmet} == {"OBSTACLE"}
    assert result.unmet[0].place[0] == pytest.approx(2, abs=0.3)
    assert result.unmet[0].message in result.warnings
    drawn, routed = curves.dense_points(curve), api.route_round(person)
    assert (routed.unmet, api.update_live(person)) == ((), None)
    assert (person.restride.curve != curve, np.array_equal(curves.dense_points(curve), drawn)) == (True, True)
    hips = crowds.watch([routed]).own(0)
    assert hips[:, 1].min() == pytest.approx(-2, abs=0.2)
    if source == "ALL":
        assert hips[np.abs(weight.velocity(hips)).argmin(), :2] == pytest.approx((7.2, 0), abs=0.2)
    with unchanged(), pytest.raises(api.RestrideError, match="Nothing is in the way"):
        api.route_round(person)


def test_a_collision_that_cannot_be_avoided_is_listed(person):
    [result] = api.synthesize_crowd(
        person, [line(length=3)], obstacles=grounds.box((1.5, -90, 0), (1.6, 90, 2))
    )
    [mark] = report_on(bpy.data.collections["Person Crowd"]).marks
    assert (mark.walker, mark.message) == (result.object.name, result.warnings[0])
    assert evaluated.heads(result.object, [mark.frame], ["hips"])[0, 0, 0] == pytest.approx(1.55, abs=0.15)
    bpy.data.objects.remove(result.object.restride.curve)
    with pytest.raises(api.RestrideError, match="its curve or its character is gone"):
        api.update_crowd(bpy.data.collections["Person Crowd"])


def test_bad_requests_are_refused_and_change_nothing(person):
    lanes, tile = [line()], grounds.box((0, 0, -1), (1, 1, 0))
    refused = {
        "needs a character": lambda: api.synthesize_crowd([], lanes),
        "weights is": lambda: api.synthesize_crowd(person, lanes, weights=[1, 2]),
        "No weight": lambda: api.synthesize_crowd(person, lanes, weights=[0]),
        "pace is 2 to 1": lambda: api.synthesize_crowd(person, lanes, pace=(2, 1)),
        "size is": lambda: api.synthesize_crowd(person, lanes, size=float("nan")),
        "delay is -1": lambda: api.synthesize_crowd(person, lanes, delay=-1),
        "Obstacles are": lambda: api.synthesize_crowd(person, lanes, obstacles="posts"),
        "An area is": lambda: api.scatter_crowd(person, None, 2, frames=50),
        "count is 0": lambda: api.scatter_crowd(person, tile, 0, frames=50),
        "room for only 0 of 2": lambda: api.scatter_crowd(person, tile, 2, frames=50),
        "A crowd is a collection": lambda: api.update_crowd(bpy.context.scene.collection),
        "no walker of a crowd": lambda: api.take_out(person),
        "Animate it first": lambda: api.route_round(person, tile),
    }
    with unchanged():
        for message, call in refused.items():
            with pytest.raises(api.RestrideError, match=message):
                call()


def test_the_examples_in_the_manual_run():
    page, names = (Path(__file__).parents[3] / "docs" / "crowds.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert [each.unmet for each in (*names["results"], *names["walkers"], names["routed"])] == [()] * 6


def test_the_sidebar_directs_a_walker_only_through_its_crowd(person):
    objects = bpy.context.view_layer.objects
    api.synthesize(person, line(-4), behaviours=[(0, "walk"), (0.5, "walk")])
    floor, lane, post = grounds.box((-9, -9, -1), (9, 9, 0)), line(), crowds.post(2.5, 0)
    [made] = api.synthesize_crowd(person, [lane], obstacles=post, ground=floor)
    assert active_character(bpy.context) == person
    person.select_set(False)
    lane.select_set(True)
    objects.active = floor
    assert active_character(bpy.context) == person

    objects.active = lane
    assert active_character(bpy.context) == made.object
    assert (cues_of(bpy.context, made.object), bpy.ops.restride.add_cue.poll()) == ([], False)
    again = api.animate(made.object)
    assert crowds.watch([again]).closest_to([(2.5, 0)]) > 0.4
    bpy.ops.restride.take_out()
    assert bpy.ops.restride.add_cue.poll()


def test_a_path_through_a_crate_is_marked_once(person):
    set_obstacles(person, grounds.box((1.5, -1, 0), (4, 1, 3)))
    assert [cue.kind for cue in api.follow_path(person, line(length=6)).unmet] == ["OBSTACLE"]
