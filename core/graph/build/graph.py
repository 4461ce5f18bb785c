"""Building the essential graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Flags
from ...identity import ClipId
from ...steps import Steps
from .blends import lay_out, solve_starts
from .candidates import promising_starts
from .edges import Edges
from .essential import essential

MOST_EXACT = 600  # nodes; a larger library tries only the promising starts
STEP = 0.02  # body sizes: the pose distance between neighbouring frames of a walk, which is alpha's unit
BANNED = 0.25  # seconds around a banned transition's ends, where others would look the same


@dataclass(frozen=True)
class Ban:
    """An unwanted transition: where it leaves and where it arrives, in the clips' own frames."""

    source: ClipId
    leaves: float
    target: ClipId
    arrives: float


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: Nodes
    alpha: float
    transitions: Edges  # every recorded step belongs to the graph as well

    @property
    def exact(self) -> bool:
        return len(self.nodes) <= MOST_EXACT


def tick_cost(nodes: Nodes, alpha: float) -> float:
    return alpha * STEP / nodes.rate


def candidate_edges(nodes: Nodes, alpha: float, *, complete: bool) -> Steps[Edges]:
    strip = lay_out(nodes)
    starts = None if complete else (yield from promising_starts(nodes, strip))
    return (yield from solve_starts(nodes, strip, starts, tick_cost(nodes, alpha)))


def build(nodes: Nodes, alpha: float, bans: Sequence[Ban] = ()) -> Steps[Graph]:
    """With `bans`, the transitions that the banned ones had made needless take their place."""
    edges = yield from candidate_edges(nodes, alpha, complete=len(nodes) <= MOST_EXACT)
    edges = edges[~banned(nodes, edges, bans)]
    return Graph(nodes, alpha, (yield from essential(nodes, edges, tick_cost(nodes, alpha))))


def banned(nodes: Nodes, edges: Edges, bans: Sequence[Ban]) -> Flags:
    """(edges,). A ban on a clip that is gone is passed over."""
    ids = [clip.id for clip in nodes.clips]

    def around(which: ClipId, frame: float) -> Flags:
        index = ids.index(which)
        clip = nodes.clips[index]
        rows = np.abs(nodes.row - clip.row_at(frame))
        rows = np.minimum(rows, np.abs(clip.last - rows)) if clip.cyclic else rows
        # In a quick cycle the usual margin would ban every way in or out.
        return (nodes.clip == index) & (
            rows <= max(min(BANNED * clip.fps, clip.last / 6), nodes.spacing[index])
        )

    found = np.zeros(len(edges), bool)
    for ban in bans:
        if ban.source in ids and ban.target in ids:
            found |= (
                around(ban.source, ban.leaves)[edges.source] & around(ban.target, ban.arrives)[edges.target]
            )
    return found
