"""Planted feet are held still."""

import numpy as np
import pytest

from restride.core.motion.quality import assess
from support import measures, weight
from support.surfaces import baked, on_arc, read, sample


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
def test_holding_stops_the_soles_and_leaves_the_trunk(kind):
    body, clip = read(sample(kind).faces, Walk=baked(kind, "Walk"))
    held, free = (on_arc(body, clip, 9, lock).vertices() for lock in (True, False))
    assert measures.sole_speed(held, 30, body.size) < 0.3 * measures.sole_speed(free, 30, body.size)
    top = held[0, :, 2].argmax()
    assert np.abs(held - free)[:, top].max() < 0.002 * body.size


def test_a_mesh_leans_as_a_whole_over_its_held_feet():
    body, clip = read(sample("biped").faces, Run=baked("biped", "Run"))
    run = on_arc(body, clip, 9)
    vertices, top = run.vertices(), clip.poses[0, :, 2].argmax()
    balancing, own = weight.leans(vertices[:, top], run.feet.mean(axis=1), vertices.mean(axis=1), 9.81)[
        :, 15:-15
    ]
    assert own.mean() / balancing.mean() == pytest.approx(0.85, abs=0.15)
    assert assess(run, 1).slide < 0.02
