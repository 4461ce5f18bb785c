"""A graph made ready for searching: its edges less the banned ones, and what each costs for a purpose."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import GAITS
from ...analysis.library import Analysis
from ...arrays import Flags, Floats, Ints
from ...errors import RestrideError
from ...motion.route import Piece, Play
from .blends import transition_of
from .edges import cheapest_of, joined, recorded_steps
from .graph import Ban, Graph, banned
from .shortcuts import shortcuts

T = TypeVar("T")

# Costs are on the scale of deformation, where a good transition is about 0.02 and a poor one 0.3.
JOIN = 0.03  # any transition, so that recorded motion is preferred
CARE = 2.0  # a search counts deformation this much extra, short of making a poor transition impossible
STUTTER = 0.05  # one that repeats the last moment of a standing body
LURCH = 0.15  # times the squared change of speed that no planted foot could keep up with
ODD, ODDEST = 0.2, 0.8  # per second: times the squared excess of oddness, and at most
OFF_PACE = 0.5  # per second, times the squared log of speed over pace
WRONG, UNFIT = 0.6, 6.0  # per second, or per body size if more: an ordinary wrong motion, and any other
JOLT = 0.1  # a frame that jerks twice as hard as the library's gaits do
VARIETY = 0.02  # per second, at most: the seed's share of the cost
ROUGH = 1.0  # a transition that costs more is worth a warning


def _strangeness(behaviour: Behaviour) -> Floats:
    excess = ODD * np.maximum(behaviour.oddness - 0.7, 0) ** 2
    return ODDEST * excess / (ODDEST + excess)


class SearchGraph:
    def __init__(self, analysis: Analysis, graph: Graph, bans: Sequence[Ban] = ()) -> None:
        self.graph, self.nodes, self.size, self.bans = graph, graph.nodes, analysis.body.size, tuple(bans)
        self.motion, self.behaviours = analysis.kinematics, analysis.behaviours
        blends = joined([graph.transitions, shortcuts(self.nodes, self.behaviours)])
        edges = joined([recorded_steps(self.nodes), blends[~banned(self.nodes, blends, bans)]])
        self.edges = edges[cheapest_of(edges.keys(len(self.nodes)), edges.cost)]
        self._memo: dict[Hashable, Any] = {}

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, worked out once for all searches."""
        if key not in self._memo:
            self._memo[key] = make()
        value: T = self._memo[key]
        return value

    @cached_property
    def blends(self) -> Flags:
        """(edges,): False for recorded steps."""
        return self.nodes.later(self.edges.source, 1) != self.edges.target

    @cached_property
    def steps(self) -> Ints:
        """(nodes,): the edge of each one's recorded step; -1 at the end of a clip."""
        steps = np.full(len(self.nodes), -1)
        steps[self.edges.source[~self.blends]] = np.flatnonzero(~self.blends)
        return steps

    @cached_property
    def entries(self) -> Ints:
        """(edges,): where the second segment begins."""
        return self.nodes.later(self.edges.target, -self.edges.into)

    def along(self, values: Floats, chosen: Any = slice(None)) -> Floats:
        """A value for each node's tick, summed over each `chosen` edge. Its two segments count half each."""
        added, edges = self.nodes.sums(values), self.edges[chosen]
        return (added(edges.source, edges.out) + added(self.entries[chosen], edges.into)) / 2

    @cached_property
    def seconds(self) -> Floats:
        nodes = self.nodes
        return self.along((nodes.spacing / [clip.fps for clip in nodes.clips])[nodes.clip])

    @cached_property
    def advance(self) -> Floats:
        return self.along(self.motion.advance)

    @cached_property
    def core(self) -> Flags:
        """(nodes,): the largest part in which every node leads to every other. Behaviours count the most."""
        matrix = self.edges.matrix(np.ones(len(self.edges)), len(self.nodes))
        part = connected_components(matrix, connection="strong")[1]
        worth = 1 + 20 * sum(each.members for each in self.behaviours.named.values()) + 0 * part
        sizes = np.bincount(part, worth) * (np.bincount(part) > 1)
        return (part == sizes.argmax()) & (sizes.max() > 0)

    @cached_property
    def seams(self) -> Floats:
        """(edges,): what every search pays for a transition."""
        edges, nodes = self.edges, self.nodes
        back = nodes.apart(edges.source, self.entries) / nodes.rate
        stutter = np.clip(1 - back / 3, 0, 1) * (self.advance < 0.1 * self.seconds)
        lurch = np.maximum(np.abs(self.motion.speed[edges.source] - self.motion.speed[edges.target]) - 3, 0)
        extra = CARE * np.minimum(edges.cost, 0.3) + JOIN + STUTTER * stutter + LURCH * lurch**2
        return np.where(self.blends, edges.cost + extra, 0)

    @cached_property
    def jolts(self) -> Floats:
        """(nodes,): captures have glitches, and a search can go round them."""
        jolt, named = self.motion.jolt, self.behaviours.named
        usual = max(
            (np.percentile(jolt[named[name].members], 95) for name in GAITS if name in named), default=0
        )
        excess = jolt / max(usual, np.percentile(jolt, 90), 1e-6) - 1
        return JOLT * np.clip(excess, 0, 3) ** 2 * ~self.nodes.cyclic

    def misfit(self, wanted: Behaviour) -> Floats:
        """(nodes,): the cost of each tick where `wanted` is asked for.

        Hurrying through the wrong motion must not make it cheaper, so distance counts as well as time.
        """
        speed, ordinary = self.motion.speed, self.behaviours.ordinary
        off_pace = (
            np.abs(np.log(np.maximum(speed, 1e-3) / wanted.pace)) if wanted.pace else np.minimum(speed, 1)
        )
        own = _strangeness(wanted) + OFF_PACE * np.minimum(off_pace, 0.5) ** 2
        # Rising with the gap in speed puts a change of gait half in each stretch.
        wrong = np.where(ordinary, WRONG * (1 + 2 * np.minimum(off_pace, 1)), UNFIT)
        for other in self.behaviours.named.values():
            wrong += np.where(other.members & ordinary, _strangeness(other), 0)
        # A jump is kept from level ground by its rise, and must be affordable where the path asks for it.
        wrong = np.where(self.motion.leaping & ordinary & (wanted.pace > 0), WRONG / 2, wrong)
        rate = np.where(
            wanted.members, own * np.maximum(1, speed / (wanted.pace or 1)), wrong * np.maximum(1, speed)
        )
        return rate / self.nodes.rate + self.jolts

    def leeway(self, *wanted: Behaviour) -> Floats:
        """(nodes,): the cost of each tick on the way between behaviours, where any plain motion will do."""
        rate = np.where(self.behaviours.ordinary, 0.25, 1.5)
        for each in (
            *(self.behaviours.named[name] for name in GAITS if name in self.behaviours.named),
            *wanted,
        ):
            own = _strangeness(each) + (
                0.1 + 0.5 * self.motion.speed if wanted and each not in wanted else 0.0
            )
            rate = np.where(each.members, own, rate)
        return rate / self.nodes.rate + self.jolts

    def seed_noise(self, seed: int) -> Floats:
        """(nodes,): the seed's liking for each second of the library, as a cost of each tick."""
        second = np.cumsum(self.nodes.tick % round(self.nodes.rate) == 0) - 1
        return np.random.default_rng(seed).random(second[-1] + 1)[second] * VARIETY / self.nodes.rate

    def pieces(self, walk: Sequence[int]) -> list[Piece]:
        """A route from consecutive edges."""
        nodes, route = self.nodes, list[Piece]()
        for edge in walk:
            if self.blends[edge]:
                route.append(transition_of(nodes, self.edges, edge))
                continue
            node = self.edges.source[edge]
            clip, step = nodes.clips[nodes.clip[node]], float(nodes.spacing[nodes.clip[node]])
            last = route.pop() if route and isinstance(route[-1], Play) else None
            start, stop = (last.start, last.stop) if isinstance(last, Play) else (float(nodes.row[node]),) * 2
            route.append(Play(clip, start, stop + step))
        return route

    def stuck(self, problem: str) -> RestrideError:
        """A refusal for want of transitions."""
        advice = "Remove a ban, or add" if self.bans else "Add"
        return RestrideError(f"{problem} {advice} a clip that leads there, or a longer one.")
