"""The size, feet and trunk that are found in a recording."""

import numpy as np
import pytest

from restride.core.maths.rotations import turned, wrapped
from support import meshes
from support.surfaces import baked, read, sample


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


def test_lying_down_makes_no_foot_of_the_back():
    walk = baked("biped", "Walk")
    x, y, z = sample("biped").vertices.T
    lying = np.tile(np.column_stack([x, z, y.max() - y]), (len(walk) // 2, 1, 1))
    plain, mixed = (read(sample("biped").faces, Walk=each)[0] for each in (walk, np.vstack([walk, lying])))
    assert len(mixed.anatomy.feet) == 2
    assert mixed.size == pytest.approx(plain.size, rel=0.01)


def test_two_loose_shoes_are_two_feet():
    shoe, faces = meshes.tube(rings=3, length=0.2)
    pair = np.vstack([shoe, shoe + [1, 0, 0]])
    faces += [np.add(face, len(shoe)) for face in faces]
    # They are flat, so that both ends of every link between them come to the floor.
    body, _ = read(faces, Still=np.tile(pair * [1, 1, 0.05], (3, 1, 1)))
    assert len(body.anatomy.feet) == 2


def test_a_squat_body_has_a_trunk():
    drum, faces = meshes.tube(rings=20, length=0.2, radius=1)
    body, _ = read(faces, Still=np.tile(drum, (3, 1, 1)))
    assert drum[body.space.topology.vertex[body.anatomy.trunk], 2].min(initial=1) == pytest.approx(
        0.15, abs=0.02
    )
