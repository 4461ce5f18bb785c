"""The sample characters are fixtures for everything else, so their own motion has to be clean."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from restride.core.samples import biped, quadruped

SHARED = ["Idle", "Walk", "Run", "Turn Left", "Turn Right", "Start and Stop", "Walk to Run"]
CLIPS = {"person": [*SHARED, "Wave", "Crouch"], "dog": SHARED}
MIRROR = np.array([-1.0, 1.0, 1.0])

each_character = pytest.mark.parametrize("who", CLIPS)
each_clip = pytest.mark.parametrize(("who", "clip"), [(who, clip) for who in CLIPS for clip in CLIPS[who]])


@cache
def character(who):
    return {"person": biped, "dog": quadruped}[who]()


def toes(sample):
    return [bone for bone, name in enumerate(sample.bones) if "toe" in name]


def opposite_bones(sample):
    swap = {".L": ".R", ".R": ".L"}
    return [sample.bones.index(name[:-2] + swap.get(name[-2:], name[-2:])) for name in sample.bones]


def planted(sample, clip):
    """(frames - 1, toes): where a toe bone does not move at all."""
    return np.abs(np.diff(sample.clips[clip][:, toes(sample)], axis=0)).max(axis=(2, 3)) < 1e-9


def speeds(sample, clip):
    return np.linalg.norm(np.diff(sample.clips[clip][:, 0, :2, 3], axis=0), axis=1) * sample.fps


@each_character
def test_the_skeleton_is_ordered_and_symmetric(who):
    sample = character(who)
    assert list(sample.clips) == CLIPS[who]
    assert sample.parents[0] == -1
    assert all(0 <= parent < bone for bone, parent in enumerate(sample.parents) if bone)
    flip = np.diag([*MIRROR, 1.0])
    np.testing.assert_allclose(flip @ sample.rest @ flip, sample.rest[opposite_bones(sample)], atol=1e-12)
    assert all(sample.rest[bone, 0, 3] > 0 for bone, name in enumerate(sample.bones) if name.endswith(".L"))
    assert (sample.rest[toes(sample), 1, 1] < -0.99).all()


@each_character
def test_the_mesh_is_one_closed_surface_facing_outwards(who):
    sample = character(who)
    quads = np.array(sample.faces)
    edges = np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).reshape(-1, 2)
    counts = Counter(map(tuple, edges.tolist()))
    assert all(count == 1 and counts[b, a] == 1 for (a, b), count in counts.items())
    assert connected_components(coo_array((np.ones(len(edges)), edges.T)))[0] == 1
    assert len(sample.vertices) - len(edges) // 2 + len(quads) == 2
    assert 1000 <= len(sample.vertices) <= 2000

    triangles = sample.vertices[np.r_[quads[:, :3], quads[:, [0, 2, 3]]]]
    assert np.linalg.det(triangles).sum() > 0
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert np.linalg.norm(normals, axis=1).min() > 1e-7
    assert len(sample.face_colours) == len(quads)
    assert set(sample.face_colours) == set(range(len(sample.colours)))


@each_character
def test_the_skin_is_normalised_and_symmetric(who):
    sample = character(who)
    assert sample.weights.min() >= 0
    np.testing.assert_allclose(sample.weights.sum(axis=1), 1)
    np.testing.assert_allclose(sample.skin(sample.rest), sample.vertices, atol=1e-12)
    distance, twin = KDTree(sample.vertices).query(sample.vertices * MIRROR)
    assert distance.max() < 1e-9
    np.testing.assert_allclose(sample.weights[twin][:, opposite_bones(sample)], sample.weights, atol=1e-9)


@each_clip
def test_bones_are_rigid_and_stay_attached(who, clip):
    sample = character(who)
    poses = sample.clips[clip]
    axes = poses[..., :3, :3]
    assert np.abs(axes @ axes.swapaxes(-1, -2) - np.eye(3)).max() < 1e-9
    assert np.linalg.det(axes).min() > 0
    parents = sample.parents[1:]
    offsets = (np.linalg.inv(poses[:, parents]) @ poses[:, 1:])[..., 3]
    assert np.abs(offsets - (np.linalg.inv(sample.rest[parents]) @ sample.rest[1:])[..., 3]).max() < 1e-9


@each_clip
def test_soles_neither_sink_nor_slide(who, clip):
    sample = character(who)
    vertices = sample.skin(sample.clips[clip])
    assert vertices[..., 2].min() > -0.001
    for toe in toes(sample):
        foot = vertices[:, sample.weights[:, [toe, sample.parents[toe]]].sum(axis=1) > 0.99]
        touching = np.maximum(foot[1:, :, 2], foot[:-1, :, 2]) < 1e-4
        moved = np.linalg.norm(np.diff(foot[..., :2], axis=0), axis=-1)
        stance = touching.any(axis=1)
        assert stance.mean() > 0.2
        assert np.where(touching, moved, np.inf).min(axis=1)[stance].max() < 0.001
    assert planted(sample, clip).mean(axis=0).min() > 0.15


@each_clip
def test_knees_stay_bent_the_way_they_rest(who, clip):
    sample = character(who)
    lower = sample.parents[sample.parents[toes(sample)]]
    upper = sample.parents[lower]

    def bend(poses):
        local = np.linalg.inv(poses[..., upper, :, :]) @ poses[..., lower, :, :]
        return np.degrees(np.arctan2(local[..., 2, 1], local[..., 1, 1]))

    assert (bend(sample.clips[clip]) * np.sign(bend(sample.rest))).min() > 12


@each_clip
def test_nothing_jerks(who, clip):
    sample = character(who)
    joints = sample.clips[clip][..., :3, 3]
    acceleration = np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1) * sample.fps**2
    assert acceleration[:, 0].max() < (12 if "Run" in clip else 5)
    assert acceleration.max() < (90 if "Run" in clip else 60)


@each_character
@pytest.mark.parametrize("clip", ["Walk", "Run"])
def test_steady_gaits_repeat_four_times_straight_ahead(who, clip):
    poses = character(who).clips[clip]
    stride = (len(poses) - 1) // 4
    change = poses[stride:] - poses[:-stride]
    assert change[0, 0, 1, 3] < -0.4
    change[..., 1, 3] -= change[0, 0, 1, 3]
    assert np.abs(change).max() < 1e-6


@each_character
def test_only_the_run_leaves_the_ground(who):
    sample = character(who)
    walk, run = (sample.skin(sample.clips[clip])[..., 2].min(axis=1) for clip in ("Walk", "Run"))
    assert walk.max() < 1e-4
    assert (run > 0.001).mean() > 0.1


def test_the_dog_walks_in_lateral_sequence_and_trots_on_diagonals():
    dog = character("dog")
    names = np.array(dog.bones)[toes(dog)]
    walk = planted(dog, "Walk")
    landings = names[np.nonzero(walk[1:] & ~walk[:-1])[1]].tolist()
    first = landings.index("hind_toe.L")
    assert landings[first : first + 4] == ["hind_toe.L", "front_toe.L", "hind_toe.R", "front_toe.R"]
    trot = dict(zip(names, planted(dog, "Run").T, strict=True))
    assert (trot["hind_toe.L"] == trot["front_toe.R"]).all()
    assert not (trot["hind_toe.L"] & trot["front_toe.L"]).any()


@each_character
@pytest.mark.parametrize(("clip", "angle"), [("Turn Left", 90), ("Turn Right", -90)])
def test_turns_go_through_a_right_angle(who, clip, angle):
    hips = character(who).clips[clip][:, 0]
    turned = hips[-1, :3, :3] @ hips[0, :3, :3].T
    assert np.degrees(np.arctan2(turned[1, 0], turned[0, 0])) == pytest.approx(angle, abs=1)
    assert hips[-1, 0, 3] * angle > 0


@each_character
def test_start_and_stop_stands_square_at_both_ends(who):
    sample = character(who)
    feet = sample.clips["Start and Stop"][:, toes(sample)][..., :3, 3]
    still = planted(sample, "Start and Stop")
    assert still[:10].all()
    assert still[-10:].all()
    travel = feet[-1] - feet[0]
    assert np.ptp(travel, axis=0).max() < 1e-9
    assert travel[0, 1] < -2


@each_character
def test_walk_to_run_reaches_both_speeds(who):
    sample = character(who)
    speed = speeds(sample, "Walk to Run")
    assert speed[[0, -1]] == pytest.approx(speeds(sample, "Walk").mean(), rel=0.05)
    assert speed.max() == pytest.approx(speeds(sample, "Run").mean(), rel=0.05)


@pytest.mark.parametrize(
    ("who", "clip"), [("dog", "Idle"), ("person", "Idle"), ("person", "Wave"), ("person", "Crouch")]
)
def test_standing_clips_start_and_end_in_the_idle_pose(who, clip):
    sample = character(who)
    assert planted(sample, clip).all()
    assert np.abs(sample.clips[clip][[0, -1]] - sample.clips["Idle"][0]).max() < 1e-9


def test_the_person_really_waves_and_crouches():
    person = character("person")
    hand, neck = person.bones.index("hand.R"), person.bones.index("neck")
    assert person.clips["Wave"][:, hand, 2, 3].max() > person.rest[neck, 2, 3]
    assert person.clips["Crouch"][:, 0, 2, 3].min() < 0.65 * person.rest[0, 2, 3]
