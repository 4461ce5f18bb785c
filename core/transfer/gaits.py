"""The analysis's gait on every row of a clip, and how plainly it is done."""

from typing import NamedTuple

import numpy as np

from ..analysis.behaviours import Behaviours
from ..analysis.gaits import GAITS, MOVING, Gait
from ..analysis.kinematics import STRIDE
from ..analysis.library import Analysis
from ..analysis.nodes import Nodes
from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import runs
from ..motion.body import Body
from ..motion.clip import Clip

IDLE, WALK, RUN, OTHER = Gait
NAMES = (*GAITS, "other")
BARELY = 0.8  # oddness for each factor of e by which a run is slower than the usual one
PAUSE, REST = 0.25, 3.0  # the oddness of an instant's standing, and the seconds from which there is none
UNUSUAL = 0.06  # oddness for each factor of e in that of the graph's behaviours
ODDEST = 0.6


class Gaits(NamedTuple):
    gait: Ints  # (rows,)
    oddness: Floats  # (rows,): like a pose distance, from the plain way to stand, walk or run


def read_gaits(analysis: Analysis) -> dict[Clip, Gaits]:
    nodes, behaviours = analysis.nodes, analysis.behaviours
    gait, gaits = behaviours.gait, {}
    oddness = _oddness(analysis.body, nodes, gait, analysis.kinematics.speed, behaviours)
    oddness[behaviours.labelled & (gait != OTHER)] = 0
    for clip, first, count, spacing in zip(
        analysis.clips, nodes.first, nodes.counts, nodes.spacing, strict=True
    ):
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
