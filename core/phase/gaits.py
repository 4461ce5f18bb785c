"""Idle, walk or run on every row, from the graph's behaviours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..clip import Clip
from ..graph.behaviours import Tag, plain_label, read_behaviours
from ..graph.gaits import GAITS, MOVING
from ..graph.motion import read_motion
from ..graph.nodes import sample_nodes
from ..steps import Progress, Steps

IDLE, WALK, RUN, OTHER = range(4)  # OTHER is what must not turn up unasked, such as sitting or crawling
NAMES = (*GAITS, "other")
BARELY = 1.5  # oddness for each factor of e by which a run is slower than the usual one


class Gaits(NamedTuple):
    gait: Ints  # (rows,)
    oddness: Floats  # (rows,): the pose distance from the plainest way to stand, walk or run


def read_gaits(body: Body, clips: Sequence[Clip], tags: Sequence[Tag]) -> Steps[dict[Clip, Gaits]]:
    nodes = yield from sample_nodes(body, clips)
    yield Progress("Telling the gaits", 0)
    motion = read_motion(body, nodes)
    yield Progress("Telling the gaits", 0.5)
    behaviours = read_behaviours(nodes, motion, tags)
    # The graph names only plain cases. Starts, stops and sharp turns belong with the gait of their speed.
    gait = np.where(behaviours.ordinary, np.where(motion.speed > MOVING, WALK, IDLE), OTHER)
    if GAITS[RUN] in behaviours.named:
        slowest = np.percentile(motion.speed[behaviours.named[GAITS[RUN]].members], 3)
        own_names = [tag.clip for tag in tags if plain_label(tag.label) not in GAITS]
        free = np.array([clip.name not in own_names for clip in clips])[nodes.clip]
        gait[(motion.speed > slowest) & free] = RUN
    oddness = []
    for number, name in enumerate(GAITS):
        if name in behaviours.named:
            gait[behaviours.named[name].members] = number
            oddness.append(behaviours.named[name].oddness)
    least = np.min(oddness, axis=0) if oddness else np.zeros(len(nodes))
    if (running := gait == RUN).any():  # a run that is barely one looks like a quick walk
        speed = np.maximum(motion.speed[running], MOVING)
        least[running] += BARELY * np.maximum(np.log(np.median(speed) / speed), 0)
    gaits = {}
    for clip, first, count, spacing in zip(clips, nodes.first, nodes.counts, nodes.spacing, strict=True):
        own = first + np.minimum(np.rint(np.arange(clip.last + 1) / spacing).astype(int), count - 1)
        gaits[clip] = Gaits(gait[own], least[own])
    return gaits
