"""How a surface performs a plan."""

import numpy as np
import pytest

from restride.core.motion.route import as_recorded, plan_route
from restride.core.motion.transitions import blend_cost, lowest_cells, pair_up
from restride.core.path.joins import join
from restride.core.steps import finish
from support import meshes
from support.surfaces import baked, on_arc, read, sample


def test_a_clip_as_recorded_comes_back_within_the_tolerance():
    walk = baked("biped", "Walk")
    body, clip = read(sample("biped").faces, Walk=walk)
    played = finish(body.perform(as_recorded(clip, 30), lock_feet=False)).vertices()
    assert np.linalg.norm(played - walk, axis=-1).max() <= 0.001 * np.ptp(walk[..., 2])


def test_keys_do_not_grow_with_the_duration():
    body, clip = read(sample("biped").faces, Walk=baked("biped", "Walk"))
    short, long = (on_arc(body, clip, length) for length in (10, 80))
    assert len(long.plan) > 7 * len(short.plan)
    assert len(long.shapes.keys) + len(long.holds.keys) < 1.3 * (
        len(short.shapes.keys) + len(short.holds.keys)
    )


def test_the_result_is_the_same_at_any_scale_and_with_split_seams():
    walk, faces = baked("biped", "Walk"), sample("biped").faces
    old, split = meshes.split_faces(faces)
    plain = on_arc(*read(faces, Walk=walk), 5).vertices()
    other = on_arc(*read(split, Walk=100 * walk[:, old]), 5).vertices()
    assert np.abs(other / 100 - plain[:, old]).max() < 0.005


def test_a_join_keeps_the_feet_on_the_floor():
    body, walk, run = read(sample("biped").faces, Walk=baked("biped", "Walk"), Run=baked("biped", "Run"))
    done = finish(body.perform(plan_route(join(body, walk, run), 30), lock_feet=True))
    planted = done.contacts & (done.plan.weight > 0)[:, None]
    assert planted.any()
    assert done.feet[planted][:, 2].min() > -0.005
    assert np.median(done.feet[planted][:, 2]) < 0.01


@pytest.mark.parametrize("frames", [1, 2, 12])
def test_a_flat_sheet_with_no_legs_still_plays(frames):
    square = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    body, clip = read([[0, 1, 2, 3]], Still=np.tile(square, (frames, 1, 1)))
    played = finish(body.perform(as_recorded(clip, 30), lock_feet=True)).vertices()
    assert np.abs(played - square).max() < 1e-5


def test_warped_transitions_of_free_length_cost_less_than_fixed_ones():
    body, walk, run = read(sample("biped").faces, Walk=baked("biped", "Walk"), Run=baked("biped", "Run"))
    pairing = pair_up(body, walk, run, (0, walk.last), (0, run.last))
    starts = lowest_cells(pairing.rough()[:-21, :-21], 20, apart=2)
    ours = np.array([transition.cost for transition in pairing.solve(starts)])
    along = [pairing.distance[a:, b:].diagonal()[:11] for a, b in starts]
    fixed = blend_cost(np.array([(each[1:] + each[:-1]).sum() / 60 for each in along]), 10 / 30)
    assert (ours <= fixed * 1.001).all()
    assert ours.mean() < 0.9 * fixed.mean()
