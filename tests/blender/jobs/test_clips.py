"""Importing and adding clips, and what is detected in them."""

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from support import cast, curves, evaluated
from support.snapshot import unchanged

PERSON = samples.biped()
WALK = PERSON.clips["Walk"]
FRAMES = range(1, len(WALK) + 1, 8)


def stock_import(path):
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    bpy.ops.import_anim.bvh(filepath=str(path))
    return bpy.context.object


def test_an_import_matches_blenders_own_bone_for_bone(tmp_path):
    path = cast.write_bvh(tmp_path / "stroll.bvh", PERSON, WALK, root_offset=(30, 90, -5))
    ours, theirs = api.import_clips([path]), stock_import(path)
    assert [(clip.name, clip.fps) for clip in ours.restride.clips] == [("stroll", 30)]
    for bone in theirs.data.bones:
        assert np.array(ours.data.bones[bone.name].matrix_local) == pytest.approx(
            np.array(bone.matrix_local), abs=1e-3
        )
    assert (
        np.abs(
            evaluated.tails(ours, FRAMES, PERSON.bones) - evaluated.tails(theirs, FRAMES, PERSON.bones)
        ).max()
        < 0.01
    )


@pytest.mark.parametrize("through", ["file", "object"])
def test_a_clip_with_other_offsets_lands_in_its_place_at_the_characters_size(tmp_path, through):
    obj = api.import_clips(cast.write_bvh(tmp_path / "a.bvh", PERSON, WALK))
    other = cast.write_bvh(
        tmp_path / "b.bvh", PERSON, PERSON.clips["Turn Left"], root_offset=(200, 80, 250), stretch=1.04
    )
    theirs = stock_import(other)
    api.add_clip(obj, other if through == "file" else theirs)
    ours, larger = (evaluated.heads(each, FRAMES, PERSON.bones) for each in (obj, theirs))
    assert np.abs(ours - larger / 1.04).max() < 0.01


def test_each_clip_keeps_its_own_rate(tmp_path):
    paths = [cast.write_bvh(tmp_path / f"{fps}.bvh", PERSON, WALK[:: 30 // fps], fps=fps) for fps in (30, 15)]
    obj = api.import_clips(paths, scale=0.01)
    fast, slow = (cast.recorded(obj, name) for name in ("30", "15"))
    assert len(fast.hips) == len(slow.hips) == len(WALK)
    assert np.abs(fast.joints - slow.joints).max() < 0.02
    assert fast.hips == pytest.approx(WALK[:, 0, :3, 3], abs=1e-3)
    assert api.propose_scale(paths[0]) == 0.01


def test_an_opening_t_pose_is_left_out_and_frames_keep_their_numbers(tmp_path):
    poses = np.concatenate([[PERSON.rest] * 2, PERSON.clips["Run"]])
    obj = api.import_clips(cast.write_bvh(tmp_path / "run.bvh", PERSON, poses))
    result = api.follow_path(obj, api.fit_path(obj))
    assert result.sources[0].clip_start == 3
    assert "frames 1 to 2" in result.warnings[0]


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "blank lines": lambda text: text.replace("\n", " \n\n"),
    "exponents": lambda text: text.replace("\n0.000000 ", "\n0e-3 ").replace("0.0333333", "3.33333E-2"),
    "an end-of-file mark": lambda text: text + "\x1a",
    "no last newline": lambda text: text.rstrip(),
    "brace on the same line": lambda text: text.replace("\n{", " {"),
    "too few stated": lambda text: text.replace(f"Frames: {len(WALK)}", "Frames: 7"),
    "too many stated": lambda text: text.replace(f"Frames: {len(WALK)}", "Frames: 999999999"),
    "short frame time": lambda text: text.replace("0.0333333", ".0333"),
}


@pytest.mark.parametrize("change", SAVED.values(), ids=SAVED)
def test_bvh_as_people_save_it(tmp_path, change):
    clean = cast.write_bvh(tmp_path / "clean.bvh", PERSON, WALK)
    (tmp_path / "歩く é.BVH").write_bytes(change(clean.read_text()).encode())
    obj = api.import_clips([clean, tmp_path / "歩く é.BVH"])
    first, second = obj.restride.clips
    assert (second.name, second.fps) == ("歩く é", 30)
    assert cast.key_values(first.action) == cast.key_values(second.action)


BROKEN = {
    "cut off": lambda text: text[: len(text) * 2 // 3].rstrip("0123456789. -\n"),
    "no MOTION": lambda text: text[:900],
    "not a number": lambda text: text[:-200] + text[-200:].replace(text.split()[-1], "nan"),
    "no frames": lambda text: text[: text.index("0.0333333") + 10],
    "frame time": lambda text: text.replace("0.0333333", "-1"),
    "HIERARCHY": lambda text: text.replace("}", "", 1),
    "Wrotation": lambda text: text.replace("Zrotation", "Wrotation"),
}


@pytest.mark.parametrize(("cause", "change"), BROKEN.items(), ids=BROKEN)
def test_a_broken_bvh_is_refused_by_name_and_cause(tmp_path, cause, change):
    good = cast.write_bvh(tmp_path / "good.bvh", PERSON, WALK[:20])
    (tmp_path / "bad.bvh").write_text(change(good.read_text()))
    with unchanged(), pytest.raises(api.RestrideError, match=f"bad.*{cause}"):
        api.import_clips([good, tmp_path / "bad.bvh"])


@pytest.mark.parametrize(
    ("make", "toes", "size"),
    [
        (cast.person, ["toe.L", "toe.R"], 0.95),
        (cast.dog, ["hind_toe.L", "hind_toe.R", "front_toe.L", "front_toe.R"], 0.5),
    ],
)
def test_the_body_is_found_without_its_names(make, toes, size):
    obj = make()
    disguise = {bone.name: f'骨 "{index}": [\\' for index, bone in enumerate(obj.data.bones)}
    action = obj.animation_data.action
    obj.restride.clips.clear()
    for name, alias in disguise.items():
        obj.data.bones[name].name = alias
    result = api.follow_path(obj, curves.s_curve(6))
    found = obj.restride
    assert [clip.action for clip in found.clips] == [action]
    assert found.hips == disguise["hips"]
    assert [leg.toe for leg in found.legs] == [disguise[toe] for toe in toes]
    assert found.size == pytest.approx(size, rel=0.1)
    assert abs(int(found.clips[0].findings[2].name.split()[1][:-1]) + 90) < 12
    assert cast.motion(result).support() < 1


def test_what_was_detected_can_be_overridden():
    obj, curve = cast.person(), curves.arc(6, 1.5)
    planted, settings = cast.recorded(obj).planted, obj.restride

    def slides():
        walk = cast.motion(api.follow_path(obj, curve, timing="KEEP_SPEED"))
        return walk, np.array([walk.slide(planted & (np.arange(2) == foot)) for foot in range(2)])

    before, clip = slides()[0], settings.clips["Walk"]
    clip.use_floor, clip.floor = True, -0.25
    assert (slides()[0].hips - before.hips)[:, 2].mean() == pytest.approx(0.25, abs=0.01)
    clip.use_floor, clip.use_plants = False, True
    for index in reversed([index for index, plant in enumerate(clip.plants) if plant.foot == 1]):
        clip.plants.remove(index)
    assert (slides()[1] > 4).tolist() == [False, True]
    settings.use_hips, settings.hips = True, "gone"
    with pytest.raises(api.RestrideError, match="no bone 'gone'"):
        api.follow_path(obj, curve)


def test_a_range_of_frames_and_a_taken_name():
    obj = cast.person()
    name = api.add_clip(
        obj, obj.restride.clips["Walk to Run"].action, name="Walk", frames=(20, 90), fps=60
    ).clip
    result = api.follow_path(obj, curves.s_curve(20), timing="KEEP_SPEED")
    assert name == "Walk.001"
    assert [(span.clip, span.clip_start, span.clip_end) for span in result.sources] == [(name, 20, 90)]
    assert result.frame_end == 36


def test_an_edit_to_a_source_is_noticed():
    obj, curve = cast.person(), curves.poly([(0, 0), (5, 0)])  # a bend would slow it, and fall between keys
    before = cast.motion(api.follow_path(obj, curve)).hips
    lift = next(
        each
        for each in cast.fcurves(obj.restride.clips["Walk"].action)
        if "location" in each.data_path and each.array_index == 1
    )
    lift.keyframe_points[40].co.y -= 0.02
    assert np.abs(cast.motion(api.follow_path(obj, curve)).hips - before).max() == pytest.approx(
        0.02, abs=0.005
    )


def test_of_several_added_files_one_that_walks_is_selected(tmp_path):
    obj = api.import_clips(cast.write_bvh(tmp_path / "a.bvh", PERSON, PERSON.clips["Idle"]))
    files = {"b": "Wave", "c": "Walk", "d": "Crouch"}
    api.add_clips(
        obj, [cast.write_bvh(tmp_path / f"{k}.bvh", PERSON, PERSON.clips[v]) for k, v in files.items()]
    )
    assert obj.restride.clips[obj.restride.clip_index].name == "c"


def test_the_samples_stand_clear_of_the_default_cube_but_on_a_floor():
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.ops.mesh.primitive_cube_add(size=2)
    bpy.ops.restride.add_sample_scene()
    person = bpy.data.objects["Person"]
    hips = evaluated.heads(person, [1], ["hips"])[0, 0]
    assert -3 < hips[1] < -1.5
    assert curves.dense_points(person.restride.curve)[0, :2] == pytest.approx(hips[:2], abs=0.5)
