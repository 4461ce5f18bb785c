"""Lean, gaze, spine and tail, as the posed sample characters show them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.adjust.balance import balance
from restride.core.motion.course import Course, Weight
from restride.core.path.editing import Fitting
from restride.core.path.following import own_path
from support import libraries, transfers, weight
from support.courses import CORNER, GRAVITY, HAIRPIN, Outing, bend, go

DOG_FEET = ("hind_foot.L", "hind_foot.R", "front_foot.L", "front_foot.R")


@cache
def round_a_bend(clip, kind="biped", **amounts):
    return go(clip, bend(2 if kind == "biped" else 1), kind, weight=Weight(**amounts))


def lean(outing, top=("neck",), feet=("foot.L", "foot.R")):
    """The share of the balancing lean."""
    leans = weight.leans(outing.at(*top), outing.at(*feet), outing.at("hips"), GRAVITY)
    inside = leans[0] > leans[0].max() / 2
    return leans[1, inside].mean() / leans[0, inside].mean()


def midway(values):
    """The mean over about a stride."""
    return values[len(values) // 2 - 16 : len(values) // 2 + 16].mean()


def roll(outing, bone):
    """To the left."""
    return midway(-np.arcsin(outing.turn(bone)[:, 2, 0]))


def test_a_runner_leans_nearly_as_far_as_would_balance_it_and_a_walker_half_as_far():
    def added(clip, kind="biped", *bones):
        return lean(round_a_bend(clip, kind), *bones) - lean(round_a_bend(clip, kind, lean=0), *bones)

    assert added("Walk") == pytest.approx(0.42, abs=0.06)
    assert added("Run") == pytest.approx(0.78, abs=0.08)
    assert added("Run", "quadruped", ("hips", "chest"), DOG_FEET) == pytest.approx(0.42, abs=0.06)


def test_the_lean_follows_its_slider_and_leaves_the_hips_on_the_path():
    outings = [round_a_bend("Run", lean=amount) for amount in (0, 0.5, 1)]
    assert np.divide(list(map(lean, outings)), lean(outings[2])) == pytest.approx([0, 0.5, 1], abs=0.06)
    assert outings[2].at("hips")[:, :2] == pytest.approx(outings[0].at("hips")[:, :2], abs=0.05)
    assert outings[2].slide < 0.01


def test_the_trunk_leans_less_than_the_legs_and_the_head_least():
    hips, chest, head = (roll(round_a_bend("Run"), bone) for bone in ("hips", "chest", "head"))
    assert [chest / hips, head / hips] == pytest.approx([0.72, 0.17], abs=0.08)


def test_no_speed_lays_a_body_down_or_a_wide_one_on_its_side():
    person, dog = (go("Run", bend(0.3, 1), kind, timing="KEEP_SPEED") for kind in ("biped", "quadruped"))
    assert np.abs(person.plan.track.roll).max() < 0.75
    wide = replace(
        dog.plan, clips=tuple(replace(each, feet=each.feet * [1, 8, 1]) for each in dog.plan.clips)
    )
    wide = balance(replace(wide, track=replace(wide.track, pitch=None, roll=None)), Course(dog.body.size, 30))
    assert np.abs(wide.track.roll).max() < 0.12 < np.abs(dog.plan.track.roll).max() / 1.5


def test_a_runner_leans_back_to_brake_and_forward_to_gather_speed():
    run = go("Run", HAIRPIN)
    slope, correlation = weight.fit(
        [weight.acceleration(run.at("hips")).real / GRAVITY, -run.plan.track.pitch]
    )
    assert slope == pytest.approx(0.43, abs=0.08)
    assert correlation > 0.9


def test_a_recorded_turn_leans_only_by_what_its_new_path_adds():
    body, clips = libraries.skeleton("biped")
    points = own_path(body, clips["Turn Left"], 30, Fitting()).spline.sampled()
    mirrored, straight = (
        go("Turn Left", points * [1, -1, 1]),
        go("Turn Left", weight.polyline((0, 0), (6.6, 0))),
    )
    assert mirrored.plan.track.roll.max() == pytest.approx(2 * straight.plan.track.roll.max(), rel=0.2)
    assert straight.plan.track.roll.max() > 0.03


@pytest.mark.parametrize(("amount", "seconds"), [(0, 0), (1, 0.4)])
def test_the_head_leads_a_turn(amount, seconds):
    walk = go("Walk", CORNER, weight=Weight(look_ahead=amount))
    assert weight.head_lead(walk.turn("head"), walk.at("hips")) == pytest.approx(seconds, abs=0.07)


def test_the_chest_takes_some_of_the_gaze_and_the_neck_has_a_limit():
    walk = round_a_bend("Walk")
    chest, head = (midway(walk.yaw(bone) - walk.yaw("hips")) for bone in ("chest", "head"))
    assert chest / head == pytest.approx(0.2, abs=0.06)
    assert np.abs(go("Run", HAIRPIN, weight=Weight(0)).plan.posture.gaze).max() < 1.1


def test_a_dogs_back_follows_the_bend_and_its_tail_trails():
    supple, stiff = (round_a_bend("Run", "quadruped", spine_and_tail=amount) for amount in (1, 0))
    back, tail = (
        midway(supple.yaw(bone) - supple.yaw("hips")) - midway(stiff.yaw(bone) - stiff.yaw("hips"))
        for bone in ("chest", "tail.3")
    )
    assert [back, tail] == pytest.approx([0.27, -0.42], abs=0.06)
    assert 0.6 < np.abs(go("Walk", HAIRPIN, "quadruped").plan.posture.bend).max() < 0.7


def test_on_a_climb_a_biped_tips_forward_and_a_dog_keeps_its_head_level():
    def pitches(kind, bone):
        outings = (go("Walk", weight.polyline((0, 0, 0), (6, 0, rise)), kind) for rise in (0, 2))
        return np.diff([midway(-np.arcsin(each.turn(bone)[:, 2, 1])) for each in outings])[0] / np.arctan(
            1 / 3
        )

    assert pitches("biped", "chest") == pytest.approx(-0.35, abs=0.05)
    assert [pitches("quadruped", bone) for bone in ("chest", "head")] == pytest.approx([1, 0.3], abs=0.05)


def test_a_pinned_pose_is_reached_smoothly_with_nothing_added():
    run = round_a_bend("Run", lean=0)
    pinned = np.arange(len(run.plan)) == len(run.plan) // 2
    plan = balance(replace(run.plan, pinned=pinned), Course(run.body.size, 30))
    assert not np.any([plan.track.roll[pinned], plan.posture.gaze[pinned]])
    assert np.abs(np.diff(plan.track.roll)).max() < 0.05


def test_a_transfer_leans_once():
    person, dog = transfers.repertoire("biped", ("Walk",)), transfers.repertoire("quadruped")
    walk = Outing(person.body, transfers.transfer(dog, "Turn Left", person).plan)
    assert lean(walk) == pytest.approx(0.45, abs=0.15)
    assert weight.head_lead(walk.turn("head"), walk.at("hips")) == pytest.approx(0.35, abs=0.12)
