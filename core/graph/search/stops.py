"""Staying in one place for a while, doing one thing."""

from dataclasses import dataclass

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import IDLE
from ...arrays import Floats, Ints
from ...maths.rotations import norm
from ...maths.signals import runs
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .prices import link_weights
from .timed import timed_walk
from .trees import grow

USUAL_IDLE, LONGEST_GESTURE = 2.0, 20.0  # seconds
LOITERING = 0.5  # per second that a gesture spends in the pose that it starts from
WANDERING = 1.0  # per body size of travel during a stop


@dataclass(frozen=True)
class Stop:
    place: float  # body sizes along the path
    behaviour: Behaviour
    seconds: float
    once: bool = False  # the behaviour's own recording, from its start to its end


@dataclass(frozen=True)
class StopVisit:
    first: int  # nodes
    last: int
    walk: list[int]


def _gesture(network: SearchGraph, behaviour: Behaviour) -> Ints:
    """The nodes of the longest stretch of it that can be entered and left. A cycle ends where it began."""
    nodes = network.nodes
    parts = np.split(behaviour.members & network.core, nodes.first[1:])
    spans = [first + span for first, part in zip(nodes.first, parts, strict=True) for span in runs(part)]
    start, stop = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    whole = nodes.cyclic[start] and stop - start == nodes.counts[nodes.clip[start]]
    return np.append(np.arange(start, stop), [start] * int(whole)).astype(int)


def make_stop(network: SearchGraph, place: float, behaviour: Behaviour, seconds: float | None) -> Stop:
    """With no `seconds`, a gesture plays once."""
    if seconds is not None or behaviour.name == IDLE:
        return Stop(place, behaviour, USUAL_IDLE if seconds is None else seconds)
    own = (len(_gesture(network, behaviour)) - 1) / network.nodes.rate
    return Stop(place, behaviour, float(np.clip(own, 0.2, LONGEST_GESTURE)), once=0 < own <= LONGEST_GESTURE)


def hold(
    network: SearchGraph, stop: Stop, before: Behaviour | None, after: Behaviour | None, seed: int
) -> Steps[StopVisit]:
    """The walk of a stop, chosen to be easy to come into from `before` and to leave for `after`."""
    wanted, nodes = stop.behaviour, network.nodes

    def link(other: Behaviour | None, inward: bool) -> Floats:
        if other is None:
            return np.zeros(len(nodes))
        plain = other.members & (other.oddness <= np.median(other.oddness[other.members]))
        roots = np.flatnonzero(plain & network.core if (plain & network.core).any() else other.members)
        return network.kept(
            ("link", wanted.name, other.name, inward),
            lambda: grow(network, link_weights(network, other), roots, inward=inward).cost,
        )

    starts, ends = (
        np.where(wanted.members, each, np.inf) for each in (link(before, False), link(after, True))
    )
    ticks = network.misfit(wanted) + WANDERING * network.motion.advance + network.seed_noise(seed)
    if wanted.name != IDLE and len(own := _gesture(network, wanted)):
        if stop.once and np.isfinite(starts[own[0]] + ends[own[-1]]):
            return StopVisit(int(own[0]), int(own[-1]), network.steps[own[:-1]].tolist())
        away = norm(nodes.features - nodes.features[own[0]])
        ticks += LOITERING * np.maximum(1 - away / max(np.median(away[own]), 1e-6), 0) / nodes.rate
    weights = network.seams + network.along(ticks)
    for within in (wanted.members, None):
        for spare in range(0, 2 * nodes.lengths[1], 2):  # a short clip has no walk of just any length
            count = max(1, round(stop.seconds * nodes.rate)) + spare
            if found := (yield from timed_walk(network, lambda _: weights, starts, ends, count, within)):
                return StopVisit(found[0], int(network.edges.target[found[1][-1]]), found[1])
    raise network.stuck(
        f"No transitions lead into '{wanted.name}', keep it up for {stop.seconds:.1f} s and lead out again: "
        "its clips are too short, or too unlike the others."
    )
