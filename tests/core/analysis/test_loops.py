"""Which clips are cycles, and the loops inside those that are not."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.analysis.loops import find_loops, whole_loop
from support import libraries

BODY, CLIPS = libraries.skeleton("biped")
WALK = CLIPS["Walk"]
STRIDE = whole_loop(BODY, WALK).clip


def rows_of(clip, rows):
    arrays = {name: clip.sample(getattr(clip, name), rows) for name in ("poses", "feet")}
    contacts = clip.contacts_at(rows) > 0.5
    return replace(clip, track=clip.track_at(rows), contacts=contacts, cyclic=False, **arrays)


@pytest.mark.parametrize("left_off", [0, 1])
def test_a_cycle_closes_with_or_without_its_repeated_frame(left_off):
    loop = whole_loop(BODY, rows_of(STRIDE, np.arange(STRIDE.last + 1.0 - left_off)))
    assert (loop.stop, loop.seam) == (STRIDE.last, None)
    assert loop.clip.poses[0] == pytest.approx(loop.clip.poses[-1], abs=1e-5)


@pytest.mark.parametrize("name", ["Start and Stop", "Walk to Run", "Crouch"])
def test_what_ends_otherwise_than_it_starts_is_no_cycle(name):
    clip = CLIPS[name]
    assert whole_loop(BODY, rows_of(clip, np.arange(clip.last // 2 + 1.0))) is None


def test_a_clip_that_stops_is_no_cycle_though_its_ends_are_alike():
    assert whole_loop(BODY, CLIPS["Start and Stop"]) is None


def test_a_loop_is_one_stride_and_not_one_step_or_two_strides():
    clip = rows_of(STRIDE, np.arange(round(3.4 * STRIDE.last), dtype=float))
    best = find_loops(BODY, clip)[0]
    assert best.seconds == pytest.approx(stride_seconds(), abs=1 / clip.fps)
    assert best.error < 0.01


def stride_seconds():
    landings = np.flatnonzero(np.diff(np.tile(STRIDE.contacts[:-1, 0], 3).astype(int)) == 1)
    return np.diff(landings).mean() / STRIDE.fps


def test_a_clip_of_two_frames_has_no_loop():
    assert find_loops(BODY, rows_of(WALK, np.arange(2.0))) == []
