"""Filters and interpolation."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.maths import signals
from support.paper import generators


@given(generators)
def test_smoothing_and_resampling_keep_a_straight_line(random):
    start, slope, rows = random.normal(size=3), random.normal(size=3), random.uniform(0, 19, 7)
    line = start + np.outer(np.arange(20), slope)
    assert signals.smooth(line, random.uniform(0.5, 9)) == pytest.approx(line)
    assert signals.resample(line, rows) == pytest.approx(start + np.outer(rows, slope))


@given(generators)
def test_a_fade_is_the_least_squares_solution(random):
    count, reach = 30, random.uniform(1, 5)
    values, fixed = random.normal(size=(count, 2)), random.permutation(count) < 8
    eye = np.eye(count)
    energy = np.vstack([eye, 2**0.5 * reach * np.diff(eye, axis=0), reach**2 * np.diff(eye, 2, axis=0)])
    wanted = values.copy()
    wanted[~fixed] = np.linalg.lstsq(energy[:, ~fixed], -energy[:, fixed] @ values[fixed], rcond=None)[0]
    assert signals.fade(values, fixed, reach) == pytest.approx(wanted, abs=1e-8)
