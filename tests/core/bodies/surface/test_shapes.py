"""Poses as sums of a few shapes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.bodies.surface import shapes
from restride.core.steps import finish
from support.surfaces import seeds


@given(seeds, st.integers(1, 150), st.floats(1e-3, 1))
def test_shapes_keep_their_tolerance_with_weights_from_zero_to_one(seed, frames, tolerance):
    random = np.random.default_rng(seed)
    poses = np.tensordot(
        random.normal(size=(frames, 30)) / np.arange(1, 31), random.normal(size=(30, 50, 3)), 1
    )
    found = finish(shapes.compress(poses.__getitem__, frames, np.full(50, tolerance), ""))
    played = np.tile(found.base, (frames, 1, 1))
    for offsets, shares in found.one_sided():
        assert 0 <= shares.min() <= shares.max() <= 1
        played += shares[:, None, None] * offsets()
    error = np.linalg.norm(played - poses, axis=-1).max()
    assert error <= tolerance + 1e-4
    assert error == pytest.approx(found.error, abs=1e-4)
    assert len(found.keys) <= 30


def test_shapes_stay_few_when_the_travel_dwarfs_the_tolerance():
    random, time = np.random.default_rng(0), np.linspace(0, 1, 200)
    poses = np.tensordot(np.sin(np.outer(time, [20, 50, 90])), random.normal(0, 0.1, (3, 40_000, 3)), 1)
    poses[..., 1] += 80 * time[:, None]
    found = finish(shapes.compress(poses.__getitem__, 200, np.full(40_000, 2e-4), ""))
    assert len(found.keys) <= 6
    assert np.abs(found.poses(slice(None, None, 9)) - poses[::9]).max() < 3e-4


def test_shapes_say_how_far_they_miss_when_keys_run_out(monkeypatch):
    monkeypatch.setattr(shapes, "MOST_KEYS", 5)
    poses = np.random.default_rng(0).normal(size=(20, 50, 3))
    found = finish(shapes.compress(poses.__getitem__, 20, np.full(50, 0.01), ""))
    assert len(found.keys) == 5
    assert found.error == pytest.approx(np.linalg.norm(found.poses() - poses, axis=-1).max(), rel=1e-4)
