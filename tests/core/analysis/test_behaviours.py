"""Which frames get which behaviour, and that the graph's search keeps to them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.graph.search.request import Stretch
from restride.core.maths.rotations import turned
from restride.core.motion.clip import Track
from support.searches import GAITS, clip, graph_of, library, part, playing, raised, solve, winding


def share_labelled(graph, name, label):
    index = [each.name for each in graph.nodes.clips].index(name)
    return graph.behaviours[label].members[graph.nodes.clip == index].mean()


def test_each_gait_gets_its_label_and_a_crouch_gets_none():
    graph = library()
    assert [share_labelled(graph, name, name.lower()) for name in GAITS] == [1, 1, 1]
    assert 0.2 < share_labelled(graph, "Walk to Run", "run") < 0.6
    assert share_labelled(graph, "Crouch", "idle") < 0.5


@cache
def odd_walks():
    walk = clip("Walk")
    return (
        part(walk, slice(None, None, -1), name="Back"),
        replace(walk, name="Side", track=Track(turned(walk.track.position, np.pi / 2), walk.track.yaw)),
        raised(walk, -0.4, name="Low"),
    )


def test_a_walk_is_never_backwards_sideways_or_low_unless_the_user_says_so():
    clips = [*odd_walks(), clip("Walk")]
    graph = graph_of(clips)
    assert [share_labelled(graph, each.name, "walk") for each in clips] == [0, 0, 0, 1]
    assert set(playing(solve(graph, winding(15, 2, 2), stretches=(Stretch(0, "walk"),))[0])) == {"Walk"}
    graph = graph_of(clips, [("Back", "Retreat "), ("Walk", "stroll", (10, 41))])
    assert share_labelled(graph, "Walk", "stroll") == pytest.approx(0.25)
    plan = solve(graph, winding(8, 0), stretches=(Stretch(0, "retreat"),))[0]
    assert set(playing(plan)) == {"Back"}
    assert np.cos(plan.track.yaw).max() < -0.9


@pytest.mark.parametrize("name", ["Idle", "Walk"])
def test_a_run_is_known_when_all_that_is_slower_lies_or_crawls(name):
    graph = graph_of([part(raised(clip(name), -0.5), slice(40)), part(clip("Run"), slice(50))])
    assert list(graph.behaviours.named) == ["run"]
