"""Poses from a few parts, against each frame worked out on its own."""

import numpy as np
import pytest

from restride.core.bodies.surface.mixture import mixture_of
from restride.core.motion.route import Play, Transition, plan_route
from restride.core.steps import finish
from support.surfaces import baked, read, sample


@pytest.fixture(scope="module")
def walker():
    return read(sample("biped").faces, Walk=baked("biped", "Walk"))


def laps(clip, arrivals):
    """A plan that blends from row 50 back to each of these rows, at a pace that meets no whole row."""
    route, start = [], 0
    for arrival in arrivals:
        warp = np.arange(11.0)[:, None] + [50, arrival - 10]
        route += [Play(clip, start, 50, 0.93), Transition(clip, clip, warp, rate=0.93)]
        start = arrival
    return plan_route(route, 30)


def errors(body, plan):
    """(frames,): how far the furthest vertex is from that of the frame's own blend, in tolerances."""
    done = finish(body.perform(plan, lock_feet=False))
    alone = plan.mixed(lambda clip, rows: clip.sample(clip.poses, rows), body._blend)
    return np.linalg.norm(done.shapes.poses() - alone, axis=-1).max(axis=1) / done.tolerance


def test_a_transition_that_comes_again_is_blended_once(walker):
    body, clip = walker
    plan = laps(clip, [24] * 6)
    mixture, apart = mixture_of(plan), errors(body, plan)
    assert len(mixture.frames) <= 11 < (plan.weight > 0).sum() / 5
    assert mixture.shares.shape[1] < len(plan) / 3
    assert apart[plan.weight == 0].max() <= 1
    assert apart.max() <= 3


def test_transitions_that_differ_by_a_frame_are_each_blended(walker):
    body, clip = walker
    plan = laps(clip, [24, 25, 26, 27])
    assert np.array_equal(mixture_of(plan).frames, np.flatnonzero(plan.weight > 0))
    assert errors(body, plan).max() <= 1
