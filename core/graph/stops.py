"""Staying in one place for a while, doing one thing."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..signals import runs
from ..steps import Steps
from .behaviours import Behaviour
from .gaits import IDLE
from .network import Network
from .prices import link_weights
from .timed import timed_walk
from .trees import grow

USUAL_IDLE, LONGEST_GESTURE = 2.0, 20.0  # seconds
WANDERING = 1.0  # per body size of travel during a stop


@dataclass(frozen=True)
class Stop:
    place: float  # body sizes along the path
    behaviour: Behaviour
    seconds: float


@dataclass(frozen=True)
class Hold:
    first: int  # nodes
    last: int
    walk: list[int]


def usual_seconds(network: Network, behaviour: Behaviour) -> float:
    """A gesture plays once, less the part that the ways in and out play."""
    if behaviour.name == IDLE:
        return USUAL_IDLE
    nodes = network.nodes
    parts = np.split(behaviour.members & network.core, nodes.first[1:])
    ticks = max((int(np.diff(runs(part)).max()) for part in parts if part.any()), default=0)
    return float(np.clip((ticks - 2 * nodes.lengths[0]) / nodes.rate, 0.2, LONGEST_GESTURE))


def hold(
    network: Network, stop: Stop, before: Behaviour | None, after: Behaviour | None, seed: int
) -> Steps[Hold]:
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

    ticks = network.misfit(wanted) + WANDERING * network.motion.advance + network.whim(seed)
    weights = network.seams + network.along(ticks)
    starts, ends = (
        np.where(wanted.members, each, np.inf) for each in (link(before, False), link(after, True))
    )
    for within in (wanted.members, None):
        for spare in range(0, 2 * nodes.lengths[1], 2):  # a short clip has no walk of just any length
            count = max(1, round(stop.seconds * nodes.rate)) + spare
            if found := (yield from timed_walk(network, lambda _: weights, starts, ends, count, within)):
                return Hold(found[0], int(network.edges.target[found[1][-1]]), found[1])
    raise network.stuck(
        f"No transitions lead into '{wanted.name}', keep it up for {stop.seconds:.1f} s and lead out again: "
        "its clips are too short, or too unlike the others."
    )
