"""Clips that are no clean walk: falls, drift, noise, and bodies with no legs or no knees."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from bl_ext.user_default.restride import api
from support import animals, cast, curves, evaluated, measures, rigs, storing
from support.snapshot import unchanged

PERSON = storing.PERSON
WALK = PERSON.clips["Walk"]


def skin(result):
    return rigs.skin(result.object, evaluated.frames_of(result))


def played(result):
    return [span.clip for span in result.sources if not span.into]


def imported(tmp_path, poses):
    return api.import_clips(cast.write_bvh(tmp_path / "take.bvh", PERSON, poses), scale=0.01)


@pytest.fixture
def mortal():
    made = animals.animal(animals.PERSON, Walk=animals.WALK, Idle=animals.IDLE)
    return cast.animal(made.with_clips(Topple=animals.fall(made)))


def test_a_fall_never_repeats_or_turns_up_unasked(mortal):
    with pytest.raises(api.RestrideError, match="no whole stride"):
        api.follow_path(mortal, curves.s_curve(9), "Topple")
    with pytest.raises(api.RestrideError, match="no cycle"):
        api.make_loop(mortal, "Topple")
    heads = evaluated.heads(mortal, evaluated.frames_of(api.synthesize(mortal, frames=400))[::4], ["head"])
    assert heads[..., 2].min() > 1.3


@pytest.mark.parametrize("on_curve", [True, False])
def test_a_fall_that_is_asked_for_ends_the_result_on_the_floor(mortal, on_curve):
    api.label_clip(mortal, "Topple", "die")
    asked = {"curve": curves.s_curve(5)} if on_curve else {"frames": 120}
    result = api.synthesize(mortal, behaviours=[(0, "walk"), (1 if on_curve else 0.7, "die")], **asked)
    assert played(result)[0] == "Walk"
    assert played(result).index("Topple") == len(played(result)) - 1
    heights = skin(result)[..., 2]
    assert heights[-1].max() < 0.7
    assert heights.min() > -0.04
    assert any("lifted by up to 0.2" in warning for warning in result.warnings)


def test_nothing_follows_a_fall_but_a_clip_that_gets_up(mortal):
    asked = {"curve": curves.s_curve(8), "behaviours": [(0, "walk"), (0.5, "die")]}
    api.label_clip(mortal, "Topple", "die")
    with unchanged(), pytest.raises(api.RestrideError, match=r"'die' ends in a fall.*at the end"):
        api.synthesize(mortal, **asked)
    rising = mortal.restride.clips["Topple"].action.copy()
    for curve in cast.fcurves(rising):
        keys = evaluated.read(curve.keyframe_points, "co", 2)
        curve.keyframe_points.foreach_set("co", np.column_stack([keys[:, 0], keys[::-1, 1]]).ravel())
        curve.update()
    api.add_clip(mortal, rising, name="Rise")
    order = [name for name in played(api.synthesize(mortal, **asked)) if name != "Idle"]
    assert list(dict.fromkeys(order)) == ["Walk", "Topple", "Rise"]
    assert order[-1] == "Walk"


@pytest.mark.parametrize("radius", [1.2, -3])
def test_a_loop_in_place_stays_in_place_from_a_walk_in_a_circle(radius):
    obj = cast.only(cast.person(), "Walk")
    api.follow_path(obj, curves.arc(2 * np.pi * abs(radius) - 0.5, radius))
    api.add_clip(obj, obj.animation_data.action.copy(), name="Circle")
    loop = api.make_loop(obj, "Circle", in_place=True)
    frames = evaluated.frames_of(loop)
    hips = evaluated.heads(obj, frames, ["hips"])[:, 0]
    assert np.ptp(hips[:, :2], axis=0).max() < 0.1
    assert np.linalg.norm(hips[-1] - hips[0]) < 0.02
    assert abs(np.diff(cast.heading(obj, frames)[[0, -1]])) < 0.05


def test_a_stand_that_drifts_keeps_to_its_spot(tmp_path):
    idle = PERSON.clips["Idle"]
    obj = imported(tmp_path, animals.moved(idle, np.linspace(0, 1, len(idle))[:, None] * [0.2, 0.1, 0]))
    for result in (lambda: api.synthesize(obj, frames=400), lambda: api.make_loop(obj)):
        toes = evaluated.heads(obj, evaluated.frames_of(result())[::5], ["toe.L", "toe.R"])
        assert np.ptp(toes, axis=0).max() < 0.02


@pytest.mark.parametrize(("make", "front"), [(animals.snake, "link0"), (animals.hopper, "head")])
def test_a_body_with_no_legs_follows_at_the_speed_that_it_is_given(make, front):
    obj, curve = cast.animal(make()), curves.s_curve(16)
    with unchanged(), pytest.raises(api.RestrideError, match="give it a Speed"):
        api.follow_path(obj, curve)
    result = api.follow_path(obj, curve, speed=2)
    points = skin(result)
    middle = points.mean(axis=1)
    assert result.frame_end == pytest.approx(16 / 2 * 30, rel=0.06)
    for end in (points[60:, :8], points[60:, -8:]):  # so a snake must bend
        assert measures.curve_gap(end.mean(axis=1), curves.dense_points(curve), 30) < 0.15
    assert np.percentile(points[..., 2].min(axis=1), [0, 15]) == pytest.approx(0, abs=0.02)
    assert (evaluated.heads(obj, [120], [front])[0, 0] - middle[119]) @ (middle[130] - middle[110]) > -0.1
    assert not result.warnings


def test_a_hopper_goes_only_while_it_is_in_the_air():
    points = skin(api.follow_path(cast.animal(animals.hopper()), curves.poly([(0, 0), (8, 0)]), speed=2))
    lowest = points[..., 2].min(axis=1)
    sits = np.maximum(lowest[1:], lowest[:-1]) < 0.01
    assert sits.mean() > 0.2
    assert measures.ground_speed(points.mean(axis=1), 30)[sits].max() < 0.1


def test_legs_of_one_bone_hold_their_plants():
    made = animals.animal(animals.Shape(leg="stiff", arms=0.6), Walk=animals.WALK)
    result = api.follow_path(cast.animal(made), curves.s_curve(8))
    points = skin(result)
    assert measures.sole_speed(points, 30, 1) < 0.1 * animals.WALK.speed
    assert points[..., 2].min() > -0.03
    assert not result.warnings


def test_a_tail_is_kept_out_of_the_floor():
    made = animals.animal(replace(animals.DOG, tail=-0.15), Walk=animals.WALK)
    result = api.follow_path(cast.animal(made), curves.s_curve(8))
    assert skin(result)[..., 2].min() > -0.04
    assert not result.warnings


def test_feet_are_planted_under_two_degrees_of_noise(tmp_path):
    head, motion = cast.write_bvh(tmp_path / "a.bvh", PERSON, WALK).read_text().split("0.0333333\n")
    rows = np.loadtxt(motion.splitlines())
    rows[:, 3:] += np.random.default_rng(0).normal(0, 2, rows[:, 3:].shape)
    (tmp_path / "a.bvh").write_text(f"{head}0.0333333\n" + "\n".join(" ".join(map(str, row)) for row in rows))
    result = api.follow_path(api.import_clips(tmp_path / "a.bvh", scale=0.01), curves.s_curve(9))
    walk = cast.motion(result)
    assert walk.planted.mean() > 0.4
    assert walk.support() < 5
    assert "shakes" in result.warnings[0]


def test_a_t_pose_that_a_filter_has_smeared_is_left_out(tmp_path):
    t_pose = PERSON.rest.copy()
    for side, angle in ((".L", -1.3), (".R", 1.3)):
        arm = [PERSON.bones.index(name + side) for name in ("upper_arm", "forearm", "hand")]
        shoulder = t_pose[arm[0], :3, 3].copy()
        t_pose[arm] = animals.moved(
            animals.turn("y", angle) @ animals.moved(t_pose[arm][None], -shoulder), shoulder
        )[0]
    sample = replace(PERSON, rest=t_pose)
    head, motion = (
        cast.write_bvh(tmp_path / "a.bvh", sample, np.concatenate([[t_pose] * 2, WALK]))
        .read_text()
        .split("0.0333333\n")
    )
    rows = gaussian_filter1d(np.loadtxt(motion.splitlines()), 1.2, axis=0, mode="nearest")
    (tmp_path / "a.bvh").write_text(f"{head}0.0333333\n" + "\n".join(" ".join(map(str, row)) for row in rows))
    obj = api.import_clips(tmp_path / "a.bvh", scale=0.01)
    result = api.follow_path(obj, curves.s_curve(4))
    hands = evaluated.heads(obj, range(1, 30), ["hand.L", "hand.R"])
    assert 4 <= result.sources[0].clip_start <= 9
    assert np.ptp(np.linalg.norm(hands[:, 0] - hands[:, 1], axis=1)) < 0.2
    assert "T-pose" in result.warnings[0]


def test_a_root_bone_glides_where_clips_carry_their_travel_differently():
    made = animals.animal(animals.PERSON, Walk=animals.WALK, Run=animals.RUN)
    walk, run = (
        animals.moved(own, np.outer(np.arange(len(own)), [0, -cycle.speed / 30, 0]))
        for own, cycle in zip(made.clips.values(), (animals.WALK, animals.RUN), strict=True)
    )
    walk[:, 0] = made.rest[0]
    obj = cast.animal(made.with_clips(Walk=walk, Run=run))
    result = api.synthesize(obj, curves.s_curve(20), behaviours=[(0, "walk"), (0.5, "run")])
    track = evaluated.heads(obj, evaluated.frames_of(result), ["root", "hips"])
    root, hips = measures.ground_speed(track, 30).max(axis=0)
    assert set(played(result)) == {"Walk", "Run"}
    assert root < 1.2 * hips
    assert np.linalg.norm(np.diff(track[..., :2], axis=1), axis=-1).max() < 0.3


def test_trot_and_gallop_are_both_offered_and_the_users_label_wins():
    obj = cast.animal(animals.animal(animals.DOG, a=animals.WALK, b=animals.GALLOP, c=animals.TROT))
    curve = curves.s_curve(15, swing=0.3)

    def plays(behaviour):
        return set(played(api.synthesize(obj, curve, behaviours=[(0, behaviour)])))

    assert [plays(name) for name in ("walk", "gallop", "trot")] == [{"a"}, {"b"}, {"c"}]
    api.label_clip(obj, "c", "walk")
    api.label_clip(obj, "a", "gallop")
    assert [plays(name) for name in ("walk", "gallop")] == [{"c"}, {"a"}]
