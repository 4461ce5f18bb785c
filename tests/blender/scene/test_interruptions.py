"""What the user does in another window while a job runs."""

import bpy
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, grounds, session


def inputs(kind="rig"):
    obj = cast.only(cast.capture() if kind == "mesh" else cast.person(), "Walk")
    return obj, curves.s_curve(2), grounds.box((-5, -5, -1), (5, 5, 0))


def started(obj, curve, ground, count):
    cast.forget()
    steps = api.follow_path.steps(obj, curve, ground=ground)
    for _ in range(count):
        next(steps)
    return steps


def names():
    kinds = (bpy.data.objects, bpy.data.meshes, bpy.data.actions, bpy.data.scenes, bpy.data.materials)
    return sorted(block.name for kind in kinds for block in kind)


@pytest.mark.parametrize("job", ["rig", "mesh", "sample scene", "crowd"])
def test_cancelling_removes_the_jobs_own_data_and_keeps_the_users(job):
    obj, curve, ground = inputs(job)
    start = {
        "sample scene": api.add_sample_scene.steps,
        "crowd": lambda: api.synthesize_crowd.steps(obj, [curve]),
    }
    start = start.get(job, lambda: api.follow_path.steps(obj, curve, ground=ground))
    before, steps = names(), start()
    # Until it has made something that would stay.
    while len(names()) == len(before) or len(bpy.data.scenes) > 1:
        next(steps)
    grounds.box((7, 7, 0), (8, 8, 1)).data.materials.append(bpy.data.materials.new("Mine"))
    if job != "rig":  # whose action is made in its last step but one
        next(steps)
    steps.close()
    assert sorted(set(names()) - set(before)) == ["Box.001", "Mine"]


VANISHING = {
    "the curve": lambda obj, curve, ground: session.delete(curve),
    "the curve, by a script": lambda obj, curve, ground: bpy.data.objects.remove(curve),
    "the ground": lambda obj, curve, ground: session.delete(ground),
    "the character": lambda obj, curve, ground: session.delete(obj),
    "the character, by a script": lambda obj, curve, ground: bpy.data.objects.remove(obj),
    "the clip": lambda obj, curve, ground: bpy.data.batch_remove(
        [obj.restride.clips[0].action or obj.restride.clips[0].object]
    ),
}


@pytest.mark.parametrize("kind", ["rig", "mesh"])
@pytest.mark.parametrize("vanish", VANISHING.values(), ids=VANISHING)
def test_an_input_that_vanishes_is_a_plain_refusal(kind, vanish):
    for count in (1, 4):
        session.reset()
        given = inputs(kind)
        steps = started(*given, count)
        vanish(*given)
        with pytest.raises(api.RestrideError, match="deleted"):
            list(steps)
        assert not any("on Path" in name or "scratch" in name for name in names())


def test_an_edit_to_the_result_in_mid_job_is_not_overwritten():
    obj, curve, ground = inputs()
    api.follow_path(obj, curve, ground=ground)
    steps = started(obj, curve, ground, 2)
    key = cast.fcurves(obj.animation_data.action)[0].keyframe_points[0]
    key.co.y = 0.5
    with pytest.raises(api.RestrideError, match="result of 'Person' was changed"):
        list(steps)
    assert key.co.y == 0.5


def test_a_setting_changed_in_mid_job_is_not_overwritten():
    obj, curve, ground = inputs()
    steps = started(obj, curve, ground, 2)
    obj.restride.timing = "STRETCH"
    with pytest.raises(api.RestrideError, match="setting of 'Person' was changed"):
        list(steps)
    assert obj.restride.timing == "STRETCH"


def test_other_work_in_mid_job_does_not_stop_it():
    obj, curve, ground = inputs()
    prop, spare = session.empty("Prop"), bpy.data.actions.new("Spare")
    steps = started(obj, curve, ground, 2)
    session.delete(prop)
    bpy.data.actions.remove(spare)
    curve.select_set(True)
    bpy.context.scene.frame_set(20)
    list(steps)
    assert obj.animation_data.action.name == "Walk on Path"


def test_an_undo_stops_a_job_and_brings_back_none_of_its_scratch_data():
    given = inputs()
    bpy.ops.ed.undo_push(message="Before")
    before, steps = names(), started(*given, 1)
    for _ in range(2):
        bpy.ops.ed.undo_push(message="In another window")
    bpy.ops.ed.undo()
    with pytest.raises(api.RestrideError, match="stopped by an undo"):
        next(steps)
    assert names() == before


def test_a_file_saved_in_mid_job_opens_without_its_scratch_data(tmp_path):
    given = inputs()
    before, steps = names(), started(*given, 1)
    session.reopen(tmp_path)
    with pytest.raises(api.RestrideError, match="opening another file"):
        next(steps)
    assert [name for name in names() if name not in before] == []


def test_a_jobs_own_stand_in_does_not_count_as_a_user_of_the_result():
    obj, curve, ground = inputs()
    action = api.follow_path(obj, curve, ground=ground).object.animation_data.action
    for _ in started(obj, curve, ground, 0):
        action.update_tag()
        bpy.context.view_layer.update()
    assert obj.animation_data.action == action
