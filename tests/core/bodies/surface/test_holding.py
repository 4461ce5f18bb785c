"""Planted feet are held still."""

import numpy as np
import pytest

from support import measures
from support.surfaces import baked, on_arc, read, sample


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
def test_holding_stops_the_soles_and_leaves_the_trunk(kind):
    body, clip = read(sample(kind).faces, Walk=baked(kind, "Walk"))
    held, free = (on_arc(body, clip, 9, lock).vertices() for lock in (True, False))
    assert measures.sole_speed(held, 30, body.size) < 0.3 * measures.sole_speed(free, 30, body.size)
    top = held[0, :, 2].argmax()
    assert np.abs(held - free)[:, top].max() < 0.002 * body.size
