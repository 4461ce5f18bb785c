"""Locks, moved steps, no-step meshes and facings, as the evaluated scene shows them."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.jobs import graph
from support import cast, curves, evaluated, graphs, grounds, measures, weight
from support.snapshot import unchanged

JOBS = pytest.mark.parametrize("job", [api.follow_path, api.synthesize], ids=["one clip", "graph"])


@pytest.fixture(autouse=True)
def _remembered_builds(monkeypatch):
    monkeypatch.setattr(graph, "build", graphs.remembered_build)


@pytest.fixture
def person():
    return graphs.only(cast.person(), "Idle", "Walk", "Run")


@pytest.fixture
def curve():
    return curves.poly([(0, 0), (4, 0), (8, 0)])


def move_point(curve, index, x, y):
    curve.data.splines[0].points[index].co = (x, y, 0, 1)


def keys_until(obj, last):
    own = cast.fcurves(obj.animation_data.action)
    return {
        (each.data_path, each.array_index): [each.evaluate(at) for at in range(1, last + 1)] for each in own
    }


def jolts(points):
    """(frames - 2,): the largest change of step of any point."""
    return np.linalg.norm(np.diff(points, 2, axis=0), axis=-1).max(axis=1)


def plant_near(result, frame, foot=0):
    """The frames on which the toe stands, of the first plant after `frame`."""
    start, stop = next(run for run in measures.runs(cast.motion(result).planted[:, foot]) if run[0] > frame)
    return range(start + 2, stop)


def toe(obj, frames, foot=0):
    return evaluated.heads(obj, frames, [obj.restride.legs[foot].toe])[:, 0]


@JOBS
def test_locked_keys_stay_identical_and_the_rest_joins_on(person, job):
    curve = curves.bezier([(0, 0), (4, 0), (8, 0)])  # its handles carry an edit back into the locked part
    before = cast.motion(job(person, curve))
    keys = keys_until(person, 80)
    api.lock_range(person, 80)
    assert api.update_live(person) is None
    for end in ((9, 4, 0), (7, -3, 0)):
        curve.data.splines[0].bezier_points[-1].co = end
        api.update_live(person, dragging=True)
        assert keys_until(person, 80) == keys
        result = api.update_live(person)
        after = cast.motion(result)
        assert keys_until(person, 80) == keys
        assert jolts(after.joints).max() < 1.3 * jolts(before.joints).max()
        assert after.slide() < 1
        assert after.end_miss(curve) < 8
        assert not result.warnings
    api.lock_range(person, None)
    api.update_live(person)
    assert keys_until(person, 80) != keys


def test_a_lock_outlives_the_session_the_job_the_clip_and_the_start_frame(person, curve, tmp_path):
    api.synthesize(person, curve)
    joints = evaluated.heads(person, range(1, 61))
    api.lock_range(person, 60)
    names = person.name, curve.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    person, curve = (bpy.data.objects[name] for name in names)
    person.restride.start_frame = 21
    result = api.follow_path(person, curve, "Run")
    assert np.array_equal(evaluated.heads(person, range(21, 81)), joints)
    assert result.sources[-1].clip == "Run"
    run = cast.motion(result)
    assert jolts(run.joints)[50:100].max() < 1.5 * jolts(run.joints)[100:].max()


def test_a_lock_within_a_stop_keeps_its_facing_and_the_time_that_it_has_stood(person, curve):
    def shot(seconds):
        return api.synthesize(person, curve, behaviours=[(0.5, "idle", seconds)], facings=[(0.5, (4, 5))])

    first = shot(3)
    stop = max(
        (each for each in first.sources if each.clip == "Idle"),
        key=lambda each: each.frame_end - each.frame_start,
    )
    api.lock_range(person, stop.frame_start + 20)
    longer = shot(5)
    assert longer.frame_end - first.frame_end == pytest.approx(60, abs=15)
    assert np.sin(cast.heading(person, [stop.frame_end + 20])[0]) > 0.98
    assert cast.motion(longer).slide() < 1
    assert not longer.warnings


def test_a_lock_during_a_wait_or_just_before_a_stop_leaves_the_cues_met(person, curve):
    cues = {"behaviours": [(0.5, "idle")], "markers": [(0, 60)], "facings": [(0.5, (4, 5))]}
    first = api.synthesize(person, curve, **cues)
    arrival = 1 + int(np.argmax(cast.motion(first).hips[:, 0] > 2.6))
    for frame in (20, arrival):
        api.lock_range(person, frame)
        again = api.synthesize(person, curve, **cues)
        assert again.frame_end == pytest.approx(first.frame_end, abs=20)
        assert not again.warnings


def test_cues_that_the_lock_overrules_are_named(person, curve):
    api.synthesize(person, curve)
    api.lock_range(person, 100)
    result = api.synthesize(person, curve, behaviours=[(0.25, "idle")], markers=[(0.125, 80)])
    assert [(cue.kind, round(cue.place[0])) for cue in result.unmet] == [("GAIT", 2), ("MARKER", 1)]
    assert [row.kind for row in person.animation_data.action.restride_result.unmet] == ["GAIT", "MARKER"]
    short = api.synthesize(person, curves.poly([(0, 0), (2, 0)]))
    assert [cue.kind for cue in short.unmet] == ["LOCK"]
    assert short.frame_end >= 100


@pytest.mark.parametrize("timing", ["STRETCH", "KEEP_SPEED"])
def test_a_lock_holds_with_the_timings_that_keep_the_frames(person, timing):
    curve = curves.poly([(0, 0), (3, 0), (5.5, 0)])
    first, keys = api.follow_path(person, curve, timing=timing), keys_until(person, 30)
    api.lock_range(person, 30)
    move_point(curve, -1, 5.5, 1)
    assert api.update_live(person).frame_end == first.frame_end
    assert keys_until(person, 30) == keys


def test_a_lock_keeps_the_motion_when_its_keys_no_longer_fit(person, curve):
    api.follow_path(person, curve)
    joints = evaluated.heads(person, range(1, 61))
    api.lock_range(person, 60)
    person.restride.travel = "OBJECT"
    result = api.update_live(person)
    assert "with new keys" in result.warnings[0]
    assert np.abs(evaluated.heads(person, range(1, 61)) - joints).max() < 0.005


@JOBS
def test_without_a_lock_moving_the_end_leaves_the_first_half(person, job):
    curve = curves.poly([(0, 0), (7, 1), (16, 0), (20, 0)])
    cues = {"behaviours": [(1, "idle")]} if job is api.synthesize else {}
    job(person, curve, **cues)
    joints = evaluated.heads(person, range(1, 230, 4))
    move_point(curve, -1, 20.9, 2)
    api.update_live(person)
    assert np.abs(evaluated.heads(person, range(1, 230, 4)) - joints).max() < 0.01


@JOBS
def test_a_moved_step_lands_and_stays_and_the_others_keep_their_places(person, curve, job):
    result = job(person, curve)
    frames, other, name = plant_near(result, 40), plant_near(result, 50, 1), person.restride.legs[0].toe
    before, beside = toe(person, frames), toe(person, other, 1)
    api.move_step(person, frames[4], name, (0.1, 0.1))
    result = api.move_step(person, frames[6], 0, (0.15, 0.05, 0))
    assert len(person.restride_notes.steps) == 1
    assert np.abs(toe(person, frames) - before - (0.25, 0.15, 0)).max() < 0.005
    assert np.abs(toe(person, other, 1) - beside).max() < 0.005
    assert cast.motion(result).slide() < 1
    assert not result.warnings
    assert api.update_live(person) is None

    move_point(curve, 1, 4, -0.2)
    assert not api.update_live(person).unmet
    assert np.linalg.norm(toe(person, [frames[6]]) - before[6] - (0.25, 0.15, 0)) < 0.02
    move_point(curve, 1, 4, -4)
    assert [cue.kind for cue in api.update_live(person).unmet] == ["STEP"]


def test_a_moved_step_takes_its_height_from_the_ground_or_else_from_its_offset(person, curve):
    frames = plant_near(api.follow_path(person, curve), 40)
    before = toe(person, frames)
    api.move_step(person, frames[4], 0, (0, 0.3, 0.1))
    assert np.abs(toe(person, frames) - before - (0, 0.3, 0.1)).max() < 0.005
    ground = grounds.collection(
        grounds.box((-2, -2, -1), (10, 2, 0)), grounds.box((-2, 0.25, 0), (10, 2, 0.06))
    )
    api.follow_path(person, curve, ground=ground)
    assert np.abs(toe(person, frames) - before - (0, 0.3, 0.06)).max() < 0.01


@JOBS
def test_feet_keep_off_a_no_step_mesh_or_say_that_they_cannot(person, curve, job):
    frames = plant_near(job(person, curve), 40)
    x, y, _ = toe(person, frames).mean(axis=0)
    puddle = grounds.box((x - 0.15, y - 0.1, 0), (x + 0.15, y + 0.1, 0.01))
    person.restride_notes.no_step = grounds.collection(puddle)
    result = api.update_live(person)
    walk = cast.motion(result)
    for points in (walk.toes, walk.ankles):
        assert (np.abs(points[1:][walk.planted][:, :2] - (x, y)) > (0.15, 0.1)).any(axis=1).all()
    assert walk.slide() < 1
    assert not result.warnings
    puddle.data.transform(np.diag([1, 30, 1, 1]).tolist())
    puddle.scale.x, puddle.location.x = 10, -9 * x
    assert {cue.kind for cue in api.update_live(person).unmet} == {"NO_STEP"}


def test_a_mesh_takes_a_moved_step_and_a_lock(curve):
    made = samples.biped()
    obj = graphs.mesh_library("Mesh", {"Walk": made.skin(made.clips["Walk"])}, made.faces)
    result = api.follow_path(obj, curve)
    foot, first, last = (
        np.reshape(result.object.restride_result["plants"], (-1, 6))[2, :3].astype(int).tolist()
    )
    frames = range(first + 5, last - 5)
    before = evaluated.vertices(result.object, frames)
    sole = (before[..., 2].max(axis=0) < 0.02) & (np.ptp(before, axis=0).max(axis=1) < 0.005)
    result = api.move_step(obj, first + 5, foot, (0.1, 0.1, 0))
    assert sole.any()
    assert np.abs((evaluated.vertices(result.object, frames) - before)[:, sole] - (0.1, 0.1, 0)).max() < 0.01

    locked = evaluated.vertices(result.object, range(1, 91))
    api.lock_range(obj, 90)
    move_point(curve, -1, 7, 3)
    result = api.update_live(obj)
    after = evaluated.vertices(result.object, range(1, 131))
    assert np.abs(after[:90] - locked).max() < 0.004
    assert jolts(after)[85:].max() < 1.3 * jolts(locked).max()
    assert not result.warnings


@pytest.mark.parametrize(("share", "target"), [(0, (0, -3)), (0.5, (4, 3)), (0.5, (0, -0.5)), (1, (9, -3))])
def test_a_stop_faces_its_target_by_stepping_with_cycles_alone(person, curve, share, target):
    door = bpy.data.objects.new("Door", None)
    bpy.context.scene.collection.objects.link(door)
    door.location = (*target, 1)
    result = api.synthesize(person, curve, behaviours=[(share, "idle")], facings=[(share, door)])
    walk, yaw = cast.motion(result), cast.heading(person, evaluated.frames_of(result))
    stop = max(
        (each for each in result.sources if each.clip == "Idle"),
        key=lambda each: each.frame_end - each.frame_start,
    )
    frame = (stop.frame_start + stop.frame_end) // 2
    bearing = complex(*target) - 8 * share
    feet = weight.flat(walk.toes - walk.ankles)[frame]
    assert np.degrees(np.abs(np.angle(np.array([np.exp(1j * yaw[frame]), feet.sum()]) / bearing))).max() < 10
    assert abs(weight.flat(walk.hips[frame]) - 8 * share) < 0.1
    # No planted foot swivels or slides, so the turn is made in the air.
    soles = weight.flat(walk.toes - walk.ankles)
    flat = walk.planted & (np.abs(soles[1:]) > 0.9 * np.median(np.abs(soles)))
    assert np.abs(np.angle(soles[1:] / soles[:-1]))[flat].sum() < 0.2
    assert walk.slide() < 1
    assert not result.warnings


def test_a_dog_keeps_its_speed_and_its_facing_after_a_lock_close_to_its_stop():
    dog, curve = graphs.only(cast.dog(), "Idle", "Walk"), curves.poly([(0, 0), (2, 0), (4, 0), (6, 0)])
    cues = {"behaviours": [(0.5, "idle")], "facings": [(0.5, (3, 3))], "speeds": [(0.6, 0.5)]}
    assert not api.synthesize(dog, curve, **cues).warnings
    api.lock_range(dog, 59)
    move_point(curve, -1, 6, 2)
    assert not api.update_live(dog).warnings


def test_a_facing_with_no_stop_is_named(person, curve):
    result = api.synthesize(person, curve, facings=[(0.5, (4, 3))])
    assert [(cue.kind, cue.share) for cue in result.unmet] == [("FACING", 0.5)]


def test_a_facing_with_no_stop_does_not_take_that_of_another(person, curve):
    api.synthesize(person, curve, behaviours=[(0.25, "idle", 1)], facings=[(0.25, (0, 5)), (0.9, (0, -5))])
    assert api.listed_request(person)["facings"] == [(0.25, (0, 5, 0))]


def test_a_crowds_copy_has_none_of_its_leaders_notes(person, curve):
    api.move_step(person, plant_near(api.follow_path(person, curve), 60)[4], 0, (0.05, 0))
    api.lock_range(person, 20)
    [result] = api.synthesize_crowd(person, [curves.poly([(0, 5), (3, 5)])])
    own, copied = person.restride_notes, result.object.restride_notes
    assert (own.lock.frames, len(own.steps), copied.lock.frames, len(copied.steps)) == (20, 1, 0, 0)


def test_what_cannot_be_done_is_refused_and_changes_nothing(person, curve):
    with pytest.raises(api.RestrideError, match="Animate it first"):
        api.lock_range(person, 10)
    frames = plant_near(api.follow_path(person, curve), 40)
    api.lock_range(person, 20)
    refusals = (
        (lambda: api.lock_range(person, -5), "before the result"),
        (lambda: api.lock_range(person, 2.5), "whole number"),
        (lambda: api.move_step(person, frames[-1] + 8, 0, (0.1, 0)), "not planted"),
        (lambda: api.move_step(person, 8, 0, (0.1, 0)), "locked"),
        (lambda: api.move_step(person, frames[4], "hand.L", (0.1, 0)), "no leg"),
        (lambda: api.move_step(person, frames[4], "", (0.1, 0)), "must be a bone's name"),
        (lambda: api.move_step(person, frames[4], 0, (5, 0)), "by up to"),
        (lambda: api.move_step(person, frames[4], 0, (np.nan, 0)), "finite"),
        (lambda: api.synthesize(person, curve, speeds=[(0.5, -1)]), "above zero"),
        (lambda: api.synthesize(person, curve, speeds=[(0.5, 120)]), "Check the units"),
        (lambda: api.synthesize(person, speeds=[(0.5, 1)]), "no curve"),
        (lambda: api.synthesize(person, curve, facings=[(2, (0, 0))]), "share from 0 to 1"),
    )
    with unchanged():
        for call, problem in refusals:
            with pytest.raises(api.RestrideError, match=problem):
                call()


def test_a_lock_at_another_frame_rate_is_refused(person, curve):
    api.follow_path(person, curve)
    api.lock_range(person, 40)
    bpy.context.scene.render.fps = 60
    with unchanged(), pytest.raises(api.RestrideError, match=r"made at 30 frames a second.*Unlock"):
        api.follow_path(person, curve)


def test_live_leaves_a_result_whose_strip_under_the_tweaks_was_slid(person, curve):
    api.follow_path(person, curve)
    api.add_tweak_layer(person)
    move_point(curve, 2, 8, 1)
    assert api.update_live(person)
    strip = person.animation_data.nla_tracks[-1].strips[0]
    strip.frame_start_ui += 10
    move_point(curve, 2, 8, 2)
    assert (api.update_live(person), strip.frame_start) == (None, 11)
