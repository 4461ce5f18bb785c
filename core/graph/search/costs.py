"""What the searches pay for a transition, and for each tick of motion.

Costs are on the scale of a transition's deformation, where a good one is about 0.02 and a poor one 0.3.
Lengths are in body sizes, and speeds in body sizes a second.
"""

import numpy as np

from ...analysis.behaviours import Behaviour
from ...analysis.gaits import GAITS
from ...arrays import Floats
from ..build.search_graph import SearchGraph

# A transition
JOIN = 0.03  # for each, so that recorded motion is preferred
CARE, CARED_FOR = 2.0, 0.3  # deformation counts this much extra, up to a limit that keeps poor ones possible
STUTTER = 0.05  # for a standing body's jump within its clip, which repeats what has just been seen
STUTTER_RANGE, STANDING = 3.0, 0.1  # the seconds of jump at which that is free, and the speed of such a body
LURCH, EASY_CHANGE = 0.15, 3.0  # times the squared change of speed beyond what planted feet keep up with

# Each tick
JOLT, MOST_JOLT = 0.1, 3.0  # times the square of the share, at most this, by which it jerks more than usual
USUAL_JOLT, USUAL_GAIT_JOLT = 90, 95  # percentiles, of all nodes and of each gait's; the highest is usual

# Each second of the wanted behaviour
ODD, NOT_ODD, ODDEST = 0.2, 0.7, 0.8  # times the squared oddness above NOT_ODD, levelling off at ODDEST
OFF_PACE, MOST_OFF_PACE = 0.5, 0.5  # times the squared log of speed over pace, with a limit on that log
TURNING = 0.1  # for a recorded turn between two stretches of it, whatever its speed and style

# Each second of any other motion, or each body size if that is more, so that hurrying saves nothing
WRONG, WRONG_SPEED = 0.6, 2.0  # an ordinary one; it rises by this many times the log of speed over pace
WRONG_JUMP, UNFIT = 0.3, 6.0  # a jump, which the path may ask for; and one that is not ordinary
FALLEN = 60.0  # a fall, or lying after one, which must cost more than the jolt of falling later

# Each second between pins, stops and behaviours, where any plain motion will do
ORDINARY, EXTRAORDINARY = 0.25, 1.5  # one that is no gait, by whether it is ordinary
OTHER_GAIT, OTHER_GAIT_SPEED = 0.1, 0.5  # a gait that is not the one in hand, and times its speed
LINK = 0.08  # also each body size, on the way into or out of a stop or a pin

# Each body size
BENDING, LIFTING = 0.3, 15.0  # times the squared curvature, and the squared grade, left to path editing
SWERVING = 0.08  # adds to BENDING, times the square of the gait's pace: a runner is harder to bend
SPEEDING = 0.5  # in a corner, times the squared log of speed over what the corner allows
PIVOTING = 0.5  # a slower body's turn and rise are taken to be spread over this speed
VARIETY = 0.02  # each second, at most: the seed's share of the cost


def care_cost(deformation: Floats) -> Floats:
    """What a search pays on top of a transition's deformation."""
    return CARE * np.minimum(deformation, CARED_FOR)


def transition_costs(graph: SearchGraph) -> Floats:
    """(edges,): what every search pays for each transition; zero for a recorded step."""

    def make() -> Floats:
        edges, nodes, speed = graph.edges, graph.nodes, graph.kinematics.speed
        jump = nodes.apart(edges.source, graph.entry) / nodes.rate
        stands = graph.advance < STANDING * graph.seconds
        stutter = np.where(stands, np.maximum(1 - jump / STUTTER_RANGE, 0), 0)
        lurch = np.maximum(np.abs(speed[edges.source] - speed[edges.target]) - EASY_CHANGE, 0)
        extra = care_cost(edges.cost) + JOIN + STUTTER * stutter + LURCH * lurch**2
        return np.where(graph.is_transition, edges.cost + extra, 0)

    return graph.remembered("transition costs", make)


def jolt_cost(graph: SearchGraph) -> Floats:
    """(nodes,): the cost of jerking more than usual, so that a search goes round a capture's glitches.

    A cycle pays nothing, since it is meant as it is.
    """

    def make() -> Floats:
        jolt = graph.kinematics.jolt
        of_gaits = [np.percentile(jolt[gait.members], USUAL_GAIT_JOLT) for gait in _gaits(graph)]
        usual = np.max([*of_gaits, np.percentile(jolt, USUAL_JOLT), 1e-6])
        return np.where(graph.nodes.cyclic, 0, JOLT * np.clip(jolt / usual - 1, 0, MOST_JOLT) ** 2)

    return graph.remembered("jolt cost", make)


def edge_weights(graph: SearchGraph, tick_costs: Floats | float) -> Floats:
    """(edges,): what every search pays for transitions and glitches, plus its own (nodes,) `tick_costs`."""
    return transition_costs(graph) + graph.summed(tick_costs + jolt_cost(graph))


def behaviour_cost(graph: SearchGraph, wanted: Behaviour) -> Floats:
    """(nodes,): the cost of each tick where `wanted` is asked for."""
    speed, ordinary = graph.kinematics.speed, graph.behaviours.ordinary
    off_pace = np.abs(np.log(np.maximum(speed, 1e-3) / wanted.pace)) if wanted.pace else speed
    right = _oddness_cost(wanted) + OFF_PACE * np.minimum(off_pace, MOST_OFF_PACE) ** 2
    # Rising with the gap in speed puts a change of gait half in each stretch.
    wrong = np.where(ordinary, WRONG * (1 + WRONG_SPEED * np.minimum(off_pace, 1)), UNFIT)
    for other in graph.behaviours.named.values():
        wrong += np.where(other.members & ordinary, _oddness_cost(other), 0)
    wrong[graph.behaviours.falls.falling] = FALLEN
    if wanted.pace:  # a jump can be cheap, since its rise keeps it off level ground
        wrong[graph.kinematics.leaping & ordinary] = WRONG_JUMP
    return np.where(wanted.members, right, wrong * np.maximum(1, speed)) / graph.nodes.rate


def in_between_cost(graph: SearchGraph, wanted: Behaviour | None = None) -> Floats:
    """(nodes,): the cost of each tick where any plain motion will do, and `wanted` best of all."""
    cost = np.where(graph.behaviours.ordinary, ORDINARY, EXTRAORDINARY)
    unwanted = OTHER_GAIT + OTHER_GAIT_SPEED * graph.kinematics.speed if wanted else 0.0
    for gait in _gaits(graph):
        cost = np.where(gait.members, _oddness_cost(gait) + unwanted, cost)
    if wanted:
        cost = np.where(wanted.members, _oddness_cost(wanted), cost)
    return cost / graph.nodes.rate


def turn_and_climb_cost(graph: SearchGraph) -> Floats:
    """(nodes,): the cost of each tick's turn and rise, for searches that do not know the path's."""
    turn, rise, advance = graph.kinematics.turn, graph.kinematics.rise, graph.kinematics.advance
    return (BENDING * turn**2 + LIFTING * rise**2) / np.maximum(advance, PIVOTING / graph.nodes.rate)


def link_weights(graph: SearchGraph, wanted: Behaviour) -> Floats:
    """(edges,) for a *link*: a short, straight walk between `wanted` and a stop or a pin."""

    def make() -> Floats:
        length = LINK * (graph.kinematics.advance + 1 / graph.nodes.rate)
        return edge_weights(graph, in_between_cost(graph, wanted) + turn_and_climb_cost(graph) + length)

    return graph.remembered(("link weights", wanted.name), make)


def seed_noise(graph: SearchGraph, seed: int) -> Floats:
    """(nodes,): a small random cost of each tick, the same throughout each second of a clip."""
    second = np.cumsum(graph.nodes.tick % round(graph.nodes.rate) == 0) - 1
    return np.random.default_rng(seed).random(second[-1] + 1)[second] * VARIETY / graph.nodes.rate


def _oddness_cost(behaviour: Behaviour) -> Floats:
    cost = ODD * np.maximum(behaviour.oddness - NOT_ODD, 0) ** 2
    return ODDEST * cost / (ODDEST + cost)


def _gaits(graph: SearchGraph) -> list[Behaviour]:
    return [behaviour for name, behaviour in graph.behaviours.named.items() if name in GAITS]
