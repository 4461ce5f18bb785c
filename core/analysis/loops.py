"""Cycles: clips that close on themselves, and seams that lead back to an earlier stride."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from ..maths.rotations import norm
from ..maths.signals import running_sum
from ..motion.body import Body
from ..motion.clip import Clip
from ..motion.route import Piece, Play, Transition
from ..motion.transitions import Pairing, lowest_cells, pair_up
from .closing import close, closure_of
from .travel import Travel, travel_of

SEARCHED = 30.0  # seconds of a long clip
LONGEST_CYCLE = 8.0  # seconds
MOST_LOOPS = 12
FEWEST_ROWS = 3
CLOSED, NEARLY_CLOSED = 0.6, 3.0  # ordinary steps between a cycle's ends
UNSEEN_GAP = 0.02  # body sizes between the ends of a stand
TURN_RADIUS = 0.25  # body sizes that a turn of one radian moves the body's points
PART = 0.6  # of a whole cycle's length: a loop that is shorter may be one of several in it
SAME_CYCLE = 0.25  # of the usual distance between a clip's poses
WORSE, FINE_SEAM = 3.0, 0.05  # a loop is offered if its gap is within so many times the best, and body sizes
# In the search for seams. A seam's *score* is its pose distance, raised for its cycle's other faults.
DIP, DIP_WIDTH = 0.65, 5  # a pose comes back if it is under this share of its furthest; samples around that
LEAST_SCORE = 0.005  # body sizes, which are added so that the pace and the turn rank perfect seams too
WHOLE_TRIP = 0.8  # of a clip's travel, which a cycle with a halt in it must cover
LEAST_SWING = 0.5  # of a foot's usual time in the air, which it must have in a cycle
OFF_PACE = 8  # times the share by which a cycle's speed is off the clip's, against its turn per body size
GOOD_SCORE = 2.5  # times the best: the seams that tell the period
STANDING_PERIOD = 2  # seconds, at most, for a clip that goes nowhere
SHORTEST_PERIOD, LONGEST_PERIOD = 0.7, 1.5  # times that period
OFF_PERIOD = 10  # multiplies the score of a cycle that is shorter or longer
SEAMS_APART = 0.1  # seconds


@dataclass(frozen=True)
class Loop:
    """Rows `start` to `stop` of a clip, and the seam from there back to `start`. A closed clip needs none."""

    clip: Clip
    start: float
    stop: float
    seam: Transition | None
    error: float  # the pose distance across the seam, in body sizes

    @property
    def cycle(self) -> list[Piece]:
        return [Play(self.clip, self.start, self.stop), *([self.seam] if self.seam else [])]

    @property
    def seconds(self) -> float:
        return sum(piece.seconds for piece in self.cycle)


def whole_loop(body: Body, clip: Clip) -> Loop | None:
    """The whole clip as a loop, if it is a cycle. Every method takes this answer."""
    return clip.remembered("whole loop", lambda: _whole_loop(body, clip))


def as_cycle(body: Body, clip: Clip) -> Clip:
    """The clip made cyclic if it is a cycle, and else as it is."""
    loop = whole_loop(body, clip)
    return loop.clip if loop else clip


def _whole_loop(body: Body, clip: Clip) -> Loop | None:
    if clip.cyclic:
        return Loop(clip, 0, clip.last, None, 0.0)
    moving = travel_of(clip, body.size).moving
    if clip.last < FEWEST_ROWS or moving.any() != moving.all():  # a cycle does not stop on the way
        return None
    repeats, gap, step = closure_of(body, clip)
    closes = gap <= CLOSED * step + 1e-6
    # What runs in place was made to repeat, and a clip with no seam has no other way to.
    closes = closes or (
        gap <= NEARLY_CLOSED * step and (clip.on_treadmill or not _seam_loops(body, clip).loops)
    )
    closes = closes or (not moving.any() and _stand_gap(body, clip) < UNSEEN_GAP)
    if not closes:
        return None
    cyclic = close(clip, repeats)
    return Loop(cyclic, 0, cyclic.last, None, gap)


def _stand_gap(body: Body, clip: Clip) -> float:
    """How far the last pose and place are from the first, in body sizes.

    A quiet stand moves so little that a gap which nobody sees is many of its steps.
    """
    (first, last), ends = body.features(clip)[[0, -1]], clip.track[[0, -1]]
    moved, turned = norm(ends.position[1] - ends.position[0]) / body.size, np.ptp(ends.yaw)
    return float(norm(first - last) + moved + TURN_RADIUS * turned)


def find_loops(body: Body, clip: Clip) -> list[Loop]:
    """Single cycles of a clip, best first. If the clip travels, they travel, at its usual pace."""
    if clip.last < FEWEST_ROWS:
        return []
    seams, usual_distance = _seam_loops(body, clip)
    loops = list(seams)
    if whole := whole_loop(body, clip):
        # A keyed cycle is its author's choice of loop, unless it plainly holds the same cycle several times.
        several = (
            loops and travel_of(clip, body.size).moving.any() and loops[0].seconds < PART * whole.seconds
        )
        loops.insert(1 if several and loops[0].error < SAME_CYCLE * usual_distance else 0, whole)
    return [each for each in loops if each.error <= WORSE * loops[0].error + FINE_SEAM][:MOST_LOOPS]


class _SeamLoops(NamedTuple):
    loops: list[Loop]
    usual_distance: float  # between any two of the clip's poses


def _seam_loops(body: Body, clip: Clip) -> _SeamLoops:
    """The loops that close with a seam, within the stretch of the clip that has the most travel."""

    def find() -> _SeamLoops:
        travel, width = travel_of(clip, body.size), min(clip.last, round(SEARCHED * clip.fps))
        moved = running_sum(travel.moving.astype(float))
        first = min(int(np.argmax(moved[width:] - moved[:-width])), clip.last - width)
        pairing = pair_up(body, clip, clip, (first, first + width), (first, first + width))
        seams = _seams(pairing, travel, body.size)
        loops = [Loop(clip, seam.arrives, seam.leaves, seam, _mean_distance(pairing, seam)) for seam in seams]
        return _SeamLoops(loops, float(np.median(pairing.distance)))

    return clip.remembered("seam loops", find)


def _mean_distance(pairing: Pairing, seam: Transition) -> float:
    cells = np.rint((seam.warp - pairing.source_rows[0]) * pairing.rate / seam.source.fps).astype(int)
    return float(pairing.distance[cells[:, 0], cells[:, 1]].mean())


def _seams(pairing: Pairing, travel: Travel, size: float) -> list[Transition]:
    """Transitions from a later stride back to an earlier one, best first."""
    rough, rate, clip = pairing.rough(), pairing.rate, pairing.source
    samples = np.arange(len(rough))
    lag = samples[:, None] - samples
    # A cycle comes back to a pose after having left it: a dip in the distance, behind a clear rise.
    finite = np.where(np.isfinite(rough) & (lag >= 0), rough, 0)
    furthest = np.maximum.accumulate(finite[:, ::-1], axis=1)[:, ::-1]
    dip = rough <= minimum_filter1d(rough, DIP_WIDTH, axis=1)
    valid = dip & (rough < DIP * furthest) & (lag > pairing.lengths[0]) & (lag <= LONGEST_CYCLE * rate)
    rows = np.rint(pairing.source_rows).astype(int)
    scores = rough + LEAST_SCORE
    if travel.moving.any():
        stalls, gone = np.cumsum(~travel.moving[rows]), np.cumsum(travel.speed[rows])
        steady = (stalls[:, None] == stalls) & travel.moving[rows]
        # One step or hop from a stand to a stand can only repeat with its halt.
        whole_trip = gone[:, None] - gone > WHOLE_TRIP * (gone[-1] - gone[0])
        valid &= steady if (valid & steady).any() else whole_trip
        # Both feet down looks alike after one step as after two, but in a cycle every foot has its turn.
        for free in ~clip.contacts.T:
            swung = np.cumsum(free[rows])
            valid &= swung[:, None] - swung >= LEAST_SWING * lag * free[travel.moving].mean()
        # As the crow flies: a stride that doubles back may be quick, but gets nowhere when it repeats.
        places = clip.track.position[rows, :2]
        pace = norm(places[:, None] - places) * rate / (np.maximum(lag, 1) * travel.cruising)
        yaw = uniform_filter1d(clip.track.yaw[rows], 3)
        turning = np.abs(yaw[:, None] - yaw) * rate / np.maximum(lag, 1) * size / travel.cruising
        scores = scores * (1 + OFF_PACE * np.abs(pace - 1) + turning)
    if not valid.any():
        return []
    good = valid & (scores < GOOD_SCORE * scores[valid].min())
    # Two strides close no worse than one, but they are not one cycle.
    period = lag[good].min() if travel.moving.any() else min(lag[good].max(), STANDING_PERIOD * rate)
    is_off = (lag < SHORTEST_PERIOD * period) | (lag > LONGEST_PERIOD * period)
    scores = np.where(valid, scores * np.where(is_off, OFF_PERIOD, 1), np.inf)
    starts = lowest_cells(scores, MOST_LOOPS, apart=max(1, round(SEAMS_APART * rate)))
    return pairing.solve(starts, room=starts[:, 0] - starts[:, 1])
