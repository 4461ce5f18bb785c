"""Parts of a path, and the behaviours wanted along them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.behaviours import Behaviour
from ...arrays import Floats, Ints


@dataclass(frozen=True)
class Zone:
    """From `start` on, in body sizes along the path."""

    start: float
    behaviour: Behaviour
    pace: float = 0.0  # the speed to aim for, if not the behaviour's own
    free: bool = False  # the user named no behaviour, so a marker may change the gait


@dataclass(frozen=True)
class PathSegment:
    """Part of a path, in body sizes, and the nodes that it must start and end on, if any."""

    start: float
    stop: float
    zones: Sequence[Zone]
    first: int | None = None
    last: int | None = None

    def zone_at(self, distance: Floats) -> Ints:
        return np.maximum(np.searchsorted([zone.start for zone in self.zones], distance, "right") - 1, 0)

    def behaviour_at(self, distance: float) -> Behaviour:
        return self.zones[int(self.zone_at(np.array(distance)))].behaviour
