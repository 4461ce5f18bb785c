"""Going quicker or slower than the clips do: the stride changes first, and the cadence has the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from ..arrays import Floats
from ..maths.signals import rate_of, smooth
from ..motion.course import Course
from ..motion.cues import UnmetCue
from .pivots import Way

STRIDE_SHARE = 0.6  # of a change of speed, as an exponent
SHORTEST_STRIDE, LONGEST_STRIDE = 0.4, 1.15  # times the recorded one
SLOWEST, QUICKEST = 0.05, 10  # times the clips' own speed
OFF_SPEED = 0.08  # of the user's speed: a greater difference is named
EASING = 0.3  # body sizes over which the stride changes


def stride_for(ratio: float) -> float:
    """The stride, against the recorded one, for so many times the recorded speed."""
    return float(np.clip(ratio**STRIDE_SHARE, SHORTEST_STRIDE, LONGEST_STRIDE))


@dataclass(frozen=True)
class Cruise:
    """A *tempo*: the stride and the cadence, against the clips', from a share of the path on."""

    share: float = 0.0
    stride: float = 1.0
    cadence: float = 1.0
    speed: float = 0.0  # in body sizes a second, if the user has asked for it
    pace: float = 0.0  # likewise: that of the clips to choose, if not their gait's usual one

    @classmethod
    def of(cls, share: float, ratio: float, speed: float = 0.0, pace: float = 0.0) -> Self:
        return cls(share, stride_for(ratio), ratio / stride_for(ratio), speed, pace)

    @property
    def is_own(self) -> bool:
        """Whether the clips play as they were recorded."""
        return self.stride == 1 and not (self.speed or self.pace)


def strides_along(tempos: Sequence[Cruise], way: Way, size: float) -> Floats:
    """(points,): the stride along the way's path, against the clips'. The first tempo is for its start."""
    if not tempos:
        return np.ones(len(way.path.points))
    starts = way.distance(np.array([tempo.share for tempo in tempos]))
    own = np.maximum(np.searchsorted(starts, way.path.along, "right") - 1, 0)
    return smooth(np.array([tempo.stride for tempo in tempos])[own], EASING * size / way.path.spacing)


def unmet_speeds(tempos: Sequence[Cruise], way: Way, distance: Floats, course: Course) -> list[UnmetCue]:
    """The speed cues that frames at these distances miss over most of their stretch, as on stairs."""
    cues = [next(same) for _, same in groupby(tempos, lambda tempo: tempo.speed)]
    speeds, unmet = rate_of(distance, course.fps), []
    for cue, following in pairwise([*cues, Cruise(1.0)]):
        start, end = way.distance(np.array([cue.share, following.share]))
        own = np.sort(speeds[(distance > start) & (distance < end)])
        if cue.speed and end - start > course.size and len(own):
            # The median by distance, in which a stop counts for nothing.
            reached = own[np.searchsorted(np.cumsum(np.abs(own)), np.abs(own).sum() / 2)]
            if abs(reached / (wanted := cue.speed * course.size) - 1) > OFF_SPEED:
                message = (
                    f"The speed from {cue.share:.0%} of the curve is {reached:.3g} units a second, and not "
                    f"{wanted:.3g} units a second. A turn, a slope, a stop, a marker or a pin comes first."
                )
                unmet.append(UnmetCue("SPEED", message, cue.share))
    return unmet
