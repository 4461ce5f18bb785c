"""Figures and troubles, of performances whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.adjust.pipeline import adjust
from restride.core.maths.polyline import make_path
from restride.core.motion.body import Performance
from restride.core.motion.course import Course
from restride.core.motion.quality import assess, assess_clip, troubles
from restride.core.path.editing import Fitting, along, split
from support import paper

WALK = paper.walk()
SECONDS = np.arange(len(WALK.centre)) / paper.FPS


def performed(soles=WALK.soles, contacts=WALK.planted, plan=None, miss=0.0):
    bearing = np.broadcast_to([1.0, 0, 0], soles.shape[:-1])
    misses = np.broadcast_to(miss, contacts.shape)
    return Performance(plan or paper.plan(), 1.0, soles[:, :, 0], contacts, soles, bearing, misses)


def bent(points):
    own = split(paper.plan(), 1.0, Fitting())
    return adjust(along(own, make_path(points, 1.0), own.distance), Course(1.0, paper.FPS))


def test_a_clean_walk_has_no_slide_and_no_trouble():
    assert assess(performed(), 1).slide == pytest.approx(0, abs=1e-6)
    assert troubles(performed(), 1) == []


@pytest.mark.parametrize("contacts", [WALK.planted, WALK.planted & False])
def test_slide_is_the_speed_of_the_feet_that_bear_the_weight(contacts):
    skating = WALK.soles + 0.5 * SECONDS[:, None, None, None] * [1, 0, 0]
    assert assess(performed(skating, contacts), 1).slide == pytest.approx(0.5, rel=1e-3)


def test_the_worst_frame_is_where_a_foot_slips():
    soles = WALK.soles.copy()
    soles[36:, 0] += [0.1, 0, 0]
    assert assess(performed(soles), 100).worst_frame == 135
    assert assess_clip(paper.clip(WALK._replace(soles=soles))).worst_frame == 36


def test_gap_is_the_distance_to_the_side_of_the_path():
    plan = bent(np.linspace([0, 0, 0], [0, 6, 0], 50))
    beside = replace(plan, track=replace(plan.track, position=plan.track.position + [0.2, 0.5, 0]))
    assert assess(performed(plan=beside), 1).gap == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize(("radius", "tight"), [(0.35, True), (0.8, False)])
def test_a_tight_curve_is_named(radius, tight):
    angle = np.linspace(0, 6 / radius, 400)
    plan = bent(radius * np.column_stack([np.sin(angle), 1 - np.cos(angle), 0 * angle]))
    assert any("too tight" in each.message for each in troubles(performed(plan=plan), 1)) == tight


def test_misses_are_listed_worst_first():
    miss = np.zeros(WALK.planted.shape)
    miss[10:13, 0], miss[50:52, 1], miss[80, 0] = 0.05, (0.1, 0.2), 0.01
    found = troubles(performed(miss=miss), 1)
    assert [(each.first, each.last, each.worst) for each in found] == [(51, 52, 52), (11, 13, 11)]
