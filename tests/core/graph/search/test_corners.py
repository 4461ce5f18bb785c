"""Where the search looks for a recorded turn, and what it takes for one."""

from types import SimpleNamespace

import numpy as np
import pytest

from restride.core.graph.search.corners import corner_places, corners_at, recorded_turns
from restride.core.graph.search.journey import read_itinerary
from restride.core.graph.search.request import Layout, SearchRequest, Stretch
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.pivots import find_way
from support import weight
from support.courses import CORNER, bend
from support.searches import GAITS, library


def itinerary(points, gait, *more):
    graph = library(*GAITS)
    way = find_way(Course(graph.size, 30, path=make_path(points, graph.size)), [], [])
    ends = np.array([0, way.path.length])
    request = SearchRequest(30, stretches=(Stretch(0, gait), *more))
    return graph, read_itinerary(graph, request, Layout(way, graph.size, ends / graph.size, ends), 1.0)


def test_a_corner_is_one_for_a_runner_from_where_it_must_brake():
    graph, laid = itinerary(CORNER, "run")
    cornering, speeds = corners_at(graph, laid, laid.length / 2 + np.array([-3, -0.3, 0, 0.3, 3]))
    assert cornering == pytest.approx([0, 1, 1, 1, 0], abs=0.3)
    assert speeds[2] == pytest.approx(0.6 * speeds[0], rel=0.1)
    assert corner_places(graph, laid) == pytest.approx([laid.length / 2], abs=0.05)
    assert not corner_places(*itinerary(CORNER, "walk")) + corner_places(*itinerary(bend(1.6), "run"))


@pytest.mark.parametrize(("ticks", "angle", "counts"), [(10, 1.5, True), (10, 0.1, False), (20, 1.5, False)])
def test_a_short_gap_in_a_gait_is_a_recorded_turn_if_the_body_turns_in_it(ticks, angle, counts):
    gap, never = np.isin(np.arange(40), 10 + np.arange(ticks)), np.zeros(40, bool)

    class Nodes:
        clip, cyclic, rate = np.zeros(40, int), never, 10

        def __len__(self):
            return 40

    graph = SimpleNamespace(
        nodes=Nodes(),
        kinematics=SimpleNamespace(turn=gap * angle / ticks, leaping=never),
        behaviours=SimpleNamespace(labelled=never),
        remembered=lambda _, make: make(),
    )
    assert (
        recorded_turns(graph, SimpleNamespace(name="run", members=~gap)).tolist() == (gap & counts).tolist()
    )


def test_a_run_up_takes_only_a_part_of_a_short_stretch_of_walking():
    graph, laid = itinerary(
        weight.polyline((0, 0), (20, 0)), "run", Stretch(0.5, "walk"), Stretch(0.54, "run")
    )
    assert [zone.start * graph.size for zone in laid.zones] == pytest.approx([0, 10.2, 10.6], abs=0.01)
