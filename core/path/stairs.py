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


class Flight(NamedTuple):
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
    return tuple(np.reshape(plants, (-1, 2)).T)  # type: ignore[return-value]


def stairs_stride(plan: Plan, flights: list[Flight], along: Floats, size: float) -> tuple[Floats, Floats]:
    """At these distances: the stride that the stairs ask for, against the plan's, and how firmly, 0 to 1."""
    assert plan.bending
    strides, weights, feet = np.ones(len(along)), np.zeros(len(along)), plan.clips[0].contacts.shape[1]
    frames, places = _plants(plan) if flights else (np.zeros(0), np.zeros(0))
    for flight in flights if len(places) > feet > 0 else ():
        reached = np.interp(frames, np.arange(len(plan)), plan.bending.old_distance)
        lengths = (reached[feet:] - reached[:-feet]) * np.median(plan.bending.stride)
        middles = (places[feet:] + places[:-feet]) / 2
        nearest = np.argsort(np.abs(middles - flight.risers.mean()))[: 2 * feet]
        own, seconds = (
            float(np.median(lengths[nearest])),
            np.median((frames[feet:] - frames[:-feet])[nearest]) / plan.fps,
        )
        runs_up = running(np.array(own / seconds), gravity_of(plan, size), size) > 0.5
        # Treads to a stride: two legs take one each, or two at a run, and more legs may share a tread.
        counts = [4, 2] if runs_up else [2]
        fitting = [each * flight.tread / own for each in counts + [1] * (feet > 2)]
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
    (frames, places), shifts = _plants(plan), dict[int, float]()
    for flight in flights:
        first, last = flight.span
        stairs += np.sign(flight.rise) * smoothstep(
            1 + np.minimum(distance - first, last - distance) / flight.tread
        )
        own = np.flatnonzero((places > first) & (places < last))
        step = np.diff(places[own]).mean() / flight.tread if len(own) > 1 else 0.0
        treads = round(step)
        if plan.clips[0].contacts.shape[1] == 2 and abs(step - treads) < FITTED * treads:
            edges = np.array([first, *flight.risers, last])
            toes = edges[:-1] + (TOE_UP if flight.rise > 0 else TOE_DOWN) * np.diff(edges)
            steps = treads * np.arange(len(own))
            steps += round(float(np.mean((places[own] - toes[0]) / flight.tread - steps)))
            on = (steps >= 0) & (steps < len(toes))
            shifts |= dict(zip(own[on].tolist(), toes[steps[on]] - places[own[on]], strict=True))
    if shifts:
        known = [
            plant
            for plant in range(len(places))
            if plant in shifts or min(abs(plant - other) for other in shifts) > SETTLING
        ]
        knots, values = (
            [0, *frames[known], len(plan) - 1],
            [0, *(shifts.get(plant, 0.0) for plant in known), 0],
        )
        distance = distance + smooth(
            np.interp(np.arange(len(plan)), knots, values), np.diff(frames).mean() / 4
        )
    return replace(plan, bending=replace(plan.bending, distance=distance), stairs=stairs)
