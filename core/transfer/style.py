"""The analysis's gait on every row of a clip, and how far its style is from the plain one."""

from typing import NamedTuple

import numpy as np

from ..analysis.gaits import GAITS, Gait
from ..analysis.kinematics import STRIDE
from ..analysis.library import Analysis
from ..arrays import Floats, Ints
from ..maths.rotations import norm
from ..motion.clip import Clip
from .sampling import nearest

ODD_STAND = 0.06  # body sizes of style distance, for each factor of e in a stand's `Behaviour.oddness`
FARTHEST_STYLE = 0.6  # body sizes. Without a limit the target would never lie down, even with the source


class ClipStyle(NamedTuple):
    gait: Ints  # (rows,)
    distance: Floats  # (rows,): of the mean pose over a stride from the plain one, in body sizes


def read_styles(analysis: Analysis) -> dict[Clip, ClipStyle]:
    nodes, distance, styles = analysis.nodes, _style_distance(analysis), {}
    for index, clip in enumerate(analysis.clips):
        ticks = nearest(np.arange(clip.last + 1) / nodes.spacing[index], nodes.counts[index])
        own = nodes.first[index] + ticks
        styles[clip] = ClipStyle(analysis.behaviours.gait[own], distance[own])
    return styles


def _style_distance(analysis: Analysis) -> Floats:
    """(nodes,). The plain pose is the median one of the walks, or else of the next gait that there is."""
    nodes, behaviours, gait = analysis.nodes, analysis.behaviours, analysis.behaviours.gait
    features = nodes.each(lambda clip, rows: clip.sample(analysis.body.features(clip), rows))
    mean_pose = nodes.averaged(features, STRIDE)
    plain = next(each for each in (Gait.WALK, Gait.RUN, Gait.IDLE, Gait.OTHER) if each in gait)
    distance = norm(mean_pose - np.median(mean_pose[gait == plain], axis=0))
    # Stands are judged by their oddness too. The commonest may not be plain: in a game, most hold a weapon.
    if idle := behaviours.named.get(GAITS[Gait.IDLE]):
        standing = gait == Gait.IDLE
        distance[standing] += ODD_STAND * np.log(np.maximum(idle.oddness[standing], 1))
    distance[behaviours.labelled & (gait != Gait.OTHER)] = 0
    return np.minimum(distance, FARTHEST_STYLE)
