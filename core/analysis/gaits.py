"""Telling idle, walk and run. A gait repeats, travels and stays upright.

A clip that is one gait throughout, such as a keyed cycle, is judged as a whole against the others of its
kind, with its name as evidence. In a capture each node is judged by its own speed and flight.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from ..maths.rotations import norm
from ..maths.signals import runs
from .kinematics import STRIDE, Kinematics
from .names import NameHint, name_hints
from .nodes import Nodes

IDLE, WALK, RUN = GAITS = ("idle", "walk", "run")
TROT, GALLOP = "trot", "gallop"  # the two runs of four legs
# Speeds are in body sizes per second.
STILL, MOVING = 0.15, 0.3  # for a body whose slowest cycle is at least twice as quick
STROLL, JOG, BRISK, ALWAYS_RUN = 1.25, 1.9, 2.3, 3.4
ASKEW = 0.5  # sideways speed over forward speed
FLIGHT = 0.17  # the share of a stride with no foot down, from which it is no walk
UPRIGHT, LEANING, NAMED_UPRIGHT, REARING = 0.88, 0.8, 0.6, 1.3  # shares of the standing stature
STRIDE_LENGTH = 1.4  # body sizes; less is a lunge or a stumble, unless no clip goes so far
SHORTEST_LAP = 0.2  # body sizes that a cycle must travel
SHORTEST_REST = 0.5  # seconds; less is a change of direction
PIVOTING = 0.4  # radians per second
STEADY = 0.75  # a whole clip's speed stays above this share of its greatest, nearly all the time
BOUND = 0.6  # body sizes: a cycle that rises and falls further is a jump
LONGEST_ACT = 4.0  # seconds: a longer clip holds more than its name says
HOPPING = 0.3  # of a stride
GALLOPING = -0.4  # the correlation of left and right feet's swings, which is -1 in a trot
# What makes a whole clip a run. The evidence of its flight is -1 to 1, and of its speed, -1.5 to 1.5.
FLIGHT_VOTE, SPEED_VOTE, LONE_SPEED_VOTE, NAME_VOTE = 0.8, 0.7, 0.17, 1.1
SPEED_STEP = 1.5  # times the speed between walk and run, for which the evidence is 1
MOST_EVIDENCE = 1.5  # of speed
TWO_SPEEDS = 1.3  # times the slowest clip's speed: with none quicker, there is nothing to compare
STANDING_PERCENTILE, WALKING_PERCENTILE = 75, 60  # of the statures
SLOW_PERCENTILE = 10  # of a whole clip's speeds, which must be `STEADY`
ENOUGH = 0.3  # of the nodes that might be a gait: with fewer plain ones, all count

Labels = NDArray[np.object_]


class Gait(IntEnum):
    """The first three are in the order of `GAITS`."""

    IDLE = 0
    WALK = 1
    RUN = 2
    OTHER = 3  # what must not turn up unasked, such as sitting or crawling


@dataclass(frozen=True)
class Gaits:
    labels: Labels  # (nodes,): one of `GAITS`, or "" for any other motion
    ordinary: Flags  # (nodes,): fit to lead from one gait to another
    hints: list[NameHint]  # (clips,)
    slowness: float  # what `STILL` and `MOVING` are multiplied by


def detect_gaits(nodes: Nodes, kinematics: Kinematics, size: float) -> Gaits:
    hints, speed = name_hints([clip.first_name or clip.name for clip in nodes.clips]), kinematics.speed
    ahead, aside = kinematics.velocity.T
    laps = np.array([norm(np.ptp(clip.track.position[[0, -1], :2], axis=0)) for clip in nodes.clips]) / size
    cycling = nodes.cyclic & (laps > SHORTEST_LAP)[nodes.clip]
    slowness = min(1.0, _clip_means(nodes, speed)[nodes.clip[cycling]].min(initial=np.inf) / (2 * MOVING))
    still, straight = speed < slowness * STILL, np.abs(aside) < ASKEW * ahead
    onwards = (ahead > slowness * MOVING) & straight
    forward = _sustained(nodes, onwards, kinematics.advance, STRIDE_LENGTH)
    if not forward.any():
        forward = _sustained(nodes, onwards, kinematics.advance, STRIDE_LENGTH / 2)
    forward = np.where(nodes.cyclic, onwards & cycling, forward & _repeating(nodes, kinematics.contacts))
    stature = kinematics.stature / _standing(kinematics, still, forward)
    upright = (stature > UPRIGHT) & (stature < REARING)
    nearly_upright = (stature > LEANING) & (stature < REARING)
    even = ~_hopping(nodes, kinematics.contacts)
    # A clip in which no plant was found says nothing about flight.
    footed = _clip_means(nodes, np.any(kinematics.contacts, axis=1))[nodes.clip] > 0
    airborne = nodes.averaged(~np.any(kinematics.contacts, axis=1), STRIDE) * footed

    labels = _node_labels(nodes, speed, airborne, forward & nearly_upright, upright, even)
    called_idle = np.array([hint.gait == IDLE and hint.extras < 1 for hint in hints])[nodes.clip]
    stands = upright | (nodes.cyclic & (called_idle | nearly_upright))
    resting = still & stands & (airborne <= FLIGHT)
    resting &= np.abs(nodes.averaged(kinematics.turn, STRIDE)) * nodes.rate < PIVOTING
    labels[_sustained(nodes, resting, np.full(len(nodes), 1 / nodes.rate), SHORTEST_REST)] = IDLE
    whole = _whole_clips(nodes, speed, cycling, hints)
    mean_forward, mean_stature = _clip_means(nodes, forward), _clip_means(nodes, stature)
    of_clips = _clip_labels(nodes, kinematics, whole, hints, mean_forward, mean_stature, airborne, even)
    labels = np.where(whole[nodes.clip], of_clips[nodes.clip], labels)

    between = upright & even & ((speed < SPEED_STEP * slowness * MOVING) | straight) & ~whole[nodes.clip]
    jumping = kinematics.leaping & (nodes.averaged(forward, STRIDE) > 0.5)
    other = _named_as_no_gait(nodes, hints)
    for gaits in ((IDLE,), (WALK, RUN)):
        own = np.isin(labels, gaits)
        if (own & ~other).any():  # a library with nothing better keeps what it has
            labels[own & other] = ""
    ordinary = (between & ~other) | (jumping & ~(other & nodes.cyclic)) | (labels != "")
    return Gaits(labels, ordinary, hints, slowness)


def _named_as_no_gait(nodes: Nodes, hints: list[NameHint]) -> Flags:
    """(nodes,): in a short clip whose name says that it does something else, such as a jump."""
    named = []
    for hint, clip in zip(hints, nodes.clips, strict=True):
        holds_both = not clip.cyclic and hint.gait in (WALK, RUN)  # as a capture named "Walk to Leap" does
        named.append(hint.is_other and not holds_both and clip.seconds < LONGEST_ACT)
    return np.array(named)[nodes.clip]


def _clip_means(nodes: Nodes, values: Floats | Flags) -> Floats:
    return np.bincount(nodes.clip, values) / nodes.counts


def _repeating(nodes: Nodes, contacts: Flags) -> Flags:
    """(nodes,): in a clip in which the feet land more than once, as they do not in a fall or a lunge."""
    landings = np.append(False, np.any(contacts[1:] & ~contacts[:-1], axis=1)) & (nodes.tick > 0)
    has_plants = np.bincount(nodes.clip, np.any(contacts, axis=1)) > 0
    return ((np.bincount(nodes.clip, landings) > 1) | ~has_plants)[nodes.clip]


def _standing(kinematics: Kinematics, still: Flags, forward: Flags) -> float:
    """The stature of the walks, unless all of them are far lower than the body stands or runs."""
    stature, speed = kinematics.stature, kinematics.speed
    stepping = forward & (speed < ALWAYS_RUN)
    racing = forward & (speed > JOG) & np.any(kinematics.contacts, axis=1)
    resting = np.percentile(stature[still], STANDING_PERCENTILE) if still.any() else 0.0
    walking = np.percentile(stature[stepping], WALKING_PERCENTILE) if stepping.any() else 0.0
    running = np.median(stature[racing]) if racing.any() else 0.0
    slow = walking if walking > LEANING * resting else resting
    return float(running if running > REARING * slow else slow) or max(float(np.median(stature)), 1e-9)


def _node_labels(
    nodes: Nodes, speed: Floats, airborne: Floats, forward: Flags, upright: Flags, even: Flags
) -> Labels:
    """(nodes,): walk, run or "", by each node's own speed and flight."""
    flying = airborne > FLIGHT
    # Where a long run's flight wavers about the limit, it is one run still.
    flying |= _sustained(nodes, (airborne > FLIGHT / 2) & (speed > SPEED_STEP * JOG), 1.0 * flying, 0)
    strolling = forward & upright & (speed < JOG) & ~flying
    stroll = np.median(speed[strolling]) if strolling.any() else np.inf
    running = forward & ((speed > np.clip(2 * stroll, BRISK, ALWAYS_RUN)) | (flying & (speed > JOG)))
    walking = forward & ~running & upright & (speed < max(JOG, SPEED_STEP * stroll))
    labels = np.full(len(nodes), "", object)
    # Walks that slide, which hides their plants, count when there is nothing better. So do hops.
    labels[_best_of(walking & even & ~flying, walking)] = WALK
    labels[_best_of(running & even, running)] = RUN
    return labels


def _best_of(strict: Flags, loose: Flags) -> Flags:
    return strict if strict.sum() > ENOUGH * loose.sum() else loose


def _whole_clips(nodes: Nodes, speed: Floats, cycling: Flags, hints: list[NameHint]) -> Flags:
    """(clips,): the travelling cycles, and the clips that name a gait and keep one pace."""
    speeds = np.split(speed, nodes.first[1:])
    steady = np.array(
        [np.percentile(own, SLOW_PERCENTILE) > STEADY * own.max() > STILL / 4 for own in speeds]
    )
    named = np.array([hint.gait in (WALK, RUN) and not hint.is_other for hint in hints])
    cycles = cycling[nodes.first]
    return (steady & (cycles | named)) | (cycles & named)


def _clip_labels(
    nodes: Nodes,
    kinematics: Kinematics,
    whole: Flags,
    hints: list[NameHint],
    forward: Floats,
    stature: Floats,
    airborne: Floats,
    even: Flags,
) -> Labels:
    """(clips,), for the `whole` ones. `forward` and `stature` are means over each clip."""
    votes = {WALK: -1, RUN: 1}
    named = np.array([0 if hint.is_other else votes.get(hint.gait, 0) for hint in hints])
    lowest = np.where(named, NAMED_UPRIGHT, LEANING)
    # A crab's walk goes sideways, but "Walk_Backwards" is not the walk.
    is_plain = np.array([hint.extras < 1 for hint in hints])
    gaits = whole & ((forward > 0.5) | is_plain) & (stature > lowest) & (stature < REARING)
    labels = np.full(len(hints), "", object)
    if not gaits.any():
        return labels
    bound = np.array([np.ptp(own) for own in np.split(kinematics.height, nodes.first[1:])])
    plain = gaits & ((named != 0) | ((_clip_means(nodes, even) > 0.5) & (bound < BOUND)))
    gaits = plain if plain.any() else gaits
    speed = np.maximum(_clip_means(nodes, kinematics.speed), 1e-9)
    usual = gaits & ~np.array([hint.is_other for hint in hints])
    slowest, quickest = np.percentile(speed[usual if usual.any() else gaits], [0, 100])
    between, vote = BRISK, LONE_SPEED_VOTE
    if quickest > TWO_SPEEDS * slowest:
        between, vote = (slowest * quickest) ** 0.5, SPEED_VOTE
    quickness = np.clip(np.log(speed / between) / np.log(SPEED_STEP), -MOST_EVIDENCE, MOST_EVIDENCE)
    evidence = vote * quickness + NAME_VOTE * named
    evidence += FLIGHT_VOTE * np.clip(_clip_means(nodes, airborne) / FLIGHT - 1, -1, 1)
    labels[gaits & (evidence > 0)] = RUN
    walks = gaits & (evidence <= 0)
    upright = walks & ((named != 0) | (stature > UPRIGHT))
    labels[upright if upright.any() else walks] = WALK
    return labels


def four_legged_runs(nodes: Nodes, running: Flags) -> dict[str, Flags]:
    """The `running` nodes that trot, with left and right feet in turn, and those that gallop."""
    feet = nodes.each(lambda clip, rows: clip.sample(clip.feet, rows))[..., 0]
    if feet.shape[1] != 4 or not running.any():
        return {}
    swings = (feet - nodes.averaged(feet, STRIDE))[:, np.argsort(feet[running].mean(axis=0))]
    together = nodes.averaged(swings[:, 0] * swings[:, 1] + swings[:, 2] * swings[:, 3], STRIDE)
    spread = nodes.averaged((swings**2).sum(axis=1) / 2, STRIDE)
    for values in (together, spread):
        values[nodes.cyclic] = _clip_means(nodes, values)[nodes.clip[nodes.cyclic]]
    gallops = together > GALLOPING * spread
    return {TROT: running & ~gallops, GALLOP: running & gallops}


def _sustained(nodes: Nodes, flags: Flags, amounts: Floats, least: float) -> Flags:
    """The flags in stretches whose `amounts` exceed `least`, or a quarter of it if they fill their clip."""
    flags = flags.copy()
    for own, amount in zip(np.split(flags, nodes.first[1:]), np.split(amounts, nodes.first[1:]), strict=True):
        for start, stop in runs(own):
            own[start:stop] = amount[start:stop].sum() > (least / 4 if stop - start == len(own) else least)
    return flags


def _hopping(nodes: Nodes, contacts: Flags) -> Flags:
    """Where one of two feet lands twice with only a flight between, as in a hop or a skip."""
    hopping = np.zeros(len(nodes), bool)
    if contacts.shape[1] != 2:
        return hopping
    landings, feet = np.nonzero(contacts[1:] & ~contacts[:-1])
    again = (feet[1:] == feet[:-1]) & (nodes.clip[landings[:-1]] == nodes.clip[landings[1:] + 1])
    for first, second in zip(landings[:-1][again] + 1, landings[1:][again] + 1, strict=True):
        if second - first < STRIDE * nodes.rate and not np.any(contacts[first:second], axis=1).all():
            hopping[first : second + (second - first) // 2] = True
    return hopping & (nodes.averaged(hopping, STRIDE) > HOPPING)
