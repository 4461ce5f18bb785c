"""The graph's nodes: every clip of a library, sampled at one rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import Flags, Floats, Ints, Numbers
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.transitions import LONGEST, SEARCH_RATE, SHORTEST, motion_features
from ..steps import Progress, Steps
from .loops import as_cycle

MOST_NODES = 26_000  # comparing them takes time with the square of this
RATES = (SEARCH_RATE, 20.0, 15.0, 12.0, 10.0, 7.5, 5.0)


@dataclass(frozen=True, eq=False)
class Nodes:
    """A clip's nodes are consecutive. A *tick* is the time from one to the next."""

    clips: tuple[Clip, ...]
    rate: float  # ticks per second
    counts: Ints  # (clips,)
    spacing: Floats  # (clips,): rows per tick
    features: Floats  # (nodes, values), around the first clip's mean, so that later clips change none

    def __len__(self) -> int:
        return len(self.features)

    @property
    def lengths(self) -> tuple[int, int]:
        """The shortest and the longest segment of a transition, in ticks."""
        return max(1, round(SHORTEST * self.rate)), max(2, round(LONGEST * self.rate))

    @cached_property
    def first(self) -> Ints:
        """(clips,): each clip's first node."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def clip(self) -> Ints:
        """(nodes,): index into `clips`."""
        return np.repeat(np.arange(len(self.clips)), self.counts)

    @cached_property
    def tick(self) -> Ints:
        """(nodes,): counted from the start of the node's clip."""
        return np.arange(len(self)) - self.first[self.clip]

    @cached_property
    def row(self) -> Floats:
        return self.tick * self.spacing[self.clip]

    @cached_property
    def cyclic(self) -> Flags:
        return np.array([clip.cyclic for clip in self.clips])[self.clip]

    def in_clips(self, clips: Ints) -> Ints:
        """The nodes of these clips, clip after clip."""
        return np.concatenate([self.first[clip] + np.arange(self.counts[clip]) for clip in clips])

    def of_clips(self, clips: Ints) -> "Nodes":
        """A library of only these, in this order."""
        chosen, features = tuple(self.clips[clip] for clip in clips), self.features[self.in_clips(clips)]
        return Nodes(chosen, self.rate, self.counts[clips], self.spacing[clips], features)

    def later(self, nodes: Ints | int, ticks: Ints | int) -> Ints:
        """The nodes so many ticks on, or back; -1 beyond the ends of a clip that does not wrap."""
        clip = self.clip[nodes]
        count, tick = self.counts[clip], self.tick[nodes] + ticks
        inside = self.cyclic[nodes] | ((tick >= 0) & (tick < count))
        return np.where(inside, self.first[clip] + tick % count, -1)

    def apart(self, a: Ints, b: Ints) -> Floats:
        """Ticks between nodes of one clip, the short way round; infinite between clips."""
        gap = np.abs(a - b)
        gap = np.where(self.cyclic[a], np.minimum(gap, self.counts[self.clip[a]] - gap), gap)
        return np.where(self.clip[a] == self.clip[b], gap, np.inf)

    def each(self, read: Callable[[Clip, Floats], Floats]) -> Floats:
        """(nodes, ...): `read(clip, rows)` for all clips."""
        rows = np.split(self.row, self.first[1:])
        return np.concatenate([read(clip, own) for clip, own in zip(self.clips, rows, strict=True)])

    def averaged(self, values: Numbers, seconds: float) -> Floats:
        """The mean of (nodes, ...) `values` over about so many seconds around each node."""
        width = 2 * round(seconds * self.rate / 2) + 1
        parts = zip(self.clips, np.split(values.astype(np.float32), self.first[1:]), strict=True)
        return np.concatenate(
            [
                uniform_filter1d(own, width, axis=0, mode="wrap" if clip.cyclic else "reflect")
                for clip, own in parts
            ]
        )


def node_rate(clips: Sequence[Clip]) -> float:
    """The clips' own rate, unless that is higher than transitions need or gives too many nodes."""
    seconds = sum(clip.seconds for clip in clips)
    affordable = next((rate for rate in RATES if rate * seconds <= MOST_NODES), RATES[-1])
    return min(affordable, max(RATES[-1], *(clip.fps for clip in clips)))


def sample_nodes(body: Body, clips: Sequence[Clip]) -> Steps[Nodes]:
    rate, ready, spacing, features = node_rate(clips), [], [], []
    for index, given in enumerate(clips):
        yield Progress("Describing the poses", index / len(clips))
        clip = as_cycle(body, given)
        ticks = clip.seconds * rate
        count = max(1, round(ticks)) if clip.cyclic else int(ticks + 1e-3) + 1
        ready.append(clip)
        spacing.append(clip.last / count if clip.cyclic else clip.fps / rate)
        features.append(clip.sample(motion_features(body, clip), np.arange(count) * spacing[-1]))
    joined = np.concatenate(features)
    counts = np.array([len(own) for own in features])
    return Nodes(
        tuple(ready), rate, counts, np.array(spacing), (joined - features[0].mean(axis=0)).astype(np.float32)
    )
