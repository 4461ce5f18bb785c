"""Fewer keys."""

import numpy as np
from hypothesis import given
from scipy.interpolate import CubicHermiteSpline

from restride.core.maths import rotations, signals
from restride.core.maths.reduction import needed_keys
from support.paper import generators


@given(generators)
def test_fewer_keys_stay_within_the_tolerance(random):
    values, tolerance = signals.smooth(random.normal(size=(200, 3)), 8), random.uniform(0.005, 0.02, 200)
    rows, slopes = needed_keys(values, tolerance)
    assert len(rows) < 60
    assert (
        rotations.norm(CubicHermiteSpline(rows, values[rows], slopes)(np.arange(200)) - values) <= tolerance
    ).all()
