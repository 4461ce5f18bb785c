"""Cycles placed alike, so that a game can blend any two: at the origin, facing -Y, on the same foot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..maths.rotations import norm, turned, wrapped
from ..maths.signals import runs
from ..motion.body import Performance
from ..motion.clip import Track
from .laps import SHORTEST_STRIDE, Excerpt

FRONT = -np.pi / 2  # the yaw of -Y, which Blender's exporters take for forwards
SQUARE = np.radians(10)  # travel this near to forwards, sideways or backwards goes exactly that way


class GameLoop(NamedTuple):
    """One cycle, with a closing frame that repeats its first pose."""

    name: str
    performance: Performance
    glide: Track  # its steady travel and turn, from the origin
    in_place: bool  # whether the glide is left out of the keys
    first_frame: int  # on a timeline that holds all the loops, one after another


def glide_of(laps: Excerpt) -> Track:
    """The laps' track at a constant speed and rate of turn, through the middle of its sway."""
    track, start, stop = laps.plan.track, laps.kept.start, laps.kept.stop
    gone = (np.arange(len(track)) - start) / (stop - start)
    position = gone[:, None] * (track.position[stop] - track.position[start])
    yaw = gone * (track.yaw[stop] - track.yaw[start])
    return Track(
        position + (track.position - position)[laps.kept].mean(axis=0),
        yaw + (track.yaw - yaw)[laps.kept].mean(),
    )


def from_origin(laps: Excerpt) -> Track:
    """The glide of laps that are `at_origin`. It faces exactly `FRONT` at first, whatever the hips do."""
    glide = glide_of(laps)
    return Track(glide.position, glide.yaw + FRONT - glide.yaw[laps.kept.start])


def at_origin(laps: Excerpt, size: float) -> Excerpt:
    """The laps moved so that the kept one starts at the origin, facing `FRONT`, as the first foot lands."""
    laps = _from_a_landing(laps)
    glide, track, start = glide_of(laps), laps.plan.track, laps.kept.start
    facing, stride = glide.yaw[start], glide.position[laps.kept.stop] - glide.position[start]
    if norm(stride[:2]) > SHORTEST_STRIDE * size:
        off_facing = np.arctan2(stride[1], stride[0]) - facing
        askew = wrapped(4 * off_facing) / 4  # from the nearest quarter turn
        if abs(askew) < SQUARE:
            facing += askew
    position = turned(track.position - glide.position[start], FRONT - facing)
    return laps._replace(plan=replace(laps.plan, track=Track(position, track.yaw + FRONT - facing)))


def _from_a_landing(laps: Excerpt) -> Excerpt:
    """The laps, with the kept one starting on the first foot's longest plant, if that foot ever lands."""
    start, frames = laps.kept.start, laps.kept.stop - laps.kept.start
    contacts = laps.plan.contacts()
    plants = runs(contacts[:, 0]).tolist() if contacts.size else []
    near = [(stop - lands, lands) for lands, stop in plants if -frames / 2 <= lands - start < frames / 2]
    first = max(near)[1] if near else start
    return laps._replace(kept=slice(first, first + frames))
