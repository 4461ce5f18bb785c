"""Time warps, against brute force."""

import numpy as np
import pytest
from hypothesis import given

from restride.core.motion.transitions import STEPS, trace_warp, warp_sums
from support.paper import generators


@given(generators)
def test_the_warp_is_the_cheapest_of_all(random):
    cells = random.random((6, 7))

    def cheapest(p, q):
        if (p, q) == (0, 0):
            return 0
        ways = [
            (p - down, q - across, (down + across) / 4) for down, across in STEPS if p >= down and q >= across
        ]
        return min(
            (cheapest(a, b) + (cells[a, b] + cells[p, q]) * share for a, b, share in ways), default=np.inf
        )

    sums = warp_sums(cells)
    assert sums == pytest.approx(np.array([[cheapest(p, q) for q in range(7)] for p in range(6)]))
    warp = trace_warp(cells, sums, (5, 6))
    assert {tuple(step) for step in np.diff(warp, axis=0)} <= set(STEPS)
    along = cells[warp[:, 0], warp[:, 1]]
    assert (along[1:] + along[:-1]) @ np.diff(warp.sum(axis=1)) / 4 == pytest.approx(sums[5, 6])
