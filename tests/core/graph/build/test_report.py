"""What the report says of clips that the graph cannot use."""

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.graph.build.report import describe
from restride.core.graph.search.request import Pin
from support.searches import clip, graph_of, part, raised, solve


def test_the_report_names_dead_ends_and_clips_that_are_cut_off():
    idle = clip("Idle")
    clips = [idle, clip("Walk"), raised(idle, -5.0, name="Float"), part(idle, slice(1), name="Pose")]
    graph = graph_of(clips)
    report = describe(graph)
    assert list(report.cut_off) == ["Float", "Pose"]
    assert "hip heights away" in report.cut_off["Float"]
    assert "need 0.4 s" in report.cut_off["Pose"]
    with pytest.raises(RestrideError, match="too unlike"):
        solve(graph, pins=(Pin(1, "Idle", 5), Pin(200, "Float", 5)))
    leap = part(raised(idle, 5.0 * (np.arange(idle.last + 1) > 6), name="Leap"), slice(30))
    assert list(describe(graph_of([idle, clip("Walk"), leap])).dead_ends) == ["Leap"]
