"""Transfer with no training, judged from the evaluated scene."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, evaluated, grounds, measures, rigs
from support.phase_scores import Recorded, keep_clips, playback_rates, score_transfers
from support.snapshot import unchanged


@pytest.fixture
def pair():
    person, dog = cast.person(), cast.dog()
    dog.location.x = 2
    for each in (*person.children, *dog.children):
        each.modifiers.clear()  # a skin that deforms makes every change of frame slow
    return person, dog


@pytest.fixture
def walkers(pair):
    """With one clip each, which is quick to read."""
    return [keep_clips(each, "Walk") for each in pair]


def test_the_sample_dog_keeps_step_with_the_sample_person(pair):
    source, target = (Recorded(each, centimetres=100) for each in pair)
    scores = score_transfers(source, target, ["Start and Stop", "Walk to Run", "Idle"])
    assert scores["walk lock"] > 0.8
    assert scores["slide"] < 1
    assert scores["planted"] > 0.35
    assert scores["agreement"] > 0.93


@pytest.mark.parametrize("travel", ["SCALED", "SAME"])
def test_the_target_takes_the_sources_path_over_the_same_frames(pair, travel):
    person, dog = keep_clips(pair[0], "Turn Left"), pair[1]
    result = api.transfer(person, dog, "Turn Left", travel=travel)
    ours, theirs = cast.motion(result), Recorded(person).clip("Turn Left")[2]
    assert (result.object, result.frame_start, len(ours.hips)) == (dog, 1, len(theirs))
    assert result.phase == "FOOTFALLS"
    assert not any("manifold" in warning for warning in result.warnings)
    scale, shift = (ours.size / person.restride.size, [2, 0, 0]) if travel == "SCALED" else (1, 0)
    wanted = theirs[0] + shift + scale * (theirs - theirs[0])
    assert np.linalg.norm((ours.hips - wanted)[:, :2], axis=1).max() < 0.1
    assert measures.curve_gap(ours.hips, wanted, 30) < 0.02
    assert ours.slide() < 3
    assert ours.pop < 2.5 * cast.recorded(dog, "Run").pop
    assert abs(ours.toes[..., 2].min()) < 0.03


def test_several_targets_of_both_kinds_and_a_mesh_as_the_source():
    person, dog, mesh = api.add_sample_scene()
    keep_clips(person, "Turn Right")
    keep_clips(dog, "Walk", "Turn Right")
    on_dog, on_mesh = api.transfer(person, [dog, mesh], "Turn Right")
    assert on_dog.frame_end == on_mesh.frame_end
    vertices = evaluated.vertices(on_mesh.object, evaluated.frames_of(on_mesh))
    assert measures.sole_speed(vertices, 30, mesh.restride.size) < 0.05
    walked = np.linalg.norm(np.diff(Recorded(person).clip("Turn Right")[2][[0, -1], :2], axis=0))
    assert np.linalg.norm(np.diff(vertices[[0, -1], :, :2].mean(axis=1), axis=0)) == pytest.approx(
        walked, rel=0.15
    )
    assert cast.motion(api.transfer(mesh, dog, "Walk")).slide() < 2


def test_running_again_replaces_the_result_and_leaves_the_clips_alone(walkers):
    person, dog = walkers
    before = [cast.key_values(each.restride.clips["Walk"].action) for each in walkers]
    api.transfer(person, dog)
    first, count = cast.key_values(dog.animation_data.action), len(bpy.data.actions)
    api.transfer(person, dog)
    assert (cast.key_values(dog.animation_data.action), len(bpy.data.actions)) == (first, count)
    assert [cast.key_values(each.restride.clips["Walk"].action) for each in walkers] == before


def test_cancelling_at_the_last_target_keeps_every_earlier_result(walkers):
    person, dog = walkers
    targets = [dog, keep_clips(cast.dog(0.5), "Walk")]
    api.transfer(person, targets)
    count = sum(1 for _ in api.transfer.steps(person, targets))
    with unchanged():
        steps = api.transfer.steps(person, targets)
        for _ in range(count - 1):
            next(steps)
        steps.close()


def test_the_target_walks_on_a_ground_mesh(walkers):
    ground = grounds.mesh_object(
        "Ramp", [(-9, 9, -1.35), (-9, -9, 1.35), (9, -9, 1.35), (9, 9, -1.35)], [(0, 1, 2, 3)]
    )
    motion = cast.motion(api.transfer(*walkers, ground=ground))
    above = (motion.toes[..., 2] + 0.15 * motion.toes[..., 1]).min(axis=1)
    assert np.ptp(motion.hips[:, 2]) > 0.3
    assert np.abs(above).max() < 0.04


def test_refusals_name_the_cause_and_change_nothing(walkers):
    person, dog = walkers
    deleted = dog.copy()
    bpy.data.objects.remove(deleted)
    bpy.context.view_layer.update()
    cases = [
        (lambda: api.transfer(person, person), "another character"),
        (lambda: api.transfer(person, []), "another character"),
        (lambda: api.transfer(person, [dog, "Cat"]), "'Cat' is not"),
        (lambda: api.transfer(person, [[dog]]), "is not"),
        (lambda: api.transfer(person, deleted), "a deleted one"),
        (lambda: api.transfer(deleted, dog), "a deleted one"),
        (lambda: api.transfer(person, dog, code_weight=np.ones(2)), "code_weight"),
        (lambda: api.transfer(person, dog, code_weight=1e308), "code_weight"),
        (lambda: api.learn_manifold([walkers]), "is not"),
        (lambda: api.install_torch(3), "wheels is 3"),
        (lambda: api.transfer(person, dog, "Fly"), "no clip 'Fly'"),
        (lambda: api.transfer(person, dog, travel="FAR"), "SCALED, SAME"),
        (lambda: api.transfer(person, dog, code_weight=-1), "code_weight"),
        (lambda: api.transfer(person, dog, phase="LEARNED"), "Learn Manifold"),
        (lambda: api.retrieve(dog, 0, 1.0), "Learn Manifold"),
        (lambda: api.retrieve(dog, 0, float("nan")), "frequency"),
        (lambda: api.retrieve(dog, 0, np.ones(2)), "frequency"),
        (lambda: api.retrieve(dog, 0.5, 1), "whole number"),
        (lambda: api.learn_manifold([]), "No characters"),
        (lambda: api.learn_manifold(walkers, preset="SLOW"), "QUICK, PAPER"),
        (lambda: api.learn_manifold(walkers, steps=0), "steps is 0"),
    ]
    with unchanged():
        for call, words in cases:
            with pytest.raises(api.RestrideError, match=words):
                call()


def test_the_operator_takes_the_selected_characters(pair):
    person, dog = (keep_clips(each, "Walk", "Run") for each in pair)
    bpy.context.view_layer.objects.active = person
    with pytest.raises(RuntimeError, match="Choose a target"):
        bpy.ops.restride.transfer()
    dog.children[0].select_set(True)
    assert bpy.ops.restride.transfer(clip="Run") == {"FINISHED"}
    assert dog.animation_data.action.name == "Run from Person"


@pytest.mark.parametrize("file", ["Fox.glb", "Husky.glb"])
def test_a_few_keyed_cycles_are_enough(data, file):
    human = api.import_clips(
        [data / f"accad-male1/Male1_{name}.bvh" for name in ("B2_WalkToStand", "C03_Run")]
    )
    before = set(bpy.data.actions)
    animal = rigs.download(data / "rigs" / file)
    api.add_clips(animal, sorted(set(bpy.data.actions) - before, key=lambda action: action.name))
    result = api.transfer(human, animal, "Male1_B2_WalkToStand")
    assert "Walk" in result.sources[0].clip
    assert any(word in result.sources[-1].clip for word in ("Survey", "Idle"))
    assert playback_rates(result, 30).min() > 0.59
    motion = cast.motion(result)
    assert motion.slide() < 5
    theirs = Recorded(human).strides("Male1_B2_WalkToStand")
    assert measures.stride_lock(theirs, measures.stride_phase(motion.planted[:, 0], 30)) > 0.7
    running = api.transfer(human, animal, "Male1_C03_Run")
    assert all("Run" in span.clip or "Gallop" in span.clip for span in running.sources)


def test_a_normal_walk_becomes_an_elderly_one(data):
    normal, elderly = (
        api.import_clips(sorted((data / "bandai").glob(f"*_walk*_{style}_00[12].bvh")))
        for style in ("normal", "elderly")
    )
    clip = "dataset-2_walk-turn-left_normal_001"
    scores = score_transfers(Recorded(normal), Recorded(elderly), [clip])
    assert scores["walk lock"] > 0.8
    assert scores["slide"] < 3

    def stoop(obj):
        heads = evaluated.heads(obj, range(20, 100, 4), ["Hips", "Head"])
        return np.linalg.norm(np.diff(heads[..., :2], axis=1), axis=-1).mean()

    styled = stoop(api.transfer(normal, elderly, clip).object)
    api.play_clip(normal, clip)
    api.play_clip(elderly, clip.replace("normal", "elderly"))
    assert abs(styled - stoop(elderly)) < 0.5 * abs(stoop(normal) - stoop(elderly))


def test_a_human_drives_the_galloping_horse_mesh(data):
    human = api.import_clips([data / "accad-male1/Male1_C05_WalkToRun.bvh"], scale=0.01)
    horse = api.import_clips([data / "horse-gallop"], fps=24)
    result = api.transfer(human, horse)
    vertices, hips = (
        evaluated.vertices(result.object, evaluated.frames_of(result)),
        Recorded(human).clip(human.restride.clips[0].name)[2],
    )
    gone = [np.linalg.norm((each[-1] - each[0])[:2]) for each in (vertices.mean(axis=1), hips)]
    assert len(vertices) == len(hips)
    assert gone[0] == pytest.approx(gone[1] * horse.restride.size / human.restride.size, rel=0.1)
    assert any("no clip in which it walks" in warning for warning in result.warnings)
    assert result.quality.slide < 0.1 * horse.restride.size
