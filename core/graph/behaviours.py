"""What each node does: idle, walk or run, told from its speed and contacts, or what the user says."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import RestrideError
from ..rotations import norm
from ..signals import runs
from ..transitions import distances
from .motion import STRIDE, Motion
from .nodes import Nodes

IDLE, WALK, RUN = GAITS = ("idle", "walk", "run")
# Speeds are in body sizes per second.
STILL, MOVING = 0.15, 0.3
JOG, ALWAYS_RUN = 1.9, 3.4
ASKEW = 0.5  # sideways speed over forward speed
FLIGHT = 0.17  # the share of a stride with no foot down, from which it is no walk
UPRIGHT, LEANING, REARING = 0.88, 0.8, 1.3  # shares of the standing stature
SHORTEST_TRIP = 0.8  # body sizes; less is a lunge
MOST_COMPARED = 400
ALIKE = 0.006  # a difference of style that means nothing


@dataclass(frozen=True)
class Tag:
    """The user's label for a clip, or for a range of its own frames."""

    clip: str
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

    def __getitem__(self, name: str) -> Behaviour:
        if name not in self.named:
            found = f"The clips hold {', '.join(self.named)}." if self.named else "No clip has a behaviour."
            raise RestrideError(
                f"No clip has the behaviour '{name}'. {found} Add a clip that does it, or give a clip that label."
            )
        return self.named[name]


def plain_label(label: str) -> str:
    return label.strip().lower()


def read_behaviours(nodes: Nodes, motion: Motion, tags: Sequence[Tag]) -> Behaviours:
    """Later `tags` win over earlier ones."""
    labels, ordinary = _detect(nodes, motion)
    given = np.zeros(len(nodes), bool)
    for tag in tags:
        first, last = tag.frames or (-np.inf, np.inf)
        for index, clip in enumerate(nodes.clips):
            if clip.name == tag.clip:
                frames, margin = clip.frame_at(nodes.row), nodes.spacing[index] * clip.frame_step / 2
                within = (nodes.clip == index) & (frames >= first - margin) & (frames <= last + margin)
                labels[within], given[within] = plain_label(tag.label), True
    # What the user calls by a name of their own must not turn up unasked.
    ordinary = np.where(given, np.isin(labels, GAITS), ordinary)
    mean = nodes.averaged(nodes.features, STRIDE)
    swing = np.sqrt(np.maximum(nodes.averaged(nodes.features**2, STRIDE) - mean**2, 0))
    style, named = np.hstack([mean, swing]), dict[str, Behaviour]()
    like = np.flatnonzero(np.isin(labels, (IDLE, RUN)))
    for name in dict.fromkeys([WALK, IDLE, RUN, *labels[given]]):
        members = labels == name
        if not members.any():
            continue
        examples = _some(np.flatnonzero(members & given if (members & given).any() else members))
        plain = _plainest(name, nodes, motion, style, members, examples, _some(like))
        like = np.array([plain]) if name == WALK else like
        own, near = bool(given[plain]), norm(style[examples] - style[plain])
        alike = examples if own else examples[near <= np.median(near)]
        pace = float(np.median(motion.speed[alike]))
        oddness = _oddness(nodes, motion, style, alike, pace)
        travels = name != IDLE and pace > (STILL / 2 if name in GAITS else STILL)
        oddness = np.where(given & members, 0, oddness + own)
        named[name] = Behaviour(name, members, oddness, pace if travels else 0.0)
    return Behaviours(named, ordinary)


def _oddness(nodes: Nodes, motion: Motion, style: Floats, alike: Ints, pace: float) -> Floats:
    """By the worst single value, which tells a carried box from a mere change of speed."""
    apart = np.abs(style - np.median(style[alike], axis=0)).max(axis=1)
    usual = ALIKE + min(np.median(apart[alike]), ALIKE * (1 + 2 * pace))
    # Bodies lean into turns, starts and stops.
    surge = np.abs(motion.speed[np.maximum(nodes.later(np.arange(len(nodes)), 1), 0)] - motion.speed)
    surge[nodes.later(np.arange(len(nodes)), 1) < 0] = 0
    leaning = 4 * ALIKE * nodes.rate * nodes.averaged(np.abs(motion.turn) + surge, STRIDE)
    oddness = apart / (usual + np.minimum(leaning, 6 * ALIKE) * (pace > STILL))
    # A cycle is meant to be played whole.
    return np.where(nodes.cyclic, (np.bincount(nodes.clip, oddness) / nodes.counts)[nodes.clip], oddness)


def _some(nodes: Ints) -> Ints:
    return nodes[:: len(nodes) // MOST_COMPARED + 1]


def _plainest(
    name: str, nodes: Nodes, motion: Motion, style: Floats, members: Flags, examples: Ints, like: Ints
) -> int:
    """The plain way is a common one, fills its clip, and holds the body much as the nodes `like` do.

    A walk with a box is a rare walk, and an idle with a pistol has its arms like no walk's.
    """
    half = style.shape[1] // 2
    unusual = distances(style[examples], style[examples]).mean(axis=1) * (0.2 if name == IDLE else 1)
    unusual += 0.15 * (1 - np.bincount(nodes.clip, members) / nodes.counts)[nodes.clip[examples]]
    if len(like):
        unusual += 0.5 * distances(style[examples, :half], style[like, :half]).mean(axis=1)
    if name == IDLE:
        unusual += norm(style[examples, half:])
    if name == WALK:  # and where it holds a walk and an amble that is nearly a trot, the walk
        unusual += 0.15 * np.maximum(motion.speed[examples] - 0.75 * JOG, 0)
    if name == RUN:  # where a clip holds a jog and a run, the run is meant
        unusual += 0.15 * np.maximum(1.1 * ALWAYS_RUN - motion.speed[examples], 0)
    return int(examples[unusual.argmin()])


def _detect(nodes: Nodes, motion: Motion) -> tuple[Floats, Flags]:
    """(nodes,) labels, empty for any other motion, and which nodes are ordinary."""
    speed, (ahead, aside) = motion.speed, motion.velocity.T
    still = speed < STILL
    forward = _sustained(nodes, motion, (ahead > MOVING) & (np.abs(aside) < ASKEW * ahead))
    stature = motion.stature / _standing(motion.stature, still, forward & (speed < ALWAYS_RUN))
    upright = (stature > UPRIGHT) & (stature < REARING)
    # A clip in which no plant was found says nothing about flight.
    footed = np.bincount(nodes.clip, motion.contacts.any(axis=1))[nodes.clip] > 0
    flying = (nodes.averaged(~motion.contacts.any(axis=1), STRIDE) > FLIGHT) & footed
    strolling = forward & upright & (speed < JOG) & ~flying
    brisk = max(1.2 * JOG, 2 * np.median(speed[strolling])) if strolling.any() else ALWAYS_RUN
    running = forward & ((speed > min(brisk, ALWAYS_RUN)) | (flying & (speed > JOG)))
    walking, even = forward & ~running & upright, ~_hopping(nodes, motion.contacts)
    running &= (stature > LEANING) & (stature < REARING)
    # Keyed walks often slide, which hides their plants; they count when there is nothing better.
    labels = np.full(len(nodes), "", object)
    labels[_best_of(walking & even & ~flying, walking)] = WALK
    labels[_best_of(running & even, running)] = RUN
    labels[still & upright & ~flying & (np.abs(nodes.averaged(motion.turn, STRIDE)) * nodes.rate < 0.4)] = (
        IDLE
    )
    between = upright & even & ((speed < 1.5 * MOVING) | (np.abs(aside) < ASKEW * ahead))
    return labels, between | (labels != "")


def _standing(stature: Floats, still: Flags, stepping: Flags) -> float:
    """The stature of the walks, unless all of them are far lower than the body stands."""
    resting = np.percentile(stature[still], 75) if still.any() else 0.0
    walking = np.percentile(stature[stepping], 60) if stepping.any() else 0.0
    return float(walking if walking > LEANING * resting else resting) or max(float(np.median(stature)), 1e-9)


def _best_of(strict: Flags, loose: Flags) -> Flags:
    return strict if strict.sum() > 0.3 * loose.sum() else loose


def _sustained(nodes: Nodes, motion: Motion, flags: Flags) -> Flags:
    """Without the runs that get nowhere. One that fills its clip may be a single stride."""
    for first, count in zip(nodes.first, nodes.counts, strict=True):
        own = flags[first : first + count]
        for start, stop in runs(own):
            needed = SHORTEST_TRIP / (4 if stop - start == count else 1)
            own[start:stop] = motion.advance[first + start : first + stop].sum() > needed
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
