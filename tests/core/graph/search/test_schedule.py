"""Markers."""

import numpy as np
import pytest

from restride.core.errors import RestrideError
from restride.core.graph.search.request import Marker, Speed, Stretch
from restride.core.maths.rotations import norm
from support.courses import WEIGHTLESS
from support.searches import GAITS, library, playing, solve, speeds, winding


@pytest.mark.parametrize(("frame", "slowest", "fastest"), [(300, 1.0, 1.7), (190, 1.0, 3.5), (140, 1.7, 3.7)])
def test_a_marker_is_met_by_gait_or_waiting_before_retiming(frame, slowest, fastest):
    points = winding(26)
    plan, _, warnings = solve(library(), points, markers=(Marker(0.5, frame),))
    assert norm(plan.track.position[frame - 1, :2] - points[199:201, :2].mean(axis=0)) < 0.06
    assert speeds(plan)[: frame - 30].min() >= slowest
    assert speeds(plan)[:frame].max() < fastest
    recorded = (plan.weight[1:] == 0) & (np.diff(plan.piece) == 0)
    assert np.diff(plan.row[:, 0])[recorded] == pytest.approx(1, abs=0.16)
    assert not warnings


@pytest.mark.parametrize(
    ("frame", "speed", "waits"), [(400, 0.98, False), (640, 0.61, False), (900, 0.73, True)]
)
def test_spare_time_slows_the_walk_before_anyone_stands(frame, speed, waits):
    plan, share, warnings = solve(library(*GAITS), winding(26), markers=(Marker(0.5, frame),))
    assert share[frame - 1] == pytest.approx(0.5, abs=0.003)
    assert (speeds(plan).min() < 0.1) == waits
    assert speeds(plan)[(share > 0.1) & (share < 0.45)] == pytest.approx(speed, rel=0.12)
    assert speeds(plan)[share > 0.6] == pytest.approx(1.25, rel=0.08)
    assert not warnings


def test_a_run_is_slowed_less_than_a_walk():
    plan, share, _ = solve(
        library(*GAITS), winding(26), stretches=(Stretch(0, "run"),), markers=(Marker(1, 460),)
    )
    assert speeds(plan).min() < 0.1
    assert np.median(speeds(plan)[share > 0.2]) > 2.4


@pytest.mark.parametrize("weight", [None, WEIGHTLESS])
def test_speeds_are_met_by_stride_and_cadence_and_a_quick_one_is_run(weight):
    asked = (Speed(0, 0.6), Speed(0.25, 1.5), Speed(0.5, 3.4), Speed(0.75, 0))
    plan, share, warnings = solve(library(*GAITS), winding(48, 0.3), speeds=asked, weight=weight)
    for cue, gait, speed in zip(asked, ("Walk", "Walk", "Run", "Walk"), (0.6, 1.5, 3.4, 1.25), strict=True):
        own = np.abs(share - cue.share - 0.125) < 0.07
        assert np.median(speeds(plan)[own]) == pytest.approx(speed, rel=0.04)
        assert set(playing(plan)[own]) == {gait}
    assert np.median(plan.stride[share < 0.2]) == pytest.approx(0.64, abs=0.05)
    assert not warnings


def test_a_speed_that_a_marker_overrules_is_named():
    plan = solve(library(*GAITS), winding(12, 0), speeds=(Speed(0, 1.0),), markers=(Marker(1, 290),))[0]
    assert [(cue.kind, cue.share) for cue in plan.unmet] == [("MARKER", 1), ("SPEED", 0)]
    assert {cue.message for cue in plan.unmet} <= set(plan.warnings)


def test_a_marker_during_a_stop_is_met_and_frames_set_the_length():
    asked = {"stretches": (Stretch(0, "idle", 3), Stretch(1, "idle")), "markers": (Marker(0, 20),)}
    plan, share, _ = solve(library(*GAITS), winding(10), frames=400, **asked)
    assert len(plan) == 400
    assert (share[[19, 85, -50]] > 0.02).tolist() == [False, False, True]
    assert speeds(plan)[-40:].max() < 0.1


def test_a_marker_out_of_reach_is_refused():
    with pytest.raises(RestrideError, match=r"marker at 50% .* cannot be reached by frame 40") as refusal:
        solve(library(), winding(26), markers=(Marker(0.5, 40),))
    assert (refusal.value.cue.kind, refusal.value.cue.share) == ("MARKER", 0.5)
