"""The compact pose features."""

from dataclasses import replace

import numpy as np
import pytest

from restride.core.errors import RestrideError
from support.surfaces import baked, read, sample


def test_features_are_compact_and_follow_the_manifold_distance():
    body, clip = read(sample("biped").faces, Run=baked("biped", "Run"))
    features, pairs = body.features(clip), np.random.default_rng(0).integers(clip.last, size=(40, 2))
    exact = [body.space.distance(*clip.poses[pair]) for pair in pairs]
    assert features.shape[1] < 400
    assert np.corrcoef(exact, np.linalg.norm(np.diff(features[pairs], axis=1)[:, 0], axis=1))[0, 1] > 0.95


def test_ignored_vertices_do_not_count():
    body, clip = read(sample("biped").faces, Walk=baked("biped", "Walk"))
    head = clip.poses[0, :, 2] > 0.85 * clip.poses[0, :, 2].max()
    wild = replace(clip, poses=clip.poses * np.where(head, 1.3, 1).astype(np.float32)[:, None])
    assert np.abs(body.features(wild) - body.features(clip)).max() > 0.01
    assert np.array_equal(body.ignoring(head).features(wild), body.ignoring(head).features(clip))
    with pytest.raises(RestrideError, match="Every face"):
        body.ignoring(head | True)
