"""Fixed frames between anchors, on a walk whose speed is known."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.editing import Fitting, along, split
from restride.core.path.governor import Anchors, govern
from restride.core.path.limits import ability_of
from support import paper, weight
from support.courses import bend

SOURCE = split(paper.plan(paper.walk(seconds=10)), 1, Fitting())  # twelve units long


def governed(points, own, shares):
    path = make_path(points, 1)
    anchors = Anchors(np.array(own, float), np.multiply(shares, path.length))
    plan = along(SOURCE, path, anchors.spread(SOURCE.distance))
    plan, needed = govern(
        plan, anchors, ability_of(plan, 1), path, np.ones(len(plan)), Course(1, 30, path=path)
    )
    return plan.bending, needed


def test_a_straight_way_is_only_stretched():
    bending, needed = governed(weight.polyline((0, 0), (15, 0)), [0, 12], [0, 1])
    assert bending.distance == pytest.approx(1.25 * SOURCE.distance)
    assert needed[-1] == pytest.approx(15)


def test_the_frames_slow_at_the_bend_however_much_they_are_stretched():
    for straight in (3, 8):
        bending, needed = governed(bend(0.4, straight), [0, 12], [0, 1])
        assert bending.distance[np.diff(bending.distance).argmin()] == pytest.approx(straight + 0.6, abs=0.5)
        assert needed[-1] > bending.path.length + 0.25


@given(paper.generators)
def test_anchors_are_met_and_the_body_never_goes_back(random):
    frame, share = random.integers(60, 240), random.uniform(0.2, 0.8)
    bending, _ = governed(bend(random.uniform(0.2, 2)), SOURCE.distance[[0, frame, -1]], [0, share, 1])
    assert bending.distance[[0, frame, -1]] / bending.path.length == pytest.approx([0, share, 1], abs=1e-6)
    assert np.diff(bending.distance).min() >= 0
