"""Direct transitions between the plain ways of doing each behaviour.

The essential graph drops an edge that has a cheaper way round, even if that way is a moment of swimming
between a walk and a run. A search that may not swim needs the edge back.
"""

import numpy as np

from ...analysis.behaviours import Behaviour, Behaviours
from ...analysis.gaits import GAITS
from ...analysis.nodes import Nodes
from ...arrays import Ints
from ...motion.transitions import distances, lowest_cells
from .blends import best_lengths
from .edges import Edges, cheapest_of, joined, recorded_steps

MOST_PLAIN = 150  # nodes of each behaviour
TRIES = 60  # starts for each two behaviours


def shortcuts(nodes: Nodes, behaviours: Behaviours) -> Edges:
    shortest, longest = nodes.lengths
    plain = {name: own for name, each in behaviours.named.items() if len(own := _plain(nodes, each))}
    found = [recorded_steps(nodes)[:0]]
    for a, b in ((plain[a], plain[b]) for a in plain for b in plain if a == b or a in GAITS or b in GAITS):
        ahead = [nodes.later(side[:, None], np.arange(longest + 1)) for side in (a, b)]
        middles = (
            nodes.features[side[:, shortest // 2 : shortest + 1]].reshape(len(side), -1) for side in ahead
        )
        scores = np.where(nodes.apart(a[:, None], b) < shortest, np.inf, distances(*middles))
        rows, columns = lowest_cells(scores, TRIES).T
        cells = np.empty((longest + 1, longest + 1, len(rows)), np.float32)
        for start, (first, second) in enumerate(zip(ahead[0][rows], ahead[1][columns], strict=True)):
            own = distances(nodes.features[first], nodes.features[second])
            cells[..., start] = np.where((first[:, None] < 0) | (second < 0), np.inf, own)
        found.append(best_lengths(nodes, a[rows], b[columns], cells, 0.0))
    edges = joined(found)
    return edges[cheapest_of(edges.keys(len(nodes)), edges.cost)]


def _plain(nodes: Nodes, behaviour: Behaviour) -> Ints:
    """The least odd nodes that have room for a blend after them."""
    own = np.flatnonzero(behaviour.members)
    own = own[nodes.later(own, nodes.lengths[0]) >= 0]
    own = own[behaviour.oddness[own] <= max(1.2, behaviour.oddness[own].min(initial=np.inf))]
    return np.sort(own[np.argsort(behaviour.oddness[own], kind="stable")[:MOST_PLAIN]])
