"""Heights on a ground mesh."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.motion.terrain import Terrain
from support.paper import generators


@given(generators, st.booleans())
def test_terrain_heights_on_a_tilted_plane_facing_either_way(random, flipped):
    gradient, spots = random.normal(0, 0.5, 2), random.uniform(-9, 9, (20, 3))
    corners = np.array([[[-10, -10], [10, -10], [10, 10]], [[-10, -10], [10, 10], [-10, 10.0]]])[
        :, :: -1 if flipped else 1
    ]
    terrain = Terrain(np.concatenate([corners, corners @ gradient[:, None]], axis=-1))
    assert terrain.heights(spots, 1) == pytest.approx(spots[:, :2] @ gradient)
    assert np.isnan(terrain.heights(spots + 30, 1)).all()
