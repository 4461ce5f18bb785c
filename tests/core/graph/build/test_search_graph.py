"""The search graph's components, trees and sums."""

import numpy as np
import pytest

from support.searches import GAITS, clip, graph_of, library, part, raised


def test_the_main_component_is_where_the_behaviours_are_and_not_where_most_nodes_are():
    graph = graph_of(
        [part(raised(clip("Idle"), -5.0, name="Sunk"), slice(80)), part(clip("Walk"), slice(55))]
    )
    assert set(graph.nodes.clip[graph.main_component]) == {1}


@pytest.mark.parametrize("inward", [False, True])
def test_a_trees_walks_are_consecutive_and_cost_what_it_says(inward):
    graph = library(*GAITS)
    weights = graph.edges.cost + graph.seconds
    tree = graph.tree(weights, 7, inward=inward)
    assert tree.summed(weights) == pytest.approx(tree.cost)
    for node in range(0, len(graph.nodes), 20):
        walk = graph.edges[np.array(tree.walk(node))]
        first, last = (node, 7) if inward else (7, node)
        assert [first, *walk.target] == [*walk.source, last]


def test_a_sum_goes_on_round_a_cycle():
    graph = library(*GAITS)
    values, last = np.sqrt(np.arange(len(graph.nodes))), np.cumsum(graph.nodes.counts) - 1
    played = graph.nodes.later(last[:, None], np.arange(300))
    assert graph.summed_from(values, last, np.full(3, 300)) == pytest.approx(values[played].sum(axis=1))
