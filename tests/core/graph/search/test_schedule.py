"""Markers."""

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.graph.search.request import Marker, Stretch
from restride.core.maths.rotations import norm
from support.searches import GAITS, library, solve, speeds, winding


@pytest.mark.parametrize(
    ("frame", "slowest", "fastest"), [(300, 1.0, 1.7), (190, 1.0, 3.5), (140, 1.8, 3.7), (520, 0, 1.5)]
)
def test_a_marker_is_met_by_gait_or_waiting_before_retiming(frame, slowest, fastest):
    points = winding(26)
    plan, _, warnings = solve(library(), points, markers=(Marker(0.5, frame),))
    assert norm(plan.track.position[frame - 1, :2] - points[199:201, :2].mean(axis=0)) < 0.06
    assert speeds(plan)[: frame - 30].min() >= slowest
    assert (speeds(plan).min() < 0.1) == (slowest == 0)
    assert speeds(plan)[:frame].max() < fastest
    recorded = (plan.weight[1:] == 0) & (np.diff(plan.piece) == 0)
    assert np.diff(plan.row[:, 0])[recorded] == pytest.approx(1, abs=0.16)
    assert not warnings


def test_a_marker_during_a_stop_is_met_and_frames_set_the_length():
    asked = {"stretches": (Stretch(0, "idle", 3), Stretch(1, "idle")), "markers": (Marker(0, 20),)}
    plan, share, _ = solve(library(*GAITS), winding(10), frames=400, **asked)
    assert len(plan) == 400
    assert (share[[19, 85, -50]] > 0.02).tolist() == [False, False, True]
    assert speeds(plan)[-40:].max() < 0.1


def test_a_marker_out_of_reach_is_refused():
    with pytest.raises(RestrideError, match=r"marker at 50% .* cannot be reached by frame 40"):
        solve(library(), winding(26), markers=(Marker(0.5, 40),))
