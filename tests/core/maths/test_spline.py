"""Fitting and dragging splines."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.maths.spline import fit_spline, uniform_cubic
from support.paper import generators


@given(generators, st.integers(1, 8))
def test_a_fit_finds_the_spline_that_made_the_points(random, spans):
    spline, at = (
        uniform_cubic(np.cumsum(random.normal(1, 0.3, (spans + 3, 3)), axis=0)),
        np.linspace(0, 1, 60 * spans),
    )
    assert fit_spline(spline.at(at), at, spans).at(at) == pytest.approx(spline.at(at), abs=0.08)


@given(generators)
def test_a_drag_is_the_smallest_change_that_gets_there(random):
    spline, at, offset = uniform_cubic(random.normal(size=(7, 3))), random.random(), random.normal(size=3)
    least = np.linalg.lstsq(spline.basis(np.array([at])).toarray(), offset[None], rcond=None)[0]
    assert spline.dragged(at, offset).controls - spline.controls == pytest.approx(least, abs=1e-9)
