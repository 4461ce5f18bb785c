"""The Transfer panel, clicked in a real window."""

import bpy
import numpy as np

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.manifold.selection import background
from support import cast, curves
from support.phase_scores import keep_clips


def two_characters(window):
    dog, person = keep_clips(cast.dog(), "Walk", "Idle"), keep_clips(cast.person(), "Walk", "Idle")
    bpy.data.batch_remove([*dog.children, *person.children])  # skins make every redraw slow
    dog.location.x = 1.5
    person.restride_phase.target = dog
    with window.override():
        bpy.ops.ed.undo_push(message="Characters")
    yield from window.open_tab(only=["advanced", "transfer", "manifold"])
    return person, dog


def test_transfer_is_one_undo_step_and_the_phase_shows_in_the_viewport(window):
    _, dog = yield from two_characters(window)
    yield from window.press("restride.transfer")
    yield from window.wait_for_jobs()
    assert dog.animation_data.action.name == "Walk from Person"
    before = yield from window.screenshot()
    bpy.data.objects["Person"].restride_phase.show = True
    after = yield from window.screenshot()
    assert (before != after).any(axis=-1)[:, : window.region().width // 2].sum() > 10_000
    yield from window.undo()
    assert bpy.data.objects["Dog"].animation_data.action.name == "Dog Walk"
    assert "Walk from Person" not in bpy.data.actions


def test_learning_runs_in_the_background_and_esc_ends_it(window, training_python):
    person, dog = yield from two_characters(window)
    with window.override():
        bpy.ops.restride.learn_manifold("INVOKE_DEFAULT", steps=10**6)
    yield from window.wait_until(lambda: background and "loss" in background[0].label, timeout=90)
    yield from window.move(window.centre())
    yield from window.key("RIGHT_ARROW")
    assert bpy.context.scene.frame_current == 2
    made_meanwhile = bpy.data.meshes.new("Made meanwhile").name
    yield from window.key("ESC")
    yield from window.wait_for_jobs()
    assert not background
    assert not person.restride_phase.manifold
    assert made_meanwhile in bpy.data.meshes

    with window.override():
        bpy.ops.restride.learn_manifold("INVOKE_DEFAULT", steps=20)
    yield from window.wait_for_jobs()
    assert person.restride_phase.manifold == dog.restride_phase.manifold != ""
    first = yield from window.screenshot()
    person.restride_phase.follow, person.restride_phase.phase = False, 0.5
    assert not np.array_equal(first, (yield from window.screenshot()))
    with window.override():
        assert bpy.ops.restride.retrieve() == {"FINISHED"}
    yield from window.settle()
    assert "Code" in person.animation_data.action.name


def test_the_target_follows_the_sources_shot_live_and_takes_a_pair(window):
    person, dog = yield from two_characters(window)
    api.follow_path(person, curve := curves.poly([(0, 0, 0), (3, 0, 0)]), "Walk")
    yield from window.press("restride.transfer")
    yield from window.wait_for_jobs()
    ours, theirs = (each.animation_data.action.restride_result for each in (dog, person))
    last = ours.frame_end
    curve.data.splines[0].points[1].co.x = 5
    yield from window.wait_until(lambda: ours.frame_end == theirs.frame_end > last, timeout=60)
    yield from window.wait_for_jobs()
    yield from window.press("restride.add_pair")
    assert len(dog.restride_following.pairs) == 1
