"""Idle, walk or run on every row, from the graph's behaviours, and how plainly it is done."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..clip import Clip
from ..graph.behaviours import Behaviours, Tag, plain_label, read_behaviours
from ..graph.gaits import GAITS, MOVING
from ..graph.motion import STRIDE, read_motion
from ..graph.nodes import Nodes, sample_nodes
from ..rotations import norm
from ..signals import runs
from ..steps import Progress, Steps
from .cycles import as_cycle

IDLE, WALK, RUN, OTHER = range(4)  # OTHER is what must not turn up unasked, such as sitting or crawling
NAMES = (*GAITS, "other")
BARELY = 0.8  # oddness for each factor of e by which a run is slower than the usual one
PAUSE, REST = 0.25, 3.0  # the oddness of an instant's standing, and the seconds from which there is none
UNUSUAL = 0.06  # oddness for each factor of e in that of the graph's behaviours
ODDEST = 0.6


class Gaits(NamedTuple):
    gait: Ints  # (rows,)
    oddness: Floats  # (rows,): like a pose distance, from the plain way to stand, walk or run


def read_gaits(body: Body, clips: Sequence[Clip], tags: Sequence[Tag]) -> Steps[dict[Clip, Gaits]]:
    cycles = []
    for number, clip in enumerate(clips):
        yield Progress("Finding the cycles", number / len(clips))
        cycles.append(as_cycle(body, clip))
    nodes = yield from sample_nodes(body, cycles)
    yield Progress("Telling the gaits", 0)
    motion = read_motion(body, nodes)
    yield Progress("Telling the gaits", 0.3)
    behaviours = read_behaviours(nodes, motion, tags)
    # The graph names only plain cases. Starts, stops and sharp turns belong with the gait of their speed.
    gait = np.where(behaviours.ordinary, np.where(motion.speed > MOVING, WALK, IDLE), OTHER)
    strides = np.zeros(len(nodes), bool)
    for name in {GAITS[WALK], GAITS[RUN]} & behaviours.named.keys():
        strides |= behaviours.named[name].members
    if strides.any():  # in a clip with no strides, moving is a lunge and not a start
        gait[(gait == WALK) & (np.bincount(nodes.clip, strides) == 0)[nodes.clip]] = OTHER
    if GAITS[RUN] in behaviours.named:
        slowest = np.percentile(motion.speed[behaviours.named[GAITS[RUN]].members], 3)
        own_names = [tag.clip for tag in tags if plain_label(tag.label) not in GAITS]
        free = np.array([clip.name not in own_names for clip in clips])[nodes.clip]
        gait[(motion.speed > slowest) & free] = RUN
    for number, name in enumerate(GAITS):
        if name in behaviours.named:
            gait[behaviours.named[name].members] = number
    yield Progress("Telling the gaits", 0.7)
    oddness, gaits = _oddness(body, nodes, gait, motion.speed, behaviours), {}
    vouched = [tag.clip for tag in tags if plain_label(tag.label) in GAITS and tag.frames is None]
    oddness[np.array([clip.name in vouched for clip in clips])[nodes.clip]] = 0
    for clip, first, count, spacing in zip(clips, nodes.first, nodes.counts, nodes.spacing, strict=True):
        own = first + np.minimum(np.rint(np.arange(clip.last + 1) / spacing).astype(int), count - 1)
        gaits[clip] = Gaits(gait[own], oddness[own])
    return gaits


def _oddness(body: Body, nodes: Nodes, gait: Ints, speed: Floats, behaviours: Behaviours) -> Floats:
    """(nodes,). A plain gait holds the body as most of its kind do, and a plain stand as a walk does."""
    carriage = nodes.averaged(nodes.each(lambda clip, rows: clip.sample(body.features(clip), rows)), STRIDE)
    plain = next((gait == each for each in (WALK, RUN, IDLE) if each in gait), gait == OTHER)
    oddness = norm(carriage - np.median(carriage[plain], axis=0))
    standing = gait == IDLE
    oddness[standing] /= 2
    # The commonest stand is no guide: a game's library holds more with a weapon or a torch than without.
    if GAITS[IDLE] in behaviours.named:
        oddness[standing] += UNUSUAL * np.log(np.maximum(behaviours.named[GAITS[IDLE]].oddness[standing], 1))
    if (running := gait == RUN).any():
        # A run that is barely one looks like a quick walk.
        pace = np.maximum(speed[running], MOVING)
        oddness[running] = norm(carriage[running] - np.median(carriage[running], axis=0))
        oddness[running] += BARELY * np.maximum(np.log(np.median(pace) / pace), 0)
    # The moment before a fall or a blow may be as still as any stand.
    for clip, first, count in zip(nodes.clips, nodes.first, nodes.counts, strict=True):
        for start, stop in first + runs(gait[first : first + count] == IDLE):
            if not (clip.cyclic and stop - start == count):
                oddness[start:stop] += PAUSE * max(0, 1 - (stop - start) / nodes.rate / REST)
    return np.minimum(oddness, ODDEST)
