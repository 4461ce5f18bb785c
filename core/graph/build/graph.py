"""Building the essential graph: choose the starts, warp them, and keep the edges on shortest paths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.nodes import Nodes
from ...arrays import Flags, Ints
from ...identity import ClipId
from ...steps import Steps
from .blends import make_strip, warp_starts
from .candidates import Effort, promising_starts, with_neighbours
from .edges import Edges
from .essential import essential
from .junctions import Junctions
from .stages import KnownStages, staged_edges

MOST_EXACT = 600  # nodes; a larger library tries only the promising starts
MOST_AT_ONCE = 3000  # nodes; a larger library is built in stages
THOROUGH = Effort(leaving=16, arriving=16, regions=300)  # between those two sizes
ALPHA_UNIT = 0.02  # body sizes: the pose distance between neighbouring frames of a walk
BAN_MARGIN = 0.25  # seconds around a banned transition's ends, where others would look the same
MARGINS_PER_CLIP = 6  # a short clip's margin shrinks to fit this many, or a ban would close every way in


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
        """Whether every start was tried, and not only the promising ones."""
        return len(self.nodes) <= MOST_EXACT


def tick_cost(nodes: Nodes, alpha: float) -> float:
    """What alpha adds to an edge's cost for each tick that it lasts."""
    return alpha * ALPHA_UNIT / nodes.rate


def candidate_edges(nodes: Nodes, alpha: float, *, complete: bool) -> Steps[Edges]:
    """The transitions from every start if `complete`, and otherwise from the promising ones."""
    strip = make_strip(nodes)
    if complete:
        starts: Ints = np.arange(len(nodes) ** 2)
    else:
        promising, _ = yield from promising_starts(Junctions(nodes, 1), strip, THOROUGH)
        starts = with_neighbours(nodes, promising)
    return (yield from warp_starts(nodes, strip, starts, tick_cost(nodes, alpha)))


def build(
    nodes: Nodes, alpha: float, bans: Sequence[Ban] = (), known: KnownStages | None = None
) -> Steps[Graph]:
    """The essential graph. In a small one `bans` apply before pruning, so that others take their place.

    `known` keeps the stages of a large one from build to build. It saves time, and changes no result.
    """
    if len(nodes) > MOST_AT_ONCE:
        edges = yield from staged_edges(nodes, tick_cost(nodes, alpha), {} if known is None else known)
        return Graph(nodes, alpha, edges[~banned(nodes, edges, bans)])
    edges = yield from candidate_edges(nodes, alpha, complete=len(nodes) <= MOST_EXACT)
    edges = edges[~banned(nodes, edges, bans)]
    return Graph(nodes, alpha, (yield from essential(nodes, edges, tick_cost(nodes, alpha))))


def banned(nodes: Nodes, edges: Edges, bans: Sequence[Ban]) -> Flags:
    """(edges,): those that leave and arrive near where a ban does. A ban on a missing clip is passed over."""
    ids = [clip.id for clip in nodes.clips]

    def near(clip_id: ClipId, frame: float) -> Flags:
        """(nodes,): those within the margin of a clip's frame."""
        index = ids.index(clip_id)
        clip = nodes.clips[index]
        rows = np.abs(nodes.row - clip.row_at(frame))
        if clip.cyclic:
            rows = np.minimum(rows, np.abs(clip.last - rows))
        margin = min(BAN_MARGIN * clip.fps, clip.last / MARGINS_PER_CLIP)
        return (nodes.clip == index) & (rows <= max(margin, nodes.spacing[index]))

    found = np.zeros(len(edges), bool)
    for ban in bans:
        if ban.source in ids and ban.target in ids:
            leaving, arriving = near(ban.source, ban.leaves), near(ban.target, ban.arrives)
            found |= leaving[edges.source] & arriving[edges.target]
    return found
