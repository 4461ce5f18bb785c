"""A graph that is built a few clips at a time, against the complete one and against a first build."""

from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restride.core.analysis.nodes import sample_nodes
from restride.core.graph.build import graph, stages
from restride.core.graph.build.blends import transition_of
from restride.core.graph.build.graph import build, candidate_edges
from restride.core.steps import finish
from support import libraries
from support.searches import all_pairs, dog_nodes, random_nodes


@pytest.fixture(autouse=True, scope="module")
def _small_stages():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph, "MOST_AT_ONCE", 0)
        patch.setattr(stages, "LEAST_FRESH", 20)
        yield


def assert_same(edges, others):
    assert all(map(np.array_equal, vars(edges).values(), vars(others).values()))


def test_the_stages_cost_under_two_percent_and_keep_few_edges():
    nodes = dog_nodes()[1]
    staged = finish(build(nodes, 0.1)).transitions
    complete = finish(candidate_edges(nodes, 0.1, complete=True))
    ours, exact = (all_pairs(nodes, each, 0.1) for each in (staged, complete))
    reached = np.isfinite(ours)
    assert reached.sum() > 0.98 * np.isfinite(exact).sum()
    assert 0.9999 <= ours[reached].mean() / exact[reached].mean() <= 1.02
    assert len(staged) < 0.05 * len(complete)
    for edge in range(0, len(staged), 97):
        assert transition_of(nodes, staged, edge).warp[0, 0] == nodes.row[staged.source[edge]]


@pytest.mark.parametrize("mirror", [False, True])
def test_one_more_clip_builds_one_stage_and_gives_the_graph_of_a_first_build(mirror):
    body, clips = libraries.skeleton("biped")
    listed = [replace(clips[name], number=at) for at, name in enumerate(("Idle", "Walk", "Run", "Turn Left"))]

    def nodes_of(some):
        images = [body.mirrored(each) for each in some] if mirror else []
        return finish(sample_nodes(body, some + images))

    known = {}
    finish(build(nodes_of(listed[:-1]), 0.1, known=known))
    before = list(known.values())
    warm = finish(build(nodes_of(listed), 0.1, known=known)).transitions
    assert len(before) > 1
    assert all(earlier is later for earlier, later in zip(before[:-1], known.values(), strict=False))
    assert_same(warm, finish(build(nodes_of(listed), 0.1)).transitions)


def test_a_cancelled_build_keeps_its_whole_stages_and_changes_no_later_graph():
    nodes = random_nodes(0, [(25, False), (30, True), (25, False)])
    first, kept = finish(build(nodes, 0.1)).transitions, set()
    for slices in range(1, len(list(build(nodes, 0.1))), 2):
        known = {}
        with closing(build(nodes, 0.1, known=known)) as steps:
            list(islice(steps, slices))
        kept.add(len(known))
        assert_same(finish(build(nodes, 0.1, known=known)).transitions, first)
    assert kept == {0, 1, 2}


@given(
    seed=st.integers(0, 10**6),
    shapes=st.lists(st.tuples(st.integers(1, 25), st.booleans()), min_size=1, max_size=5),
    rate=st.sampled_from([5.0, 10.0, 15.0, 24.0, 30.0]),
)
def test_any_clips_get_true_edges_whatever_was_built_before(seed, shapes, rate):
    nodes, known = replace(random_nodes(seed, shapes), rate=rate), {}
    edited = nodes.features.copy()
    edited[seed % len(nodes)] += 0.1
    finish(build(replace(nodes, features=edited), 0.1, known=known))
    finish(build(nodes, 0.1 if seed % 2 else 5.0, known=known))
    edges = finish(build(nodes, 0.1, known=known)).transitions
    assert_same(edges, finish(build(nodes, 0.1)).transitions)
    assert (np.diff(edges.keys(len(nodes))) > 0).all()
    complete = finish(candidate_edges(nodes, 0.1, complete=True))
    assert (all_pairs(nodes, edges, 0.1) >= 0.999 * all_pairs(nodes, complete, 0.1)).all()
