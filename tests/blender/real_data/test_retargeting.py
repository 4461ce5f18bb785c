"""Real captures on downloaded rigs. The figures are those of `support.retargets.Figures`."""

import bpy
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, graphs, measures, retargets, rigs
from support.retargets import PERSON, at_rest, compare, frames_of, joints, stripped

USUAL = joints(("{}Arm", "{}ForeArm", "{}Hand", "{}UpLeg", "{}Leg", "{}Foot"), ("Left", "Right"))
CAPTURES = {
    "accad-male1/*_B9_*.bvh": USUAL,
    "cmu/16_35.bvh": joints(("{}humerus", "{}radius", "{}wrist", "{}femur", "{}tibia", "{}foot"), "lr"),
    "bandai/dataset-2_walk_normal_001.bvh": joints(
        ("UpperArm_{}", "LowerArm_{}", "Hand_{}", "UpperLeg_{}", "LowerLeg_{}", "Foot_{}")
    ),
}
UAL = "AnimationLibrary_Godot_Standard.gltf"
KNIGHT = joints(("upperarm.{}", "lowerarm.{}", "wrist.{}", "upperleg.{}", "lowerleg.{}", "foot.{}"), "lr")
# Each rig's joints, and the most degrees by which its limbs may differ.
TARGETS = {
    UAL: (joints([f"DEF-{name}" for name in PERSON]), 7),
    "Animated Human.fbx": (USUAL, 7),
    "Knight.glb": (KNIGHT, 25),
}


@pytest.mark.parametrize("file", TARGETS)
def test_three_captures_on_a_rig_with_no_motion(data, file):
    rig, (own, most) = stripped(rigs.download(data / "rigs" / file)), TARGETS[file]
    for pattern, theirs in CAPTURES.items():
        path = next(data.glob(pattern))
        assert api.add_clip(rig, path).warnings == ()
        figures = compare(api.import_clips([path]), theirs, rig, own, path.stem)
        print(file, path.stem, figures)
        assert figures.limbs < most
        assert figures.stretch < 1
        assert figures.slide < 2
        assert figures.pop < 1.5


def test_a_disguised_rig_shows_the_same_skin(data):
    path, skins = next(data.glob("accad-male1/*_B9_*.bvh")), []
    for seed in (None, 1):
        rig = at_rest(stripped(rigs.download(data / "rigs" / UAL)))
        if seed:
            retargets.disguise(rig, seed)
        api.add_clip(rig, path)
        skins.append(rigs.skin(rig, frames_of(rig, path.stem)[::25]))
    assert np.linalg.norm(skins[0] - skins[1], axis=-1).max() < 0.01 * np.ptp(skins[0][0, :, 2])


@pytest.mark.parametrize("file", ["Husky.glb", "Fox.glb", "horse-animations.glb"])
def test_the_captured_dog_walks_other_animals_along_a_curve(data, file):
    rig = stripped(rigs.download(data / "rigs" / file))
    api.add_clip(rig, data / "dog-mann/D1_007_KAN01_001.bvh")
    size = rig.restride.size
    result = api.follow_path(rig, curves.s_curve(12 * size))
    skin = rigs.skin(rig, evaluated.frames_of(result))
    assert measures.sole_speed(skin, 30, size) < 0.1 * cast.motion(result).speed
    lowest = skin[..., 2].min(axis=1)
    assert -0.05 * size < lowest.min() < np.percentile(lowest, 10) < 0.03 * size


def test_a_trot_whose_capture_has_lost_a_paw_keeps_a_horse_on_the_floor(data):
    rig = stripped(rigs.download(data / "rigs/horse-animations.glb"))
    api.add_clip(rig, data / "dog-mann/D1_009_KAN01_002.bvh")
    size = rig.restride.size
    result = api.follow_path(rig, curves.s_curve(12 * size))
    assert rigs.skin(rig, evaluated.frames_of(result))[..., 2].min() > -0.02 * size
    toes = evaluated.heads(rig, evaluated.frames_of(result)[-40:], [leg.toe for leg in rig.restride.legs])
    assert np.ptp(toes[..., 2].min(axis=0)) < 0.1 * size


def test_a_captured_dog_is_not_put_on_a_person(data):
    with pytest.raises(api.RestrideError, match=r"has 4 legs.*Transfer"):
        api.add_clip(stripped(cast.person()), data / "dog-mann/D1_007_KAN01_001.bvh")


def test_a_whole_library_on_a_mannequin_walks_stops_and_runs(data):
    rig = stripped(rigs.download(data / "rigs" / UAL))
    assert len(api.add_clips(rig, sorted((data / "accad-male1").glob("*.bvh")))) == 69
    most_pop, curve = 1.5 * cast.recorded(rig, "Male1_C05_WalkToRun").pop, curves.s_curve(50)
    moved = cast.motion(api.synthesize(rig, curve, behaviours=graphs.WALK_RUN_WALK))
    figures = graphs.walk_run_walk(moved.joints, moved.hips, moved.toes, moved.size, curve, 2.2)
    print(figures, most_pop)
    assert min(figures.right) >= 0.9
    assert figures.gap <= 5
    assert figures.ends <= 15
    assert figures.slide <= 4
    assert figures.pop <= most_pop
    moved = cast.motion(
        api.synthesize(rig, curve, behaviours=[(0, "walk"), (0.3, "idle", 1.5), (0.5, "run")])
    )
    standing = measures.ground_speed(moved.hips, 30) < 0.2 * moved.size
    print(moved.slide(), moved.gap(curve), moved.pop, standing.sum())
    assert moved.slide() <= 4
    assert moved.gap(curve) <= 5
    assert moved.pop <= most_pop
    assert standing.sum() >= 40


def test_a_stout_knights_hands_stay_out_of_his_trunk(data):
    rig = stripped(rigs.download(data / "rigs/Knight.glb"))
    path = next(data.glob("accad-male1/*_B9_*.bvh"))
    api.add_clip(rig, path)
    frames, body = frames_of(rig, path.stem)[::8], bpy.data.objects["Knight_Body"]
    hands = evaluated.heads(rig, frames, ["hand.l", "hand.r", "wrist.l", "wrist.r"])
    for points, trunk in zip(hands, evaluated.vertices(body, frames), strict=True):
        planes = ConvexHull(trunk).equations
        assert (points @ planes[:, :3].T + planes[:, 3]).max(axis=1).min() > 0


def test_fingers_curl_as_the_sources_do(data):
    theirs = api.import_clips([data / "rigs" / UAL])
    own = stripped(rigs.download(data / "rigs/Animated Human.fbx"))
    clip = rigs.clip_like(theirs, "Punch_Jab")
    api.retarget(theirs, own, [clip])
    frames = frames_of(own, clip)[::5]
    api.play_clip(theirs, clip)
    their_finger = evaluated.heads(theirs, frames, [f"DEF-f_index.0{each}.L" for each in (1, 2, 3)])
    finger = evaluated.heads(own, frames, [f"LeftHandIndex{each}" for each in (1, 2, 3)])
    assert retargets.limb_error(their_finger, finger) < 10


def test_a_mittens_one_finger_curls_all_four(data):
    theirs = api.import_clips([data / "rigs/Animated Human.fbx"])
    own = at_rest(stripped(rigs.download(data / "rigs" / UAL)))
    [clip] = api.retarget(
        theirs, own, [next(each.name for each in theirs.restride.clips if "Punch" in each.name)]
    )
    frames = frames_of(own, clip)[::5]
    index, ring = (
        evaluated.heads(own, frames, [f"DEF-f_{name}.0{each}.L" for each in (1, 2, 3)])
        for name in ("index", "ring")
    )
    assert retargets.limb_error(index, ring) < 5


def test_fingers_that_fan_out_from_one_joint_leave_the_hand_whole(data):
    rig = stripped(rigs.download(data / "rigs" / UAL))
    api.add_clip(rig, data / "zoo/makehuman_walk.bvh")
    for frame in frames_of(rig, "makehuman_walk")[::10]:
        bpy.context.scene.frame_set(round(frame))
        assert np.abs(np.array([bone.scale for bone in rig.pose.bones]) - 1).max() < 1e-3


@pytest.mark.parametrize("take", ["A9", "A11"])
def test_a_capture_that_only_lies_or_crawls(data, take):
    rig, path = stripped(cast.person()), next(data.glob(f"accad-male1/*_{take}_*.bvh"))
    api.add_clip(rig, path)
    frames, theirs = frames_of(rig, path.stem)[::10], api.import_clips([path], up="Y")
    own = evaluated.heads(rig, frames, joints(PERSON))
    legs = np.r_[3:6, 9:12]  # the arms swing clear of the floor
    assert retargets.limb_error(evaluated.heads(theirs, frames, USUAL)[:, legs], own[:, legs]) < 10
    assert 0 < own[..., 2].mean() < 0.3


def test_a_captured_run_is_not_lowered_to_reach_its_plants(data):
    rig, path = stripped(rigs.download(data / "rigs" / UAL)), data / "cmu/16_35.bvh"
    api.add_clip(rig, path)
    theirs = api.import_clips([path])
    assert compare(theirs, CAPTURES["cmu/16_35.bvh"], rig, TARGETS[UAL][0], path.stem).limbs < 1.7


def test_a_fighter_whose_own_clips_keep_one_heel_up_walks_on_both_soles(data):
    rig = api.import_clips([data / "zoo/mannequiny.glb"])
    api.add_clip(rig, data / "cmu/16_16.bvh")
    ankles = evaluated.heads(rig, frames_of(rig, "16_16")[::4], ["foot.l", "foot.r"])
    left, right = np.percentile(ankles[..., 2], 25, axis=0)
    assert right == pytest.approx(left, abs=0.025)
