"""Direct transitions between the plain ways of doing each behaviour.

The essential graph drops an edge that has a cheaper detour, even if that detour is a moment of swimming
between a walk and a run. A search that may not swim needs the edge back.
"""

from itertools import product

import numpy as np

from ...analysis.behaviours import Behaviour, Behaviours
from ...analysis.gaits import GAITS
from ...analysis.nodes import Nodes
from ...arrays import Ints
from ...motion.transitions import distances, lowest_cells
from .blends import MOST_COST, best_lengths
from .edges import NO_EDGES, Edges, cheapest_of, joined

PLAIN = 1.2  # the oddness up to which a node is a plain example of its behaviour
MOST_PLAIN = 150  # nodes of each behaviour
TRIES = 60  # starts for each two behaviours


def shortcuts(nodes: Nodes, behaviours: Behaviours) -> Edges:
    """The best transitions within each behaviour, and between each behaviour and each gait."""
    plain = {name: _plain_nodes(nodes, each) for name, each in behaviours.named.items()}
    plain = {name: own for name, own in plain.items() if len(own)}
    pairs = [(a, b) for a, b in product(plain, plain) if a == b or a in GAITS or b in GAITS]
    found = [NO_EDGES]
    for a, b in pairs:
        # One gait must lead to another, however unlike they are. A rough blend gets its warning.
        most_cost = np.inf if a != b and a in GAITS and b in GAITS else MOST_COST
        found.append(_best_between(nodes, plain[a], plain[b], most_cost))
    edges = joined(found)
    return edges[cheapest_of(edges.keys(len(nodes)), edges.cost)]


def _best_between(nodes: Nodes, a: Ints, b: Ints, most_cost: float) -> Edges:
    """The transitions from those starts among `a` and `b` whose poses are nearest late in a short blend."""
    shortest, longest = nodes.lengths
    after_a, after_b = (nodes.later(side[:, None], np.arange(longest + 1)) for side in (a, b))
    late = slice(shortest // 2, shortest + 1)
    apart = distances(*(nodes.features[side[:, late]].reshape(len(side), -1) for side in (after_a, after_b)))
    apart[nodes.apart(a[:, None], b) < shortest] = np.inf  # nearly the same frames of one clip
    rows, columns = lowest_cells(apart, TRIES).T
    cells = np.empty((longest + 1, longest + 1, len(rows)), np.float32)
    for start, (first, second) in enumerate(zip(after_a[rows], after_b[columns], strict=True)):
        beyond = (first[:, None] < 0) | (second < 0)
        cells[..., start] = np.where(beyond, np.inf, distances(nodes.features[first], nodes.features[second]))
    return best_lengths(nodes, a[rows], b[columns], cells, tick_cost=0.0, most_cost=most_cost)


def _plain_nodes(nodes: Nodes, behaviour: Behaviour) -> Ints:
    """The least odd nodes that have room for a blend after them."""
    shortest, _ = nodes.lengths
    own = np.flatnonzero(behaviour.members)
    own = own[nodes.later(own, shortest) >= 0]
    own = own[behaviour.oddness[own] <= max(PLAIN, behaviour.oddness[own].min(initial=np.inf))]
    return np.sort(own[np.argsort(behaviour.oddness[own], kind="stable")[:MOST_PLAIN]])
