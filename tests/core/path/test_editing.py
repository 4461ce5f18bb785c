"""Splitting a walk into path and detail, and putting them together again."""

import numpy as np
import pytest

from restride.core.adjust.pipeline import adjust
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import turned
from restride.core.motion.course import Course
from restride.core.path.editing import TIES, Fitting, along, split
from support import paper

COURSE = Course(1.0, paper.FPS)


def swaying():
    walk = paper.walk(seconds=8)
    walk.centre[:, 1] += 0.03 * np.sin(2 * np.pi * np.arange(len(walk.centre)) / paper.FPS)
    return paper.plan(walk)


@pytest.mark.parametrize("tie", TIES)
def test_the_sway_of_each_step_is_detail_and_an_unedited_path_changes_nothing(tie):
    plan = swaying()
    own = split(plan, 1.0, Fitting(tie=tie))
    assert np.abs(own.path.points[30:-30, 1]).max() < 0.006
    again = adjust(along(own, own.path, own.distance), COURSE)
    assert again.track.position == pytest.approx(plan.track.position, abs=1e-9)


def test_the_detail_turns_with_the_path():
    plan = swaying()
    own = split(plan, 1.0, Fitting())
    bent = adjust(along(own, make_path(turned(own.path.points, 2.0), 1.0), own.distance), COURSE)
    assert bent.track.position == pytest.approx(turned(plan.track.position, 2.0), abs=1e-3)
    assert bent.track.yaw == pytest.approx(2.0, abs=0.01)


@pytest.mark.parametrize(("stretch", "warnings"), [(1.1, 0), (1.5, 1), (0.6, 1)])
def test_strides_that_are_plainly_stretched_get_a_warning(stretch, warnings):
    own = split(swaying(), 1.0, Fitting())
    plan = adjust(along(own, make_path(stretch * own.path.points, 1.0), stretch * own.distance), COURSE)
    assert [f"{stretch:.0%}" in warning for warning in plan.warnings] == [True] * warnings


def test_a_stand_has_no_path():
    assert split(paper.plan(paper.walk(speed=0)), 1.0, Fitting()) is None
