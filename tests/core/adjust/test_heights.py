"""Drift, climbs and jumps."""

import numpy as np
import pytest

from restride.core.adjust.heights import level
from restride.core.adjust.pipeline import adjust
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.path.editing import Fitting, along, split
from support import paper


@pytest.mark.parametrize(("grade", "kept"), [(0.02, 0), (0.3, 0.3)])
def test_a_tilted_floor_is_levelled_and_a_climb_is_kept(grade, kept):
    plan = paper.plan()
    ahead = plan.track.position[:, 0]
    assert level(plan.raised(grade * ahead)).track.position[:, 2] == pytest.approx(kept * ahead, abs=1e-9)


def test_a_jump_over_a_dip_does_not_follow_it():
    walk = paper.walk()
    walk.planted[45:75] = False
    x = np.linspace(0, 4.8, 200)
    dip = make_path(np.column_stack([x, 0 * x, -0.5 * np.exp(-(((x - 2.4) / 0.3) ** 2))]), 1.0)
    own = split(paper.plan(walk), 1.0, Fitting())
    plan, course = along(own, dip, own.distance), Course(1.0, paper.FPS)
    assert dip.points[:, 2].min() < -0.4
    assert adjust(plan, course).track.position[:, 2].min() > -0.03
