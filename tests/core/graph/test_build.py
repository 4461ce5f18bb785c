"""The essential graph against brute force, and the pruned one against the exact one."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra, floyd_warshall

from restride.core.analysis.nodes import Nodes, node_rate, sample_nodes
from restride.core.graph.build import essential as pruning
from restride.core.graph.build.blends import MOST_COST, transition_of
from restride.core.graph.build.edges import joined, recorded_steps
from restride.core.graph.build.graph import STEP, build, candidate_edges, tick_cost
from restride.core.motion.clip import Clip, Track
from restride.core.motion.transitions import HASTE, pair_up
from restride.core.steps import finish
from support import libraries

RATE, SHORTEST, LONGEST = 10.0, 2, 7


def blank_clip(name, rows, fps=RATE, cyclic=False):
    track, feet = Track(np.zeros((rows, 3)), np.zeros(rows)), np.zeros((rows, 0, 3))
    return Clip(name, fps, track, np.zeros((rows, 1)), feet, np.zeros((rows, 0), bool), cyclic=cyclic)


def random_nodes(seed, shapes):
    """Clips of (nodes, cyclic) whose poses wander about in three dimensions."""
    random = np.random.default_rng(seed)
    clips = tuple(
        blank_clip(str(i), count + cyclic, cyclic=cyclic) for i, (count, cyclic) in enumerate(shapes)
    )
    features = [
        random.normal(0, 0.25, 3) + random.normal(0, 0.05, (count, 3)).cumsum(axis=0) for count, _ in shapes
    ]
    counts = np.array([count for count, _ in shapes])
    return Nodes(clips, RATE, counts, np.ones(len(shapes)), np.concatenate(features).astype(np.float32))


def complete_graph(features, shapes, alpha):
    """(nodes, nodes) weights, by the definition: every start, every two lengths and every warp."""
    places = [
        (sum(n for n, _ in shapes[:i]), n, cyclic, tick)
        for i, (n, cyclic) in enumerate(shapes)
        for tick in range(n)
    ]
    apart = np.linalg.norm(features[:, None] - features.astype(float), axis=-1)
    weights = np.full(apart.shape, np.inf)

    def after(node, ticks):
        first, count, cyclic, tick = places[node]
        return first + (tick + ticks) % count if cyclic or tick + ticks < count else None

    for a, b in itertools.product(range(len(places)), repeat=2):
        if any(after(a, k) == b or after(b, k) == a for k in range(SHORTEST)):
            continue

        @cache
        def summed(p, q, a=a, b=b):
            if min(p, q) < 0 or after(a, p) is None or after(b, q) is None:
                return np.inf
            ways = [
                summed(p - i, q - j)
                + (apart[after(a, p - i), after(b, q - j)] + apart[after(a, p), after(b, q)]) * (i + j) / 4
                for i, j in ((1, 1), (1, 2), (2, 1))
                if np.isfinite(summed(p - i, q - j))
            ]
            return 0.0 if (p, q) == (0, 0) else min(ways, default=np.inf)

        for p, q in itertools.product(range(SHORTEST, LONGEST + 1), repeat=2):
            seconds, deformation = (p + q) / 2 / RATE, summed(p, q) / RATE
            cost = deformation + HASTE * deformation**2 / seconds**3
            if cost < MOST_COST and after(b, q) not in (a, after(a, 1)):
                weights[a, after(b, q)] = min(weights[a, after(b, q)], cost + alpha * STEP * seconds)
    for a in range(len(places)):
        if after(a, 1) not in (None, a):
            weights[a, after(a, 1)] = alpha * STEP / RATE
    return weights


def all_pairs(nodes, transitions, alpha):
    edges = joined([recorded_steps(nodes), transitions])
    return dijkstra(edges.matrix(edges.weights(tick_cost(nodes, alpha)), len(nodes)))


@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    shapes=st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=1, max_size=3),
    alpha=st.sampled_from([0.01, 0.1, 5.0]),
)
def test_the_graph_is_the_union_of_the_complete_graphs_shortest_path_trees(seed, shapes, alpha):
    nodes = random_nodes(seed, shapes)
    kept = finish(build(nodes, alpha)).transitions
    weights = complete_graph(nodes.features, shapes, alpha)
    shortest = floyd_warshall(np.where(np.isfinite(weights), weights, 0))
    assert all_pairs(nodes, kept, alpha) == pytest.approx(shortest, rel=1e-3)
    assert kept.weights(tick_cost(nodes, alpha)) == pytest.approx(weights[kept.source, kept.target], rel=1e-3)
    assert (weights[kept.source, kept.target] <= 1.001 * shortest[kept.source, kept.target]).all()
    steps = recorded_steps(nodes)
    needed = np.isfinite(weights) & (weights <= shortest)
    needed[steps.source, steps.target] = needed[kept.source, kept.target] = False
    assert not needed.any()


@cache
def dog_nodes():
    body, clips = libraries.skeleton("quadruped")
    return body, finish(
        sample_nodes(body, [clips[name] for name in ("Walk", "Walk to Run", "Turn Left", "Idle")])
    )


@pytest.mark.parametrize("alpha", [0.01, 0.1])
def test_trying_only_the_promising_starts_costs_under_two_percent(alpha):
    nodes = dog_nodes()[1]
    exact, pruned = (
        all_pairs(nodes, finish(candidate_edges(nodes, alpha, complete=complete)), alpha)
        for complete in (True, False)
    )
    reachable = np.isfinite(exact)
    assert np.array_equal(np.isfinite(pruned), reachable)
    assert 0.9999 <= pruned[reachable].mean() / exact[reachable].mean() <= 1.02


def test_shared_searches_keep_more_edges_and_every_distance(monkeypatch):
    nodes = random_nodes(3, [(60, False), (45, True), (50, False)])
    exact = finish(build(nodes, 0.1)).transitions
    monkeypatch.setattr(pruning, "MOST_WORK", 100_000)
    shared = finish(build(nodes, 0.1)).transitions
    assert set(exact.keys(len(nodes))) < set(shared.keys(len(nodes)))
    assert all_pairs(nodes, shared, 0.1) == pytest.approx(all_pairs(nodes, exact, 0.1), rel=1e-6)


def test_an_edge_is_the_transition_that_joining_two_clips_would_find():
    body, nodes = dog_nodes()
    edges = finish(candidate_edges(nodes, 0.0, complete=False))
    between = np.flatnonzero((nodes.clip[edges.source] == 0) & (nodes.clip[edges.target] == 3))
    ours = transition_of(nodes, edges, between[edges.cost[between].argmin()])
    pairing = pair_up(body, ours.source, ours.target, *zip(ours.warp[0], ours.warp[-1], strict=True))
    [theirs] = pairing.solve(np.zeros((1, 2), int))
    assert ours.cost == pytest.approx(theirs.cost, rel=0.02)


def test_a_long_library_gets_a_coarser_rate_and_a_slow_one_keeps_its_own():
    assert node_rate([blank_clip("short", 12_000, 120)]) == 30
    assert node_rate([blank_clip("long", 96_000, 60)]) == 15
    assert node_rate([blank_clip("film", 100, 24)]) == 24
