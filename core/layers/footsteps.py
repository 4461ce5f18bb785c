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
SAME_VISIT = 0.01  # of a difference in the distance gone, which counts like a gap between two places
FOOT, FIRST, LAST = 0, 1, 2  # the columns of `Footsteps.plants`
FRAME, PLACE = 0, slice(1, None)  # and of `Footsteps.trail`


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
        return self.trail[:, PLACE].astype(float)

    @cached_property
    def gone(self) -> Floats:
        """(rows,): the distance along the way. It creeps on in a stop, so that it can be looked up."""
        return running_sum(norm(np.diff(self.way, axis=0)) + 1e-6 * self.size)

    def gone_at(self, frames: Floats) -> Floats:
        return np.interp(frames, self.trail[:, FRAME], self.gone)

    @cached_property
    def stands(self) -> Flags:
        """(plants,): whether each lasts through a stop."""
        lengths = self.plants[:, LAST] - self.plants[:, FIRST] + 1
        return lengths > STANDING * np.median(lengths)

    def plant_at(self, frame: float) -> int:
        """The stand that holds this frame, or else the plant whose landing is nearest."""
        held = self.stands & (self.plants[:, FIRST] <= frame) & (frame <= self.plants[:, LAST])
        apart = np.abs(self.plants[:, FIRST] - frame)
        if held.any():
            apart = np.where(held, apart, np.inf)
        return int(apart.argmin())

    def events(self, plant: int) -> tuple[Floats, int]:
        """The frames on which the plant's foot lands and lifts, and which of them is this plant's landing."""
        own = np.flatnonzero(self.plants[:, FOOT] == self.plants[plant, FOOT])
        return (self.plants[own, FIRST : LAST + 1] + [0, 0.01]).ravel(), 2 * int(plant - own[0])


def carried_over(values: Floats, old: Floats, new: Floats) -> Floats:
    """`values` moved as the rising `old` are to `new`. Beyond the ends they move as the ends do."""
    return values + np.interp(values, old, new - old)


def _same_places(old: Footsteps, new: Footsteps) -> tuple[Floats, Floats]:
    """Rising distances along the two ways, at which they pass through the same places."""
    # Where a way crosses itself, the visit at the more similar distance wins.
    points = [np.column_stack([each.way, SAME_VISIT * each.gone]) for each in (old, new)]
    nearest = KDTree(points[1]).query(points[0])[1]
    same = norm(old.way - new.way[nearest]) < SAME_PLACE * old.size
    same &= (nearest > 0) & (nearest < len(new.way) - 1)  # an end is the nearest to all beyond it
    same &= nearest >= np.maximum.accumulate(nearest * same)
    return (old.gone[same], new.gone[nearest[same]]) if same.any() else (np.zeros(1), np.zeros(1))


def matching_frames(frames: Floats, old: Footsteps, new: Footsteps) -> Floats:
    """The rising `frames` of one take, in the other. They keep their order."""
    if np.array_equal(old.trail[:, PLACE], new.trail[:, PLACE]):
        return frames + new.trail[0, FRAME] - old.trail[0, FRAME]
    places = _same_places(old, new)
    there = carried_over(old.gone, *places)  # (the old rows,) along the new way
    # Going by the place alone serves a body with no steps, and what is beyond the new take's ends.
    within = (there > -new.size) & (there < new.gone[-1] + new.size)
    if not within.any():
        within[:] = True
    new_frames = np.interp(there[within], new.gone, new.trail[:, FRAME])
    moved = carried_over(frames, old.trail[within, FRAME], new_frames)
    plants = [old.plant_at(frame) for frame in frames] if len(old.plants) and len(new.plants) else []
    for phrase in _phrases(frames, plants, old):
        plant = plants[phrase[0]]
        if np.interp(frames[phrase[0]], old.trail[:, FRAME], within) > 0.5:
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
    spans = old.plants[plants, FIRST : LAST + 1]
    standing = old.stands[plants] & (spans[:, 0] <= frames) & (frames <= spans[:, 1])
    breaks = np.diff(frames) > PHRASE_GAP * old.fps
    breaks |= (standing[1:] != standing[:-1]) | (standing[1:] & (frames[1:] > spans[:-1, 1]))
    return np.split(np.arange(len(frames)), np.flatnonzero(breaks) + 1)


def _likely_plants(old: Footsteps, new: Footsteps, plant: int, places: tuple[Floats, Floats]) -> list[int]:
    """The best match for a plant among the new take's, and then that foot's next."""
    there = carried_over(old.gone_at(old.plants[plant : plant + 1, FIRST]), *places)
    costs = np.abs(new.gone_at(new.plants[:, FIRST]) - there) / new.size
    costs += STAND_WORTH * (new.stands != old.stands[plant])
    own = np.flatnonzero(new.plants[:, FOOT] == old.plants[plant, FOOT])
    if not len(own):
        return []
    best = costs[own].argmin()
    return own[best : best + 2].tolist()


def _by_steps(frames: Floats, old: tuple[Floats, int], new: tuple[Floats, int]) -> Floats:
    """The frames in the new take, counted from a matching landing. Each pair is one foot's `events`."""
    (before, ours), (after, theirs) = old, new
    common = np.arange(-min(ours, theirs), min(len(before) - ours, len(after) - theirs))
    return carried_over(frames, before[ours + common], after[theirs + common])
