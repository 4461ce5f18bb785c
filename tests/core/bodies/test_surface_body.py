"""A surface as a body: what it finds in a recording, and how it performs a plan."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core import samples
from restride.core.adjust.pipeline import adjust
from restride.core.bodies.surface.anatomy import Recording
from restride.core.bodies.surface.body import make_surface
from restride.core.bodies.surface.faces import Faces
from restride.core.errors import RestrideError
from restride.core.maths.polyline import make_path
from restride.core.maths.rotations import turned, wrapped
from restride.core.motion.course import Course
from restride.core.motion.route import as_recorded, plan_route
from restride.core.motion.transitions import blend_cost, lowest_cells, pair_up
from restride.core.path.editing import Fitting
from restride.core.path.following import follow
from restride.core.path.joins import join
from restride.core.steps import finish
from support import measures, meshes


@cache
def sample(kind):
    return getattr(samples, kind)()


def baked(kind, clip):
    return sample(kind).skin(sample(kind).clips[clip])


def read(faces, **takes):
    count = next(iter(takes.values())).shape[1]
    recordings = [Recording(name, frames.astype(np.float32), 30) for name, frames in takes.items()]
    faces = Faces(count, np.concatenate(faces), np.array([len(face) for face in faces]))
    body = finish(make_surface(faces, recordings))
    return body, *(finish(body.read(recording)) for recording in recordings)


def on_arc(body, clip, length, lock_feet=True):
    """Both `length` and the result are in body sizes."""
    angle = np.linspace(0, length / 3, 500)
    points = 3 * body.size * np.column_stack([np.sin(angle), 1 - np.cos(angle), 0 * angle])
    course = Course(body.size, 30, path=make_path(points, body.size))
    plan = adjust(follow(body, clip, course, "FILL", Fitting()), course)
    return finish(body.perform(plan, lock_feet=lock_feet))


@pytest.mark.parametrize(("kind", "feet"), [("biped", 2), ("quadruped", 4)])
def test_every_clip_has_the_same_feet_and_forward(kind, feet):
    takes = {name: turned(baked(kind, name), yaw) for name, yaw in (("Idle", 1), ("Walk", 2), ("Run", -1))}
    _, *clips = read(sample(kind).faces, **takes)
    for clip, yaw in zip(clips, (1, 2, -1), strict=True):
        assert clip.contacts.shape[1] == feet
        assert clip.contacts.any(axis=0).all()
        assert abs(wrapped(clip.track.yaw.mean() - yaw + np.pi / 2)) < 0.1
        assert np.array_equal(clip.feet[..., 1].mean(axis=0) > 0, clips[0].feet[..., 1].mean(axis=0) > 0)
    assert clips[0].contacts.all()


def test_six_legs_are_six_feet():
    walk, faces = baked("biped", "Walk"), sample("biped").faces
    abreast = np.concatenate([np.add(walk, [0, 0.9 * number, 0]) for number in range(3)], axis=1)
    faces = [np.add(face, number * walk.shape[1]) for number in range(3) for face in faces]
    assert read(faces, Walk=abreast)[1].contacts.shape[1] == 6


def test_a_clip_as_recorded_comes_back_within_the_tolerance():
    walk = baked("biped", "Walk")
    body, clip = read(sample("biped").faces, Walk=walk)
    played = finish(body.perform(as_recorded(clip, 30), lock_feet=False)).vertices()
    assert np.linalg.norm(played - walk, axis=-1).max() <= 0.001 * np.ptp(walk[..., 2])


def test_a_walk_in_place_gets_its_speed_from_the_soles():
    walk = baked("quadruped", "Walk")
    travel = np.linspace(0, 1, len(walk))[:, None] * (walk[-1] - walk[0]).mean(axis=0)
    _, clip = read(sample("quadruped").faces, Walk=walk - travel[:, None])
    assert clip.on_treadmill
    assert clip.track.position[-1] - clip.track.position[0] == pytest.approx(travel[-1], rel=0.05, abs=0.03)


@pytest.mark.parametrize("kind", ["biped", "quadruped"])
def test_holding_stops_the_soles_and_leaves_the_trunk(kind):
    body, clip = read(sample(kind).faces, Walk=baked(kind, "Walk"))
    held, free = (on_arc(body, clip, 9, lock).vertices() for lock in (True, False))
    assert measures.sole_speed(held, 30, body.size) < 0.3 * measures.sole_speed(free, 30, body.size)
    top = held[0, :, 2].argmax()
    assert np.abs(held - free)[:, top].max() < 0.002 * body.size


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


def test_a_mirrored_clip_swaps_its_feet_and_its_turn():
    name = next(name for name in sample("biped").clips if "Turn" in name)
    body, clip = read(sample("biped").faces, Turn=baked("biped", name))
    twin = body.mirrored(clip)
    assert twin.name == "Turn (mirrored)"
    assert np.diff(twin.track.yaw[[0, -1]]) == pytest.approx(-np.diff(clip.track.yaw[[0, -1]]), abs=0.05)
    assert (twin.contacts == clip.contacts[:, ::-1]).mean() > 0.95
    corners = meshes.triangles(sample("biped").faces)
    assert measures.volume_error(twin.poses[5], clip.poses[5], clip.poses[5], corners) < 0.01


def test_a_lopsided_mesh_has_no_mirror():
    walk = baked("biped", "Walk")
    left_hand = np.flatnonzero(sample("biped").vertices[:, 0] > 0.9 * sample("biped").vertices[:, 0].max())
    kept = np.setdiff1d(np.arange(walk.shape[1]), left_hand)
    faces = [np.searchsorted(kept, face) for face in sample("biped").faces if np.isin(face, kept).all()]
    body, clip = read(faces, Walk=walk[:, kept])
    assert body.mirrored(clip) is None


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
