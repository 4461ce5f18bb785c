"""Which clips repeat, and sampling them across their ends."""

import numpy as np

from ..arrays import Floats, Ints
from ..body import Body
from ..clip import Clip
from ..loops import whole_loop
from ..path.travel import read_travel
from ..rotations import norm

CLOSE = 0.02  # the pose distance between the ends of a stand that may repeat


def as_cycle(body: Body, clip: Clip) -> Clip:
    """The clip made cyclic, if it was meant to repeat; else as it is."""
    if "as cycle" not in clip.memo:
        # What runs in place was made to repeat, even if its ends do not quite meet.
        loop = whole_loop(body, clip, 3) if clip.in_place else whole_loop(body, clip)
        # A quiet stand moves so little that a gap which nobody sees is many of its steps.
        if loop is None and not read_travel(clip.track, clip.fps, body.size).moving.any():
            first, last = body.features(clip)[[0, -1]]
            gap = norm(first - last) + norm(clip.track.position[-1] - clip.track.position[0]) / body.size
            loop = whole_loop(body, clip, 1e9) if gap + np.ptp(clip.track.yaw[[0, -1]]) / 4 < CLOSE else None
        clip.memo["as cycle"] = loop.clip if loop else None
    return clip.memo["as cycle"] or clip


def spread_rows(clip: Clip, rate: float, margin: float) -> tuple[Floats, slice]:
    """Rows at about `rate` a second, and which span the clip. A cyclic one gets `margin` seconds more."""
    steps = max(2, round(clip.seconds * rate))
    extra = round(margin * steps / clip.seconds) if clip.cyclic else 0
    return np.arange(-extra, steps + extra + 1) * (clip.last / steps), slice(extra, extra + steps + 1)


def nearest(places: Floats, count: int) -> Ints:
    return np.clip(np.rint(places).astype(int), 0, count - 1)


def at_rows(clip: Clip, values: Floats, rows: Floats) -> Floats:
    """Flags or labels of a clip's nearest rows."""
    return values[nearest(rows % clip.last if clip.cyclic else rows, len(values))]


def respaced(values: Floats, count: int) -> Floats:
    """Flags or labels at `count` even steps from the first to the last."""
    return values[nearest(np.linspace(0, len(values) - 1, count), len(values))]
