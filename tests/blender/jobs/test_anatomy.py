"""Correcting what was detected in a body, and the diagram that shows it."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.scene import diagram
from support import cast, curves, evaluated, meshes, storing
from support.snapshot import unchanged


def detected(make):
    obj = cast.only(make(), "Walk")
    api.detect(obj)
    return obj


def chains(obj, part):
    """The bones that each stroke of this part starts from or passes."""
    strokes = (each for each in diagram.stored_diagram(obj).strokes if each.part == part)
    return [list(dict.fromkeys(point[0] for point in stroke.points)) for stroke in strokes]


def legs(obj):
    return sorted((leg.top, leg.toe) for leg in obj.restride.legs)


def test_the_diagram_follows_the_pose_of_a_moved_and_hidden_rig(scene):
    obj = detected(cast.person)
    obj.location, obj.rotation_euler.z, obj.scale = (3, 1, 2), 1, (2, 2, 2)
    wanted = evaluated.heads(obj, [20], ["thigh.L", "shin.L", "foot.L", "toe.L", "hips"])[0]
    ahead = np.diff(evaluated.heads(obj, [4, 36], ["hips"])[:, 0], axis=0)[0]
    skin = evaluated.vertices(obj.children[0], [20])[0]
    obj.hide_viewport = True
    scene.frame_set(20)
    places = {}
    for stroke in diagram.stored_diagram(obj).strokes:
        places.setdefault(stroke.part, diagram.places_of(obj, stroke.points))
    assert places["leg"][:4] == pytest.approx(wanted[:4], abs=1e-4)
    assert places["hips"][0] == pytest.approx(wanted[4], abs=1e-4)
    assert np.linalg.norm(places["sole"][:, None] - skin, axis=-1).min(axis=1).max() < 0.1
    [arrow] = np.diff(places["facing"], axis=0)
    assert arrow @ ahead > 0.95 * np.linalg.norm(arrow) * np.linalg.norm(ahead)
    assert {"spine", "neck", "head", "arm", "hand", "symmetry"} < places.keys()


def test_a_mesh_shows_its_feet(scene):
    obj = meshes.keyed_object("Walker", storing.PERSON.skin(storing.POSES), storing.PERSON.faces)
    api.detect(obj)
    scene.frame_set(30)
    soles = [diagram.places_of(obj, each.points).mean(axis=0) for each in diagram.stored_diagram(obj).strokes]
    toes = storing.POSES[29, [storing.PERSON.bones.index(name) for name in ("toe.L", "toe.R")], :3, 3]
    assert np.linalg.norm(np.array(soles)[:, None] - toes, axis=-1).min(axis=0).max() < 0.12
    with unchanged(), pytest.raises(api.RestrideError, match="is a mesh"):
        api.set_part(obj, "hips", "HIPS")


@pytest.mark.parametrize("clicked", ["top", "toe"])
def test_a_leg_is_taken_away_and_given_back_from_either_end(clicked):
    obj, curve = detected(cast.dog), curves.arc(2, 0.6)
    before, last = legs(obj), obj.restride.legs[3]
    bone, toe = getattr(last, clicked), last.toe
    wanted = cast.shown(api.follow_path(obj, curve), 1)
    api.set_part(obj, bone, "NOT_LEG")
    assert legs(obj) == [leg for leg in before if leg[1] != toe]
    assert np.abs(cast.shown(api.follow_path(obj, curve), 1)[:20] - wanted[:20]).max() > 0.005
    api.set_part(obj, bone, "FOOT")
    assert (legs(obj), obj.restride.use_legs) == (before, True)
    assert cast.shown(api.follow_path(obj, curve), 1) == pytest.approx(wanted, abs=1e-4)


def test_legs_are_built_up_from_none_without_the_halves_of_a_pelvis():
    obj = cast.only(cast.person(), "Walk")
    bpy.ops.object.mode_set(mode="EDIT")
    bones = obj.data.edit_bones
    for thigh in (bones["thigh.L"], bones["thigh.R"]):
        half = bones.new(f"pelvis {thigh.name}")
        half.head, half.tail, half.parent, thigh.parent = bones["hips"].head, thigh.head, bones["hips"], half
    bpy.ops.object.mode_set(mode="OBJECT")
    api.detect(obj)
    obj.restride.use_legs = True
    obj.restride.legs.clear()
    for foot in ("foot.R", "foot.L", "toe.L"):
        api.set_part(obj, foot, "FOOT")
    assert legs(obj) == [("thigh.L", "toe.L"), ("thigh.R", "toe.R")]


def test_forelegs_become_arms_and_all_comes_back():
    obj = detected(cast.dog)
    settings, before = obj.restride, obj.restride.diagram
    for side in "LR":
        api.set_part(obj, f"front_toe.{side}", "HAND")
    assert [leg.toe for leg in settings.legs] == ["hind_toe.L", "hind_toe.R"]
    assert chains(obj, "hand") == [["front_toe.L"], ["front_toe.R"]]
    api.set_part(obj, "front_toe.L", "FOOT")
    assert ([hand.bone for hand in settings.hands], len(settings.legs)) == (["front_toe.R"], 3)
    api.reset_parts(obj)
    assert (settings.diagram, settings.use_legs, settings.use_hands) == (before, False, False)


def test_the_trunk_is_divided_where_the_user_says():
    obj = detected(cast.dog)
    [spine], [tail] = chains(obj, "spine"), chains(obj, "tail")
    neck = chains(obj, "neck")[0][0]
    for bone, part in ((spine[1], "CHEST"), (neck, "HEAD"), (tail[-2], "TAIL")):
        api.set_part(obj, bone, part)
    assert (obj.restride.chest, obj.restride.head, obj.restride.tail) == (spine[1], neck, tail[-2])
    assert [chains(obj, part) for part in ("neck", "head", "tail")] == [[spine[2:]], [[neck]], [tail[:-1]]]


def test_other_hips_are_what_follows_the_curve():
    obj, curve = detected(cast.dog), curves.poly([(0, 0), (2, 0)])
    chest = obj.restride.chest
    api.set_part(obj, chest, "HIPS")
    api.follow_path(obj, curve)
    assert evaluated.heads(obj, [1], [chest])[0, 0, :2] == pytest.approx([0, 0], abs=0.03)


def test_fields_do_the_same_from_a_script():
    obj = detected(cast.person)
    settings = obj.restride
    settings.use_head, settings.head, settings.use_hands = True, "", True
    settings.hands.remove(1)
    assert diagram.is_out_of_date(obj)
    api.detect(obj)
    assert (chains(obj, "head"), chains(obj, "hand")) == ([], [["hand.L"]])
    assert not diagram.is_out_of_date(obj)
    settings.head = "gone"
    with pytest.raises(api.RestrideError, match="no bone 'gone'"):
        api.follow_path(obj, curves.s_curve(3))
    assert bpy.ops.restride.reset_parts() == {"FINISHED"}
    assert settings.head == "head"


def test_what_cannot_be_is_refused_and_changes_nothing():
    obj = detected(cast.person)
    refusals = {
        ("hand.L", "NOT_LEG"): "in no leg",
        ("shin.L", "HIPS"): "in a leg",
        ("hips", "FOOT"): "in the trunk",
        ("hips", "HEAD"): "beyond the chest",
        ("hips", "TAIL"): "in the trunk",
        ("neck", "HAND"): "no bone of an arm",
        ("wing", "HAND"): "no bone 'wing'",
        ("hips", "NOSE"): "must be one of",
    }
    with unchanged():
        for (bone, part), cause in refusals.items():
            with pytest.raises(api.RestrideError, match=cause):
                api.set_part(obj, bone, part)
