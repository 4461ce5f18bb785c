"""Finding the tread under a plant."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.adjust.treads import depth_under, find_treads
from support import paper

PLAN, STAIRS = paper.plan(paper.walk(seconds=1)), paper.stairs(0.15, 0.4)


def tread_at(x, terrain=STAIRS, plan=PLAN):
    sole = np.tile(paper.SOLE[:, :2] + [x, 0], (len(plan), 1, 1))
    return find_treads(terrain, plan, np.array([[5, 15]]), sole, sole[:, 0], 1.0)


def test_a_foot_in_the_middle_of_a_tread_stays():
    treads = tread_at(0.6)
    assert not treads.nudge.any()
    assert treads.level[5:15] == pytest.approx(0.3)
    assert np.isnan(treads.level[:5]).all()


@pytest.mark.parametrize(("x", "level"), [(0.35, 0.15), (0.45, 0.3)])
def test_a_foot_across_an_edge_goes_whole_onto_the_nearer_tread(x, level):
    treads = tread_at(x)
    ends = x + treads.nudge[5, 0] + np.array([-0.1, 0.1])
    assert np.ptp(np.floor(ends / 0.4)) == 0
    assert (treads.level[5], *treads.gradient[5]) == pytest.approx((level, 0, 0))


def test_a_pinned_foot_is_not_moved():
    assert not tread_at(0.35, plan=replace(PLAN, pinned=np.arange(len(PLAN)) == 7)).nudge.any()


def test_a_ramp_gives_its_gradient():
    treads = tread_at(1, paper.terrain((-5, -1), (5, 1)))
    assert (treads.level[5], *treads.gradient[5], *treads.nudge[5]) == pytest.approx((0.21, 0.2, 0, 0, 0))


@pytest.mark.parametrize(("rise", "depth"), [(0.15, 0.1), (2, 0)])
def test_a_step_is_cleared_and_a_wall_is_not(rise, depth):
    sole = (paper.SOLE + [0, 0, 0.05])[None]
    assert max(depth_under(paper.stairs(rise, 1), sole, np.zeros(1), 1.0, np.ones(1))[0], 0) == pytest.approx(
        depth
    )
