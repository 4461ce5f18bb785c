"""Cues that a result does not meet, by name and by place."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import RestrideError

if TYPE_CHECKING:  # the sidebar needs this module before SciPy is loaded
    from ..maths.polyline import Path


class UnmetCue(NamedTuple):
    kind: str  # GAIT, SPEED, MARKER, FACING, STEP, NO_STEP, LOCK, OBSTACLE or CHARACTER
    message: str
    share: float = -1.0  # of the curve, as the cue was given; below zero for one that is not on the curve
    place: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in the world


def placed(cues: Iterable[UnmetCue], curve: "Path | None") -> tuple[UnmetCue, ...]:
    """The cues without repeats. Each that has a share is given its place on the curve."""
    return tuple(
        cue._replace(place=tuple(curve.at(np.array([cue.share * curve.length]))[0].tolist()))
        if curve and cue.share >= 0
        else cue
        for cue in dict.fromkeys(cues)
    )


class UnmetCueError(RestrideError):
    """A refusal that is one cue's doing. There is no result, so the cue has its share but no place."""

    def __init__(self, kind: str, message: str, share: float) -> None:
        super().__init__(message)
        self.cue = UnmetCue(kind, message, share)
