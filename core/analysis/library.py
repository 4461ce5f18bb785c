"""All a character's clips, analysed together. The graph and transfer read the same answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from .acts.postures import UprightPose, upright_pose
from .behaviours import Behaviours, Tag, read_behaviours
from .kinematics import Kinematics, read_kinematics
from .nodes import Nodes, sample_nodes


@dataclass(frozen=True, eq=False)
class Analysis:
    body: Body
    clips: tuple[Clip, ...]  # as they were read; those of `nodes` are made cyclic where they can be
    nodes: Nodes
    kinematics: Kinematics
    behaviours: Behaviours

    @cached_property
    def upright(self) -> UprightPose:
        return upright_pose(self.body, self.nodes, self.behaviours.gait)


def analyse(
    body: Body, clips: Sequence[Clip], tags: Sequence[Tag] = (), nodes: Nodes | None = None
) -> Steps[Analysis]:
    """`nodes` may be those of an earlier analysis of these clips, since no label changes them."""
    nodes = nodes or (yield from sample_nodes(body, clips))
    yield Progress("Telling the gaits", 0)
    kinematics = read_kinematics(body, nodes)
    yield Progress("Telling the gaits", 0.5)
    return Analysis(body, tuple(clips), nodes, kinematics, read_behaviours(body, nodes, kinematics, tags))
