from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from restride.core.bodies.skeleton.anatomy.detection import Overrides
from restride.core.bodies.skeleton.retarget.figure import Figure
from restride.core.bodies.skeleton.retarget.origins import pooled, sample_origins, size_ratio
from restride.core.bodies.skeleton.retarget.reference import rest_survey
from restride.core.bodies.skeleton.retarget.retargeting import Retargeting
from restride.core.samples import biped
from restride.core.steps import finish

HUNDRED = pytest.approx(100, rel=1e-3)


@cache
def person():
    origins = sample_origins(biped())
    return pooled([each.skeleton for each in origins]), {each.take.name: each for each in origins}


@pytest.mark.parametrize(("shin", "expected"), [(1.0, HUNDRED), (1.005, HUNDRED), (1.03, None)])
def test_a_skeleton_is_the_same_in_other_units_but_not_with_a_longer_bone(shin, expected):
    rig = person()[0].rig
    heads, knee = rig.rest[:, :3, 3].copy(), rig.names.index("shin.L")
    heads[knee + 1 : knee + 3] += (shin - 1) * (heads[knee + 1] - heads[knee])
    assert size_ratio(rig.parents, 100 * heads, rig.rest[:, :3, 3], 1) == expected


def walk_on(rig, place):
    skeleton, origins = person()
    source = skeleton.figure(2, {})
    target = Figure.of(rig, rest_survey(rig, place), Overrides(), {})
    clip = origins["Walk"].trimmed((1, 40)).clip(source)
    return finish(Retargeting(source, target).recording(clip, np.zeros(3))).matrices


@settings(max_examples=8)
@given(st.integers(0, 999), st.floats(0.01, 100))
def test_the_skin_goes_the_same_way_whatever_the_bones_axes_and_the_unit(seed, scale):
    rig, turns = person()[0].rig, Rotation.random(len(person()[0].rig.names), random_state=seed).as_matrix()
    rest = rig.rest.copy()
    rest[:, :3, :3] = rest[:, :3, :3] @ turns
    skin = tuple(points @ turn for points, turn in zip(rig.skin, turns, strict=True))
    other = replace(rig, rest=rest, skin=skin, names=tuple(map(str, range(len(turns)))))
    usual = walk_on(rig, np.eye(4)) @ np.linalg.inv(rig.rest)
    moves = walk_on(other, np.diag([scale, scale, scale, 1])) @ np.linalg.inv(rest)
    assert np.abs(moves[..., :3, :] / scale - usual[..., :3, :]).max() < 0.01


def test_a_mean_pose_keeps_the_bones_lengths():
    skeleton, origins = person()
    flat = skeleton.rig.rest.copy()
    parents = skeleton.rig.parents
    for bone in range(1, len(parents)):  # every bone along one axis, as some captures rest
        local = np.linalg.inv(skeleton.rig.rest[parents[bone]]) @ skeleton.rig.rest[bone]
        local[:3, :3] = np.eye(3)
        flat[bone] = flat[parents[bone]] @ local
    running = replace(origins["Run"].skeleton, rig=replace(skeleton.rig, rest=flat))
    heads = running.figure(2, {}).reference.heads
    lengths = [np.linalg.norm(each[1:] - each[parents[1:]], axis=1) for each in (heads, flat[:, :3, 3])]
    assert lengths[0] == pytest.approx(lengths[1], abs=0.002)
