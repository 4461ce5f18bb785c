"""The analysis's gait on every row of a clip, and how plainly it is done."""

from typing import NamedTuple

import numpy as np

from ..analysis.behaviours import Behaviours
from ..analysis.gaits import GAITS, Gait
from ..analysis.kinematics import STRIDE
from ..analysis.library import Analysis
from ..analysis.nodes import Nodes
from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..motion.body import Body
from ..motion.clip import Clip

IDLE, WALK, RUN, OTHER = Gait
NAMES = (*GAITS, "other")
UNUSUAL = 0.06  # oddness for each factor of e in that of the graph's behaviours
ODDEST = 0.6


class Gaits(NamedTuple):
    gait: Ints  # (rows,)
    oddness: Floats  # (rows,): like a pose distance, from the plain way to stand, walk or run


def read_gaits(analysis: Analysis) -> dict[Clip, Gaits]:
    nodes, behaviours = analysis.nodes, analysis.behaviours
    gait, gaits = behaviours.gait, {}
    oddness = _oddness(analysis.body, nodes, gait, behaviours)
    oddness[behaviours.labelled & (gait != OTHER)] = 0
    for clip, first, count, spacing in zip(
        analysis.clips, nodes.first, nodes.counts, nodes.spacing, strict=True
    ):
        own = first + np.minimum(np.rint(np.arange(clip.last + 1) / spacing).astype(int), count - 1)
        gaits[clip] = Gaits(gait[own], oddness[own])
    return gaits


def _oddness(body: Body, nodes: Nodes, gait: Ints, behaviours: Behaviours) -> Floats:
    """(nodes,). A plain gait holds the body as most of its kind do, and a plain stand as a walk does."""
    carriage = nodes.averaged(nodes.each(lambda clip, rows: clip.sample(body.features(clip), rows)), STRIDE)
    plain = next((gait == each for each in (WALK, RUN, IDLE) if each in gait), gait == OTHER)
    oddness = norm(carriage - np.median(carriage[plain], axis=0))
    standing = gait == IDLE
    # The commonest stand is no guide: a game's library holds more with a weapon or a torch than without.
    if GAITS[IDLE] in behaviours.named:
        oddness[standing] += UNUSUAL * np.log(np.maximum(behaviours.named[GAITS[IDLE]].oddness[standing], 1))
    return np.minimum(oddness, ODDEST)
