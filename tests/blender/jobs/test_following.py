"""A target that follows what its source is playing, judged from the evaluated scene."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene.showing import playing_of
from bl_ext.user_default.restride.scene.surface import samples
from support import cast, curves, evaluated
from support.phase_scores import keep_clips
from support.snapshot import unchanged


def bare(obj, *clips):
    bpy.data.batch_remove(obj.children)  # a skin makes every change of frame slow
    return keep_clips(obj, *clips)


@pytest.fixture
def walkers():
    return bare(cast.person(), "Walk", "Idle", "Wave"), bare(cast.dog(), "Walk", "Idle", "Run")


def hips(obj, frames):
    return evaluated.heads(obj, frames, [obj.restride.hips])[:, 0, :2]


def gaps(source, result):
    """(frames,): from the source's hips to the target's."""
    frames = evaluated.frames_of(result)
    return np.linalg.norm(hips(result.object, frames) - hips(source, frames), axis=1)


def to_the_left(source, result):
    """The target's mean distance to the left of the source's way."""
    theirs, ours = (hips(obj, evaluated.frames_of(result)) @ [1, 1j] for obj in (source, result.object))
    way = theirs[-1] - theirs[0]
    return ((ours - theirs) * way.conjugate() / abs(way)).imag.mean()


def test_the_dog_stays_beside_a_shot_that_walks_stops_and_runs():
    person, dog = (bare(each, "Walk", "Idle", "Run") for each in (cast.person(), cast.dog()))
    person.restride.start_frame = 20
    cues = [(0, "walk"), (0.35, "idle", 1.5), (0.35, "walk"), (0.55, "run")]
    shot = api.synthesize(person, curves.s_curve(16), behaviours=cues)
    names, actions = person.restride.clips.keys(), len(bpy.data.actions)
    result = api.transfer(person, dog, travel="BESIDE")
    assert (result.frame_start, result.frame_end) == (shot.frame_start, shot.frame_end)
    apart = gaps(person, result)
    assert 0.4 < apart.min() <= apart.max() < 1.6
    assert {"Idle", "Run"} <= {span.clip for span in result.sources}
    assert cast.motion(result).slide() < 3
    assert (person.restride.clips.keys(), len(bpy.data.actions)) == (names, actions + 1)
    assert dog.restride.start_frame == 1


def test_live_follows_the_source_and_the_targets_own_settings(walkers):
    person, dog = walkers
    api.follow_path(person, curve := curves.poly([(0, 0, 0), (4, 0, 0)]), "Walk")
    first = api.transfer(person, dog, travel="BESIDE", side="RIGHT", distance=0.6)
    assert to_the_left(person, first) == pytest.approx(-0.6, abs=0.05)
    assert api.update_live(dog) is None

    curve.data.splines[0].points[1].co.xy = 0, 5
    shot = api.update_live(person)
    moved = api.update_live(dog)
    assert moved.frame_end == shot.frame_end > first.frame_end
    assert gaps(person, moved).max() < 0.8

    dog.restride_following.side, dog.restride_following.delay = "LEFT", 1.0
    late = api.update_live(dog)
    assert late.frame_end == shot.frame_end + 30
    frames = range(shot.frame_start, shot.frame_end + 1)
    behind = hips(dog, [frame + 30 for frame in frames]) - hips(person, frames)
    assert behind.mean(axis=0) == pytest.approx([-0.6, 0], abs=0.25)

    api.play_clip(person, "Idle")
    assert {span.clip for span in api.update_live(dog).sources} == {"Idle"}


def test_a_tweak_layer_is_part_of_what_the_source_plays(walkers):
    person, dog = walkers
    api.follow_path(person, curves.poly([(0, 0, 0), (3, 0, 0)]), "Walk")
    api.transfer(person, dog, travel="BESIDE")
    api.add_tweak_layer(person)
    person.location.y = 3
    person.keyframe_insert("location", frame=1)
    assert gaps(person, api.update_live(dog)).max() < 1


def test_several_targets_keep_apart_and_the_button_puts_them_beside(walkers):
    person, dog = walkers
    other = bare(cast.dog(), "Walk")
    api.play_clip(person, "Walk")
    bpy.context.view_layer.objects.active = person
    for each in (dog, other):
        each.select_set(True)
    assert bpy.ops.restride.transfer() == {"FINISHED"}
    frames = range(1, 30)
    assert np.linalg.norm(hips(dog, frames) - hips(other, frames), axis=1).min() > 1.2
    assert not dog.animation_data.action.restride_result.warnings


def test_a_mesh_and_a_baked_copy_lead_with_their_shots(walkers):
    person, dog = walkers
    person.restride.bake_copy = True
    for source in (person, keep_clips(cast.capture(), "Walk")):
        shot = api.follow_path(source, curves.poly([(0, 0, 0), (0, 2.5, 0)]), "Walk")
        assert shot.object != source
        result = api.transfer(source, dog, travel="BESIDE", distance=1)
        assert result.frame_end == shot.frame_end
        assert hips(dog, [result.frame_end])[0] == pytest.approx([-1, 2.5], abs=0.3)


def test_a_result_that_was_listed_to_be_a_source_is_no_material_for_the_graph(walkers):
    person, dog = walkers
    curve = curves.s_curve(5)
    api.follow_path(person, curve, "Walk")
    api.add_clip(person, person.animation_data.action, name="Shot")
    assert gaps(person, api.transfer(person, dog, "Shot", travel="BESIDE")).max() < 1.1
    assert "Shot" not in {span.clip for span in api.synthesize(person, curve).sources}
    assert len(api.read_phase(person, "Shot").phase)


def test_a_source_at_another_frame_rate_stays_in_step_on_screen(walkers):
    person, dog = walkers
    person.restride.clips["Walk"].fps = 45
    api.play_clip(person, "Walk")
    result = api.transfer(person, dog, travel="BESIDE")
    assert result.frame_end == person.animation_data.action.frame_range[1]
    assert np.ptp(gaps(person, result)) < 0.15
    assert "67% of its pace" in result.warnings[0]


def test_a_source_that_walks_in_place_is_said_to_be_left_behind(walkers):
    api.make_loop(walkers[0], "Walk", in_place=True)
    assert "plays in place" in api.transfer(*walkers, travel="BESIDE").warnings[0]


def test_a_pair_is_stored_and_answers_a_gesture_within_a_shot(walkers):
    person, _ = walkers
    other = bare(cast.person(), "Walk", "Idle", "Wave", "Crouch")
    api.label_clip(person, "Wave", "wave")
    shot = api.synthesize(
        person, curves.poly([(0, 0, 0), (5, 0, 0)]), behaviours=[(0, "walk"), (0.5, "wave", 3), (0.5, "walk")]
    )
    waving = [span for span in shot.sources if span.clip == "Wave" and not span.into]
    frames = range(waving[0].frame_start, waving[-1].frame_end)

    def lowest():
        return evaluated.heads(other, frames, ["hips"])[:, 0, 2].min()

    api.transfer(person, other)
    assert lowest() > 0.85
    api.transfer(person, other, pairs={"Wave": "Crouch"})
    assert lowest() < 0.65
    assert api.update_live(other) is None
    [row] = other.restride_following.pairs
    row.target = "bark"
    assert any("no 'bark'" in warning for warning in api.update_live(other).warnings)
    bpy.context.view_layer.objects.active = person
    bpy.ops.restride.remove_pair(target=other.name, index=0)
    bpy.ops.restride.add_pair(target=other.name)
    assert not any("bark" in warning for warning in api.update_live(other).warnings)


def test_bad_settings_are_refused_and_change_nothing(walkers):
    cases = [
        ({"side": "UP"}, "AUTO, LEFT, RIGHT"),
        ({"distance": -1}, "distance is -1"),
        ({"delay": float("nan")}, "delay is nan"),
        ({"pairs": ["wave"]}, "pairs is"),
        ({"pairs": {"wave": 3}}, "pairs is"),
        ({"pairs": {"wave": "bark"}}, "'Dog' has no behaviour or clip 'bark'"),
        ({"pairs": {"bow": "sit"}}, "'Person' has no behaviour or clip 'bow'"),
    ]
    with unchanged():
        for options, words in cases:
            with pytest.raises(api.RestrideError, match=words):
                api.transfer(*walkers, travel="BESIDE", **options)


def test_a_mesh_crouches_with_an_armature_and_an_armature_with_a_mesh(monkeypatch):
    monkeypatch.setattr(samples, "CLIPS", ("Idle", "Crouch"))
    person, mesh = bare(cast.person(), "Crouch", "Idle"), cast.capture()
    result = api.transfer(person, mesh, "Crouch")
    tops = evaluated.vertices(result.object, [1, 45, result.frame_end])[..., 2].max(axis=1)
    assert tops[1] < 0.8 * min(tops[0], tops[2])
    api.play_clip(person, "Idle")
    api.transfer(mesh, person)
    assert evaluated.heads(person, [45], ["hips"])[0, 0, 2] < 0.65


def test_two_that_follow_each_other_do_not_chase_each_other_for_ever(walkers):
    person, dog = walkers
    api.play_clip(person, "Walk")
    api.transfer(person, dog, travel="BESIDE")
    api.transfer(dog, person, travel="BESIDE")
    with pytest.raises(api.RestrideError, match="follows it in turn"):
        api.update_live(dog)
    assert api.update_live(person) is None
    api.play_clip(person, "Idle")
    assert {span.clip for span in api.update_live(dog).sources} == {"Idle"}


def test_a_shot_that_is_kept_as_a_strip_still_has_its_clips_behaviours(walkers):
    person, dog = walkers
    api.follow_path(person, curves.poly([(0, 0, 0), (2, 0, 0)]), "Walk")
    api.keep_as_strip(person)
    api.label_clip(person, "Walk", "stroll")
    assert "Run" in {span.clip for span in api.transfer(person, dog, pairs={"stroll": "run"}).sources}


def test_a_reversed_strip_is_followed_as_it_shows_and_not_by_its_record(walkers):
    person, _ = walkers
    api.follow_path(person, curves.poly([(0, 0, 0), (2, 0, 0)]), "Walk")
    strip = api.keep_as_strip(person)
    assert playing_of(person).result == strip.action
    strip.use_reverse = True
    assert playing_of(person).result is None
