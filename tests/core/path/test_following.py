"""One clip along a path of any length."""

import numpy as np
import pytest

from support import libraries, searches, weight
from support.courses import go


def test_a_path_that_ends_before_the_first_step_is_still_covered():
    _, clips = libraries.skeleton("biped")
    stand_then_walk = searches.part(clips["Start and Stop"], np.r_[np.zeros(30, int), np.arange(110)])
    plan = go(stand_then_walk, weight.polyline((0, 0), (0.035, 0))).plan
    assert plan.bending.moving[-1]
    assert plan.bending.distance[-1] == pytest.approx(0.035, abs=1e-3)
