"""The graph on real libraries. Figures come from the evaluated scene; run with -s to see them."""

import re

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from support import cast, curves, evaluated, graphs, measures, rigs, weight

NOT_PLAIN = ("Box", "Skip", "Crawl", "Side", "Backwards", "RunBack.", "Hop", "Leap", "Jump", "Lie")


def check(name, figures, most_pop, least_planted=0.4):
    print(name, figures, f"pop ratio {figures.pop / most_pop * 1.5:.2f}")
    assert min(figures.right) >= 0.9
    assert figures.gap <= 5
    assert figures.ends <= 15
    assert figures.slide <= 4
    assert figures.planted >= least_planted
    assert figures.pop <= most_pop


def on_s_curve(obj, length, *, tips=False, seed=0, running_from=2.2):
    curve = curves.s_curve(length)
    result = api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK, seed=seed)
    moved = cast.motion(result, tips=tips)
    return result, graphs.walk_run_walk(moved.joints, moved.hips, moved.toes, moved.size, curve, running_from)


def check_right_angles(obj):
    """Each is run with its recorded turn, at that turn's own timing. It takes SWERVING and SPEEDING.

    Which turn fits depends on the strides that lead up to it: with sides of 920 cm the left one is taken with
    `RunTurnLeft45`. The choice at 900 cm does not change with the seed, or with the rounding of the clips.
    """
    for side, name in ((1, "RunTurnLeft90"), (-1, "RunTurnRight90")):
        corner = curves.poly([(0, 0), (900, 0), (900, side * 900)])
        result = api.synthesize(obj, corner, behaviours=[(0, "run")])
        hips, leans, lead = cast.turn_of(obj, evaluated.frames_of(result))
        apart, lean = np.abs(weight.flat(hips) - 900), weight.fit(leans)
        span = next(each for each in result.sources if each.frame_end > apart.argmin())
        print(f"{span.clip}: grip {weight.grip(hips, 981):.2f}, {lean}, {lead=:.2f}, {apart.min():.0f} cm")
        assert name in span.clip
        assert span.clip_end - span.clip_start == pytest.approx(span.frame_end - span.frame_start, abs=0.5)
        assert apart.min() <= 60
        assert weight.grip(hips, 981) <= 0.7
        assert 0.6 <= lean.slope <= 1.1
        assert lean.correlation >= 0.8
        assert 0.12 <= lead <= 0.48


def test_a_captured_person_walks_runs_turns_and_meets_poses(data):
    obj = api.import_clips(sorted((data / "accad-male1").glob("*.bvh")))
    most_pop = 1.5 * cast.recorded(obj, "Male1_C05_WalkToRun").pop
    report = api.build_graph(obj)
    assert (report.nodes, report.cut_off, report.dead_ends) == (12_320, {}, {})
    for seed in range(2):
        result, figures = on_s_curve(obj, 5000, seed=seed)
        check("accad", figures, most_pop)
        long = [span.clip for span in result.sources if span.frame_end - span.frame_start > 20]
        assert long
        assert not [name for name in long if any(word in f"{name}." for word in NOT_PLAIN)]

    check_right_angles(obj)

    pins = [(1, "Male1_A1_Stand", 30), (150, "Male1_C03_Run", 20), (400, "Male1_A7_Crouch", 100)]
    result = api.synthesize(obj, poses=pins)
    moved, joints = cast.motion(result), evaluated.heads(obj, [pin[0] for pin in pins])
    errors = [graphs.pose_error(obj, *pin[1:], own) for pin, own in zip(pins, joints, strict=True)]
    print("pins", errors, moved.slide(), moved.planted.mean(), 1.5 * moved.pop / most_pop)
    assert max(errors) <= 1
    assert moved.slide() <= 4
    assert moved.planted.mean() >= 0.4
    assert moved.pop <= most_pop


def test_a_captured_dog_walks_and_runs(data):
    """It walks at 2.4 hip heights a second and trots at 4.1. `bench_graph_large` takes all its clips."""
    files = sorted(
        path for number in ("07", "08", "09", "10") for path in (data / "dog-mann").glob(f"D1_0{number}*")
    )
    obj = api.import_clips(files)
    most_pop = 1.5 * cast.recorded(obj, "D1_009_KAN01_002", tips=True).pop
    check("dog", on_s_curve(obj, 50 * obj.restride.size, tips=True, running_from=3.2)[1], most_pop)


@pytest.mark.parametrize(("library", "feet"), [(graphs.UAL, 2), (graphs.HORSE, 4)])
def test_a_mesh_library_walks_and_runs(data, library, feet):
    obj = graphs.baked(data / "rigs" / library[0], library[1])
    api.build_graph(obj)
    run = api.make_loop(obj, obj.restride.clips[2].name)
    most_pop = 1.5 * measures.pop(*graphs.mesh_points(run.object, evaluated.frames_of(run)), 30)
    size = obj.restride.size
    curve = curves.s_curve(50 * size)
    result = api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK)
    vertices, centre = graphs.mesh_points(result.object, evaluated.frames_of(result))
    toes = vertices[:, graphs.sole_vertices(vertices, centre, feet)]
    check(library[0], graphs.walk_run_walk(vertices, centre, toes, size, curve, 3), most_pop)


@pytest.mark.parametrize(
    ("file", "gaits"),
    [
        ("Fox.glb", ("Walk", "Run")),
        (graphs.UAL[0], ("Walk_", "Jog_Fwd")),
        ("Husky.glb", ("Walk", "Gallop(?!_Jump)")),
        ("Animated Human.fbx", ("Walk", "Run|Action")),
    ],
)
def test_a_game_rig_uses_its_plain_cycles_of_all_that_it_has(data, file, gaits):
    obj = rigs.download(data / "rigs" / file)
    api.add_clips(obj, list(bpy.data.actions))
    curve = curves.s_curve(50 * obj.restride.size)
    result = api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK)
    moved = cast.motion(result)
    along = graphs.shares(moved.hips, curve)
    walked, ran = set(), set()
    for span in (span for span in result.sources if not span.into):
        from_middle = abs(along[(span.frame_start + span.frame_end) // 2 - 1] - 0.5)
        if from_middle < 1 / 6:
            ran.add(span.clip)
        elif from_middle >= 1 / 6 + 0.05:  # nearer than that, the run gathers and loses its speed
            walked.add(span.clip)
    for gait, clips in zip(gaits, (walked, ran), strict=True):
        assert clips
        assert [clip for clip in clips if not re.search(gait, clip)] == []
    assert moved.gap(curve) <= 5
    assert moved.end_miss(curve) <= 15
    assert np.isfinite(moved.joints).all()
