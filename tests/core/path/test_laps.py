"""Whole strides round a closed path."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.motion.clip import Track
from support import libraries, weight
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


def test_a_clip_that_walks_a_whole_circle_goes_round_in_single_strides():
    walk = libraries.skeleton("biped")[1]["Walk"]
    radius = np.linalg.norm(walk.track.position[-1] - walk.track.position[0]) / (2 * np.pi)
    yaw = np.linspace(0, 2 * np.pi, walk.last + 1)
    circle = Track(radius * np.column_stack([np.sin(yaw), 1 - np.cos(yaw), 0 * yaw]), yaw)
    lap = go(replace(walk, track=circle), weight.circle(1.3))
    assert weight.seam(lap.joints) <= 1
    assert lap.speeds.mean() == pytest.approx(1.25, rel=0.15)
    assert lap.slide < 0.01
