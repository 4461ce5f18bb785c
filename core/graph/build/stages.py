"""The graph of a large library, built a few clips at a time.

A stage joins its *fresh* clips to each other and to the earlier ones, and depends on no later clip. So after
a clip is added only the last stage is new, and the graph is still the one that a first build would give.
An edge is tried only against the detours through a few hubs of its own stage, which leaves more edges than
the shortest paths need.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ...analysis.nodes import Nodes
from ...arrays import Floats, Ints
from ...steps import Progress, Steps, as_part
from .blends import Strip, make_strip, warp_starts
from .candidates import NO_ESTIMATES, Effort, LowestEstimates, Starts, promising_starts
from .edges import NO_EDGES, Edges, cheapest_of, joined, ranks_within
from .essential import matrices, unbeaten_by_neighbours
from .junctions import Junctions

LEAST_FRESH, FRESH_SHARE = 1000, 0.1  # a stage ends once it has so many nodes, and this share of those before
LEAVING, ARRIVING, REGIONS = 0.8, 0.4, 300  # see `Effort`; the first two are multiplied by the node rate
SURE = 3  # starts from each fresh junction, and into each, that are warped whatever the detours
FRESH_HUBS, OTHER_HUBS = 12, 4  # the junctions through which detours are tried
REFINED = 0.2  # edges for each fresh node, around which all other starts are tried
ROUNDING = 1e-3  # of an edge's cost: single precision may hide so much of it in a path's
NEAR, NEAR_SECONDS = 0.04, 0.4  # a start with a lower estimate needs no segment longer than this
# An edge stays if it costs up to this many times its detour. The searches pay for each transition, and for
# each moment of another behaviour, so a direct edge is worth more to them than its cost tells.
DIRECT = 1.5


@dataclass(frozen=True)
class Stage:
    edges: Edges  # those that it adds
    lowest: LowestEstimates


KnownStages = dict[bytes, Stage]  # by a digest of all that each is made from


def staged_edges(nodes: Nodes, tick_cost: float, known: KnownStages) -> Steps[Edges]:
    """The graph's transitions, sorted by source and target. `known` is left with the stages of this graph.

    A stage enters `known` only when it is whole, so a cancelled build leaves its finished ones to the next.
    """
    # A mirror image goes with its clip, and not after all the clips.
    numbers = [clip.number for clip in nodes.clips]
    order = np.argsort([numbers.index(number) for number in numbers], kind="stable")
    edges, lowest, used = NO_EDGES, NO_ESTIMATES, KnownStages()
    digest = hashlib.sha256(np.array([tick_cost, nodes.rate]).tobytes())
    for first, end in _stages(nodes.counts[order]):
        fresh = nodes.of_clips(order[first:end])
        for values in (fresh.counts, fresh.cyclic, fresh.features):
            digest.update(values.tobytes())
        if (key := digest.digest()) not in known:
            so_far = nodes.of_clips(order[:end])
            shares = (len(so_far) - len(fresh)) / len(nodes), len(so_far) / len(nodes)
            steps = _stage(so_far, edges, lowest, tick_cost)
            known[key] = yield from as_part(steps, "Building the graph", *shares)
        used[key] = known[key]
        edges, lowest = joined([edges, used[key].edges]), used[key].lowest
    known.clear()
    known.update(used)
    node = nodes.in_clips(order)
    edges = replace(edges, source=node[edges.source], target=node[edges.target])
    return edges[np.argsort(edges.keys(len(nodes)), kind="stable")]


def _stages(counts: Ints) -> Iterator[tuple[int, int]]:
    """Each stage's first clip, and the one after its last, from the clips' numbers of nodes."""
    first, before = 0, 0
    for end, total in enumerate(np.cumsum(counts).tolist(), 1):
        if total - before >= max(LEAST_FRESH, FRESH_SHARE * before) or end == len(counts):
            yield first, end
            first, before = end, total


def _stage(nodes: Nodes, earlier: Edges, lowest: LowestEstimates, tick_cost: float) -> Steps[Stage]:
    """The stage whose fresh nodes are those that `lowest` does not cover, after the `earlier` edges."""
    shortest, _ = nodes.lengths
    # Junctions are half the shortest segment apart, and at least two ticks if that segment has two.
    interval = min(max((shortest + 1) // 2, 2), shortest)
    junctions, strip = Junctions(nodes, interval), make_strip(nodes)
    fresh = len(lowest.leaving)  # the first fresh node
    effort = Effort(round(LEAVING * nodes.rate), round(ARRIVING * nodes.rate), REGIONS)
    starts, lowest = yield from promising_starts(junctions, strip, effort, lowest)
    old = junctions.between(earlier, tick_cost)
    first_fresh = int(junctions.members[:fresh].sum())  # the first fresh junction

    def with_warped(edges: Edges, some: Starts) -> Steps[Edges]:
        warped = yield from _warped(nodes, strip, some, tick_cost)
        return _best(junctions, joined([edges, warped]), tick_cost)

    def detours_with(edges: Edges) -> Steps[_Detours]:
        every = joined([old, junctions.between(edges, tick_cost)])
        return _Detours.among(junctions.as_nodes, every, interval * tick_cost, first_fresh)

    def pruned(edges: Edges, detours: _Detours) -> Steps[Edges]:
        new = junctions.between(edges, tick_cost)
        kept = new.cost <= DIRECT * detours.cost(new.source, new.target)
        kept[kept] = yield from unbeaten_by_neighbours(junctions.as_nodes, new[kept], interval * tick_cost)
        return edges[kept]

    # The best starts give a first graph.
    source, target = junctions.following[starts.a], junctions.following[nodes.later(starts.b, shortest)]
    is_sure = (starts.a >= fresh) & (ranks_within(starts.a, starts.estimate) < SURE)
    is_sure |= (starts.b >= fresh) & (ranks_within(target + 1, starts.estimate) < SURE)  # a target may be -1
    edges = yield from with_warped(NO_EDGES, starts[is_sure])

    # Any other is warped only if its detour in that graph is not far cheaper.
    detours = yield from detours_with(edges)
    is_hopeful = ~is_sure & (starts.estimate < DIRECT * detours.cost(source, target))
    edges = yield from with_warped(edges, starts[is_hopeful])
    edges = yield from pruned(edges, detours)

    # The edges that add most to the shortest paths get the best of all the starts around theirs.
    detours = yield from detours_with(edges)
    burden = detours.uses(junctions.between(edges, tick_cost)) * edges.cost
    heaviest = np.argsort(-burden, kind="stable")[: round(REFINED * (len(nodes) - fresh))]
    edges = yield from with_warped(edges, _starts_around(nodes, edges[heaviest], interval))
    return Stage((yield from pruned(edges, detours)), lowest)


def _starts_around(nodes: Nodes, edges: Edges, ticks: int) -> Starts:
    """The starts within so many ticks of these edges' own, in both a and b, sorted by a and b."""
    around = np.arange(-ticks, ticks + 1)
    a = nodes.later(edges.source[:, None, None], around[:, None])
    b = nodes.later(edges.target[:, None, None], around - edges.into[:, None, None])
    starts = Starts(*(each.ravel() for each in np.broadcast_arrays(a, b, edges.cost[:, None, None])))
    starts = starts[(starts.a >= 0) & (starts.b >= 0)]
    return starts[cheapest_of(starts.a * len(nodes) + starts.b, starts.estimate)]


def _warped(nodes: Nodes, strip: Strip, starts: Starts, tick_cost: float) -> Steps[Edges]:
    """The edges from these starts. Near poses are tried only with short segments, which is quicker."""
    keys, is_near = starts.a * len(nodes) + starts.b, starts.estimate < NEAR
    brief = replace(strip, longest=max(round(NEAR_SECONDS * nodes.rate), 2))
    near = yield from warp_starts(nodes, brief, keys[is_near], tick_cost)
    return joined([near, (yield from warp_starts(nodes, strip, keys[~is_near], tick_cost))])


def _best(junctions: Junctions, edges: Edges, tick_cost: float) -> Edges:
    """The best edge from each junction to each other, sorted by the two."""
    edges = edges[(junctions.preceding[edges.source] >= 0) & (junctions.following[edges.target] >= 0)]
    coarse = junctions.between(edges, tick_cost)
    count = len(junctions.as_nodes)
    best = cheapest_of(coarse.keys(count), coarse.cost)
    # One that plays on to the next junction stands for the recorded steps, which cost less.
    plays_on = coarse.target[best] == junctions.as_nodes.later(coarse.source[best], 1)
    return edges[best[~plays_on]]


@dataclass(frozen=True)
class _Detours:
    """The costs of the shortest paths to and from a few hubs."""

    inward: Floats  # (hubs, nodes): from each node to each hub
    outward: Floats  # (hubs, nodes): from each hub to each node

    @classmethod
    def among(cls, nodes: Nodes, edges: Edges, tick_cost: float, first_fresh: int) -> Steps["_Detours"]:
        random, found = np.random.default_rng(0), []
        fresh_hubs = random.integers(min(first_fresh, len(nodes) - 1), len(nodes), FRESH_HUBS)
        hubs = np.append(fresh_hubs, random.integers(0, len(nodes), OTHER_HUBS))
        forward, backward = matrices(nodes, edges, tick_cost)
        for matrix in (backward, forward):
            yield Progress("Trying detours", 0)
            found.append(dijkstra(matrix, indices=hubs).astype(np.float32))
        return cls(*found)

    def cost(self, source: Ints, target: Ints) -> Floats:
        """The cost of the cheapest way from each `source` to its `target` through a hub."""
        least = np.full(len(source), np.inf, np.float32)
        for inward, outward in zip(self.inward, self.outward, strict=True):
            np.minimum(least, inward[source] + outward[target], out=least)
        return least

    def uses(self, edges: Edges) -> Ints:
        """(edges,): in how many of the hubs' shortest-path trees each is. Their costs are whole weights."""
        count, least = np.zeros(len(edges), int), edges.cost * (1 - ROUNDING)
        for inward, outward in zip(self.inward, self.outward, strict=True):
            to_source, from_target = outward[edges.source], inward[edges.target]
            count += np.isfinite(to_source) & (to_source + least <= outward[edges.target])
            count += np.isfinite(from_target) & (from_target + least <= inward[edges.source])
        return count
