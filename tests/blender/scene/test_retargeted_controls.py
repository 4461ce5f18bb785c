"""Retargeting onto rigs with constraints, and from them."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, retargets, rigify
from support.retargets import PERSON, at_rest, compare, joints, stripped

DEFORMING = joints([f"DEF-{name}" for name in PERSON])


def short_walk():
    person = cast.only(cast.person(), "Walk")
    person.restride.clips[0].use_frames, person.restride.clips[0].frames = True, (1, 45)
    api.detect(person)
    return person


def keyed_bones(rig):
    return {curve.group.name for curve in cast.fcurves(rig.restride.clips[0].action)}


@pytest.mark.parametrize("kind", ["ik", "fk"])
def test_rigify_is_keyed_on_the_controls_that_it_is_set_to(kind):
    person, rig = short_walk(), rigify.generate("human")
    for bone in (bone for bone in rig.pose.bones if "IK_FK" in bone):
        bone["IK_FK"] = float(kind == "fk")
    rig.update_tag()
    api.retarget(person, rig)
    keyed, other = keyed_bones(rig), {"ik": "fk", "fk": "ik"}[kind]
    assert {f"foot_{kind}.L", f"upper_arm_{kind}.R", "torso"} <= keyed
    assert not [name for name in keyed if name.startswith(("DEF", "ORG", "MCH", "root", f"foot_{other}"))]
    figures = compare(person, joints(PERSON), rig, DEFORMING, "Walk")
    assert (figures.limbs < 5, figures.stretch < 1, figures.slide < 2, figures.pop < 1.5) == (True,) * 4, (
        figures
    )
    result = api.follow_path(rig, curves.s_curve(2.5))
    assert (result.object, result.quality.slide < 0.02) == (rig, True)


def test_a_hand_made_ik_rig_gets_keys_on_its_targets_and_poles():
    person, rig = short_walk(), at_rest(stripped(cast.person()))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for side in "LR":
        foot, target, pole = bones[f"foot.{side}"], bones.new(f"a.{side}"), bones.new(f"b.{side}")
        target.head, target.tail, target.roll = foot.head, foot.tail, foot.roll
        pole.head = np.add(bones[f"shin.{side}"].head, (0, -0.5, 0))
        pole.tail = np.add(pole.head, (0, 0, 0.1))
        target.use_deform = pole.use_deform = False
        bones[f"hand.{side}"].head.z -= 0.03  # so that it is of another build
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in "LR":
        ik = rig.pose.bones[f"shin.{side}"].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = rig, f"a.{side}", 2
        ik.pole_target, ik.pole_subtarget, ik.pole_angle = rig, f"b.{side}", -np.pi / 2
        turn = rig.pose.bones[f"foot.{side}"].constraints.new("COPY_ROTATION")
        turn.target, turn.subtarget = rig, f"a.{side}"
    api.retarget(person, rig)
    assert {"a.L", "a.R", "b.L", "b.R"} <= keyed_bones(rig)
    figures = compare(person, joints(PERSON), rig, joints(PERSON), "Walk")
    assert (figures.limbs < 5, figures.slide < 2) == (True, True), figures


def test_a_walk_keyed_on_rigify_goes_onto_a_plain_rig():
    rig = rigify.generate("human")
    rigify.key_walk(rig, "human")
    api.add_clip(rig, rig.animation_data.action, name="Walk")
    person = stripped(cast.person())
    api.retarget(rig, person)
    figures = compare(rig, DEFORMING, person, joints(PERSON), "Walk")
    assert (figures.limbs < 7, figures.slide < 2) == (True, True), figures


def test_hips_that_are_connected_to_a_root_take_it_along():
    person, rig = short_walk(), at_rest(stripped(cast.person()))
    api.add_root_bone(rig)

    def connect(bone):
        if bone.name == "hips":
            bone.parent.tail = bone.head
            bone.use_connect = True
        bone.head.z -= 0.03 * bone.name.startswith("hand")

    retargets.edit(rig, connect)
    api.retarget(person, rig)
    theirs, own = (evaluated.heads(each, [1, 40], ["hips"]) for each in (person, rig))
    assert np.abs(own - theirs).max() < 0.03
