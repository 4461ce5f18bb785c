"""From matches to a plan: each plays at its own rate, and each cut becomes a blend around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..motion.plan import Plan
from ..motion.route import Piece, Play, Transition, plan_route
from ..motion.transitions import best_seconds, unwarped_cost
from .database import MotionDatabase
from .matching import Match

INSTANT = 1e-9  # seconds, or laps: less is a rounding error
EVENT_ENDS = 0.25  # of an event: its middle, such as the flight of a leap, plays with no blend


@dataclass(frozen=True)
class MatchedPlan:
    plan: Plan
    places: Ints  # (frames,): what plays, in the target's database
    phase: Floats  # (frames,): the target's, unwrapped
    going: Flags  # (frames,)
    beating: Flags  # (frames,)


@dataclass(frozen=True, eq=False)
class SteadyTransition(Transition):
    """A blend of two clips that are in phase already, so that each keeps its own steady rate."""

    def rows(self, share: Floats) -> Floats:
        return self.warp[0] + share[:, None] * (self.warp[-1] - self.warp[0])


def stitch(matches: Sequence[Match], database: MotionDatabase, fps: float, frames: int) -> MatchedPlan:
    """The matches, which together last as long as these `frames`, with the target's own travel."""
    plays = [_play(each, database) for each in matches]
    route: list[Piece] = []
    gaps = [*(each.gap for each in matches[1:]), None]  # at the end of each play
    taken = 0.0  # seconds of this play, by the blend at its start
    for index, (play, gap) in enumerate(zip(plays, gaps, strict=True)):
        before = after = 0.0  # seconds of the blend at its end, on each side of the cut
        if gap is not None:
            following = plays[index + 1]
            room = following.seconds if gaps[index + 1] is None else following.seconds / 2
            room = min(room, _blendable(matches[index + 1]))
            left = min(play.seconds - taken, _blendable(matches[index]))
            before, after = _blend_seconds(play, following, gap, left, room)
        if play.seconds - taken - before > INSTANT:
            route += _laps(play, play.start + taken * _row_rate(play), play.stop - before * _row_rate(play))
        if gap is not None and before + after > INSTANT:
            route.append(_blend(play, following, before, after, gap))
        taken = after

    start, stop, seconds = np.array([(each.start, each.stop, each.seconds) for each in matches]).T
    times, ends = np.arange(frames) / fps, np.cumsum(seconds)
    playing = np.minimum(np.searchsorted(ends, times - INSTANT), len(matches) - 1)
    places = stop[playing] - (stop - start)[playing] * (ends[playing] - times) / seconds[playing]
    at, phase = database.nearest(places), np.unwrap(database.phase_at(places), period=1)
    going, beating = database.traits.going[at], database.traits.beating[at]
    return MatchedPlan(plan_route(route, fps, frames), at, phase, going, beating)


def _play(match: Match, database: MotionDatabase) -> Play:
    owner = database.owner[round(match.start)]
    clip = database.phase_tracks[owner].clip
    seconds = (np.array([match.start, match.stop]) - database.origin[owner]) / database.sample_rate[owner]
    start, stop = (seconds * clip.fps).tolist()
    return Play(clip, start, stop, match.rate)


def _blendable(match: Match) -> float:
    """The most seconds that a blend may take from one of its ends."""
    return match.seconds * (EVENT_ENDS if match.is_event else 1)


def _row_rate(play: Play) -> float:
    """Rows per second."""
    return play.clip.fps * play.rate


def _laps(play: Play, start: float, stop: float) -> list[Play]:
    """Rows `start` to `stop`, parted where a cyclic clip starts again, so that reports give true frames."""
    last = play.clip.last
    wraps = last * np.arange(start // last + 1, stop / last - INSTANT) if play.clip.cyclic else ()
    return [Play(play.clip, a, b, play.rate) for a, b in pairwise([start, *wraps, stop])]


def _blend_seconds(a: Play, b: Play, gap: float, before: float, after: float) -> tuple[float, float]:
    """A blend's seconds before and after the cut: no more than those given, or than the clips have."""
    if not b.clip.cyclic:
        before = min(before, b.start / _row_rate(b))
    if not a.clip.cyclic:
        after = min(after, (a.clip.last - a.stop) / _row_rate(a))
    seconds = float(best_seconds(gap))
    before = max(0.0, min(before, max(seconds / 2, seconds - after)))
    return before, max(0.0, min(after, seconds - before))


def _blend(a: Play, b: Play, before: float, after: float, gap: float) -> SteadyTransition:
    warp = np.array([a.stop, b.start]) + np.outer([-before, after], [_row_rate(a), _row_rate(b)])
    cost = float(unwarped_cost(np.array(gap), before + after))
    return SteadyTransition(a.clip, b.clip, warp, cost, (a.rate + b.rate) / 2)
