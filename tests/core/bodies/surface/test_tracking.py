"""A recording's track, heading and contacts."""

import numpy as np
import pytest

from restride.core.bodies.surface.tracking import usual_direction
from restride.core.maths.rotations import turned
from support.surfaces import baked, read, sample


def test_a_walk_in_place_gets_its_speed_from_the_soles():
    walk = baked("quadruped", "Walk")
    travel = np.linspace(0, 1, len(walk))[:, None] * (walk[-1] - walk[0]).mean(axis=0)
    _, clip = read(sample("quadruped").faces, Walk=walk - travel[:, None])
    assert clip.on_treadmill
    assert clip.track.position[-1] - clip.track.position[0] == pytest.approx(travel[-1], rel=0.05, abs=0.03)


def test_steps_back_and_aside_do_not_pull_on_the_usual_direction():
    steps = np.repeat([[1.0, 0], [-1, 0], [0, 1]], [10, 9, 6], axis=0)
    assert usual_direction(turned(steps, 0.5)) == pytest.approx(0.5)
