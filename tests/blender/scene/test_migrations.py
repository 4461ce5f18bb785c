"""Files of every released format open whole. `tools/save_format_sample.py` of each release saved them."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.operators.live import why_out_of_date
from support import cast, evaluated, session
from support.graphs import builds

FOLDER = Path(__file__).parents[1]
FULL = ["format_1_results.blend", "format_2.blend"]


def open_sample(name):
    bpy.ops.wm.open_mainfile(filepath=str(FOLDER / name), load_ui=False)
    return [bpy.data.objects.get(each) for each in ("Person", "Dog", "Mesh")]


def all_keys():
    return {action.name: cast.key_values(action) for action in bpy.data.actions}


def test_the_first_sample_opens_whole():
    person, dog, _ = open_sample("format_1.blend")
    settings, result = person.restride, person.animation_data.action
    assert (settings.clips.keys(), settings.timing) == (["Idle", "Walk"], "STRETCH")
    assert (settings.holds[0].bone, settings.clips["Walk"].use_plants) == ("hand.L", True)
    frames = range(1, result.restride_result.frame_end + 1, 8)
    stored, count = evaluated.heads(person, frames), len(bpy.data.actions)
    settings.slow_for_turns = settings.lean = settings.look_ahead = settings.spine_and_tail = 0
    api.follow_path(person, settings.curve, "Walk", timing=settings.timing)
    assert np.abs(evaluated.heads(person, frames) - stored).max() < 0.02
    assert len(bpy.data.actions) == count
    assert api.transfer(person, dog, "Walk").phase == "LEARNED"


@pytest.mark.parametrize("name", FULL)
def test_opening_solves_nothing_and_an_edit_updates_each_result_in_place(name, tmp_path):
    open_sample(name)
    keys = all_keys()
    session.reopen(tmp_path)
    bpy.context.scene.frame_start = 1
    characters = [bpy.data.objects[each] for each in ("Person", "Dog", "Mesh")]
    assert [(api.update_live(each), why_out_of_date(each)) for each in characters] == [(None, None)] * 3
    assert all_keys() == keys
    objects = set(bpy.data.objects)
    for obj in characters:
        api.drag_path(obj.restride.curve, 1, (0.5, 0))
        assert api.update_live(obj).frame_start == 11, obj.name
    assert (set(bpy.data.objects), all_keys().keys()) == (objects, keys.keys())


@pytest.mark.parametrize("name", FULL)
def test_each_job_finds_its_result_and_leaves_an_edited_one(name):
    person, dog, _ = open_sample(name)
    keys, dog.restride.bake_copy = all_keys(), False
    api.follow_path(person, person.restride.curve, "Walk")
    assert api.transfer(person, dog, "Walk").phase == "LEARNED"
    assert all_keys().keys() == keys.keys()
    assert (
        np.ptp(
            cast.key_values(person.children[0].data.shape_keys.animation_data.action)[
                'key_blocks["Breath"].value', 0
            ],
            axis=0,
        )[1]
        > 0.9
    )
    api.make_loop(person, "Walk", in_place=True)
    assert person.animation_data.action.name not in keys
    assert all_keys()["Walk Loop in Place"] == keys["Walk Loop in Place"]


@pytest.mark.parametrize("name", FULL)
def test_labels_pins_and_bans_survive_renaming_their_clips(name):
    person, *_ = open_sample(name)
    graph = person.restride_graph
    for clip in person.restride.clips:
        clip.name = f"My {clip.name}"
    assert (graph.labels[0].clip, graph.pins[0].clip, graph.bans[0].source[:3]) == (
        "My Idle",
        "My Walk",
        "My ",
    )
    bpy.context.scene.frame_set(11)
    assert api.pin_pose(person) == (11, "My Walk", 5)
    assert "wait" in api.build_graph(person).behaviours


@pytest.mark.parametrize("name", FULL)
def test_the_stored_graph_is_used(name):
    person, *_ = open_sample(name)
    person.restride_graph.bans.clear()
    assert not builds(api.build_graph.steps(person))
    assert builds(api.build_graph.steps(person, alpha=0.3))


def test_an_appended_character_of_format_1_is_migrated():
    with bpy.data.libraries.load(str(FOLDER / FULL[0])) as (_, wanted):
        wanted.objects = ["Mesh", "Mesh's Line", "Walk on Path"]
    for obj in wanted.objects:
        if obj:
            bpy.context.scene.collection.objects.link(obj)
    mesh = bpy.data.objects["Mesh"]
    result = mesh.restride.results[0].object
    if not result.users_collection:
        bpy.context.scene.collection.objects.link(result)
    assert api.follow_path(mesh, mesh.restride.curve).frame_start == 11


def test_an_override_of_a_format_1_character_keeps_its_manifold_through_saving(tmp_path):
    with bpy.data.libraries.load(str(FOLDER / "format_1.blend"), link=True) as (_, wanted):
        wanted.objects = ["Person"]
    rig = wanted.objects[0].override_create(remap_local_usages=True)
    bpy.context.scene.collection.objects.link(rig)
    api.make_loop(rig, "Walk")
    for _ in range(2):
        session.reopen(tmp_path)
        rig, count = bpy.data.objects["Person", None], len(bpy.data.actions)
        assert api.read_phase(rig, "Walk").code is not None
        api.make_loop(rig, "Walk")
        assert len(bpy.data.actions) == count


@pytest.mark.skipif(not cast.compat.SLOTTED, reason="This Blender has no action slots.")
def test_actions_from_before_there_were_slots_can_be_added_and_checked():
    person, dog, _ = open_sample("format_1.blend")
    dog.restride.clips.clear()
    assert len(api.add_actions(dog)) == 2
    assert api.make_loop(dog, "Dog Idle").clip == "Dog Idle"
    person.data.bones["thigh.L"].name = "upper leg"
    with pytest.raises(api.RestrideError, match="which is now called"):
        api.make_loop(person, "Walk")


def test_a_stored_bone_map_and_its_motion_can_be_redone():
    open_sample("format_2.blend")
    extra = bpy.data.objects["Extra"]
    stored = evaluated.heads(extra, [5, 20])
    assert api.redo_clips(extra) == []
    assert np.abs(evaluated.heads(extra, [5, 20]) - stored).max() < 0.02
    api.map_chain(extra, "Left Arm")
    assert np.abs(evaluated.heads(extra, [5, 20]) - stored).max() > 0.1
