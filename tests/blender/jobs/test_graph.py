"""Building, keeping and searching a graph in Blender, on the sample characters."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest

from bl_ext.user_default.restride import api
from bl_ext.user_default.restride.core import samples
from bl_ext.user_default.restride.core.graph.build.graph import build
from bl_ext.user_default.restride.jobs import graph
from support import cast, curves, evaluated, graphs, grounds, measures, meshes, weight
from support.graphs import builds
from support.snapshot import unchanged


@pytest.fixture(autouse=True)
def _remembered_builds(monkeypatch):
    monkeypatch.setattr(graph, "build", graphs.remembered_build)


@pytest.fixture
def person():
    return graphs.only(cast.person(), "Idle", "Walk", "Run")


def capture():
    made = samples.biped()
    return graphs.mesh_library(
        "Mesh", {name: made.skin(made.clips[name]) for name in ("Idle", "Walk", "Run")}, made.faces
    )


def arm_curve(obj):
    return next(
        curve
        for curve in cast.fcurves(obj.restride.clips["Walk"].action)
        if "arm" in curve.data_path and len(curve.keyframe_points) > 20 and curve.array_index == 1
    )


def centres(result):
    frames = evaluated.frames_of(result)
    if result.object.type == "MESH":
        return graphs.mesh_points(result.object, frames)[1]
    return evaluated.heads(result.object, frames, ["hips"])[:, 0]


def miss(point, curve, share=1.0):
    dense = curves.dense_points(curve)
    return np.linalg.norm((point - dense[round(share * (len(dense) - 1))])[:2])


@pytest.mark.parametrize("make", [cast.person, cast.dog])
def test_a_sample_walks_runs_and_walks(make):
    obj = make()
    most_pop = 1.5 * cast.recorded(obj, "Walk to Run").pop
    curve = curves.s_curve(50 * obj.restride.size)
    moved = cast.motion(api.synthesize(obj, curve, behaviours=graphs.WALK_RUN_WALK))
    figures = graphs.walk_run_walk(moved.joints, moved.hips, moved.toes, moved.size, curve)
    assert min(figures.right) >= 0.9
    assert (figures.gap, figures.ends, figures.slide) == pytest.approx((0, 0, 0), abs=4)
    assert figures.planted >= 0.4
    assert figures.pop <= most_pop


@pytest.mark.parametrize("mesh", [False, True])
def test_either_body_stops_and_keeps_a_marker(person, mesh):
    obj, curve = capture() if mesh else person, curves.s_curve(14)
    result = api.synthesize(obj, curve, behaviours=[(0.25, "idle", 1.5)], markers=[(0.8, 210)])
    path = centres(result)
    still = graphs.speeds(path, 1) < 0.1
    assert 1.0 < still.sum() / 30 < 2.2
    assert miss(path[1:][still].mean(axis=0), curve, 0.25) < 0.1
    assert max(miss(path[209], curve, 0.8), miss(path[0], curve, 0), miss(path[-1], curve)) < 0.1
    assert result.quality.slide < 0.04


def test_a_mesh_meets_a_pinned_shape():
    obj, made = capture(), samples.biped()
    result = api.synthesize(obj, poses=[(1, "Idle", 1), (70, "Run", 12)], frames=90)
    assert result.frame_end == 90
    shown, wanted = evaluated.vertices(result.object, [70])[0], made.skin(made.clips["Run"][11])
    assert meshes.rigid_gap(shown, wanted) < 0.01


@pytest.mark.parametrize("fps", [24, 60])
def test_pins_are_met_at_any_scene_rate_and_start(person, scene, fps):
    scene.render.fps, scene.frame_start = fps, 101
    pins = [(110, "Walk", 7.5), (101 + 4 * fps, "Run", 88)]
    result = api.synthesize(person, poses=pins)
    assert (result.frame_start, result.frame_end) == (101, pins[-1][0])
    for pin, joints in zip(pins, evaluated.heads(person, [pin[0] for pin in pins]), strict=True):
        assert graphs.pose_error(person, *pin[1:], joints) < 0.005


def test_the_graph_survives_the_file_and_notices_what_makes_it_stale(person, tmp_path):
    graphs.only(person, "Walk", "Run")
    assert builds(api.build_graph.steps(person))
    first = api.synthesize(person, frames=200, seed=4).sources
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "graph.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "graph.blend"))
    cast.forget()
    obj = bpy.data.objects["Person"]
    assert not builds(api.synthesize.steps(obj, frames=50))
    assert api.synthesize(obj, frames=200, seed=4).sources == first
    assert np.ptp(np.array(obj.restride_graph.image.pixels[:4000])) > 0.5

    obj.location.x += 3
    api.label_clip(obj, "Run", "flee")
    assert not builds(api.build_graph.steps(obj))
    assert "flee" in api.build_graph(obj).behaviours
    arm_curve(obj).keyframe_points[10].co.y += 0.3
    assert builds(api.build_graph.steps(obj))
    assert builds(api.build_graph.steps(obj, alpha=1.0))
    assert not builds(api.synthesize.steps(obj, frames=50))

    cast.forget()
    obj.restride_graph["graph"]["target"] = [10**6]
    assert builds(api.build_graph.steps(obj))
    cast.forget()
    assert not builds(api.build_graph.steps(obj))


def test_more_alpha_keeps_more_edges_and_the_picture_shows_them(person):
    def orange():
        pixels = np.array(person.restride_graph.image.pixels[:]).reshape(-1, 4)
        return ((pixels[:, 0] > 0.9) & (pixels[:, 2] < 0.1)).sum()

    few, marks = api.build_graph(person, alpha=0.01), orange()
    many = api.build_graph(person, alpha=1.0)
    assert 0 < few.transitions < many.transitions < 0.5 * many.nodes**2
    assert 0 < marks < orange()
    assert [image.name for image in bpy.data.images] == ["Person Costs"]


@pytest.mark.parametrize("mesh", [False, True])
def test_mirroring_doubles_the_clips(person, mesh):
    obj = capture() if mesh else person
    plain, both = api.build_graph(obj), api.build_graph(obj, mirror=True)
    assert (both.clips, both.nodes) == (6, 2 * plain.nodes)
    result = api.synthesize(obj, poses=[(1, "Walk", 5), (60, "Walk (mirrored)", 5)])
    assert (result.sources[-1].into or result.sources[-1].clip) == "Walk (mirrored)"


def test_ignored_bones_do_not_count():
    obj = graphs.only(cast.person(), "Idle", "Wave")

    def cost():
        return max(
            span.cost for span in api.synthesize(obj, poses=[(1, "Wave", 45), (20, "Idle", 45)]).sources
        )

    counted = cost()
    for name in ("upper_arm.L", "upper_arm.R"):
        obj.restride_graph.ignored.add().name = obj.pose.bones[name].name
    assert cost() < 0.3 * counted


def test_a_banned_transition_stays_away(person):
    result = api.synthesize(person, curves.s_curve(20), behaviours=[(0.5, "run")])
    banned = next(span for span in result.sources if span.clip == "Walk" and span.into == "Run")
    assert bpy.ops.restride.ban_transition(frame=banned.frame_start) == {"FINISHED"}
    again = api.synthesize(person, person.restride.curve, behaviours=[(0.5, "run")])
    [blend] = [span for span in again.sources if span.clip == "Walk" and span.into == "Run"]
    assert max(abs(blend.clip_start - banned.clip_start), abs(blend.clip_end - banned.clip_end)) > 6
    with unchanged(), pytest.raises(api.RestrideError, match="no transition of the graph on frame 9999"):
        api.ban_transition(person, 9999)


def test_the_buttons_repeat_a_scripts_request_and_pin_what_shows(person, scene):
    result = api.synthesize(person, curves.s_curve(12), behaviours=[(1 / 3, "Run"), (1, "idle", 0.7)], seed=5)
    keys = cast.key_values(person.animation_data.action)
    assert bpy.ops.restride.synthesize() == {"FINISHED"}
    assert cast.key_values(person.animation_data.action) == keys
    assert len(person.restride.results) == 1

    span = next(span for span in result.sources if span.clip == "Run" and not span.into)
    scene.frame_set(span.frame_start)
    bpy.ops.restride.pin_pose()
    api.play_clip(person, "Idle")
    scene.frame_set(7)
    bpy.ops.restride.pin_pose()
    assert api.listed_request(person)["poses"] == [
        (span.frame_start, "Run", pytest.approx(span.clip_start)),
        (7, "Idle", 7),
    ]


def test_a_dragged_curve_bends_the_result_and_its_release_searches_again(person):
    curve = curves.s_curve(12, kind=curves.nurbs, count=6)
    result = api.synthesize(person, curve, behaviours=[(0.5, "run")])
    assert api.update_live(person) is None
    api.drag_path(curve, 1, (2, 1, 0))
    bent = api.update_live(person, dragging=True)
    assert bent.sources == result.sources
    assert miss(centres(bent)[-1], curve) < 0.1
    assert api.update_live(person, dragging=True) is None
    released = api.update_live(person)
    assert released.frame_end > result.frame_end + 10
    assert api.update_live(person) is None
    person.restride_graph.stretches[0].share = 0.1
    assert api.update_live(person).frame_end < released.frame_end - 30


@pytest.mark.parametrize("mesh", [False, True])
def test_a_crowd_has_one_object_on_each_curve_and_replaces_itself(person, mesh):
    obj = capture() if mesh else person
    paths = [curves.poly([(0, y), (5, y)]) for y in range(3)]
    playing = person.animation_data.action
    results = api.synthesize_crowd(obj, paths, seed=2)
    assert len({result.object for result in results} - {obj}) == 3
    assert person.animation_data.action == playing
    assert len({result.sources for result in results}) > 1
    for result, curve in zip(results, paths, strict=True):
        skin = result.object if mesh else result.object.children[0]
        assert miss(evaluated.vertices(skin, [result.frame_end])[0].mean(axis=0), curve) < 0.2
    counts = len(bpy.data.objects), len(bpy.data.actions)
    assert api.synthesize_crowd(obj, paths, seed=[3, 3, 3])[0].sources == results[1].sources
    assert (len(bpy.data.objects), len(bpy.data.actions)) == counts
    short = curves.poly([(0, 0), (0.001, 0)], name="Dot")
    with unchanged(), pytest.raises(api.RestrideError, match="On curve 'Dot'"):
        api.synthesize_crowd(obj, [*paths, short])


def test_a_crowds_members_lean_as_their_leader_would(person):
    curve, asked = curves.arc(7, 2.5), {"behaviours": [(0, "run"), (1, "run")]}  # so it does not stop
    for lean in (1, 0):
        person.restride.lean = lean
        api.play_clip(person)  # or its own shot would be in the way
        [member] = api.synthesize_crowd(person, [curve], **asked)
        assert cast.shown(member) == pytest.approx(
            cast.shown(api.synthesize(person, curve, **asked)), abs=1e-3
        )
        hips, neck = evaluated.heads(member.object, evaluated.frames_of(member), ["hips", "neck"]).swapaxes(
            0, 1
        )
        assert weight.leans(neck, hips, hips, 9.81)[1, 20:-20].mean() == pytest.approx(15 * lean, abs=4)


def test_it_walks_on_a_ground(person):
    def height(x, y):
        return 0.5 * np.sin(0.4 * x)

    moved = cast.motion(api.synthesize(person, curves.s_curve(10), ground=grounds.landscape(height)))
    above = (moved.toes[..., 2] - height(moved.toes[..., 0], 0))[1:]
    planted = measures.ground_speed(moved.toes, 30) < 0.05
    assert planted.mean() > 0.3
    assert above[planted].std() < 0.015


def test_cancelling_at_any_stage_leaves_the_file_as_it_was(person, monkeypatch):
    monkeypatch.setattr(graph, "build", build)
    graphs.only(person, "Walk", "Run")
    curve = curves.s_curve(8)
    for stage in ("Reading", "Warping", "Keeping", "Searching", "Writing"):
        with unchanged():
            steps = api.synthesize.steps(person, curve)
            assert any(progress.label.startswith(stage) for progress in steps)
            steps.close()
    after_cancelling = api.synthesize(person, curve).sources
    cast.forget()
    del person.restride_graph["graph"]
    assert builds(api.build_graph.steps(person))
    assert api.synthesize(person, curve).sources == after_cancelling


REFUSED = [
    ({"behaviours": [(0, "fly")]}, "No clip has the behaviour 'fly'"),
    ({"behaviours": [(1.5, "run")]}, "share from 0 to 1"),
    ({"behaviours": "walk"}, "behaviours holds 'walk'"),
    ({"behaviours": [(0.5, "idle", -1)]}, "less than no time"),
    ({"behaviours": [(0.5, "idle", 1e9)]}, "frames long"),
    ({"poses": [(10, "Jump", 1)]}, "has no clip 'Jump'"),
    ({"poses": [(10, "Walk", 500)]}, "which has frames 1 to"),
    ({"poses": [(-5, "Walk", 1)]}, "before the character's start frame"),
    ({"poses": [(9, "Walk", 1), (9, "Run", 1)]}, "Frame 9 has two pins"),
    ({"poses": [(1, "Idle", 1), (3, "Run", 1)]}, "earliest frame that works"),
    ({"poses": [(10**7, "Idle", 1)]}, "frames long"),
    ({"markers": [(0.2, 90), (0.6, 50)]}, "Give it a later frame"),
    ({"markers": [(1, 5)]}, "cannot be reached by frame 5"),
    ({"poses": [(90, "Idle", 1)], "frames": 50}, "end before the pin on frame 90"),
    ({"frames": 0}, "whole number above zero"),
    ({"frames": 10**400}, "whole number above zero"),
    ({"poses": [(10, "Walk", 1e300)]}, "poses holds"),
    ({"seed": -1}, "seed is -1"),
    ({"curve": None, "markers": [(1, 50)]}, "there is no curve"),
    ({"curve": "Curve"}, "A path is a Bezier"),
]


def test_refusals_name_the_cause_and_change_nothing(person):
    curve, other = curves.s_curve(8), curves.arc(4, 3)
    with unchanged():
        for asked, message in REFUSED:
            with pytest.raises(api.RestrideError, match=message):
                api.synthesize(person, **{"curve": curve} | asked)
        for alpha in (float("nan"), 1e300, "1"):
            with pytest.raises(api.RestrideError, match=re.escape(f"alpha is {alpha!r}")):
                api.build_graph(person, alpha=alpha)
        for frames in (5, ("a", "b"), (9, 2), (1, 2, 3), (900, 950)):
            with pytest.raises(api.RestrideError, match="frames is"):
                api.label_clip(person, "Walk", "stroll", frames)
        with pytest.raises(api.RestrideError, match="frame is 'x'"):
            api.ban_transition(person, "x")
        with pytest.raises(api.RestrideError, match="A character is"):
            api.listed_request(None)
        with pytest.raises(api.RestrideError, match="2 curves and 1 seeds"):
            api.synthesize_crowd(person, [curve, other], seed=[1])


def test_an_object_with_no_list_uses_the_one_clip_that_it_plays(person):
    person.restride.clips.clear()
    curve = curves.s_curve(15)
    assert miss(centres(api.synthesize(person, curve))[-1], curve) < 0.1
    assert api.synthesize(person, frames=400).frame_end == 400


def test_the_examples_in_the_manual_run(capsys):
    page = (Path(__file__).parents[3] / "docs" / "graph.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert "Behaviours: walk" in capsys.readouterr().out
