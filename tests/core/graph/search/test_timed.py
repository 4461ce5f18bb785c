"""The walk of an exact duration against brute force."""

from functools import cache

import numpy as np
import pytest

from restride.core.graph.search.costs import transition_costs
from restride.core.graph.search.timed import timed_walk, whole_ticks
from restride.core.steps import finish
from support.searches import GAITS, clip, graph_of, library, part


def test_the_timed_walk_is_the_cheapest_of_its_duration():
    graph = graph_of([part(clip("Walk"), slice(50)), part(clip("Run"), slice(40))])
    edges, ticks, weights = graph.edges, whole_ticks(graph), transition_costs(graph)

    @cache
    def best(node, left):
        if (node, left) == (70, 0):
            return 0
        ways = np.flatnonzero((edges.source == node) & (ticks <= left))
        return min((weights[e] + best(edges.target[e], left - ticks[e]) for e in ways), default=np.inf)

    starts, ends = (np.where(np.arange(90) == node, 0, np.inf) for node in (5, 70))
    for duration in (3, 60, 77):
        found = finish(timed_walk(graph, lambda _: weights, starts, ends, duration))
        assert (weights[found.edges].sum() if found else np.inf) == pytest.approx(best(5, duration), rel=1e-5)
        assert not found or ticks[found.edges].sum() == duration
    assert found


def test_slack_is_not_used_for_a_small_saving():
    graph = library(*GAITS)
    weights, anywhere = transition_costs(graph) + 0.01 * graph.seconds, np.zeros(len(graph.nodes))
    walk = finish(timed_walk(graph, lambda _: weights, anywhere, anywhere, 60, slack=9))
    assert whole_ticks(graph)[walk.edges].sum() == 60
