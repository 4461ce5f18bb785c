"""Where a walker starts and ends, when an obstacle or another body is at an end of its lane.

A *spot* is a place seen from the lane's end: how far on it is, and as the imaginary part how far to the left.
"""

import numpy as np

from ..arrays import Flags, Floats, Places
from ..maths.signals import interpolate, runs, smoothstep
from .lanes import Lane
from .obstacles import FloorPlan
from .outline import Outline, as_places, as_points
from .traffic import STOREY, Trail

STANDING_ROOM = 1.05  # times the gap at which two bodies touch
PASSING = 3.0  # times that: a walker can get round one who stands this far before its spot
MOST_TRIMMED = 0.4  # of a lane, at each end
# In radii of the body.
GRAIN, WIDEST = 0.2, 3.0  # between the spots that are tried, and how far to the side those go
MAKING_ROOM = 1.5  # how far a walker goes past its end, to leave room for one who comes later
WALL_ROOM = 1.4  # from an obstacle to the middle of a body that stands beside it
VEERING = 16.0  # the length over which it makes for a spot to the side


def clear_of_obstacles(lane: Lane, outline: Outline, floor: FloorPlan) -> Lane:
    """With each end that is in an obstacle moved to the nearest spot that is not, if there is one."""
    backwards = lane.reversed()
    moved = _out_of_obstacles(backwards, outline.reversed(), floor)
    return _out_of_obstacles(lane if moved is backwards else moved.reversed(), outline, floor)


def from_free_start(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[Trail], frame: int, *, makes_room: bool
) -> Lane:
    """From the nearest spot that is free on `frame`. A start is an end seen backwards."""
    standing, backwards = _standing(others, frame, outline, floor), lane.reversed()
    moved = _to_free_spot(backwards, outline.reversed(), floor, standing, makes_room)
    return lane if moved is backwards else moved.reversed()


def to_free_end(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[Trail], *, makes_room: bool
) -> Lane:
    """To the nearest spot to its end that is free, and not behind any of those who have arrived before it."""
    standing = _standing([each for each in others if each.is_whole], np.inf, outline, floor)
    return _to_free_spot(lane, outline, floor, standing, makes_room)


def _out_of_obstacles(lane: Lane, outline: Outline, floor: FloorPlan) -> Lane:
    is_touching = _wall_room(lane, np.zeros(1, complex), outline, floor)[0] < outline.radius
    is_buried = _ends_in_solid(lane, outline.radius, floor)
    if not (is_touching or is_buried):
        return lane
    spots = _spots(lane, outline.radius, 0.0)
    has_room = _wall_room(lane, spots, outline, floor) >= WALL_ROOM * outline.radius
    spots = spots[has_room & _keeps_to_ground(lane, spots, floor)]
    for spot, place in zip(spots, _places_of(lane, spots), strict=True):
        if not (is_buried and floor.is_in_solid(place)):
            return _ending_at(lane, spot, outline.radius)
    return lane


def _ends_in_solid(lane: Lane, radius: float, floor: FloorPlan) -> bool:
    """Whether it goes through the side of one, and stays there. A lane all within a solid is in a room."""
    places = as_places(lane.points)
    for first, stop in runs(floor.clearance(places, radius) < radius):
        before, after = places[max(first - 1, 0)], places[min(stop, len(places) - 1)]
        if floor.is_in_solid(after) and not floor.is_in_solid(before):
            return floor.is_in_solid(places[-1])
    return False


def _to_free_spot(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[tuple[Places, float]], makes_room: bool
) -> Lane:
    end, reach = as_places(lane.points[-1]), MOST_TRIMMED * lane.length
    spots = _spots(lane, outline.radius, MAKING_ROOM * outline.radius if makes_room else 0.0)
    is_free = np.ones(len(spots), bool)
    for discs, room in others:
        if np.abs(discs - end).min() < reach + room:
            apart = spots[:, None] - (discs - end) / _last_direction(lane)
            # It comes up from behind, so it needs room beside all that its front has passed.
            ahead = np.minimum(apart.real + outline.fore, 0)
            is_clear = np.hypot(ahead, apart.imag) > room
            can_get_round = apart.real + outline.hind > PASSING * room
            is_free &= (is_clear | can_get_round).all(axis=1)
    if is_free[0] and not makes_room:
        return lane
    spots = spots[is_free]
    room_at_end = _wall_room(lane, np.zeros(1, complex), outline, floor)
    has_room = _wall_room(lane, spots, outline, floor) >= room_at_end
    spots = spots[has_room & _keeps_to_ground(lane, spots, floor)]
    return _ending_at(lane, spots[0], outline.radius) if len(spots) else lane


def _last_direction(lane: Lane) -> complex:
    return complex(np.exp(1j * np.angle(as_places(lane.points[-1] - lane.points[-2]))))


def _spots(lane: Lane, radius: float, beyond: float) -> Places:
    """All that are tried, from the nearest to the one that is so far `beyond` the lane's end."""
    depths = np.arange(beyond, -MOST_TRIMMED * lane.length, -GRAIN * radius)
    columns = round(WIDEST / GRAIN)
    sides = GRAIN * radius * np.arange(-columns, columns + 1)
    spots = (depths[:, None] + 1j * sides).ravel()
    return spots[np.argsort(np.abs(spots - beyond), kind="stable")]


def _places_of(lane: Lane, spots: Places) -> Places:
    return as_places(lane.at(lane.length + spots.real)) + 1j * _last_direction(lane) * spots.imag


def _wall_room(lane: Lane, spots: Places, outline: Outline, floor: FloorPlan) -> Floats:
    """(spots,): the least distance from an obstacle to the middle of a disc, up to `WALL_ROOM`."""
    yaw = np.full(len(spots), np.angle(_last_direction(lane)))
    discs = outline.discs(_places_of(lane, spots), yaw)
    return floor.clearance(discs, WALL_ROOM * outline.radius).min(axis=1)


def _keeps_to_ground(lane: Lane, spots: Places, floor: FloorPlan) -> Flags:
    """(spots,). All do if the lane's own end is off the ground."""
    return ~floor.is_off_ground(_places_of(lane, spots)) | floor.is_off_ground(as_places(lane.points[-1:]))


def _ending_at(lane: Lane, spot: complex, radius: float) -> Lane:
    """The lane, made shorter or longer, and veering to the spot's side."""
    sideways = 1j * _last_direction(lane) * spot.imag
    lane = lane.between(0, lane.length + spot.real)
    veered = smoothstep(1 - (lane.length - lane.along) / min(VEERING * radius, lane.length))
    aside = np.pad(as_points(sideways * veered), ((0, 0), (0, 1)))
    return Lane(lane.points + aside, lane.shares)


def _standing(
    others: list[Trail], frame: float, outline: Outline, floor: FloorPlan
) -> list[tuple[Places, float]]:
    """For each on the same floor, its discs on that frame, and the room that it needs."""
    frames = np.array([frame])
    places = np.reshape([interpolate(frames, other.frames, other.hips) for other in others], (-1, 3))
    same_floor = np.abs(floor.floors_at(places) - places[:, 2]) < STOREY * outline.radius
    return [
        (other.discs(frames)[0], STANDING_ROOM * (outline.radius + other.outline.radius))
        for other, is_here in zip(others, same_floor, strict=True)
        if is_here
    ]
