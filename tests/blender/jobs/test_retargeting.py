"""Clips from other skeletons. Lengths are in hundredths of the hip height unless they say otherwise."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from support import cast, creatures, curves, evaluated, measures, retargets, session
from support.retargets import PERSON, at_rest, compare, frames_of, joints, stripped
from support.snapshot import unchanged

LIMBS = joints(PERSON)


def source():
    return cast.only(cast.person(), "Walk", "Run", "Wave")


def other_build(scale=1.0):
    """The sample person with the same names, but short legs and long arms."""
    rig = at_rest(stripped(cast.person(scale)))
    for side in "LR":
        for name, length in (("thigh", 0.7), ("upper_arm", 1.2)):
            rig.pose.bones[f"{name}.{side}"].scale = (length,) * 3
    rig.pose.bones["hips"].location = rig.data.bones["hips"].matrix_local.inverted().to_3x3() @ (
        rig.data.bones["hips"].head_local * -0.28
    )
    retargets.make_rest(rig)
    return rig


def skin(rig, clip="Walk"):
    return evaluated.vertices(retargets.skins(rig)[0], frames_of(rig, clip)[::7])


def walk_file(folder, frames=slice(None), name="Stroll"):
    person = samples.biped()
    return cast.write_bvh(folder / f"{name}.bvh", person, person.clips["Walk"][frames])


@pytest.mark.parametrize("clip", ["Walk", "Run"])
def test_a_rig_of_the_same_names_keeps_its_own_lengths_and_plants_its_feet(clip):
    theirs, own = source(), other_build()
    assert api.retarget(theirs, own) == ["Walk", "Run", "Wave"]
    assert own.restride.clips[own.restride.clip_index].name == "Walk"
    api.detect(theirs)
    figures = compare(theirs, LIMBS, own, LIMBS, clip)
    assert (figures.limbs < 5, figures.stretch < 0.1, figures.slide < 2, figures.pop < 1.5) == (True,) * 4, (
        figures
    )
    trips = [np.ptp(evaluated.heads(rig, frames_of(rig, clip), ["hips"])[:, 0, 1]) for rig in (own, theirs)]
    assert trips[0] / trips[1] == pytest.approx(0.7, abs=0.01)
    assert abs(skin(own, clip)[..., 2].min()) < 0.015


VARIANTS = {
    "disguised": retargets.disguise,
    "T-pose": lambda rig: retargets.raise_arms(rig, ["upper_arm.L", "upper_arm.R"], 55),
    "eulers": lambda rig: [setattr(bone, "rotation_mode", "ZXY") for bone in rig.pose.bones],
    "left posed": lambda rig: setattr(rig.pose.bones["thigh.L"], "rotation_quaternion", (0.8, 0.6, 0, 0)),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_names_rolls_and_the_rest_pose_make_no_difference(variant):
    theirs, plain, other = source(), other_build(), other_build()
    VARIANTS[variant](other)
    for rig in (plain, other):
        api.retarget(theirs, rig, ["Walk"])
    apart = np.linalg.norm(skin(plain) - skin(other), axis=-1)
    # Skinning a shoulder up and down again does not give quite the same mesh.
    assert np.percentile(apart, 90 if variant == "T-pose" else 100) < 0.01 * 1.5


def test_units_and_the_objects_transform_make_no_difference():
    theirs, plain, large = source(), other_build(), other_build(100)
    large.scale, large.location, large.rotation_euler.z = (0.01,) * 3, (3, 4, 0.5), 1.0
    theirs.location = (-7, 2, 0)
    for rig in (plain, large):
        api.retarget(theirs, rig, ["Walk"])
    assert np.abs(skin(large) - [3, 4, 0.5] - skin(plain)).max() < 0.005
    assert np.abs(skin(plain)[0, :, :2].mean(axis=0)).max() < 0.3


def test_there_and_back_again():
    first, there, back = source(), other_build(), at_rest(stripped(cast.person()))
    api.retarget(first, there, ["Walk"])
    api.retarget(there, back)
    frames = frames_of(first, "Walk")
    apart = np.linalg.norm(evaluated.heads(first, frames) - evaluated.heads(back, frames), axis=-1)
    assert apart.max() < 0.015 * 1.75


def test_the_palms_face_as_the_sources_do():
    theirs, own = source(), other_build()
    api.retarget(theirs, own, ["Wave"])
    for frame in frames_of(own, "Wave")[::10]:
        api.play_clip(theirs, "Wave")
        bpy.context.scene.frame_set(int(frame))
        turns = [rig.pose.bones["hand.R"].matrix.to_quaternion() for rig in (theirs, own)]
        assert abs(turns[0].dot(turns[1])) > np.cos(np.radians(10) / 2)


@pytest.mark.parametrize("suffix", [".bvh", ".glb", ".fbx"])
def test_a_file_becomes_a_clip_and_leaves_nothing_else(tmp_path, suffix):
    path = walk_file(tmp_path)
    if suffix != ".bvh":
        person = cast.person()
        api.follow_path(person, api.fit_path(person))
        api.export_result(person, path := path.with_suffix(suffix))
        session.reset()
    own = other_build()
    retargets.disguise(own)
    objects = set(bpy.data.objects)
    result = api.add_clip(own, path)
    assert (result.warnings, own.restride.clips.keys(), set(bpy.data.objects)) == ((), ["Stroll"], objects)
    walked = cast.motion(api.follow_path(own, curves.s_curve(5)))
    assert (walked.slide() < 1, 0.4 < walked.planted.mean() < 0.8) == (True, True)


def test_a_file_of_two_takes_is_split_and_a_trimmed_one_keeps_its_frame_numbers(tmp_path):
    own = other_build()
    path = walk_file(tmp_path, np.r_[0:40, 5:100])
    assert api.add_clips(own, [path]) == ["Stroll", "Stroll Take 1"]
    assert [tuple(clip.action.frame_range) for clip in own.restride.clips] == [(41, 135), (1, 40)]
    result = api.add_clip(own, walk_file(tmp_path), name="Part", frames=(11, 60))
    assert (result.frame_start, result.frame_end) == (11, 60)
    assert len(own.restride_retarget.maps) == 1


def test_a_take_that_only_crouches_keeps_its_crouch(tmp_path):
    person, own = samples.biped(), other_build()
    hips = person.clips["Crouch"][:, 0, 2, 3]
    low = np.repeat(person.clips["Crouch"][[hips.argmin()]], 30, axis=0)
    api.add_clip(own, cast.write_bvh(tmp_path / "Low.bvh", person, low))
    height = evaluated.heads(own, [10], ["hips"])[0, 0, 2] / own.data.bones["hips"].head_local.z
    assert height == pytest.approx(hips.min() / hips.max(), abs=0.08)


@pytest.mark.parametrize(("make", "legs"), [(other_build, 2), (lambda: stripped(cast.dog(2.0)), 4)])
def test_basic_clips_walk_and_then_run_a_path(make, legs):
    own = make()
    retargets.disguise(own)
    assert {"Idle", "Walk", "Run", "Turn Left", "Turn Right"} <= set(api.add_basic_clips(own))
    assert len(own.restride.legs) == legs
    result = api.synthesize(own, curves.s_curve(20), behaviours=[(0, "walk"), (0.5, "run")])
    speeds = measures.ground_speed(cast.motion(result).hips, 30)
    assert speeds[-20:].mean() > 1.5 * speeds[20:40].mean()
    assert "Run" in result.sources[-1].clip
    assert result.quality.slide < 0.02 * own.restride.size


def test_a_long_tail_stays_above_the_floor():
    own = at_rest(stripped(cast.dog()))
    tail = next(bone for bone in own.pose.bones if bone.name.startswith("tail"))
    tail.scale = (1, 7, 1)
    retargets.make_rest(own)
    api.add_basic_clips(own)
    assert min(skin(own, clip.name)[..., 2].min() for clip in own.restride.clips) > -0.02


def test_bodies_that_do_not_fit_are_refused_by_name_and_nothing_is_added(tmp_path):
    person, dog, path = source(), stripped(cast.dog()), walk_file(tmp_path)
    insect = stripped(creatures.creature(6, 2)[0])
    bpy.ops.object.armature_add()
    stick, mesh = bpy.context.object, person.children[0]
    for job, message in [
        (lambda: api.retarget(person, dog), "'Person' has 2 legs and 'Dog' has 4.*Transfer"),
        (lambda: api.add_clips(dog, [path]), "'Stroll' has 2 legs"),
        (lambda: api.retarget(person, stick), "body of 'Armature' cannot be made out.*no legs"),
        (lambda: api.add_basic_clips(insect), "6 were found on 'Creature'"),
        (lambda: api.retarget(dog, person), "'Dog' has no clips"),
        (lambda: api.retarget(person, dog, ["Skip"]), "no clip 'Skip'"),
        (lambda: api.retarget(person, person), "its own clips"),
        (lambda: api.retarget(person, mesh), "is a mesh"),
        (lambda: api.map_chain(person, "Spine"), "no bone map"),
    ]:
        with unchanged(), pytest.raises(api.RestrideError, match=message):
            job()


def test_cancelling_at_any_step_leaves_the_file_as_it_was():
    theirs, own = source(), other_build()
    for stop in (1, 5, 12, 20):
        with unchanged():
            steps = api.retarget.steps(theirs, own)
            for _ in range(stop):
                next(steps)
            steps.close()


def arm_swing(rig, hand="hand.L"):
    points = evaluated.heads(rig, frames_of(rig, "Walk"), [hand, "hips"])
    return np.ptp(points[:, 0, 1] - points[:, 1, 1])


def test_a_corrected_map_redoes_its_clips_in_place_without_the_source(tmp_path):
    theirs, own = source(), other_build()
    api.retarget(theirs, own)
    before, name, actions = (
        skin(own),
        own.name,
        len(bpy.data.actions),
    )
    row = own.restride_retarget.maps[0].chains["Left Arm"]
    assert (row.source_end, row.end, arm_swing(own) > 0.2) == ("hand.L", "hand.L", True)
    bpy.data.objects.remove(theirs)
    session.reopen(tmp_path)
    own = bpy.data.objects[name]
    edited = own.restride.clips["Run"].action
    cast.fcurves(edited)[0].keyframe_points[0].co.y += 0.1
    keys = cast.key_values(edited)

    assert api.map_chain(own, "Left Arm", source=("", "")) == ["Run"]
    assert (arm_swing(own) < 0.12, arm_swing(own, "hand.R") > 0.2) == (True, True)
    assert cast.key_values(edited) == keys
    assert api.redo_clips(own) == ["Run"]
    assert arm_swing(own) < 0.12
    api.map_chain(own, "Left Arm")
    assert np.abs(skin(own) - before).max() < 1e-4
    assert len(bpy.data.actions) <= actions


def test_a_later_file_of_that_skeleton_goes_through_the_corrected_map(tmp_path):
    own = other_build()
    api.add_clip(own, walk_file(tmp_path))
    api.map_chain(own, "Left Arm", target=("", ""))
    api.add_clip(own, walk_file(tmp_path, name="Walk"))
    assert (arm_swing(own) < 0.12, arm_swing(own, "hand.R") > 0.2) == (True, True)
    for chain, options, message in [
        ("Wing", {}, "must be one of Spine"),
        ("Spine", {"target": ("hips", "nose")}, "'nose' that is not there"),
        ("Right Arm", {"target": ("hand.R", "foot.L")}, "does not hang from"),
        ("Left Leg", {"source": ("", "")}, "cannot be left out"),
        ("Spine", {"source": "hips"}, "a first and a last bone"),
    ]:
        with unchanged(), pytest.raises(api.RestrideError, match=message):
            api.map_chain(own, chain, **options)


def test_a_duplicate_redoes_clips_of_its_own():
    theirs, own = source(), other_build()
    api.retarget(theirs, own, ["Walk"])
    twin = own.copy()
    bpy.context.scene.collection.objects.link(twin)
    api.map_chain(twin, "Left Arm", source=("", ""))
    assert twin.animation_data.action == twin.restride.clips[0].action != own.restride.clips[0].action
    assert (arm_swing(twin) < 0.12, arm_swing(own) > 0.2) == (True, True)


def test_a_redo_keeps_the_clip_of_a_rig_that_was_turned_and_renamed():
    theirs, own = source(), other_build()
    api.retarget(theirs, own, ["Walk"])
    api.map_chain(own, "Left Arm", target=("upper_arm.L", "hand.L"))
    own.location.x, own.rotation_euler.z = 2, 1
    before = skin(own)
    retargets.disguise(own)
    assert api.redo_clips(own) == []
    assert np.abs(skin(own) - before).max() < 1e-3
    assert own.restride_retarget.maps[0].chains["Left Arm"].use_own


def test_a_linked_character_is_a_source(tmp_path):
    bpy.data.libraries.write(path := str(tmp_path / "library.blend"), {source()})
    session.reset()
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.objects = ["Person"]
    assert api.retarget(linked.objects[0], other_build(), ["Walk"]) == ["Walk"]


def test_a_first_take_that_crouches_does_not_set_the_posture_of_later_ones(tmp_path):
    person, own, plain = samples.biped(), other_build(), other_build()
    low = np.repeat(person.clips["Crouch"][[person.clips["Crouch"][:, 0, 2, 3].argmin()]], 30, axis=0)
    api.add_clip(own, cast.write_bvh(tmp_path / "Low.bvh", person, low))
    for rig in (own, plain):
        api.add_clip(rig, walk_file(tmp_path, name="Walk"))
    assert np.abs(skin(own) - skin(plain)).max() < 1e-4
    api.redo_clips(own)
    assert np.abs(skin(own) - skin(plain)).max() < 1e-4


def test_a_cycle_that_runs_in_place_still_closes(tmp_path):
    person, own = samples.biped(), other_build()
    poses = person.clips["Walk"].copy()
    poses[..., :2, 3] -= poses[:, :1, :2, 3]
    period = 20 + np.abs(poses[20:45] - poses[0]).sum(axis=(1, 2, 3)).argmin()
    api.add_clip(own, cast.write_bvh(tmp_path / "Loop.bvh", person, poses[np.r_[:period, 0]]))
    first, last = evaluated.heads(own, [1, period + 1])
    assert np.abs(first - last).max() < 0.002


def test_live_follows_a_corrected_map():
    theirs, own = source(), other_build()
    api.retarget(theirs, own, ["Walk"])
    api.follow_path(own, curves.s_curve(4))
    assert api.update_live(own) is None
    api.map_chain(own, "Left Arm", source=("", ""))
    assert api.update_live(own)


def test_a_twist_bone_takes_its_share_of_the_hands_twist():
    theirs, own = cast.only(cast.person(), "Walk"), other_build()
    bpy.ops.object.mode_set(mode="EDIT")
    forearm, twist = own.data.edit_bones["forearm.L"], own.data.edit_bones.new("twist")
    twist.head, twist.tail, twist.roll, twist.parent = forearm.center, forearm.tail, forearm.roll, forearm
    bpy.ops.object.mode_set(mode="OBJECT")
    own.children[0].vertex_groups.new(name="twist").add(range(0, 400, 7), 0.05, "REPLACE")
    at_rest(theirs).animation_data.action = None
    for frame, angle in ((1, 0), (20, 1.2)):
        theirs.pose.bones["hand.L"].rotation_quaternion = (np.cos(angle / 2), 0, np.sin(angle / 2), 0)
        theirs.pose.bones["hand.L"].keyframe_insert("rotation_quaternion", frame=frame)
    api.add_clip(theirs, theirs.animation_data.action, name="Twist")
    api.retarget(theirs, own, ["Twist"])
    turns = []
    for frame in (1, 20):
        bpy.context.scene.frame_set(frame)
        turns.append(
            [own.pose.bones[name].matrix.to_quaternion() for name in ("forearm.L", "twist", "hand.L")]
        )
    angles = [2 * np.arccos(min(abs(a.dot(b)), 1)) for a, b in zip(*turns, strict=True)]
    assert angles == pytest.approx([0, 0.6, 1.2], abs=0.08)
