"""One clip into another."""

import numpy as np

from ..analysis.loops import as_cycle
from ..arrays import Floats
from ..errors import RestrideError
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.route import Piece, Play
from ..motion.transitions import LONGEST, best_transition, pair_up

SEARCHED = 20.0  # seconds at the end of the first clip, and at the start of the second
LATEST_LANDING = 0.85  # the share of the second clip by which the blend is over


def join(body: Body, first: Clip, second: Clip) -> list[Piece]:
    """A route through the best transition from one clip into the other.

    It starts after a third of the first clip, and in the first half of the second. A cycle plays once
    whole, and may be left or entered anywhere.
    """
    a, b = as_cycle(body, first), as_cycle(body, second)
    if a.cyclic:
        leaving = (float(a.last), 2 * a.last + LONGEST * a.fps)
    else:
        leaving = (float(max(a.last // 3, a.last - round(SEARCHED * a.fps))), float(a.last))
    latest = min(b.last if b.cyclic else b.last / 2, SEARCHED * b.fps)
    over_by = np.inf if b.cyclic else round(LATEST_LANDING * b.last)
    landing = (0.0, min(over_by, latest + LONGEST * b.fps))

    def too_late(_: Floats, target_rows: Floats) -> Floats:
        return np.where(target_rows <= latest, 0.0, np.inf)

    blend = None
    if min(a.last, b.last) > 1:
        blend = best_transition(pair_up(body, a, b, leaving, landing), too_late)
    if blend is None:
        shorter = min(first, second, key=lambda clip: clip.seconds)
        raise RestrideError(f"Clip '{shorter.name}' is too short to blend: it has {shorter.last + 1} frames.")
    end = blend.arrives + b.last if b.cyclic else b.last
    return [Play(a, 0, blend.leaves), blend, Play(b, blend.arrives, end)]
