"""The promising starts against all starts."""

import numpy as np
import pytest

from restride.core.graph.build.graph import candidate_edges
from restride.core.steps import finish
from support.searches import all_pairs, dog_nodes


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
