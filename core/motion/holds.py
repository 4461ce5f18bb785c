"""A hand or a foot held on a target over a range of frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..maths.signals import fade

REACHING = 0.1  # seconds; the reach builds up over about four times this


@dataclass(frozen=True, eq=False)
class Hold:
    foot: int | None  # None for a part that is on no leg
    part: int  # the body's own number for the point that is held
    start: int  # the plan's frame
    targets: Floats  # (frames, 3) in the world, or in the space of the `carrier`
    carrier: int | None = None  # the part of the same body that the target hangs from

    @property
    def frames(self) -> slice:
        return slice(self.start, self.start + len(self.targets))


def held_frames(holds: Sequence[Hold], count: int) -> Flags:
    held = np.zeros(count, bool)
    for hold in holds:
        held[hold.frames] = True
    return held


def pull(holds: Sequence[Hold], places: Sequence[Floats], still: Flags, fps: float) -> Floats:
    """(frames, 3): the move that takes one limb to its targets, and fades out around them.

    `places` gives, for each hold, where its point is on every frame. It is zero on other `still` frames.
    """
    offsets = np.zeros((len(still), 3))
    for hold, place in zip(holds, places, strict=True):
        offsets[hold.frames] = hold.targets - place[hold.frames]
    return fade(offsets, still | held_frames(holds, len(still)), REACHING * fps)
