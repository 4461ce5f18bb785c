"""Comparing faces, and the size limits."""

import numpy as np
import pytest

from restride.core.bodies.surface.faces import Faces, check_size
from restride.core.errors import RestrideError


def test_faces_may_come_in_any_order_but_must_be_the_same():
    def faces(*corners):
        return Faces(4, np.array(corners), np.array([3, 3]))

    assert not faces(0, 1, 2, 0, 2, 3).difference(faces(2, 3, 0, 1, 2, 0))
    assert "other faces" in faces(0, 1, 2, 0, 2, 3).difference(faces(0, 1, 3, 1, 2, 3))


def test_the_size_limit_counts_the_clips_that_a_character_has():
    check_size("Take", 2000, 50_000)
    with pytest.raises(RestrideError, match="limit for that mesh is 3,000 frames"):
        check_size("Take", 2000, 50_000, held=1001)
