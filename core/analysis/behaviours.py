"""What each node does, by the user's label or its gait, and how plainly it does it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..maths.rotations import norm
from ..motion.transitions import distances
from .gaits import ALWAYS_RUN, GAITS, IDLE, MOVING, RUN, STILL, STROLL, WALK, Gait, detect_gaits
from .kinematics import STRIDE, Kinematics
from .nodes import Nodes

MOST_COMPARED = 400
SLOWEST_RUN = 3  # the percentile of the runs' speeds above which any motion is a run
ALIKE = 0.006  # a difference of style that means nothing
BOUNDING = 0.12  # a run whose lowest foot is higher than this, on average, leaps as it goes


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


@dataclass(frozen=True, eq=False)
class Behaviours:
    named: dict[str, Behaviour]
    ordinary: Flags  # (nodes,): upright, and going forwards if anywhere; fit to lead from one gait to another
    gait: Ints  # (nodes,): a `Gait`. Starts, stops and sharp turns have that of their speed
    labelled: Flags  # (nodes,): by the user

    def __getitem__(self, name: str) -> Behaviour:
        if name not in self.named:
            found = f"The clips hold {', '.join(self.named)}." if self.named else "No clip has a behaviour."
            raise RestrideError(
                f"No clip has the behaviour '{name}'. {found} Add one that does it, or label one so."
            )
        return self.named[name]


def plain_label(label: str) -> str:
    return label.strip().lower()


def read_behaviours(nodes: Nodes, motion: Kinematics, tags: Sequence[Tag]) -> Behaviours:
    """Later `tags` win over earlier ones."""
    labels, ordinary = detect_gaits(nodes, motion)
    given = np.zeros(len(nodes), bool)
    for tag in tags:
        first, last = tag.frames or (-np.inf, np.inf)
        for index, clip in enumerate(nodes.clips):
            if clip.number == tag.clip:
                frames, margin = clip.frame_at(nodes.row), nodes.spacing[index] * clip.frame_step / 2
                within = (nodes.clip == index) & (frames >= first - margin) & (frames <= last + margin)
                labels[within], given[within] = plain_label(tag.label), True
    # What the user calls by a name of their own must not turn up unasked.
    ordinary = np.where(given, np.isin(labels, GAITS), ordinary)
    mean = nodes.averaged(nodes.features, STRIDE)
    swing = np.sqrt(np.maximum(nodes.averaged(nodes.features**2, STRIDE) - mean**2, 0))
    style, named = np.hstack([mean, swing]), dict[str, Behaviour]()
    headway = norm(nodes.averaged(motion.velocity, 3 * STRIDE))
    like = np.flatnonzero(np.isin(labels, (IDLE, RUN)))
    for name in dict.fromkeys([WALK, IDLE, RUN, *labels[given]]):
        members = labels == name
        if not members.any():
            continue
        examples = _some(np.flatnonzero(members & given if (members & given).any() else members))
        plain = _plainest(name, nodes, motion, style, members, examples, _some(like))
        like = np.array([plain]) if name == WALK else like
        own, near = bool(given[plain]), norm(style[examples] - style[plain])
        alike = examples if own else examples[near <= np.percentile(near, 10 if name == IDLE else 50)]
        pace = float(np.median(motion.speed[alike]))
        oddness = _oddness(nodes, motion, style, alike, pace)
        # A dance sways and an attack lunges, and both come back.
        travels = pace > STILL / 2 if name in GAITS else np.median(headway[alike]) > STILL
        oddness = np.where(given & members, 0, oddness + own)
        named[name] = Behaviour(name, members, oddness, pace if travels and name != IDLE else 0.0)
    return Behaviours(named, ordinary, _gaits(nodes, motion, named, ordinary, given), given)


def _gaits(
    nodes: Nodes, motion: Kinematics, named: dict[str, Behaviour], ordinary: Flags, given: Flags
) -> Ints:
    """(nodes,). A behaviour holds only the plain cases of its gait, and this adds what lies between them."""
    gait = np.where(ordinary, np.where(motion.speed > MOVING, Gait.WALK, Gait.IDLE), Gait.OTHER)
    strides = np.any([named[name].members for name in (WALK, RUN) if name in named], axis=0)
    if strides.any():  # in a clip with no strides, moving is a lunge and not a start
        gait[(gait == Gait.WALK) & (np.bincount(nodes.clip, strides) == 0)[nodes.clip]] = Gait.OTHER
    if RUN in named:
        slowest = np.percentile(motion.speed[named[RUN].members], SLOWEST_RUN)
        gait[(motion.speed > slowest) & ~given] = Gait.RUN
    for number, name in enumerate(GAITS):
        if name in named:
            gait[named[name].members] = number
    return gait


def _oddness(nodes: Nodes, motion: Kinematics, style: Floats, alike: Ints, pace: float) -> Floats:
    """By the worst single value, which tells a carried box from a mere change of speed."""
    apart = np.abs(style - np.median(style[alike], axis=0)).max(axis=1)
    usual = ALIKE + min(np.median(apart[alike]), ALIKE * (1 + 2 * pace))
    # Bodies lean into turns, starts and stops.
    surge = np.abs(motion.speed[np.maximum(nodes.later(np.arange(len(nodes)), 1), 0)] - motion.speed)
    surge[nodes.later(np.arange(len(nodes)), 1) < 0] = 0
    leaning = 4 * ALIKE * nodes.rate * nodes.averaged(np.abs(motion.turn) + surge, STRIDE)
    oddness = apart / (usual + np.minimum(leaning, 6 * ALIKE) * (pace > STILL))
    # A cycle is meant to be played whole.
    return np.where(
        nodes.cyclic, np.sqrt(np.bincount(nodes.clip, oddness**2) / nodes.counts)[nodes.clip], oddness
    )


def _some(nodes: Ints) -> Ints:
    return nodes[:: len(nodes) // MOST_COMPARED + 1]


def _plainest(
    name: str, nodes: Nodes, motion: Kinematics, style: Floats, members: Flags, examples: Ints, like: Ints
) -> int:
    """The plain way is a common one, fills its clip, and holds the body much as the nodes `like` do.

    A walk with a box is a rare walk, and an idle with a pistol has its arms like no walk's.
    """
    half = style.shape[1] // 2
    # Slow clips have the most frames, so what is common is counted by the distance gone.
    apart = np.average(distances(style[examples], style[examples]), 1, motion.speed[examples] + STILL)
    unusual = apart * (0.2 if name == IDLE else 1)
    unusual += 0.15 * (1 - np.bincount(nodes.clip, members) / nodes.counts)[nodes.clip[examples]]
    if len(like):
        unusual += 0.5 * distances(style[examples, :half], style[like, :half]).mean(axis=1)
    if name == IDLE:
        unusual += norm(style[examples, half:])
    if name == WALK:  # neither a shuffle, nor an amble that is nearly a trot
        unusual += 0.3 * np.maximum(np.abs(motion.speed[examples] - STROLL) - 0.2, 0)
    if name == RUN:  # where a clip holds a jog and a run, the run is meant
        unusual += 0.15 * np.maximum(1.1 * ALWAYS_RUN - motion.speed[examples], 0)
        unusual += 2 * np.maximum(motion.clearance[examples] - BOUNDING, 0)
    return int(examples[unusual.argmin()])
