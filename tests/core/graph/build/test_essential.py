"""Pruning a large graph."""

import pytest

from restride.core.graph.build import essential as pruning
from restride.core.graph.build.graph import build
from restride.core.steps import finish
from support.searches import all_pairs, random_nodes


def test_shared_searches_keep_more_edges_and_every_distance(monkeypatch):
    nodes = random_nodes(3, [(60, False), (45, True), (50, False)])
    exact = finish(build(nodes, 0.1)).transitions
    monkeypatch.setattr(pruning, "MOST_WORK", 100_000)
    shared = finish(build(nodes, 0.1)).transitions
    assert set(exact.keys(len(nodes))) < set(shared.keys(len(nodes)))
    assert all_pairs(nodes, shared, 0.1) == pytest.approx(all_pairs(nodes, exact, 0.1), rel=1e-6)
