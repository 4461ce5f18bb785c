"""Flaws of recordings, put into the sample person's clips."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from restride.core.analysis.glitches import find_cuts, hold_length, jitters, opening_glitch
from support import libraries

PERSON = libraries.sample("biped")
JOINTS = {name: poses[..., :3, 3] for name, poses in PERSON.clips.items()}
WALK, RUN, IDLE = (JOINTS[name] for name in ("Walk", "Run", "Idle"))
HANDS = [PERSON.bones.index(name) for name in ("hand.L", "hand.R")]
T_POSE = PERSON.rest[:, :3, 3].copy()
T_POSE[HANDS] = T_POSE[HANDS] * [3, 1, 0] + [0, 0, 1.45]


@pytest.mark.parametrize("joints", JOINTS.values(), ids=JOINTS)
def test_a_clean_clip_has_no_flaw(joints):
    assert opening_glitch(joints, 30, 1.0, T_POSE) == 0
    assert not len(find_cuts(joints, 30, 1.0))
    assert hold_length(joints, 30, 1.0) == (0, 1)
    assert not jitters(joints, 1.0)


@pytest.mark.parametrize("held", [1, 2, 10])
@pytest.mark.parametrize("size", [1, 100])
@pytest.mark.parametrize("joints", [WALK, *(RUN[start:] for start in range(0, 20, 4))])
def test_just_the_t_pose_is_left_out(joints, held, size):
    points = np.concatenate([[T_POSE + joints[0, 0] * [1, 1, 0]] * held, joints])
    assert opening_glitch(size * points, 30, size, size * T_POSE) == held


def test_one_bad_frame_is_left_out_with_those_before_it():
    points = WALK.copy()
    points[1, HANDS] += [0, 0, 0.6]
    assert opening_glitch(points, 30, 1.0) == 2


def test_a_punch_that_winds_up_is_kept():
    points = IDLE.copy()
    points[:, HANDS[0], 1] += np.interp(np.arange(len(points)), [0, 8, 9], [0, 0.1, -0.5])
    assert opening_glitch(points, 30, 1.0) == 0


def test_a_smeared_t_pose_is_known_by_its_likeness_to_the_calibration():
    points = np.concatenate([[T_POSE] * 2, WALK]) - np.concatenate([WALK[:1, :1]] * 2 + [WALK[:, :1]]) * [
        1,
        1,
        0,
    ]
    points = gaussian_filter1d(points, 1.2, axis=0, mode="nearest")
    assert opening_glitch(points, 30, 1.0) == 0
    assert 3 <= opening_glitch(points, 30, 1.0, T_POSE) <= 6


def test_cuts_are_where_the_whole_body_jumps():
    points = np.concatenate([IDLE[:30] + [0.4, 0, 0], WALK[:50], RUN[:40]])
    assert find_cuts(points, 30, 1.0).tolist() == [30, 80]
    assert find_cuts(points[26:84], 30, 1.0).tolist() == []


def test_poses_that_snap_from_one_to_the_next_are_no_takes():
    assert not len(find_cuts(WALK[::10].repeat(10, axis=0), 30, 1.0))


@pytest.mark.parametrize(("length", "found"), [(2, (1, 2)), (3, (2, 3)), (10, (0, 1))])
def test_frames_that_are_held_briefly_are_a_lower_rate(length, found):
    assert hold_length(WALK[::length].repeat(length, axis=0)[1:], 30, 1.0) == found


@pytest.mark.parametrize(("spread", "shakes"), [(0.001, False), (0.01, True)])
def test_jitter_counts_once_it_can_be_seen(spread, shakes):
    assert jitters(WALK + np.random.default_rng(0).normal(0, spread, WALK.shape), 1.0) == shakes


def test_a_frantic_cycle_is_no_jitter():
    assert not jitters(RUN[::2], 0.3)
