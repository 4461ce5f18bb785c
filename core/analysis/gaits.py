"""Telling idle, walk and run from a node's own speed, contacts and stature."""

from collections import Counter
from enum import IntEnum

import numpy as np

from ..arrays import Flags, Floats
from ..maths.signals import runs
from .kinematics import STRIDE, Kinematics
from .nodes import ONE_CYCLE, Nodes

IDLE, WALK, RUN = GAITS = ("idle", "walk", "run")
# Speeds are in body sizes per second.
STILL, MOVING = 0.15, 0.3
STROLL, JOG, ALWAYS_RUN = 1.25, 1.9, 3.4
ASKEW = 0.5  # sideways speed over forward speed
FLIGHT = 0.17  # the share of a stride with no foot down, from which it is no walk
UPRIGHT, LEANING, REARING = 0.88, 0.8, 1.3  # shares of the standing stature
STRIDE_LENGTH = 1.4  # body sizes; less is a lunge or a stumble, unless no clip goes so far
SHORTEST_REST = 0.5  # seconds; less is a change of direction
PIVOTING = 0.4  # radians per second


class Gait(IntEnum):
    """The first three are in the order of `GAITS`."""

    IDLE = 0
    WALK = 1
    RUN = 2
    OTHER = 3  # what must not turn up unasked, such as sitting or crawling


def detect_gaits(nodes: Nodes, motion: Kinematics) -> tuple[Floats, Flags]:
    """(nodes,) labels, empty for any other motion, and which nodes are ordinary."""
    speed, (ahead, aside) = motion.speed, motion.velocity.T
    still = speed < STILL
    onwards = (ahead > MOVING) & (np.abs(aside) < ASKEW * ahead)
    forward = _sustained(nodes, onwards, motion.advance, STRIDE_LENGTH)
    forward = forward if forward.any() else _sustained(nodes, onwards, motion.advance, STRIDE_LENGTH / 2)
    racing = forward & (speed > JOG) & motion.contacts.any(axis=1)
    stature = motion.stature / _standing(motion.stature, still, forward & (speed < ALWAYS_RUN), racing)
    upright = (stature > UPRIGHT) & (stature < REARING)
    # A clip in which no plant was found says nothing about flight.
    footed = np.bincount(nodes.clip, motion.contacts.any(axis=1))[nodes.clip] > 0
    airborne = nodes.averaged(motion.contacts.sum(axis=1) == 0, STRIDE) * footed
    flying = airborne > FLIGHT
    one_stride = np.array([clip.cyclic and clip.seconds < ONE_CYCLE for clip in nodes.clips])
    # Where a long run's flight wavers about the limit, it is one run still.
    wavering = (airborne > FLIGHT / 2) & (speed > 1.5 * JOG) & ~one_stride[nodes.clip]
    flying |= _sustained(nodes, wavering, 1.0 * flying, 0)
    strolling = forward & upright & (speed < JOG) & ~flying
    stroll = np.median(speed[strolling]) if strolling.any() else np.inf
    brisk = max(1.2 * JOG, 2 * stroll)
    running = forward & ((speed > min(brisk, ALWAYS_RUN)) | (flying & (speed > JOG)))
    walking = forward & ~running & upright & (speed < max(JOG, 1.5 * stroll))
    even = ~_hopping(nodes, motion.contacts)
    running &= (stature > LEANING) & (stature < REARING)
    # Keyed walks often slide, which hides their plants; they count when there is nothing better.
    labels = np.full(len(nodes), "", object)
    labels[_best_of(walking & even & ~flying, walking)] = WALK
    labels[_best_of(running & even, running)] = RUN
    resting = (
        still & upright & ~flying & (np.abs(nodes.averaged(motion.turn, STRIDE)) * nodes.rate < PIVOTING)
    )
    labels[_sustained(nodes, resting, np.full(len(nodes), 1 / nodes.rate), SHORTEST_REST)] = IDLE
    for short, own in zip(one_stride, np.split(labels, nodes.first[1:]), strict=True):
        if short:  # one stride has one gait
            own[:] = Counter(own).most_common(1)[0][0]
    between = upright & even & ((speed < 1.5 * MOVING) | (np.abs(aside) < ASKEW * ahead))
    jumping = motion.leaping & (nodes.averaged(forward, STRIDE) > 0.5)
    return labels, between | jumping | (labels != "")


def _standing(stature: Floats, still: Flags, stepping: Flags, racing: Flags) -> float:
    """The stature of the walks, unless all of them are far lower than the body stands or runs."""
    resting = np.percentile(stature[still], 75) if still.any() else 0.0
    walking = np.percentile(stature[stepping], 60) if stepping.any() else 0.0
    running = np.median(stature[racing]) if racing.any() else 0.0
    slow = walking if walking > LEANING * resting else resting
    return float(running if running > REARING * slow else slow) or max(float(np.median(stature)), 1e-9)


def _best_of(strict: Flags, loose: Flags) -> Flags:
    return strict if strict.sum() > 0.3 * loose.sum() else loose


def _sustained(nodes: Nodes, flags: Flags, amounts: Floats, least: float) -> Flags:
    """Only the runs whose `amounts` add up to `least`. One that fills its clip may be a short cycle."""
    flags = flags.copy()
    for first, count in zip(nodes.first, nodes.counts, strict=True):
        own = flags[first : first + count]
        for start, stop in runs(own):
            own[start:stop] = amounts[first + start : first + stop].sum() > least / (
                4 if stop - start == count else 1
            )
    return flags


def _hopping(nodes: Nodes, contacts: Flags) -> Flags:
    """Where a foot lands twice with a flight and no other foot's landing between, as in a hop or a skip."""
    hopping = np.zeros(len(nodes), bool)
    landings, feet = np.nonzero(contacts[1:] & ~contacts[:-1])
    again = (feet[1:] == feet[:-1]) & (nodes.clip[landings[:-1]] == nodes.clip[landings[1:] + 1])
    for first, second in zip(landings[:-1][again] + 1, landings[1:][again] + 1, strict=True):
        if second - first < STRIDE * nodes.rate and not contacts[first:second].any(axis=1).all():
            hopping[first : second + (second - first) // 2] |= contacts.shape[1] == 2
    return hopping & (nodes.averaged(hopping, STRIDE) > 0.3)
