"""Stops and gestures."""

import numpy as np
import pytest

from restride.core.analysis.behaviours import Tag
from restride.core.analysis.library import analyse
from restride.core.graph.build.search_graph import SearchGraph
from restride.core.graph.search.request import Stretch
from restride.core.steps import finish
from support import libraries
from support.searches import clip, id_of, library, playing, solve, speeds, winding


def test_a_stop_is_at_its_place_for_its_time_and_a_gesture_plays_once():
    essential = library().essential
    analysis = analyse(
        libraries.skeleton("biped")[0],
        essential.nodes.clips,
        [Tag(id_of(library(), "Wave").number, "wave")],
        essential.nodes,
    )
    graph = SearchGraph(finish(analysis), essential)
    plan, share, _ = solve(graph, winding(20), stretches=(Stretch(0.3, "idle", 4), Stretch(0.7, "wave")))
    still = speeds(plan) < 0.1
    assert share[still & (share < 0.5)] == pytest.approx(0.3, abs=0.01)
    assert (still & (share < 0.5)).sum() / 30 == pytest.approx(4.2, abs=0.5)
    waving = playing(plan) == "Wave"
    assert share[waving] == pytest.approx(0.7, abs=0.01)
    assert 0.95 < waving.sum() / clip("Wave").last < 1.3
    assert set(np.rint(plan.row[waving & (plan.weight == 0), 0] % clip("Wave").last)) >= set(range(10, 80))
    plan = solve(graph, winding(8), stretches=(Stretch(0.5, "wave", 6),))[0]
    hand_up = (playing(plan) == "Wave") & (np.abs(plan.row[:, 0] % clip("Wave").last - 45) < 30)
    assert hand_up.sum() / 30 > 4
