"""The cheapest walk of an exact duration: dynamic programming over nodes and elapsed ticks."""

from collections.abc import Callable, Collection

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...steps import Progress, Steps
from ..build.search_graph import SearchGraph
from .arrivals import IncomingEdges
from .trees import grow

MOST_CELLS = 60_000_000  # nodes times ticks; a longer walk is sought among the nodes nearest its way
RETIMING = 8.0  # times the squared share by which a walk is too long or too short


def whole_ticks(network: SearchGraph) -> Ints:
    """(edges,). Half ticks go to the even side, so that they cancel; retiming takes up the rest."""
    return network.kept("ticks", lambda: np.rint(network.edges.ticks).astype(int))


def timed_walk(
    network: SearchGraph,
    weights: Callable[[int], Floats],
    starts: Floats,
    ends: Floats,
    ticks: int,
    within: Flags | None = None,
    slack: int = 0,
) -> Steps[tuple[int, list[int]] | None]:
    """The first node and the edges of the walk, or None if there is none.

    `starts` and `ends` are (nodes,) costs, and `weights(tick)` those of the edges that end on that tick.
    It may be longer or shorter by `slack` ticks, at a price.
    """
    spare = np.arange(-slack, slack + 1)
    retiming, ticks = RETIMING * (spare / max(ticks, 1)) ** 2, ticks + slack
    within = np.ones(len(starts), bool) if within is None else within
    if within.sum() * ticks > MOST_CELLS:
        within = _nearest(network, weights(ticks // 2), starts, ends, within, MOST_CELLS // ticks)
    edges, nodes = network.edges, np.flatnonzero(within)
    used = network.kept("by target", lambda: np.argsort(edges.target, kind="stable"))
    used = used[(within[edges.source] & within[edges.target])[used]]
    number = np.cumsum(within) - 1
    arrivals = IncomingEdges(number[edges.target[used]])
    used = used[arrivals.ways]
    source, lasts = number[edges.source[used]], whole_ticks(network)[used]
    margin = lasts.max(initial=0)
    costs = np.full((margin + ticks + 1, len(nodes)), np.inf, np.float32)
    costs[margin] = starts[nodes]
    earlier, given, own = (margin - lasts) * len(nodes) + source, None, np.zeros(0)
    for tick in range(1, ticks + 1):
        if tick % 32 == 0:
            yield Progress("Searching the graph", tick / ticks)
        if (now := weights(tick)) is not given:
            given, own = now, now[used].astype(np.float32)
        ways = costs[tick:].ravel().take(earlier, mode="wrap")  # none wraps, but this mode is the quickest
        ways += own
        costs[margin + tick][arrivals.nodes] = arrivals.least(ways)
    totals = costs[-len(spare) :] + ends[nodes] + retiming[:, None]
    if not np.isfinite(totals).any():
        return None
    row, node = divmod(int(totals.argmin()), len(nodes))
    tick, walk = ticks - 2 * slack + row, []
    while tick:
        into = arrivals.at(node)
        way = (
            into.start
            + into.step * (costs[tick:].ravel()[earlier[into]] + weights(tick)[used[into]]).argmin()
        )
        walk.append(int(used[way]))
        node, tick = source[way], tick - lasts[way]
    return int(nodes[node]), walk[::-1]


def _nearest(
    network: SearchGraph, weights: Floats, starts: Floats, ends: Floats, within: Flags, most: int
) -> Flags:
    roots = [np.flatnonzero(np.isfinite(each) & within) for each in (starts, ends)]
    detour = grow(network, weights, roots[0]).cost + grow(network, weights, roots[1], inward=True).cost
    chosen = np.zeros_like(within)
    chosen[np.argsort(np.where(within, detour, np.inf), kind="stable")[:most]] = True
    return chosen


def first_possible(
    network: SearchGraph, starts: Flags, ends: Flags, durations: Collection[int]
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
