"""Packing poses."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.bodies.skeleton.poses import pack, track_matrices, unpack
from restride.core.motion.clip import Track
from support.paper import generators


@given(generators)
def test_poses_hold_any_matrices(random):
    matrices = np.tile(np.eye(4), (3, 5, 1, 1))
    matrices[..., :3, :] = random.normal(size=(3, 5, 3, 4))  # with shear and mirroring
    parents, track = np.array([2, -1, 1, 0, -1]), Track(random.normal(size=(3, 3)), random.normal(size=3))
    back = track_matrices(track)[:, None] @ unpack(pack(matrices, parents, track), parents).matrices()
    assert back == pytest.approx(matrices, abs=1e-4)
