"""Paths."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.maths.polyline import make_path


@given(st.floats(1.5, 50), st.floats(0.01, 100))
def test_a_path_along_an_arc_knows_its_length_and_heading(radius, size):
    angles = np.linspace(0, 2, 2000) ** 2
    path = make_path(size * radius * np.column_stack([np.sin(angles), 1 - np.cos(angles), 0 * angles]), size)
    assert path.length == pytest.approx(4 * radius * size, rel=2e-3)
    assert path.heading(np.array([3 * radius * size]))[0] == pytest.approx(3, abs=0.01)
