"""The track beside a source's."""

import numpy as np
import pytest

from restride.core.maths.signals import running_sum
from restride.core.motion.clip import Track
from restride.core.transfer.source_path import delayed, track_beside


def walked(yaw, speed):
    steps = np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]) * np.reshape(speed, (-1, 1)) / 30
    return Track(running_sum(steps)[:-1], yaw)


def test_on_the_outside_of_a_circle_the_target_goes_faster_by_its_radius():
    circle = walked(np.arange(600) / 30 / 4, 1.0)  # of radius 4, to the left
    track, ratio = track_beside(circle, -1.0, 30, 1.0)
    assert np.linalg.norm(track.position[200:400, :2] - [0, 4], axis=1) == pytest.approx(5, abs=0.03)
    assert ratio[200:400] == pytest.approx(1.25, abs=0.01)


def test_on_the_inside_of_a_sharp_corner_the_target_keeps_its_distance_and_never_backs_up():
    corner = walked(np.interp(np.arange(300), [145, 155], [0, np.pi / 2]), 1.0)
    track, _ = track_beside(corner, 1.0, 30, 1.0)
    assert np.linalg.norm(track.position - corner.position, axis=1) == pytest.approx(1)
    assert (np.diff(track.position, axis=0) * np.diff(corner.position, axis=0)).sum(axis=1).min() > 0


def test_a_turn_on_the_spot_leaves_the_target_where_it_is():
    track, _ = track_beside(walked(np.linspace(0, np.pi, 60), 0.0), 1.0, 30, 1.0)
    assert track.position == pytest.approx(np.tile([0, 1, 0], (60, 1)))


@pytest.mark.parametrize("speed", [0.0, 1.5])
def test_a_late_target_waits_or_catches_up(speed):
    track = delayed(walked(np.zeros(90), speed), 30, 30, 1.0)
    assert track.position[:, 0] == pytest.approx(speed * np.arange(-30, 90) / 30)
