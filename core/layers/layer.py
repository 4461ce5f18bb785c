"""What plays over a plan for a range of its frames: a look at a target, or another clip's upper body."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..maths.signals import smoothstep
from ..motion.holds import TargetPlaces

if TYPE_CHECKING:
    from ..motion.plan import Plan


@dataclass(frozen=True, eq=False)
class LookAt:
    name: str  # the target's
    target: TargetPlaces
    weight: Floats  # (the target's frames,) from 0 to 1


@dataclass(frozen=True, eq=False)
class UpperBody:
    start: int  # the frame of the plan beneath
    plan: "Plan"  # its own
    weight: Floats  # (its own frames,) from 0 to 1

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + len(self.weight))


def faded_range(first: int, last: int, fade: float, count: int) -> Floats:
    """A layer's weight on those of frames `first` to `last` that a plan of `count` frames has.

    It rises and falls within the range, over `fade` frames. There is no fade at the plan's own ends.
    """
    frames = np.arange(max(first, 0), min(last + 1, count))
    fade = max(min(fade, (last - first) / 2), 1)
    rising = frames - first + 1 if first > 0 else np.inf
    falling = last - frames + 1 if last < count - 1 else np.inf
    return smoothstep(np.minimum(rising, falling) / fade * np.ones(len(frames)))
