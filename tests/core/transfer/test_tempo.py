"""The target's strides to each of the source's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.transfer.tempo import CHANGE_COST, cheapest_sequence
from support.transfers import repertoire, transfer


@given(st.integers(0, 2**31))
def test_the_sequence_of_ratios_is_the_cheapest_of_all(seed):
    costs = 3 * np.random.default_rng(seed).random((5, 3))
    every = np.indices([3] * 5).reshape(5, -1).T
    totals = costs[np.arange(5), every].sum(axis=1) + CHANGE_COST * (np.diff(every) != 0).sum(axis=1)
    assert cheapest_sequence(costs) == every[totals.argmin()].tolist()


def test_one_odd_stride_does_not_change_the_ratio():
    assert cheapest_sequence(np.array([[0, 1], [0.5, 0], [0, 1]])) == [0, 0, 0]


@pytest.mark.parametrize(("source_pace", "target_pace", "strides"), [(0.7, 1, 2), (0.7, 2, 3), (3, 0.7, 0.5)])
def test_tempos_far_apart_take_whole_numbers_of_strides(source_pace, target_pace, strides):
    source = repertoire("biped", ("Walk",), pace=source_pace)
    target = repertoire("quadruped", ("Walk",), pace=target_pace)
    done = transfer(source, "Walk", target)
    assert np.ptp(done.phase) == pytest.approx(4 * strides, abs=0.1)
    assert any("of the source's" in warning for warning in done.plan.warnings)


def test_a_target_keeps_step_though_two_strides_would_suit_it_a_little_better():
    done = transfer(repertoire("biped", ("Walk",)), "Walk", repertoire("quadruped", ("Walk",)))
    assert np.ptp(done.phase) == pytest.approx(4, abs=0.1)


def test_a_target_that_would_be_in_slow_motion_takes_two_strides():
    source, target = repertoire("biped", ("Walk",), pace=0.5), repertoire("biped", ("Walk",))
    assert np.ptp(transfer(source, "Walk", target).phase) == pytest.approx(8, abs=0.1)


def test_a_target_beside_the_source_takes_as_many_strides_as_keep_it_up():
    person, dog = repertoire("biped"), repertoire("quadruped", ("Walk",), scale=1.9)
    # The person takes four strides, each half as long again as this dog's.
    assert np.ptp(transfer(person, "Walk", dog, travel="BESIDE").phase) == pytest.approx(6, rel=0.05)
