"""Whole requests."""

import pytest

from restride.core.errors import RestrideError
from restride.core.graph.search.request import Stretch
from support.searches import GAITS, clip, graph_of, library, part, solve, speeds, winding


def test_the_unit_scale_changes_nothing():
    asked = {"stretches": (Stretch(0.4, "run"), Stretch(1, "idle")), "seed": 3}
    metres, centimetres = (
        solve(library(*GAITS, scale=scale), scale * winding(25), **asked)[0] for scale in (1.0, 100.0)
    )
    assert centimetres.track.position / 100 == pytest.approx(metres.track.position, abs=1e-3)


def test_one_clip_follows_a_curve_and_what_it_lacks_is_named():
    graph = graph_of([part(clip("Walk"), slice(5, 90))])
    assert speeds(solve(graph, winding(30))[0]) == pytest.approx(1.25, abs=0.15)
    with pytest.raises(RestrideError, match=r"No clip has the behaviour 'run'. The clips hold walk"):
        solve(graph, winding(30), stretches=(Stretch(0.5, "run"),))
    with pytest.raises(RestrideError, match="No clip walks or runs"):
        solve(graph_of([clip("Idle")]), winding(5))
    scrap = graph_of([part(clip("Walk"), slice(5))])
    with pytest.raises(RestrideError, match="no whole stride"):
        solve(scrap, winding(5))
    with pytest.raises(RestrideError, match="ends with clip 'Walk', after 5 frames"):
        solve(scrap, frames=50)
