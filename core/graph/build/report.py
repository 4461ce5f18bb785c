"""What a graph holds, and which clips it cannot use."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats
from ...motion.transitions import distances
from ..search.gates import connected
from .search_graph import ROUGH, SearchGraph

PICTURE = 1024  # pixels a side, at most


@dataclass(frozen=True)
class GraphReport:
    clips: int
    nodes: int
    rate: float  # nodes per second
    transitions: int
    edges: int  # with the recorded steps
    alpha: float
    exact: bool  # every transition was tried, and not only the promising ones
    behaviours: dict[str, float]  # seconds of each
    dead_ends: dict[str, str]  # clips that can be entered and not left, and why
    cut_off: dict[str, str]  # clips that cannot be entered, and why
    warnings: tuple[str, ...] = ()

    @property
    def summary(self) -> list[str]:
        held = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in self.behaviours.items())
        sampled = f"{self.clips} clips, {self.nodes:,} nodes at {self.rate:.3g} a second"
        return [f"{sampled}, {self.transitions:,} transitions", f"Behaviours: {held or 'none'}"]

    @property
    def problems(self) -> list[str]:
        return [
            *(f"'{name}' is cut off: {why}." for name, why in self.cut_off.items()),
            *(f"'{name}' is a dead end: {why}." for name, why in self.dead_ends.items()),
            *self.warnings,
        ]

    def __str__(self) -> str:
        return "\n".join([*self.summary, *self.problems])


def describe(network: SearchGraph, warnings: tuple[str, ...] = ()) -> GraphReport:
    nodes, graph, dead_ends, cut_off = network.nodes, network.graph, {}, {}
    entered, left = (connected(network, inward=inward) for inward in (False, True))
    for index, clip in enumerate(nodes.clips):
        own = nodes.clip == index
        if not clip.cyclic and nodes.counts[index] <= 2 * nodes.lengths[0]:
            needed = 2 * nodes.lengths[0] / nodes.rate
            cut_off[clip.name] = (
                f"it lasts {clip.seconds:.2f} s, and a blend in and one out need {needed:.2g} s"
            )
        elif not network.core.any():
            dead_ends[clip.name] = "no transition leads back to an earlier pose"
        elif not entered[own].any():
            cut_off[clip.name] = _why(network, own, "into it from")
        elif not (left & entered)[own].any():
            dead_ends[clip.name] = _why(network, own, "from it into")
        elif ROUGH < (cost := _cheapest_way_out(network, own)) < np.inf:
            warnings += (f"'{clip.name}' can be left only by a rough blend, which costs {cost:.2f}.",)
    return GraphReport(
        clips=len(nodes.clips),
        nodes=len(nodes),
        rate=nodes.rate,
        transitions=len(graph.transitions),
        edges=len(graph.transitions) + int((~network.blends).sum()),
        alpha=graph.alpha,
        exact=graph.exact,
        behaviours={
            name: float(each.members.sum() / nodes.rate) for name, each in network.behaviours.named.items()
        },
        dead_ends=dead_ends,
        cut_off=cut_off,
        warnings=warnings,
    )


def _cheapest_way_out(network: SearchGraph, own: Flags) -> float:
    edges = network.edges
    return float(edges.cost[own[edges.source] & ~own[edges.target]].min(initial=np.inf))


def _why(network: SearchGraph, own: Flags, way: str) -> str:
    nodes = network.nodes
    ours, theirs = (each[:: len(each) // 1000 + 1] for each in map(np.flatnonzero, (own, network.core)))
    apart = distances(nodes.features[ours], nodes.features[theirs]).min(axis=0)
    nearest = nodes.clips[nodes.clip[theirs[apart.argmin()]]].name
    bans = ", and bans may have closed the rest" if network.bans else ""
    return (
        f"no blend leads {way} the other clips. The nearest pose, in '{nearest}', is {apart.min():.2f} hip "
        f"heights away{bans}"
    )


def picture(network: SearchGraph) -> Floats:
    """(pixels, pixels, 4) RGBA with the first node at the top left: rows are where a transition leaves.

    Near poses are dark and far ones pale. Orange marks the middle of each kept transition, and blue lines
    part the clips.
    """
    nodes, kept = network.nodes, network.graph.transitions
    side = PICTURE if len(nodes) > PICTURE else len(nodes) * (PICTURE // len(nodes))
    shown = np.arange(side) * len(nodes) // side
    apart = distances(nodes.features[shown], nodes.features[shown])
    grey = np.minimum(apart / max(np.percentile(apart, 90), 1e-9), 1) ** 0.7
    pixels = np.ones((side, side, 4), np.float32)
    pixels[..., :3] = 0.92 * grey[..., None]
    borders = np.flatnonzero(np.diff(nodes.clip[shown])) + 1
    for line in (np.s_[borders, :, :3], np.s_[:, borders, :3]):
        pixels[line] = 0.6 * pixels[line] + 0.4 * np.array([0.1, 0.4, 1.0])
    cells = min(side, len(nodes))
    middles = nodes.later(kept.source, kept.out // 2), nodes.later(kept.target, -(kept.into // 2))
    marked = np.zeros((cells, cells), bool)
    marked[middles[0] * cells // len(nodes), middles[1] * cells // len(nodes)] = True
    cell = np.arange(side) * cells // side
    pixels[marked[cell][:, cell], :3] = (1.0, 0.4, 0.05)
    return pixels
