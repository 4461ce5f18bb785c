"""Where a walker starts and ends, when others stand at the ends of its lane."""

import numpy as np

from ..arrays import Flags, Places
from ..maths.signals import interpolate, smoothstep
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
WALL_ROOM = 1.4
VEERING = 16.0  # the length over which it makes for a spot to the side


def from_free_start(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[Trail], frame: int, *, makes_room: bool
) -> Lane:
    """From the nearest spot that is free on `frame`. A start is an end seen backwards."""
    standing = _standing(others, frame, outline, floor)
    backwards, turned = lane.reversed(), Outline(outline.radius, -outline.fore, -outline.hind)
    moved = _to_free_spot(backwards, turned, floor, standing, makes_room)
    return lane if moved is backwards else moved.reversed()


def to_free_end(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[Trail], *, makes_room: bool
) -> Lane:
    """To the nearest spot to its end that is free, and not behind any of those who have arrived before it."""
    standing = _standing([each for each in others if each.is_whole], np.inf, outline, floor)
    return _to_free_spot(lane, outline, floor, standing, makes_room)


def _to_free_spot(
    lane: Lane, outline: Outline, floor: FloorPlan, others: list[tuple[Places, float]], makes_room: bool
) -> Lane:
    radius, end = outline.radius, complex(as_places(lane.points[-1]))
    way = np.exp(1j * np.angle(end - as_places(lane.points[-2])))
    reach = MOST_TRIMMED * lane.length
    arrived = [
        ((standing - end) / way, room)
        for standing, room in others
        if np.abs(standing - end).min() < reach + room
    ]
    # A spot is seen from the lane's end: how far on it is, and as the imaginary part how far to the left.
    wanted = MAKING_ROOM * radius * makes_room
    depths = np.arange(wanted, -reach, -GRAIN * radius)
    sides = GRAIN * radius * np.arange(-round(WIDEST / GRAIN), round(WIDEST / GRAIN) + 1)
    spots = (depths[:, None] + 1j * sides).ravel()
    spots = spots[np.argsort(np.abs(spots - wanted), kind="stable")]
    is_free = np.ones(len(spots), bool)
    for standing, room in arrived:
        apart = spots[:, None] - standing
        # It comes up from behind, so it needs room beside all that its front has passed.
        ahead = np.minimum(apart.real + outline.fore, 0)
        is_free &= ((np.hypot(ahead, apart.imag) > room) | (apart.real + outline.hind > PASSING * room)).all(
            axis=1
        )
    if is_free[0] and not wanted:
        return lane
    spots = spots[is_free]
    bases = as_places(lane.at(lane.length + spots.real))
    spots = spots[_has_room(bases + 1j * way * spots.imag, end, radius, floor)]
    if not len(spots):
        return lane
    lane = lane.between(0, lane.length + spots[0].real)
    veered = smoothstep(1 - (lane.length - lane.along) / min(VEERING * radius, lane.length))
    aside = np.pad(as_points(1j * way * spots[0].imag * veered), ((0, 0), (0, 1)))
    return Lane(lane.points + aside, lane.shares)


def _has_room(places: Places, end: complex, radius: float, floor: FloorPlan) -> Flags:
    """As much as the lane's own `end` has."""
    both = np.append(places, end)
    clearance, is_off = floor.clearance(both, WALL_ROOM * radius), floor.is_off_ground(both)
    return (clearance[:-1] >= clearance[-1]) & (is_off[:-1] <= is_off[-1])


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
