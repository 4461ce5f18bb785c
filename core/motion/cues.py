"""Cues that a result does not meet, by name and by place."""

from typing import NamedTuple

from ..errors import RestrideError


class UnmetCue(NamedTuple):
    kind: str  # GAIT, SPEED, MARKER, FACING, STEP, NO_STEP or LOCK
    message: str
    share: float = -1.0  # of the curve, as the cue was given; below zero for one that is not on the curve
    place: tuple[float, float, float] = (0.0, 0.0, 0.0)  # in the world


class UnmetCueError(RestrideError):
    """A refusal that is one cue's doing. There is no result, so the cue has its share but no place."""

    def __init__(self, kind: str, message: str, share: float) -> None:
        super().__init__(message)
        self.cue = UnmetCue(kind, message, share)
