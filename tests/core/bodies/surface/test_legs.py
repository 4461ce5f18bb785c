"""A mesh's knees."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.adjust.pipeline import adjust
from restride.core.bodies.surface.legs import find_legs
from restride.core.maths.polyline import make_path
from restride.core.motion.course import Course
from restride.core.motion.route import as_recorded
from restride.core.path.editing import Fitting
from restride.core.path.following import follow
from restride.core.steps import finish
from support import measures, paper, weight
from support.surfaces import baked, read, sample


@cache
def person():
    return read(sample("biped").faces, Walk=baked("biped", "Walk"))


def bone_ends(vertices, *bones):
    """(frames, bones, 3): the middle of the skin around the head of each of the sample's bones."""
    made = sample("biped")
    heads = made.rest[[made.bones.index(bone) for bone in bones], :3, 3]
    near = np.linalg.norm(made.vertices - heads[:, None], axis=-1).argsort(axis=1)[:, :16]
    return vertices[:, near].mean(axis=2)


def test_the_knee_is_found_where_the_rig_has_it():
    body, clip = person()
    for leg in find_legs(body.space.topology, body.anatomy, body.sample_poses):
        knees = bone_ends(clip.poses[:1], "shin.L", "shin.R")[0]
        assert np.linalg.norm((leg.joints @ clip.poses[0])[1] - knees, axis=1).min() < 0.05
        assert leg.hinge == pytest.approx([0, 1, 0], abs=0.15)


def test_a_leg_that_never_bends_has_no_knee():
    body, _ = person()
    straight = np.tile(sample("biped").vertices, (2, 1, 1))
    assert find_legs(body.space.topology, body.anatomy, straight) == [None, None]


def test_a_body_that_rides_low_bends_its_knees_and_its_legs_keep_their_length():
    body, clip = person()
    plan = as_recorded(clip, 30)
    floor = paper.terrain((-20, 0), (20, 0))
    level, low = (
        finish(
            body.perform(replace(plan.raised(np.full(len(plan), -drop)), terrain=floor), lock_feet=True)
        ).vertices()
        for drop in (0, 0.12)
    )
    bones = [
        np.linalg.norm(np.diff(bone_ends(each, "thigh.L", "shin.L", "foot.L"), axis=1), axis=-1)
        for each in (level, low)
    ]
    assert bone_ends(level - low, "thigh.L", "foot.L")[..., 2].mean(axis=0) == pytest.approx(
        [0.12, 0], abs=0.02
    )
    assert bones[1].sum(axis=1).mean() == pytest.approx(bones[0].sum(axis=1).mean(), abs=0.025)
    edges = body.space.topology.vertex[body.space.topology.edges()]
    lengths = [np.linalg.norm(np.diff(each[:, edges], axis=2), axis=-1) for each in (level, low)]
    assert np.percentile(np.abs(lengths[1] / lengths[0] - 1), 99) < 0.26


def test_a_dogs_legs_do_not_snap_on_stairs():
    body, clip = read(sample("quadruped").faces, Walk=baked("quadruped", "Walk"))
    legs = find_legs(body.space.topology, body.anatomy, body.sample_poses)
    assert all(0.2 < leg.knee < 0.75 for leg in legs)
    path = make_path(weight.polyline((-1, 0), (2, 0)), body.size)
    course = Course(body.size, 30, path=path, terrain=paper.stairs(0.085, 0.14, 10))
    climb = finish(
        body.perform(
            adjust(finish(follow(body, clip, course, "FILL", Fitting())).plan, course), lock_feet=True
        )
    )
    pops = [
        measures.pop(each, each.mean(axis=1), 30) for each in (climb.vertices(), baked("quadruped", "Walk"))
    ]
    assert pops[0] < 1.4 * pops[1]
    assert len(climb.holds.keys) < 60
