"""What each node does, by the user's label or its gait, and how plainly it does it.

A node's *style* is the mean and the spread of its pose features over a stride.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..maths.rotations import norm
from ..motion.body import Body
from ..motion.transitions import distances
from .falls import Falls, find_falls
from .gaits import (
    ALWAYS_RUN,
    GAITS,
    IDLE,
    MOVING,
    RUN,
    STILL,
    STROLL,
    WALK,
    Gait,
    Gaits,
    detect_gaits,
    four_legged_runs,
)
from .kinematics import STRIDE, Kinematics
from .names import MOST_EXTRAS
from .nodes import Nodes

MOST_COMPARED = 400
SLOWEST_RUN = 3  # the percentile of the runs' speeds above which any motion is a run
ALIKE = 0.006  # a difference of style that means nothing
LEANING, MOST_LEANING = 4 * ALIKE, 6 * ALIKE  # what is forgiven for each radian a second, and in all
PLAIN_CYCLE = 1.0  # the most oddness that a behaviour's plainest cycle can have
BOUNDING = 0.12  # body sizes: a run whose lowest foot is higher than this, on average, leaps as it goes
PLAIN_IDLES, PLAIN_OTHERS = 10, 50  # the percentiles of a behaviour's nodes that are nearest its plainest
STROLL_RANGE, FULL_RUN = 0.2, 1.1 * ALWAYS_RUN  # body sizes a second
# What counts against being the plain way, beside the distance in style from the behaviour's other nodes.
RARE_IDLE = 0.2  # times that distance, for an idle, which is known by its stillness instead
PART_OF_CLIP, UNLIKE_POSTURE, OFF_STROLL, SLOW_RUN, LEAPING_RUN = 0.15, 0.5, 0.3, 0.15, 2.0
EXTRA_WORD = 5.0  # in the name of a cycle, which outweighs any difference of style
CAPTURE_WORD = 0.005  # of that, in the name of a capture, which says less about each of its frames


@dataclass(frozen=True)
class Tag:
    """The user's label for a clip, or for a range of its own frames."""

    clip: int  # its number, so that its mirror image gets the label too
    label: str
    frames: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Behaviour:
    name: str
    members: Flags  # (nodes,)
    oddness: Floats  # (nodes,): how unlike the plain way of doing it; up to 1 is as good as plain
    pace: float  # the plain way's speed; 0 if it does not travel
    falls: bool = False  # it ends on the floor


@dataclass(frozen=True, eq=False)
class Behaviours:
    named: dict[str, Behaviour]
    ordinary: Flags  # (nodes,): upright, and going forwards if anywhere; fit to lead from one gait to another
    gait: Ints  # (nodes,): a `Gait`. Starts, stops and sharp turns have that of their speed
    labelled: Flags  # (nodes,): by the user
    falls: Falls

    def __getitem__(self, name: str) -> Behaviour:
        if name not in self.named:
            found = f"The clips hold {', '.join(self.named)}." if self.named else "No clip has a behaviour."
            raise RestrideError(
                f"No clip has the behaviour '{name}'. {found} Add one that does it, or label one so."
            )
        return self.named[name]


def plain_label(label: str) -> str:
    return label.strip().lower()


def read_behaviours(body: Body, nodes: Nodes, kinematics: Kinematics, tags: Sequence[Tag]) -> Behaviours:
    """Each behaviour that the clips hold, and each node's gait. Later `tags` win over earlier ones."""
    gaits = detect_gaits(nodes, kinematics, body.size)
    falls = find_falls(body, nodes, gaits.labels != "")
    labels, given = np.where(falls.falling, "", gaits.labels), np.zeros(len(nodes), bool)
    for tag in tags:
        first, last = tag.frames or (-np.inf, np.inf)
        for index, clip in enumerate(nodes.clips):
            if clip.number == tag.clip:
                frames, margin = clip.frame_at(nodes.row), nodes.spacing[index] * clip.frame_step / 2
                within = (nodes.clip == index) & (frames >= first - margin) & (frames <= last + margin)
                labels[within], given[within] = plain_label(tag.label), True
    # What the user calls by a name of their own must not turn up unasked.
    ordinary = np.where(given, np.isin(labels, GAITS), gaits.ordinary & ~falls.falling)
    members = {name: labels == name for name in dict.fromkeys([WALK, IDLE, RUN, *labels[given]])}
    members |= {
        name: own for name, own in four_legged_runs(nodes, members[RUN]).items() if name not in members
    }
    styles, named = _Styles(nodes, kinematics, gaits, given), dict[str, Behaviour]()
    posture = _some(np.flatnonzero(members[IDLE] | members[RUN]))
    for name in (name for name, own in members.items() if own.any()):
        named[name], plainest = styles.behaviour(name, members[name], posture)
        # A fall covers some ground, and cannot go on doing so.
        clips, falling_clips = nodes.clip[members[name]], nodes.clip[falls.falling & members[name]]
        if name not in GAITS and np.isin(clips, falling_clips).all():
            named[name] = replace(named[name], pace=0.0, falls=True)
        if name == WALK:  # it comes first, and shows the others how the body is held
            posture = np.array([plainest])
    gait = np.where(kinematics.speed > gaits.slowness * MOVING, Gait.WALK, Gait.IDLE)
    gait = _node_gaits(nodes, kinematics.speed, np.where(ordinary, gait, Gait.OTHER), named, given)
    return Behaviours(named, ordinary, gait, given, falls)


def _node_gaits(nodes: Nodes, speed: Floats, gait: Ints, named: dict[str, Behaviour], given: Flags) -> Ints:
    """(nodes,): a `Gait`. A behaviour holds only the plain cases of one, and this adds what lies between."""
    strides = np.any([named[name].members for name in (WALK, RUN) if name in named], axis=0)
    if strides.any():  # in a clip with no strides, moving is a lunge and not a start
        gait[(gait == Gait.WALK) & (np.bincount(nodes.clip, strides) == 0)[nodes.clip]] = Gait.OTHER
    if RUN in named:
        slowest = np.percentile(speed[named[RUN].members], SLOWEST_RUN)
        gait[(speed > slowest) & ~given & ~nodes.cyclic] = Gait.RUN
    for number, name in enumerate(GAITS):
        if name in named:
            gait[named[name].members] = number
    return gait


def _some(nodes: Ints) -> Ints:
    return nodes[:: len(nodes) // MOST_COMPARED + 1]


class _Styles:
    def __init__(self, nodes: Nodes, kinematics: Kinematics, gaits: Gaits, given: Flags) -> None:
        self.nodes, self.kinematics, self.gaits, self.given = nodes, kinematics, gaits, given
        self.mean = nodes.averaged(nodes.features, STRIDE)
        self.spread = np.sqrt(np.maximum(nodes.averaged(nodes.features**2, STRIDE) - self.mean**2, 0))
        self.style = np.hstack([self.mean, self.spread])

    def behaviour(self, name: str, members: Flags, posture: Ints) -> tuple[Behaviour, int]:
        """The behaviour, and its plainest node, which holds the body much as the `posture` nodes do."""
        nodes, labelled = self.nodes, members & self.given
        examples = _some(np.flatnonzero(labelled if labelled.any() else members))
        extras = self._extra_words(name) * ~self.given
        unusual = self._unusual(name, members, examples, posture) + EXTRA_WORD * extras[examples]
        plainest = int(examples[unusual.argmin()])
        gaps = norm(self.style[examples] - self.style[plainest])
        alike = gaps <= np.percentile(gaps, PLAIN_IDLES if name == IDLE else PLAIN_OTHERS)
        if nodes.cyclic[plainest] and name != IDLE:  # all of that cycle, and none of another
            alike = np.where(nodes.cyclic[examples], nodes.clip[examples] == nodes.clip[plainest], alike)
        examples = examples if labelled.any() else examples[alike]
        pace, still = float(np.median(self.kinematics.speed[examples])), self.gaits.slowness * STILL
        oddness = self._oddness(examples, pace)
        if nodes.cyclic[plainest]:  # however much its style varies within it, as that of a slow cycle does
            own = nodes.clip == nodes.clip[plainest]
            oddness[own] = np.minimum(oddness[own], PLAIN_CYCLE)
        unlabelled = 1.0 if labelled.any() else 0.0  # beside the user's examples, no other node is plain
        oddness += unlabelled + np.maximum(extras - extras[plainest], 0) * nodes.cyclic
        # A dance sways and an attack lunges, and both come back.
        headway = np.median(norm(nodes.averaged(self.kinematics.velocity, 3 * STRIDE))[examples])
        travels = name != IDLE and (pace > still / 2 if name in GAITS else headway > still)
        return Behaviour(name, members, np.where(labelled, 0, oddness), pace if travels else 0.0), plainest

    def _extra_words(self, name: str) -> Floats:
        """(nodes,): the extra words in each one's clip's name, or zeros if no name is plainly the gait's."""
        gait, nodes = name if name in GAITS else RUN, self.nodes
        of_clips = np.array([hint.extras if hint.gait == gait else MOST_EXTRAS for hint in self.gaits.hints])
        if (of_clips >= MOST_EXTRAS).all():
            return np.zeros(len(nodes))
        return of_clips[nodes.clip] * np.where(nodes.cyclic, 1, CAPTURE_WORD)

    def _unusual(self, name: str, members: Flags, examples: Ints, posture: Ints) -> Floats:
        """(examples,): how far each is from the plain way, which is a common one and fills its clip.

        A walk with a box is a rare walk, and an idle with a pistol has its arms like no walk's.
        """
        nodes, style, speed = self.nodes, self.style[examples], self.kinematics.speed[examples]
        # Slow clips have the most frames, so what is common is counted by the distance gone.
        unusual = np.average(distances(style, style), 1, speed + STILL) * (RARE_IDLE if name == IDLE else 1)
        unusual += PART_OF_CLIP * (1 - np.bincount(nodes.clip, members) / nodes.counts)[nodes.clip[examples]]
        if len(posture):
            unusual += UNLIKE_POSTURE * distances(self.mean[examples], self.mean[posture]).mean(axis=1)
        if name == IDLE:
            unusual += norm(self.spread[examples])
        if name == WALK:  # neither a shuffle, nor an amble that is nearly a trot
            unusual += OFF_STROLL * np.maximum(np.abs(speed - STROLL) - STROLL_RANGE, 0)
        if name == RUN:  # where a clip holds a jog and a run, the run is meant
            unusual += SLOW_RUN * np.maximum(FULL_RUN - speed, 0)
            unusual += LEAPING_RUN * np.maximum(self.kinematics.clearance[examples] - BOUNDING, 0)
        return unusual

    def _oddness(self, examples: Ints, pace: float) -> Floats:
        """(nodes,): how unlike the examples each is, in multiples of their own differences.

        The worst single value counts, which tells a carried box from a mere change of speed.
        """
        nodes, speed = self.nodes, self.kinematics.speed
        apart = np.abs(self.style - np.median(self.style[examples], axis=0)).max(axis=1)
        usual = ALIKE + min(np.median(apart[examples]), ALIKE * (1 + 2 * pace))
        # Bodies lean into turns, starts and stops.
        following = nodes.later(np.arange(len(nodes)), 1)
        surge = np.where(following < 0, 0, np.abs(speed[following] - speed))
        leaning = LEANING * nodes.rate * nodes.averaged(np.abs(self.kinematics.turn) + surge, STRIDE)
        oddness = apart / (usual + np.minimum(leaning, MOST_LEANING) * (pace > STILL))
        # A cycle is meant to be played whole.
        of_clips = np.sqrt(np.bincount(nodes.clip, oddness**2) / nodes.counts)
        return np.where(nodes.cyclic, of_clips[nodes.clip], oddness)
