"""The search along a path: gaits, corners, climbs and jumps."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restride.core.graph.search.request import Stretch
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import norm
from restride.core.motion.clip import Track
from support import measures
from support.searches import GAITS, clip, graph_of, library, part, playing, raised, solve, speeds, winding


@settings(max_examples=12)
@given(length=st.floats(1.5, 60), swing=st.floats(0, 1.5), seed=st.integers(0, 999), stop=st.booleans())
def test_any_curve_is_followed_from_end_to_end(length, swing, seed, stop):
    points = winding(length, swing * min(1, length / 10))
    stretches = (Stretch(1, "idle"),) if stop else ()
    plan = solve(library(), points, seed=seed, stretches=stretches)[0]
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
    plan, share, _ = solve(graph_of([walk, climb]), points)
    assert set(playing(plan)[np.abs(share - 0.5) < 0.12]) == {"Climb"}
    assert set(playing(plan)[np.abs(share - 0.5) > 0.25]) == {"Walk"}
    assert plan.track.position[-1, 2] == pytest.approx(1.8, abs=0.05)


def test_a_bump_in_the_curve_is_jumped_and_its_height_is_not_added_twice():
    walk = clip("Walk")
    air = 0.5 * np.maximum(1 - ((np.arange(walk.last + 1) - 64) / 12) ** 2, 0)
    feet, contacts = walk.feet + air[:, None, None] * [0, 0, 1], walk.contacts & (air == 0)[:, None]
    jump = part(raised(walk, air, name="Jump", feet=feet, contacts=contacts), slice(20, 110))
    points = winding(16, 0)
    points[:, 2] = 0.5 * np.maximum(1 - ((points[:, 0] - 8) / 0.5) ** 2, 0)
    graph = graph_of([walk, jump])
    plan = solve(graph, points)[0]
    top = plan.feet()[..., 2].min(axis=1).argmax()
    assert playing(plan)[top] == "Jump"
    assert plan.track.position[top, 0] == pytest.approx(8, abs=0.3)
    assert plan.feet()[top, :, 2].min() == pytest.approx(0.5, abs=0.15)
    assert solve(graph, points * [1, 1, 0])[0].feet()[..., 2].min(axis=1).max() < 0.1
