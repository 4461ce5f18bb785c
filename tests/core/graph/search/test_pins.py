"""Pinned poses, with and without a path."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from restride.core.errors import RestrideError
from restride.core.graph.search.request import Pin
from restride.core.maths.rotations import norm
from restride.core.steps import finish
from support import libraries
from support.searches import GAITS, clip, library, solve, speeds, winding


def pose_error(plan, pin):
    body, wanted = libraries.skeleton("biped")[0], clip(pin.clip)
    heads = finish(body.perform(plan, lock_feet=True)).frames.heads[pin.frame - 1]
    return norm(heads - body.trace(wanted, np.arange(len(heads)))[round(pin.clip_frame) - 1]).max()


@settings(max_examples=12)
@given(
    picks=st.lists(
        st.tuples(
            st.sampled_from([*GAITS, "Crouch", "Wave", "Turn Left"]), st.floats(0, 1), st.integers(45, 150)
        ),
        min_size=1,
        max_size=3,
    ),
    lead=st.integers(0, 44),
    curve=st.booleans(),
)
def test_any_pose_is_met_exactly_on_its_frame(picks, lead, curve):
    frames = np.cumsum([gap for *_, gap in picks]) - lead
    pins = tuple(
        Pin(int(frame), name, 1 + round(at * clip(name).last))
        for frame, (name, at, _) in zip(frames, picks, strict=True)
    )
    points = winding(30) if curve else None
    plan = solve(library(), points, pins=pins)[0]
    assert max(pose_error(plan, pin) for pin in pins) < 0.002
    if curve:
        assert norm(plan.track.position[[0, -1], :2] - points[[0, -1], :2]).max() < 0.1
    else:
        assert len(plan) == pins[-1].frame


@pytest.mark.parametrize("names", [(), GAITS])
def test_a_pin_too_soon_names_the_earliest_frame_that_works(names):
    def attempt(frame):
        return solve(library(*names), pins=(Pin(1, "Idle", 20), Pin(frame, "Run", 12)))

    with pytest.raises(RestrideError, match=r"pin on frame 4 \('Run' 12\)") as refusal:
        attempt(4)
    earliest = int(re.search(r"works is (\d+)", str(refusal.value))[1])
    assert len(attempt(earliest)[0]) == earliest
    with pytest.raises(RestrideError, match=f"works is {earliest}"):
        attempt(earliest - 1)


def test_pins_that_are_no_whole_number_of_strides_apart_are_retimed_and_no_step_is_skipped():
    graph = library("Walk")
    for frame in range(130, 165, 5):
        plan = solve(graph, pins=(Pin(1, "Walk", 5), Pin(frame, "Walk", 8)))[0]
        assert len(plan) == frame
        assert plan.cost.max() < 0.1
        assert speeds(plan) == pytest.approx(1.25, rel=0.25)
