"""From matches to a route: each plays at its own rate, and each cut becomes a blend around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..motion.route import Piece, Play, Transition
from ..motion.transitions import best_seconds, unwarped_cost
from .database import MotionDatabase
from .matching import Match


@dataclass(frozen=True, eq=False)
class Seam(Transition):
    """A blend of two clips that are in phase already, so that each keeps its own steady rate."""

    def rows(self, share: Floats) -> Floats:
        return self.warp[0] + share[:, None] * (self.warp[-1] - self.warp[0])


def stitch(matches: Sequence[Match], library: MotionDatabase) -> list[Piece]:
    """A route that lasts as long as the matches together."""
    plays = []
    for each in matches:
        clip = library.rhythms[each.owner].clip
        start, stop = library.row(each.owner, each.start), library.row(each.owner, each.stop)
        plays.append(Play(clip, start, stop, (stop - start) / clip.fps / each.seconds))
    route: list[Piece] = []
    head = 0.0  # seconds that the blend before has taken from this play
    gaps = [*(each.gap for each in matches[1:]), None, None]
    for index, play in enumerate(plays):
        gap, tail, next_head = gaps[index], 0.0, 0.0
        if gap is not None:
            following = plays[index + 1]
            # A blend may take all of a play that has no other.
            after = following.seconds * (1 if gaps[index + 1] is None else 0.5)
            tail, next_head = _reach(play, following, gap, play.seconds - head, after)
        if play.seconds - head - tail > 1e-9:
            route += _laps(play, play.start + head * _pace(play), play.stop - tail * _pace(play))
        if gap is not None and tail + next_head > 1e-9:
            route.append(_seam(play, plays[index + 1], tail, next_head, gap))
        head = next_head
    return route


def _laps(play: Play, start: float, stop: float) -> list[Play]:
    """Parted where a cyclic clip starts again, so that the report gives the frames that play."""
    last = play.clip.last
    wraps = last * np.arange(start // last + 1, stop / last - 1e-9) if play.clip.cyclic else ()
    return [Play(play.clip, a, b, play.rate) for a, b in pairwise([start, *wraps, stop])]


def _pace(play: Play) -> float:
    """Rows per second."""
    return play.clip.fps * play.rate


def _reach(a: Play, b: Play, gap: float, before: float, after: float) -> tuple[float, float]:
    """A blend's seconds before and after the cut: at most those given, and what the clips hold."""
    if not b.clip.cyclic:
        before = min(before, b.start / _pace(b))
    if not a.clip.cyclic:
        after = min(after, (a.clip.last - a.stop) / _pace(a))
    seconds = float(best_seconds(gap))
    before = max(0.0, min(before, max(seconds / 2, seconds - after)))
    return before, max(0.0, min(after, seconds - before))


def _seam(a: Play, b: Play, before: float, after: float, gap: float) -> Seam:
    warp = np.array([a.stop, b.start]) + np.outer([-before, after], [_pace(a), _pace(b)])
    return Seam(
        a.clip, b.clip, warp, float(unwarped_cost(np.array(gap), before + after)), (a.rate + b.rate) / 2
    )
