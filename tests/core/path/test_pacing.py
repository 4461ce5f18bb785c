"""One clip, slowed for its course."""

import numpy as np
import pytest

from restride.core.motion.course import Weight
from restride.core.path.editing import Fitting
from restride.core.path.following import own_path
from support import libraries, weight
from support.courses import CORNER, HAIRPIN, WEIGHTLESS, bend, go


def cadences(outing):
    """Rows of the clip for each frame, where it plays on."""
    steps = np.diff(outing.plan.row[:, 0])
    return steps[(steps > 0) & (np.diff(outing.plan.piece) == 0) & (outing.plan.weight[1:] == 0)]


def test_a_walker_slows_by_stride_first_and_cadence_second_and_a_runner_by_stride_alone():
    walk, run = go("Walk", bend(0.4)), go("Run", bend(0.8))
    assert walk.plan.stride.min() < cadences(walk).min() - 0.15 < 0.8
    assert cadences(go("Walk", HAIRPIN)).min() == pytest.approx(0.75, abs=0.02)
    assert run.plan.stride.min() < 0.7
    assert cadences(run).min() > 0.97


def test_a_sharp_corner_is_cut_by_less_than_half_a_hip_height_and_an_arc_is_not():
    walk = go("Run", CORNER)
    assert 0.25 < np.abs(weight.flat(walk.at("hips")) - 6).min() < 0.5 * walk.body.size
    assert walk.at("hips")[-1, :2] == pytest.approx([6, 6], abs=0.08)
    assert go("Run", bend(1)).at("hips")[:, 0].max() == pytest.approx(1, abs=0.05)


def test_the_slider_goes_from_full_speed_to_the_grip():
    grips = [go("Run", CORNER, weight=Weight(slow)).grip for slow in (0, 0.5, 1)]
    assert grips[0] > 1.2 * grips[1] > 1.4 * grips[2]


def test_with_every_slider_at_zero_the_clip_is_only_bent():
    plan = go("Run", CORNER, weight=WEIGHTLESS).plan
    assert np.ptp(np.diff(plan.bending.distance)) < 0.002
    assert (plan.posture, plan.track.pitch, np.ptp(plan.stride)) == (None, None, 0)


@pytest.mark.parametrize("timing", ["KEEP_SPEED", "STRETCH", "PARAMETER"])
def test_the_other_timings_keep_their_frames_and_distances(timing):
    light, heavy = (go("Run", CORNER, timing=timing, weight=each).plan for each in (WEIGHTLESS, Weight()))
    assert heavy.bending.distance.tolist() == light.bending.distance.tolist()
    assert heavy.track.roll.min() < -0.2


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
@pytest.mark.parametrize("name", ["Turn Left", "Walk to Run", "Start and Stop"])
def test_a_clip_on_its_own_path_gets_nothing_added(kind, name):
    body, clips = libraries.skeleton(kind)
    plan = go(name, own_path(body, clips[name], 30, Fitting()).spline.sampled(), kind).plan
    assert plan.track.position == pytest.approx(clips[name].track.position, abs=1e-6)
    assert (plan.posture, plan.track.pitch) == (None, None)


def test_a_retimed_frame_shows_the_row_that_belongs_to_its_place():
    plan = go("Walk", HAIRPIN).plan
    playing = (plan.weight[1:] == 0) & (np.diff(plan.piece) == 0)
    assert np.diff(plan.bending.old_distance)[playing] == pytest.approx(
        1.25 / 30 * np.diff(plan.row[:, 0])[playing], rel=0.03
    )
