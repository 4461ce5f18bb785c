"""One walker's way through traffic: how far it steps aside from its lane, and when it holds back.

It is a beam search over time. The walker sees the whole of everyone's way, so it starts to steer in good
time and cannot be caught in a deadlock, as it could by reacting from moment to moment.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import Flags, Floats, Ints, Places
from ..maths.polyline import Path
from ..maths.signals import running_sum, smooth
from ..steps import Progress, Steps
from .obstacles import FloorPlan
from .outline import as_places
from .traffic import STOREY, Trail

STEP = 1 / 3  # seconds between a walker's decisions
# In body sizes.
WIDEST, COLUMN, STATION = 2.0, 0.1, 0.15  # how far it may step aside; the grain across and along the lane
EASING = 0.3  # of the lane's heading
HOMING = 2.0  # how far ahead it aims when it goes back to its lane
SWERVE = 0.8  # a second squared: its sideways acceleration
TIGHTEST = 1.0  # the radius on which it steers

STEEPEST = 0.5  # sideways over forwards
SAME_MOMENT, SAME_SLOPE = 0.15, 0.1  # in seconds and slope: of states this alike, only the best goes on
ELBOW_ROOM = 1.35  # times the gap at which two bodies touch: they keep this if they can
MARGIN = 1.03  # likewise: they must keep this, which covers what happens between two decisions
WALL_ROOM = 1.45  # radii of the body, from its middle to an obstacle

# The costs of each second.
OFF_LANE, SLANT, STEERING = 0.15, 2.0, 0.05  # times the squared offset, slope and share of the hardest swerve
OFF_PACE = 2.0  # times the change of pace
LATE = 20.0  # times the square of the delay, over the time that is left until an appointment
NEW_PACE = 0.1  # for a change of pace
FORGIVEN = 0.9  # of the cost of a delay, in choosing the states that are kept
CLOSE, CONTACT = 2.0, 300.0  # times the squared share of the elbow room that is lost; times the overlap
# The costs of each body size.
WALL = 3000.0  # times the radii by which it is too close to an obstacle, and for leaving the ground
MOST_STRETCH = 0.25  # of a stride, by going wide or tight on a bend: this much costs 1
OFF_END = 3.0  # once, times the squared offset at the end and at each appointment

SPARE_DECISIONS = 12  # for which the others' places are known, beyond the longest delay
DECISIONS_A_SLICE = 32  # between two reports of progress
HOMING_DECISIONS = 4  # a quick walker aims at least so many decisions ahead when it goes back to its lane

# A move is a change of pace, by one step down or up, and the slope to steer towards.
STRAIGHT_ON, HOMEWARDS, PARALLEL, LEFT, RIGHT = range(5)
STEERING_MOVES = [(0, steering) for steering in (STRAIGHT_ON, HOMEWARDS, PARALLEL, LEFT, RIGHT)]
PACE_MOVES = [(change, steering) for change in (-1, 1) for steering in (STRAIGHT_ON, HOMEWARDS)]


class Freedom(NamedTuple):
    """What a search may do, and how hard it tries."""

    paces: tuple[float, ...]  # against the rehearsal's. Each decision may go on to the next one, up or down
    longest_delay: float  # seconds
    beam: int  # states that are kept
    most_at_a_place: int | None = None  # of those, as long as there are states at other places


STEER = Freedom((1.0,), 0.0, 200)
EASE = Freedom((0.7, 0.85, 1.0, 1.12), 4.0, 500)
WAIT = Freedom((0.0, 0.3, 0.6, 1.0), 12.0, 900, most_at_a_place=2)


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A walker's motion with nobody in its way, in the world."""

    trail: Trail
    path: Path
    along: Floats  # (frames,), never falling: how far along the path it is
    size: float
    fps: float
    appointments: tuple[float, ...] = ()  # the seconds at which it must be where the rehearsal is
    cut: float = np.inf  # the seconds after which the shot is over

    @property
    def seconds(self) -> float:
        return (len(self.along) - 1) / self.fps


class Dodge(NamedTuple):
    """A way through the traffic. Each array has an entry for each decision."""

    own: Floats  # the rehearsal's seconds
    pace: Floats
    offset: Floats  # to the left
    slope: Floats  # of the offset, along the lane


class _States(NamedTuple):
    """The ways that a search has open at one decision, each as in a `Dodge`."""

    own: Floats
    pace: Ints  # among the `Freedom`'s
    offset: Floats
    slope: Floats
    delay: Floats  # seconds behind the rehearsal
    along: Floats
    discs: Places  # (states, discs)
    cost: Floats
    parent: Ints  # among the states of the decision before

    def take(self, chosen: Ints) -> "_States":
        return _States(*(each[chosen] for each in self))  # type: ignore[arg-type]


def lefts_of(path: Path, size: float) -> Places:
    """At each of the path's points, the direction in which an offset is measured."""
    return 1j * np.exp(1j * smooth(path.heading(path.along), EASING * size / path.spacing))


def _steered_slope(before: _States, steering: Ints, ahead: Floats, size: float) -> Floats:
    """(states,): as near to what each steers towards as it can turn, while it goes so far `ahead`."""
    most = np.minimum(SWERVE * size * STEP**2 / np.maximum(ahead, 1e-9 * size), ahead / (TIGHTEST * size))
    home = -before.offset / np.maximum(HOMING * size, HOMING_DECISIONS * ahead)
    wanted = np.choose(steering, [before.slope, home, 0, STEEPEST, -STEEPEST])
    return np.clip(np.clip(wanted, -STEEPEST, STEEPEST), before.slope - most, before.slope + most)


def _count_before(values: Floats) -> Ints:
    """For each value, how many equal ones come before it."""
    order, counts = np.argsort(values, kind="stable"), np.empty(len(values), int)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


class Street:
    """All that a search needs to know about one walker's lane, and about those who come near it."""

    def __init__(self, rehearsal: Rehearsal, floor: FloorPlan, others: list[Trail]) -> None:
        self.rehearsal, trail, path = rehearsal, rehearsal.trail, rehearsal.path
        self._times = np.arange(len(trail.frames)) / rehearsal.fps
        self._hips = as_places(trail.hips)
        lefts = lefts_of(path, rehearsal.size)
        self._lefts = np.interp(rehearsal.along, path.along, lefts)
        self._lane_costs = running_sum(STATION * self._costs_beside(lefts, floor))
        last = max([trail.frames[-1], *(other.frames[-1] for other in others)])
        seconds = (last - trail.frames[0]) / rehearsal.fps + WAIT.longest_delay
        steps = np.arange(seconds / STEP + SPARE_DECISIONS)
        frames = trail.frames[0] + steps * STEP * rehearsal.fps
        # A column for each disc of the others, and a row for each decision.
        self._others = np.hstack([np.zeros((len(frames), 0)), *(each.discs(frames) for each in others)])
        owners = [each for each in others for _ in each.outline.centres]
        self._heights = np.array([each.heights(frames) for each in owners]).reshape(-1, len(frames)).T
        self._contact = trail.outline.radius + np.array([each.outline.radius for each in owners])

    def _costs_beside(self, lefts: Places, floor: FloorPlan) -> Floats:
        """(stations, columns), for each body size. Nothing is charged that the lane itself would pay."""
        path, size, radius = self.rehearsal.path, self.rehearsal.size, self.rehearsal.trail.outline.radius
        stations = np.arange(0, path.length + 2 * STATION * size, STATION * size)
        offsets = np.linspace(-WIDEST, WIDEST, 2 * round(WIDEST / COLUMN) + 1) * size
        left, middle = np.interp(stations, path.along, lefts), len(offsets) // 2
        places = as_places(path.at(stations))[:, None] + left[:, None] * offsets
        room = floor.clearance(places, WALL_ROOM * radius) / radius
        off = floor.is_off_ground(places)
        # The nearer to the ground's edge, the more of the body is beyond it.
        room -= uniform_filter1d(1.0 * off, 2 * round(radius / (COLUMN * size)) + 1, axis=1)
        harm = np.maximum(room[:, middle, None] - room, 0)
        curvature = np.abs(np.gradient(left, stations))
        return WALL * harm + (curvature[:, None] * offsets / MOST_STRETCH) ** 4

    def search(self, freedom: Freedom) -> Steps[Dodge]:
        """The cheapest way, which may still run into something."""
        rehearsal, paces = self.rehearsal, np.array(freedom.paces)
        zero, usual = np.zeros(1), np.array([freedom.paces.index(1.0)])
        start = self._discs(zero, zero, zero)
        history = [_States(zero, usual, zero, zero, zero, rehearsal.along[:1], start, zero, usual)]
        while (history[-1].own < rehearsal.seconds).any() and (len(history) - 1) * STEP < rehearsal.cut:
            if len(history) % DECISIONS_A_SLICE == 0:
                yield Progress("Avoiding the others", 0)
            history.append(self._advanced(history[-1], len(history) - 1, freedom))
        ends = history[-1]
        costs = ends.cost
        if not np.isfinite(rehearsal.cut):
            costs = costs + OFF_END * (ends.offset / rehearsal.size) ** 2
            costs += self._standing_costs(ends, len(history) - 1)
        chosen, rows = int(costs.argmin()), []
        for states in reversed(history):
            rows.append(
                (states.own[chosen], paces[states.pace[chosen]], states.offset[chosen], states.slope[chosen])
            )
            chosen = states.parent[chosen]
        way = np.array(rows[::-1])
        arrival = np.searchsorted(way[:, 0], rehearsal.seconds)
        return Dodge(*way[: arrival + 1].T)

    def _advanced(self, states: _States, step: int, freedom: Freedom) -> _States:
        """The best of all that these states lead to, one decision later."""
        rehearsal, size, paces = self.rehearsal, self.rehearsal.size, np.array(freedom.paces)
        moves = STEERING_MOVES + PACE_MOVES if len(paces) > 1 else STEERING_MOVES
        parent = np.repeat(np.arange(len(states.cost)), len(moves))
        change, steering = np.tile(np.array(moves).T, len(states.cost))
        before, usual = states.take(parent), freedom.paces.index(1.0)
        is_going = before.own < rehearsal.seconds
        is_too_late = before.delay > freedom.longest_delay
        change = np.where(is_too_late, np.sign(usual - before.pace), change)
        pace = np.clip(before.pace + np.where(is_going, change, 0), 0, len(paces) - 1)
        seconds = np.where(is_going, STEP, 0.0)
        own = before.own + seconds * (paces[before.pace] + paces[pace]) / 2
        delay = before.delay + seconds - (own - before.own)
        along = np.interp(own, self._times, rehearsal.along)
        ahead = along - before.along
        slope = _steered_slope(before, steering, ahead, size)
        offset = before.offset + ahead * (before.slope + slope) / 2
        discs = self._discs(own, offset, slope)

        effort = OFF_LANE * (offset / size) ** 2 + SLANT * slope**2 + OFF_PACE * np.abs(paces[pace] - 1)
        effort += STEERING * ((slope - before.slope) * ahead / (SWERVE * size * STEP**2)) ** 2
        effort[pace != before.pace] += NEW_PACE
        if due := [each for each in rehearsal.appointments if each > step * STEP]:
            time_left = due[0] - (step + 1) * STEP
            effort += LATE * (delay / max(time_left, STEP)) ** 2
            if time_left <= 0:
                effort += OFF_END / STEP * (offset / size) ** 2
        effort[~is_going] = 0
        cost = before.cost + STEP * (effort + self._crowding(before.discs, discs, step, own))
        cost += self._lane_cost(before.along, along, (before.offset + offset) / 2)
        cost += WALL * np.maximum(np.abs(offset) / size - WIDEST, 0)

        after = _States(own, pace, offset, slope, delay, along, discs, cost, parent)
        return self._best_of(after, is_going & (pace != usual), freedom)

    def _best_of(self, states: _States, is_off_pace: Flags, freedom: Freedom) -> _States:
        """As many as the beam holds, and only one of any that are alike."""
        moments = np.rint(np.minimum(states.own, self.rehearsal.seconds) / SAME_MOMENT)
        columns = np.rint(states.offset / (COLUMN * self.rehearsal.size))
        # One number for each place and each kind of state. A factor is more than the values that follow it.
        places = moments * 1024 + columns
        cells = ((moments * 8 + states.pace) * 1024 + columns) * 32 + np.rint(states.slope / SAME_SLOPE)
        # A delay builds up slowly, and pays off much later. Until then its cost must not rule it out.
        paid = OFF_PACE * np.abs(states.delay)
        order = np.argsort(states.cost - np.where(is_off_pace, 2 * paid, paid), kind="stable")
        best = order[np.unique(cells[order], return_index=True)[1]]
        best = best[np.argsort((states.cost - FORGIVEN * paid)[best], kind="stable")]
        if freedom.most_at_a_place:
            # Ways of dawdling are cheap and many, and would crowd out the way that steps aside in time.
            is_spare = _count_before(places[best]) >= freedom.most_at_a_place
            best = best[np.argsort(is_spare, kind="stable")]
        return states.take(best[: freedom.beam])

    def _discs(self, own: Floats, offset: Floats, slope: Floats) -> Places:
        """(states, discs): the centres of the body's outline."""
        trail, times = self.rehearsal.trail, self._times
        hips = np.interp(own, times, self._hips) + offset * np.interp(own, times, self._lefts)
        return trail.outline.discs(hips, np.interp(own, times, trail.yaw) + np.arctan(slope))

    def _lane_cost(self, start: Floats, end: Floats, offset: Floats) -> Floats:
        """(states,): of going between two distances along the lane, at this offset."""
        size, (stations, columns) = self.rehearsal.size, self._lane_costs.shape
        column = np.clip(np.rint(offset / (COLUMN * size)).astype(int) + columns // 2, 0, columns - 1)
        first, last = (
            np.clip(np.rint(each / (STATION * size)), 0, stations - 1).astype(int) for each in (start, end)
        )
        return self._lane_costs[last, column] - self._lane_costs[first, column]

    def _crowding(self, before: Places, after: Places, step: int, own: Floats) -> Floats:
        """(states,): the cost of each second for bodies that go from `before` to `after` in this step."""
        trail, step = self.rehearsal.trail, min(step, len(self._others) - 2)
        start, end = self._others[step], self._others[step + 1]
        middle = after.mean()
        spread = max(np.abs(after - middle).max(), np.abs(before - middle).max())
        height = np.interp(own[0], self._times, trail.hips[:, 2])
        near = np.abs(start - middle) < spread + np.abs(end - start) + ELBOW_ROOM * self._contact
        near &= np.abs(self._heights[step] - height) < STOREY * trail.outline.radius
        if not near.any():
            return np.zeros(len(after))
        start, end, contact = start[near], end[near], self._contact[near]
        # Most pairs are far apart, which the middles of their steps are enough to show.
        between = ((before + after) / 2)[..., None] - (start + end) / 2
        reach = (np.abs(after - before).max() + np.abs(end - start)) / 2 + ELBOW_ROOM * contact
        state, disc, other = np.nonzero(between.real**2 + between.imag**2 < reach**2)
        # Seen from the other, the body goes along a straight line. Its nearest point is what counts.
        apart = before[state, disc] - start[other]
        moved = after[state, disc] - end[other] - apart
        when = -(apart * moved.conj()).real / (moved.real**2 + moved.imag**2 + 1e-30)
        gaps = np.abs(apart + np.clip(when, 0, 1) * moved) / contact[other]
        lost = np.maximum(ELBOW_ROOM - gaps, 0) / (ELBOW_ROOM - 1)
        costs = CLOSE * lost**2 + CONTACT * np.maximum(MARGIN - gaps, 0)
        return np.bincount(state, costs, len(after)).astype(float)

    def _standing_costs(self, ends: _States, step: int) -> Floats:
        """(states,): of staying where each has arrived, while the others go on."""
        middle, costs = ends.discs.mean(), np.zeros(len(ends.cost))
        reach = np.abs(ends.discs - middle).max() + ELBOW_ROOM * self._contact
        moves = np.abs(np.diff(self._others[step:], axis=0))
        passing = (np.abs(self._others[step:-1] - middle) < reach + moves) & (moves > 0)
        for later in (*np.flatnonzero(passing.any(axis=1)) + step, len(self._others)):
            costs += STEP * self._crowding(ends.discs, ends.discs, int(later), ends.own)
        return costs
