"""Which moment of a new take stands for a moment of an earlier one: the same part of the same footstep.

A footstep is known by its foot and its place on the way, and not by its number. So what happens at the
door still happens there when the walk to it takes more steps. Moments that follow each other closely are
a *phrase*: only its first footstep is looked up, and the others are counted from there, so that a gesture
is never stretched by a stride that the new take has added.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import running_sum

PHRASE_GAP = 1.5  # seconds between two moments of one phrase, at most
STANDING = 2.5  # times the usual plant's length: a longer plant is a stand
STAND_WORTH = 2.0  # body sizes: a stand this far away is a better match for a stand than a step is
SAME_PLACE = 0.25  # body sizes between two takes' ways


@dataclass(frozen=True, eq=False)
class Footsteps:
    """A take, as its record has it."""

    plants: Floats  # (plants, 6): foot, first frame, last frame and place, by foot and then by frame
    trail: Floats  # (rows, 4): frame, and the place under the hips
    size: float  # the body's
    fps: float

    @cached_property
    def way(self) -> Floats:
        """(rows, 3): the trail's places."""
        return self.trail[:, 1:].astype(float)

    @cached_property
    def gone(self) -> Floats:
        """(rows,): the distance along the way. It creeps on in a stop, so that it can be looked up."""
        return running_sum(norm(np.diff(self.way, axis=0)) + 1e-6 * self.size)

    def gone_at(self, frames: Floats) -> Floats:
        return np.interp(frames, self.trail[:, 0], self.gone)

    @cached_property
    def stands(self) -> Flags:
        """(plants,): whether each lasts through a stop."""
        lengths = self.plants[:, 2] - self.plants[:, 1] + 1
        return lengths > STANDING * np.median(lengths)

    def plant_at(self, frame: float) -> int:
        """The stand that holds this frame, or else the plant whose landing is nearest."""
        held = self.stands & (self.plants[:, 1] <= frame) & (frame <= self.plants[:, 2])
        return int(np.where(held | ~held.any(), np.abs(self.plants[:, 1] - frame), np.inf).argmin())

    def events(self, plant: int) -> tuple[Floats, int]:
        """The frames on which the plant's foot lands and lifts, and which of them is this plant's landing."""
        own = np.flatnonzero(self.plants[:, 0] == self.plants[plant, 0])
        return (self.plants[own, 1:3] + [0, 0.01]).ravel(), 2 * int(plant - own[0])


def carried_over(values: Floats, old: Floats, new: Floats) -> Floats:
    """`values` moved as the rising `old` are to `new`. Beyond the ends they move as the ends do."""
    return values + np.interp(values, old, new - old)


def _same_places(old: Footsteps, new: Footsteps) -> tuple[Floats, Floats]:
    """Rising distances along the two ways, at which they pass through the same places."""
    # Where a way crosses itself, the visit at the more similar distance wins.
    points = [np.column_stack([each.way, 0.01 * each.gone]) for each in (old, new)]
    nearest = KDTree(points[1]).query(points[0])[1]
    same = norm(old.way - new.way[nearest]) < SAME_PLACE * old.size
    same &= (nearest > 0) & (nearest < len(new.way) - 1)  # an end is the nearest to all beyond it
    same &= nearest >= np.maximum.accumulate(nearest * same)
    return (old.gone[same], new.gone[nearest[same]]) if same.any() else (np.zeros(1), np.zeros(1))


def matching_frames(frames: Floats, old: Footsteps, new: Footsteps) -> Floats:
    """The rising `frames` of one take, in the other. They keep their order."""
    if np.array_equal(old.trail[:, 1:], new.trail[:, 1:]):
        return frames + new.trail[0, 0] - old.trail[0, 0]
    places = _same_places(old, new)
    there = carried_over(old.gone, *places)  # (the old rows,) along the new way
    # Going by the place alone serves a body with no steps, and what is beyond the new take's ends.
    within = (there > -new.size) & (there < new.gone[-1] + new.size)
    within |= ~within.any()
    moved = carried_over(frames, old.trail[within, 0], np.interp(there[within], new.gone, new.trail[:, 0]))
    plants = [old.plant_at(frame) for frame in frames] if len(old.plants) and len(new.plants) else []
    for phrase in _phrases(frames, plants, old):
        plant = plants[phrase[0]]
        if np.interp(frames[phrase[0]], old.trail[:, 0], within) > 0.5:
            for other in _likely_plants(old, new, plant, places):
                moved[phrase] = _by_steps(frames[phrase], old.events(plant), new.events(other))
                if not phrase[0] or moved[phrase[0]] > moved[phrase[0] - 1]:
                    break
    for index in np.flatnonzero(np.diff(moved) <= 0):  # what is left out of order waits for the one before
        moved[index + 1 :] += max(moved[index] + frames[index + 1] - frames[index] - moved[index + 1], 0)
    return moved


def _phrases(frames: Floats, plants: list[int], old: Footsteps) -> list[Ints]:
    """Indices into `frames`. A stop is a phrase of its own, since its length may change."""
    if not plants:
        return []
    spans = old.plants[plants, 1:3]
    standing = old.stands[plants] & (spans[:, 0] <= frames) & (frames <= spans[:, 1])
    breaks = np.diff(frames) > PHRASE_GAP * old.fps
    breaks |= (standing[1:] != standing[:-1]) | (standing[1:] & (frames[1:] > spans[:-1, 1]))
    return np.split(np.arange(len(frames)), np.flatnonzero(breaks) + 1)


def _likely_plants(old: Footsteps, new: Footsteps, plant: int, places: tuple[Floats, Floats]) -> list[int]:
    """The best match for a plant among the new take's, and then that foot's next."""
    there = carried_over(old.gone_at(old.plants[plant : plant + 1, 1]), *places)
    costs = np.abs(new.gone_at(new.plants[:, 1]) - there) / new.size
    costs += STAND_WORTH * (new.stands != old.stands[plant])
    own = np.flatnonzero(new.plants[:, 0] == old.plants[plant, 0])
    return own[costs[own].argmin() :][:2].tolist() if len(own) else []


def _by_steps(frames: Floats, old: tuple[Floats, int], new: tuple[Floats, int]) -> Floats:
    """From one foot's `events` in each take."""
    (before, ours), (after, theirs) = old, new
    common = np.arange(-min(ours, theirs), min(len(before) - ours, len(after) - theirs))
    return carried_over(frames, before[ours + common], after[theirs + common])
