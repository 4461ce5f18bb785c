"""The batched warp against that of `transitions`."""

import numpy as np
import pytest

from restride.core.graph.build.blends import transition_of
from restride.core.graph.build.graph import candidate_edges
from restride.core.motion.transitions import pair_up
from restride.core.steps import finish
from support.searches import dog_nodes


def test_an_edge_is_the_transition_that_joining_two_clips_would_find():
    body, nodes = dog_nodes()
    edges = finish(candidate_edges(nodes, 0.0, complete=False))
    between = np.flatnonzero((nodes.clip[edges.source] == 0) & (nodes.clip[edges.target] == 3))
    ours = transition_of(nodes, edges, between[edges.cost[between].argmin()])
    pairing = pair_up(body, ours.source, ours.target, *zip(ours.warp[0], ours.warp[-1], strict=True))
    [theirs] = pairing.solve(np.zeros((1, 2), int))
    assert ours.cost == pytest.approx(theirs.cost, rel=0.02)
