"""How a body stands over its feet."""

import pytest

from restride.core.motion.footprint import footprint_of
from support import paper


@pytest.mark.parametrize(("apart", "is_long"), [(0.1, 0), (0.35, 0.5), (1, 1)])
def test_a_body_is_long_by_the_distance_between_its_pairs_of_feet(apart, is_long):
    feet = [(ahead * apart, left, phase) for ahead, left, phase in paper.QUADRUPED]
    footprint = footprint_of(paper.plan(paper.walk(seconds=3, speed=0.01, feet=feet)), 1)
    assert footprint == pytest.approx((0.05, 0.05 + apart, 0.1, is_long), abs=0.01)
