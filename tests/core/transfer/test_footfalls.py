"""The phase of the footfalls, on made-up signals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.transfer.footfalls import footfalls, on_landings, rising, stride_phase


@given(st.lists(st.floats(14, 34), min_size=3, max_size=8))
def test_the_phase_is_whole_at_every_footfall_however_the_tempo_changes(periods):
    falls = 10 + np.cumsum([0, *periods])
    samples = np.arange(int(falls[-1]) + 10)
    truth = np.interp(samples, [falls[0] - 20, *falls, falls[-1] + 20], np.arange(len(falls) + 2))
    phase = stride_phase(0.3 * np.cos(2 * np.pi * truth)[:, None], samples >= 0, 24)
    found = np.interp(falls, samples, phase)
    assert found - np.rint(found[0]) == pytest.approx(np.arange(len(falls)), abs=0.03)


@given(st.integers(0, 2**31))
def test_the_phase_rises_on_any_signal(seed):
    random = np.random.default_rng(seed)
    count = random.integers(3, 200)
    going = np.repeat(random.random(count) < 0.6, random.integers(1, 20))[:count]
    phase = stride_phase(random.normal(0, 0.1, (count, random.integers(1, 5))).cumsum(axis=0), going, 24)
    assert np.isfinite(phase).all()
    assert (np.diff(phase) > 0).all()


def test_jitter_is_no_footfall_and_a_rising_phase_is_left_alone():
    assert not len(footfalls(0.01 * np.sin(np.arange(100.0))))
    assert rising(np.arange(5.0)) == pytest.approx(np.arange(5.0))


def test_a_footfall_moves_to_its_landing_and_keeps_its_fraction_of_a_row():
    falls, landings = np.array([10.2, 30.4, 50.1, 70.3]), np.array([12.0, 32.0, 56.0])
    assert on_landings(falls, landings, 24, 1) == pytest.approx([12.0, 32.2, 55.5, 72.1])
