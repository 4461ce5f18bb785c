"""The quick ways to pick the cheapest edges, against plain loops."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from restride.core.graph.build.edges import IncomingEdges, cheapest_of, ranks_within

ENTRIES = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 999)), max_size=80, unique_by=lambda e: e[1])


def keys_and_costs(entries):
    keys, costs = np.array(entries, int).reshape(-1, 2).T
    return keys, costs / 100


@given(ENTRIES)
@example([])
def test_each_key_gets_its_cheapest_entry_and_each_entry_its_rank(entries):
    keys, costs = keys_and_costs(entries)
    assert costs[cheapest_of(keys, costs)].tolist() == [costs[keys == key].min() for key in np.unique(keys)]
    cheaper = [(costs[keys == key] < cost).sum() for key, cost in zip(keys, costs, strict=True)]
    assert ranks_within(keys, costs).tolist() == cheaper


@given(ENTRIES)
@example([])
def test_the_tables_hold_every_edge_into_each_node_and_no_other(entries):
    target, costs = keys_and_costs(sorted(entries))
    incoming = IncomingEdges(target)
    assert sorted(incoming.nodes) == sorted(set(target))
    for node, least in zip(incoming.nodes, incoming.least(costs[incoming.order]), strict=True):
        assert least == costs[target == node].min()
        assert set(incoming.order[incoming.into(node)]) == set(np.flatnonzero(target == node))
