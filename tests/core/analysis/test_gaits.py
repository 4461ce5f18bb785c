"""Keyed cycles get their gaits from each other, and from their names."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from restride.core.analysis.library import analyse
from restride.core.graph.build.graph import build
from restride.core.graph.build.search_graph import SearchGraph
from restride.core.graph.search.request import Stretch
from restride.core.steps import finish
from support import animals, libraries, searches
from support.animals import DOG, GALLOP, IDLE, PERSON, RUN, TROT, WALK, Cycle

BRISK, PLOD, SPRINT = Cycle(2.6, 16, 0.55), Cycle(0.18, 150, 0.7), Cycle(6, 14, 0.25, lift=0.3)


@cache
def read(shape, cycles):
    return libraries.body_of(animals.animal(shape, **dict(cycles)))


def analysed(shape=PERSON, labels=(), **cycles):
    body, clips = read(shape, tuple(cycles.items()))
    return libraries.analysed(body, clips.values(), labels)


def gaits(analysis):
    """For each behaviour, the clips that it fills, the plainest first."""
    nodes, found = analysis.nodes, {}
    for name, each in analysis.behaviours.named.items():
        own = [index for index, first in enumerate(nodes.first) if each.members[nodes.clip == index].all()]
        found[name] = [
            nodes.clips[index].name for index in sorted(own, key=lambda i: each.oddness[nodes.first[i]])
        ]
    return found


def test_no_name_is_needed():
    assert gaits(analysed(a=RUN, b=IDLE, c=WALK)) == {"walk": ["c"], "idle": ["b"], "run": ["a"]}


def test_a_brisk_walk_is_a_walk_alone_or_beside_a_run():
    assert gaits(analysed(a=BRISK)) == {"walk": ["a"]}
    assert gaits(analysed(a=BRISK, b=SPRINT)) == {"walk": ["a"], "run": ["b"]}


def test_a_giants_plod_is_no_idle():
    assert gaits(analysed(DOG, a=PLOD, b=IDLE)) == {"walk": ["a"], "idle": ["b"]}


def test_a_name_settles_what_the_motion_leaves_open_and_no_more():
    assert gaits(analysed(Walk=WALK, Run=BRISK)) == {"walk": ["Walk"], "run": ["Run"]}
    assert gaits(analysed(Run=WALK, Walk=SPRINT, Walking=IDLE)) == {
        "walk": ["Run"],
        "idle": ["Walking"],
        "run": ["Walk"],
    }


def test_the_plainest_name_is_the_walk_whatever_the_others_look_like():
    odd = replace(WALK, speed=0.6, crouch=0.1, lift=0.4)
    assert gaits(analysed(Walk_B=WALK, Walk_C=WALK, Walk_A=odd, Idle=IDLE))["walk"][0] == "Walk_A"


def test_a_jump_a_crouch_and_a_walk_backwards_are_no_gaits():
    found = analysed(
        a=WALK, b=RUN, Run_Jump=RUN, c=replace(WALK, crouch=0.45), d=replace(WALK, speed=-1), e=IDLE
    )
    assert gaits(found) == {"walk": ["a"], "idle": ["e"], "run": ["b"]}


def test_a_cycle_that_leaps_is_no_run_beside_one_that_does_not():
    body, clips = read(PERSON, (("a", WALK), ("b", RUN)))
    leap = replace(clips["b"], name="c", poses=clips["b"].poses.copy())
    leap.poses[:, body.anatomy.hips, 8] += 0.8 * np.sin(np.linspace(0, np.pi, leap.last + 1)) ** 2
    assert gaits(libraries.analysed(body, [*clips.values(), leap]))["run"] == ["b"]


def test_four_legs_trot_and_gallop_and_two_only_run():
    found = gaits(analysed(DOG, a=WALK, b=GALLOP, c=TROT))
    assert (found["walk"], found["trot"], found["gallop"], sorted(found["run"])) == (
        ["a"],
        ["c"],
        ["b"],
        ["b", "c"],
    )
    assert list(gaits(analysed(a=WALK, b=RUN))) == ["walk", "run"]


def test_the_users_label_wins_over_name_and_motion():
    assert gaits(analysed(labels=[("Run", "walk")], Walk=WALK, Run=RUN)) == {"walk": ["Run", "Walk"]}


@pytest.mark.parametrize(
    ("walk", "run", "contrast"),
    [(PLOD, Cycle(0.9, 40, 0.45), 2), (WALK, GALLOP, 4)],
    ids=["a slow walk", "a run that is too unlike it for a good blend"],
)
def test_the_search_plays_the_walk_that_is_asked_for(walk, run, contrast):
    """A long neck and tail multiply the distances between poses."""
    found = analysed(DOG, Walk=walk, Run=run)
    nodes = replace(found.nodes, features=contrast * found.nodes.features)
    analysis = finish(analyse(found.body, found.clips, nodes=nodes))
    graph = SearchGraph(analysis, finish(build(analysis.nodes, 0.1)))
    plan, shares, _ = searches.solve(
        graph, searches.winding(24, 0.5), stretches=(Stretch(0, "walk"), Stretch(0.5, "run"))
    )
    assert list(searches.playing(plan)[np.searchsorted(shares, [0.05, 0.4, 0.95])]) == ["Walk", "Walk", "Run"]
