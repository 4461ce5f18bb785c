"""The cheapest walk of an exact duration: dynamic programming over nodes and elapsed ticks."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...steps import Progress, Steps
from ..build.edges import IncomingEdges
from ..build.search_graph import SearchGraph

MOST_CELLS = 60_000_000  # nodes times ticks; a longer walk is sought among the nodes nearest its way
RETIMING = 8.0  # times the squared share by which a walk is too long or too short
TICKS_AT_ONCE = 16  # between two reports of progress


class GraphWalk(NamedTuple):
    """A walk and its two end nodes, which one with no edges has too."""

    first: int
    last: int
    edges: list[int]


def whole_ticks(graph: SearchGraph) -> Ints:
    """(edges,): their durations. Half ticks go to the even side, so that they cancel."""
    return graph.remembered("whole ticks", lambda: np.rint(graph.edges.ticks).astype(int))


def timed_walk(
    graph: SearchGraph,
    weights: Callable[[int], Floats],
    starts: Floats,
    ends: Floats,
    ticks: int,
    within: Flags | None = None,
    slack: int = 0,
) -> Steps[GraphWalk | None]:
    """The cheapest walk of `ticks`, give or take `slack`, among the nodes `within`; None if there is none.

    `starts` and `ends` are (nodes,) costs, and `weights(tick)` those of the edges that end on that tick.
    """
    most_ticks = ticks + slack
    if within is None:
        within = np.ones(len(starts), bool)
    if within.sum() * most_ticks > MOST_CELLS:
        within = _nearest(graph, weights(most_ticks // 2), starts, ends, within, MOST_CELLS // most_ticks)
    edges, nodes = graph.edges, np.flatnonzero(within)
    column_of = np.cumsum(within) - 1  # (nodes,): in `costs`, which has only those `within`
    used = graph.remembered("edges by target", lambda: np.argsort(edges.target, kind="stable"))
    used = used[(within[edges.source] & within[edges.target])[used]]
    incoming = IncomingEdges(column_of[edges.target[used]])
    used = used[incoming.order]
    source, duration = column_of[edges.source[used]], whole_ticks(graph)[used]

    # A row for each tick, after `margin` rows for the time before the start.
    margin = duration.max(initial=0)
    costs = np.full((margin + most_ticks + 1, len(nodes)), np.inf, np.float32)
    costs[margin] = starts[nodes]
    origin = (margin - duration) * len(nodes) + source  # where each edge begins, in `costs[tick:].ravel()`
    all_weights, used_weights = None, np.zeros(0)
    for tick in range(1, most_ticks + 1):
        if tick % TICKS_AT_ONCE == 0:
            yield Progress("Searching the graph", tick / most_ticks)
        if (now := weights(tick)) is not all_weights:
            all_weights, used_weights = now, now[used].astype(np.float32)
        arriving = costs[tick:].ravel().take(origin, mode="wrap")  # none wraps, but this mode is the quickest
        arriving += used_weights
        costs[margin + tick][incoming.nodes] = incoming.least(arriving)

    excess = np.arange(-slack, slack + 1)
    totals = costs[-len(excess) :] + ends[nodes] + RETIMING * (excess[:, None] / max(ticks, 1)) ** 2
    if not np.isfinite(totals).any():
        return None
    row, last = divmod(int(totals.argmin()), len(nodes))
    tick, column, walk = ticks + excess[row], last, []
    while tick:
        own = incoming.into(column)
        best = own[(costs[tick:].ravel()[origin[own]] + weights(tick)[used[own]]).argmin()]
        walk.append(int(used[best]))
        tick, column = tick - duration[best], source[best]
    return GraphWalk(int(nodes[column]), int(nodes[last]), walk[::-1])


def _nearest(
    graph: SearchGraph, weights: Floats, starts: Floats, ends: Floats, within: Flags, most: int
) -> Flags:
    """(nodes,): the `most` that take the smallest detour on the way from a start to an end."""
    first, last = (np.flatnonzero(np.isfinite(each) & within) for each in (starts, ends))
    detour = graph.tree(weights, first).cost + graph.tree(weights, last, inward=True).cost
    chosen = np.zeros_like(within)
    chosen[np.argsort(np.where(within, detour, np.inf), kind="stable")[:most]] = True
    return chosen


def fewest_ticks(
    graph: SearchGraph, starts: Floats, ends: Floats, among: Collection[int]
) -> Steps[int | None]:
    """The fewest ticks `among` these for which `timed_walk` would find a walk; None if it finds none."""
    edges, duration, most = graph.edges, whole_ticks(graph), max(among, default=-1)
    reached = np.zeros((duration.max(initial=0) + 1, len(graph.nodes)), bool)  # a ring buffer of ticks
    reached[0] = np.isfinite(starts)
    for tick in range(most + 1):
        if tick % TICKS_AT_ONCE == 0:
            yield Progress("Looking for the earliest frame", tick / (most + 1))
        now = reached[tick % len(reached)]
        if tick in among and np.isfinite(ends[now]).any():
            return tick
        leaving = now[edges.source]
        now[:] = False
        reached[(tick + duration[leaving]) % len(reached), edges.target[leaving]] = True
    return None
