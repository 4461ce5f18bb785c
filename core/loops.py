"""Cycles: clips that close on themselves, and seams that lead back to an earlier stride."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from .arrays import Floats
from .body import Body
from .clip import Clip, Track
from .ground import bridged
from .path.travel import Travel, read_travel
from .rotations import norm, turned
from .route import Piece, Play, Transition
from .signals import running_sum
from .transitions import Pairing, lowest_cells, pair_up

SEARCHED = 30.0  # seconds of a long clip
LONGEST_CYCLE = 8.0  # seconds
MOST_LOOPS = 12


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


def _closure(body: Body, clip: Clip) -> tuple[bool, float, float]:
    """Whether the last row already repeats the first; the gap that is left; and an ordinary step."""
    points = body.points(clip)
    points = points.reshape(len(points), -1) / (body.size * points.shape[1] ** 0.5)
    first, last = points[1] - points[0], points[-1] - points[-2]
    step = float(norm(np.diff(points, axis=0)).mean()) * max(1, clip.fps / 30)
    repeated = float(norm(points[0] - points[-1]))
    one_short = float(norm(points[0] - points[-1] - (first + last) / 2))
    # The same pose on the way back is no closure.
    jolt = max(0.0, float(norm(first - last)) * max(1, clip.fps / 30) - 1.5 * step)
    return repeated <= one_short, min(repeated, one_short) + jolt, step


def closed(body: Body, clip: Clip, tolerance: float = 0.6) -> Clip | None:
    """The clip as a cyclic one, if its ends meet within `tolerance` ordinary steps.

    What gap there is gets spread over the whole cycle.
    """
    if clip.cyclic:
        return clip
    if clip.last < 3:
        return None
    repeats, gap, step = _closure(body, clip)
    if gap > tolerance * step + 1e-6:
        return None
    if "closed" not in clip.memo:
        clip.memo["closed"] = _close(clip, repeats)
    cyclic: Clip = clip.memo["closed"]
    return cyclic


def _close(clip: Clip, repeats: bool) -> Clip:
    def spread(values: Floats) -> Floats:
        after = values[-1:] + (values[1] - values[0] + values[-1] - values[-2]) / 2
        values = np.concatenate([values, after[: not repeats]])
        gap = values[0] - values[-1]
        for row in range(len(values)):  # a row at a time: a long capture has room for one copy, not three
            values[row] += row / (len(values) - 1) * gap
        return values

    position, yaw, contacts = clip.track.position, clip.track.yaw, clip.contacts.copy()
    if repeats:
        contacts[[0, -1]] = contacts[0] | contacts[-1]
    else:
        step = (position[-1] - position[-2] + turned(position[1] - position[0], yaw[-1] - yaw[0])) / 2
        position = np.vstack([position, position[-1] + step])
        yaw = np.append(yaw, yaw[-1] + (yaw[1] - yaw[0] + yaw[-1] - yaw[-2]) / 2)
        contacts = np.vstack([contacts, contacts[:1]])
    for planted in contacts.T:  # a plant that spans the seam is one plant
        planted[:] = bridged(np.tile(planted[:-1], 3), clip.fps)[len(planted) - 1 : 2 * len(planted) - 1]
    track = Track(position, yaw)
    return replace(
        clip, track=track, poses=spread(clip.poses), feet=spread(clip.feet), contacts=contacts, cyclic=True
    )


def find_loops(body: Body, clip: Clip) -> list[Loop]:
    """Single cycles of a clip, best first. If the clip travels, they travel, at its usual pace."""
    if "loops" not in clip.memo:
        clip.memo["loops"] = _find_loops(body, clip) if clip.last >= 3 else []
    loops: list[Loop] = clip.memo["loops"]
    return loops


def whole_loop(body: Body, clip: Clip, tolerance: float = 0.6) -> Loop | None:
    """The whole clip as a loop, if it closes and does not stop on the way."""
    moving = read_travel(clip.track, clip.fps, body.size).moving
    cyclic = closed(body, clip, tolerance) if moving.all() or not moving.any() else None
    return Loop(cyclic, 0, cyclic.last, None, _closure(body, clip)[1]) if cyclic else None


def _find_loops(body: Body, clip: Clip) -> list[Loop]:
    whole = whole_loop(body, clip)
    travel = read_travel(clip.track, clip.fps, body.size)
    width = min(clip.last, round(SEARCHED * clip.fps))
    first = int(
        np.argmax(running_sum(travel.moving * 1.0)[width:] - running_sum(travel.moving * 1.0)[:-width])
    )
    span = (min(first, clip.last - width), min(first, clip.last - width) + width)
    pairing = pair_up(body, clip, clip, span, span)
    seams = _seams(pairing, travel, body.size)
    loops = [Loop(clip, s.arrives, s.leaves, s, _mean_distance(pairing, s)) for s in seams]
    if whole:
        # A keyed cycle is its author's choice of loop, unless it plainly holds the same cycle several times.
        repeats = travel.moving.any() and loops and loops[0].seconds < 0.6 * whole.seconds
        plain = repeats and loops[0].error < 0.25 * np.median(pairing.distance)
        loops.insert(1 if plain else 0, whole)
    elif not loops and (nearly := whole_loop(body, clip, tolerance=3)):
        loops = [nearly]
    return [each for each in loops if each.error <= 3 * loops[0].error + 0.05][:MOST_LOOPS]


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
    dip = rough <= minimum_filter1d(rough, 5, axis=1)
    valid = dip & (rough < 0.65 * furthest) & (lag > pairing.lengths[0]) & (lag <= LONGEST_CYCLE * rate)
    rows = np.rint(pairing.source_rows).astype(int)
    scores = rough + 0.005
    if travel.moving.any():
        stalls, gone = np.cumsum(~travel.moving[rows]), np.cumsum(travel.speed[rows])
        steady = (stalls[:, None] == stalls) & travel.moving[rows]
        # One step or hop from a stand to a stand can only repeat with its halt.
        valid &= steady if (valid & steady).any() else gone[:, None] - gone > 0.8 * (gone[-1] - gone[0])
        # Both feet down looks alike after one step as after two, but in a cycle every foot has its turn.
        for free in ~clip.contacts.T:
            swung = np.cumsum(free[rows])
            valid &= swung[:, None] - swung >= 0.5 * lag * free[travel.moving].mean()
        # As the crow flies: a stride that doubles back may be quick, but gets nowhere when it repeats.
        places = clip.track.position[rows, :2]
        pace = norm(places[:, None] - places) * rate / (np.maximum(lag, 1) * travel.cruising)
        yaw = uniform_filter1d(clip.track.yaw[rows], 3)
        turning = np.abs(yaw[:, None] - yaw) * rate / np.maximum(lag, 1) * size / travel.cruising
        scores = scores * (1 + 8 * np.abs(pace - 1) + turning)
    if not valid.any():
        return []
    good = valid & (scores < 2.5 * scores[valid].min())
    # Two strides close no worse than one, but they are not one cycle.
    period = lag[good].min() if travel.moving.any() else min(lag[good].max(), 2 * rate)
    scores = np.where(valid, scores * np.where((lag < 0.7 * period) | (lag > 1.5 * period), 10, 1), np.inf)
    starts = lowest_cells(scores, MOST_LOOPS, apart=max(1, round(0.1 * rate)))
    return pairing.solve(starts, room=starts[:, 0] - starts[:, 1])
