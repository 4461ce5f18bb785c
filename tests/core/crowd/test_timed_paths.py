"""Timed paths for the sample person, without Blender."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from restride.core.crowd import planning
from restride.core.crowd.collisions import with_obstacles
from restride.core.crowd.obstacles import FloorPlan, Obstacles
from restride.core.crowd.outline import Outline
from restride.core.crowd.planning import plan_crowd
from restride.core.crowd.traffic import Trail
from restride.core.crowd.variety import Variety, WalkerTraits, cast_for
from restride.core.crowd.walkers import Walker, rehearse
from restride.core.crowd.wandering import Area
from restride.core.errors import RestrideError
from restride.core.graph.search.request import Marker, SearchRequest
from restride.core.maths.polyline import floor_distances, make_path
from restride.core.motion.course import Course
from restride.core.motion.terrain import Terrain
from restride.core.steps import finish
from support import libraries, searches, weight


def box(low, high):
    corners = np.array(
        [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    )
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return corners[[each for a, b, c, d in faces for each in ((a, b, c), (a, c, d))]].astype(float)


def heap(x, half_width, height):
    foot = [(x + half_width * dx, half_width * dy, 0) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return np.array([(foot[at - 1], foot[at], (x, 0, height)) for at in range(4)], float)


def walker(*corners, solids=(), ground=None, clips=("Idle", "Walk"), markers=(), unit=1.0, **traits):
    graph = searches.library(*clips, scale=unit)
    course = Course(
        graph.size, 30, path=make_path(unit * weight.polyline(*corners), graph.size), terrain=ground
    )
    obstacles = Obstacles(unit * np.concatenate(solids)) if solids else None
    body, request = libraries.skeleton("biped", unit)[0], SearchRequest(30, markers=markers)
    return Walker("Walker", "Lane", body, graph, request, course, obstacles, WalkerTraits(**traits))


def planned(*walkers, shots=()):
    return finish(plan_crowd(walkers, shots))


def closest(*trails):
    frames = np.arange(1.0, max(trail.frames[-1] for trail in trails))
    return min(np.abs(a.discs(frames) - b.discs(frames)).min() for a, b in combinations(trails, 2))


def shot(frames, *places):
    hips = np.pad(np.array(places, float), ((0, 0), (0, 3 - len(places[0]))))
    along = np.arange(frames[0], frames[-1] + 1.0)
    hips = np.column_stack([np.interp(along, frames, axis) for axis in hips.T])
    return Trail("Hero", along, hips, 0 * along, Outline(0.3))


def speeds(trail):
    return np.abs(weight.velocity(trail.hips))


def under_way(trail):
    """Its hips, until it is near enough to its end to be stopping."""
    away = np.linalg.norm(trail.hips - trail.hips[-1], axis=1) > 3 * trail.outline.radius
    return trail.hips[: np.flatnonzero(away)[-1]]


def hits(one, walk):
    return with_obstacles(walk.trail, FloorPlan(one.obstacles, None, walk.trail.hips, one.graph.size))


def test_two_who_meet_head_on_steer_and_keep_their_pace_at_any_unit():
    apart, found = planned(walker((0, 9), (8, 9)), walker((8, 0), (0, 0))), []
    for unit in (1.0, 100.0):
        walks = planned(walker((0, 0), (8, 0), unit=unit), walker((8, 0), (0, 0), unit=unit))
        assert closest(*(each.trail for each in walks)) > 0.6 * unit
        assert [len(under_way(each.trail)) for each in walks] == pytest.approx(
            [len(under_way(each.trail)) for each in apart], abs=1
        )
        assert max(weight.grip(under_way(each.trail) / unit, 9.81) for each in walks) < 0.16
        assert walks[1].trail.hips[-1] / unit == pytest.approx((0, 0, 0), abs=0.15)
        found.append(np.abs(walks[1].trail.hips[:, 1]).max() / unit)
    assert found[0] == pytest.approx(found[1], abs=0.05)
    assert found[0] < 1


def test_a_row_that_is_too_tight_starts_and_ends_near_its_lanes_and_nobody_waits():
    variety = Variety()
    lanes = [[(0, 0.4 * row), (6, 0.4 * row)] for row in range(6)]
    walks = planned(*(walker(*lane, **variety.traits(seed)._asdict()) for seed, lane in enumerate(lanes)))
    assert closest(*(each.trail for each in walks)) > 0.52
    for lane, walk in zip(lanes, walks, strict=True):
        assert np.linalg.norm(walk.trail.hips[[0, -1], :2] - lane, axis=1).max() < 0.9
        assert np.abs(weight.velocity(under_way(walk.trail))).min() > 0.6


def test_who_cannot_get_into_its_idle_still_walks(monkeypatch):
    def refusing(walker, lane, waits):
        if waits:
            raise RestrideError("No transitions lead into 'idle'.")
        return rehearse(walker, lane, waits)

    monkeypatch.setattr(planning, "rehearse", refusing)
    for walk in planned(walker((0, 0), (3, 0)), walker((0, 5), (3, 5))):
        assert (walk.trail.hips[-1, 0], speeds(walk.trail).min() > 1) == (pytest.approx(3, abs=0.1), True)


def corridor(start, end):
    return [
        box((start, side * 0.5 - 2 * (side < 0), 0), (end, side * 0.5 + 2 * (side > 0), 2))
        for side in (-1, 1)
    ]


def test_with_no_room_to_steer_it_slows_and_is_still_on_time_for_a_marker():
    marker = Marker(1.0, len(planned(walker((0, 0), (12, 0)))[0].plan))
    one = walker((0, 0), (12, 0), solids=corridor(-2, 14), markers=(marker,))
    [alone] = planned(one)
    passes = alone.trail.frames[np.abs(alone.trail.hips[:, 0] - 5).argmin()]
    hero = shot([passes - 46, passes + 24], (5, -4), (5, 3))
    [walk] = planned(one, shots=[hero])
    assert closest(walk.trail, hero) > 0.55 > 0.3 > closest(alone.trail, hero)
    assert not hits(one, walk)
    assert speeds(walk.trail).min() > 0.6 * speeds(alone.trail).mean()
    assert walk.trail.frames[-1] == marker.frame


@pytest.mark.parametrize("clips", [("Idle", "Walk"), ("Walk",)])
def test_it_lets_another_come_out_of_a_passage_first(clips):
    one = walker((0, 0), (9, 0), solids=corridor(4, 7), clips=clips)
    hero = shot([40, 180, 230], (7.5, 0), (3.2, 0), (3.2, 3))
    [walk] = planned(one, shots=[hero])
    assert closest(walk.trail, hero) > 0.55
    assert (hits(one, walk), walk.collisions) == ([], ())
    assert (speeds(walk.trail).min() < 0.1) == ("Idle" in clips)
    assert len(walk.plan) < 420


def test_what_cannot_be_avoided_is_marked_and_another_floor_is_not():
    one = walker((0, 0), (6, 0), solids=corridor(-9, 15))
    [walk] = planned(one, shots=[shot([1, 2], (3, 0), (3, 0)), shot([1, 2], (2, 0, 3), (2, 0, 3))])
    [collision] = walk.collisions
    assert "'Hero'" in collision.cue.message
    assert collision.cue.place[0] == pytest.approx(3, abs=0.1)
    assert len(under_way(walk.trail)) < 200


def test_it_does_not_step_off_a_bridge_to_pass():
    bridge = Terrain(box((-1, -0.2, -1), (9, 2, 0)))
    [walk] = planned(walker((0, 0), (8, 0), ground=bridge), shots=[shot([1, 2], (4, 0.2), (4, 0.2))])
    assert walk.trail.hips[:, 1].min() > -0.1
    assert not walk.collisions


@pytest.mark.parametrize(
    ("solids", "furthest"),
    [
        ([box((5.9, -0.1, 0), (6.1, 0.1, 3))], 0.8),
        ([box((2, -4, 0), (10, 3, 3))], 3.9),  # so long that the lane is clear again inside it
        ([box((6, -30, 0), (6.2, 1.6, 3)), box((6, 2.5, 0), (6.2, 30, 3))], 2.2),  # a doorway
        ([box((4, -3, 0), (5, 3, 0.15)), box((7, -3, 2.2), (8, 3, 3)), box((-9, -9, -1), (20, 9, 0))], 0.1),
        ([np.array([[(5, -1, 0.8), (7, -1, 0.8), (6, 1, 0.8)]])], 1.5),
        ([heap(6, 2.0, 1.2)], 2.0),
    ],
    ids=["post", "house", "doorway", "kerb, lintel and floor", "table top", "heap"],
)
def test_a_lane_goes_round_what_is_in_its_way(solids, furthest):
    one = walker((-3, 0), (15, 0), solids=solids)
    [walk] = planned(one)
    assert not hits(one, walk)
    assert np.abs(walk.trail.hips[:, 1]).max() == pytest.approx(furthest, abs=0.35)
    assert walk.trail.hips[[0, -1], :2] == pytest.approx(np.array([(-3, 0), (15, 0)]), abs=0.1)
    assert weight.grip(walk.trail.hips, 9.81) < 0.22


@pytest.mark.parametrize(
    ("solid", "furthest"),
    [
        (box((-0.1, -0.1, 0), (0.1, 0.1, 3)), 0.65),
        (box((0.2, -0.1, 0), (0.4, 0.1, 3)), 0.65),
        (box((-1.2, -2, 0), (1.2, 2, 3)), 1.8),
    ],
    ids=["post", "post just ahead", "house"],
)
@pytest.mark.parametrize("way", [1, -1], ids=["start", "end"])
def test_a_lane_that_starts_or_ends_in_an_obstacle_does_so_beside_it(solid, furthest, way):
    one = walker(*[(0, 0), (6, 0)][::way], solids=[solid], clips=("Walk",))
    [walk] = planned(one)
    assert not hits(one, walk)
    assert np.abs(walk.trail.hips[::way][0, :2]).max() < furthest
    assert any("no room there" in each for each in walk.plan.warnings) == (furthest > 1)


def test_a_lane_inside_a_room_that_is_a_plain_cube_keeps_its_ends():
    [walk] = planned(walker((0, 0), (4, 0), solids=[box((-3, -0.4, 0), (7, 5, 3))], clips=("Walk",)))
    assert walk.trail.hips[[0, -1], :2] == pytest.approx(np.array([(0, 0), (4, 0)]), abs=0.15)


def test_a_bank_that_is_also_the_ground_is_not_in_the_way():
    bank = box((-9, -9, -0.05), (20, 9, 0))
    bank[..., 2] += 0.9 * bank[..., 1]
    [walk] = planned(walker((0, 0), (6, 0), solids=[bank], ground=Terrain(bank)))
    assert np.abs(walk.trail.hips[:, 1]).max() < 0.05


def test_those_who_meet_in_a_doorway_do_not_go_through_the_wall():
    wall = [box((3, -20, 0), (3.2, -0.5, 3)), box((3, 0.5, 0), (3.2, 20, 3))]
    walkers = [walker((0, 0), (6, 0), solids=wall), walker((6, 0), (0, 0), solids=wall)]
    walks = planned(*walkers)
    assert [(hits(one, walk), walk.collisions) for one, walk in zip(walkers, walks, strict=True)] == [
        ([], ())
    ] * 2


def test_six_who_queue_at_a_doorway_from_both_sides_all_get_through():
    wall = [box((4, -20, 0), (4.2, -0.5, 3)), box((4, 0.5, 0), (4.2, 20, 3))]
    lanes = [[(0, y), (8, y)] for y in (-1.5, 0, 1.5)] + [[(8, y), (0, y)] for y in (-1, 0.3, 1.2)]
    traits = [Variety().traits(seed)._asdict() for seed in range(20, 26)]
    walks = planned(*(walker(*lane, solids=wall, **own) for lane, own in zip(lanes, traits, strict=True)))
    assert not any(walk.collisions for walk in walks)


def test_a_lane_that_starts_on_a_slope_is_under_way_on_that_slope():
    one = walker((0, 0), (4, 0), clips=("Walk",), phase=0.6)
    downhill = one.course.path.points * [1, 1, 0] - 0.3 * one.course.path.points[:, [0]] * [0, 0, 1]
    [walk] = planned(replace(one, course=replace(one.course, path=make_path(downhill, one.size))))
    behind, start = walk.plan.bending.path.at(walk.plan.bending.distance[0] + np.array([-0.5, 0]))
    assert behind[2] - start[2] == pytest.approx(0.15, abs=0.02)


def test_a_wall_with_no_way_round_is_hit():
    one = walker((0, 0), (4, 0), solids=[box((2, -90, 0), (2.1, 90, 2))])
    [collision] = hits(one, planned(one)[0])
    assert collision.cue.place[0] == pytest.approx(2, abs=0.15)


def test_traits_set_the_pace_the_delay_the_size_and_the_phase():
    def trail(clips=("Idle", "Walk"), **traits):
        return planned(walker((0, 0), (9, 0), clips=clips, **traits))[0]

    plain = trail()
    usual = speeds(plain.trail).mean()
    assert speeds(trail(pace=0.8).trail).mean() == pytest.approx(0.8 * usual, rel=0.03)
    assert speeds(trail(scale=1.3).trail).mean() == pytest.approx(1.3 * usual, rel=0.05)
    assert np.ptp(trail(delay=2).trail.hips[:55, 0]) < 0.1
    assert trail(("Walk",), delay=2).trail.frames[0] == 61
    shifted = trail(phase=0.4)
    assert np.abs(shifted.plan.feet()[0] - plain.plan.feet()[0]).max() > 0.3
    assert shifted.trail.hips[0] == pytest.approx((0, 0, 0), abs=0.05)


@pytest.mark.parametrize("first", [0, 17, 2**30])
def test_a_few_seeds_fill_each_range_and_share_out_the_cast(first):
    seeds = range(first, first + 20)
    paces = np.array([Variety().traits(seed).pace for seed in seeds])
    assert min(paces[::2].std(), paces[1::2].std()) > 0.07
    picks = cast_for(seeds, [3, 0, 1])
    assert (np.bincount(picks).tolist(), set(picks[:6])) == ([15, 0, 5], {0, 2})


def test_a_wanderer_stays_on_its_area_and_out_of_solids():
    floor = Terrain(np.concatenate([box((0, 0, -1), (14, 6, 0)), box((0, 6, -1), (6, 14, 0))]))
    area, random = Area(floor, Obstacles(box((8, -1, 0), (15, 7, 3)))), np.random.default_rng(0)
    starts = np.zeros((0, 3))
    for _ in range(8):
        path = area.wander(20, 1.0, starts, random)
        assert floor_distances(path)[-1] > 17
        assert np.isfinite(
            floor.heights(path + [0.3, 0.3, 0], 1.0) + floor.heights(path - [0.3, 0.3, 0], 1.0)
        ).all()
        assert path[:, 0].max() < 7.6
        assert np.linalg.norm(starts - path[0], axis=1).min(initial=9) > 1
        starts = np.vstack([starts, path[0]])
    assert Area(Terrain(box((0, 0, -1), (1, 1, 0))), None).wander(5, 1.0, starts[:0], random) is None
