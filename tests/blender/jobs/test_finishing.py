"""Holds, loop choices, strips, fewer keys and plant edits."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, measures, storing
from support.snapshot import unchanged


def empty(location):
    obj = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = location
    return obj


def test_a_hand_is_held_on_a_moving_target_and_lets_go_smoothly():
    obj, line = cast.person(), curves.poly([(0, 0), (6, 0)])
    free = cast.motion(api.follow_path(obj, line))
    target, frames = empty((0, 0, 0)), range(50, 91)
    ends = free.hips[[49, 89]] + [0.25, 0.3, 0.15]
    storing.key(target, {"location": ends}, np.array([50.0, 90]))
    api.add_hold(obj, "hand.L", target, 50, 90)
    result = api.update_live(obj)
    held = cast.motion(result)
    assert evaluated.heads(obj, frames, ["hand.L"])[:, 0] == pytest.approx(
        np.linspace(*ends, len(frames)), abs=0.002
    )
    assert np.abs(held.joints - free.joints)[np.r_[:20, 120:140]].max() < 0.002
    assert np.array_equal(held.toes, free.toes)
    assert held.pop < 1.5 * free.pop
    target.animation_data_clear()
    target.location.y = 3
    bpy.context.view_layer.update()
    assert "'hand.L' cannot reach" in api.update_live(obj).warnings[0]


def sole_of(obj, frames, side):
    """(frames, vertices, 3): the bottom of one of the sample person's feet."""
    skin = obj.children[0]
    rest = evaluated.read(skin.data.vertices, "co", 3)
    return evaluated.vertices(skin, frames)[:, (rest[:, 2] < 0.005) & (rest[:, 0] * side > 0)]


@pytest.mark.parametrize("bone", ["foot.R", "toe.R"])
def test_a_held_foot_stands_on_its_target(bone):
    obj, start = cast.person(), curves.poly([(0, 0), (1, 0)])
    api.add_hold(obj, bone, empty((0.35, -0.12, 0.25)), 30, 60)
    walk = cast.motion(api.follow_path(obj, start, "Idle", timing="KEEP_SPEED"))
    assert np.abs(evaluated.heads(obj, range(30, 61), [bone])[:, 0, :2] - [0.35, -0.12]).max() < 0.002
    assert np.abs(sole_of(obj, range(30, 61), -1)[..., 2] - 0.25).max() < 0.01
    assert np.ptp(walk.toes[:, 0], axis=0).max() < 0.002
    with unchanged(), pytest.raises(api.RestrideError, match="no hand or foot 'spine'"):
        api.add_hold(obj, "spine", start, 1, 2)


def test_a_foot_that_is_held_in_mid_swing_lies_flat_and_still():
    obj, line = cast.person(), curves.poly([(0, 0), (4, 0)])
    free = cast.motion(api.follow_path(obj, line))
    frame = 41 + int(free.ankles[40:72, 1, 2].argmax())  # the heel is at its highest
    api.add_hold(obj, "foot.R", empty((free.hips[frame + 1, 0], -0.1, 0.15)), frame, frame + 8)
    api.update_live(obj)
    sole = sole_of(obj, range(frame, frame + 9), -1)
    assert np.abs(sole[..., 2].min(axis=1) - 0.15).max() < 0.005
    assert np.ptp(sole[..., 2]) < 0.01
    assert np.ptp(sole[..., :2], axis=0).max() < 0.005


@pytest.mark.parametrize(
    ("travel", "bone", "baked"),
    [("AUTO", "hips", False), ("OBJECT", "", False), ("ROOT", "root", False), ("AUTO", "hips", True)],
)
def test_a_target_that_hangs_from_the_character_goes_with_the_take_being_solved(travel, bone, baked):
    obj = cast.only(cast.person(), "Walk")
    if bone == "root":
        api.add_root_bone(obj)
    obj.restride.travel, obj.restride.bake_copy = travel, baked
    shown = api.follow_path(obj, curves.poly([(0, 0), (3, 0)])).object
    target = empty((0, 0, 0))
    target.parent, target.parent_type, target.parent_bone = shown, "BONE" if bone else "OBJECT", bone
    bpy.context.scene.frame_set(40)
    target.matrix_world.translation = evaluated.heads(shown, [40], ["hips"])[0, 0] + [0.25, 0.2, 0.2]
    api.add_hold(obj, "hand.L", target, 30, 60)
    api.follow_path(obj, curves.arc(3, 2))
    for frame in (30, 45, 60):
        bpy.context.scene.frame_set(frame)
        hand = evaluated.heads(shown, [frame], ["hand.L"])[0, 0]
        assert hand == pytest.approx(target.matrix_world.translation, abs=0.003)
    assert api.update_live(obj) is None


def test_a_meshs_foot_is_held_too():
    obj = api.add_sample_scene()[2]
    api.add_hold(obj, 0, empty((0.3, 0.12, 0.2)), 30, 60)
    result = api.follow_path(obj, curves.poly([(0, 0), (1, 0)]), "Idle", timing="KEEP_SPEED")
    vertices = evaluated.vertices(result.object, [45])[0]
    left = vertices[vertices[:, 1] > 0.03]
    assert left[:, 2].min() == pytest.approx(0.2, abs=0.005)
    target = obj.restride.holds[0].target
    bpy.context.scene.frame_set(45)
    target.parent, target.matrix_parent_inverse = result.object, result.object.matrix_world.inverted()
    api.follow_path(obj, curves.poly([(0, 5), (1, 5)]), "Idle", timing="KEEP_SPEED")
    vertices = evaluated.vertices(result.object, [45])[0]
    assert vertices[vertices[:, 1] > 5.03, 2].min() == pytest.approx(0.2, abs=0.005)
    assert vertices[:, 1].min() > 4.5


def test_loops_are_ranked_and_each_can_be_made():
    obj = cast.person()
    loops = api.list_loops(obj, "Start and Stop")
    assert len(loops) > 2
    assert all(0 <= loop.error < 0.1 for loop in loops)
    for rank in (0, 2):
        result = api.make_loop(obj, "Start and Stop", rank=rank)
        assert result.sources[0].clip_start == pytest.approx(loops[rank].frame, abs=1)
        assert result.frame_end == round(30 * loops[rank].seconds)
    assert loops[0].frame != loops[2].frame
    with pytest.raises(api.RestrideError, match="none of rank 99"):
        api.make_loop(obj, rank=99)


def test_a_strip_plays_the_same_and_outlives_the_next_job():
    obj, curve = cast.person(), curves.s_curve(5)
    result = api.follow_path(obj, curve)
    wanted, strip = cast.motion(result).joints, api.keep_as_strip(obj)
    assert np.abs(cast.motion(result).joints - wanted).max() < 1e-5
    api.follow_path(obj, curves.arc(5, 2))
    assert np.abs(cast.motion(result).joints - wanted).max() > 1
    obj.animation_data.action = None
    assert np.abs(cast.motion(result).joints - wanted).max() < 1e-5
    assert strip.action.name == "Walk on Path"


@pytest.mark.parametrize(("make", "travel"), [(cast.person, "AUTO"), (cast.dog, "OBJECT")])
def test_fewer_keys_stay_within_the_tolerance_and_hold_the_plants(make, travel):
    obj = make()
    obj.restride.travel = travel
    result = api.follow_path(obj, curves.s_curve(6))
    dense, before = obj.animation_data.action, cast.motion(result)
    sparse = api.reduce_keys(obj)
    after = cast.motion(result)
    counts = [sum(map(len, cast.key_values(each).values())) for each in (dense, sparse)]
    print(f"keys {counts[0]} to {counts[1]}, slide {after.slide(before.planted):.2f}")
    assert counts[1] < 0.5 * counts[0]
    assert np.linalg.norm(after.joints - before.joints, axis=-1).max() <= 0.01 * before.size
    assert measures.slide(after.toes, before.planted, 30) < 0.025 * before.size


def test_plants_are_trimmed_at_the_playhead(scene):
    obj = cast.person()
    api.follow_path(obj, curves.arc(12, 2))
    scene.frame_set(128 + 42)  # the second time through the clip
    clip = obj.restride.clips["Walk"]
    bpy.ops.restride.edit_plants(change="PICK")
    plant = clip.plants[clip.plant_index]
    assert plant.start <= 42 < plant.end
    bpy.ops.restride.edit_plants(change="END")
    assert plant.end == 42
    walk = cast.motion(api.update_live(obj))
    speeds = measures.ground_speed(walk.toes, 30)[:, plant.foot]
    assert speeds[128 + 40] < 0.01 < speeds[128 + 46]
