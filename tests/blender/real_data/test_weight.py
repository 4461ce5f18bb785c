"""Turns, starts, stairs and laps on real motion. Figures come from the evaluated scene; -s shows them."""

import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, graphs, grounds, measures, rigs, weight

GRAVITY = 981  # the captures are in centimetres
RUNNING_TURNS = ("C11", "C12", "C13", "C14", "C15", "C16")
WALKING_TURNS = ("B9", "B10", "B11", "B12", "B13", "B14")


def accad(data, *codes):
    return api.import_clips([next((data / "accad-male1").glob(f"Male1_{code}_*")) for code in codes])


def ual(data, *clips):
    obj = rigs.download(data / "rigs" / graphs.UAL[0])
    api.add_clips(obj, [rigs.action_like(name) for name in clips])
    api.play_clip(obj)
    return obj


def replays(obj):
    """The first clip on the path of each other's hips: the result, and its time over the capture's."""
    source, *turns = obj.restride.clips.keys()
    for name in turns:
        api.play_clip(obj, name)
        frames = range(1, int(obj.animation_data.action.frame_range[1]) + 1)
        path = weight.steady(evaluated.heads(obj, frames, ["Hips"])[:, 0]) * [1, 1, 0]
        result = api.follow_path(obj, curves.poly(path), source)
        yield result, result.frame_end / len(frames)


def test_a_straight_run_takes_the_captured_turns_as_they_do(data):
    obj, every_lean = accad(data, "C03", *RUNNING_TURNS), []
    for result, time in replays(obj):
        hips, leans, lead = cast.turn_of(obj, evaluated.frames_of(result))
        every_lean.append(leans)
        print(f"grip {weight.grip(hips, GRAVITY):.2f}, head lead {lead:.2f}, time {time:.2f}")
        assert weight.grip(hips, GRAVITY) <= 0.7
        assert 0.12 <= lead <= 0.48
        assert time == pytest.approx(1, abs=0.25)
        assert not result.warnings
    lean = weight.fit(np.hstack(every_lean))
    print(lean)
    assert 0.6 <= lean.slope <= 1.1
    assert lean.correlation >= 0.8


def test_a_straight_walk_slows_for_the_captured_turns(data):
    obj = accad(data, "B3", *WALKING_TURNS)
    grips = [weight.grip(cast.motion(result).hips, GRAVITY) for result, _ in replays(obj)]
    print(np.round(grips, 2))
    assert max(grips) <= 0.25


@pytest.mark.parametrize("code", ["C10", "C13", "B16"])
def test_a_capture_that_turns_hard_is_unchanged_on_its_own_path(data, code):
    obj = accad(data, code)
    frames = range(1, int(obj.animation_data.action.frame_range[1]) + 1)
    recorded = evaluated.tails(obj, frames)
    result = api.follow_path(obj, api.fit_path(obj), lock_feet=False)
    assert evaluated.frames_of(result) == frames
    assert np.abs(evaluated.tails(obj, frames) - recorded).max() < 0.1


def test_cycles_alone_stand_jog_and_stand(data):
    obj, line = ual(data, *graphs.UAL[1]), curves.poly([(0, 0), (25, 0)])
    moved = cast.motion(api.synthesize(obj, line, behaviours=[(0, "idle"), (0, "run"), (1, "idle")]))
    print(
        f"grip {weight.grip(moved.hips, 9.81):.2f}, slide {moved.slide():.2f} on {moved.planted.mean():.0%}"
    )
    assert weight.grip(moved.hips, 9.81) <= 0.7
    assert moved.slide() <= 2
    assert moved.planted.mean() > 0.4
    assert np.abs(weight.velocity(moved.hips)).max() > 5.5


@pytest.mark.parametrize("upwards", [True, False])
@pytest.mark.parametrize("skinned", [False, True])
def test_a_walk_takes_every_tread(data, skinned, upwards):
    obj, metre = (ual(data, "Walk_Loop"), 1) if skinned else (accad(data, "B3"), 100)
    steps = {"steps": 10, "rise": 0.17 * metre, "run": 0.28 * metre}
    ends = metre * np.array([(-2.5, 0), (5, 0)])
    flight, _ = grounds.stairs(**steps, unit=metre)
    result = api.follow_path(obj, curves.poly(ends if upwards else ends[::-1]), ground=flight)
    frames, walk = evaluated.frames_of(result), cast.motion(result)
    knees, treads = [], []
    for foot, leg in enumerate(obj.restride.legs):
        chain = [bone.name for bone in obj.pose.bones[leg.toe].parent_recursive[2::-1]]
        knees.append(weight.knee_bend(*evaluated.heads(obj, frames, chain).swapaxes(0, 1)).max())
        middles = (walk.toes[:, foot, 0] + walk.ankles[:, foot, 0]) / 2
        still = measures.runs(measures.ground_speed(walk.toes, 30)[:, foot] < 0.1 * walk.size)
        treads += [
            int(middles[(start + stop) // 2] // steps["run"]) for start, stop in still if stop - start > 6
        ]
    skin = rigs.skin(obj, frames) if skinned else np.hstack([walk.joints, evaluated.tails(obj, frames)])
    depth = 100 * weight.depth_in_stairs(skin, **steps).max() / metre
    print(f"treads {sorted(treads)}, knee {max(knees):.0f}, depth {depth:.2f} cm")
    assert sorted(tread for tread in treads if 0 <= tread < 9) == list(range(9))
    assert max(knees) <= 110
    assert depth <= 1


def test_a_trotting_dog_leans_and_bends_through_a_slalom(data):
    obj, along = api.import_clips([data / "dog-mann" / "D1_009_KAN01_002.bvh"]), np.linspace(0, 2500, 600)
    result = api.follow_path(obj, curves.poly(np.column_stack([along, 60 * np.sin(2 * np.pi * along / 600)])))
    names = [
        "LeftUpLeg",
        "RightUpLeg",
        "LeftArm",
        "RightArm",
        "LeftFoot",
        "RightFoot",
        "LeftHand",
        "RightHand",
    ]
    joints = evaluated.heads(obj, evaluated.frames_of(result), [*names, "Hips", "Spine1"])
    hips, back = joints[:, 8], joints[:, 8:].mean(axis=1)
    trots = np.abs(weight.velocity(hips)) > 100
    lean = weight.fit(weight.leans(back, joints[:, 4:8].mean(axis=1), hips, GRAVITY)[:, trots])
    bend = weight.fit(weight.spine_bends(joints[:, :4])[:, trots])
    print(f"lean {lean}, spine {bend}")
    assert 0.45 <= lean.slope <= 1.05
    assert 0.15 <= bend.slope <= 0.95


@pytest.mark.parametrize("mesh", [False, True])
def test_a_lap_has_no_seam(data, mesh):
    obj = graphs.baked(data / "rigs" / graphs.UAL[0], ["Walk_Loop"]) if mesh else accad(data, "B3")
    result = api.follow_path(obj, curves.poly(weight.circle(1.3 if mesh else 130)[:-1], closed=True))
    seam = weight.seam(cast.shown(result, step=1))
    print(f"seam {seam:.2f}")
    assert seam <= 1
