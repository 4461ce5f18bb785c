"""Staying in one place for a while, doing one thing. A *gesture* is any such behaviour but idling."""

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import IDLE
from ...arrays import Floats, Ints
from ...errors import RestrideError
from ...maths.rotations import norm
from ...maths.signals import runs
from ...steps import Steps
from ..build.search_graph import SearchGraph
from .costs import behaviour_cost, edge_weights, link_weights, seed_noise
from .request import Stop
from .timed import GraphWalk, timed_walk

USUAL_IDLE, SHORTEST_GESTURE, LONGEST_GESTURE = 2.0, 0.2, 20.0  # seconds
NEARLY_OVER = 0.5  # seconds: with less left of a stop, the body is already setting off
LOITERING = 0.5  # the cost of each second that a gesture spends in the pose that it starts from
WANDERING = 1.0  # that of each body size of travel during a stop


def make_stop(graph: SearchGraph, place: float, behaviour: Behaviour, seconds: float | None) -> Stop:
    """A stop of so many seconds. With none, a gesture plays once, and idling takes its usual time."""
    if seconds is not None or behaviour.name == IDLE:
        return Stop(place, behaviour, USUAL_IDLE if seconds is None else seconds)
    seconds = (len(_gesture_nodes(graph, behaviour)) - 1) / graph.nodes.rate
    once = 0 < seconds <= LONGEST_GESTURE
    return Stop(place, behaviour, min(max(seconds, SHORTEST_GESTURE), LONGEST_GESTURE), once)


def walk_at_stop(
    graph: SearchGraph,
    stop: Stop,
    before: Behaviour | None,
    after: Behaviour | None,
    seed: int,
    node: int | None = None,
) -> Steps[GraphWalk]:
    """What plays during a stop, chosen to be easy to enter from `before` and to leave for `after`.

    `node` is where the motion is, if it is at the stop already.
    """
    wanted, nodes = stop.behaviour, graph.nodes
    starts = np.where(wanted.members, _link_costs(graph, before, inward=False) if before else 0.0, np.inf)
    if node is not None and (stop.has_begun or wanted.members[node]):
        if stop.has_begun and stop.seconds < NEARLY_OVER:
            return GraphWalk(node, node, [])
        starts = np.where(wanted.members, graph.tree(link_weights(graph, wanted), node).cost, np.inf)
    ends = np.where(wanted.members, _link_costs(graph, after, inward=True) if after else 0.0, np.inf)
    if wanted.falls:
        ends[~graph.behaviours.falls.falling] = np.inf
    costs = behaviour_cost(graph, wanted) + WANDERING * graph.kinematics.advance + seed_noise(graph, seed)
    if wanted.name != IDLE and len(gesture := _gesture_nodes(graph, wanted)):
        first, last = int(gesture[0]), int(gesture[-1])
        if stop.once and np.isfinite(starts[first] + ends[last]):
            return GraphWalk(first, last, graph.play_on(first, len(gesture) - 1))
        away = norm(nodes.features - nodes.features[first])
        usual = max(float(np.median(away[gesture])), 1e-6)
        costs += LOITERING * np.maximum(1 - away / usual, 0) / nodes.rate
    weights, least = edge_weights(graph, costs), max(1, round(stop.seconds * nodes.rate))
    for within in (wanted.members, None):  # among its own nodes if it can be, and otherwise among all
        for ticks in range(least, least + 2 * nodes.lengths[1], 2):  # a short clip cannot fill just any time
            if walk := (yield from timed_walk(graph, lambda _: weights, starts, ends, ticks, within)):
                return walk
    if wanted.falls:
        raise RestrideError(
            f"'{wanted.name}' ends in a fall, and no clip lies there or gets up. "
            "Put it at the end with no seconds, or add such a clip."
        )
    raise graph.refusal(
        f"No transitions lead into '{wanted.name}', keep it up for {stop.seconds:.1f} s and lead out again: "
        "its clips are too short, or too unlike the others."
    )


def _link_costs(graph: SearchGraph, gait: Behaviour, *, inward: bool) -> Floats:
    """(nodes,): the cost of getting there from the plainer half of a gait or, if `inward`, back into it."""
    plain = gait.members & (gait.oddness <= np.median(gait.oddness[gait.members])) & graph.main_component
    roots, weights = np.flatnonzero(plain if plain.any() else gait.members), link_weights(graph, gait)
    key = ("link costs", gait.name, inward)
    return graph.remembered(key, lambda: graph.tree(weights, roots, inward=inward).cost)


def _gesture_nodes(graph: SearchGraph, behaviour: Behaviour) -> Ints:
    """The nodes of its longest recording that can be entered and left. A cycle ends where it began."""
    nodes = graph.nodes
    usable = graph.connected(inward=False) if behaviour.falls else graph.main_component
    clips = np.split(behaviour.members & usable, nodes.first[1:])
    spans = [first + span for first, clip in zip(nodes.first, clips, strict=True) for span in runs(clip)]
    own = max((np.arange(start, end) for start, end in spans), key=len, default=np.arange(0))
    whole_cycle = len(own) and nodes.later(own[-1], 1) == own[0]
    return np.append(own, own[0]) if whole_cycle else own
