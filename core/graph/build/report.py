"""What a graph holds, and which clips it cannot use."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Flags, Floats
from ...motion.transitions import distances
from .blends import ROUGH
from .search_graph import SearchGraph

MOST_COMPARED = 1000  # nodes on each side, in looking for a clip's nearest pose
PICTURE = 1024  # pixels a side, at most
PALEST, GAMMA = 90, 0.7  # the percentile of the distances that is drawn palest, and the curve up to it
LINE_OPACITY = 0.4
PALE, BLUE, ORANGE = 0.92, np.array([0.1, 0.4, 1.0]), np.array([1.0, 0.4, 0.05])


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


def describe(graph: SearchGraph, warnings: tuple[str, ...] = ()) -> GraphReport:
    nodes, essential, named = graph.nodes, graph.essential, graph.behaviours.named
    can_enter, can_leave = graph.connected(inward=False), graph.connected(inward=True)
    shortest, _ = nodes.lengths
    needed = 2 * shortest  # ticks for a blend in and a blend out
    dead_ends, cut_off = {}, {}
    for index, clip in enumerate(nodes.clips):
        own = nodes.clip == index
        exits = graph.edges.cost[own[graph.edges.source] & ~own[graph.edges.target]]
        if not clip.cyclic and nodes.counts[index] <= needed:
            cut_off[clip.name] = (
                f"it lasts {clip.seconds:.2f} s, and a blend in and one out need {needed / nodes.rate:.2g} s"
            )
        elif not graph.main_component.any():
            dead_ends[clip.name] = "no transition leads back to an earlier pose"
        elif not can_enter[own].any():
            cut_off[clip.name] = f"no blend leads into it from the other clips. {_nearest_pose(graph, own)}"
        elif not (can_enter & can_leave)[own].any():
            dead_ends[clip.name] = f"no blend leads from it into the other clips. {_nearest_pose(graph, own)}"
        elif len(exits) and exits.min() > ROUGH:
            warnings += (f"'{clip.name}' can be left only by a rough blend, which costs {exits.min():.2f}.",)
    return GraphReport(
        clips=len(nodes.clips),
        nodes=len(nodes),
        rate=nodes.rate,
        transitions=len(essential.transitions),
        edges=len(essential.transitions) + int((~graph.is_transition).sum()),
        alpha=essential.alpha,
        exact=essential.exact,
        behaviours={name: float(each.members.sum() / nodes.rate) for name, each in named.items()},
        dead_ends=dead_ends,
        cut_off=cut_off,
        warnings=warnings,
    )


def _nearest_pose(graph: SearchGraph, own: Flags) -> str:
    """A sentence on how far the nodes `own` are from the main component."""
    nodes = graph.nodes
    sides = np.flatnonzero(own), np.flatnonzero(graph.main_component)
    ours, theirs = (side[:: len(side) // MOST_COMPARED + 1] for side in sides)
    apart = distances(nodes.features[ours], nodes.features[theirs]).min(axis=0)
    nearest = nodes.clips[nodes.clip[theirs[apart.argmin()]]].name
    bans = ", and bans may have closed the rest" if graph.bans else ""
    return f"The nearest pose, in '{nearest}', is {apart.min():.2f} hip heights away{bans}"


def picture(graph: SearchGraph) -> Floats:
    """(pixels, pixels, 4) RGBA with the first node at the top left: rows are where a transition leaves.

    Near poses are dark and far ones pale. Orange marks the middle of each kept transition, and blue lines
    part the clips.
    """
    nodes, kept = graph.nodes, graph.essential.transitions
    side = PICTURE if len(nodes) > PICTURE else len(nodes) * (PICTURE // len(nodes))
    shown = np.arange(side) * len(nodes) // side
    apart = distances(nodes.features[shown], nodes.features[shown])
    grey = np.minimum(apart / max(float(np.percentile(apart, PALEST)), 1e-9), 1) ** GAMMA
    pixels = np.ones((side, side, 4), np.float32)
    pixels[..., :3] = PALE * grey[..., None]
    borders = np.flatnonzero(np.diff(nodes.clip[shown])) + 1
    for line in (np.s_[borders, :, :3], np.s_[:, borders, :3]):
        pixels[line] = (1 - LINE_OPACITY) * pixels[line] + LINE_OPACITY * BLUE
    cells = min(side, len(nodes))  # a side; one is a node or a pixel, whichever is larger
    rows, columns = nodes.later(kept.source, kept.out // 2), nodes.later(kept.target, -(kept.into // 2))
    marked = np.zeros((cells, cells), bool)
    marked[rows * cells // len(nodes), columns * cells // len(nodes)] = True
    cell = np.arange(side) * cells // side
    pixels[marked[cell][:, cell], :3] = ORANGE
    return pixels
