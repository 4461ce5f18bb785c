"""Where a body runs into an obstacle or into another body, in words."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..maths.signals import interpolate, runs
from ..motion.cues import UnmetCue
from ..motion.quality import Trouble
from .obstacles import GRAIN, FloorPlan
from .traffic import Trail, encounters

TOUCHING = 0.85  # of the gap at which two outlines touch: an arm gives way by the rest
OBSTACLE, CHARACTER = "OBSTACLE", "CHARACTER"
HITS_OBSTACLE = "The path runs into an obstacle at frame {frame}."
HITS_CHARACTER = "It runs into '{name}' at frame {frame}: they pass within {gap:.2g} units."


class Collision(NamedTuple):
    cue: UnmetCue  # for the viewport
    trouble: Trouble  # for the timeline


def with_obstacles(trail: Trail, floor: FloorPlan) -> list[Collision]:
    """One for each time that the body touches any."""
    radius = trail.outline.radius
    clearance = floor.clearance(trail.discs(trail.frames), radius).min(axis=1)
    # Nearer than its points are to each other is inside it, so the mark goes where the body enters.
    gaps = np.where(clearance < GRAIN[0] * floor.size, 0, clearance / radius)
    for start, stop in runs(gaps >= TOUCHING).tolist():  # and the way through a solid is a part of the hit
        is_between_hits = start > 0 and stop < len(gaps) and gaps[:start].min() == 0
        if is_between_hits and floor.is_in_solid(complex(*trail.hips[(start + stop) // 2, :2])):
            gaps[start:stop] = 0
    return _collisions(trail, trail.frames, gaps, radius, OBSTACLE, HITS_OBSTACLE)


def with_characters(trail: Trail, others: list[Trail]) -> list[Collision]:
    found = []
    for other, frames, gaps in encounters(trail, others, TOUCHING):
        contact = trail.outline.radius + other.outline.radius
        found += _collisions(trail, frames, gaps, contact, CHARACTER, HITS_CHARACTER, other.name)
    return found


def _collisions(
    trail: Trail, frames: Floats, gaps: Floats, contact: float, kind: str, wording: str, name: str = ""
) -> list[Collision]:
    found = []
    for start, stop in runs(gaps < TOUCHING).tolist():
        worst = start + int(gaps[start:stop].argmin())
        first, last, frame = (int(frames[each]) for each in (start, stop - 1, worst))
        message = wording.format(name=name, frame=frame, gap=round(gaps[worst], 2) * contact)
        x, y, z = interpolate(np.array([frame]), trail.frames, trail.hips)[0].tolist()
        trouble = Trouble(first, last, frame, message, TOUCHING / max(float(gaps[worst]), 0.01))
        found.append(Collision(UnmetCue(kind, message, place=(x, y, z)), trouble))
    return found
