"""Whole strides round a closed path."""

import numpy as np
import pytest

from support import weight
from support.courses import go


@pytest.mark.parametrize(("clip", "kind"), [("Walk", "biped"), ("Run", "biped"), ("Walk", "quadruped")])
@pytest.mark.parametrize(
    "points", [weight.circle(1.3), weight.polyline((2, 0), (4, 0), (4, 3), (0, 3), (0, 0), (2, 0))]
)
def test_a_lap_repeats_with_no_seam(clip, kind, points):
    lap = go(clip, points, kind)
    jolts = np.linalg.norm(np.diff(np.vstack([lap.joints, lap.joints[:2]]), 2, axis=0), axis=-1).max(axis=1)
    assert weight.seam(lap.joints) <= 1
    assert jolts[-2:].max() <= 1.05 * jolts[:-2].max()
    assert lap.at("hips")[0, :2] == pytest.approx(points[0, :2], abs=0.06)
    assert lap.slide < 0.01
