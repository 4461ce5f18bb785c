"""Behaviours, mirroring and the three searches, on the sample person without Blender."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter1d

from restride.core.adjust.pipeline import adjust
from restride.core.analysis.behaviours import Tag
from restride.core.analysis.library import analyse
from restride.core.bodies.skeleton.poses import ORIGIN
from restride.core.errors import RestrideError
from restride.core.graph.build.graph import build
from restride.core.graph.build.report import describe
from restride.core.graph.build.search_graph import SearchGraph
from restride.core.graph.search.composing import compose, lay
from restride.core.graph.search.request import Marker, Pin, SearchRequest, Stretch
from restride.core.graph.search.timed import timed_walk, whole_ticks
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import norm, turned
from restride.core.motion.clip import Track
from restride.core.motion.course import Course
from restride.core.steps import finish
from support import libraries, measures

GAITS = ("Idle", "Walk", "Run")


def id_of(network, name):
    return next(clip.id for clip in network.nodes.clips if clip.name == name)


def network_of(clips, tags=(), scale=1.0):
    body = libraries.skeleton("biped", scale)[0]
    analysis = libraries.analysed(body, clips, tags)
    return SearchGraph(analysis, finish(build(analysis.nodes, 0.1)))


def clip(name):
    return libraries.skeleton("biped")[1][name]


@cache
def library(*names, scale=1.0):
    clips = libraries.skeleton("biped", scale)[1]
    return network_of([clips[name] for name in names or clips], scale=scale)


def part(whole, rows, **changes):
    own = {
        "track": whole.track[rows],
        "poses": whole.poses[rows],
        "feet": whole.feet[rows],
        "contacts": whole.contacts[rows],
    }
    return replace(whole, **own | changes)


def winding(length, swing=1.0, waves=1.0):
    heading = swing * np.cos(2 * np.pi * waves * np.linspace(0, 1, 400))
    return np.cumsum(np.column_stack([np.cos(heading), np.sin(heading), 0 * heading]), axis=0) * length / 399


def solve(network, points=None, **asked):
    """The plan, how far along the path each frame is as a share, and the warnings."""
    path = None if points is None else make_path(points, network.size)
    pins = (replace(pin, clip=id_of(network, pin.clip), clip_name=pin.clip) for pin in asked.get("pins", ()))
    asked["pins"] = tuple(pins)
    course = Course(network.size, 30, path=path)
    plan = adjust(lay(finish(compose(network, SearchRequest(30, **asked), course)), course), course)
    return plan, plan.bending and plan.bending.distance / path.length, plan.warnings


def speeds(plan):
    return uniform_filter1d(norm(np.gradient(plan.track.position[:, :2], axis=0)), 9) * plan.fps


def playing(plan):
    return np.array([each.name for each in plan.clips])[
        plan.clip[np.arange(len(plan)), (plan.weight > 0.5) * 1]
    ]


def share_labelled(network, name, label):
    index = [each.name for each in network.nodes.clips].index(name)
    return network.behaviours[label].members[network.nodes.clip == index].mean()


def test_each_gait_gets_its_label_and_a_crouch_gets_none():
    network = library()
    assert [share_labelled(network, name, name.lower()) for name in GAITS] == [1, 1, 1]
    assert 0.2 < share_labelled(network, "Walk to Run", "run") < 0.6
    assert share_labelled(network, "Crouch", "idle") < 0.5


@cache
def odd_walks():
    walk = clip("Walk")
    low = walk.poses.copy()
    low[:, libraries.skeleton("biped")[0].anatomy.hips, ORIGIN] -= [0, 0, 0.4]
    return (
        part(walk, slice(None, None, -1), name="Back"),
        replace(walk, name="Side", track=Track(turned(walk.track.position, np.pi / 2), walk.track.yaw)),
        replace(walk, name="Low", poses=low),
    )


def test_a_walk_is_never_backwards_sideways_or_low_unless_the_user_says_so():
    clips = [*odd_walks(), clip("Walk")]
    network = network_of(clips)
    assert [share_labelled(network, each.name, "walk") for each in clips] == [0, 0, 0, 1]
    assert set(playing(solve(network, winding(15, 2, 2), stretches=(Stretch(0, "walk"),))[0])) == {"Walk"}
    network = network_of(clips, [("Back", "Retreat "), ("Walk", "stroll", (10, 41))])
    assert share_labelled(network, "Walk", "stroll") == pytest.approx(0.25)
    plan = solve(network, winding(8, 0), stretches=(Stretch(0, "retreat"),))[0]
    assert set(playing(plan)) == {"Back"}
    assert np.cos(plan.track.yaw).max() < -0.9


@pytest.mark.parametrize("name", ["Idle", "Walk"])
def test_a_run_is_known_when_all_that_is_slower_lies_or_crawls(name):
    low = clip(name).poses.copy()
    low[:, libraries.skeleton("biped")[0].anatomy.hips, ORIGIN] -= [0, 0, 0.5]
    network = network_of([part(replace(clip(name), poses=low), slice(40)), part(clip("Run"), slice(50))])
    assert list(network.behaviours.named) == ["run"]


@settings(max_examples=12)
@given(length=st.floats(1.5, 60), swing=st.floats(0, 1.5), seed=st.integers(0, 999), stop=st.booleans())
def test_any_curve_is_followed_from_end_to_end(length, swing, seed, stop):
    points = winding(length, swing * min(1, length / 10))
    plan = solve(library(), points, seed=seed, stretches=(Stretch(1, "idle"),) * stop)[0]
    assert norm(plan.track.position[[0, -1], :2] - points[[0, -1], :2]).max() < 0.1
    dense = make_path(points, 1).points
    assert measures.curve_gap(plan.track.position, dense, 30) < 0.05
    assert speeds(plan).max() < 1.7
    assert (speeds(plan)[-1] < 0.1) == stop


@pytest.mark.parametrize("names", [(), GAITS])
def test_stretches_get_their_gait(names):
    asked = (Stretch(0, "walk"), Stretch(0.3, "run"), Stretch(0.7, "walk"))
    plan, share, _ = solve(library(*names), winding(50), stretches=asked)
    running = (share > 0.3) & (share < 0.7)
    assert (speeds(plan)[running] > 2.1).mean() > 0.9
    assert (speeds(plan)[~running] < 2.1).mean() > 0.9


def test_a_corner_is_taken_with_a_recorded_turn_the_right_way():
    for side, name in ((1, "Turn Left"), (-1, "Turn Right")):
        angle = np.linspace(0, np.pi / 2, 50)[:, None]
        arc = np.hstack([5 + 1.5 * np.sin(angle), 1.5 - 1.5 * np.cos(angle), 0 * angle])
        points = np.vstack([[0, 0, 0], arc, [6.5, 6.5, 0]]) * [1, side, 1]
        plan, share, _ = solve(library(), points)
        assert playing(plan)[np.searchsorted(share, 0.5)] == name
        assert np.ptp(plan.turn) < 0.5
        assert np.ptp(solve(library(*GAITS), points)[0].turn) > 1.4


def test_a_rise_in_the_curve_is_taken_with_a_clip_that_climbs():
    walk = clip("Walk")
    rise = 0.3 * norm(walk.track.position - walk.track.position[0])
    climb = replace(
        walk, name="Climb", track=Track(walk.track.position + rise[:, None] * [0, 0, 1], walk.track.yaw)
    )
    points = winding(18, 0)
    points[:, 2] = 0.3 * np.clip(points[:, 0] - 6, 0, 6)
    plan, share, _ = solve(network_of([walk, climb]), points)
    assert set(playing(plan)[np.abs(share - 0.5) < 0.12]) == {"Climb"}
    assert set(playing(plan)[np.abs(share - 0.5) > 0.25]) == {"Walk"}
    assert plan.track.position[-1, 2] == pytest.approx(1.8, abs=0.05)


def test_a_bump_in_the_curve_is_jumped_and_its_height_is_not_added_twice():
    walk, hips = clip("Walk"), libraries.skeleton("biped")[0].anatomy.hips
    air = 0.5 * np.maximum(1 - ((np.arange(walk.last + 1) - 64) / 12) ** 2, 0)
    poses = walk.poses.copy()
    poses[:, hips, ORIGIN] += air[:, None] * [0, 0, 1]
    feet, contacts = walk.feet + air[:, None, None] * [0, 0, 1], walk.contacts & (air == 0)[:, None]
    jump = part(replace(walk, name="Jump", poses=poses, feet=feet, contacts=contacts), slice(20, 110))
    points = winding(16, 0)
    points[:, 2] = 0.5 * np.maximum(1 - ((points[:, 0] - 8) / 0.5) ** 2, 0)
    network = network_of([walk, jump])
    plan = solve(network, points)[0]
    top = plan.feet()[..., 2].min(axis=1).argmax()
    assert playing(plan)[top] == "Jump"
    assert plan.track.position[top, 0] == pytest.approx(8, abs=0.3)
    assert plan.feet()[top, :, 2].min() == pytest.approx(0.5, abs=0.15)
    assert solve(network, points * [1, 1, 0])[0].feet()[..., 2].min(axis=1).max() < 0.1


def test_a_stop_is_at_its_place_for_its_time_and_a_gesture_plays_once():
    graph = library().graph
    analysis = analyse(
        libraries.skeleton("biped")[0],
        graph.nodes.clips,
        [Tag(id_of(library(), "Wave").number, "wave")],
        graph.nodes,
    )
    network = SearchGraph(finish(analysis), graph)
    plan, share, _ = solve(network, winding(20), stretches=(Stretch(0.3, "idle", 4), Stretch(0.7, "wave")))
    still = speeds(plan) < 0.1
    assert share[still & (share < 0.5)] == pytest.approx(0.3, abs=0.01)
    assert (still & (share < 0.5)).sum() / 30 == pytest.approx(4.2, abs=0.5)
    waving = playing(plan) == "Wave"
    assert share[waving] == pytest.approx(0.7, abs=0.01)
    assert 0.95 < waving.sum() / clip("Wave").last < 1.3
    assert set(np.rint(plan.row[waving & (plan.weight == 0), 0] % clip("Wave").last)) >= set(range(10, 80))
    plan = solve(network, winding(8), stretches=(Stretch(0.5, "wave", 6),))[0]
    raised = (playing(plan) == "Wave") & (np.abs(plan.row[:, 0] % clip("Wave").last - 45) < 30)
    assert raised.sum() / 30 > 4


@pytest.mark.parametrize(
    ("frame", "slowest", "fastest"), [(300, 1.0, 1.7), (190, 1.0, 3.5), (140, 2.1, 3.7), (520, 0, 1.5)]
)
def test_a_marker_is_met_by_gait_or_waiting_before_retiming(frame, slowest, fastest):
    points = winding(26)
    plan, _, warnings = solve(library(), points, markers=(Marker(0.5, frame),))
    assert norm(plan.track.position[frame - 1, :2] - points[199:201, :2].mean(axis=0)) < 0.06
    assert speeds(plan)[: frame - 30].min() >= slowest
    assert (speeds(plan).min() < 0.1) == (slowest == 0)
    assert speeds(plan)[:frame].max() < fastest
    recorded = (plan.weight[1:] == 0) & (np.diff(plan.piece) == 0)
    assert np.diff(plan.row[:, 0])[recorded] == pytest.approx(1, abs=0.16)
    assert not warnings


def test_a_marker_during_a_stop_is_met_and_frames_set_the_length():
    asked = {"stretches": (Stretch(0, "idle", 3), Stretch(1, "idle")), "markers": (Marker(0, 20),)}
    plan, share, _ = solve(library(*GAITS), winding(10), frames=400, **asked)
    assert len(plan) == 400
    assert (share[[19, 85, -50]] > 0.02).tolist() == [False, False, True]
    assert speeds(plan)[-40:].max() < 0.1


def test_a_marker_out_of_reach_is_refused():
    with pytest.raises(RestrideError, match=r"marker at 50% .* cannot be reached by frame 40"):
        solve(library(), winding(26), markers=(Marker(0.5, 40),))


def pose_error(plan, pin):
    body, wanted = libraries.skeleton("biped")[0], clip(pin.clip)
    heads = finish(body.perform(plan, lock_feet=True)).frames.heads[pin.frame - 1]
    return norm(heads - body.trace(wanted, np.arange(len(heads)))[round(pin.clip_frame) - 1]).max()


@settings(max_examples=12)
@given(
    picks=st.lists(
        st.tuples(
            st.sampled_from([*GAITS, "Crouch", "Wave", "Turn Left"]), st.floats(0, 1), st.integers(45, 150)
        ),
        min_size=1,
        max_size=3,
    ),
    lead=st.integers(0, 44),
    curve=st.booleans(),
)
def test_any_pose_is_met_exactly_on_its_frame(picks, lead, curve):
    frames = np.cumsum([gap for *_, gap in picks]) - lead
    pins = tuple(
        Pin(int(frame), name, 1 + round(at * clip(name).last))
        for frame, (name, at, _) in zip(frames, picks, strict=True)
    )
    points = winding(30) if curve else None
    plan = solve(library(), points, pins=pins)[0]
    assert max(pose_error(plan, pin) for pin in pins) < 0.002
    if curve:
        assert norm(plan.track.position[[0, -1], :2] - points[[0, -1], :2]).max() < 0.1
    else:
        assert len(plan) == pins[-1].frame


@pytest.mark.parametrize("names", [(), GAITS])
def test_a_pin_too_soon_names_the_earliest_frame_that_works(names):
    def attempt(frame):
        return solve(library(*names), pins=(Pin(1, "Idle", 20), Pin(frame, "Run", 12)))

    with pytest.raises(RestrideError, match=r"pin on frame 4 \('Run' 12\)") as refusal:
        attempt(4)
    earliest = int(re.search(r"works is (\d+)", str(refusal.value))[1])
    assert len(attempt(earliest)[0]) == earliest
    with pytest.raises(RestrideError, match=f"works is {earliest}"):
        attempt(earliest - 1)


def test_pins_that_are_no_whole_number_of_strides_apart_are_retimed_and_no_step_is_skipped():
    network = library("Walk")
    for frame in range(130, 165, 5):
        plan = solve(network, pins=(Pin(1, "Walk", 5), Pin(frame, "Walk", 8)))[0]
        assert len(plan) == frame
        assert plan.cost.max() < 0.1
        assert speeds(plan) == pytest.approx(1.25, rel=0.25)


def test_the_timed_walk_is_the_cheapest_of_its_duration():
    network = network_of([part(clip("Walk"), slice(50)), part(clip("Run"), slice(40))])
    edges, ticks, weights = network.edges, whole_ticks(network), network.seams

    @cache
    def best(node, left):
        ways = np.flatnonzero((edges.source == node) & (ticks <= left))
        return (
            0
            if (node, left) == (70, 0)
            else min((weights[e] + best(edges.target[e], left - ticks[e]) for e in ways), default=np.inf)
        )

    starts, ends = (np.where(np.arange(90) == node, 0, np.inf) for node in (5, 70))
    for duration in (3, 60, 77):
        found = finish(timed_walk(network, lambda _: weights, starts, ends, duration))
        assert (weights[found[1]].sum() if found else np.inf) == pytest.approx(best(5, duration), rel=1e-5)
        assert not found or ticks[found[1]].sum() == duration
    assert found


@pytest.mark.parametrize("names", [(), GAITS])
def test_free_motion_is_varied_endless_level_and_set_by_its_seed(names):
    plan = solve(library(*names), frames=6000, seed=1)[0]
    assert len(plan) == 6000
    assert set(playing(plan)) == {each.name for each in library(*names).nodes.clips}
    assert len(set(playing(plan)[-1500:])) > 1
    assert np.ptp(plan.track.position[:, 2]) < 0.02
    same, other = (solve(library(*names), frames=600, seed=seed)[0] for seed in (1, 2))
    assert same.row == pytest.approx(plan.row[:600], abs=1e-3)
    assert not np.allclose(other.row, same.row)


def test_the_unit_scale_changes_nothing():
    asked = {"stretches": (Stretch(0.4, "run"), Stretch(1, "idle")), "seed": 3}
    metres, centimetres = (
        solve(library(*GAITS, scale=scale), scale * winding(25), **asked)[0] for scale in (1.0, 100.0)
    )
    assert centimetres.track.position / 100 == pytest.approx(metres.track.position, abs=1e-3)


def test_one_clip_follows_a_curve_and_what_it_lacks_is_named():
    network = network_of([part(clip("Walk"), slice(5, 90))])
    assert speeds(solve(network, winding(30))[0]) == pytest.approx(1.25, abs=0.15)
    with pytest.raises(RestrideError, match=r"No clip has the behaviour 'run'. The clips hold walk"):
        solve(network, winding(30), stretches=(Stretch(0.5, "run"),))
    with pytest.raises(RestrideError, match="No clip walks or runs"):
        solve(network_of([clip("Idle")]), winding(5))
    scrap = network_of([part(clip("Walk"), slice(5))])
    with pytest.raises(RestrideError, match="no whole stride"):
        solve(scrap, winding(5))
    with pytest.raises(RestrideError, match="ends with clip 'Walk', after 5 frames"):
        solve(scrap, frames=50)


def test_the_report_names_dead_ends_and_clips_that_are_cut_off():
    idle, hips = clip("Idle"), libraries.skeleton("biped")[0].anatomy.hips

    def raised(name, heights):
        poses = idle.poses.copy()
        poses[:, hips, ORIGIN] += heights[:, None] * [0, 0, 1]
        return replace(idle, name=name, poses=poses)

    rows = np.arange(idle.last + 1)
    clips = [idle, clip("Walk"), raised("Float", 0 * rows - 5.0), part(idle, slice(1), name="Pose")]
    network = network_of(clips)
    report = describe(network)
    assert list(report.cut_off) == ["Float", "Pose"]
    assert "hip heights away" in report.cut_off["Float"]
    assert "need 0.4 s" in report.cut_off["Pose"]
    with pytest.raises(RestrideError, match="too unlike"):
        solve(network, pins=(Pin(1, "Idle", 5), Pin(200, "Float", 5)))
    leap = part(raised("Leap", 5.0 * (rows > 6)), slice(30))
    assert list(describe(network_of([idle, clip("Walk"), leap])).dead_ends) == ["Leap"]


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
@pytest.mark.parametrize("rest", [True, False])
def test_a_mirrored_turn_is_the_mirror_image(kind, rest):
    body, clips = libraries.skeleton(kind)
    body = body if rest else replace(body, rig=replace(body.rig, rest=None))
    turn, names = clips["Turn Left"], body.rig.names
    twin = body.mirrored(turn)
    swapped = [
        names.index(re.sub(r"\.[LR]$", lambda side: ".L" if side[0] == ".R" else ".R", name))
        for name in names
    ]
    assert body.trace(twin, np.array(swapped)) == pytest.approx(
        body.trace(turn, np.arange(len(names))) * [1, -1, 1], abs=0.01
    )
    assert np.diff(twin.track.yaw) == pytest.approx(-np.diff(turn.track.yaw))
    assert np.array_equal(twin.contacts[:, 0], turn.contacts[:, 1])
    assert body.mirrored(twin).poses == pytest.approx(turn.poses, abs=1e-4 if rest else 0.06)
