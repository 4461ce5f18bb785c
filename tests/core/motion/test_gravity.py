"""Gravity, from strides that are worked out on paper."""

import numpy as np
import pytest

from restride.core.motion.gravity import gravity_of, running
from support import paper


@pytest.mark.parametrize(
    ("walk", "gravity"),
    [
        ({"period": 1.2, "stance": 0.6}, (3.6 / 1.2) ** 2),
        ({"period": 0.6, "stance": 0.25, "speed": 3}, (2.1 / 0.6) ** 2),
        ({"period": 1.0, "stance": 0.2, "speed": 7}, 7**2 / 6),  # keyed slow, with long strides
        ({"period": 2.0, "speed": 0.05}, 10),  # marking time
    ],
)
def test_gravity_is_that_at_which_the_strides_are_natural(walk, gravity):
    assert gravity_of(paper.plan(paper.walk(seconds=6, **walk)), 1) == pytest.approx(gravity, rel=0.03)


def test_a_run_begins_at_a_speed_that_grows_with_the_root_of_the_size():
    for size in (1, 100):
        assert running(np.array([1.5, 2.5, 3.2]) * size**0.5, 10, size) == pytest.approx([0, 0.5, 1])
