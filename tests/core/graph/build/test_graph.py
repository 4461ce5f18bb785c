"""The essential graph against brute force."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import floyd_warshall

from restride.core.graph.build.blends import MOST_COST
from restride.core.graph.build.edges import recorded_steps
from restride.core.graph.build.graph import ALPHA_UNIT, build, tick_cost
from restride.core.motion.transitions import HASTE
from restride.core.steps import finish
from support.searches import RATE, all_pairs, random_nodes

SHORTEST, LONGEST = 2, 7  # ticks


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
                weights[a, after(b, q)] = min(weights[a, after(b, q)], cost + alpha * ALPHA_UNIT * seconds)
    for a in range(len(places)):
        if after(a, 1) not in (None, a):
            weights[a, after(a, 1)] = alpha * ALPHA_UNIT / RATE
    return weights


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
