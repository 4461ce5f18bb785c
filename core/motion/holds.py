"""A hand or a foot held on a target over a range of frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from ..arrays import Flags, Floats
from ..maths.signals import fade
from .clip import Track

if TYPE_CHECKING:
    from .plan import Plan

REACHING = 0.1  # seconds; the reach builds up over about four times this


@dataclass(frozen=True, eq=False)
class TargetPlaces:
    """Where an object is, over some of a plan's frames. It may hang from the very body that is solved."""

    start: int  # the plan's frame
    places: Floats  # (frames, 3) in the world, or in the space of whichever of the next two is given
    carrier: int | None = None  # the part of the body that it hangs from
    rides: "Callable[[Plan], Track] | None" = None  # gives the track of the object or root that it hangs from

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + len(self.places))

    def ridden(self, plan: "Plan") -> Self:
        """With its places in the world, if it `rides`."""
        if self.rides is None:
            return self
        return replace(self, places=self.rides(plan)[self.frames].to_world(self.places), rides=None)


@dataclass(frozen=True, eq=False)
class Hold:
    foot: int | None  # None for a part that is on no leg
    part: int  # the body's own number for the point that is held
    target: TargetPlaces

    @property
    def start(self) -> int:
        return self.target.start

    @property
    def frames(self) -> slice:
        return self.target.frames


def held_frames(holds: Sequence[Hold], count: int) -> Flags:
    held = np.zeros(count, bool)
    for hold in holds:
        held[hold.frames] = True
    return held


def on_the_sole(points: Floats, sole: Floats) -> Floats:
    """(frames, 3) `points` of a foot, lowered to the bottom of its (frames, points, 3) `sole`."""
    return np.column_stack([points[:, :2], sole[..., 2].min(axis=1)])


def pull(holds: Sequence[Hold], places: Sequence[Floats], still: Flags, fps: float) -> Floats:
    """(frames, 3): the move that takes one limb to its targets, and fades out around them.

    `places` gives, for each hold, where its point is on every frame. It is zero on other `still` frames.
    """
    offsets = np.zeros((len(still), 3))
    for hold, place in zip(holds, places, strict=True):
        offsets[hold.frames] = hold.target.places - place[hold.frames]
    return fade(offsets, still | held_frames(holds, len(still)), REACHING * fps)
