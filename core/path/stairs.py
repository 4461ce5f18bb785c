"""Flights of steps along a path: strides that fit their treads, and plants that land on one each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.polyline import Path
from ..maths.rotations import dot
from ..maths.signals import runs, smooth, smoothstep
from ..motion.course import Course
from ..motion.gravity import gravity_of, running
from ..motion.plan import Plan

# Lengths are in body sizes.
LOWEST_RISER, HIGHEST_RISER = 0.06, 0.5
SHORTEST_TREAD, LONGEST_TREAD = 0.12, 1.0
SHORTEST_STRIDE, LONGEST_STRIDE = 0.2, 1.1  # of the clip's own
APPROACH = 1.0  # strides of the clip's, over which they shorten before a flight
TOE_UP, TOE_DOWN = 0.62, 0.74  # of the way along a tread, in the direction of travel
FITTED = 0.18  # the share by which steps may differ from whole treads, and still be put on them
SETTLING = 2  # plants before and after a flight that share its shift
SHIFT_EASING = 0.25  # of the time between two plants


class Flight(NamedTuple):
    """A flight of steps."""

    risers: Floats  # how far along the path each is
    rise: float  # of each; below zero going down

    @property
    def tread(self) -> float:
        return float(np.diff(self.risers).mean())

    @property
    def span(self) -> tuple[float, float]:
        """With one tread's depth of the floor at either end."""
        return self.risers[0] - self.tread, self.risers[-1] + self.tread


def find_flights(path: Path, course: Course) -> list[Flight]:
    if course.terrain is None:
        return []
    along, size = path.along, course.size
    rises = np.nan_to_num(np.diff(course.terrain.heights(path.points, size))) / size
    edges = np.flatnonzero((np.abs(rises) > LOWEST_RISER) & (np.abs(rises) < HIGHEST_RISER))
    risers, treads = along[edges] + along[1] / 2, np.diff(along[edges]) / size
    joined = (treads > SHORTEST_TREAD) & (treads < LONGEST_TREAD) & (rises[edges[1:]] * rises[edges[:-1]] > 0)
    return [Flight(risers[a : b + 1], size * float(rises[edges[a : b + 1]].mean())) for a, b in runs(joined)]


def _plants(plan: Plan) -> tuple[Floats, Floats]:
    """The middle frame of each plant, in order, and how far along the path its toe is."""
    assert plan.bending
    bending, offsets = plan.bending, plan.feet()[..., :2] - plan.track.position[:, None, :2]
    ahead = dot(offsets, bending.old_path.direction(bending.old_distance)[:, None])
    ahead = ahead.mean(axis=0) + bending.stride[:, None] * (ahead - ahead.mean(axis=0))
    plants = sorted(
        ((start + stop - 1) / 2, float((bending.distance + ahead[:, foot])[start:stop].mean()))
        for foot, planted in enumerate(plan.contacts().T)
        for start, stop in runs(planted)
        if bending.moving[start:stop].all()
    )
    frames, places = np.reshape(plants, (-1, 2)).T
    return frames, places


def stairs_stride(plan: Plan, flights: list[Flight], along: Floats, size: float) -> tuple[Floats, Floats]:
    """At these distances: the stride that the stairs ask for, against the plan's, and how firmly, 0 to 1."""
    assert plan.bending
    strides, weights = np.ones(len(along)), np.zeros(len(along))
    if not flights:
        return strides, weights
    frames, places = _plants(plan)
    feet = plan.clips[0].contacts.shape[1]
    if not 0 < feet < len(places):
        return strides, weights
    # A stride goes from one plant to the same foot's next, which is `feet` plants later.
    reached = np.interp(frames, np.arange(len(plan)), plan.bending.old_distance)
    lengths = (reached[feet:] - reached[:-feet]) * np.median(plan.bending.stride)
    durations = frames[feet:] - frames[:-feet]
    middles = (places[feet:] + places[:-feet]) / 2
    for flight in flights:
        nearest = np.argsort(np.abs(middles - flight.risers.mean()))[: 2 * feet]
        own = float(np.median(lengths[nearest]))
        seconds = np.median(durations[nearest]) / plan.fps
        is_running = running(np.array(own / seconds), gravity_of(plan, size), size) > 0.5
        # Treads to a stride: two legs take one each, or two at a run, and more legs may share a tread.
        counts = [4, 2] if is_running else [2]
        if feet > 2:
            counts.append(1)
        fitting = [count * flight.tread / own for count in counts]
        stride = next((each for each in fitting if SHORTEST_STRIDE < each < LONGEST_STRIDE), None)
        if stride:
            first, last = flight.span
            weight = smoothstep(1 + np.minimum(along - first, last - along) / (APPROACH * own))
            strides, weights = np.where(weight > weights, stride, strides), np.maximum(weight, weights)
    return strides, weights


def land_on_treads(plan: Plan, flights: list[Flight]) -> Plan:
    """Shift a two-legged body a little along its path, so that its feet take the treads in turn."""
    if not flights or plan.bending is None:
        return plan
    distance, stairs = plan.bending.distance, np.zeros(len(plan))
    frames, places = _plants(plan)
    shifts: dict[int, float] = {}  # for each plant on a tread: how far along the path it must move
    for flight in flights:
        first, last = flight.span
        inside = np.minimum(distance - first, last - distance)
        stairs += np.sign(flight.rise) * smoothstep(1 + inside / flight.tread)
        own = np.flatnonzero((places > first) & (places < last))
        step = np.diff(places[own]).mean() / flight.tread if len(own) > 1 else 0.0
        treads = round(step)
        if plan.clips[0].contacts.shape[1] == 2 and abs(step - treads) < FITTED * treads:
            edges = np.array([first, *flight.risers, last])
            toes = edges[:-1] + (TOE_UP if flight.rise > 0 else TOE_DOWN) * np.diff(edges)
            steps = treads * np.arange(len(own))  # each plant's index into `toes`
            steps += round(float(np.mean((places[own] - toes[0]) / flight.tread - steps)))
            on = (steps >= 0) & (steps < len(toes))
            shifts |= dict(zip(own[on].tolist(), toes[steps[on]] - places[own[on]], strict=True))
    if shifts:
        known = [
            plant
            for plant in range(len(places))
            if plant in shifts or min(abs(plant - other) for other in shifts) > SETTLING
        ]
        knots = [0, *frames[known], len(plan) - 1]
        values = [0, *(shifts.get(plant, 0.0) for plant in known), 0]
        shift = np.interp(np.arange(len(plan)), knots, values)
        distance = distance + smooth(shift, SHIFT_EASING * np.diff(frames).mean())
    return replace(plan, bending=replace(plan.bending, distance=distance), stairs=stairs)
