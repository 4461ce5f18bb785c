"""Leg IK."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from restride.core.bodies.skeleton.ik import flatten, reach_for
from restride.core.maths import rotations, signals
from support.paper import generators


def turns(random, count):
    return Rotation.from_quat(random.normal(size=(count, 4)))


@given(generators, st.integers(2, 7))
def test_ik_reaches_and_keeps_lengths_and_knees(random, bones):
    bends = random.uniform(0.4, 0.9, bones - 1) * (-1) ** np.arange(bones - 1)
    angles, lengths, turn = np.cumsum([0, *bends]), random.uniform(0.7, 1.3, bones), turns(random, 1)[0]
    joints = turn.apply(
        signals.running_sum(lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    )
    limb = flatten(np.tile(joints, (3, 1, 1)), np.tile(turn.apply([0, 0, 1]), (3, 1)), bends)
    swung = Rotation.from_rotvec(0.3 * rotations.unit(random.normal(size=3))).apply(joints[-1])
    targets = np.array([joints[-1], random.uniform(0.75, 1) * swung, 3 * swung])
    moves, solved = reach_for(limb, targets)
    assert solved[0] == pytest.approx(joints, abs=1e-4)
    assert solved[1, -1] == pytest.approx(targets[1], abs=1e-3)
    segments = np.diff(solved, axis=1)
    assert np.linalg.norm(segments, axis=-1) == pytest.approx(np.tile(lengths, (3, 1)))
    knees = rotations.dot(
        np.cross(segments[:, :-1], segments[:, 1:]), rotations.apply(moves[:, :1], turn.apply([0, 0, 1]))
    )
    assert (knees * np.sign(bends) > 0.02).all()  # also for the target that is far out of reach
