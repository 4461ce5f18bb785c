"""Falls: clips in which a standing body goes down, and stays there.

A fall is a dead end. It plays once, and only a clip that starts on the floor may follow it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..motion.body import Body
from .names import names_a_fall
from .nodes import Nodes

# Of `uprightness`.
STANDING, DOWN = 0.8, 0.35
NAMED_DOWN = 0.75  # where the name says that it is a fall: a round body is nearly as tall on its side
SETTLING = 1.0  # seconds after it is down, from which a body lies still enough to repeat


@dataclass(frozen=True)
class Falls:
    """All are (nodes,)."""

    falling: Flags  # from where a fall starts, to its clip's end
    down: Flags  # in any clip
    settled: Flags  # the last part of a fall, if the body lies there for long

    def allows(self, last: Ints, first: Ints) -> Flags:
        """Whether a blend may play one clip up to node `last`, and another from node `first` on."""
        stays_down = self.down[first] & ~self.falling[first]
        return ~self.falling[last] | stays_down | (self.settled[last] & self.settled[first])


def uprightness(heights: Floats, standing: Floats) -> Floats:
    """(rows,): 1 for a body that stands, about 0.5 for one that crouches, and 0 for one that lies.

    It is the slope of the (rows, points) `heights` against the (points,) heights that they have `standing`.
    """
    standing = standing - standing.mean()
    return heights @ standing / (standing @ standing + 1e-30)


def fall_start(upright: Floats, name: str) -> int | None:
    """The row from which a clip of this `uprightness` falls. None if it does not end in a fall."""
    standing = np.flatnonzero(upright > STANDING)
    is_down = upright[-1] < (NAMED_DOWN if names_a_fall(name) else DOWN)
    return int(standing[-1]) + 1 if is_down and len(standing) else None


def find_falls(body: Body, nodes: Nodes, on_its_feet: Flags) -> Falls:
    """`on_its_feet` are the nodes that show how the body stands."""
    falling, down, settled = np.zeros((3, len(nodes)), bool)
    if on_its_feet.any():
        heights = nodes.each(lambda clip, rows: clip.sample(body.points(clip)[..., 2], rows))
        upright = uprightness(heights, heights[on_its_feet].mean(axis=0))
        down = upright < DOWN
        for clip, first, stop in zip(nodes.clips, nodes.first, nodes.first + nodes.counts, strict=True):
            start = fall_start(upright[first:stop], clip.first_name or clip.name)
            if start is not None and not clip.cyclic:
                falling[first + start : stop] = True
                lying = np.flatnonzero(falling[first:stop] & down[first:stop])
                settled[first + lying[round(SETTLING * nodes.rate) :]] = True
    return Falls(falling, down, settled)
