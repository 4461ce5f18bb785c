"""Stops at corners: the body stands facing the way it came, and then turns on the spot by stepping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..maths.polyline import Path, round_corners
from ..maths.rotations import turned
from ..maths.signals import running_sum, smoothstep
from ..motion.course import Course

REACH = 0.6  # body sizes before and after a stop, within which the path's turn is made on the spot
SLIGHTEST = 0.5  # radians: a smaller turn is made while walking off
STEPPING = 0.4  # body sizes a second: from this speed of the clips on, the feet are free to turn
SETTING_OFF = 0.7  # of the turn's time, after which the body begins to travel
CREEP = 0.02  # of their length, which the steps keep until then


@dataclass(frozen=True, eq=False)
class Way:
    """A drawn path as a body takes it. A *share* is one of the drawn path's length."""

    drawn: Path
    path: Path  # with its sharp corners rounded
    guide: Path  # as long as `path`, and with its turns, except those that are made on the spot
    pivots: tuple[float, ...]  # for each stop: the radians that are turned on the spot
    begins: float = 0.0  # the share at which `drawn` starts, if it is the rest of a longer curve

    def drawn_distance(self, shares: Floats) -> Floats:
        """How far along `drawn` these shares are; below zero before it `begins`."""
        return (shares - self.begins) / (1 - self.begins) * self.drawn.length

    def distance(self, shares: Floats) -> Floats:
        """How far along `path` these shares are."""
        return self.path.distance_at(self.drawn.parameter_at(self.drawn_distance(shares)))

    def share(self, distances: Floats) -> Floats:
        own = self.drawn.distance_at(self.path.parameter_at(distances)) / self.drawn.length
        return self.begins + (1 - self.begins) * own


def find_way(course: Course, stops: Sequence[float], marks: Sequence[float]) -> Way:
    """The way along the course's path. No corner is cut at the shares in `stops` and `marks`."""
    assert course.path
    drawn, size, slow = course.path, course.size, course.weight.slow_for_turns
    way = Way(drawn, drawn, drawn, (0.0,) * len(stops), course.onset.share if course.onset else 0.0)
    if not slow:
        return way
    path = round_corners(drawn, slow * size, way.drawn_distance(np.array([*stops, *marks])))
    way = replace(way, path=path, guide=path)
    headings, pivots = path.heading(path.along), []
    for stop in way.distance(np.array(stops)):
        first, last = stop - REACH * size, stop + REACH * size
        turning = np.interp(np.clip(path.along, first, last), path.along, headings)
        turning -= turning[0]
        is_corner = first > 0 and last < path.length and abs(turning[-1]) > SLIGHTEST
        if is_corner:
            headings = headings - turning
        pivots.append(float(turning[-1]) if is_corner else 0.0)
    if not any(pivots):
        return replace(way, pivots=tuple(pivots))
    flat = running_sum(turned(np.array([path.spacing, 0]), (headings[1:] + headings[:-1]) / 2))
    guide = replace(path, points=np.column_stack([flat, path.points[:, 2]]))
    return replace(way, guide=guide, pivots=tuple(pivots))


def step_round(
    pivots: Sequence[float], stops: Sequence[int], speeds: Floats, fps: float, rate: float
) -> tuple[Floats, Floats]:
    """For each frame: the yaw that the pivots add, and the share of the clips' travel that is kept.

    `stops` are a frame within each one, `speeds` the clips' in body sizes a second, and `rate` is the
    quickest turn in radians a second. The first steps after a stop are taken on the spot. Where the next
    stop comes too soon the turn is quicker, since a body that stands cannot turn.
    """
    frames, yaw, travel = np.arange(len(speeds)), np.zeros(len(speeds)), np.ones(len(speeds))
    for angle, stop in zip(pivots, stops, strict=True):
        stepping = stop + np.flatnonzero(speeds[stop:] > STEPPING)
        if angle and len(stepping):
            first = stepping[0]
            length = 1.5 * abs(angle) / rate * fps  # a smooth step is half as quick again in its middle
            if later := [each for each in stops if each > first]:
                length = min(length, stepping[stepping < min(later)][-1] - first + 1)
            done = (frames - first) / length
            yaw += angle * smoothstep(done)
            travel[stop:] *= np.maximum(smoothstep((done - SETTING_OFF) / (1 - SETTING_OFF)), CREEP)[stop:]
    return yaw, travel
