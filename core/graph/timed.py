"""The cheapest walk of an exact duration: dynamic programming over nodes and elapsed ticks."""

from collections.abc import Callable, Collection

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..steps import Progress, Steps
from .network import Network
from .trees import grow

MOST_CELLS = 60_000_000  # nodes times ticks; a longer walk is sought among the nodes nearest its way


def whole_ticks(network: Network) -> Ints:
    """(edges,). Half ticks go to the even side, so that they cancel; retiming takes up the rest."""
    return network.kept("ticks", lambda: np.rint(network.edges.ticks).astype(int))


def timed_walk(
    network: Network,
    weights: Callable[[int], Floats],
    starts: Floats,
    ends: Floats,
    ticks: int,
    within: Flags | None = None,
) -> Steps[tuple[int, list[int]] | None]:
    """The first node and the edges of the walk, or None if there is none.

    `starts` and `ends` are (nodes,) costs, and `weights(tick)` those of the edges that end on that tick.
    """
    within = np.ones(len(starts), bool) if within is None else within
    if within.sum() * ticks > MOST_CELLS:
        within = _nearest(network, weights(ticks // 2), starts, ends, within, MOST_CELLS // ticks)
    edges, nodes = network.edges, np.flatnonzero(within)
    used = np.flatnonzero(within[edges.source] & within[edges.target])
    used = used[np.argsort(edges.target[used], kind="stable")]
    number, lasts = np.cumsum(within) - 1, whole_ticks(network)[used]
    source, target, margin = number[edges.source[used]], number[edges.target[used]], lasts.max(initial=0)
    firsts = np.flatnonzero(np.diff(target, prepend=-1))
    costs = np.full((margin + ticks + 1, len(nodes)), np.inf, np.float32)
    costs[margin] = starts[nodes]
    earlier, reached = (margin - lasts) * len(nodes) + source, target[firsts]
    given, own = None, np.zeros(0)
    for tick in range(1, ticks + 1) if len(used) else ():
        if tick % 32 == 0:
            yield Progress("Searching the graph", tick / ticks)
        if weights(tick) is not given:
            given = weights(tick)
            own = given[used].astype(np.float32)
        ways = costs[tick:].ravel().take(earlier)
        ways += own
        costs[margin + tick, reached] = np.minimum.reduceat(ways, firsts)
    totals = costs[-1] + ends[nodes]
    if not np.isfinite(totals).any():
        return None
    node, tick, walk = int(totals.argmin()), ticks, []
    while tick:
        ways = np.arange(*np.searchsorted(target, [node, node + 1]))
        way = ways[(costs[tick:].ravel()[earlier[ways]] + weights(tick)[used[ways]]).argmin()]
        walk.append(int(used[way]))
        node, tick = source[way], tick - lasts[way]
    return int(nodes[node]), walk[::-1]


def _nearest(
    network: Network, weights: Floats, starts: Floats, ends: Floats, within: Flags, most: int
) -> Flags:
    roots = [np.flatnonzero(np.isfinite(each) & within) for each in (starts, ends)]
    detour = grow(network, weights, roots[0]).cost + grow(network, weights, roots[1], inward=True).cost
    chosen = np.zeros_like(within)
    chosen[np.argsort(np.where(within, detour, np.inf), kind="stable")[:most]] = True
    return chosen


def first_possible(
    network: Network, starts: Flags, ends: Flags, durations: Collection[int]
) -> Steps[int | None]:
    """The least of the `durations`, in ticks, that a walk from one of `starts` to one of `ends` can have."""
    edges, lasts, most = network.edges, whole_ticks(network), max(durations, default=-1)
    reached = np.zeros((lasts.max(initial=0) + 1, len(network.nodes)), bool)  # a ring of ticks
    reached[0] = starts
    for tick in range(most + 1):
        if tick % 16 == 0:
            yield Progress("Looking for the earliest frame", tick / (most + 1))
        now = reached[tick % len(reached)]
        if tick in durations and now[ends].any():
            return tick
        leaving = now[edges.source]
        now[:] = False
        reached[(tick + lasts[leaving]) % len(reached), edges.target[leaving]] = True
    return None
