"""Moments of one take in another, on walks that can be worked out on paper."""

import numpy as np
import pytest

from restride.core.layers.footsteps import Footsteps, matching_frames


def walk(start, end, stride, period, *, y=0.0, stop=None):
    """Along X. The left foot lands every `period` frames from frame 0, and stays for 0.6 of that.

    `stop` is a frame, and how many frames the walk waits there.
    """
    frames = np.arange(round((end - start) / stride * period) + 1.0)
    plants = [
        (foot, lands, min(lands + 0.6 * period, frames[-1]), 0, 0, 0)
        for foot in (0, 1)
        for lands in np.arange(foot * period / 2, frames[-1], period)
    ]
    plants, gone = np.array(plants), frames * stride / period
    if stop:
        plants[:, 1:3] += stop[1] * (plants[:, 1:3] > stop[0])
        gone = np.insert(gone, stop[0], np.full(stop[1], gone[stop[0]]))
    trail = np.column_stack([np.arange(len(gone)), start + gone, np.full(len(gone), y), 0 * gone])
    return Footsteps(plants, trail, 1.0, 30)


OLD = walk(0, 12, 1.2, 30)


@pytest.mark.parametrize(
    ("new", "wanted"),
    [
        (walk(0, 20, 1.2, 30), [150, 156]),  # the end has moved
        (walk(-2.4, 12, 1.2, 30, y=0.1), [210, 216]),  # the start has, by two strides
        (walk(0, 12, 1.2, 30, y=5), [150, 156]),  # the whole way has
        (walk(0, 12, 1.0, 40), [240, 248]),  # six strides to the same place, where there were five
    ],
)
def test_a_moment_stays_with_the_footstep_at_its_place(new, wanted):
    assert matching_frames(np.array([150.0, 156]), OLD, new) == pytest.approx(wanted, abs=0.1)


def test_a_phrase_is_not_stretched_by_added_strides_but_far_moments_keep_their_places():
    shorter = walk(0, 12, 0.6, 30)
    assert matching_frames(np.array([60.0, 90, 120, 240]), OLD, shorter) == pytest.approx(
        [120, 150, 180, 480]
    )


def test_moments_keep_their_order_where_there_are_fewer_steps():
    frames = np.array([30.0, 60, 90, 120, 170, 200, 290])
    assert (np.diff(matching_frames(frames, OLD, walk(0, 12, 3.0, 30))) > 0).all()


def test_a_moment_beyond_a_shortened_way_stays_beyond_it():
    new = walk(0, 4.8, 1.2, 30)
    assert matching_frames(np.array([30.0, 270]), OLD, new)[1] > new.trail[-1, 0] + 100


def test_a_moment_in_a_stop_goes_with_the_stop():
    old, new = walk(0, 12, 1.2, 30, stop=(152, 60)), walk(0, 12, 1.2, 30, stop=(182, 138))
    assert matching_frames(np.array([120.0, 189]), old, new) == pytest.approx([120, 258], abs=0.1)


def test_with_no_steps_the_place_alone_counts():
    old, new = (Footsteps(np.zeros((0, 6)), each.trail, 1.0, 30) for each in (OLD, walk(0, 12, 1.2, 60)))
    assert matching_frames(np.array([100.0]), old, new) == pytest.approx([200], abs=0.1)
