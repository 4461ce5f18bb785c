"""A plan laid over ground whose shape is known."""

import re

import numpy as np
import pytest

from restride.core.adjust.slopes import drape, pitch_to_slope
from restride.core.errors import RestrideError
from restride.core.motion.course import Course
from support import paper

RAMP = paper.terrain((-5, -1), (20, 4))


def draped(terrain, feet=paper.BIPED):
    course = Course(1.0, paper.FPS, terrain=terrain)
    return pitch_to_slope(drape(paper.plan(paper.walk(feet=feet)), course), course)


def test_a_biped_rides_a_ramp_upright():
    plan = draped(RAMP)
    assert plan.track.position[:, 2] == pytest.approx(0.2 * plan.track.position[:, 0], abs=1e-5)
    assert plan.slope == pytest.approx(np.tile([0.2, 0], (len(plan), 1)), abs=1e-5)
    assert plan.track.pitch is None


def test_a_quadruped_pitches_about_its_hips():
    plan = draped(RAMP, paper.QUADRUPED)
    assert plan.track.pitch == pytest.approx(np.arctan(0.2), abs=1e-5)
    hips = plan.track.to_world(np.tile([0, 0, 1.0], (len(plan), 1)))
    assert hips[:, 0] == pytest.approx(paper.walk().centre[:, 0], abs=1e-5)


def test_stairs_are_a_ramp_to_the_body():
    climb = np.diff(draped(paper.stairs(0.15, 0.3)).track.position[30:-10], axis=0)
    assert climb[:, 2] / climb[:, 0] == pytest.approx(0.5, abs=0.1)


def test_a_cliff_beside_the_feet_does_not_tilt_the_body():
    plan = draped(paper.terrain((-5, -3), (-0.2, -3), (-0.2, 0), (20, 0)))
    assert np.abs(plan.track.position[:, 2]).max() < 1e-5


def test_a_hole_holds_the_height_and_is_named():
    plan = draped(paper.terrain((-5, 0.5), (3, 0.5)))
    assert plan.track.position[:, 2] == pytest.approx(0.5)
    assert re.match("There is no ground under frames 7[56] to 121", *plan.warnings)


def test_ground_that_is_elsewhere_is_refused():
    with pytest.raises(RestrideError, match="nowhere above or below"):
        draped(paper.terrain((30, 0), (40, 0)))
