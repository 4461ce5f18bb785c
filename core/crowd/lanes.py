"""A lane: the line that a body takes along a drawn curve, with the curve's own shares marked on it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Floats
from ..graph.search.request import SearchRequest
from ..maths.polyline import Path, floor_distances
from ..maths.rotations import norm
from ..maths.signals import interpolate


@dataclass(frozen=True, eq=False)
class Lane:
    points: Floats  # (samples, 3), closely spaced
    shares: Floats  # (samples,), rising: the share of the drawn curve that each stands for

    @classmethod
    def of(cls, drawn: Path) -> Self:
        return cls(drawn.points, drawn.along / drawn.length)

    @cached_property
    def along(self) -> Floats:
        return floor_distances(self.points)

    @property
    def length(self) -> float:
        return float(self.along[-1])

    def at(self, along: Floats) -> Floats:
        """(distances, 3). Beyond its ends it goes straight on, at the slope that it has there."""
        points = interpolate(along, self.along, self.points)
        before, after = np.minimum(along, 0), np.maximum(along - self.length, 0)
        for beyond, (first, second) in ((before, self.points[:2]), (after, self.points[-2:])):
            points += beyond[:, None] * (second - first) / norm(second[:2] - first[:2])
        return points

    def between(self, start: float, end: float) -> "Lane":
        """The part between two distances, which may lie beyond its ends."""
        if (start, end) == (0, self.length):
            return self
        along = np.linspace(start, end, max(round((end - start) / self.length * len(self.points)), 3))
        beyond = (along - np.clip(along, 0, self.length)) / self.length
        return Lane(self.at(along), np.interp(along, self.along, self.shares) + beyond)

    def reversed(self) -> "Lane":
        return Lane(self.points[::-1], 1 - self.shares[::-1])

    def own_share(self, drawn: float) -> float:
        """The share of the lane's length at which a share of the curve is. The ends stay the ends."""
        return float(np.interp(drawn, self.shares, self.along / self.length)) if 0 < drawn < 1 else drawn

    def drawn_share(self, own: float) -> float:
        """The share of the curve at which a share of the lane's length is."""
        if not 0 < own < 1:
            return own
        return float(np.clip(np.interp(own * self.length, self.along, self.shares), 0, 1))

    def carried(self, request: SearchRequest) -> SearchRequest:
        """With its cues where the lane passes their places on the curve."""
        moved = {
            name: tuple(replace(cue, share=self.own_share(cue.share)) for cue in getattr(request, name))
            for name in ("stretches", "markers", "speeds")
        }
        return replace(request, **moved)  # type: ignore[arg-type]
